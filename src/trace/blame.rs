//! Finds the step at which a formula goes wrong on a trace.
//!
//! The search starts at the whole formula in the first step, and moves to the operand and the
//! step that account for its value. It ends at a condition, or at a promise about all of the future.

use crate::formula::{Connective, Formula, Mode, Node, NodeId, Window};
use crate::model::ExprId;

/// A subformula, and a step counted from 0.
pub type Moment = (NodeId, usize);

/// The truth of subformulas on a path of `length` steps, whose last may lead to `loop_start`.
pub struct Judged<'a> {
    pub formula: &'a Formula<ExprId>,
    pub truth: &'a dyn Fn(Moment) -> Option<bool>,
    pub length: usize,
    pub loop_start: Option<usize>,
}

impl Judged<'_> {
    /// Gives nothing unless the formula is known to be false in the first step.
    pub fn blame(&self) -> Option<Moment> {
        let whole = (self.formula.root(), 0);
        let first = ((self.truth)(whole) == Some(false)).then_some(whole);
        std::iter::successors(first, |&moment| self.cause(moment)).last()
    }

    fn cause(&self, (node, step): Moment) -> Option<Moment> {
        let holds = (self.truth)((node, step))?;
        let is = |operand, step, value| (self.truth)((operand, step)) == Some(value);
        let first_with = |mode, window, operand, value| {
            let steps = self.steps_from(step, window);
            let mut steps = steps.take_while(|_| one_path_shows(mode, holds));
            Some((operand, steps.find(|&later| is(operand, later, value))?))
        };
        match self.formula[node] {
            Node::Atom(_) => None,
            Node::Not(p) => Some((p, step)),
            Node::Connect(connective, p, q) => {
                let is_cause = |&operand: &NodeId| match connective {
                    Connective::And | Connective::Or => is(operand, step, holds),
                    Connective::Implies => is(operand, step, holds == (operand == q)),
                    _ => true,
                };
                let is_atom = |operand: &NodeId| matches!(self.formula[*operand], Node::Atom(_));
                let causes = [q, p].into_iter().filter(is_cause);
                Some((causes.min_by_key(is_atom)?, step))
            }
            Node::Next(mode, p) => first_with(mode, Some(Window { first: 1, last: 1 }), p, holds),
            Node::Finally(mode, window, p) if holds => first_with(mode, window, p, true),
            Node::Globally(mode, window, p) if !holds => first_with(mode, window, p, false),
            Node::Until(mode, window, _, q) if holds => first_with(mode, window, q, true),
            Node::Until(mode, None, p, _) => first_with(mode, None, p, false),
            _ => None,
        }
    }

    /// The steps within a window that opens from `step`, at most once round the loop.
    fn steps_from(&self, step: usize, window: Option<Window>) -> impl Iterator<Item = usize> {
        let (first, last) = window.map_or((0, u32::MAX), |window| (window.first, window.last));
        let place = |later: usize| match (later.checked_sub(self.length), self.loop_start) {
            (None, _) => Some(later),
            (Some(beyond), start) => start.map(|start| start + beyond % (self.length - start)),
        };
        let later = (first..=last).map(move |distance| step + distance as usize);
        later.take(self.length).map_while(place)
    }
}

/// Whether the steps ahead on one path can account for this value of an operator.
fn one_path_shows(mode: Mode, holds: bool) -> bool {
    match mode {
        Mode::Future => true,
        Mode::SomePath => holds,
        Mode::AllPaths => !holds,
        Mode::Past => false,
    }
}
