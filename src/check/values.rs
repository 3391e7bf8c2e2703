//! Value errors: gaps in a `case`, zero divisors, indices and shifts out of bounds, and
//! assignments that leave a variable's type.
//!
//! As in NuSMV, they are decided exactly, over all values of the declared types, reachable or
//! not. Types and small simulations clear nearly every suspect, and one query settles the rest.

mod message;
mod reach;
mod shield;
#[cfg(test)]
mod tests;

use self::shield::Group;
use crate::budget::{Budget, Stopped};
use crate::circuit::{Binding, Lit, Probe};
use crate::model::{Claim, Constraint, ExprId, Failure, Model, Property, Value, VarId};
use crate::sat;
use crate::syntax::{Diagnostic, Span};

const MOST_ERRORS: usize = 20;

/// A value error, with values of the variables that bring it about.
#[derive(Clone, Debug)]
pub struct ValueError {
    pub cause: Cause,
    /// The assignment, constraint or property that it spoils.
    pub span: Span,
    /// The error occurs whatever the other variables hold, unless a constraint shields it.
    pub witness: Vec<Binding>,
    /// The part of the witness that the faulty operator or `case` itself reads.
    direct: Vec<Binding>,
}

#[derive(Clone, Debug)]
pub enum Cause {
    /// An expression at this place has no value.
    Failure(Failure, Span),
    /// A variable would get a value that its type lacks.
    OutOfRange(VarId, Value),
}

/// The value errors of the model apart from its properties, in source order.
pub fn model_errors(model: &Model, budget: &Budget) -> Result<Vec<Diagnostic>, Stopped> {
    Ok(describe(model, &find_in_model(model, budget)?, budget))
}

/// The value errors of one property.
pub fn property_errors(
    model: &Model,
    property: &Property,
    budget: &Budget,
) -> Result<Vec<Diagnostic>, Stopped> {
    Ok(describe(
        model,
        &find_in_property(model, property, budget)?,
        budget,
    ))
}

fn describe(model: &Model, errors: &[ValueError], budget: &Budget) -> Vec<Diagnostic> {
    let errors = errors.iter().zip(reach::search(model, errors, budget));
    errors
        .map(|(error, reach)| error.diagnostic(model, reach))
        .collect()
}

/// [`model_errors`], with their witnesses.
pub fn find_in_model(model: &Model, budget: &Budget) -> Result<Vec<ValueError>, Stopped> {
    let mut inquiry = Inquiry::new(model);
    for (variable, id) in model.variables.iter().zip((0..).map(VarId)) {
        for (assignment, group) in [
            (variable.init, Some(Group::Initial)),
            (variable.always, Some(Group::Invariant)),
            (variable.next, None),
        ] {
            if let Some(assignment) = assignment {
                inquiry.suspect_failure(assignment.value, assignment.span, group, Lit::TRUE);
                inquiry.suspect_range(id, assignment.value, assignment.span);
            }
        }
    }
    let mut suspect = |constraint: &Constraint, group| {
        inquiry.suspect_failure(constraint.condition, constraint.span, group, Lit::TRUE);
    };
    (model.init.iter()).for_each(|constraint| suspect(constraint, Some(Group::Initial)));
    (model.invar.iter()).for_each(|constraint| suspect(constraint, Some(Group::Invariant)));
    let compassion = model.compassion.iter().flat_map(|(p, q)| [p, q]);
    (model.trans.iter().chain(&model.justice).chain(compassion))
        .for_each(|constraint| suspect(constraint, None));
    inquiry.settle(budget)
}

/// [`property_errors`], with their witnesses.
pub fn find_in_property(
    model: &Model,
    property: &Property,
    budget: &Budget,
) -> Result<Vec<ValueError>, Stopped> {
    let mut inquiry = Inquiry::new(model);
    let alone = |atom| (atom, Lit::TRUE);
    let atoms = match &property.claim {
        Claim::Invariant(condition, _) => vec![alone(*condition)],
        Claim::Ctl(formula) => formula.atoms().map(alone).collect(),
        Claim::Compute(_, from, to) => from.atoms().chain(to.atoms()).map(alone).collect(),
        Claim::Ltl(formula) => shield::exposed_atoms(&mut inquiry.probe, formula),
    };
    for (atom, exposed) in atoms {
        inquiry.suspect_failure(atom, property.span, None, exposed);
    }
    inquiry.settle(budget)
}

/// An expression that may go wrong.
struct Suspect {
    value: ExprId,
    span: Span,
    /// The variable whose type it may leave, or none if it may fail.
    target: Option<VarId>,
    /// Where it goes wrong.
    wrong: Lit,
    /// Where that is an error, as far as the shields have been encoded.
    error: Lit,
    /// The group whose shield is yet to be added to `error`.
    group: Option<Group>,
}

struct Inquiry<'a> {
    model: &'a Model,
    probe: Probe<'a>,
    suspects: Vec<Suspect>,
}

impl<'a> Inquiry<'a> {
    fn new(model: &'a Model) -> Self {
        Self {
            model,
            probe: Probe::new(model),
            suspects: Vec::new(),
        }
    }

    fn suspect_failure(&mut self, value: ExprId, span: Span, group: Option<Group>, exposed: Lit) {
        let wrong = self.probe.fails(value);
        let error = self.probe.aig().and(wrong, exposed);
        if error != Lit::FALSE {
            self.suspects.push(Suspect {
                value,
                span,
                target: None,
                wrong,
                error,
                group,
            });
        }
    }

    fn suspect_range(&mut self, variable: VarId, value: ExprId, span: Span) {
        let (wrong, fails) = (
            self.probe.leaves_domain(variable, value),
            self.probe.fails(value),
        );
        let error = self.probe.aig().and(wrong, !fails);
        if error != Lit::FALSE {
            self.suspects.push(Suspect {
                value,
                span,
                target: Some(variable),
                wrong,
                error,
                group: None,
            });
        }
    }

    /// Asks whether any suspect is an error, until none is. Most groups never need their shield,
    /// so it is encoded only once a member is found to fail.
    fn settle(mut self, budget: &Budget) -> Result<Vec<ValueError>, Stopped> {
        let mut errors: Vec<ValueError> = Vec::new();
        while !self.suspects.is_empty() && errors.len() < MOST_ERRORS {
            let aig = self.probe.aig();
            let any = aig.any(self.suspects.iter().map(|suspect| suspect.error));
            let Some(mut nodes) = sat::satisfy(aig, &[any], budget)? else {
                break;
            };
            let is_met = |suspect: &Suspect| suspect.error.value_in(&nodes);
            let unshielded = self.suspects.iter().filter(|suspect| is_met(suspect));
            if let Some(group) = unshielded.filter_map(|suspect| suspect.group).next() {
                self.add_shield(group);
                continue;
            }
            let met: Vec<_> = self
                .suspects
                .extract_if(.., |suspect| is_met(suspect))
                .collect();
            for suspect in met {
                let error = self.explain(&suspect, &mut nodes);
                // Every instance of a module repeats its errors.
                let repeats = |other: &ValueError| other.place() == error.place();
                if errors.len() < MOST_ERRORS && !errors.iter().any(repeats) {
                    errors.push(error);
                }
            }
        }
        errors.sort_by_key(|error| error.place().start);
        Ok(errors)
    }

    fn add_shield(&mut self, group: Group) {
        let exposed = group.is_undecided(self.model, &mut self.probe);
        for suspect in &mut self.suspects {
            if suspect.group.take_if(|own| *own == group).is_some() {
                suspect.error = self.probe.aig().and(suspect.error, exposed);
            }
        }
    }

    fn explain(&mut self, suspect: &Suspect, nodes: &mut Vec<bool>) -> ValueError {
        let (cause, direct) = match suspect.target {
            Some(variable) => {
                let (value, lits) = self.probe.stray_value(variable, suspect.value, nodes);
                (Cause::OutOfRange(variable, value), lits)
            }
            None => {
                let (failure, span, lit) = self.probe.origin(suspect.value, nodes);
                (Cause::Failure(failure, span), vec![lit])
            }
        };
        let reasons = [&[suspect.wrong], &direct[..]].concat();
        ValueError {
            cause,
            span: suspect.span,
            witness: self.probe.witness(reasons, nodes),
            direct: self.probe.witness(direct, nodes),
        }
    }
}

impl ValueError {
    fn place(&self) -> Span {
        match self.cause {
            Cause::Failure(_, span) => span,
            Cause::OutOfRange(..) => self.span,
        }
    }
}
