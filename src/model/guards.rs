//! What a guard says about an integer, as `n < 7` does about the `n` of `n < 7 ? n + 1 : 0`.
//!
//! Without this, the interval of a guarded counter grows with every DEFINE that it passes through.

use super::{BinaryOp, Expr, ExprId, Exprs, Type, UnaryOp};

/// How far into a guard's connectives to look, which keeps the cost of a node constant.
const GUARD_DEPTH: u8 = 4;

/// Both ends belong to it. It is empty if they have crossed.
type Interval = [i128; 2];

impl Exprs {
    /// The type of `branch` where `guard` has the value `holds`.
    pub(super) fn guarded_type(&self, branch: ExprId, guard: ExprId, holds: bool) -> Type {
        let (subject, shift) = match self[branch] {
            Expr::Binary(BinaryOp::Add, a, b) if let Some(n) = self.number(b) => (a, n),
            Expr::Binary(BinaryOp::Add, a, b) if let Some(n) = self.number(a) => (b, n),
            Expr::Binary(BinaryOp::Subtract, a, b) if let Some(n) = self.number(b) => (a, -n),
            _ => (branch, 0),
        };
        let narrowed = |all| self.narrowed(subject, all, guard, holds, GUARD_DEPTH);
        match self.interval(subject).map(narrowed) {
            Some([low, high]) if low <= high => Type::Int {
                low: low + shift,
                high: high + shift,
            },
            _ => self.ty(branch),
        }
    }

    /// Whether one of `guards` is sure to hold, as they share out the interval of one integer.
    pub fn leave_no_gap(&self, guards: &[ExprId]) -> bool {
        let Some(&first) = guards.first() else {
            return false;
        };
        let comparison = match self[first] {
            Expr::Unary(UnaryOp::Not, inner) => inner,
            _ => first,
        };
        self[comparison].operands().any(|subject| {
            let without = |rest, &guard| self.narrowed(subject, rest, guard, false, GUARD_DEPTH);
            let rest = (self.interval(subject)).map(|all| guards.iter().fold(all, without));
            rest.is_some_and(|[low, high]| low > high)
        })
    }

    fn interval(&self, id: ExprId) -> Option<Interval> {
        match self.ty(id) {
            Type::Int { low, high } => Some([low, high]),
            _ => None,
        }
    }

    fn number(&self, id: ExprId) -> Option<i128> {
        let [low, high] = self.interval(id)?;
        (low == high).then_some(low)
    }

    /// What is left of an interval of `subject` where `guard` has the value `holds`.
    fn narrowed(
        &self,
        subject: ExprId,
        [low, high]: Interval,
        guard: ExprId,
        holds: bool,
        depth: u8,
    ) -> Interval {
        let by = |rest, guard, holds| self.narrowed(subject, rest, guard, holds, depth - 1);
        match (&self[guard], holds) {
            _ if depth == 0 => [low, high],
            (&Expr::Unary(UnaryOp::Not, a), _) => by([low, high], a, !holds),
            (&Expr::Binary(BinaryOp::And, a, b), true)
            | (&Expr::Binary(BinaryOp::Or, a, b), false) => by(by([low, high], a, holds), b, holds),
            (&Expr::Binary(op, a, b), _) if a == subject || b == subject => {
                let Some([least, most]) = self.interval(if a == subject { b } else { a }) else {
                    return [low, high];
                };
                match (op, a == subject, holds) {
                    (BinaryOp::Less, true, true) => [low, high.min(most - 1)],
                    (BinaryOp::Less, true, false) => [low.max(least), high],
                    (BinaryOp::Less, false, true) => [low.max(least + 1), high],
                    (BinaryOp::Less, false, false) => [low, high.min(most)],
                    (BinaryOp::Equal, _, true) => [low.max(least), high.min(most)],
                    (BinaryOp::Equal, _, false) if least == most => [
                        low + i128::from(low == least),
                        high - i128::from(high == least),
                    ],
                    _ => [low, high],
                }
            }
            _ => [low, high],
        }
    }
}
