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

/// A netlist after some merges.
pub struct Merged {
    pub netlist: Netlist,
    /// What each node became.
    pub images: Vec<Lit>,
    /// For each merge, where it is wrong: about a gate's value, or a latch's next value or reset.
    pub doubts: Vec<Lit>,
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

    pub fn merged(&self, merges: &Merges) -> Merged {
        let (mut netlist, images) = self.copy(&vec![true; self.aig.gates().len()], merges);
        let latches: FxHashMap<_, _> = (self.latches.iter())
            .map(|latch| {
                (
                    latch.now.node(),
                    (latch.reset, latch.next.image_in(&images)),
                )
            })
            .chain([(0, (Some(false), Lit::FALSE))])
            .collect();
        let mut doubts = Vec::new();
        for (node, &gate) in self.aig.gates().iter().enumerate() {
            let Some(&other) = merges.get(&node) else {
                continue;
            };
            let aig = &mut netlist.aig;
            doubts.push(if let Gate::And(a, b) = gate {
                let own = aig.and(a.image_in(&images), b.image_in(&images));
                aig.xor(own, images[node])
            } else {
                match (latches[&node], latches[&other.node()]) {
                    ((Some(a), own), (Some(b), next)) if (a != b) == other.is_negated() => {
                        aig.xor(own, next.negated_if(other.is_negated()))
                    }
                    _ => Lit::TRUE,
                }
            });
        }
        Merged {
            netlist,
            images,
            doubts,
        }
    }

    /// The same paths with every reset false. A latch without one reads an input in the first state.
    pub fn starting_at_zero(mut self) -> Self {
        let latches = std::mem::take(&mut self.latches);
        let started = self.add_latch(Some(false), |_, _| Lit::TRUE).now;
        let mut values = FxHashMap::default();
        for latch in latches {
            let value = match latch.reset {
                Some(reset) => latch.now.negated_if(reset),
                None => {
                    let first = self.add_input();
                    self.aig.ite(started, latch.now, first)
                }
            };
            values.insert(latch.now.node(), value);
            self.latches.push(Latch {
                next: latch.next.negated_if(latch.reset == Some(true)),
                reset: Some(false),
                ..latch
            });
        }
        let nexts = self.latches.iter_mut().map(|latch| &mut latch.next);
        for lit in nexts
            .chain(&mut self.constraints)
            .chain(self.target.lits_mut())
        {
            *lit = self.aig.substitute(*lit, &mut values);
        }
        self
    }

    /// A copy of the `kept` nodes, and what each node became.
    pub(super) fn copy(&self, kept: &[bool], merges: &Merges) -> (Self, Vec<Lit>) {
        let mut aig = Aig::default();
        let mut images = vec![Lit::FALSE; kept.len()];
        for (node, &gate) in self.aig.gates().iter().enumerate().skip(1) {
            images[node] = match (gate, merges.get(&node)) {
                _ if !kept[node] => continue,
                (_, Some(&other)) => other.image_in(&images),
                (Gate::And(a, b), _) => aig.and(a.image_in(&images), b.image_in(&images)),
                (leaf, _) => aig.push(leaf),
            };
        }
        let all = |lits: &[Lit]| -> Vec<Lit> {
            let lits = lits
                .iter()
                .filter(|lit| kept[lit.node()] || lit.is_constant());
            lits.map(|&lit| lit.image_in(&images)).collect()
        };
        let latches = (self.latches.iter())
            .filter(|latch| kept[latch.now.node()] && !merges.contains_key(&latch.now.node()))
            .map(|&latch| Latch {
                now: latch.now.image_in(&images),
                next: latch.next.image_in(&images),
                ..latch
            });
        let copy = Self {
            leaves: self.leaves,
            latches: latches.collect(),
            init: aig.conjuncts(all(&self.init)),
            constraints: aig.conjuncts(all(&self.constraints)),
            facts: aig.conjuncts(all(&self.facts)),
            target: match &self.target {
                Target::Bad(bad) => Target::Bad(bad.image_in(&images)),
                Target::Justice(conditions) => Target::Justice(all(conditions)),
            },
            aig,
        };
        (copy, images)
    }
}
