//! Where `next` and inputs may be read.

use super::names::EntryId;
use super::{Elaborator, Item, Lowered};
use crate::model::{Expr, ExprId, Reads};
use crate::syntax::Diagnostic;
use crate::syntax::tree::{Function, Term, TermId};

/// A part of a model, as a message names it, and what it may read besides the state.
#[derive(Clone, Copy)]
pub enum Site {
    State(&'static str),
    StateAndInput(&'static str),
    Step,
}

impl Elaborator<'_> {
    pub(super) fn condition_at(
        &mut self,
        site: Site,
        term: TermId,
        scope: EntryId,
    ) -> Lowered<ExprId> {
        let condition = self.condition(term, scope)?;
        self.check_site(site, Item::Scalar(condition), term, scope)?;
        Ok(condition)
    }

    pub(super) fn check_under_next(
        &mut self,
        item: Item,
        term: TermId,
        scope: EntryId,
    ) -> Lowered<()> {
        self.check_site(Site::State("`next(...)`"), item, term, scope)
    }

    /// Checks `item`, which `term` was lowered to.
    pub(super) fn check_site(
        &mut self,
        site: Site,
        item: Item,
        term: TermId,
        scope: EntryId,
    ) -> Lowered<()> {
        let (name, is_barred): (_, fn(Reads) -> bool) = match site {
            Site::State(name) => (name, |reads| reads.next || reads.input),
            Site::StateAndInput(name) => (name, |reads| reads.next),
            Site::Step => return Ok(()),
        };
        let Some(expr) = self.barred_part(item, is_barred) else {
            return Ok(());
        };
        let (culprit, mut expr) = self.culprit(term, scope, is_barred).unwrap_or((term, expr));
        let exprs = &self.model.exprs;
        while let Some(operand) = exprs[expr]
            .operands()
            .find(|&operand| is_barred(exprs.reads(operand)))
        {
            expr = operand;
        }
        let (message, leaf, note) = match exprs[expr] {
            Expr::Next(id) => (
                format!("{name} cannot hold `next`"),
                format!("next({})", self.model.variables[id.index()].name),
                "`next` is for TRANS, `next` assignments, LTLSPEC and INVARSPEC, and does not nest",
            ),
            Expr::Variable(id) if self.model.selector == Some(id) => (
                format!("{name} cannot ask which process is running"),
                "running".to_owned(),
                "that belongs to a step, so it is for TRANS, `next` assignments, fairness, LTLSPEC and INVARSPEC",
            ),
            Expr::Variable(id) => (
                format!("{name} cannot read an input"),
                self.model.variables[id.index()].name.clone(),
                "an input belongs to a step, so it is for TRANS, `next` assignments, fairness, LTLSPEC\nand INVARSPEC; to read it anywhere, declare it under VAR",
            ),
            _ => unreachable!("only variables are read"),
        };
        let remark = match self.quote(culprit).contains(&leaf) {
            true => String::new(),
            false => format!("this reads `{leaf}`"),
        };
        Err(self.report(
            Diagnostic::error(message)
                .at(self.span(culprit), remark)
                .note(note),
        ))
    }

    fn barred_part(&self, item: Item, is_barred: fn(Reads) -> bool) -> Option<ExprId> {
        let is_barred = |&expr: &ExprId| is_barred(self.model.exprs.reads(expr));
        match item {
            Item::Scalar(expr) => Some(expr).filter(is_barred),
            Item::Array(_) => self.leaves(item).into_iter().find(is_barred),
        }
    }

    /// The first name or `next(...)` in `term` that reads something barred.
    fn culprit(
        &mut self,
        term: TermId,
        scope: EntryId,
        is_barred: fn(Reads) -> bool,
    ) -> Option<(TermId, ExprId)> {
        let mut waiting = vec![term];
        while let Some(term) = waiting.pop() {
            match self.tree()[term] {
                Term::Name(_)
                | Term::Member(..)
                | Term::Index(..)
                | Term::Call(Function::Next, _) => {
                    let item = self.item(term, scope).ok()?;
                    if let Some(expr) = self.barred_part(item, is_barred) {
                        return Some((term, expr));
                    }
                }
                _ => waiting.extend(self.tree().operands(term).into_iter().rev()),
            }
        }
        None
    }
}
