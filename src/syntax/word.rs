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

impl WordType {
    pub const WIDEST: u32 = 1 << 16;
}

impl WordValue {
    /// `number` as a word of this type, if it fits.
    pub fn new(ty: WordType, number: &BigInt) -> Option<WordValue> {
        let word = Self::wrapping(ty, number);
        (word.number() == *number).then_some(word)
    }

    /// The low bits of `number`.
    pub fn wrapping(ty: WordType, number: &BigInt) -> WordValue {
        let mask: BigInt = (BigInt::from(1) << ty.width) - 1;
        let bits = (number & mask).into_parts().1;
        WordValue { ty, bits }
    }

    /// Reads a token such as `0sb4_1010`, or says what is wrong with it.
    pub(crate) fn parse(literal: &str) -> Result<WordValue, String> {
        let (head, digits) = literal.split_once('_').expect("the token holds a `_`");
        let signed = head.starts_with("0s");
        let (base, width) = head[1..].trim_start_matches(['s', 'u']).split_at(1);
        let radix: u32 = match base {
            "b" | "B" => 2,
            "o" | "O" => 8,
            "d" | "D" => 10,
            _ => 16,
        };
        let digits = digits.replace('_', "");
        if let Some(stray) = digits.chars().find(|digit| !digit.is_digit(radix)) {
            return Err(format!("`{stray}` is not a digit in base {radix}"));
        }
        let width = match width {
            "" if radix == 10 => return Err("a decimal word needs a width, as in `0ud8_9`".into()),
            "" => digits.len() * radix.ilog2() as usize,
            _ => width.parse().unwrap_or(usize::MAX),
        };
        if !(1..=WordType::WIDEST as usize).contains(&width) {
            return Err(format!("a word has 1 to {} bits", WordType::WIDEST));
        }
        let too_large = || format!("the value does not fit in {width} bits");
        if digits.trim_start_matches('0').len() > width {
            return Err(too_large());
        }
        let bits = BigUint::parse_bytes(digits.as_bytes(), radix).ok_or("it has no digits")?;
        // Outside base ten a signed literal is a bit pattern. In base ten, 2^(width-1) is allowed
        // so that the least value can be written with a minus sign.
        let fits = match signed && radix == 10 {
            true => bits <= BigUint::from(1u8) << (width - 1),
            false => bits.bits() <= width as u64,
        };
        let width = width as u32;
        let ty = WordType { signed, width };
        fits.then_some(WordValue { ty, bits }).ok_or_else(too_large)
    }

    pub fn is_negative(&self) -> bool {
        self.ty.signed && self.bits.bit(u64::from(self.ty.width) - 1)
    }

    /// The number that the bits stand for.
    pub fn number(&self) -> BigInt {
        let unsigned = BigInt::from(self.bits.clone());
        match self.is_negative() {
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
