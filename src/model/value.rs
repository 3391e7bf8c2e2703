//! Concrete values.

use num_bigint::BigUint;

/// A symbolic constant: an index into `Model::symbols`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SymbolId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct WordType {
    pub signed: bool,
    pub width: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct WordValue {
    pub ty: WordType,
    /// The bit pattern, in two's complement if the word is signed.
    pub bits: BigUint,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Value {
    Bool(bool),
    Int(i128),
    Symbol(SymbolId),
    Word(WordValue),
}
