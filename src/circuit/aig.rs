//! And-inverter graphs with structural hashing.

use std::ops::Not;

use rustc_hash::{FxHashMap, FxHashSet};

use super::BitId;

/// A node, perhaps negated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Lit(u32);

impl Lit {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);

    pub fn of(node: usize) -> Self {
        Self((node as u32) << 1)
    }

    pub fn constant(value: bool) -> Self {
        Self(u32::from(value))
    }

    #[inline]
    pub fn node(self) -> usize {
        (self.0 >> 1) as usize
    }

    #[inline]
    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn is_constant(self) -> bool {
        self.node() == 0
    }

    pub fn negated_if(self, negate: bool) -> Self {
        Self(self.0 ^ u32::from(negate))
    }

    /// What the literal became, given what every node became.
    pub fn image_in(self, nodes: &[Self]) -> Self {
        nodes[self.node()].negated_if(self.is_negated())
    }

    /// The literal's value, given the value of every node.
    pub fn value_in(self, nodes: &[bool]) -> bool {
        nodes[self.node()] != self.is_negated()
    }
}

impl Not for Lit {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gate {
    False,
    /// A state bit, or an input bit on the step that leaves the state.
    Now(BitId),
    /// A state bit one step later.
    Next(BitId),
    And(Lit, Lit),
}

/// Operands come before their gate, and node 0 is false.
#[derive(Clone, Debug)]
pub struct Aig {
    gates: Vec<Gate>,
    ands: FxHashMap<(Lit, Lit), Lit>,
}

impl Default for Aig {
    fn default() -> Self {
        Self {
            gates: vec![Gate::False],
            ands: FxHashMap::default(),
        }
    }
}

impl Aig {
    pub fn gates(&self) -> &[Gate] {
        &self.gates
    }

    pub fn gate(&self, lit: Lit) -> Gate {
        self.gates[lit.node()]
    }

    pub(crate) fn push(&mut self, gate: Gate) -> Lit {
        self.gates.push(gate);
        Lit::of(self.gates.len() - 1)
    }

    pub fn and(&mut self, a: Lit, b: Lit) -> Lit {
        let (a, b) = (a.min(b), a.max(b));
        if a == Lit::FALSE || a == !b {
            return Lit::FALSE;
        }
        if a == Lit::TRUE || a == b {
            return b;
        }
        if let Gate::And(x, y) = self.gate(b) {
            match (b.is_negated(), a == x || a == y, !a == x || !a == y) {
                (false, true, _) => return b,
                (false, _, true) => return Lit::FALSE,
                (true, _, true) => return a,
                _ => {}
            }
        }
        let fresh = Lit::of(self.gates.len());
        let lit = *self.ands.entry((a, b)).or_insert(fresh);
        if lit == fresh {
            self.gates.push(Gate::And(a, b));
        }
        lit
    }

    pub fn or(&mut self, a: Lit, b: Lit) -> Lit {
        !self.and(!a, !b)
    }

    pub fn implies(&mut self, a: Lit, b: Lit) -> Lit {
        self.or(!a, b)
    }

    pub fn xor(&mut self, a: Lit, b: Lit) -> Lit {
        // One shape for all polarities, so that equal functions share a node.
        let negate = a.is_negated() != b.is_negated();
        let (a, b) = (Lit::of(a.node()), Lit::of(b.node()));
        let (left, right) = (self.and(a, !b), self.and(!a, b));
        self.or(left, right).negated_if(negate)
    }

    pub fn iff(&mut self, a: Lit, b: Lit) -> Lit {
        !self.xor(a, b)
    }

    pub fn ite(&mut self, condition: Lit, then: Lit, otherwise: Lit) -> Lit {
        match (then, otherwise) {
            _ if then == otherwise => then,
            _ if then == !otherwise => self.iff(condition, then),
            (Lit::TRUE, _) => self.or(condition, otherwise),
            (_, Lit::TRUE) => self.or(!condition, then),
            _ => {
                let (left, right) = (self.and(condition, then), self.and(!condition, otherwise));
                self.or(left, right)
            }
        }
    }

    pub fn all(&mut self, lits: impl IntoIterator<Item = Lit>) -> Lit {
        lits.into_iter()
            .fold(Lit::TRUE, |all, lit| self.and(all, lit))
    }

    pub fn any(&mut self, lits: impl IntoIterator<Item = Lit>) -> Lit {
        !self.all(lits.into_iter().map(Not::not))
    }

    /// `(condition, then, otherwise)` if `lit` has the shape that [`Aig::ite`] and [`Aig::xor`] build.
    pub fn as_ite(&self, lit: Lit) -> Option<(Lit, Lit, Lit)> {
        let Gate::And(left, right) = self.gate(lit) else {
            return None;
        };
        let (Gate::And(a, b), Gate::And(c, d)) = (self.gate(left), self.gate(right)) else {
            return None;
        };
        if !left.is_negated() || !right.is_negated() {
            return None;
        }
        let flip = !lit.is_negated();
        [(a, b, c, d), (a, b, d, c), (b, a, c, d), (b, a, d, c)]
            .into_iter()
            .find(|&(condition, _, opposite, _)| condition == !opposite)
            .map(|(condition, then, _, otherwise)| {
                (condition, then.negated_if(flip), otherwise.negated_if(flip))
            })
    }

    /// Splits conjunctions as far as they go, but leaves multiplexers and equivalences whole.
    pub fn conjuncts(&self, roots: impl IntoIterator<Item = Lit>) -> Vec<Lit> {
        let mut pending: Vec<Lit> = roots.into_iter().collect();
        pending.reverse();
        let mut seen = FxHashSet::default();
        let mut found = Vec::new();
        while let Some(lit) = pending.pop() {
            if lit == Lit::TRUE || !seen.insert(lit) {
                continue;
            }
            match self.gate(lit) {
                Gate::And(a, b) if !lit.is_negated() && self.as_ite(lit).is_none() => {
                    pending.extend([b, a])
                }
                _ => found.push(lit),
            }
        }
        found
    }

    /// Whether each node depends on a `Now` or `Next` gate that passes the test.
    pub fn reads(&self, is_wanted: impl Fn(Gate) -> bool) -> Vec<bool> {
        let mut reads: Vec<bool> = Vec::with_capacity(self.gates.len());
        for &gate in &self.gates {
            reads.push(match gate {
                Gate::False => false,
                Gate::And(a, b) => reads[a.node()] || reads[b.node()],
                Gate::Now(_) | Gate::Next(_) => is_wanted(gate),
            });
        }
        reads
    }

    /// Whether each node is one that the roots depend on.
    pub fn cone(&self, roots: impl IntoIterator<Item = Lit>) -> Vec<bool> {
        let mut is_read = vec![false; self.gates.len()];
        roots
            .into_iter()
            .for_each(|root| is_read[root.node()] = true);
        for (node, gate) in self.gates.iter().enumerate().rev() {
            if let (true, Gate::And(a, b)) = (is_read[node], gate) {
                (is_read[a.node()], is_read[b.node()]) = (true, true);
            }
        }
        is_read
    }

    /// `lit` with some nodes replaced. `replaced` gains the nodes rebuilt on the way.
    pub fn substitute(&mut self, lit: Lit, replaced: &mut FxHashMap<usize, Lit>) -> Lit {
        let node = match (replaced.get(&lit.node()), self.gate(lit)) {
            (Some(&known), _) => known,
            (None, Gate::And(a, b)) => stacker::maybe_grow(64 << 10, 1 << 20, || {
                let (a, b) = (self.substitute(a, replaced), self.substitute(b, replaced));
                *replaced.entry(lit.node()).or_insert(self.and(a, b))
            }),
            (None, _) => Lit::of(lit.node()),
        };
        node.negated_if(lit.is_negated())
    }

    /// A copy in which some `Now` and `Next` gates are constants, and the copy of each node.
    pub fn specialise(&self, value: impl Fn(Gate) -> Option<bool>) -> (Self, Vec<Lit>) {
        let mut aig = Self::default();
        let mut copies: Vec<Lit> = Vec::with_capacity(self.gates.len());
        for &gate in &self.gates {
            let copy = |lit: Lit| copies[lit.node()].negated_if(lit.is_negated());
            copies.push(match gate {
                Gate::False => Lit::FALSE,
                Gate::And(a, b) => aig.and(copy(a), copy(b)),
                leaf => value(leaf).map_or_else(|| aig.push(leaf), Lit::constant),
            });
        }
        (aig, copies)
    }

    /// The value of every node, given the value of each `Now` and `Next` gate.
    pub fn evaluate(&self, mut leaf: impl FnMut(Gate) -> bool) -> Vec<bool> {
        let mut values = Vec::with_capacity(self.gates.len());
        for &gate in &self.gates {
            values.push(match gate {
                Gate::False => false,
                Gate::And(a, b) => a.value_in(&values) && b.value_in(&values),
                Gate::Now(_) | Gate::Next(_) => leaf(gate),
            });
        }
        values
    }
}
