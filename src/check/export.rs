//! A property and its cone as AIGER, for other tools to check.

use super::cones::Member;
use super::equivalent::linear_form;
use super::{CheckError, Checker};
use crate::circuit::{Product, aiger};
use crate::model::Claim;
use crate::syntax::Diagnostic;

impl Checker {
    /// An AIGER 1.9 file that has a counterexample exactly if the property is false: a bad state
    /// where a finite path settles it, and otherwise a path that meets a justice property.
    pub fn aiger(&mut self, property: usize, binary: bool) -> Result<Vec<u8>, CheckError> {
        let errors = self
            .value_errors(property, &crate::budget::Budget::unlimited())
            .unwrap_or_default();
        if !errors.is_empty() {
            return Err(CheckError::Property(errors));
        }
        let Self {
            model,
            cones,
            portfolio,
            ..
        } = self;
        let (Member { group, cone, .. }, encoding) =
            cones.of_property(model, &portfolio.options, property);
        let mut lit = |atom| cone.lit(encoding.predicate(model, atom));
        let property = &model.properties[property];
        let linear = match &property.claim {
            Claim::Invariant(condition, reads) => {
                let (system, goal) =
                    group.invariant_problem(lit(*condition), reads.input || reads.next);
                return Ok(aiger::export(&system, goal, binary));
            }
            Claim::Ltl(formula) => Some(formula.map(lit)),
            Claim::Ctl(formula) => linear_form(&formula.map(lit)),
            Claim::Compute(..) => None,
        };
        let Some(formula) = linear else {
            let error =
                Diagnostic::error("AIGER cannot express this property").at(property.span, "");
            return Err(CheckError::Property(vec![
                error.note("it takes invariants, LTL, and CTL that has an LTL form"),
            ]));
        };
        let Product { system, goal, .. } = Product::new(
            &group.arena.system,
            &formula,
            group.arena.system.always_goes_on(),
        );
        Ok(aiger::export(&system, goal, binary))
    }
}
