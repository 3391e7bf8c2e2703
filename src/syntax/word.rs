//! Word constants.

use std::fmt;

use num_bigint::{BigInt, BigUint, Sign};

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

impl WordValue {
    /// The number that the bits stand for.
    pub fn number(&self) -> BigInt {
        let unsigned = BigInt::from(self.bits.clone());
        match self.ty.signed && self.bits.bit(u64::from(self.ty.width) - 1) {
            true => unsigned - (BigInt::from(1) << self.ty.width),
            false => unsigned,
        }
    }
}

impl fmt::Display for WordValue {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (sign, magnitude) = self.number().into_parts();
        let minus = if sign == Sign::Minus { "-" } else { "" };
        let kind = if self.ty.signed { 's' } else { 'u' };
        write!(out, "{minus}0{kind}d{}_{magnitude}", self.ty.width)
    }
}
