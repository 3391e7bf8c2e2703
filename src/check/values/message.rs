//! The words for a value error.

use super::reach::Reach;
use super::{Cause, ValueError};
use crate::circuit::{Binding, Moment};
use crate::model::{Domain, Failure, Model, Value};
use crate::syntax::Diagnostic;

/// How many variables of a witness are shown.
const MOST_IN_HEADLINE: usize = 4;
const MOST_IN_NOTE: usize = 16;
const LONGEST_ENUMERATION: usize = 8;

impl ValueError {
    pub(super) fn diagnostic(&self, model: &Model, reach: Option<Reach>) -> Diagnostic {
        let (cause, comma, remark, fix) = match &self.cause {
            Cause::Failure(failure, _) => {
                let (cause, remark, fix) = failure_words(*failure);
                (cause.to_owned(), "", remark, fix.to_owned())
            }
            Cause::OutOfRange(variable, value) => {
                let variable = &model.variables[variable.index()];
                let (name, value) = (&variable.name, model.show(value));
                let domain = show_domain(model, &variable.domain);

                (
                    format!("{name} would become {value}, outside {domain}"),
                    ",",
                    "assigned here",
                    match self.witness.is_empty() {
                        true => {
                            format!("assign another value, or add this one to the type of {name}")
                        }
                        false => {
                            format!("guard the value with `case`, or widen the type of {name}")
                        }
                    },
                )
            }
        };
        let mut diagnostic = self.headline(model, &cause, comma);
        let place = self.place();
        diagnostic = diagnostic.at(place, remark);
        if place.start < self.span.start || place.end > self.span.end {
            diagnostic = diagnostic.at(self.span, "the value is needed here");
        }
        if !self.witness.is_empty() {
            let state = match self.state(model) {
                state if state.len() <= MOST_IN_NOTE => show_bindings(model, &state),
                _ => "this state".to_owned(),
            };
            diagnostic = diagnostic.note(match reach {
                None => "all declared values count, reachable or not".to_owned(),
                Some(Reach::Never) => {
                    format!("no run reaches {state}, but all declared values count")
                }
                Some(Reach::After(0)) => format!("a run can start with {state}"),
                Some(Reach::After(1)) => format!("a run reaches {state} in 1 step"),
                Some(Reach::After(steps)) => format!("a run reaches {state} in {steps} steps"),
            });
        }
        diagnostic.note(fix)
    }

    /// The cause with its witness, or with as much of it as suits one line.
    fn headline(&self, model: &Model, cause: &str, comma: &str) -> Diagnostic {
        // Of many flags that the operator reads, the few that are set tell the story.
        let is_telling = |binding: &&Binding| binding.value != Value::Bool(false);
        let telling: Vec<Binding> = self.direct.iter().filter(is_telling).cloned().collect();
        let first = [&self.witness[..], &self.direct, &telling]
            .into_iter()
            .find(|bindings| bindings.len() <= MOST_IN_HEADLINE)
            .unwrap_or_else(|| &telling[..MOST_IN_HEADLINE]);
        let indirect = self
            .witness
            .iter()
            .filter(|binding| !self.direct.contains(binding));
        let all = self.direct.iter().chain(indirect);
        let rest: Vec<Binding> = all
            .filter(|binding| !first.contains(binding))
            .cloned()
            .collect();
        let when = format!("{cause}{comma} when {}", show_bindings(model, first));
        let others = match rest.len() {
            ..=MOST_IN_NOTE => show_bindings(model, &rest),
            count => format!("certain values of {count} other variables"),
        };
        match (first.is_empty(), rest.is_empty()) {
            (true, true) => Diagnostic::error(cause),
            (true, false) => Diagnostic::error(cause).note(format!("it takes {others}")),
            (false, true) => Diagnostic::error(when),
            (false, false) => Diagnostic::error(when).note(format!("it also takes {others}")),
        }
    }
}

fn show_bindings(model: &Model, bindings: &[Binding]) -> String {
    let shown = bindings.iter().map(|binding| {
        let name = &model.variables[binding.variable.index()].name;
        let value = model.show(&binding.value);
        match binding.moment {
            _ if model.selector == Some(binding.variable) => format!("{value} is running"),
            Moment::Now => format!("{name} = {value}"),
            Moment::Next => format!("next({name}) = {value}"),
        }
    });
    shown.collect::<Vec<_>>().join(", ")
}

/// The cause, a remark for its place, and the fix.
fn failure_words(failure: Failure) -> (&'static str, &'static str, &'static str) {
    match failure {
        Failure::CaseGap => (
            "no branch applies",
            "in this `case`",
            "add a last branch `TRUE : value;` for everything else",
        ),
        Failure::DivisionByZero => (
            "the divisor is 0",
            "in this division",
            "guard the division, as in `d = 0 ? 0 : n / d`",
        ),
        Failure::IndexOutOfBounds => (
            "the index is outside the array",
            "in this read",
            "guard the read with a test of the index, or narrow the type of the index",
        ),
        Failure::ShiftOutOfBounds => (
            "the shift amount is out of bounds",
            "in this shift",
            "an amount must lie between 0 and the width of the word: guard the shift with a test",
        ),
    }
}

fn show_domain(model: &Model, domain: &Domain) -> String {
    match domain {
        Domain::Range(low, high) => format!("{low}..{high}"),
        Domain::Enum(values) if values.len() <= LONGEST_ENUMERATION => {
            let values: Vec<String> = values.iter().map(|value| model.show(value)).collect();
            format!("{{{}}}", values.join(", "))
        }
        _ => "its type".to_owned(),
    }
}
