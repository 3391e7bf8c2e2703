//! From values back to bits.

use super::Encoding;
use crate::circuit::Lit;
use crate::model::{Domain, Model, Value, VarId};

impl Encoding {
    /// The present code of a variable, least significant bit first.
    pub fn code(&self, variable: VarId) -> &[Lit] {
        &self.codes[variable.index()]
    }

    /// The literals that hold exactly when a variable has a value, which must be of its type.
    pub fn pins(&self, model: &Model, variable: VarId, value: &Value) -> impl Iterator<Item = Lit> {
        let number = match (&model.variables[variable.index()].domain, value) {
            (Domain::Range(low, _), Value::Int(number)) => number.abs_diff(*low),
            (Domain::Enum(values), _) => {
                values.iter().take_while(|own| *own != value).count() as u128
            }
            _ => u128::from(*value == Value::Bool(true)),
        };
        (self.code(variable).iter().zip(0..)).map(move |(bit, place)| {
            bit.negated_if(match value {
                Value::Word(word) => !word.bits.bit(place),
                _ => number >> place & 1 == 0,
            })
        })
    }
}
