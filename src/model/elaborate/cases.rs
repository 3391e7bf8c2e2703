//! The branches of each `case` as they were written, which folding and sharing hide.

use rustc_hash::FxHashMap;

use super::Written;
use crate::model::{BinaryOp, ExprId, Model, UnaryOp, Value};
use crate::syntax::Span;

/// One `case` in one instance.
#[derive(Clone, Debug)]
pub struct Case {
    pub(super) written: Written,
    pub(super) guards: Vec<ExprId>,
}

/// One branch in one instance.
#[derive(Clone, Copy, Debug)]
pub struct Branch {
    /// Of its guard, and so the same in every instance.
    pub span: Span,
    /// Its guard holds and no earlier one does, and likewise for the branches around it.
    pub taken: ExprId,
    /// The guard of the branch whose value is this `case`.
    pub within: Option<Span>,
    /// Whether it may be needed without ever being taken: it is a last `TRUE`, which the language
    /// demands, or it belongs to a constraint, where it can be the very reason why it is not taken.
    pub is_exempt: bool,
}

#[doc(hidden)]
impl Model {
    /// Every branch of every `case`.
    pub fn branches(&mut self) -> Vec<Branch> {
        let constraining = self.constraining();
        let is_constraining = |guard: &ExprId| constraining[guard.index()];
        let (exprs, hierarchy) = (&mut self.exprs, &self.hierarchy);
        let mut branches: Vec<Branch> = Vec::new();
        let mut branch_of_value: FxHashMap<Written, Branch> = FxHashMap::default();
        // A `case` is recorded after those inside it.
        for Case { written, guards } in hierarchy.cases.iter().rev() {
            let outer = branch_of_value.remove(written);
            let span = hierarchy.tree.span(written.0);
            let always = exprs.constant(Value::Bool(true), span);
            let mut open = outer.map_or(always, |outer| outer.taken);
            let terms = hierarchy.tree.operands(written.0);
            for (place, (arm, &guard)) in terms.chunks(2).zip(guards).enumerate() {
                let constrains = exprs.reads(guard).any()
                    && (is_constraining(&guard)
                        || hierarchy.shifted.get(&guard).is_some_and(is_constraining));
                let branch = Branch {
                    span: hierarchy.tree.span(arm[0]),
                    taken: exprs.binary(BinaryOp::And, open, guard, span),
                    within: outer.map(|outer| outer.span),
                    is_exempt: constrains || (guard == always && place + 1 == guards.len()),
                };
                branches.push(branch);
                branch_of_value.insert(Written(arm[1], written.1), branch);
                let passed = exprs.unary(UnaryOp::Not, guard, span);
                open = exprs.binary(BinaryOp::And, open, passed, span);
            }
        }
        branches
    }

    /// Whether each expression is a part of INIT, INVAR or TRANS.
    fn constraining(&self) -> Vec<bool> {
        let mut is_part = vec![false; self.exprs.len()];
        for constraint in self.init.iter().chain(&self.invar).chain(&self.trans) {
            is_part[constraint.condition.index()] = true;
        }
        for id in self.exprs.ids().rev() {
            if is_part[id.index()] {
                (self.exprs[id].operands()).for_each(|operand| is_part[operand.index()] = true);
            }
        }
        is_part
    }
}
