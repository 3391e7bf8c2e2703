//! Lowers the sections of every instance, in order.

use super::assign::Steps;
use super::instantiate::Context;
use super::mentions::Reader;
use super::names::{EntryId, Key, Meaning, Progress, Referent};
use super::placement::Site;
use super::{Elaborator, Item, Lowered};
use crate::model::{Constraint, Define, Expr};
use crate::syntax::module::{ConstraintKind, Module, Section};
use crate::syntax::tree::{Operator, Term, TermId};
use crate::syntax::with_stack;

const FAIRNESS: Site = Site::StateAndInput("a fairness condition");

impl Elaborator<'_> {
    pub fn flatten(&mut self, modules: &[Module]) -> Lowered<()> {
        let mut outline = self.instantiate(modules)?;
        self.find_ambiguities();
        self.declare_variables(&outline.variables);
        let schedule = self.declare_selector(&mut outline)?;
        let mut steps = Steps::default();
        let mut named = Default::default();
        // An error is recorded where it is found; going on finds the others.
        for &(context, section) in &outline.sections {
            let Context { scope, .. } = context;
            match *section {
                Section::Assignments(ref assignments) => {
                    for assignment in assignments {
                        let _ = self.assign(assignment, context, &mut steps);
                    }
                }
                Section::Constraint(kind, term) => self.constrain(kind, term, scope),
                Section::Compassion(p, q) => {
                    if let [Ok(p), Ok(q)] =
                        [p, q].map(|term| self.constraint(FAIRNESS, term, scope))
                    {
                        self.model.compassion.push((p, q));
                    }
                }
                Section::Property(ref property) => {
                    let _ = self.add_property(property, scope, &mut named);
                }
                _ => unreachable!("declarations are not in the outline"),
            }
        }
        for &entry in outline.listed.iter().flatten() {
            let _ = self.list(entry);
        }
        self.finish_assignments(&steps, &schedule);
        self.model.properties.sort_by_key(|property| property.kind);
        Ok(())
    }

    fn constraint(&mut self, site: Site, term: TermId, scope: EntryId) -> Lowered<Constraint> {
        let reader = match site {
            Site::StateAndInput(_) => Reader::Fairness,
            _ => Reader::Conjunct,
        };
        self.record(reader, term, scope);
        Ok(Constraint {
            condition: self.condition_at(site, term, scope)?,
            span: self.span(term),
        })
    }

    fn constrain(&mut self, kind: ConstraintKind, whole: TermId, scope: EntryId) {
        let site = match kind {
            ConstraintKind::Init => Site::State("INIT"),
            ConstraintKind::Invar => Site::State("INVAR"),
            ConstraintKind::Trans => Site::Step,
            ConstraintKind::Justice => FAIRNESS,
        };
        let mut conjuncts = vec![whole];
        while let Some(term) = conjuncts.pop() {
            if let Term::Binary(Operator::And, a, b) = self.tree()[term]
                && kind != ConstraintKind::Justice
            {
                conjuncts.extend([b, a]);
            } else if let Ok(constraint) = self.constraint(site, term, scope) {
                let model = &mut *self.model;
                match kind {
                    ConstraintKind::Init => model.init.push(constraint),
                    ConstraintKind::Invar => model.invar.push(constraint),
                    ConstraintKind::Trans => model.trans.push(constraint),
                    ConstraintKind::Justice => model.justice.push(constraint),
                }
            }
        }
    }

    /// Checks a DEFINE, used or not, and adds what a trace shows of it or of a variable.
    fn list(&mut self, id: EntryId) -> Lowered<()> {
        let entry = self.names()[id];
        if let Meaning::Define(..) = entry.meaning {
            self.follow(id, entry.span)?;
        }
        let (item, body) = match (entry.meaning, entry.progress) {
            (Meaning::Define(body, _), _) => (self.value(Referent::Entry(id), body)?, Some(body)),
            (_, Progress::Done(Referent::Item(item))) => (item, None),
            _ => return Ok(()),
        };
        let is_shown = match (item, body) {
            (Item::Array(_), Some(body)) => matches!(self.tree()[body], Term::Array(_)),
            (_, Some(_)) => true,
            (_, None) => !matches!(self.model.exprs[self.shape(item).1], Expr::Variable(_)),
        };
        let is_hidden = matches!(entry.place, Some((_, Key::Name(name))) if self.tree()[name].starts_with("__"));
        if is_shown && !is_hidden {
            self.show(self.path(id), item);
        }
        Ok(())
    }

    fn show(&mut self, name: String, item: Item) {
        match item {
            Item::Scalar(value) => {
                let reads = self.model.exprs.reads(value);
                self.model.defines.push(Define { name, value, reads });
            }
            Item::Array(id) => {
                let array = self.elements(id).clone();
                for (index, element) in (array.first..=array.last()).zip(array.elements) {
                    with_stack(|| self.show(format!("{name}[{index}]"), element));
                }
            }
        }
    }
}
