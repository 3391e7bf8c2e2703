//! Copying a netlist without what its target cannot see, and with equal nodes merged.

use rustc_hash::FxHashMap;

use super::{Latch, Netlist, Target};
use crate::circuit::{Aig, Gate, Lit};

/// Nodes, each with the literal of an earlier node that is to stand for it.
pub type Merges = FxHashMap<usize, Lit>;

/// What becomes of a leaf in a [`Substitution`].
pub(super) enum Image {
    Is(Lit),
    /// Whatever this literal becomes.
    Like(Lit),
}

/// Rebuilds cones within one graph with their leaves replaced, each node once.
#[derive(Default)]
pub(super) struct Substitution(FxHashMap<usize, Lit>);

impl Substitution {
    fn get(&self, lit: Lit) -> Option<Lit> {
        Some(self.0.get(&lit.node())?.negated_if(lit.is_negated()))
    }

    pub fn apply(&mut self, aig: &mut Aig, root: Lit, leaf: impl Fn(Gate) -> Option<Image>) -> Lit {
        let mut pending = vec![root];
        while let Some(&top) = pending.last() {
            if self.get(top).is_some() {
                pending.pop();
                continue;
            }
            let (a, b) = match aig.gate(top) {
                Gate::And(a, b) => (a, b),
                gate => match leaf(gate).unwrap_or(Image::Is(Lit::of(top.node()))) {
                    Image::Like(other) => (other, other),
                    Image::Is(image) => {
                        self.0.insert(top.node(), image);
                        continue;
                    }
                },
            };
            match (self.get(a), self.get(b)) {
                (Some(a), Some(b)) => drop(self.0.insert(top.node(), aig.and(a, b))),
                _ => pending.extend([b, a]),
            }
        }
        self.0[&root.node()].negated_if(root.is_negated())
    }
}

fn image(images: &[Lit], lit: Lit) -> Lit {
    images[lit.node()].negated_if(lit.is_negated())
}

impl Netlist {
    /// Only what matters to the target. A lasso must close on every latch, so all of them stay.
    pub fn trimmed(&self) -> Self {
        self.copy(&self.cone(&[]), &Merges::default()).0
    }

    /// The nodes that the target, the constraints or `more` depend on, over any number of steps.
    pub(super) fn cone(&self, more: &[Lit]) -> Vec<bool> {
        let nexts: FxHashMap<_, _> = (self.latches.iter())
            .map(|latch| (latch.now.node(), latch.next))
            .collect();
        let mut pending = [self.target.lits(), &self.init, &self.constraints, more].concat();
        if let Target::Justice(_) = self.target {
            pending.extend(self.latches.iter().map(|latch| latch.now));
        }
        let mut kept = vec![false; self.aig.gates().len()];
        while let Some(lit) = pending.pop() {
            if !std::mem::replace(&mut kept[lit.node()], true) {
                match self.aig.gate(lit) {
                    Gate::And(a, b) => pending.extend([a, b]),
                    _ => pending.extend(nexts.get(&lit.node())),
                }
            }
        }
        self.keep_facts(&mut kept);
        kept
    }

    /// Adds to a cone the facts that speak of its latches alone.
    fn keep_facts(&self, kept: &mut [bool]) {
        let mut inside = kept.to_vec();
        for (node, gate) in self.aig.gates().iter().enumerate() {
            if let Gate::And(a, b) = gate {
                inside[node] = inside[a.node()] && inside[b.node()];
            }
        }
        for fact in &self.facts {
            kept[fact.node()] = inside[fact.node()];
        }
        for (node, gate) in self.aig.gates().iter().enumerate().rev() {
            if let (true, Gate::And(a, b)) = (kept[node], gate) {
                (kept[a.node()], kept[b.node()]) = (true, true);
            }
        }
    }

    /// The netlist after `merges`, and in it a literal for each merge that is true where the
    /// merge is wrong: for a gate its value, for a latch its next value.
    pub fn merged(&self, merges: &Merges) -> (Self, Vec<Lit>) {
        let (mut merged, images) = self.copy(&vec![true; self.aig.gates().len()], merges);
        let nexts: FxHashMap<_, _> = (self.latches.iter())
            .map(|latch| (latch.now.node(), image(&images, latch.next)))
            .chain([(0, Lit::FALSE)])
            .collect();
        let mut doubts = Vec::new();
        for (node, &gate) in self.aig.gates().iter().enumerate() {
            let Some(&other) = merges.get(&node) else {
                continue;
            };
            let (own, other) = match gate {
                Gate::And(a, b) => (
                    merged.aig.and(image(&images, a), image(&images, b)),
                    images[node],
                ),
                _ => (
                    nexts[&node],
                    nexts[&other.node()].negated_if(other.is_negated()),
                ),
            };
            doubts.push(merged.aig.xor(own, other));
        }
        (merged, doubts)
    }

    /// A copy of the `kept` nodes, and what each node became.
    pub(super) fn copy(&self, kept: &[bool], merges: &Merges) -> (Self, Vec<Lit>) {
        let mut aig = Aig::default();
        let mut images = vec![Lit::FALSE; kept.len()];
        for (node, &gate) in self.aig.gates().iter().enumerate().skip(1) {
            images[node] = match (gate, merges.get(&node)) {
                _ if !kept[node] => continue,
                (_, Some(&other)) => image(&images, other),
                (Gate::And(a, b), _) => aig.and(image(&images, a), image(&images, b)),
                (leaf, _) => aig.push(leaf),
            };
        }
        let all = |lits: &[Lit]| -> Vec<Lit> {
            let lits = lits
                .iter()
                .filter(|lit| kept[lit.node()] || lit.is_constant());
            lits.map(|&lit| image(&images, lit)).collect()
        };
        let latches = (self.latches.iter())
            .filter(|latch| kept[latch.now.node()] && !merges.contains_key(&latch.now.node()))
            .map(|&latch| Latch {
                now: image(&images, latch.now),
                next: image(&images, latch.next),
                ..latch
            });
        let copy = Self {
            leaves: self.leaves,
            latches: latches.collect(),
            init: aig.conjuncts(all(&self.init)),
            constraints: aig.conjuncts(all(&self.constraints)),
            facts: aig.conjuncts(all(&self.facts)),
            target: match &self.target {
                Target::Bad(bad) => Target::Bad(image(&images, *bad)),
                Target::Justice(conditions) => Target::Justice(all(conditions)),
            },
            aig,
        };
        (copy, images)
    }
}
