//! Exact integers, as a constant offset plus unsigned bits.
//!
//! Adding a constant only moves the offset, so `x + 1`, `x = 5` and `x < 7` need no adder.

use super::bits::{self, Bits, width_for};
use crate::circuit::{Aig, Lit};

/// The value is `offset + bits`, and lies in `low..=high`.
#[derive(Clone, Debug)]
pub struct Integer {
    pub offset: i128,
    pub bits: Bits,
    pub low: i128,
    pub high: i128,
}

fn width_between(low: i128, high: i128) -> usize {
    width_for(high.abs_diff(low))
}

impl Integer {
    pub fn constant(value: i128) -> Self {
        Self::in_range(value, value, Vec::new())
    }

    /// `low + bits`.
    pub fn in_range(low: i128, high: i128, bits: Bits) -> Self {
        Self {
            offset: low,
            bits,
            low,
            high,
        }
    }

    pub fn from_word(mut bits: Bits, signed: bool) -> Self {
        let count = 1 << bits.len();
        let mut low = 0;
        if let (true, Some(sign)) = (signed, bits.last_mut()) {
            *sign = !*sign;
            low = -count / 2;
        }
        Self::in_range(low, low + (count - 1), bits)
    }

    pub fn as_constant(&self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    /// The same number, given that it lies in `low..=high`.
    pub fn narrowed(mut self, aig: &mut Aig, low: i128, high: i128) -> Self {
        (self.low, self.high) = (self.low.max(low), self.high.min(high));
        if self.low >= self.high {
            return Self::constant(self.low.min(high));
        }
        // Each negation lowers the offset, so a chain of differences would widen without end.
        if self.offset < -4 * self.high.max(-self.low) {
            return Self::in_range(self.low, self.high, self.above(aig, self.low));
        }
        self.bits.truncate(width_between(self.offset, self.high));
        self
    }

    /// `self - base`, modulo `2^width`.
    pub fn bits_from(&self, aig: &mut Aig, base: i128, width: usize) -> Bits {
        if base == self.offset {
            return bits::resized(&self.bits, width);
        }
        let needed = match base <= self.low {
            true => width.min(width_between(base, self.high)),
            false => width,
        };
        let difference = bits::constant(self.offset - base, needed);
        let mut sum = bits::add(aig, &self.bits, &difference, Lit::FALSE, needed);
        sum.resize(width, Lit::FALSE);
        sum
    }

    /// `self - base`, which is never negative.
    fn above(&self, aig: &mut Aig, base: i128) -> Bits {
        self.bits_from(aig, base, width_between(base, self.high))
    }

    pub fn at_most(&self, aig: &mut Aig, bound: i128) -> Lit {
        if bound < self.low || bound >= self.high {
            return Lit::constant(bound >= self.high);
        }
        bits::at_most(aig, &self.bits, bound.abs_diff(self.offset))
    }

    pub fn within(&self, aig: &mut Aig, low: i128, high: i128) -> Lit {
        if low == high {
            return self.is(aig, low);
        }
        let (too_small, small_enough) = (self.at_most(aig, low - 1), self.at_most(aig, high));
        aig.and(!too_small, small_enough)
    }

    pub fn is(&self, aig: &mut Aig, value: i128) -> Lit {
        if value < self.low || value > self.high {
            return Lit::FALSE;
        }
        bits::spells(aig, &self.bits, value.abs_diff(self.offset))
    }

    pub fn equal(&self, aig: &mut Aig, other: &Self) -> Lit {
        match (self.as_constant(), other.as_constant()) {
            (_, Some(value)) => self.is(aig, value),
            (Some(value), _) => other.is(aig, value),
            _ if self.high < other.low || other.high < self.low => Lit::FALSE,
            _ => {
                let base = self.offset.min(other.offset);
                let (a, b) = (self.above(aig, base), other.above(aig, base));
                bits::equal(aig, &a, &b)
            }
        }
    }

    pub fn less(&self, aig: &mut Aig, other: &Self) -> Lit {
        match (self.as_constant(), other.as_constant()) {
            (_, Some(value)) => self.at_most(aig, value - 1),
            (Some(value), _) => !other.at_most(aig, value),
            _ if self.high < other.low => Lit::TRUE,
            _ if other.high <= self.low => Lit::FALSE,
            _ => {
                let base = self.offset.min(other.offset);
                let (a, b) = (self.above(aig, base), other.above(aig, base));
                bits::less(aig, &a, &b)
            }
        }
    }

    pub fn mux(aig: &mut Aig, condition: Lit, then: &Self, otherwise: &Self) -> Self {
        let (low, high) = (then.low.min(otherwise.low), then.high.max(otherwise.high));
        let fits = |a: &Self, b: &Self| {
            !a.bits.is_empty() && (a.offset == b.offset || b.bits.is_empty() && a.offset <= b.low)
        };
        // Failing a shared offset, take a round one, which the rest of a long `case` will share.
        let offset = match low {
            _ if fits(then, otherwise) => then.offset,
            _ if fits(otherwise, then) => otherwise.offset,
            0.. => 0,
            _ => -1 << width_between(low, -1),
        };
        let (a, b) = (then.above(aig, offset), otherwise.above(aig, offset));
        Self {
            offset,
            bits: bits::mux(aig, condition, &a, &b),
            low,
            high,
        }
    }

    pub fn negated(&self) -> Self {
        Self {
            offset: -self.offset - ((1 << self.bits.len()) - 1),
            bits: bits::inverted(&self.bits),
            low: -self.high,
            high: -self.low,
        }
    }

    pub fn add(&self, aig: &mut Aig, other: &Self) -> Self {
        let (offset, high) = (self.offset + other.offset, self.high + other.high);
        let width = width_between(offset, high);
        Self {
            offset,
            bits: bits::add(aig, &self.bits, &other.bits, Lit::FALSE, width),
            low: self.low + other.low,
            high,
        }
    }

    pub fn scaled(&self, aig: &mut Aig, factor: i128) -> Self {
        if factor < 0 {
            return self.scaled(aig, -factor).negated();
        }
        let (offset, high) = (self.offset * factor, self.high * factor);
        let factor_bits = bits::constant(factor, width_between(0, factor));
        Self {
            offset,
            bits: bits::multiply(aig, &self.bits, &factor_bits, width_between(offset, high)),
            low: self.low * factor,
            high,
        }
    }

    pub fn multiply(&self, aig: &mut Aig, other: &Self) -> Self {
        match (self.as_constant(), other.as_constant()) {
            (_, Some(factor)) => self.scaled(aig, factor),
            (Some(factor), _) => other.scaled(aig, factor),
            _ => {
                let ((a_negative, a), (b_negative, b)) = (self.split(aig), other.split(aig));
                let (low, high) = (a.low * b.low, a.high * b.high);
                let product = bits::multiply(aig, &a.bits, &b.bits, width_between(0, high));
                let negative = aig.xor(a_negative, b_negative);
                Self::natural(&product, low, high).negated_if(aig, negative)
            }
        }
    }

    /// The quotient, rounded towards zero. It means nothing where `divisor` is zero.
    pub fn divide(&self, aig: &mut Aig, divisor: &Self) -> Self {
        let ((a_negative, a), (b_negative, b)) = (self.split(aig), divisor.split(aig));
        let high = a.high / b.low.max(1);
        let (quotient, _) = bits::divide(aig, &a.bits, &b.bits, width_between(0, high));
        let negative = aig.xor(a_negative, b_negative);
        Self::natural(&quotient, 0, high).negated_if(aig, negative)
    }

    /// The remainder, with the sign of `self`. It means nothing where `divisor` is zero.
    pub fn modulo(&self, aig: &mut Aig, divisor: &Self) -> Self {
        let ((negative, a), (_, b)) = (self.split(aig), divisor.split(aig));
        let remainder = if a.high == b.low && b.high.count_ones() > 1 && b.low == b.high {
            // A counter that wraps, as in `(x + 1) mod n`.
            let wraps = a.is(aig, a.high);
            bits::masked(aig, !wraps, &a.bits)
        } else {
            let steps = width_between(0, a.high / b.low.max(1));
            bits::divide(aig, &a.bits, &b.bits, steps).1
        };
        Self::natural(&remainder, 0, a.high.min((b.high - 1).max(0))).negated_if(aig, negative)
    }

    fn natural(bits: &[Lit], low: i128, high: i128) -> Self {
        Self {
            offset: 0,
            bits: bits::resized(bits, width_between(0, high)),
            low,
            high,
        }
    }

    /// Whether the number is negative, and its magnitude with offset zero.
    fn split(&self, aig: &mut Aig) -> (Lit, Self) {
        let negative = self.at_most(aig, -1);
        let low = self.low.max(-self.high).max(0);
        let high = self.high.max(-self.low);
        let wrapped = self.bits_from(aig, 0, width_between(0, high));
        let magnitude = bits::negated_if(aig, negative, &wrapped);
        (negative, Self::natural(&magnitude, low, high))
    }

    fn negated_if(self, aig: &mut Aig, negate: Lit) -> Self {
        match negate {
            Lit::FALSE => self,
            Lit::TRUE => self.negated(),
            _ => Self::mux(aig, negate, &self.negated(), &self),
        }
    }
}
