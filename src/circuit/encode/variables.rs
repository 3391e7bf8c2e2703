//! The value of a variable, now or one step later.

use super::bits::{self, Bits};
use super::compiler::Compiler;
use super::domains::DomainId;
use super::term::{Code, Term};
use crate::circuit::{Gate, Lit, WordId};
use crate::model::{ExprId, Role, VarId};

/// Which state of a step a variable is read in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Moment {
    Now,
    Next,
}

impl Compiler<'_> {
    pub fn domain_of(&mut self, variable: VarId) -> DomainId {
        let declared = &self.model.variables[variable.index()].domain;
        *self.memo.declared[variable.index()]
            .get_or_insert_with(|| self.memo.domains.intern(declared))
    }

    /// The expression that stands for a variable with no word of its own.
    pub fn definition(&self, variable: VarId) -> Option<ExprId> {
        let value = self.model.variables[variable.index()].always?.value;
        (!self.memo.ignores_assignments && !self.model.exprs.is_set(value)).then_some(value)
    }

    pub fn leaves(&self, word: WordId, moment: Moment) -> Bits {
        let bits = self.system.bits_of(word).iter();
        bits.map(|bit| match moment {
            Moment::Now => bit.now,
            Moment::Next => bit.next,
        })
        .collect()
    }

    pub fn variable_term(&mut self, variable: VarId, moment: Moment) -> Option<Term> {
        let (domain, code) = (
            self.domain_of(variable),
            self.variable_code(variable, moment)?,
        );
        Some(Term {
            shape: self.memo.domains.shape(domain, code.bits),
            source: code.source,
        })
    }

    pub fn variable_code(&mut self, variable: VarId, moment: Moment) -> Option<Code> {
        let domain = self.domain_of(variable);
        if let Some(value) = self.definition(variable) {
            let code = self.code(value, domain)?;
            let mut code = self.made_legal(code, value)?;
            if moment == Moment::Next {
                code.bits = self.later(&code.bits);
            }
            return Some(code);
        }
        let width = self.memo.domains.width(domain);
        let word = *self.memo.words[variable.index()]
            .get_or_insert_with(|| self.system.add_state(width as u32));
        let is_frozen = self.model.variables[variable.index()].role == Role::Frozen;
        let mut bits = self.leaves(word, if is_frozen { Moment::Now } else { moment });
        if self.memo.ignores_assignments {
            // An unused code then acts as code 0, and a search needs no side conditions.
            let used = (self.memo.domains).is_used(&mut self.system.aig, domain, &bits);
            bits = bits::masked(self.aig(), used, &bits);
        }
        Some(Code {
            bits,
            inside: Lit::TRUE,
            source: (width > 1).then_some(word),
        })
    }

    /// The code of an assigned value, made to stay in the domain. In a model with no value errors
    /// it can leave the domain only where `value` fails and another constraint shields that.
    pub fn made_legal(&mut self, mut code: Code, value: ExprId) -> Option<Code> {
        if code.inside != Lit::TRUE && self.fails(value)? != Lit::FALSE {
            code.bits = bits::masked(self.aig(), code.inside, &code.bits);
        }
        code.inside = Lit::TRUE;
        Some(code)
    }

    /// The same functions of the next state. Inputs stay as they are.
    pub fn later(&mut self, lits: &[Lit]) -> Bits {
        let (system, later) = (&mut *self.system, &mut self.memo.later);
        let mut pending = lits.to_vec();
        while let Some(&lit) = pending.last() {
            if later.contains_key(&lit.node()) {
                pending.pop();
                continue;
            }
            let copy = match system.aig.gate(lit) {
                Gate::And(a, b) => match (later.get(&a.node()), later.get(&b.node())) {
                    (Some(x), Some(y)) => {
                        (system.aig).and(x.negated_if(a.is_negated()), y.negated_if(b.is_negated()))
                    }
                    _ => {
                        pending.extend([a, b]);
                        continue;
                    }
                },
                Gate::Now(bit) if !system.bits[bit.index()].is_input() => {
                    system.bits[bit.index()].next
                }
                _ => Lit::of(lit.node()),
            };
            later.insert(lit.node(), copy);
        }
        (lits.iter())
            .map(|lit| later[&lit.node()].negated_if(lit.is_negated()))
            .collect()
    }
}
