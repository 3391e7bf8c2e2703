//! Circuits on unsigned bit vectors, least significant bit first. Missing high bits are zero.

use crate::circuit::{Aig, Lit};

pub type Bits = Vec<Lit>;

/// The number of bits that hold `0..=largest`.
pub fn width_for(largest: u128) -> usize {
    (u128::BITS - largest.leading_zeros()) as usize
}

/// `value` in two's complement.
pub fn constant(value: i128, width: usize) -> Bits {
    (0..width)
        .map(|place| Lit::constant(value >> place.min(127) & 1 == 1))
        .collect()
}

pub fn resized(bits: &[Lit], width: usize) -> Bits {
    (0..width).map(|place| at(bits, place)).collect()
}

pub fn inverted(bits: &[Lit]) -> Bits {
    bits.iter().map(|&bit| !bit).collect()
}

fn at(bits: &[Lit], place: usize) -> Lit {
    bits.get(place).copied().unwrap_or(Lit::FALSE)
}

fn without_leading_zeros(bits: &[Lit]) -> &[Lit] {
    let top = bits.iter().rposition(|&bit| bit != Lit::FALSE);
    &bits[..top.map_or(0, |top| top + 1)]
}

pub fn mux(aig: &mut Aig, condition: Lit, then: &[Lit], otherwise: &[Lit]) -> Bits {
    (0..then.len().max(otherwise.len()))
        .map(|place| aig.ite(condition, at(then, place), at(otherwise, place)))
        .collect()
}

/// `bits` where `keep` holds, and zero elsewhere.
pub fn masked(aig: &mut Aig, keep: Lit, bits: &[Lit]) -> Bits {
    bits.iter().map(|&bit| aig.and(keep, bit)).collect()
}

/// The row that `index` picks. An index past the end picks one of the rows too.
pub fn select(aig: &mut Aig, index: &[Lit], mut rows: Vec<Bits>) -> Bits {
    for &bit in index {
        rows = rows
            .chunks(2)
            .map(|pair| mux(aig, bit, &pair[pair.len() - 1], &pair[0]))
            .collect();
    }
    rows.swap_remove(0)
}

/// A plain conjunction of equivalences: engines recognise a frame condition by that shape.
pub fn equal(aig: &mut Aig, a: &[Lit], b: &[Lit]) -> Lit {
    (0..a.len().max(b.len()))
        .rev()
        .fold(Lit::TRUE, |all, place| {
            let same = aig.iff(at(a, place), at(b, place));
            aig.and(all, same)
        })
}

/// Whether `bits` spell `value`, which fits in them.
pub fn spells(aig: &mut Aig, bits: &[Lit], value: u128) -> Lit {
    let places = bits.iter().enumerate().rev();
    aig.all(places.map(|(place, bit)| bit.negated_if(value >> place & 1 == 0)))
}

pub fn less(aig: &mut Aig, a: &[Lit], b: &[Lit]) -> Lit {
    (0..a.len().max(b.len())).fold(Lit::FALSE, |below, place| {
        majority(aig, !at(a, place), at(b, place), below)
    })
}

pub fn at_most(aig: &mut Aig, bits: &[Lit], largest: u128) -> Lit {
    !less(aig, &constant(largest as i128, width_for(largest)), bits)
}

fn majority(aig: &mut Aig, a: Lit, b: Lit, c: Lit) -> Lit {
    let mut lits = [a, b, c];
    lits.sort_unstable();
    match lits {
        [Lit::FALSE, x, y] => aig.and(x, y),
        [Lit::TRUE, x, y] => aig.or(x, y),
        _ => {
            let differ = aig.xor(a, b);
            aig.ite(differ, c, a)
        }
    }
}

/// `a + b + carry`, modulo `2^width`.
pub fn add(aig: &mut Aig, a: &[Lit], b: &[Lit], mut carry: Lit, width: usize) -> Bits {
    let mut sum = Vec::with_capacity(width);
    for place in 0..width {
        let (a, b) = (at(a, place), at(b, place));
        let differ = aig.xor(a, b);
        sum.push(aig.xor(differ, carry));
        if place + 1 < width {
            carry = majority(aig, a, b, carry);
        }
    }
    sum
}

/// `a - b`, modulo `2^width`.
pub fn subtract(aig: &mut Aig, a: &[Lit], b: &[Lit], width: usize) -> Bits {
    add(aig, a, &inverted(&resized(b, width)), Lit::TRUE, width)
}

/// The two's complement of `bits` where `negate` holds, and `bits` elsewhere.
pub fn negated_if(aig: &mut Aig, negate: Lit, bits: &[Lit]) -> Bits {
    let mut any_below = Lit::FALSE;
    bits.iter()
        .map(|&bit| {
            let flip = aig.and(negate, any_below);
            any_below = aig.or(any_below, bit);
            aig.xor(bit, flip)
        })
        .collect()
}

/// `a * b`, modulo `2^width`. A constant factor costs one adder for each of its set bits.
pub fn multiply(aig: &mut Aig, a: &[Lit], b: &[Lit], width: usize) -> Bits {
    let rows = |bits: &[Lit]| bits.iter().filter(|&&bit| bit != Lit::FALSE).count();
    let (a, b) = if rows(a) < rows(b) { (b, a) } else { (a, b) };
    let mut product = vec![Lit::FALSE; width];
    for (place, &bit) in b.iter().enumerate().take(width) {
        if bit != Lit::FALSE {
            let row = masked(aig, bit, &a[..a.len().min(width - place)]);
            let upper = add(aig, &product[place..], &row, Lit::FALSE, width - place);
            product[place..].copy_from_slice(&upper);
        }
    }
    product
}

/// Quotient and remainder by long division, given that the quotient fits in `steps` bits.
pub fn divide(aig: &mut Aig, dividend: &[Lit], divisor: &[Lit], steps: usize) -> (Bits, Bits) {
    let divisor = without_leading_zeros(divisor);
    if let Some((&Lit::TRUE, lower)) = divisor.split_last()
        && without_leading_zeros(lower).is_empty()
    {
        let (remainder, quotient) = dividend.split_at(lower.len().min(dividend.len()));
        return (quotient.to_vec(), remainder.to_vec());
    }
    let (lower, upper) = dividend.split_at(steps.min(dividend.len()));
    let (mut quotient, mut remainder) = (lower.to_vec(), upper.to_vec());
    for bit in quotient.iter_mut().rev() {
        remainder.insert(0, *bit);
        *bit = !less(aig, &remainder, divisor);
        remainder.truncate(divisor.len());
        let reduced = subtract(aig, &remainder, divisor, remainder.len());
        remainder = mux(aig, *bit, &reduced, &remainder);
    }
    (quotient, remainder)
}

/// Shifts towards the least significant bit, bringing in `fill`.
pub fn shift_down(aig: &mut Aig, bits: &[Lit], amount: &[Lit], fill: Lit) -> Bits {
    let mut bits = bits.to_vec();
    let mut distance = 1;
    for &stage in amount {
        let mut moved = bits[distance.min(bits.len())..].to_vec();
        moved.resize(bits.len(), fill);
        bits = mux(aig, stage, &moved, &bits);
        distance = distance.saturating_mul(2);
    }
    bits
}
