//! When an expression has no value, or a value outside a domain.
//!
//! Both look at types and structure first, and encode only the guards around what is in doubt.

use super::bits;
use super::compiler::{Compiler, Task};
use super::domains::DomainId;
use super::term::Shape;
use super::words;
use crate::circuit::Lit;
use crate::model::{BinaryOp, Expr, ExprId, Type};

const SHORT_CASE: usize = 8;

impl Compiler<'_> {
    /// Where a failure reaches the top of the expression.
    pub fn fails(&mut self, id: ExprId) -> Option<Lit> {
        let known = match self.model.exprs[id] {
            Expr::Constant(_) | Expr::Variable(_) | Expr::Next(_) => Some(Lit::FALSE),
            _ => self.memo.fails.get(id).copied(),
        };
        self.or_ask(known, Task::Fails(id))
    }

    /// Where the value, or every member of the set, is in `domain`.
    pub fn inside(&mut self, id: ExprId, domain: DomainId) -> Option<Lit> {
        let (exprs, domains) = (&self.model.exprs, &self.memo.domains);
        let known = match (&exprs[id], exprs.ty(id)) {
            (Expr::Fail(..), _) | (_, Type::Bool | Type::Word(_)) => Some(Lit::TRUE),
            (Expr::Constant(value), _) => {
                Some(Lit::constant(domains.code_of(domain, value).is_some()))
            }
            (_, Type::Int { low, high }) if domains.first_missing(domain, low, high).is_none() => {
                Some(Lit::TRUE)
            }
            (Expr::Range(..), _) => Some(Lit::FALSE),
            (&(Expr::Variable(variable) | Expr::Next(variable)), _) => {
                (self.domain_of(variable) == domain).then_some(Lit::TRUE)
            }
            _ => None,
        };
        let known = known.or_else(|| self.memo.inside.get(&(id, domain)).copied());
        self.or_ask(known, Task::Inside(id, domain))
    }

    /// `lit`, or false if it is plain that it never holds where `context` does.
    pub fn unless_refuted(&mut self, lit: Lit, context: Lit) -> Lit {
        match self.memo.exhauster.refutes(&self.system.aig, lit, context) {
            true => Lit::FALSE,
            false => lit,
        }
    }

    /// Where the branch that is taken goes wrong, given where each branch does.
    fn in_taken_branch(&mut self, condition: ExprId, then: Lit, otherwise: Lit) -> Option<Lit> {
        if then == Lit::FALSE && otherwise == Lit::FALSE {
            return Some(Lit::FALSE);
        }
        let condition = self.condition(condition)?;
        let then = self.unless_refuted(then, condition);
        Some(self.aig().ite(condition, then, otherwise))
    }

    pub fn build_inside(&mut self, id: ExprId, domain: DomainId) -> Option<Lit> {
        match self.model.exprs[id] {
            Expr::If(condition, then, otherwise) => {
                let (then, otherwise) = (self.inside(then, domain), self.inside(otherwise, domain));
                Some(!self.in_taken_branch(condition, !then?, !otherwise?)?)
            }
            Expr::Binary(BinaryOp::Union, a, b) => {
                let (a, b) = (self.inside(a, domain), self.inside(b, domain));
                Some(self.aig().and(a?, b?))
            }
            _ => Some(self.code(id, domain)?.inside),
        }
    }

    pub fn build_fails(&mut self, id: ExprId) -> Option<Lit> {
        match self.model.exprs[id] {
            Expr::Fail(..) => Some(Lit::TRUE),
            Expr::Unary(_, a) => self.operand_fails(a),
            Expr::If(..) if self.is_plainly_total(id)? => Some(Lit::FALSE),
            Expr::If(condition, then, otherwise) => {
                let (first, then) = (self.operand_fails(condition), self.operand_fails(then));
                let otherwise = self.fails(otherwise);
                let (first, taken) = (first?, self.in_taken_branch(condition, then?, otherwise?)?);
                Some(self.aig().or(first, taken))
            }
            Expr::Binary(op, a, b) => {
                let (a_fails, b_fails) = (self.operand_fails(a), self.operand_fails(b));
                let (a_fails, b_fails) = (a_fails?, b_fails?);
                let either = self.aig().or(a_fails, b_fails);
                // The bit with which each operand decides the result by itself; a word must
                // have it in every place.
                let deciding = match (op, self.model.exprs.ty(id)) {
                    (BinaryOp::And, _) | (BinaryOp::Multiply, Type::Word(_)) => [false, false],
                    (BinaryOp::Or, _) => [true, true],
                    (BinaryOp::Implies, _) => [false, true],
                    _ => {
                        let own = self.operator_fails(op, a, b)?;
                        return Some(self.aig().or(either, own));
                    }
                };
                let a = self.survives(b_fails, a, a_fails, deciding[0]);
                let b = self.survives(a_fails, b, b_fails, deciding[1]);
                Some(self.aig().or(a?, b?))
            }
            _ => Some(Lit::FALSE),
        }
    }

    /// A `case` is tested for gaps as a whole, when something uses it, and not at each branch.
    pub fn operand_fails(&mut self, id: ExprId) -> Option<Lit> {
        let fails = self.fails(id)?;
        Some(match self.model.exprs[id] {
            Expr::If(..) => self.unless_refuted(fails, Lit::TRUE),
            _ => fails,
        })
    }

    /// Whether this is a short `case` with sound parts, in which intervals alone show no gap.
    /// That takes no gates, however long the chain of DEFINEs under its guards.
    fn is_plainly_total(&mut self, mut id: ExprId) -> Option<bool> {
        let exprs = &self.model.exprs;
        let (mut guards, mut branches) = (Vec::new(), Vec::new());
        while let Expr::If(guard, then, otherwise) = exprs[id]
            && guards.len() < SHORT_CASE
        {
            guards.push(guard);
            branches.push(then);
            id = otherwise;
        }
        if !matches!(exprs[id], Expr::Fail(..)) || !exprs.leave_no_gap(&guards) {
            return Some(false);
        }
        let parts = guards.into_iter().chain(branches);
        let failures: Vec<_> = parts.map(|part| self.fails(part)).collect();
        (failures.into_iter()).try_fold(true, |sound, fails| Some(sound & (fails? == Lit::FALSE)))
    }

    /// Where `failure` holds and the `other` operand does not decide the result without it.
    fn survives(
        &mut self,
        failure: Lit,
        other: ExprId,
        other_fails: Lit,
        deciding: bool,
    ) -> Option<Lit> {
        if failure == Lit::FALSE {
            return Some(Lit::FALSE);
        }
        let bits = self.term(other)?.shape.lits().into_iter();
        let undecided = self.aig().any(bits.map(|bit| bit.negated_if(deciding)));
        let undecided = self.aig().or(undecided, other_fails);
        let failure = self.unless_refuted(failure, undecided);
        Some(self.aig().and(failure, undecided))
    }

    /// Where the operator fails although its operands have values.
    fn operator_fails(&mut self, op: BinaryOp, a: ExprId, b: ExprId) -> Option<Lit> {
        let exprs = &self.model.exprs;
        match (op, exprs.ty(a), exprs.ty(b)) {
            (BinaryOp::Divide | BinaryOp::Modulo, _, Type::Int { low, high })
                if low > 0 || high < 0 =>
            {
                Some(Lit::FALSE)
            }
            (BinaryOp::Divide | BinaryOp::Modulo, ..) => {
                let divisor = self.term(b)?.shape;
                Some(self.is_zero(divisor))
            }
            (BinaryOp::ShiftLeft | BinaryOp::ShiftRight, Type::Word(ty), _) => {
                let allowed = match self.term(b)?.shape {
                    Shape::Word(amount) => {
                        let negative = words::sign(&amount, self.is_signed(b));
                        let small = bits::at_most(self.aig(), &amount, ty.width.into());
                        self.aig().and(!negative, small)
                    }
                    amount => (self.scalar(amount).number).within(self.aig(), 0, ty.width.into()),
                };
                Some(!allowed)
            }
            _ => Some(Lit::FALSE),
        }
    }
}
