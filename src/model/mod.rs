//! The flat, typed model: no modules, parameters, arrays or processes are left.

mod expr;
mod flat;
mod value;

pub use expr::{BinaryOp, Expr, ExprId, Exprs, Failure, Type, UnaryOp};
pub use flat::{
    Assignment, Claim, Constraint, Define, Domain, Extreme, Model, Property, PropertyKind, Reads,
    Role, VarId, Variable,
};
pub use value::{SymbolId, Value, WordType, WordValue};
