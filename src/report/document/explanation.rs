//! Why a trace is a counterexample: the truth of each subformula at each step, and the step to blame.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::counterexample::{length_of, values_along};
use super::{Counterexample, Datum};
use crate::check::Checker;
use crate::formula::{Formula, Node};
use crate::model::{Claim, ExprId, PartMeaning, Parts};
use crate::trace::{Judged, Moment, Timeline, Trace};

/// How many values may be added to a trace to let its past operators settle.
const MOST_UNROLLED: usize = 1_000_000;
/// The least work that the subformulas of CTL get.
const LABELLING_WORK: u64 = 500_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Subformula {
    pub text: String,
    /// The whole formula has depth 0. A subformula's operands follow it, one deeper.
    pub depth: usize,
    /// One for each step, where it is known.
    pub truth: Vec<Option<bool>>,
}

/// Indexed by `NodeId`, then by step. It is empty if nothing is known.
type Truths = Vec<Vec<Option<bool>>>;

impl Counterexample {
    /// `time` is what the check took, and bounds the work on CTL subformulas.
    pub fn explained(
        checker: &mut Checker,
        property: usize,
        trace: &Trace,
        time: Duration,
    ) -> Self {
        let claim = checker.model().properties[property].claim.clone();
        let Some(parts) = checker.model_mut().parts_of(property) else {
            return Self::new(checker.model(), &claim, trace);
        };
        let judged = match claim {
            Claim::Ltl(_) => settle(checker, &parts.formula, trace),
            Claim::Ctl(_) => {
                let work = LABELLING_WORK + 2 * time.as_micros() as u64;
                let states = &trace.steps[..length_of(trace)];
                let truths = checker.label_states(&parts.formula, states, work);
                truths.map(|truths| (trace.clone(), truths))
            }
            _ => None,
        };
        let (trace, truths) = match &judged {
            Some((trace, truths)) => (trace, truths),
            None => (trace, &Truths::new()),
        };
        let mut explained = Self::new(checker.model(), &claim, trace);
        explained.add_subformulas(checker, &parts, trace, truths);
        if let Claim::Invariant(..) = claim {
            let whole = &explained.subformulas[0].truth;
            explained.failing_step = whole.iter().position(|truth| *truth == Some(false));
            explained.failing_subformula = Some(0);
        } else {
            explained.blame(&parts, truths);
        }
        explained
    }

    fn add_subformulas(
        &mut self,
        checker: &Checker,
        parts: &Parts,
        trace: &Trace,
        truths: &Truths,
    ) {
        let conditions = Vec::from_iter(parts.list.iter().filter_map(|part| match part.meaning {
            PartMeaning::Condition(condition) => Some(condition),
            PartMeaning::Temporal(_) => None,
        }));
        let mut columns = values_along(checker.model(), trace, &conditions).into_iter();
        let truth_of = |value: Datum| (value != Datum::Absent).then(|| value == Datum::Truth(true));
        for part in &parts.list {
            let truth = match part.meaning {
                PartMeaning::Temporal(node) => truths.get(node.index()).cloned(),
                PartMeaning::Condition(_) => {
                    (columns.next()).map(|column| column.into_iter().map(truth_of).collect())
                }
            };
            self.subformulas.push(Subformula {
                text: part.text.clone(),
                depth: part.depth,
                truth: truth.unwrap_or_else(|| vec![None; self.length]),
            });
        }
    }

    fn blame(&mut self, parts: &Parts, truths: &Truths) {
        let judged = Judged {
            formula: &parts.formula,
            truth: &|(node, step): Moment| truths.get(node.index())?[step],
            length: self.length,
            loop_start: self.loop_start,
        };
        if let Some((node, step)) = judged.blame() {
            let meaning = match parts.formula[node] {
                Node::Atom(condition) => PartMeaning::Condition(condition),
                _ => PartMeaning::Temporal(node),
            };
            self.failing_step = Some(step);
            self.failing_subformula = parts.list.iter().position(|part| part.meaning == meaning);
        }
    }
}

/// The same lasso with its loop moved on until every subformula repeats with it, and their truths.
/// Only past operators move it, since the first rounds of a loop have different pasts.
fn settle(checker: &Checker, formula: &Formula<ExprId>, trace: &Trace) -> Option<(Trace, Truths)> {
    let timeline = Timeline::new(checker.model(), trace, formula)?;
    let start = trace.loop_start?;
    let added = timeline.settles_at().saturating_sub(start);
    MOST_UNROLLED.checked_sub(added.checked_mul(trace.steps[0].len().max(1))?)?;
    let (stem, cycle) = trace.steps[..length_of(trace)].split_at(start);
    let steps = stem.iter().chain(cycle.iter().cycle());
    let unrolled = Trace {
        steps: steps.take(trace.steps.len() + added).cloned().collect(),
        loop_start: Some(start + added),
    };
    let steps = 0..length_of(&unrolled);
    let along = |node| (steps.clone().map(|step| Some(timeline.holds(node, step)))).collect();
    let truths = formula.nodes().map(|(node, _)| along(node)).collect();
    Some((unrolled, truths))
}
