//! Turns expressions into gates on demand, each once and without recursion.
//!
//! A method that returns an `Option` gives `None` if it lacks the result of another [`Task`], and
//! leaves that task on the stack. [`Compiler::finish`] does those tasks and then tries again, so
//! such a method asks for all that it needs before it gives up, and is harmless to repeat.

use rustc_hash::{FxHashMap, FxHashSet};

use super::bits;
use super::domains::{DomainId, Domains};
use super::exhaust::Exhauster;
use super::term::{Code, Shape, Term};
use crate::circuit::{Aig, Lit, System, WordId};
use crate::model::{Domain, Expr, ExprId, Model};

/// How many domains one `If` is encoded against before its own value is converted instead. It
/// keeps the circuit linear when a long `case` is compared with many things.
const DOMAINS_PER_BRANCH: u8 = 16;

#[derive(Clone, Copy, Debug)]
pub enum Task {
    Term(ExprId),
    Code(ExprId, DomainId),
    Inside(ExprId, DomainId),
    Fails(ExprId),
}

/// A map from expressions that is cheap to create and to fill.
#[derive(Clone, Debug)]
pub struct Table<T> {
    /// One more than the index of the item.
    slots: Vec<u32>,
    items: Vec<T>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self {
            slots: Vec::new(),
            items: Vec::new(),
        }
    }
}

impl<T> Table<T> {
    pub fn get(&self, id: ExprId) -> Option<&T> {
        let slot = self.slots.get(id.index())?.checked_sub(1)?;
        Some(&self.items[slot as usize])
    }

    fn insert(&mut self, id: ExprId, item: T) {
        if self.slots.len() <= id.index() {
            self.slots.resize(id.index() + 1, 0);
        }
        self.items.push(item);
        self.slots[id.index()] = self.items.len() as u32;
    }
}

/// What has been encoded so far.
#[derive(Clone, Debug, Default)]
pub struct Memo {
    /// Whether every variable ranges over its whole type, whatever is assigned to it.
    pub ignores_assignments: bool,
    pub domains: Domains,
    /// By variable.
    pub declared: Vec<Option<DomainId>>,
    /// By variable.
    pub words: Vec<Option<WordId>>,
    pub terms: Table<Term>,
    pub fails: Table<Lit>,
    pub inside: FxHashMap<(ExprId, DomainId), Lit>,
    /// The copy of each node one step later.
    pub later: FxHashMap<usize, Lit>,
    /// Sums whose terms were gathered into a larger sum.
    pub gathered: FxHashSet<ExprId>,
    /// The terms, with their factors, of each sum that is waiting for them.
    pub summands: FxHashMap<ExprId, Vec<(ExprId, i128)>>,
    pub exhauster: Exhauster,
    codes: FxHashMap<(ExprId, DomainId), Code>,
    domains_tried: FxHashMap<ExprId, u8>,
    links: FxHashSet<(WordId, WordId)>,
    stack: Vec<Task>,
}

impl Memo {
    pub fn new(model: &Model, ignores_assignments: bool) -> Self {
        Self {
            ignores_assignments,
            declared: vec![None; model.variables.len()],
            words: vec![None; model.variables.len()],
            ..Self::default()
        }
    }

    fn is_done(&self, task: Task) -> bool {
        match task {
            Task::Term(id) => self.terms.get(id).is_some(),
            Task::Code(id, domain) => self.codes.contains_key(&(id, domain)),
            Task::Inside(id, domain) => self.inside.contains_key(&(id, domain)),
            Task::Fails(id) => self.fails.get(id).is_some(),
        }
    }
}

pub struct Compiler<'a> {
    pub model: &'a Model,
    pub system: &'a mut System,
    pub memo: &'a mut Memo,
}

impl Compiler<'_> {
    pub fn aig(&mut self) -> &mut Aig {
        &mut self.system.aig
    }

    /// Repeats `attempt`, doing the tasks that it asks for, until it succeeds.
    pub fn finish<T>(&mut self, mut attempt: impl FnMut(&mut Self) -> Option<T>) -> T {
        loop {
            if let Some(result) = attempt(self) {
                return result;
            }
            while let Some(&task) = self.memo.stack.last() {
                let height = self.memo.stack.len();
                if self.memo.is_done(task) || self.perform(task).is_some() {
                    self.memo.stack.truncate(height - 1);
                }
            }
        }
    }

    fn perform(&mut self, task: Task) -> Option<()> {
        match task {
            Task::Term(id) => {
                let term = self.build_term(id)?;
                self.memo.terms.insert(id, term);
            }
            Task::Code(id, domain) => {
                let code = self.build_code(id, domain)?;
                self.memo.codes.insert((id, domain), code);
            }
            Task::Inside(id, domain) => {
                let inside = self.build_inside(id, domain)?;
                self.memo.inside.insert((id, domain), inside);
            }
            Task::Fails(id) => {
                let fails = self.build_fails(id)?;
                self.memo.fails.insert(id, fails);
            }
        }
        Some(())
    }

    /// Passes on the result of `task`, or asks for it.
    pub fn or_ask<T>(&mut self, result: Option<T>, task: Task) -> Option<T> {
        if result.is_none() {
            self.memo.stack.push(task);
        }
        result
    }

    pub fn term(&mut self, id: ExprId) -> Option<Term> {
        self.or_ask(self.memo.terms.get(id).cloned(), Task::Term(id))
    }

    pub fn condition(&mut self, id: ExprId) -> Option<Lit> {
        let lit = self.memo.terms.get(id).map(|term| match term.shape {
            Shape::Bool(lit) => lit,
            _ => unreachable!("the model is well typed"),
        });
        self.or_ask(lit, Task::Term(id))
    }

    /// A single-valued expression as a code of `domain`.
    pub fn code(&mut self, id: ExprId, domain: DomainId) -> Option<Code> {
        match &self.model.exprs[id] {
            Expr::Constant(value) => Some(self.convert(Shape::constant(value).into(), domain)),
            _ => {
                let code = self.memo.codes.get(&(id, domain)).cloned();
                self.or_ask(code, Task::Code(id, domain))
            }
        }
    }

    /// Chooses among the codes of the branches, so that a `case` over an enumeration costs its
    /// branches times the width of a code, however many values there are.
    fn build_code(&mut self, id: ExprId, domain: DomainId) -> Option<Code> {
        if let Some(branch) = self.only_branch(id) {
            return self.code(branch, domain);
        }
        match (&self.model.exprs[id], &self.memo.domains[domain]) {
            (&Expr::If(condition, then, otherwise), Domain::Range(..) | Domain::Enum(_))
                if self.memo.domains_tried.get(&id) != Some(&DOMAINS_PER_BRANCH) =>
            {
                let otherwise = self.code(otherwise, domain);
                let (then, condition) = (self.code(then, domain), self.condition(condition));
                let code = self.mux_codes(condition?, &then?, &otherwise?);
                *self.memo.domains_tried.entry(id).or_default() += 1;
                Some(code)
            }
            _ => {
                let term = self.term(id)?;
                Some(self.convert(term, domain))
            }
        }
    }

    /// The first branch of an `If` whose second fails. It can stand for the whole, because a
    /// value that has failed is never used.
    pub fn only_branch(&self, id: ExprId) -> Option<ExprId> {
        let exprs = &self.model.exprs;
        match exprs[id] {
            Expr::If(_, kept, other) if matches!(exprs[other], Expr::Fail(..)) => Some(kept),
            _ => None,
        }
    }

    pub fn mux_codes(&mut self, condition: Lit, then: &Code, otherwise: &Code) -> Code {
        Code {
            bits: bits::mux(self.aig(), condition, &then.bits, &otherwise.bits),
            inside: self.aig().ite(condition, then.inside, otherwise.inside),
            source: self.link(otherwise.source, then.source),
        }
    }

    pub fn convert(&mut self, term: Term, domain: DomainId) -> Code {
        (self.memo.domains).convert(&mut self.system.aig, term, domain)
    }

    /// Records that two words meet, and returns one to stand for both.
    pub fn link(&mut self, a: Option<WordId>, b: Option<WordId>) -> Option<WordId> {
        if let (Some(a), Some(b)) = (a, b)
            && a != b
            && self.memo.links.insert((a.min(b), a.max(b)))
        {
            self.system.links.push((a.min(b), a.max(b)));
        }
        a.or(b)
    }
}
