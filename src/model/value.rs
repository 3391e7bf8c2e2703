//! Concrete values.

use crate::syntax::WordValue;

/// A symbolic constant: an index into `Model::symbols`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SymbolId(pub u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Value {
    Bool(bool),
    Int(i128),
    Symbol(SymbolId),
    Word(WordValue),
}
