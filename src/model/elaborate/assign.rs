//! The rules of ASSIGN, and the reduction of processes to their selector.

use rustc_hash::FxHashMap;

use super::instantiate::Context;
use super::mentions::Reader;
use super::names::{EntryId, MAIN, Meaning, Referent};
use super::placement::Site;
use super::variables::Schedule;
use super::{Elaborator, Item, Lowered, Reported};
use crate::model::cycles::{Step, find_cycles};
use crate::model::{Assignment, Expr, ExprId, Role, VarId};
use crate::syntax::Diagnostic;
use crate::syntax::module::{self, Moment};
use crate::syntax::tree::TermId;

/// The `next` assignments of each process.
pub type Steps = FxHashMap<EntryId, Step>;

impl Elaborator<'_> {
    pub(super) fn assign(
        &mut self,
        written: &module::Assignment,
        context: Context,
        steps: &mut Steps,
    ) -> Lowered<()> {
        let &module::Assignment {
            moment,
            target,
            span,
            ..
        } = written;
        let (left, right) = (
            self.target(target, context.scope),
            self.item(written.value, context.scope),
        );
        let (left, right) = (left?, right?);
        let (targets, values) = (self.leaves(left), self.leaves(right));
        let variables = targets
            .iter()
            .map(|&expr| self.assignable(expr, moment, target));
        let variables = variables.collect::<Lowered<Vec<_>>>()?;
        let fits = |(&target, &value)| self.kind(target).holds(self.kind(value));
        if self.shape(left).0 != self.shape(right).0 || !targets.iter().zip(&values).all(fits) {
            let message = format!("{} cannot take a value of this type", self.quote(target));
            return Err(self.mismatch(message, (left, target), (right, written.value)));
        }
        let site = match moment {
            Moment::Init => Site::State("an `init` assignment"),
            Moment::Always => Site::State("an assignment without `init` or `next`"),
            Moment::Next => Site::Step,
        };
        self.check_site(site, right, written.value, context.scope)?;
        self.record(
            Reader::Assignment(variables.clone()),
            written.value,
            context.scope,
        );
        for (id, value) in variables.into_iter().zip(values) {
            let assignment = Assignment { value, span };
            let variable = &mut self.model.variables[id.index()];
            let same = match moment {
                Moment::Init => variable.init.replace(assignment),
                Moment::Always => variable.always.replace(assignment),
                Moment::Next => {
                    variable.next = Some(assignment);
                    steps
                        .entry(context.process)
                        .or_default()
                        .insert(id, assignment)
                }
            };
            let rival = match moment {
                Moment::Always => variable.init.or(variable.next),
                _ => variable.always,
            };
            if let Some(earlier) = same.or(rival) {
                return Err(self.assigned_twice(id, assignment, earlier, same.is_some()));
            }
        }
        Ok(())
    }

    fn assigned_twice(
        &mut self,
        id: VarId,
        later: Assignment,
        earlier: Assignment,
        is_same_kind: bool,
    ) -> Reported {
        let name = &self.model.variables[id.index()].name;
        let error = Diagnostic::error(format!("`{name}` is assigned twice"));
        self.report(if later.span == earlier.span {
            error
                .at(later.span, "by two instances of this module")
                .note("only instances declared with `process` may share a target, and only of `next`")
        } else {
            let note = match is_same_kind {
                true => "join the two in one `case`",
                false => "`x := ...` fixes a variable in every state, which rules out `init(x)` and `next(x)`",
            };
            error.at(later.span, "assigned again").at(earlier.span, "first assigned here").note(note)
        })
    }

    fn target(&mut self, term: TermId, scope: EntryId) -> Lowered<Item> {
        let referent = self.locate(term, scope)?;
        let item = self.value(referent, term)?;
        let (Referent::Entry(id), Item::Scalar(expr)) = (referent, item) else {
            return Ok(item);
        };
        let entry = self.names()[id];
        let (cause, remark) = match (entry.meaning, &self.model.exprs[expr]) {
            (Meaning::Define(..), _) => ("is a DEFINE", "declare it under VAR instead"),
            (Meaning::Variable, Expr::Constant(_)) => ("has only one value", "so it is a constant"),
            _ => return Ok(item),
        };
        let error = Diagnostic::error(format!(
            "{} {cause}, and cannot be assigned",
            self.quote(term)
        ));
        Err(self.report(error.at(self.span(term), "").at(entry.span, remark)))
    }

    fn assignable(&mut self, target: ExprId, moment: Moment, term: TermId) -> Lowered<VarId> {
        let Expr::Variable(id) = self.model.exprs[target] else {
            let error = Diagnostic::error(format!("{} is not one fixed variable, and cannot be assigned", self.quote(term)))
                .at(self.span(term), "")
                .note("a target needs constant indices, and a parameter must have been given a variable;\nfor `a[i]`, assign each element: `next(a[0]) := i = 0 ? value : a[0]`");
            return Err(self.report(error));
        };
        let variable = &self.model.variables[id.index()];
        let (cause, remark) = match (variable.role, moment) {
            (Role::Input, _) => (
                "is an input, and cannot be assigned",
                "constrain it in TRANS, or declare it under VAR",
            ),
            (Role::Frozen, Moment::Next | Moment::Always) => (
                "is frozen, and takes only `init`",
                "to let it change, declare it under VAR",
            ),
            _ => return Ok(id),
        };
        let error = Diagnostic::error(format!("`{}` {cause}", variable.name));
        Err(self.report(error.at(self.span(term), "").at(variable.span, remark)))
    }

    /// Checks for cycles, and then joins the `next` assignments of all processes.
    pub(super) fn finish_assignments(&mut self, steps: &Steps, schedule: &Schedule) {
        let main = schedule.is_empty().then_some(MAIN);
        let processes = schedule.iter().map(|&(process, _)| process).chain(main);
        let in_order: Vec<&Step> = processes
            .filter_map(|process| steps.get(&process))
            .collect();
        let (errors, warnings) = find_cycles(self.model, &in_order);
        for error in errors {
            self.report(error);
        }
        self.model.warnings.extend(warnings.into_iter().take(1));
        let mut chains: FxHashMap<VarId, ExprId> = FxHashMap::default();
        for &(process, runs) in schedule.iter().rev() {
            for (&id, &Assignment { value, span }) in steps.get(&process).into_iter().flatten() {
                let (exprs, variable) =
                    (&mut self.model.exprs, &mut self.model.variables[id.index()]);
                let chain = chains
                    .entry(id)
                    .or_insert_with(|| exprs.variable(id, variable));
                *chain = exprs.choice(runs, value, *chain, span);
                variable.next = Some(Assignment {
                    value: *chain,
                    span,
                });
            }
        }
    }
}
