//! The flat, typed model: no modules, parameters, arrays or processes are left.

mod cone;
mod construct;
mod cycles;
mod dependencies;
mod elaborate;
mod eval;
mod expr;
mod flat;
mod follow;
mod guards;
mod load;
mod nearness;
#[cfg(test)]
mod tests;
mod value;

pub use elaborate::{Branch, Part, PartMeaning, Parts, Premise};
pub use eval::{Evaluator, Failed, Member};
pub use expr::{BinaryOp, Expr, ExprId, Exprs, Failure, Type, UnaryOp};
pub use flat::{
    Assignment, Claim, Constraint, Define, Domain, Model, Property, PropertyKind, Reads, VarId,
    Variable,
};
pub use follow::Ending;
pub use load::{Dialect, Rejection};
pub use nearness::Nearness;
pub use value::{SymbolId, Value};

pub use crate::syntax::module::{Extreme, Role};
pub use crate::syntax::{WordType, WordValue};
