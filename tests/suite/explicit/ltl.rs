//! LTL through an automaton built on the fly, in the manner of Gerth, Peled, Vardi and Wolper.
//!
//! A state of the automaton is what the rest of the run owes, plus what past operators must
//! remember of the step before. Unlike a tableau, it leaves open whatever is not owed.

use std::collections::HashMap;

use indexmap::IndexSet;
use rusmv::formula::{Connective, Formula, Mode, Node, NodeId, Window};
use rusmv::model::ExprId;

use super::Machine;
use super::graph::{Edge, Graph};

/// Marks from this bit up belong to `U` formulas; the model's fairness uses those below.
const FIRST_MARK: usize = 16;

/// The operators that the rest are rewritten to. Numbers are places in the list of terms.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Term {
    True,
    Atom(ExprId),
    Not(usize),
    And(usize, usize),
    Next(Mode, usize),
    Until(Mode, usize, usize),
}

/// A term and the truth that it must have.
type Duty = (usize, bool);

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct State {
    owed: Vec<Duty>,
    /// The remembered terms that held one step ago.
    held: Vec<usize>,
}

/// One way, under construction, to meet all duties on a step.
#[derive(Clone)]
struct Branch {
    pending: Vec<Duty>,
    truths: Vec<Option<bool>>,
    owed: Vec<Duty>,
    postponed: u64,
}

#[derive(Default)]
struct Automaton {
    terms: IndexSet<Term>,
    remembered: IndexSet<usize>,
    eventualities: IndexSet<usize>,
}

pub fn holds(machine: &Machine, formula: &Formula<ExprId>) -> bool {
    let mut automaton = Automaton::default();
    let root = automaton.rewrite(formula, formula.root());
    let mut letters = vec![Vec::new(); machine.graph.edges.len()];
    for (place, term) in automaton.terms.iter().enumerate() {
        if let Term::Atom(atom) = term {
            for (letter, holds) in letters.iter_mut().zip(machine.on_edges(*atom)) {
                letter.push((place, holds));
            }
        }
    }
    let mut steps = vec![IndexSet::new(); machine.graph.size];
    for (edge, letter) in machine.graph.edges.iter().zip(&letters) {
        steps[edge.from].insert((edge.to, edge.marks, letter));
    }

    let mut states = IndexSet::from([State {
        owed: vec![(root, false)],
        held: Vec::new(),
    }]);
    let starts = (0..machine.graph.size).filter(|state| machine.initial[*state]);
    let mut product: IndexSet<(usize, usize)> = starts.map(|state| (state, 0)).collect();
    let (mut moves, mut edges, mut from) = (HashMap::new(), Vec::new(), 0);
    while let Some(&(state, memory)) = product.get_index(from) {
        for &(to, marks, letter) in &steps[state] {
            let moves = moves.entry((memory, letter)).or_insert_with(|| {
                let moves = automaton.moves(&states[memory], letter).into_iter();
                Vec::from_iter(
                    moves.map(|(next, postponed)| (states.insert_full(next).0, postponed)),
                )
            });
            for &mut (next, postponed) in moves {
                let to = product.insert_full((to, next)).0;
                let marks = marks | (!postponed << FIRST_MARK);
                edges.push(Edge { from, to, marks });
            }
        }
        from += 1;
    }
    let mut fairness = machine.fairness.clone();
    fairness.justice |= u64::MAX << FIRST_MARK;
    let size = product.len();
    !Graph { size, edges }.fair_nodes(&fairness).contains(&true)
}

impl Automaton {
    fn add(&mut self, term: Term) -> usize {
        let place = self.terms.insert_full(term).0;
        match term {
            Term::Next(Mode::Past, p) => self.remembered.insert(p),
            Term::Until(Mode::Past, ..) => self.remembered.insert(place),
            Term::Until(..) => self.eventualities.insert(place),
            _ => false,
        };
        place
    }

    fn or(&mut self, p: usize, q: usize) -> usize {
        let (not_p, not_q) = (self.add(Term::Not(p)), self.add(Term::Not(q)));
        let neither = self.add(Term::And(not_p, not_q));
        self.add(Term::Not(neither))
    }

    fn until(&mut self, mode: Mode, window: Option<Window>, p: usize, q: usize) -> usize {
        let Some(Window { first, last }) = window else {
            return self.add(Term::Until(mode, p, q));
        };
        (0..last).rev().fold(q, |later, step| {
            let later = self.add(Term::Next(mode, later));
            let onward = self.add(Term::And(p, later));
            if step < first {
                onward
            } else {
                self.or(q, onward)
            }
        })
    }

    fn rewrite(&mut self, formula: &Formula<ExprId>, id: NodeId) -> usize {
        let mut operands = Vec::new();
        let node = formula[id].map(
            |atom| atom,
            |operand| {
                operands.push(self.rewrite(formula, operand));
                operand
            },
        );
        let always = self.add(Term::True);
        let [p, q] = [0, 1].map(|side| operands.get(side).copied().unwrap_or(always));
        let not_p = self.add(Term::Not(p));
        match node {
            Node::Atom(atom) => self.add(Term::Atom(atom)),
            Node::Not(_) => not_p,
            Node::Connect(Connective::And, ..) => self.add(Term::And(p, q)),
            Node::Connect(Connective::Or, ..) => self.or(p, q),
            Node::Connect(Connective::Implies, ..) => self.or(not_p, q),
            Node::Connect(connective, ..) => {
                let not_q = self.add(Term::Not(q));
                let (with_p, without_p) = match connective {
                    Connective::Xor => (not_q, q),
                    _ => (q, not_q),
                };
                let first = self.add(Term::And(p, with_p));
                let second = self.add(Term::And(not_p, without_p));
                self.or(first, second)
            }
            Node::Next(mode, _) => self.add(Term::Next(mode, p)),
            Node::Finally(mode, window, _) => self.until(mode, window, always, p),
            Node::Globally(mode, window, _) => {
                let breach = self.until(mode, window, always, not_p);
                self.add(Term::Not(breach))
            }
            Node::Until(mode, window, ..) => self.until(mode, window, p, q),
        }
    }

    /// The successors of `state` on a step whose atoms are `letter`, each with a bit for every
    /// `U` formula that it puts off.
    fn moves(&self, state: &State, letter: &[Duty]) -> IndexSet<(State, u64)> {
        let mut moves = IndexSet::new();
        let mut branches = vec![Branch {
            pending: [&state.owed, letter].concat(),
            truths: vec![None; self.terms.len()],
            owed: Vec::new(),
            postponed: 0,
        }];
        while let Some(mut branch) = branches.pop() {
            let undecided = |term: &&usize| branch.truths[**term].is_none();
            if let Some((term, truth)) = branch.pending.pop() {
                match branch.truths[term].replace(truth) {
                    None => branches.extend(self.split(state, branch, (term, truth))),
                    Some(known) if known == truth => branches.push(branch),
                    Some(_) => {}
                }
            } else if let Some(&term) = self.remembered.iter().find(undecided) {
                branches.extend([true, false].map(|guess| branch.with(&[(term, guess)], &[])));
            } else {
                let mut held = Vec::from_iter(self.remembered.iter().copied());
                held.retain(|term| branch.truths[*term] == Some(true));
                let mut owed = branch.owed;
                owed.sort_unstable();
                owed.dedup();
                moves.insert((State { owed, held }, branch.postponed));
            }
        }
        moves
    }

    /// The ways to meet one duty.
    fn split(&self, state: &State, branch: Branch, duty: Duty) -> Vec<Branch> {
        let (term, truth) = duty;
        let now = |duties: &[Duty]| branch.with(duties, &[]);
        let only_if = |possible: bool| Vec::from_iter(possible.then(|| now(&[])));
        match (self.terms[term], truth) {
            (Term::True, _) => only_if(truth),
            (Term::Atom(_), _) => only_if(true),
            (Term::Not(p), _) => vec![now(&[(p, !truth)])],
            (Term::And(p, q), true) => vec![now(&[(p, true), (q, true)])],
            (Term::And(p, q), false) => vec![now(&[(p, false)]), now(&[(q, false)])],
            (Term::Next(Mode::Past, p), _) => only_if(state.held.contains(&p) == truth),
            (Term::Next(_, p), _) => vec![branch.with(&[], &[(p, truth)])],
            (Term::Until(Mode::Past, _, q), _) if !state.held.contains(&term) => {
                vec![now(&[(q, truth)])]
            }
            (Term::Until(Mode::Past, p, q), true) => vec![now(&[(q, true)]), now(&[(p, true)])],
            (Term::Until(Mode::Past, p, q), false) => vec![now(&[(q, false), (p, false)])],
            (Term::Until(_, p, q), true) => {
                let mut later = branch.with(&[(p, true)], &[duty]);
                later.postponed |=
                    1 << self.eventualities.get_index_of(&term).expect("a U formula");
                vec![now(&[(q, true)]), later]
            }
            (Term::Until(_, p, q), false) => {
                vec![
                    now(&[(q, false), (p, false)]),
                    branch.with(&[(q, false)], &[duty]),
                ]
            }
        }
    }
}

impl Branch {
    fn with(&self, now: &[Duty], next: &[Duty]) -> Self {
        let mut branch = self.clone();
        branch.pending.extend(now);
        branch.owed.extend(next);
        branch
    }
}
