//! Writes a counterexample's columns as `states`, an object for each step, and reads them back.

use rustc_hash::FxHashMap;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Column, Counterexample, Datum, Type};
use crate::model::WordType;

#[derive(Serialize, Deserialize)]
struct Stored<Rest, State> {
    #[serde(flatten)]
    rest: Rest,
    states: Vec<State>,
}

struct Step<'a>(&'a [Column], usize);

impl Serialize for Step<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let columns = self.0.iter();
        serializer.collect_map(columns.map(|column| (&column.name, &column.values[self.1])))
    }
}

pub fn serialize<S: Serializer>(
    trace: &Option<Counterexample>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let stored = trace.as_ref().map(|rest| Stored {
        rest,
        states: Vec::from_iter((0..rest.length).map(|step| Step(&rest.variables, step))),
    });
    stored.serialize(serializer)
}

pub fn deserialize<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<Counterexample>, D::Error> {
    let stored = Option::deserialize(deserializer)?;
    stored.map(restore).transpose().map_err(D::Error::custom)
}

fn restore(
    stored: Stored<Counterexample, FxHashMap<String, Datum>>,
) -> Result<Counterexample, String> {
    let (mut trace, length) = (stored.rest, stored.states.len());
    let mut steps = trace.loop_start.into_iter().chain(trace.failing_step);
    if length == 0
        || length != trace.length
        || steps.any(|step| step >= length)
        || (trace.subformulas.iter()).any(|part| part.truth.len() != length)
    {
        return Err("the steps of a trace do not match its length".into());
    }
    for column in &mut trace.variables {
        let name = &column.name;
        if matches!(column.ty, Type::Word { width, .. } if !(1..=WordType::WIDEST).contains(&width))
        {
            return Err(format!("the width of {name} is out of range"));
        }
        let values = stored.states.iter().map(|state| state.get(name).cloned());
        let values: Option<_> = values.collect();
        column.values = values.ok_or_else(|| format!("a state has no value for {name}"))?;
    }
    Ok(trace)
}
