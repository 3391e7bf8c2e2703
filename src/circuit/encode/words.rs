//! The operators on words.

use super::bits::{self, Bits};
use crate::circuit::{Aig, Lit};
use crate::model::BinaryOp;

/// A boolean connective, which acts on each bit of two words.
pub fn connect(aig: &mut Aig, op: BinaryOp, a: Lit, b: Lit) -> Lit {
    match op {
        BinaryOp::And => aig.and(a, b),
        BinaryOp::Or => aig.or(a, b),
        BinaryOp::Implies => aig.implies(a, b),
        BinaryOp::Xor => aig.xor(a, b),
        BinaryOp::Iff => aig.iff(a, b),
        _ => unreachable!("{op:?} is not a connective"),
    }
}

pub fn sign(word: &[Lit], signed: bool) -> Lit {
    match (signed, word.last()) {
        (true, Some(&sign)) => sign,
        _ => Lit::FALSE,
    }
}

/// A signed word keeps its sign bit even when it shrinks.
pub fn resize(mut word: Bits, signed: bool, width: usize) -> Bits {
    let sign = sign(&word, signed);
    word.resize(width, sign);
    if signed {
        word[width - 1] = sign;
    }
    word
}

pub fn less(aig: &mut Aig, mut a: Bits, mut b: Bits, signed: bool) -> Lit {
    let top = a.len() - 1;
    (a[top], b[top]) = (a[top].negated_if(signed), b[top].negated_if(signed));
    bits::less(aig, &a, &b)
}

/// An operator that gives a word. The amount of a shift is unsigned and of any width.
pub fn binary(aig: &mut Aig, op: BinaryOp, mut a: Bits, b: Bits, signed: bool) -> Bits {
    let width = a.len();
    match op {
        BinaryOp::Add => bits::add(aig, &a, &b, Lit::FALSE, width),
        BinaryOp::Subtract => bits::subtract(aig, &a, &b, width),
        BinaryOp::Multiply => bits::multiply(aig, &a, &b, width),
        BinaryOp::Divide | BinaryOp::Modulo => {
            let (a_negative, b_negative) = (sign(&a, signed), sign(&b, signed));
            let a = bits::negated_if(aig, a_negative, &a);
            let b = bits::negated_if(aig, b_negative, &b);
            let (quotient, remainder) = bits::divide(aig, &a, &b, width);
            let (magnitude, negative) = match op {
                BinaryOp::Divide => (quotient, aig.xor(a_negative, b_negative)),
                _ => (remainder, a_negative),
            };
            bits::negated_if(aig, negative, &bits::resized(&magnitude, width))
        }
        BinaryOp::ShiftLeft => {
            a.reverse();
            let mut shifted = bits::shift_down(aig, &a, &b, Lit::FALSE);
            shifted.reverse();
            shifted
        }
        BinaryOp::ShiftRight => bits::shift_down(aig, &a, &b, sign(&a, signed)),
        BinaryOp::Concatenate => [b, a].concat(),
        _ => (a.into_iter().zip(b))
            .map(|(a, b)| connect(aig, op, a, b))
            .collect(),
    }
}
