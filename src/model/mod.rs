//! The flat, typed model: no modules, parameters, arrays or processes are left.

mod eval;
mod expr;
mod flat;
mod load;
mod value;

pub use eval::{Evaluator, Failed, Member};
pub use expr::{BinaryOp, Expr, ExprId, Exprs, Failure, Type, UnaryOp};
pub use flat::{
    Assignment, Claim, Constraint, Define, Domain, Extreme, Model, Property, PropertyKind, Reads,
    Role, VarId, Variable,
};
pub use load::{Dialect, Rejection};
pub use value::{SymbolId, Value};

pub use crate::syntax::{WordType, WordValue};
