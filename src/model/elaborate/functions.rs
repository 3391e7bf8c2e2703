//! Checks and lowers the built-in functions and bit selection.

use super::lower::Operand;
use super::names::EntryId;
use super::operators::NUMBER;
use super::types::Kind;
use super::{Elaborator, Item, Lowered, collect_all};
use crate::model::{BinaryOp, ExprId, UnaryOp, Value, WordType, WordValue};
use crate::syntax::tree::{Function, List, TermId};
use crate::syntax::{Diagnostic, Span};

impl Elaborator<'_> {
    pub(super) fn call(
        &mut self,
        function: Function,
        arguments: List,
        scope: EntryId,
        whole: TermId,
    ) -> Lowered<Item> {
        use Function::*;
        let (terms, span) = (&self.tree()[arguments], self.span(whole));
        let (first, last) = (terms[0], terms[terms.len() - 1]);
        let expr = match function {
            Next => return self.next(first, scope),
            SizeOf | ToInt if self.in_declaration => {
                let message = format!("a type cannot depend on `{}`", function.name());
                return Err(self.refuse(whole, message, "use a constant or a DEFINE of one"));
            }
            Count => self.count(arguments, scope, span)?,
            UnsignedConstant | SignedConstant => {
                self.word_constant(function == SignedConstant, first, last, scope, span)?
            }
            Extend | Resize => self.resize(function, first, last, scope, span)?,
            Min | Max => self.extreme(function, first, last, scope, span)?,
            _ => {
                let operand = self.operand(first, scope)?;
                self.unary_call(function, operand, span)?
            }
        };
        Ok(Item::Scalar(expr))
    }

    pub(super) fn require_word(&mut self, operand: Operand, role: &str) -> Lowered<WordType> {
        match self.require(operand, role, "a word", Kind::is_word)? {
            Kind::Word(ty) => Ok(ty),
            _ => unreachable!("a word was required"),
        }
    }

    fn unary_call(&mut self, function: Function, operand: Operand, span: Span) -> Lowered<ExprId> {
        const BIT: Kind = Kind::Word(WordType {
            signed: false,
            width: 1,
        });
        let (wanted, fits): (&str, fn(Kind) -> bool) = match function {
            Function::Bool => ("an integer or an unsigned word[1]", |kind| {
                kind == Kind::Integer || kind == BIT
            }),
            Function::ToInt => (
                "a boolean, an integer, or a word of at most 31 bits and a sign",
                |kind| match kind {
                    Kind::Word(ty) => ty.width - u32::from(ty.signed) <= 31,
                    _ => kind == Kind::Bool || kind == Kind::Integer,
                },
            ),
            Function::Word1 => ("a boolean", |kind| kind == Kind::Bool),
            Function::Signed => (
                "an unsigned word",
                |kind| matches!(kind, Kind::Word(ty) if !ty.signed),
            ),
            Function::Unsigned => (
                "a signed word",
                |kind| matches!(kind, Kind::Word(ty) if ty.signed),
            ),
            Function::SizeOf => ("a word", Kind::is_word),
            _ => ("an integer", |kind| kind == Kind::Integer),
        };
        let kind = self.require(operand, &argument_of(function), wanted, fits)?;
        let (exprs, a) = (&mut self.model.exprs, operand.expr);
        let op = match (function, kind) {
            (Function::Bool, _) => UnaryOp::ToBool,
            (Function::ToInt, Kind::Integer) => return Ok(a),
            (Function::ToInt, _) => UnaryOp::ToInt,
            (Function::Word1, _) => UnaryOp::ToWord1,
            (Function::Signed, _) => UnaryOp::ToSigned,
            (Function::Unsigned, _) => UnaryOp::ToUnsigned,
            (_, Kind::Word(ty)) => return Ok(exprs.constant(Value::Int(ty.width.into()), span)),
            _ => {
                let zero = exprs.constant(Value::Int(0), span);
                let is_negative = exprs.binary(BinaryOp::Less, a, zero, span);
                let negated = exprs.unary(UnaryOp::Negate, a, span);
                return Ok(exprs.choice(is_negative, negated, a, span));
            }
        };
        Ok(exprs.unary(op, a, span))
    }

    /// A balanced sum, which needs the narrowest adders.
    fn count(&mut self, arguments: List, scope: EntryId, span: Span) -> Lowered<ExprId> {
        let terms = self.tree()[arguments].to_vec();
        let mut sums = collect_all(terms.into_iter().map(|term| self.condition(term, scope)))?;
        let exprs = &mut self.model.exprs;
        for sum in &mut sums {
            *sum = exprs.unary(UnaryOp::ToInt, *sum, span);
        }
        while sums.len() > 1 {
            let add = |pair: &[ExprId]| match *pair {
                [a, b] => exprs.binary(BinaryOp::Add, a, b, span),
                _ => pair[0],
            };
            sums = sums.chunks(2).map(add).collect();
        }
        Ok(sums[0])
    }

    fn extreme(
        &mut self,
        function: Function,
        a: TermId,
        b: TermId,
        scope: EntryId,
        span: Span,
    ) -> Lowered<ExprId> {
        let [a, b] = [a, b].map(|term| {
            let operand = self.operand(term, scope)?;
            self.require(operand, &argument_of(function), NUMBER, Kind::is_number)?;
            Ok((operand.expr, term))
        });
        let pair = [a?, b?];
        let items = pair.map(|(expr, term)| (Item::Scalar(expr), term));
        self.require_alike(items.into_iter(), "arguments")?;
        let (exprs, [(a, _), (b, _)]) = (&mut self.model.exprs, pair);
        let is_less = exprs.binary(BinaryOp::Less, a, b, span);
        Ok(match function {
            Function::Min => exprs.choice(is_less, a, b, span),
            _ => exprs.choice(is_less, b, a, span),
        })
    }

    fn word_constant(
        &mut self,
        signed: bool,
        value: TermId,
        width: TermId,
        scope: EntryId,
        span: Span,
    ) -> Lowered<ExprId> {
        let number = self.constant_integer(value, scope, "the number to convert");
        let bits = self.constant_integer(width, scope, "the width of a word")?;
        let width = self.width(bits, width)?;
        let number = number?;
        // NuSMV wraps a small negative number into an unsigned word, and any positive one into a
        // signed word of one bit.
        let fits = |signed| WordValue::new(WordType { signed, width }, &number.into()).is_some();
        let is_accepted = fits(signed) || fits(true) || (signed && width == 1 && number > 0);
        match is_accepted.then(|| WordValue::wrapping(WordType { signed, width }, &number.into())) {
            Some(word) => Ok(self.model.exprs.constant(Value::Word(word), span)),
            None => {
                let kind = if signed { "a signed" } else { "an unsigned" };
                Err(self.refuse(
                    value,
                    format!("{number} does not fit in {kind} word[{width}]"),
                    "",
                ))
            }
        }
    }

    fn resize(
        &mut self,
        function: Function,
        word: TermId,
        size: TermId,
        scope: EntryId,
        span: Span,
    ) -> Lowered<ExprId> {
        let mut bits = self.constant_integer(size, scope, "a number of bits")?;
        let word = self.operand(word, scope)?;
        let ty = self.require_word(word, &argument_of(function))?;
        if function == Function::Extend {
            if bits < 0 {
                return Err(self.refuse(size, "`extend` cannot remove bits", "`resize` can"));
            }
            bits += i128::from(ty.width);
        }
        let width = self.width(bits, size)?;
        Ok(self
            .model
            .exprs
            .unary(UnaryOp::Resize(width), word.expr, span))
    }

    pub(super) fn bits(
        &mut self,
        word: TermId,
        high: TermId,
        low: TermId,
        scope: EntryId,
        span: Span,
    ) -> Lowered<ExprId> {
        let place = self.span(high).to(self.span(low));
        let [high, low] =
            [high, low].map(|bit| self.constant_integer(bit, scope, "the position of a bit"));
        let word = self.operand(word, scope)?;
        let top = self
            .require_word(word, "what `[high:low]` selects from")?
            .width
            - 1;
        let (high, low) = (high?, low?);
        if 0 <= low && low <= high && high <= top.into() {
            let (high, low) = (high as u32, low as u32);
            return Ok(self
                .model
                .exprs
                .unary(UnaryOp::Select { high, low }, word.expr, span));
        }
        let remark = match low > high {
            true => "the higher bit comes first".to_owned(),
            false => format!("its bits are {top} down to 0"),
        };
        let message = format!(
            "cannot select bits {high} down to {low} of {}",
            self.quote(word.term)
        );
        Err(self.report(Diagnostic::error(message).at(place, remark)))
    }
}

fn argument_of(function: Function) -> String {
    format!("the argument of `{}`", function.name())
}
