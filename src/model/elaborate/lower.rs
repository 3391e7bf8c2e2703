//! Lowers a term, in one instance, to an expression or an array of them.

use rustc_hash::FxHashMap;

use super::names::EntryId;
use super::types::Kind;
use super::{Case, Elaborator, Item, Lowered, Reported, Written, collect_all};
use crate::formula::Mode;
use crate::model::{ExprId, Exprs, Failure, Value};
use crate::syntax::psl::Psl;
use crate::syntax::tree::{Term, TermId};
use crate::syntax::{Diagnostic, Span, with_stack};

const MOST_EXPRESSIONS: usize = 1 << 25;

/// A lowered term, with the term for messages.
#[derive(Clone, Copy)]
pub struct Operand {
    pub term: TermId,
    pub expr: ExprId,
}

impl Elaborator<'_> {
    pub(super) fn item(&mut self, term: TermId, scope: EntryId) -> Lowered<Item> {
        let span = self.span(term);
        if self.model.exprs.len() > MOST_EXPRESSIONS {
            let message = format!("the model expands to more than {MOST_EXPRESSIONS} expressions");
            return Err(self.report(Diagnostic::error(message)));
        }
        let constant = match self.tree()[term] {
            Term::Bool(truth) => Value::Bool(truth),
            Term::Integer(number) => Value::Int(number.into()),
            Term::Word(index) => Value::Word(self.tree().word(index).clone()),
            Term::Name(_) | Term::This | Term::Member(..) | Term::Index(..) => {
                let referent = self.locate(term, scope)?;
                return self.value(referent, term);
            }
            _ => return with_stack(|| self.compound(term, scope)),
        };
        Ok(Item::Scalar(self.model.exprs.constant(constant, span)))
    }

    fn compound(&mut self, term: TermId, scope: EntryId) -> Lowered<Item> {
        let span = self.span(term);
        let expr = match self.tree()[term] {
            Term::Range(low, high) => {
                self.nonempty(low.into(), high.into(), span)?;
                self.model.exprs.range(low.into(), high.into(), span)
            }
            Term::Not(a) => self.operand(a, scope).and_then(|a| self.not(a, span))?,
            Term::Negate(a) => self.operand(a, scope).and_then(|a| self.negate(a, span))?,
            Term::Binary(operator, a, b) => {
                let (a, b) = (self.operand(a, scope), self.operand(b, scope));
                self.binary(operator, a?, b?, term)?
            }
            Term::Bits(word, high, low) => self.bits(word, high, low, scope, span)?,
            Term::Conditional(guard, a, b) => return self.branches(&[guard, a, b], term, scope),
            Term::Case(_) => return self.branches(&self.tree().operands(term), term, scope),
            Term::Call(function, list) => return self.call(function, list, scope, term),
            Term::Array(list) => return self.array_literal(list, scope),
            Term::Temporal(mode, ..) | Term::Until(mode, ..) => {
                let is_linear = matches!(mode, Mode::Future | Mode::Past);
                return Err(
                    self.misplaced_temporal(term, if is_linear { "LTLSPEC" } else { "SPEC" })
                );
            }
            Term::Psl(index) => match *self.tree().psl(index) {
                Psl::Conditional(guard, a, b) => return self.branches(&[guard, a, b], term, scope),
                Psl::Select(word, high, low) => self.bits(word, high, low, scope, span)?,
                _ => return Err(self.misplaced_temporal(term, "PSLSPEC")),
            },
            _ => unreachable!("a leaf is lowered by `item`"),
        };
        Ok(Item::Scalar(expr))
    }

    fn misplaced_temporal(&mut self, term: TermId, home: &str) -> Reported {
        let error = Diagnostic::error("a temporal operator cannot stand here")
            .at(self.span(term), "")
            .note(format!("it belongs in a property under {home}, below nothing but `! & | xor xnor -> <->`\nand other temporal operators; for `=` between formulas, write `<->`"));
        self.report(error)
    }

    /// Lowers a term that may be a set, but not an array.
    pub(super) fn operand(&mut self, term: TermId, scope: EntryId) -> Lowered<Operand> {
        match self.item(term, scope)? {
            Item::Scalar(expr) => Ok(Operand { term, expr }),
            Item::Array(_) => {
                let message = format!("{} is a whole array", self.quote(term));
                Err(self.refuse(term, message, "name one element, with `[index]`"))
            }
        }
    }

    pub(super) fn condition(&mut self, term: TermId, scope: EntryId) -> Lowered<ExprId> {
        let operand = self.operand(term, scope)?;
        self.require(operand, "a condition", "a boolean", |kind| {
            kind == Kind::Bool
        })?;
        Ok(operand.expr)
    }

    pub(super) fn constant_integer(
        &mut self,
        term: TermId,
        scope: EntryId,
        role: &str,
    ) -> Lowered<i128> {
        let operand = self.operand(term, scope)?;
        self.require(operand, role, "an integer", |kind| kind == Kind::Integer)?;
        match self
            .model
            .exprs
            .value(self.model.exprs.selected(operand.expr))
        {
            Some(&Value::Int(number)) => Ok(number),
            _ => {
                let remark = match self.model.exprs.reads(operand.expr).any() {
                    true => "this depends on a variable",
                    false => "this has no fixed value",
                };
                Err(self.refuse(term, format!("{role} must be a constant"), remark))
            }
        }
    }

    /// Lowers guards and values, given in turn. A value that is left over is the default.
    fn branches(&mut self, terms: &[TermId], whole: TermId, scope: EntryId) -> Lowered<Item> {
        let arms = terms.chunks(2).map(|arm| {
            let (&value, guard) = arm.split_last().expect("a chunk is not empty");
            let guard = guard.first().map(|&guard| self.condition(guard, scope));
            let item = self.item(value, scope)?;
            Ok((guard.transpose()?, item, value))
        });
        let arms = collect_all(arms)?;
        self.require_alike(arms.iter().map(|&(_, item, term)| (item, term)), "branches")?;
        if let Term::Case(_) = self.tree()[whole] {
            let guards = arms.iter().filter_map(|&(guard, ..)| guard).collect();
            let written = Written(whole, scope);
            self.model.hierarchy.cases.push(Case { written, guards });
        }
        let arms = arms.into_iter().map(|(guard, item, _)| (guard, item));
        Ok(self.chain(arms, Failure::CaseGap, self.span(whole)))
    }

    /// The first item whose guard holds; `failure` if none does. All items have the same shape.
    pub(super) fn chain(
        &mut self,
        arms: impl DoubleEndedIterator<Item = (Option<ExprId>, Item)>,
        failure: Failure,
        span: Span,
    ) -> Item {
        let chain = arms.rfold(None, |rest, (guard, item)| {
            let is_true = |guard| self.model.exprs.value(guard) == Some(&Value::Bool(true));
            let (guard, rest) = match (guard, rest) {
                (Some(guard), Some(rest)) => (guard, rest),
                (Some(guard), None) if !is_true(guard) => {
                    (guard, Item::Scalar(self.model.exprs.fail(failure, span)))
                }
                _ => return Some(item),
            };
            Some(self.zip(item, rest, &mut |this, a, b| {
                this.model.exprs.choice(guard, a, b, span)
            }))
        });
        chain.expect("there is a branch")
    }

    /// `next(argument)`, with `next` pushed down to the variables.
    pub(super) fn next(&mut self, argument: TermId, scope: EntryId) -> Lowered<Item> {
        let item = self.item(argument, scope)?;
        self.check_under_next(item, argument, scope)?;
        Ok(self.zip(item, item, &mut |this, expr, _| {
            shift(
                &mut this.model.exprs,
                &mut this.model.hierarchy.shifted,
                expr,
            )
        }))
    }
}

fn shift(exprs: &mut Exprs, known: &mut FxHashMap<ExprId, ExprId>, id: ExprId) -> ExprId {
    if !exprs.reads(id).any() {
        return id;
    }
    if let Some(&shifted) = known.get(&id) {
        return shifted;
    }
    let shifted = with_stack(|| exprs.shifted(id, |exprs, operand| shift(exprs, known, operand)));
    known.insert(id, shifted);
    shifted
}
