//! The implications that a property spells out, whose premises may make it vacuous.

use super::placement::Site;
use super::{Elaborator, Lowered, Written, elaborate};
use crate::formula::Formula;
use crate::model::{Claim, ExprId, Model};
use crate::syntax::Span;
use crate::syntax::tree::{Operator, Term};

/// The left side of an implication that a property asserts.
#[derive(Clone, Debug)]
pub struct Premise {
    /// In the logic of the property.
    pub formula: Formula<ExprId>,
    pub span: Span,
    pub conclusion: Span,
    /// Whether it is under no temporal operator, so that only the initial states count.
    pub is_initial: bool,
}

#[doc(hidden)]
impl Model {
    /// The premises of the property with this index, the outer before the inner.
    pub fn premises(&mut self, property: usize) -> Vec<Premise> {
        let property = &self.properties[property];
        let (site, is_initial) = match property.claim {
            Claim::Ctl(_) => (Site::State("a CTL formula"), true),
            Claim::Ltl(_) => (Site::Step, true),
            Claim::Invariant(..) => (Site::Step, false),
            Claim::Compute(..) => return Vec::new(),
        };
        let Some(&written) = property.written.first() else {
            return Vec::new();
        };
        let premises = elaborate(self, |this| this.premises(written, site, is_initial));
        premises.expect("the parts of an accepted property are accepted")
    }
}

impl Elaborator<'_> {
    fn premises(
        &mut self,
        Written(root, scope): Written,
        site: Site,
        is_initial: bool,
    ) -> Lowered<Vec<Premise>> {
        let mut premises = Vec::new();
        // Each term comes with whether the property asserts it, rather than denies it.
        let mut pending = vec![(root, true, is_initial)];
        while let Some((term, is_asserted, is_initial)) = pending.pop() {
            match self.tree()[term] {
                Term::Not(a) => pending.push((a, !is_asserted, is_initial)),
                Term::Temporal(.., a) => pending.push((a, is_asserted, false)),
                Term::Until(.., a, b) => pending.extend([b, a].map(|t| (t, is_asserted, false))),
                Term::Binary(Operator::And | Operator::Or, a, b) => {
                    pending.extend([b, a].map(|t| (t, is_asserted, is_initial)));
                }
                Term::Binary(Operator::Implies, a, b) => {
                    pending.push((b, is_asserted, is_initial));
                    if is_asserted {
                        premises.push(Premise {
                            formula: self.formula(a, site, scope)?,
                            span: self.span(a),
                            conclusion: self.span(b),
                            is_initial,
                        });
                    }
                }
                _ => {}
            }
        }
        Ok(premises)
    }
}
