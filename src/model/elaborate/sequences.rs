//! Translates the sequences of PSL to LTL.
//!
//! The translation passes a continuation: `matches(r, k)` says that `r` matches one or more steps
//! from the present on, and that `k` holds at the last of them. Only a boolean may repeat without
//! bound, which `U` expresses; LTL cannot express the repetition of a longer sequence.

use std::collections::BTreeMap;

use super::Lowered;
use super::property::Translation;
use crate::formula::{Mode, Node, NodeId, Window};
use crate::model::Value;
use crate::syntax::psl::{Joint, Repetition, Sequence};
use crate::syntax::tree::TermId;
use crate::syntax::with_stack;

/// For each length that a sequence can have, the formula that says it matches that many steps.
type Lengths = BTreeMap<u32, NodeId>;

impl Translation<'_, '_> {
    /// A sequence as a property: a match starts now, and finishes.
    pub(super) fn whole_sequence(&mut self, term: TermId) -> Lowered<NodeId> {
        if self.can_be_empty(term) {
            let message = "this sequence can match no steps at all";
            return Err(self
                .elaborator
                .refuse(term, message, "write `[+]` for one or more"));
        }
        let anything = self.truth(true, term);
        self.matches(term, anything)
    }

    pub(super) fn require_bounded(&mut self, whole: TermId, place: &str) -> Lowered<()> {
        let tree = self.elaborator.tree();
        let is_unbounded = |&term: &TermId| {
            matches!(
                tree.sequence(term),
                Some(Sequence::Repeat(
                    _,
                    Repetition::Any | Repetition::AtLeastOnce
                ))
            )
        };
        let unbounded = tree.walk(whole).find(is_unbounded);
        unbounded.map_or(Ok(()), |term| {
            let message = format!("`[*]` and `[+]` are not supported {place}");
            Err(self
                .elaborator
                .refuse(term, message, "give a count, as in `[*3]`, or use `until`"))
        })
    }

    fn sequence(&self, term: TermId) -> Sequence {
        let sequence = self.elaborator.tree().sequence(term);
        sequence.expect("the grammar builds sequences from sequences")
    }

    fn truth(&mut self, holds: bool, term: TermId) -> NodeId {
        let span = self.elaborator.span(term);
        let constant = self
            .elaborator
            .model
            .exprs
            .constant(Value::Bool(holds), span);
        self.formula.add(Node::Atom(constant))
    }

    fn can_be_empty(&mut self, term: TermId) -> bool {
        if let Some(&known) = self.can_be_empty.get(&term) {
            return known;
        }
        let sequence = self.sequence(term);
        let mut operand = |term| with_stack(|| self.can_be_empty(term));
        let answer = match sequence {
            Sequence::Step(_) | Sequence::Join(Joint::Fusion, ..) => false,
            Sequence::Join(Joint::Either, a, b) => operand(a) || operand(b),
            Sequence::Join(_, a, b) => operand(a) && operand(b),
            Sequence::Repeat(_, Repetition::Any | Repetition::Exactly(0)) => true,
            Sequence::Repeat(repeated, _) => repeated.is_some_and(operand),
        };
        self.can_be_empty.insert(term, answer);
        answer
    }

    pub(super) fn matches(&mut self, term: TermId, then: NodeId) -> Lowered<NodeId> {
        self.spend(1, term)?;
        with_stack(|| match self.sequence(term) {
            Sequence::Step(condition) => {
                let condition = self.atom(condition)?;
                Ok(self.and(condition, then))
            }
            Sequence::Join(Joint::Then, a, b) => {
                let second = self.matches(b, then)?;
                let instead = self.can_be_empty(b).then_some(then);
                self.followed_by(Some(a), second, instead)
            }
            Sequence::Join(Joint::Fusion, a, b) => {
                let second = self.matches(b, then)?;
                self.matches(a, second)
            }
            Sequence::Join(Joint::Either, a, b) => {
                let (a, b) = (self.matches(a, then)?, self.matches(b, then)?);
                Ok(self.or(a, b))
            }
            Sequence::Join(Joint::Both | Joint::SameLength, ..) => {
                self.require_bounded(term, "under `&` or `&&`")?;
                let mut whole = self.truth(false, term);
                for (length, matched) in self.lengths(term)? {
                    let ending = self.later(length - 1, then);
                    let option = self.and(matched, ending);
                    whole = self.or(whole, option);
                }
                Ok(whole)
            }
            Sequence::Repeat(operand, Repetition::Exactly(times)) => {
                self.require_times(term, times)?;
                let can_stop = operand.is_some_and(|operand| self.can_be_empty(operand));
                let mut rest = self.matches_or_steps(operand, then)?;
                for _ in 1..times {
                    rest = self.followed_by(operand, rest, can_stop.then_some(then))?;
                }
                Ok(rest)
            }
            Sequence::Repeat(None, _) => {
                Ok(self.formula.add(Node::Finally(Mode::Future, None, then)))
            }
            Sequence::Repeat(Some(operand), _) => {
                let Sequence::Step(condition) = self.sequence(operand) else {
                    let message = "`[*]` and `[+]` are not supported on a sequence";
                    return Err(self.elaborator.refuse(term, message, "they take a boolean"));
                };
                let condition = self.atom(condition)?;
                let last = self.and(condition, then);
                Ok(self.until(true, condition, last))
            }
        })
    }

    fn require_times(&mut self, term: TermId, times: u32) -> Lowered<()> {
        match times {
            0 => Err(self
                .elaborator
                .refuse(term, "`[*0]` is not supported", "leave this out")),
            _ => self.spend(times as usize, term),
        }
    }

    /// Like `matches`, where no sequence stands for any one step.
    fn matches_or_steps(&mut self, term: Option<TermId>, then: NodeId) -> Lowered<NodeId> {
        term.map_or(Ok(then), |term| self.matches(term, then))
    }

    /// `first` matches, and `second` holds a step later, or else `instead` holds at its end.
    fn followed_by(
        &mut self,
        first: Option<TermId>,
        second: NodeId,
        instead: Option<NodeId>,
    ) -> Lowered<NodeId> {
        let later = self.next(second);
        let then = instead.map_or(later, |instead| self.or(later, instead));
        let whole = self.matches_or_steps(first, then)?;
        Ok(match first.is_some_and(|first| self.can_be_empty(first)) {
            true => self.or(whole, second),
            false => whole,
        })
    }

    fn later(&mut self, steps: u32, node: NodeId) -> NodeId {
        let window = Window {
            first: steps,
            last: steps,
        };
        match steps {
            0 => node,
            _ => self
                .formula
                .add(Node::Finally(Mode::Future, Some(window), node)),
        }
    }

    /// The lengths of a sequence that has no unbounded repetition.
    fn lengths(&mut self, term: TermId) -> Lowered<Lengths> {
        with_stack(|| match self.sequence(term) {
            Sequence::Step(condition) => Ok(Lengths::from([(1, self.atom(condition)?)])),
            Sequence::Join(joint, a, b) => {
                let (a, b) = (self.lengths(a)?, self.lengths(b)?);
                self.join(term, joint, &a, &b)
            }
            Sequence::Repeat(operand, Repetition::Exactly(times)) => {
                self.require_times(term, times)?;
                let once = match operand {
                    Some(operand) => self.lengths(operand)?,
                    None => Lengths::from([(1, self.truth(true, term))]),
                };
                (1..times).try_fold(once.clone(), |rest, _| {
                    self.join(term, Joint::Then, &once, &rest)
                })
            }
            Sequence::Repeat(..) => unreachable!("the sequence is bounded"),
        })
    }

    fn join(&mut self, term: TermId, joint: Joint, a: &Lengths, b: &Lengths) -> Lowered<Lengths> {
        self.spend((a.len() + 1) * (b.len() + 1), term)?;
        let mut options = Vec::new();
        if joint == Joint::Either {
            options.extend(a.iter().chain(b).map(|(&length, &node)| (length, node)));
        }
        for (&m, &first) in a {
            for (&n, &second) in b {
                let (delay, length) = match joint {
                    Joint::Then => (m, m + n),
                    Joint::Fusion => (m - 1, m + n - 1),
                    Joint::Both => (0, m.max(n)),
                    Joint::SameLength if m == n => (0, m),
                    Joint::SameLength | Joint::Either => continue,
                };
                // A delay costs the checker as much as that many operators.
                self.spend(delay as usize, term)?;
                let second = self.later(delay, second);
                options.push((length, self.and(first, second)));
            }
        }
        let mut lengths = Lengths::new();
        for (length, node) in options {
            let node = lengths
                .get(&length)
                .map_or(node, |&other| self.or(other, node));
            lengths.insert(length, node);
        }
        Ok(lengths)
    }
}
