//! From the names and values of a saved trace to the variables of a model.

use num_bigint::BigInt;
use rustc_hash::FxHashMap;

use super::{Mismatch, SavedTrace, Trace};
use crate::model::{Domain, Evaluator, Model, Role, Type, Value, WordType, WordValue};

/// A trace that may leave variables out, as one of a cone of influence does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PartialTrace {
    /// Indexed by step, then by `VarId`. It is never empty.
    pub steps: Vec<Vec<Option<Value>>>,
    /// The marked steps whose state the last one repeats, as far as both are shown.
    pub loop_starts: Vec<usize>,
}

impl SavedTrace {
    /// Fails on a name that the model lacks, a value outside its type, or if no marked loop closes.
    pub fn resolve(&self, model: &Model) -> Result<PartialTrace, Mismatch> {
        let defines = model.defines.iter().map(|define| (&*define.name, None));
        let variables = model.variables.iter().enumerate();
        let names: FxHashMap<&str, Option<usize>> = defines
            .chain(variables.map(|(index, variable)| (&*variable.name, Some(index))))
            .collect();
        let mut values = vec![None; model.variables.len()];
        let mut steps = Vec::with_capacity(self.steps.len());
        for (step, bindings) in self.steps.iter().enumerate() {
            let fault = |reason| Mismatch { step, reason };
            for (name, text) in bindings {
                let known = names.get(&**name);
                let known = known.ok_or_else(|| fault(format!("the model has no {name}")))?;
                if let Some(index) = *known {
                    let value = read_value(model, &model.variables[index].domain, text);
                    let outside = || fault(format!("{text} is not a value of {name}"));
                    values[index] = Some(value.ok_or_else(outside)?);
                }
            }
            steps.push(values.clone());
        }
        let fault = |step, reason: &str| {
            let reason = reason.to_owned();
            Err(Mismatch { step, reason })
        };
        let Some(last) = steps.len().checked_sub(1) else {
            return fault(0, "the trace is empty");
        };
        let closes = |&start: &usize| {
            start < last
                && (model.variables.iter().zip(&steps[start]).zip(&steps[last])).all(
                    |((variable, then), now)| {
                        variable.role == Role::Input || then.is_none() || then == now
                    },
                )
        };
        let loop_starts: Vec<usize> = self.loop_starts.iter().copied().filter(closes).collect();
        if loop_starts.is_empty() && !self.loop_starts.is_empty() {
            return fault(last, "the loop does not close");
        }
        Ok(PartialTrace { steps, loop_starts })
    }

    /// Checks the DEFINEs over the state that this trace prints, on the `trace` that it resolved to.
    /// One that is left out may have had no value, so nothing is carried from step to step.
    pub fn check_defines(&self, model: &Model, trace: &Trace) -> Result<(), Mismatch> {
        let defines: FxHashMap<&str, _> = (model.defines.iter())
            .filter(|define| !define.reads.input && !define.reads.next)
            .filter(|define| !model.exprs.is_set(define.value))
            .map(|define| (&*define.name, define.value))
            .collect();
        let mut evaluator = Evaluator::new(&model.exprs, defines.values().copied());
        for (step, (bindings, state)) in self.steps.iter().zip(&trace.steps).enumerate() {
            evaluator.run(state, state);
            for (name, text) in bindings {
                if let Some(&id) = defines.get(&**name)
                    && let Some(value) = evaluator.value(id)
                    && !spells(model, model.exprs.ty(id), value, text)
                {
                    let reason = format!("{name} is {}, not {text}", model.show(value));
                    return Err(Mismatch { step, reason });
                }
            }
        }
        Ok(())
    }
}

impl PartialTrace {
    /// The trace as a path with no loop, or else the index of the first variable that it lacks.
    pub fn whole(&self, model: &Model) -> Result<Trace, usize> {
        let fill = |(step, values): (usize, &Vec<Option<Value>>)| {
            let value = |(index, value): (usize, &Option<Value>)| {
                let means_nothing =
                    step + 1 == self.steps.len() && model.variables[index].role == Role::Input;
                let filler = means_nothing.then_some(Value::Bool(false));
                let only = || only_value(&model.variables[index].domain);
                value.clone().or_else(only).or(filler).ok_or(index)
            };
            values.iter().enumerate().map(value).collect()
        };
        let steps = self.steps.iter().enumerate().map(fill);
        Ok(Trace {
            steps: steps.collect::<Result<_, _>>()?,
            loop_start: None,
        })
    }
}

fn only_value(domain: &Domain) -> Option<Value> {
    match domain {
        Domain::Range(low, high) if low == high => Some(Value::Int(*low)),
        Domain::Enum(values) if values.len() == 1 => values.first().cloned(),
        _ => None,
    }
}

fn spells(model: &Model, ty: Type, value: &Value, text: &str) -> bool {
    let domain = match ty {
        Type::Bool => Domain::Bool,
        Type::Word(word) => Domain::Word(word),
        Type::Int { .. } | Type::Enum => return model.show(value) == text,
    };
    read_value(model, &domain, text).as_ref() == Some(value)
}

fn read_value(model: &Model, domain: &Domain, text: &str) -> Option<Value> {
    match domain {
        Domain::Bool => match text {
            "TRUE" | "1" => Some(Value::Bool(true)),
            "FALSE" | "0" => Some(Value::Bool(false)),
            _ => None,
        },
        Domain::Range(low, high) => {
            let number = text.parse().ok()?;
            (*low..=*high)
                .contains(&number)
                .then_some(Value::Int(number))
        }
        Domain::Enum(values) => values
            .iter()
            .find(|value| model.show(value) == text)
            .cloned(),
        Domain::Word(ty) => read_word(*ty, text).map(Value::Word),
    }
}

/// A literal in any base, perhaps with a minus sign.
fn read_word(ty: WordType, text: &str) -> Option<WordValue> {
    let literal = text.strip_prefix('-').unwrap_or(text);
    let base = literal.strip_prefix('0')?.trim_start_matches(['s', 'u']);
    if !base.starts_with(['b', 'o', 'd', 'h', 'B', 'O', 'D', 'H']) || !base.contains('_') {
        return None;
    }
    let word = WordValue::parse(literal)
        .ok()
        .filter(|word| word.ty == ty)?;
    match text.starts_with('-') {
        true => WordValue::new(ty, &-BigInt::from(word.bits)),
        false => Some(word),
    }
}
