//! A word for each variable, with the initial values and next-state functions assigned to it.

use super::choice::Choice;
use super::compiler::Compiler;
use super::variables::Moment;
use crate::circuit::{Lit, Update, WordId};
use crate::model::{ExprId, Role, VarId};

/// Where the next value of a variable comes from.
pub enum Successor {
    Any,
    Same,
    Value(ExprId),
    /// A member of this set, picked by this input.
    Member(ExprId, Choice, WordId),
}

impl Compiler<'_> {
    /// Adds the word of a variable that is not a definition, and then the input that it needs.
    pub fn declare(&mut self, id: VarId) -> (WordId, Successor) {
        let (variable, domain) = (&self.model.variables[id.index()], self.domain_of(id));
        let width = self.memo.domains.width(domain) as u32;
        let word = match variable.role {
            Role::Input => self.system.add_input(width),
            Role::State | Role::Frozen => self.system.add_state(width),
        };
        self.memo.words[id.index()] = Some(word);
        let code = self.leaves(word, Moment::Now);
        self.system.words[word.index()].domain =
            (self.memo.domains).is_used(&mut self.system.aig, domain, &code);
        let successor = match variable.next.or(variable.always).map(|next| next.value) {
            None if variable.role == Role::Frozen => Successor::Same,
            None => Successor::Any,
            Some(value) if !self.model.exprs.is_set(value) => Successor::Value(value),
            Some(set) if self.is_whole_domain(set, domain) => Successor::Any,
            Some(set) => {
                let choice = Choice::new(&self.model.exprs, set);
                let input = self.system.add_input(choice.width() as u32);
                Successor::Member(set, choice, input)
            }
        };
        (word, successor)
    }

    pub fn assign(&mut self, id: VarId, word: WordId, successor: &Successor) {
        let (variable, domain) = (&self.model.variables[id.index()], self.domain_of(id));
        if let Some(init) = variable.init.or(variable.always) {
            self.system.words[word.index()].init = self.finish(|this| this.initial(id, init.value));
        }
        let own = self.finish(|this| this.variable_code(id, Moment::Now));
        let code = match *successor {
            Successor::Any => return,
            Successor::Same => own.clone(),
            Successor::Value(value) => self.finish(|this| this.code(value, domain)),
            Successor::Member(set, ref choice, input) => {
                let mut code = self.choose(choice, input, domain);
                if variable.always.is_some() {
                    code = self.finish(|this| this.made_legal(code.clone(), set));
                    code.bits = self.later(&code.bits);
                }
                code
            }
        };
        self.link(own.source, code.source);
        for (bit, function) in self.system.words[word.index()].bit_ids().zip(code.bits) {
            self.system.bits[bit.index()].update = Update::Function(function);
        }
    }

    /// That the variable has this value, or is a member of this set. It always has a solution.
    fn initial(&mut self, id: VarId, value: ExprId) -> Option<Lit> {
        let domain = self.domain_of(id);
        if !self.model.exprs.is_set(value) {
            let (own, code) = (
                self.variable_code(id, Moment::Now)?,
                self.code(value, domain)?,
            );
            let code = self.made_legal(code, value)?;
            return Some(self.same_code(&own, &code));
        }
        if self.is_whole_domain(value, domain) {
            return Some(Lit::TRUE);
        }
        let own = self.variable_term(id, Moment::Now)?;
        let (is_member, fails) = (self.is_member(&own, value), self.fails(value));
        Some(self.aig().or(is_member?, fails?))
    }
}
