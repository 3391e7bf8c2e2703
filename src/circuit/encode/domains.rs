//! The codes of each domain, and conversions between domains.
//!
//! Codes follow declaration order from 0: a range counts up from its low end, and FALSE is 0.

use std::ops::Index;

use indexmap::IndexMap;
use num_bigint::BigUint;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::bits::{self, Bits, width_for};
use super::integer::Integer;
use super::term::{Code, Scalar, Shape, Term};
use crate::circuit::{Aig, Lit};
use crate::model::{Domain, Value, WordValue};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DomainId(u32);

/// Distinct domains, each enumeration with the codes of its values.
#[derive(Clone, Debug, Default)]
pub struct Domains(IndexMap<Domain, FxHashMap<Value, u128>, FxBuildHasher>);

impl Index<DomainId> for Domains {
    type Output = Domain;

    fn index(&self, id: DomainId) -> &Domain {
        self.0.get_index(id.0 as usize).expect("an interned id").0
    }
}

/// The range that has the same codes as these values, if there is one.
fn as_range(values: &[Value]) -> Option<Domain> {
    let (&Value::Int(low), &Value::Int(high)) = (values.first()?, values.last()?) else {
        return None;
    };
    let counts_up = (values.iter().zip(low..)).all(|(value, n)| *value == Value::Int(n));
    counts_up.then_some(Domain::Range(low, high))
}

pub fn number_of(code: impl DoubleEndedIterator<Item = bool>) -> u128 {
    code.rev().fold(0, |sum, bit| sum << 1 | u128::from(bit))
}

/// The value that has this code. An unused code reads as code 0.
pub fn value_of(domain: &Domain, mut code: impl DoubleEndedIterator<Item = bool>) -> Value {
    match domain {
        Domain::Bool => Value::Bool(code.next() == Some(true)),
        &Domain::Range(low, high) => {
            let value = low.checked_add_unsigned(number_of(code));
            Value::Int(value.filter(|&value| value <= high).unwrap_or(low))
        }
        Domain::Enum(values) => values
            .get(number_of(code) as usize)
            .unwrap_or(&values[0])
            .clone(),
        &Domain::Word(ty) => {
            let mut bits = BigUint::default();
            (code.zip(0..)).for_each(|(bit, place)| bits.set_bit(place, bit));
            Value::Word(WordValue { ty, bits })
        }
    }
}

impl Domains {
    pub fn intern(&mut self, domain: &Domain) -> DomainId {
        let values = match domain {
            Domain::Enum(values) => &values[..],
            _ => &[],
        };
        if let Some(range) = as_range(values) {
            return self.intern(&range);
        }
        let index = self.0.get_index_of(domain).unwrap_or_else(|| {
            let codes = values.iter().cloned().zip(0..).collect();
            self.0.insert_full(domain.clone(), codes).0
        });
        DomainId(index as u32)
    }

    /// The last code in use; none for words, which use them all.
    pub fn last_code(&self, domain: DomainId) -> Option<u128> {
        match &self[domain] {
            Domain::Bool => Some(1),
            Domain::Range(low, high) => Some(high.abs_diff(*low)),
            Domain::Enum(values) => Some(values.len() as u128 - 1),
            Domain::Word(_) => None,
        }
    }

    pub fn width(&self, domain: DomainId) -> usize {
        match self[domain] {
            Domain::Word(ty) => ty.width as usize,
            _ => self.last_code(domain).map_or(0, width_for),
        }
    }

    pub fn is_range(&self, domain: DomainId) -> bool {
        matches!(self[domain], Domain::Range(..))
    }

    pub fn is_used(&self, aig: &mut Aig, domain: DomainId, code: &[Lit]) -> Lit {
        (self.last_code(domain)).map_or(Lit::TRUE, |last| bits::at_most(aig, code, last))
    }

    /// The code of a value that is not a word.
    pub fn code_of(&self, domain: DomainId, value: &Value) -> Option<u128> {
        match (&self[domain], value) {
            (Domain::Bool, &Value::Bool(value)) => Some(value.into()),
            (&Domain::Range(low, high), &Value::Int(value)) => {
                (low..=high).contains(&value).then(|| value.abs_diff(low))
            }
            _ => self.0[domain.0 as usize].get(value).copied(),
        }
    }

    /// The first integer in `low..=high` that the domain lacks.
    pub fn first_missing(&self, domain: DomainId, low: i128, high: i128) -> Option<i128> {
        match self[domain] {
            Domain::Range(first, _) if low < first => Some(low),
            Domain::Range(_, last) => (high > last).then(|| low.max(last + 1)),
            _ => (low..=high).find(|&n| self.code_of(domain, &Value::Int(n)).is_none()),
        }
    }

    /// The value that `code` stands for.
    pub fn shape(&self, domain: DomainId, code: Bits) -> Shape {
        match self[domain] {
            Domain::Bool => Shape::Bool(code[0]),
            Domain::Range(low, high) => Shape::integer(Integer::in_range(low, high, code)),
            Domain::Enum(_) => Shape::Listed(domain, code),
            Domain::Word(_) => Shape::Word(code),
        }
    }

    fn values(&self, domain: DomainId) -> &[Value] {
        match &self[domain] {
            Domain::Enum(values) => values,
            _ => &[],
        }
    }

    pub fn scalar(&self, aig: &mut Aig, shape: Shape) -> Scalar {
        let (domain, code) = match shape {
            Shape::Scalar(scalar) => return scalar,
            Shape::Listed(domain, code) => (domain, code),
            _ => unreachable!("the model is well typed"),
        };
        let scalars: Vec<Scalar> = self.values(domain).iter().map(Scalar::constant).collect();
        let numbers = scalars.iter().map(|scalar| scalar.number.low);
        let (low, high) = numbers.fold((i128::MAX, i128::MIN), |(low, high), number| {
            (low.min(number), high.max(number))
        });
        let offset = low.min(0);
        let width = width_for(high.abs_diff(offset));
        let rows = scalars.iter().map(|scalar| {
            let mut row = bits::constant(scalar.number.low - offset, width);
            row.push(scalar.is_symbol);
            row
        });
        let mut bits = bits::select(aig, &code, rows.collect());
        Scalar {
            is_symbol: bits.remove(width),
            number: Integer {
                offset,
                bits,
                low,
                high,
            },
        }
    }

    /// Whether `shape` is this symbol or integer.
    pub fn is(&self, aig: &mut Aig, shape: &Shape, value: &Value) -> Lit {
        match shape {
            Shape::Listed(domain, bits) => (self.code_of(*domain, value))
                .map_or(Lit::FALSE, |code| bits::spells(aig, bits, code)),
            Shape::Scalar(scalar) => {
                let wanted = Scalar::constant(value);
                let same_kind = aig.iff(scalar.is_symbol, wanted.is_symbol);
                let same_number = scalar.number.is(aig, wanted.number.low);
                aig.and(same_kind, same_number)
            }
            _ => unreachable!("the model is well typed"),
        }
    }

    /// The code that `term` has in `target`.
    pub fn convert(&self, aig: &mut Aig, term: Term, target: DomainId) -> Code {
        let width = self.width(target);
        let constant_row = |value: &Value| {
            let code = self.code_of(target, value);
            let mut row = bits::constant(code.unwrap_or(0) as i128, width);
            row.push(Lit::constant(code.is_some()));
            row
        };
        let split = |mut row: Bits| {
            let inside = row.remove(width);
            (row, inside)
        };
        let (bits, inside) = match (term.shape, &self[target]) {
            (Shape::Bool(lit), _) => (vec![lit], Lit::TRUE),
            (Shape::Word(bits), _) => (bits, Lit::TRUE),
            (shape, only) if width == 0 => {
                let value = value_of(only, [].into_iter());
                (Vec::new(), self.is(aig, &shape, &value))
            }
            (Shape::Listed(domain, code), _)
                if domain == target || self.values(target).starts_with(self.values(domain)) =>
            {
                (bits::resized(&code, width), Lit::TRUE)
            }
            (Shape::Listed(domain, code), _) => {
                let rows = self.values(domain).iter().map(constant_row).collect();
                split(bits::select(aig, &code, rows))
            }
            (Shape::Scalar(scalar), _) if let Some(value) = scalar.as_constant() => {
                split(constant_row(&value))
            }
            (Shape::Scalar(scalar), &Domain::Range(low, high)) => {
                let within = scalar.number.within(aig, low, high);
                let inside = aig.and(!scalar.is_symbol, within);
                (scalar.number.bits_from(aig, low, width), inside)
            }
            (shape, _) => {
                let mut row = vec![Lit::FALSE; width + 1];
                for value in self.values(target) {
                    let is_value = self.is(aig, &shape, value);
                    row = bits::mux(aig, is_value, &constant_row(value), &row);
                }
                split(row)
            }
        };
        Code {
            bits,
            inside,
            source: term.source.filter(|_| width > 0),
        }
    }
}
