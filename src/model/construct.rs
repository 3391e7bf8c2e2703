//! Builds well-typed expressions: works out each node's type and interval, and folds constants.
//!
//! Folding never drops a variable, since cones, cycles and the placement of inputs are syntactic,
//! and never drops or adds a failure that could be reached.

use num_bigint::BigInt;
use num_traits::Zero;

use super::expr::Facts;
use super::{BinaryOp, Domain, Expr, ExprId, Exprs, Failure, Reads, Role, Type, UnaryOp};
use super::{Value, VarId, Variable, WordType, WordValue};
use crate::syntax::Span;

/// Integers stay below 2 to this power, which leaves later stages room to compute in `i128`.
pub const INTEGER_BITS: u32 = 100;

impl Reads {
    pub fn any(self) -> bool {
        self.state || self.input || self.next
    }

    fn with(self, other: Reads) -> Reads {
        Reads {
            state: self.state || other.state,
            input: self.input || other.input,
            next: self.next || other.next,
        }
    }
}

impl Type {
    fn exactly(value: &Value) -> Type {
        match *value {
            Value::Bool(_) => Type::Bool,
            Value::Int(number) => Type::spanning([number]),
            Value::Symbol(_) => Type::Enum,
            Value::Word(ref word) => Type::Word(word.ty),
        }
    }

    fn spanning(values: impl IntoIterator<Item = i128>) -> Type {
        let widen = |(low, high): (i128, i128), value| (low.min(value), high.max(value));
        let (low, high) = values.into_iter().fold((i128::MAX, i128::MIN), widen);
        Type::Int { low, high }
    }

    /// The type that holds the values of both.
    fn join(self, other: Type) -> Type {
        match (self, other) {
            (Type::Int { low: a, high: b }, Type::Int { low: c, high: d }) => {
                Type::spanning([a, b, c, d])
            }
            (Type::Int { .. }, _) => other,
            _ => self,
        }
    }

    /// Whether the interval of an integer has outgrown [`INTEGER_BITS`].
    pub(super) fn overflows(self) -> bool {
        matches!(self, Type::Int { low, high }
            if (low.unsigned_abs() | high.unsigned_abs()) >> INTEGER_BITS != 0)
    }
}

impl Exprs {
    pub(super) fn len(&self) -> usize {
        self.nodes.len()
    }

    pub(super) fn is_mixed(&self, id: ExprId) -> bool {
        self.nodes[id.index()].is_mixed
    }

    pub(super) fn value(&self, id: ExprId) -> Option<&Value> {
        match &self[id] {
            Expr::Constant(value) => Some(value),
            _ => None,
        }
    }

    /// The branch that constant guards select, which `choice` keeps beside any that read variables.
    pub(super) fn selected(&self, mut id: ExprId) -> ExprId {
        while let Expr::If(guard, a, b) = self[id]
            && let Some(&Value::Bool(holds)) = self.value(guard)
        {
            id = if holds { a } else { b };
        }
        id
    }

    fn insert(&mut self, expr: Expr, facts: Facts) -> ExprId {
        let entry = self.nodes.entry(expr);
        let id = ExprId(entry.index() as u32);
        entry.or_insert(facts);
        id
    }

    /// The facts of a node that has a single value.
    fn facts(&self, expr: &Expr, ty: Type, span: Span) -> Facts {
        let reads = expr.operands().map(|operand| self.reads(operand));
        Facts {
            ty,
            is_set: false,
            is_mixed: false,
            reads: reads.fold(Reads::default(), Reads::with),
            span,
        }
    }

    fn single(&mut self, expr: Expr, ty: Type, span: Span) -> ExprId {
        let facts = self.facts(&expr, ty, span);
        self.insert(expr, facts)
    }

    pub(super) fn constant(&mut self, value: Value, span: Span) -> ExprId {
        let ty = Type::exactly(&value);
        self.single(Expr::Constant(value), ty, span)
    }

    pub(super) fn variable(&mut self, id: VarId, variable: &Variable) -> ExprId {
        let (ty, is_mixed) = match &variable.domain {
            Domain::Bool => (Type::Bool, false),
            &Domain::Range(low, high) => (Type::Int { low, high }, false),
            &Domain::Word(word) => (Type::Word(word), false),
            Domain::Enum(values) => {
                let ty = values.iter().map(Type::exactly).reduce(Type::join);
                let has_integer = values.iter().any(|value| matches!(value, Value::Int(_)));
                (
                    ty.unwrap_or(Type::Enum),
                    has_integer && ty == Some(Type::Enum),
                )
            }
        };
        let expr = Expr::Variable(id);
        let mut facts = self.facts(&expr, ty, variable.span);
        facts.is_mixed = is_mixed;
        facts.reads.input = variable.role == Role::Input;
        facts.reads.state = variable.role != Role::Input;
        self.insert(expr, facts)
    }

    /// `id`, which reads state alone, one step later; `operand` gives its operands one step later.
    pub(super) fn shifted(
        &mut self,
        id: ExprId,
        mut operand: impl FnMut(&mut Self, ExprId) -> ExprId,
    ) -> ExprId {
        let expr = match self[id] {
            Expr::Variable(variable) => Expr::Next(variable),
            Expr::Unary(op, a) => Expr::Unary(op, operand(self, a)),
            Expr::Binary(op, a, b) => Expr::Binary(op, operand(self, a), operand(self, b)),
            Expr::If(c, a, b) => Expr::If(operand(self, c), operand(self, a), operand(self, b)),
            _ => return id,
        };
        let mut facts = self.nodes[id.index()];
        facts.reads.state = false;
        facts.reads.next = true;
        self.insert(expr, facts)
    }

    pub(super) fn range(&mut self, low: i128, high: i128, span: Span) -> ExprId {
        let expr = Expr::Range(low, high);
        let mut facts = self.facts(&expr, Type::Int { low, high }, span);
        facts.is_set = true;
        self.insert(expr, facts)
    }

    pub(super) fn fail(&mut self, failure: Failure, span: Span) -> ExprId {
        self.single(Expr::Fail(failure, span), Type::Bool, span)
    }

    pub(super) fn unary(&mut self, op: UnaryOp, a: ExprId, span: Span) -> ExprId {
        if let Some(value) = self.value(a).and_then(|value| fold_unary(op, value)) {
            return self.constant(value, span);
        }
        let word = |signed, width| Type::Word(WordType { signed, width });
        let ty = match (op, self.ty(a)) {
            (UnaryOp::Negate, Type::Int { low, high }) => Type::spanning([-low, -high]),
            (UnaryOp::ToBool, _) => Type::Bool,
            (UnaryOp::ToInt, Type::Word(WordType { signed, width })) => {
                let low = if signed { -(1 << (width - 1)) } else { 0 };
                Type::spanning([low, low + (1 << width) - 1])
            }
            (UnaryOp::ToInt, _) => Type::spanning([0, 1]),
            (UnaryOp::ToWord1, _) => word(false, 1),
            (UnaryOp::ToSigned, Type::Word(ty)) => word(true, ty.width),
            (UnaryOp::ToUnsigned, Type::Word(ty)) => word(false, ty.width),
            (UnaryOp::Resize(width), Type::Word(ty)) => word(ty.signed, width),
            (UnaryOp::Select { high, low }, _) => word(false, high - low + 1),
            (_, ty) => ty,
        };
        self.single(Expr::Unary(op, a), ty, span)
    }

    /// An interval that leaves `i128` saturates, so the caller checks [`Type::overflows`].
    pub(super) fn binary(&mut self, op: BinaryOp, a: ExprId, b: ExprId, span: Span) -> ExprId {
        if let (Some(a), Some(b)) = (self.value(a), self.value(b))
            && let Some(value) = fold_binary(op, a, b)
        {
            return self.constant(value, span);
        }
        let expr = Expr::Binary(op, a, b);
        let ty = match (op, self.ty(a), self.ty(b)) {
            (BinaryOp::Union, ..) => return self.either(expr, a, b, span),
            (BinaryOp::Equal | BinaryOp::Less | BinaryOp::In, ..) => Type::Bool,
            (BinaryOp::Concatenate, Type::Word(left), Type::Word(right)) => Type::Word(WordType {
                signed: false,
                width: left.width + right.width,
            }),
            (_, Type::Int { low: a, high: b }, Type::Int { low: c, high: d }) => {
                arithmetic_type(op, [a, b], [c, d])
            }
            (_, ty, _) => ty,
        };
        self.single(expr, ty, span)
    }

    pub(super) fn choice(&mut self, guard: ExprId, a: ExprId, b: ExprId, span: Span) -> ExprId {
        let expr = Expr::If(guard, a, b);
        let ends_chain = matches!(self[b], Expr::Fail(..));
        if let Some(&Value::Bool(holds)) = self.value(guard) {
            let (taken, dropped) = if holds { (a, b) } else { (b, a) };
            let is_symbolic = |id| (self.ty(id) == Type::Enum, self.is_mixed(id));
            let can_fold = match ends_chain {
                true => holds,
                false => !self.reads(dropped).any() && is_symbolic(a) == is_symbolic(b),
            };
            if can_fold {
                return taken;
            }
        }
        self.either(expr, a, if ends_chain { a } else { b }, span)
    }

    /// A node that takes its values from `a` and `b`.
    fn either(&mut self, expr: Expr, a: ExprId, b: ExprId, span: Span) -> ExprId {
        let ty = match expr {
            // The first branch stands for a whole `If` that ends in a failure, guard or no guard.
            Expr::If(guard, ..) if a != b => {
                (self.guarded_type(a, guard, true)).join(self.guarded_type(b, guard, false))
            }
            _ => self.ty(a).join(self.ty(b)),
        };
        let mut facts = self.facts(&expr, ty, span);
        let has_integer = |id| self.ty(id) != Type::Enum || self.is_mixed(id);
        facts.is_mixed = ty == Type::Enum && (has_integer(a) || has_integer(b));
        facts.is_set = matches!(expr, Expr::Binary(..)) || self.is_set(a) || self.is_set(b);
        self.insert(expr, facts)
    }
}

fn arithmetic_type(op: BinaryOp, [a, b]: [i128; 2], [c, d]: [i128; 2]) -> Type {
    match op {
        BinaryOp::Add => Type::spanning([a + c, b + d]),
        BinaryOp::Subtract => Type::spanning([a - d, b - c]),
        BinaryOp::Multiply => {
            Type::spanning([(a, c), (a, d), (b, c), (b, d)].map(|(x, y)| x.saturating_mul(y)))
        }
        _ if (c, d) == (0, 0) => Type::spanning([0]),
        BinaryOp::Divide => {
            // A quotient is extreme at an end of the divisors, or at the one nearest to zero.
            let divisors = [c, d, -1, 1].into_iter();
            let divisors = divisors.filter(|&divisor| divisor != 0 && (c..=d).contains(&divisor));
            Type::spanning(divisors.flat_map(|divisor| [a / divisor, b / divisor]))
        }
        _ => {
            let largest = c.abs().max(d.abs()) - 1;
            Type::spanning([a.clamp(-largest, 0), b.clamp(0, largest)])
        }
    }
}

fn wrapped(like: &WordValue, number: BigInt) -> Value {
    Value::Word(WordValue::wrapping(like.ty, &number))
}

fn fold_unary(op: UnaryOp, value: &Value) -> Option<Value> {
    Some(match (op, value) {
        (UnaryOp::Not, Value::Bool(a)) => Value::Bool(!a),
        (UnaryOp::Negate, Value::Int(a)) => Value::Int(-a),
        (UnaryOp::Negate, Value::Word(a)) => wrapped(a, -a.number()),
        (UnaryOp::ToBool, Value::Int(a)) => Value::Bool(*a != 0),
        (UnaryOp::ToBool, Value::Word(a)) => Value::Bool(!a.bits.is_zero()),
        (UnaryOp::ToInt, Value::Bool(a)) => Value::Int((*a).into()),
        (UnaryOp::ToInt, Value::Word(a)) => Value::Int(a.number().try_into().ok()?),
        _ => return None,
    })
}

fn fold_binary(op: BinaryOp, a: &Value, b: &Value) -> Option<Value> {
    use BinaryOp::*;
    Some(match (op, a, b) {
        (Equal, ..) | (Iff, Value::Bool(_), _) => Value::Bool(a == b),
        (And, Value::Bool(a), Value::Bool(b)) => Value::Bool(a & b),
        (Or, Value::Bool(a), Value::Bool(b)) => Value::Bool(a | b),
        (Xor, Value::Bool(a), Value::Bool(b)) => Value::Bool(a ^ b),
        (Implies, Value::Bool(a), Value::Bool(b)) => Value::Bool(!a | b),
        (Less, Value::Int(a), Value::Int(b)) => Value::Bool(a < b),
        (Add, Value::Int(a), Value::Int(b)) => Value::Int(a + b),
        (Subtract, Value::Int(a), Value::Int(b)) => Value::Int(a - b),
        (Multiply, Value::Int(a), Value::Int(b)) => Value::Int(a.saturating_mul(*b)),
        (Add, Value::Word(a), Value::Word(b)) => wrapped(a, a.number() + b.number()),
        (Subtract, Value::Word(a), Value::Word(b)) => wrapped(a, a.number() - b.number()),
        (Multiply, Value::Word(a), Value::Word(b)) => wrapped(a, a.number() * b.number()),
        (Divide, Value::Int(a), Value::Int(b)) => Value::Int(a.checked_div(*b)?),
        (Modulo, Value::Int(a), Value::Int(b)) => Value::Int(a.checked_rem(*b)?),
        _ => return None,
    })
}
