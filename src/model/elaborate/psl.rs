//! Translates the operators of PSL to LTL, by their definitions in IEEE 1850.
//!
//! All paths are infinite, so a weak `next` is the same as a strong one.

use super::property::Translation;
use super::{Item, Lowered};
use crate::formula::{Connective, Mode, Node, NodeId, Window};
use crate::model::Value;
use crate::syntax::Diagnostic;
use crate::syntax::psl::{Count, Psl, Replicator};
use crate::syntax::tree::{Term, TermId};

/// Counts, replicators and sequences multiply a formula; this bounds the work that they cause.
const MOST_EXPANSIONS: usize = 100_000;

impl Translation<'_, '_> {
    pub(super) fn psl(&mut self, term: TermId, psl: Psl) -> Lowered<NodeId> {
        match psl {
            Psl::Prefix(keyword, operand) => {
                let operand = self.node(operand)?;
                let node = match &self.elaborator.tree()[keyword] {
                    "always" => Node::Globally(Mode::Future, None, operand),
                    "never" => Node::Globally(Mode::Future, None, self.not(operand)),
                    "eventually!" => Node::Finally(Mode::Future, None, operand),
                    _ => Node::Next(Mode::Future, operand),
                };
                Ok(self.formula.add(node))
            }
            Psl::Infix(keyword, a, b) => {
                let (a, b) = (self.node(a), self.node(b));
                let keyword = self.elaborator.tree()[keyword].to_owned();
                Ok(self.infix(&keyword, a?, b?))
            }
            Psl::Next {
                keyword,
                event,
                count,
                operand,
            } => {
                let keyword = &self.elaborator.tree()[keyword];
                let is_strong = keyword.ends_with('!');
                let needs_all = keyword.trim_end_matches('!').ends_with("_a");
                let window = match count.unwrap_or(Count::Exactly(1)) {
                    Count::Exactly(steps) => Window {
                        first: steps,
                        last: steps,
                    },
                    Count::Within(window) => window,
                };
                let operand = self.node(operand)?;
                match event {
                    Some(event) => {
                        self.next_event(term, event, window, needs_all, is_strong, operand)
                    }
                    None if needs_all => {
                        Ok(self
                            .formula
                            .add(Node::Globally(Mode::Future, Some(window), operand)))
                    }
                    None => {
                        Ok(self
                            .formula
                            .add(Node::Finally(Mode::Future, Some(window), operand)))
                    }
                }
            }
            Psl::Replicate(replicator, body) => self.replicate(term, &replicator, body),
            Psl::Suffix {
                antecedent,
                overlaps,
                consequent,
            } => {
                self.require_bounded(antecedent, "before `|->`, `|=>` or `(...)`")?;
                let mut consequent = self.node(consequent)?;
                if !overlaps {
                    consequent = self.next(consequent);
                }
                let broken = self.not(consequent);
                let violation = self.matches(antecedent, broken)?;
                Ok(self.not(violation))
            }
            Psl::Sequence(_) => self.whole_sequence(term),
            Psl::Conditional(..) | Psl::Select(..) => unreachable!("these are atoms"),
        }
    }

    pub(super) fn not(&mut self, a: NodeId) -> NodeId {
        self.formula.add(Node::Not(a))
    }

    pub(super) fn and(&mut self, a: NodeId, b: NodeId) -> NodeId {
        self.formula.add(Node::Connect(Connective::And, a, b))
    }

    pub(super) fn or(&mut self, a: NodeId, b: NodeId) -> NodeId {
        self.formula.add(Node::Connect(Connective::Or, a, b))
    }

    pub(super) fn next(&mut self, a: NodeId) -> NodeId {
        self.formula.add(Node::Next(Mode::Future, a))
    }

    /// `a U b`, or else `a W b`, which is `!(!b U !(a | b))`.
    pub(super) fn until(&mut self, is_strong: bool, a: NodeId, b: NodeId) -> NodeId {
        if is_strong {
            return self.formula.add(Node::Until(Mode::Future, None, a, b));
        }
        let either = self.or(a, b);
        let (waiting, neither) = (self.not(b), self.not(either));
        let violation = self.until(true, waiting, neither);
        self.not(violation)
    }

    /// A `!` in the keyword makes it strong, and a `_` includes the last step.
    fn infix(&mut self, keyword: &str, a: NodeId, b: NodeId) -> NodeId {
        let (hold, goal) = match (keyword.starts_with("before"), keyword.ends_with('_')) {
            (false, false) => (a, b),
            (false, true) => (a, self.and(a, b)),
            (true, true) => (self.not(b), a),
            (true, false) => {
                let not_yet = self.not(b);
                (not_yet, self.and(a, not_yet))
            }
        };
        self.until(keyword.contains('!'), hold, goal)
    }

    /// `operand` holds at all, or at one, of the occurrences of `event` that `window` counts.
    fn next_event(
        &mut self,
        term: TermId,
        event: TermId,
        window: Window,
        needs_all: bool,
        is_strong: bool,
        operand: NodeId,
    ) -> Lowered<NodeId> {
        if window.first == 0 {
            return Err(self
                .elaborator
                .refuse(term, "events are counted from 1", ""));
        }
        self.spend(window.last as usize, term)?;
        let event = self.atom(event)?;
        let quiet = self.not(event);
        let mut rest = None;
        for occurrence in (1..=window.last).rev() {
            let then = match rest.map(|rest| self.next(rest)) {
                None => operand,
                Some(later) if occurrence < window.first => later,
                Some(later) if needs_all => self.and(operand, later),
                Some(later) => self.or(operand, later),
            };
            let goal = self.and(event, then);
            rest = Some(self.until(is_strong, quiet, goal));
        }
        Ok(rest.expect("a window is not empty"))
    }

    fn replicate(
        &mut self,
        term: TermId,
        replicator: &Replicator,
        body: TermId,
    ) -> Lowered<NodeId> {
        let connective = match &self.elaborator.tree()[replicator.keyword] {
            "forall" => Connective::And,
            _ => Connective::Or,
        };
        let size = self.elaborator.tree().walk(body).count();
        let mut whole = None;
        for value in self.values(term, replicator)? {
            self.spend(size, term)?;
            self.elaborator
                .bindings
                .push((replicator.variable.name, value));
            let copy = self.node(body);
            self.elaborator.bindings.pop();
            let copy = copy?;
            whole = Some(whole.map_or(copy, |whole| {
                self.formula.add(Node::Connect(connective, whole, copy))
            }));
        }
        Ok(whole.expect("there is a value"))
    }

    fn values(&mut self, term: TermId, replicator: &Replicator) -> Lowered<Vec<Item>> {
        let (scope, span) = (self.scope, replicator.variable.span);
        let mut items = Vec::new();
        let mut constants = Vec::new();
        if replicator.values.is_empty() {
            constants.extend([false, true].map(Value::Bool));
        }
        for &(low, high) in &replicator.values {
            match high {
                Some(high) => {
                    let (low, high) = self.elaborator.bounds(low, high, scope)?;
                    self.spend(usize::try_from(high - low).unwrap_or(usize::MAX), term)?;
                    constants.extend((low..=high).map(Value::Int));
                }
                None => items.push(self.elaborator.item(low, scope)?),
            }
        }
        let exprs = &mut self.elaborator.model.exprs;
        items.extend(
            constants
                .into_iter()
                .map(|value| Item::Scalar(exprs.constant(value, span))),
        );
        Ok(items)
    }

    pub(super) fn spend(&mut self, expansions: usize, term: TermId) -> Lowered<()> {
        self.expansions = self.expansions.saturating_add(expansions);
        if self.expansions <= MOST_EXPANSIONS {
            return Ok(());
        }
        let message = format!("this property expands to more than {MOST_EXPANSIONS} operators");
        Err(self.elaborator.refuse(term, message, ""))
    }
}

impl super::Elaborator<'_> {
    /// Whether a PSL property is one of CTL, not of LTL.
    pub(super) fn is_branching(&mut self, whole: TermId) -> Lowered<bool> {
        let tree = self.tree();
        let quantifies = |term| match tree[term] {
            Term::Temporal(mode, ..) | Term::Until(mode, ..) => Some(mode != Mode::Future),
            Term::Psl(index) => match tree.psl(index) {
                Psl::Conditional(..) | Psl::Select(..) | Psl::Replicate(..) => None,
                _ => Some(false),
            },
            _ => None,
        };
        match [true, false].map(|wanted| {
            tree.walk(whole)
                .find(|&term| quantifies(term) == Some(wanted))
        }) {
            [Some(branching), Some(linear)] => {
                let error =
                    Diagnostic::error("a PSL property cannot mix branching and linear time")
                        .at(self.span(branching), "branching")
                        .at(self.span(linear), "linear")
                        .note("use the operators of CTL throughout, or none of them");
                Err(self.report(error))
            }
            [branching, _] => Ok(branching.is_some()),
        }
    }
}
