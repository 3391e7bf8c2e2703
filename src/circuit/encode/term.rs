//! The value of a single-valued expression, in bits.

use super::bits::Bits;
use super::domains::DomainId;
use super::integer::Integer;
use crate::circuit::{Lit, WordId};
use crate::model::{SymbolId, Value};

#[derive(Clone, Debug)]
pub struct Term {
    pub shape: Shape,
    /// One of the words whose bits flow into this value, to stand for them all in links.
    pub source: Option<WordId>,
}

#[derive(Clone, Debug)]
pub enum Shape {
    Bool(Lit),
    Word(Bits),
    Scalar(Scalar),
    /// A position in an enumeration.
    Listed(DomainId, Bits),
}

/// An integer, or the index of a symbolic constant.
#[derive(Clone, Debug)]
pub struct Scalar {
    pub is_symbol: Lit,
    pub number: Integer,
}

/// A value as the code that it has in some domain.
#[derive(Clone, Debug)]
pub struct Code {
    /// They mean nothing unless `inside` holds.
    pub bits: Bits,
    /// Whether the domain has the value.
    pub inside: Lit,
    pub source: Option<WordId>,
}

impl Shape {
    pub fn constant(value: &Value) -> Self {
        match value {
            Value::Bool(value) => Self::Bool(Lit::constant(*value)),
            Value::Int(value) => Self::integer(Integer::constant(*value)),
            Value::Symbol(_) => Self::Scalar(Scalar::constant(value)),
            Value::Word(word) => Self::Word(
                (0..word.ty.width)
                    .map(|place| Lit::constant(word.bits.bit(place.into())))
                    .collect(),
            ),
        }
    }

    pub fn integer(number: Integer) -> Self {
        Self::Scalar(Scalar {
            is_symbol: Lit::FALSE,
            number,
        })
    }

    /// The literals that tell one value of this shape from another.
    pub fn lits(&self) -> Bits {
        match self {
            Self::Bool(lit) => vec![*lit],
            Self::Word(bits) | Self::Listed(_, bits) => bits.clone(),
            Self::Scalar(scalar) => [&scalar.number.bits[..], &[scalar.is_symbol]].concat(),
        }
    }
}

impl From<Shape> for Term {
    fn from(shape: Shape) -> Self {
        Self {
            shape,
            source: None,
        }
    }
}

impl Scalar {
    pub fn constant(value: &Value) -> Self {
        let (is_symbol, number) = match *value {
            Value::Symbol(symbol) => (Lit::TRUE, symbol.0.into()),
            Value::Int(number) => (Lit::FALSE, number),
            _ => unreachable!("an enumeration holds only symbols and integers"),
        };
        Self {
            is_symbol,
            number: Integer::constant(number),
        }
    }

    pub fn as_constant(&self) -> Option<Value> {
        let number = self.number.as_constant()?;
        self.is_symbol
            .is_constant()
            .then(|| Self::value(self.is_symbol == Lit::TRUE, number))
    }

    pub fn value(is_symbol: bool, number: i128) -> Value {
        match is_symbol {
            true => Value::Symbol(SymbolId(number as u32)),
            false => Value::Int(number),
        }
    }
}
