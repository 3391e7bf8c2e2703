//! Membership in sets, and subsets.

use rustc_hash::FxHashSet;

use super::compiler::Compiler;
use super::integer::Integer;
use super::term::{Shape, Term};
use crate::circuit::{Aig, Lit};
use crate::model::{BinaryOp, Expr, ExprId};

impl Compiler<'_> {
    /// The sets and single values that a set is made of, itself included, operands first.
    fn parts(&self, set: ExprId) -> Vec<ExprId> {
        let exprs = &self.model.exprs;
        let (mut seen, mut parts, mut done) = (FxHashSet::default(), vec![set], 0);
        while let Some(&id) = parts.get(done) {
            if let Expr::Binary(BinaryOp::Union, a, b) | Expr::If(_, a, b) = exprs[id]
                && exprs.is_set(id)
            {
                let is_value = |part: &ExprId| !matches!(exprs[*part], Expr::Fail(..));
                parts.extend(
                    [a, b]
                        .into_iter()
                        .filter(is_value)
                        .filter(|&part| seen.insert(part)),
                );
            }
            done += 1;
        }
        parts.sort_unstable();
        parts
    }

    /// Tests the ranges and single values that `set` holds, and combines the answers by `join`.
    fn test_parts(
        &mut self,
        set: ExprId,
        join: fn(&mut Aig, Lit, Lit) -> Lit,
        mut test: impl FnMut(&mut Self, ExprId) -> Option<Lit>,
    ) -> Option<Lit> {
        let (exprs, parts) = (&self.model.exprs, self.parts(set));
        let mut answers: Vec<Option<Lit>> = Vec::with_capacity(parts.len());
        for &id in &parts {
            let of = |part| answers[parts.partition_point(|&other| other < part)];
            let answer = match exprs[id] {
                _ if !exprs.is_set(id) => test(self, id),
                Expr::If(..) if let Some(branch) = self.only_branch(id) => of(branch),
                Expr::If(condition, a, b) => (self.condition(condition).zip(of(a)).zip(of(b)))
                    .map(|((condition, a), b)| self.aig().ite(condition, a, b)),
                Expr::Binary(_, a, b) => of(a).zip(of(b)).map(|(a, b)| join(self.aig(), a, b)),
                _ => test(self, id),
            };
            answers.push(answer);
        }
        answers.pop().flatten()
    }

    pub fn is_member(&mut self, term: &Term, set: ExprId) -> Option<Lit> {
        self.test_parts(set, Aig::or, |this, part| match this.model.exprs[part] {
            Expr::Range(low, high) => {
                let scalar = this.scalar(term.shape.clone());
                let within = scalar.number.within(this.aig(), low, high);
                Some(this.aig().and(!scalar.is_symbol, within))
            }
            _ => this.equals(term.clone(), part),
        })
    }

    pub fn is_subset(&mut self, subset: ExprId, set: ExprId) -> Option<Lit> {
        self.test_parts(subset, Aig::and, |this, part| {
            match this.model.exprs[part] {
                Expr::Range(low, high) => this.covers(set, low, high),
                _ => {
                    let term = this.term(part)?;
                    this.is_member(&term, set)
                }
            }
        })
    }

    /// Whether `set` holds all of `low..=high`. The first number missing would be `low`, or
    /// would follow the end of one of the parts, so only those need a test.
    fn covers(&mut self, set: ExprId, low: i128, high: i128) -> Option<Lit> {
        let exprs = &self.model.exprs;
        let mut ends = vec![Some(Shape::integer(Integer::constant(low - 1)))];
        for part in self.parts(set) {
            match exprs[part] {
                Expr::Range(_, end) => ends.push(Some(Shape::integer(Integer::constant(end)))),
                _ if exprs.is_set(part) => {}
                _ => ends.push(self.term(part).map(|term| term.shape)),
            }
        }
        let mut answers = Vec::new();
        for end in ends.into_iter().collect::<Option<Vec<_>>>()? {
            let after = (self.scalar(end).number).add(self.aig(), &Integer::constant(1));
            let needed = after.within(self.aig(), low, high);
            let held = self.is_member(&Shape::integer(after).into(), set);
            answers.push(held.map(|held| self.aig().implies(needed, held)));
        }
        let answers = answers.into_iter().collect::<Option<Vec<_>>>()?;
        Some(self.aig().all(answers))
    }
}
