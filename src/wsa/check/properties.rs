//! The user's properties, and the two ways in which their verdicts mislead: a failure that only an
//! unfair schedule causes, and a success that only a stuck system earns.

use indexmap::IndexSet;

use super::session::Session;
use super::{Halt, Request, Usage};
use crate::wsa::composition::{Action, Composition, Logic, Property, Word};
use crate::wsa::report::{Kind, PropertyResult, Report};
use crate::wsa::smv::Translation;

/// The model as it was asked for, and the one with fairness switched the other way.
pub struct Sessions<'a> {
    asked: Session<'a>,
    opposite: Session<'a>,
    /// The properties' indices, which are the same in both.
    indices: Vec<usize>,
}

impl<'a> Sessions<'a> {
    pub fn new(translation: &'a Translation<'a>, request: &Request) -> Result<Self, Halt> {
        let properties = &translation.composition.properties;
        let mut asked = Session::new(translation, request.fair, &request.options)?;
        let indices = asked.add_properties(properties)?;
        let mut opposite = Session::new(translation, !request.fair, &request.options)?;
        opposite.add_properties(properties)?;
        Ok(Self {
            asked,
            opposite,
            indices,
        })
    }

    /// `is_stuck`: the composition can deadlock, and no run of it finishes.
    pub fn check(mut self, usage: &Usage, is_stuck: bool, report: &mut Report) -> Result<(), Halt> {
        let composition = self.asked.translation.composition;
        for (property, &index) in composition.properties.iter().zip(&self.indices) {
            let refutation = self.asked.refute_at(index)?;
            let holds = refutation.is_none();
            // Fairness only removes runs, so it can only turn a failing LTL formula into one that holds.
            let may_differ = match property.logic {
                Logic::Invariant => false,
                Logic::Ltl => holds == report.fairness,
                Logic::Ctl => true,
            };
            let depends_on_fairness = may_differ && self.opposite.holds_at(index)? != holds;
            let text = format!("{} {}", property.logic.keyword(), property.text);
            if depends_on_fairness && !report.fairness {
                let verdict = if holds { "holds" } else { "fails" };
                report.warnings.push(format!(
                    "`{text}` {verdict} only because fairness is off: a service that could move may be passed over for ever. That is not a deadlock."
                ));
            }
            if holds {
                report.warnings.extend(idle_success(
                    &text,
                    &never_true(suspects(property, report), composition, usage),
                    is_stuck,
                ));
            }
            report.properties.push(PropertyResult {
                property: text,
                holds,
                depends_on_fairness,
                counterexample: refutation.flatten(),
            });
        }
        if report.has(Kind::BoundTooSmall) {
            report.warnings.push("the properties were judged within the bound; a larger one may change their verdicts.".into());
        }
        Ok(())
    }
}

fn idle_success(text: &str, never: &[String], is_stuck: bool) -> Option<String> {
    let stuck = is_stuck.then(|| "the services get stuck and no run finishes".to_owned());
    let unreached = (!never.is_empty()).then(|| format!("no run has {}", never.join(", ")));
    let reasons: Vec<String> = stuck.into_iter().chain(unreached).collect();
    (!reasons.is_empty()).then(|| {
        format!(
            "`{text}` holds, but perhaps only because nothing happens: {}.",
            reasons.join("; ")
        )
    })
}

/// To say that something never happens is usual. It is suspect in a premise, or beside a deadlock.
fn suspects<'a>(property: &'a Property, report: &Report) -> &'a [Word] {
    if report.has(Kind::Deadlock) {
        return &property.words;
    }
    let implies = property
        .words
        .iter()
        .rposition(|word| matches!(word, Word::Operator(operator) if operator == "->"));
    &property.words[..implies.unwrap_or(0)]
}

/// The states and events among the words that no run has.
fn never_true(words: &[Word], composition: &Composition, usage: &Usage) -> Vec<String> {
    let occurs = |action: Action| {
        let mut services = composition.services.iter().zip(&usage.transitions);
        services.any(|(service, used)| {
            service
                .transitions
                .iter()
                .zip(used)
                .any(|(step, &used)| used && step.action == action)
        })
    };
    let mut never = IndexSet::new();
    for word in words {
        match word {
            Word::InState(index, states) => {
                let service = &composition.services[*index];
                let unvisited = states.iter().filter(|&&state| !usage.states[*index][state]);
                never.extend(
                    unvisited.map(|&state| {
                        format!("{} in {}", service.name, service.states[state].name)
                    }),
                );
            }
            Word::Event(event, messages)
                if !messages.iter().any(|&message| occurs(event.cause(message))) =>
            {
                never.insert(format!(
                    "{}({})",
                    event.keyword(),
                    composition.messages[messages[0]].name
                ));
            }
            _ => {}
        }
    }
    Vec::from_iter(never)
}
