//! The circuit of each single-valued expression, given those of its operands.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::bits::{self, width_for};
use super::compiler::Compiler;
use super::integer::Integer;
use super::term::{Code, Scalar, Shape, Term};
use super::variables::Moment;
use super::words;
use crate::circuit::Lit;
use crate::model::{BinaryOp, Domain, Expr, ExprId, Type, UnaryOp, WordType};

impl Compiler<'_> {
    pub fn build_term(&mut self, id: ExprId) -> Option<Term> {
        let exprs = &self.model.exprs;
        let mut term = match exprs[id] {
            Expr::Constant(ref value) => Shape::constant(value).into(),
            Expr::Variable(variable) => return self.variable_term(variable, Moment::Now),
            Expr::Next(variable) => return self.variable_term(variable, Moment::Next),
            Expr::Fail(..) | Expr::Range(..) => unreachable!("not a value by itself"),
            Expr::Unary(op, a) => {
                let term = self.term(a)?;
                self.unary(op, term, self.is_signed(a))
            }
            Expr::Binary(op, a, b) => self.binary(id, op, a, b)?,
            Expr::If(..) if let Some(branch) = self.only_branch(id) => self.term(branch)?,
            Expr::If(condition, then, otherwise) => {
                let (otherwise, then) = (self.term(otherwise), self.term(then));
                let condition = self.condition(condition);
                self.mux(condition?, then?, otherwise?)
            }
        };
        term.shape = match (term.shape, exprs.ty(id)) {
            (Shape::Scalar(scalar), Type::Int { low, high }) => {
                Shape::integer(scalar.number.narrowed(self.aig(), low, high))
            }
            (shape, _) => shape,
        };
        if matches!(term.shape, Shape::Bool(_)) {
            term.source = None;
        }
        Some(term)
    }

    pub fn is_signed(&self, id: ExprId) -> bool {
        matches!(
            self.model.exprs.ty(id),
            Type::Word(WordType { signed: true, .. })
        )
    }

    pub fn scalar(&mut self, shape: Shape) -> Scalar {
        self.memo.domains.scalar(&mut self.system.aig, shape)
    }

    pub fn is_zero(&mut self, shape: Shape) -> Lit {
        match shape {
            Shape::Word(word) => bits::equal(self.aig(), &word, &[]),
            shape => (self.memo.domains).is(&mut self.system.aig, &shape, &Scalar::value(false, 0)),
        }
    }

    fn unary(&mut self, op: UnaryOp, Term { shape, source }: Term, signed: bool) -> Term {
        let shape = match (op, shape) {
            (UnaryOp::Not, Shape::Bool(lit)) => Shape::Bool(!lit),
            (UnaryOp::Not, Shape::Word(word)) => Shape::Word(bits::inverted(&word)),
            (UnaryOp::Negate, Shape::Word(word)) => {
                Shape::Word(bits::negated_if(self.aig(), Lit::TRUE, &word))
            }
            (UnaryOp::Negate, shape) => Shape::integer(self.scalar(shape).number.negated()),
            (UnaryOp::ToBool, shape) => Shape::Bool(!self.is_zero(shape)),
            (UnaryOp::ToInt, shape @ (Shape::Bool(_) | Shape::Word(_))) => {
                Shape::integer(Integer::from_word(shape.lits(), signed))
            }
            (UnaryOp::ToWord1, shape) => Shape::Word(shape.lits()),
            (UnaryOp::ToInt | UnaryOp::ToSigned | UnaryOp::ToUnsigned, shape) => shape,
            (UnaryOp::Resize(width), Shape::Word(word)) => {
                Shape::Word(words::resize(word, signed, width as usize))
            }
            (UnaryOp::Select { high, low }, Shape::Word(word)) => {
                let shape = Shape::Word(word[low as usize..=high as usize].to_vec());
                let source = source.filter(|_| high > low);
                return Term { shape, source };
            }
            _ => unreachable!("the model is well typed"),
        };
        Term { shape, source }
    }

    fn binary(&mut self, id: ExprId, op: BinaryOp, a: ExprId, b: ExprId) -> Option<Term> {
        let exprs = &self.model.exprs;
        let lit = match (op, exprs.ty(id)) {
            (BinaryOp::In, _) => self.is_subset(a, b)?,
            (BinaryOp::Equal, _) => {
                let (a, b) = match (&exprs[a], &exprs[b]) {
                    (Expr::If(..), _) | (Expr::Constant(_), Expr::Variable(_)) => (b, a),
                    _ => (a, b),
                };
                let term = self.term(a)?;
                self.equals(term, b)?
            }
            (BinaryOp::Add | BinaryOp::Subtract, Type::Int { .. }) => return self.sum(id),
            (BinaryOp::Less, _) | (_, Type::Int { .. } | Type::Word(_)) => {
                let signed = self.is_signed(a);
                let (b, a) = (self.term(b), self.term(a));
                return Some(self.arithmetic(id, op, a?, b?, signed));
            }
            _ => {
                let (b, a) = (self.condition(b), self.condition(a));
                words::connect(self.aig(), op, a?, b?)
            }
        };
        Some(Shape::Bool(lit).into())
    }

    fn arithmetic(&mut self, id: ExprId, op: BinaryOp, a: Term, b: Term, signed: bool) -> Term {
        let source = match op {
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight => a.source,
            BinaryOp::Concatenate => b.source.or(a.source),
            _ => self.link(a.source, b.source),
        };
        let shape = match (a.shape, b.shape) {
            (Shape::Word(a), Shape::Word(b)) if op == BinaryOp::Less => {
                Shape::Bool(words::less(self.aig(), a, b, signed))
            }
            (Shape::Word(a), Shape::Word(b)) => {
                Shape::Word(words::binary(self.aig(), op, a, b, signed))
            }
            (Shape::Word(a), amount) => {
                let amount = self.scalar(amount).number;
                let amount = amount.bits_from(self.aig(), 0, width_for(a.len() as u128));
                Shape::Word(words::binary(self.aig(), op, a, amount, signed))
            }
            (a, b) => {
                let (a, b) = (self.scalar(a).number, self.scalar(b).number);
                let (aig, ty) = (&mut self.system.aig, self.model.exprs.ty(id));
                match (op, ty) {
                    (BinaryOp::Multiply, _) => Shape::integer(a.multiply(aig, &b)),
                    (BinaryOp::Divide | BinaryOp::Modulo, Type::Int { low, .. }) => {
                        let result = match op {
                            BinaryOp::Divide => a.divide(aig, &b),
                            _ => a.modulo(aig, &b),
                        };
                        // Even a value that has failed must lie in its interval.
                        Shape::integer(match b.is(aig, 0) {
                            Lit::FALSE => result,
                            zero => Integer::mux(aig, zero, &Integer::constant(low), &result),
                        })
                    }
                    _ => Shape::Bool(a.less(aig, &b)),
                }
            }
        };
        Term { shape, source }
    }

    /// Adds the terms of a sum in a balanced tree, whose gates grow linearly with their number.
    fn sum(&mut self, id: ExprId) -> Option<Term> {
        let summands = (self.memo.summands.remove(&id)).unwrap_or_else(|| self.summands(id));
        let terms: Vec<_> = summands.iter().map(|&(id, _)| self.term(id)).collect();
        let Some(terms) = terms.into_iter().collect::<Option<Vec<_>>>() else {
            self.memo.summands.insert(id, summands);
            return None;
        };
        let (mut numbers, mut source) = (Vec::new(), None);
        for (term, (_, factor)) in terms.into_iter().zip(summands) {
            source = self.link(source, term.source);
            numbers.push(self.scalar(term.shape).number.scaled(self.aig(), factor));
        }
        while numbers.len() > 1 {
            let pairs = numbers.chunks(2).map(|pair| match pair {
                [a, b] => a.add(&mut self.system.aig, b),
                _ => pair[0].clone(),
            });
            numbers = pairs.collect();
        }
        let shape = Shape::integer(numbers.swap_remove(0));
        Some(Term { shape, source })
    }

    /// An inner sum is taken apart only once, so that shared sums cost no more than they save.
    fn summands(&mut self, sum: ExprId) -> Vec<(ExprId, i128)> {
        let mut factors = IndexMap::<ExprId, i128, FxBuildHasher>::default();
        let mut pending = vec![(sum, 1)];
        while let Some((id, sign)) = pending.pop() {
            match self.model.exprs[id] {
                Expr::Binary(op @ (BinaryOp::Add | BinaryOp::Subtract), a, b)
                    if self.memo.gathered.insert(id) || id == sum =>
                {
                    pending.extend([
                        (b, if op == BinaryOp::Add { sign } else { -sign }),
                        (a, sign),
                    ]);
                }
                _ => *factors.entry(id).or_default() += sign,
            }
        }
        factors.into_iter().collect()
    }

    fn mux(&mut self, condition: Lit, then: Term, otherwise: Term) -> Term {
        let source = self.link(otherwise.source, then.source);
        let shape = match (&then.shape, &otherwise.shape) {
            (&Shape::Bool(a), &Shape::Bool(b)) => Shape::Bool(self.aig().ite(condition, a, b)),
            (Shape::Word(a), Shape::Word(b)) => Shape::Word(bits::mux(self.aig(), condition, a, b)),
            (&Shape::Listed(domain, _), other) | (other, &Shape::Listed(domain, _))
                if match other {
                    Shape::Listed(other, _) => *other == domain,
                    Shape::Scalar(scalar) => (scalar.as_constant())
                        .is_some_and(|value| self.memo.domains.code_of(domain, &value).is_some()),
                    _ => false,
                } =>
            {
                let (a, b) = (self.convert(then, domain), self.convert(otherwise, domain));
                Shape::Listed(domain, bits::mux(self.aig(), condition, &a.bits, &b.bits))
            }
            _ => {
                let (a, b) = (self.scalar(then.shape), self.scalar(otherwise.shape));
                Shape::Scalar(Scalar {
                    is_symbol: self.aig().ite(condition, a.is_symbol, b.is_symbol),
                    number: Integer::mux(self.aig(), condition, &a.number, &b.number),
                })
            }
        };
        Term { shape, source }
    }

    /// Whether `term` equals a single-valued expression.
    pub fn equals(&mut self, term: Term, other: ExprId) -> Option<Lit> {
        let expr = &self.model.exprs[other];
        let is_branching = matches!(expr, Expr::If(..));
        let domain = match (&term.shape, expr) {
            (Shape::Listed(..) | Shape::Scalar(_), Expr::Constant(value)) => {
                return Some((self.memo.domains).is(&mut self.system.aig, &term.shape, value));
            }
            (&Shape::Listed(domain, _), _) => domain,
            (Shape::Scalar(scalar), _) if let Some(value) = scalar.as_constant() => {
                self.memo.domains.intern(&Domain::Enum(vec![value]))
            }
            (Shape::Scalar(Scalar { is_symbol, number }), _)
                if is_branching && *is_symbol == Lit::FALSE =>
            {
                (self.memo.domains).intern(&Domain::Range(number.offset, number.high))
            }
            _ => {
                let other = self.term(other)?;
                self.link(term.source, other.source);
                return Some(self.equal_shapes(term.shape, other.shape));
            }
        };
        let (other, own) = (self.code(other, domain)?, self.convert(term, domain));
        let same = self.same_code(&own, &other);
        Some(self.aig().and(other.inside, same))
    }

    pub fn same_code(&mut self, a: &Code, b: &Code) -> Lit {
        self.link(a.source, b.source);
        bits::equal(self.aig(), &a.bits, &b.bits)
    }

    fn equal_shapes(&mut self, a: Shape, b: Shape) -> Lit {
        if let Shape::Bool(_) | Shape::Word(_) = a {
            return bits::equal(self.aig(), &a.lits(), &b.lits());
        }
        let (a, b) = (self.scalar(a), self.scalar(b));
        let same_kind = self.aig().iff(a.is_symbol, b.is_symbol);
        let same_number = a.number.equal(self.aig(), &b.number);
        self.aig().and(same_kind, same_number)
    }
}
