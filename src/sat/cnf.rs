//! Clauses for the cone of an and-inverter graph, written on demand.
//!
//! Tseitin's encoding, except that a gate with one user is folded into that user when this adds
//! no clause. That yields wide conjunctions, multiplexer chains and xors without inner variables.

use std::ops::Not;

use crate::budget::{Budget, Stopped};
use crate::circuit::{Aig, Gate, Lit};

/// A solver's variable, perhaps negated. Variable 0 is false.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Literal(pub u32);

impl Literal {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);

    #[inline]
    pub fn of(variable: usize) -> Self {
        Self((variable as u32) << 1)
    }

    #[inline]
    pub fn variable(self) -> usize {
        (self.0 >> 1) as usize
    }

    #[inline]
    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn negated_if(self, negate: bool) -> Self {
        Self(self.0 ^ u32::from(negate))
    }
}

impl Not for Literal {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// What receives the clauses.
pub trait Sink {
    fn add_variable(&mut self) -> Literal;

    /// Adds a clause of the definition of the newest variable, which comes first in it.
    fn define(&mut self, clause: &[Literal]);
}

const LONGEST_CUBE: usize = 12;
const MOST_CUBES: usize = 24;

type Cube = Vec<Literal>;

/// Sums of products for where a function is false and where it is true.
struct Covers([Vec<Cube>; 2]);

impl Covers {
    #[inline]
    fn of(literal: Literal) -> Self {
        Self([vec![vec![!literal]], vec![vec![literal]]])
    }

    fn negated_if(mut self, negate: bool) -> Self {
        self.0.swap(0, usize::from(negate));
        self
    }

    fn is_small(&self) -> bool {
        let mut cubes = self.0.iter().flatten();
        self.0[0].len() + self.0[1].len() <= MOST_CUBES
            && cubes.all(|cube| cube.len() <= LONGEST_CUBE)
    }

    fn and(self, other: Self) -> Self {
        let (Self([mut off, on]), Self([other_off, other_on])) = (self, other);
        off.extend(other_off);
        Self([off, product(&on, &other_on)])
    }

    fn choose(condition: Literal, then: &Self, otherwise: &Self) -> Self {
        Self([0, 1].map(|side| {
            let mut cubes = product(&[vec![condition]], &then.0[side]);
            cubes.extend(product(&[vec![!condition]], &otherwise.0[side]));
            cubes
        }))
    }
}

fn product(left: &[Cube], right: &[Cube]) -> Vec<Cube> {
    let mut cubes = Vec::with_capacity(left.len() * right.len());
    for a in left {
        for b in right {
            if !b.iter().any(|&literal| a.contains(&!literal)) {
                let mut cube = Vec::with_capacity(a.len() + b.len());
                cube.extend(a);
                cube.extend(b.iter().filter(|literal| !a.contains(literal)));
                cubes.push(cube);
            }
        }
    }
    cubes
}

/// The solver literal of each node encoded so far. The graph may grow between calls.
#[derive(Default)]
pub struct Cnf {
    literals: Vec<Option<Literal>>,
    /// How many gates of the cone being encoded read each node, up to 2.
    users: Vec<u8>,
    /// The gates that wait to be folded into their one user.
    folded: rustc_hash::FxHashMap<usize, Covers>,
}

impl Cnf {
    /// The literal for `lit`, if it has one.
    pub fn get(&self, lit: Lit) -> Option<Literal> {
        let literal = (*self.literals.get(lit.node())?)?;
        Some(literal.negated_if(lit.is_negated()))
    }

    /// Defines all that `roots` depend on, and returns their literals.
    pub fn encode(
        &mut self,
        aig: &Aig,
        roots: &[Lit],
        sink: &mut impl Sink,
        budget: &Budget,
    ) -> Result<Vec<Literal>, Stopped> {
        self.literals.resize(aig.gates().len(), None);
        self.users.resize(aig.gates().len(), 0);
        self.literals[0] = Some(Literal::FALSE);
        for nodes in self.new_cone(aig, roots).chunks(1024) {
            for &node in nodes {
                match self.covers(aig, Lit::of(node), sink) {
                    None => self.literals[node] = Some(sink.add_variable()),
                    Some(covers) if self.users[node] == 1 && covers.is_small() => {
                        self.folded.insert(node, covers);
                    }
                    Some(covers) => self.define(node, &covers, sink),
                }
                self.users[node] = 0;
            }
            budget.spend(nodes.len() as u64)?;
        }
        Ok(roots.iter().filter_map(|&root| self.get(root)).collect())
    }

    /// The nodes under `roots` that have no literal yet, operands first.
    fn new_cone(&mut self, aig: &Aig, roots: &[Lit]) -> Vec<usize> {
        let mut cone = Vec::new();
        let mut pending = [roots, roots].concat();
        while let Some(lit) = pending.pop() {
            let node = lit.node();
            if self.literals[node].is_some() {
                continue;
            }
            self.users[node] = (self.users[node] + 1).min(2);
            if self.users[node] == 1 {
                cone.push(node);
                if let Some((condition, then, otherwise)) = aig.as_ite(lit) {
                    pending.extend([condition, condition, then, otherwise]);
                } else if let Gate::And(a, b) = aig.gate(lit) {
                    pending.extend([a, b]);
                }
            }
        }
        cone.sort_unstable();
        cone
    }

    fn covers(&mut self, aig: &Aig, gate: Lit, sink: &mut impl Sink) -> Option<Covers> {
        if let Some((condition, then, otherwise)) = aig.as_ite(gate) {
            let (then, otherwise) = (self.take(then), self.take(otherwise));
            return Some(Covers::choose(self.get(condition)?, &then, &otherwise));
        }
        let Gate::And(a, b) = aig.gate(gate) else {
            return None;
        };
        let (mut left, mut right) = (self.take(a), self.take(b));
        let (across, down) = (left.0[1].len(), right.0[1].len());
        if across * down > across + down + 1 {
            let (lit, covers) = if across > down {
                (a, &mut left)
            } else {
                (b, &mut right)
            };
            let whole = std::mem::replace(covers, Covers::of(Literal::FALSE));
            self.define(lit.node(), &whole.negated_if(lit.is_negated()), sink);
            *covers = self.take(lit);
        }
        Some(left.and(right))
    }

    fn take(&mut self, lit: Lit) -> Covers {
        match self.get(lit) {
            Some(literal) => Covers::of(literal),
            None => (self.folded.remove(&lit.node()))
                .expect("operands come before their gate")
                .negated_if(lit.is_negated()),
        }
    }

    fn define(&mut self, node: usize, covers: &Covers, sink: &mut impl Sink) {
        let output = sink.add_variable();
        self.literals[node] = Some(output);
        let mut clause = Vec::new();
        for (cubes, head) in covers.0.iter().zip([!output, output]) {
            for cube in cubes {
                clause.clear();
                clause.push(head);
                clause.extend(cube.iter().map(|&literal| !literal));
                sink.define(&clause);
            }
        }
    }
}
