//! Conditions for value errors, over all values of the declared types, and their explanation.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::compiler::{Compiler, Memo};
use super::domains::{number_of, value_of};
use super::term::{Scalar, Shape};
use super::variables::Moment;
use crate::circuit::{Aig, Gate, Lit, System, WordId};
use crate::model::{BinaryOp, Expr, ExprId, Failure, Model, Value, VarId};
use crate::syntax::Span;

/// A circuit in which every variable is free, built only as far as the questions need. Every
/// assignment to its leaves stands for values of the declared types.
pub struct Probe<'a> {
    model: &'a Model,
    system: System,
    memo: Memo,
}

/// The value of one variable in a step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binding {
    pub variable: VarId,
    pub moment: Moment,
    pub value: Value,
}

impl<'a> Probe<'a> {
    pub fn new(model: &'a Model) -> Self {
        Self {
            model,
            system: System::default(),
            memo: Memo::new(model, true),
        }
    }

    fn finish<T>(&mut self, attempt: impl FnMut(&mut Compiler) -> Option<T>) -> T {
        let (model, system, memo) = (self.model, &mut self.system, &mut self.memo);
        Compiler {
            model,
            system,
            memo,
        }
        .finish(attempt)
    }

    pub fn aig(&mut self) -> &mut Aig {
        &mut self.system.aig
    }

    /// Where the expression has no value.
    pub fn fails(&mut self, id: ExprId) -> Lit {
        self.finish(|compiler| compiler.operand_fails(id))
    }

    /// Where `value`, or one of its members, is not a value of `variable`.
    pub fn leaves_domain(&mut self, variable: VarId, value: ExprId) -> Lit {
        self.finish(|compiler| {
            let domain = compiler.domain_of(variable);
            let outside = !compiler.inside(value, domain)?;
            Some(compiler.unless_refuted(outside, Lit::TRUE))
        })
    }

    pub fn condition(&mut self, id: ExprId) -> Lit {
        self.finish(|compiler| compiler.condition(id))
    }

    /// Where `variable` equals `value`, or is a member of it.
    pub fn has_value(&mut self, variable: VarId, value: ExprId) -> Lit {
        self.finish(|compiler| {
            let own = compiler.variable_term(variable, Moment::Now)?;
            compiler.is_member(&own, value)
        })
    }

    /// Extends a valuation of the nodes to those that were added since.
    fn holds(&self, lit: Lit, nodes: &mut Vec<bool>) -> bool {
        for &gate in &self.system.aig.gates()[nodes.len()..] {
            nodes.push(matches!(gate, Gate::And(a, b) if a.value_in(nodes) && b.value_in(nodes)));
        }
        lit.value_in(nodes)
    }

    fn taken_branch(&mut self, id: ExprId, nodes: &mut Vec<bool>) -> Option<ExprId> {
        let Expr::If(condition, then, otherwise) = self.model.exprs[id] else {
            return None;
        };
        let condition = self.condition(condition);
        Some(if self.holds(condition, nodes) {
            then
        } else {
            otherwise
        })
    }

    /// Where the failure of `id` starts, under a valuation in which it fails, and the literal
    /// for the failure of just that operator or `case`.
    pub fn origin(&mut self, mut id: ExprId, nodes: &mut Vec<bool>) -> (Failure, Span, Lit) {
        let exprs = &self.model.exprs;
        let mut innermost = id;
        let (failure, span) = loop {
            let mut fails = |this: &mut Self, id| {
                let fails = this.finish(|compiler| compiler.fails(id));
                this.holds(fails, nodes)
            };
            let inner = match exprs[id] {
                Expr::Fail(failure, span) => break (failure, span),
                Expr::If(condition, ..) if !fails(self, condition) => self.taken_branch(id, nodes),
                ref expr => expr.operands().find(|&operand| fails(self, operand)),
            };
            match (inner, &exprs[id]) {
                (Some(inner), &Expr::If(_, _, rest)) if inner == rest => id = inner,
                (Some(inner), _) => (id, innermost) = (inner, inner),
                (None, expr) => {
                    innermost = id;
                    break match expr {
                        Expr::Binary(BinaryOp::Divide | BinaryOp::Modulo, ..) => {
                            (Failure::DivisionByZero, exprs.span(id))
                        }
                        _ => (Failure::ShiftOutOfBounds, exprs.span(id)),
                    };
                }
            }
        };
        (
            failure,
            span,
            self.finish(|compiler| compiler.fails(innermost)),
        )
    }

    /// The value that `variable` cannot take, under a valuation in which `id` gives it one, and
    /// the literals that make it that value.
    pub fn stray_value(
        &mut self,
        variable: VarId,
        mut id: ExprId,
        nodes: &mut Vec<bool>,
    ) -> (Value, Vec<Lit>) {
        let domain = self.finish(|compiler| Some(compiler.domain_of(variable)));
        loop {
            id = match self.model.exprs[id] {
                Expr::Range(low, high) => {
                    let missing = self.memo.domains.first_missing(domain, low, high);
                    return (Value::Int(missing.unwrap_or(low)), Vec::new());
                }
                Expr::Binary(BinaryOp::Union, a, b) => {
                    let inside = self.finish(|compiler| compiler.inside(a, domain));
                    if self.holds(inside, nodes) { b } else { a }
                }
                _ if let Some(branch) = self.taken_branch(id, nodes) => branch,
                _ => break,
            };
        }
        let scalar = self.finish(|compiler| {
            let shape = compiler.term(id)?.shape;
            Some(compiler.scalar(shape))
        });
        let is_symbol = self.holds(scalar.is_symbol, nodes);
        let above = number_of(scalar.number.bits.iter().map(|bit| bit.value_in(nodes)));
        let value = Scalar::value(is_symbol, scalar.number.offset + above as i128);
        (value, Shape::Scalar(scalar).lits())
    }

    /// The variables that are enough to give `lits` the values that they have in `nodes`.
    pub fn witness(&self, mut lits: Vec<Lit>, nodes: &[bool]) -> Vec<Binding> {
        let owners: FxHashMap<WordId, VarId> = (self.memo.words.iter().zip(0..))
            .filter_map(|(word, index)| Some(((*word)?, VarId(index))))
            .collect();
        let (mut seen, mut read) = (FxHashSet::default(), BTreeMap::new());
        while let Some(lit) = lits.pop() {
            let (bit, moment) = match self.system.aig.gate(lit) {
                _ if !seen.insert(lit.node()) => continue,
                Gate::False => continue,
                Gate::Now(bit) => (bit, Moment::Now),
                Gate::Next(bit) => (bit, Moment::Next),
                Gate::And(a, b) => {
                    let is_false = |lit: &Lit| !lit.value_in(nodes);
                    let reasons = [a, b].into_iter().filter(is_false);
                    match reasons.min_by_key(|lit| !seen.contains(&lit.node())) {
                        Some(reason) => lits.push(reason),
                        None => lits.extend([a, b]),
                    }
                    continue;
                }
            };
            let word = self.system.bits[bit.index()].word;
            read.insert((moment, owners[&word]), word);
        }
        let bindings = read.into_iter().map(|((moment, variable), word)| {
            let code = self.system.bits_of(word).iter().map(|bit| match moment {
                Moment::Now => bit.now.value_in(nodes),
                Moment::Next => bit.next.value_in(nodes),
            });
            let value = value_of(&self.model.variables[variable.index()].domain, code);
            Binding {
                variable,
                moment,
                value,
            }
        });
        bindings.collect()
    }
}
