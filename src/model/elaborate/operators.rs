//! Checks the operators, and lowers them to the few that the flat model has.

use num_bigint::BigInt;

use super::lower::Operand;
use super::types::Kind;
use super::{Elaborator, Item, Lowered, Reported};
use crate::model::construct::INTEGER_BITS;
use crate::model::{BinaryOp, ExprId, Type, UnaryOp, Value};
use crate::syntax::Span;
use crate::syntax::tree::{Operator, Term, TermId};

const LOGICAL: &str = "a boolean or a word";
pub const NUMBER: &str = "an integer or a word";

impl Elaborator<'_> {
    pub(super) fn not(&mut self, a: Operand, span: Span) -> Lowered<ExprId> {
        self.require(a, "the operand of `!`", LOGICAL, Kind::is_logical)?;
        Ok(self.model.exprs.unary(UnaryOp::Not, a.expr, span))
    }

    pub(super) fn negate(&mut self, a: Operand, span: Span) -> Lowered<ExprId> {
        self.require(a, "the operand of `-`", NUMBER, Kind::is_number)?;
        Ok(self.model.exprs.unary(UnaryOp::Negate, a.expr, span))
    }

    pub(super) fn binary(
        &mut self,
        operator: Operator,
        a: Operand,
        b: Operand,
        whole: TermId,
    ) -> Lowered<ExprId> {
        self.check_binary(operator, a, b, whole)?;
        let (span, a, b) = (self.span(whole), a.expr, b.expr);
        let (op, a, b) = match operator {
            Operator::Implies => (BinaryOp::Implies, a, b),
            Operator::Iff | Operator::Xnor => (BinaryOp::Iff, a, b),
            Operator::Or => (BinaryOp::Or, a, b),
            Operator::Xor => (BinaryOp::Xor, a, b),
            Operator::And => (BinaryOp::And, a, b),
            Operator::Equal | Operator::NotEqual => (BinaryOp::Equal, a, b),
            Operator::Less | Operator::AtLeast => (BinaryOp::Less, a, b),
            Operator::Greater | Operator::AtMost => (BinaryOp::Less, b, a),
            Operator::In => (BinaryOp::In, a, b),
            Operator::Union => (BinaryOp::Union, a, b),
            Operator::ShiftLeft => (BinaryOp::ShiftLeft, a, b),
            Operator::ShiftRight => (BinaryOp::ShiftRight, a, b),
            Operator::Add => (BinaryOp::Add, a, b),
            Operator::Subtract => (BinaryOp::Subtract, a, b),
            Operator::Modulo => (BinaryOp::Modulo, a, b),
            Operator::Multiply => (BinaryOp::Multiply, a, b),
            Operator::Divide => (BinaryOp::Divide, a, b),
            Operator::Concatenate => (BinaryOp::Concatenate, a, b),
        };
        let mut expr = self.model.exprs.binary(op, a, b, span);
        match operator {
            Operator::NotEqual | Operator::AtLeast | Operator::AtMost => {
                expr = self.model.exprs.unary(UnaryOp::Not, expr, span);
            }
            Operator::Divide | Operator::Modulo if self.model.hierarchy.dialect.old_division => {
                expr = self.old_division(op, expr, a, b, span);
            }
            _ => {}
        }
        if self.model.exprs.ty(expr).overflows() {
            let remark = format!("integers must stay below 2^{INTEGER_BITS}; a word can be wider");
            return Err(self.refuse(whole, "this expression can grow too large", remark));
        }
        Ok(expr)
    }

    /// Where the remainder is negative, old versions of NuSMV take one from the quotient and add
    /// the divisor to the remainder, whatever its sign.
    fn old_division(
        &mut self,
        op: BinaryOp,
        modern: ExprId,
        a: ExprId,
        b: ExprId,
        span: Span,
    ) -> ExprId {
        let exprs = &mut self.model.exprs;
        if !matches!(exprs.ty(a), Type::Int { low, .. } if low < 0) {
            return modern;
        }
        let [zero, minus_one] = [0, -1].map(|number| exprs.constant(Value::Int(number), span));
        let remainder = exprs.binary(BinaryOp::Modulo, a, b, span);
        let is_negative = exprs.binary(BinaryOp::Less, remainder, zero, span);
        let correction = if op == BinaryOp::Divide { minus_one } else { b };
        let corrected = exprs.binary(BinaryOp::Add, modern, correction, span);
        exprs.choice(is_negative, corrected, modern, span)
    }

    fn check_binary(
        &mut self,
        operator: Operator,
        a: Operand,
        b: Operand,
        whole: TermId,
    ) -> Lowered<()> {
        use Operator::*;
        let (wanted, fits): (&str, fn(Kind) -> bool) = match operator {
            Implies | Iff | Or | Xor | Xnor | And => (LOGICAL, Kind::is_logical),
            Equal | NotEqual => ("a single value", |_| true),
            Less | AtMost | Greater | AtLeast => (NUMBER, Kind::is_number),
            Add | Subtract | Modulo | Multiply | Divide => (NUMBER, Kind::is_number),
            Concatenate => ("a word", Kind::is_word),
            ShiftLeft | ShiftRight => return self.check_shift(a, b),
            In | Union => return self.check_sets(operator, a, b),
        };
        let is_fit = |operand: Operand| {
            fits(self.kind(operand.expr)) && !self.model.exprs.is_set(operand.expr)
        };
        if let Some(odd) = [a, b].into_iter().find(|&operand| !is_fit(operand)) {
            let role = format!("an operand of `{}`", operator.sign());
            self.require(odd, &role, wanted, fits)?;
        }
        match (operator, self.kind(a.expr), self.kind(b.expr)) {
            (Concatenate, Kind::Word(left), Kind::Word(right)) => self
                .width((left.width + right.width).into(), whole)
                .map(drop),
            (_, left, right) if left.holds(right) || right.holds(left) => Ok(()),
            _ => Err(self.unlike_operands(operator, a, b)),
        }
    }

    fn unlike_operands(&mut self, operator: Operator, a: Operand, b: Operand) -> Reported {
        let message = format!("the operands of `{}` have different types", operator.sign());
        self.mismatch(
            message,
            (Item::Scalar(a.expr), a.term),
            (Item::Scalar(b.expr), b.term),
        )
    }

    fn check_sets(&mut self, operator: Operator, a: Operand, b: Operand) -> Lowered<()> {
        let (left, right) = (self.kind(a.expr), self.kind(b.expr));
        if left.is_word() || right.is_word() {
            let word = if left.is_word() { a } else { b };
            let remark = "compare with `=` and `|`, or choose among words in INIT or TRANS";
            return Err(self.refuse(word.term, "a set cannot hold words", remark));
        }
        let fits = match operator {
            Operator::Union => left.joins(right),
            _ => left.holds(right) || right.holds(left),
        };
        if fits {
            Ok(())
        } else {
            Err(self.unlike_operands(operator, a, b))
        }
    }

    fn check_shift(&mut self, word: Operand, amount: Operand) -> Lowered<()> {
        let width = self.require_word(word, "what is shifted")?.width;
        self.require(
            amount,
            "the amount of a shift",
            "an integer or an unsigned word",
            |kind| kind == Kind::Integer || matches!(kind, Kind::Word(ty) if !ty.signed),
        )?;
        // An amount that is computed, even from constants, is an error only where it is used.
        let literal = match self.tree()[amount.term] {
            Term::Word(index) => Some(self.tree().word(index).number()),
            Term::Integer(number) => Some(BigInt::from(number)),
            _ => None,
        };
        match literal.filter(|literal| *literal > width.into()) {
            Some(literal) => {
                let message = format!("cannot shift a word of {width} bits by {literal}");
                Err(self.refuse(
                    amount.term,
                    message,
                    format!("the amount must lie in 0..{width}"),
                ))
            }
            None => Ok(()),
        }
    }
}
