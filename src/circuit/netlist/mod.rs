//! A pure netlist: latches with next-state functions, free inputs, and constraints on steps.
//!
//! Every leaf is a [`Gate::Now`] whose number survives all transformations, so a witness for a
//! derived netlist is a witness for the one that it came from.

mod lower;
mod memoryless;
mod monitors;
mod reverse;
mod rewrite;
mod traps;
mod updates;

pub use lower::Lowered;
pub use reverse::Reversed;
pub use rewrite::{Merged, Merges};

use super::{Aig, BitId, Gate, Lit};

#[derive(Clone, Copy, Debug)]
pub struct Latch {
    pub leaf: usize,
    pub now: Lit,
    pub next: Lit,
    /// Without one, it starts with any value that `init` allows.
    pub reset: Option<bool>,
}

#[derive(Clone, Debug)]
pub struct Netlist {
    pub aig: Aig,
    /// How many leaf numbers are taken. A leaf that is no latch is an input.
    pub leaves: usize,
    pub latches: Vec<Latch>,
    /// Over latches: what the first state satisfies besides the resets.
    pub init: Vec<Lit>,
    /// What every step satisfies. They do not bind the last state of a path.
    pub constraints: Vec<Lit>,
    /// Over latches: true of every reachable state, so engines may assume them or ignore them.
    pub facts: Vec<Lit>,
    pub target: Target,
}

#[derive(Clone, Debug)]
pub enum Target {
    /// A state that satisfies this under some inputs, which need not satisfy the constraints.
    Bad(Lit),
    /// A lasso with a step in its loop for each of these.
    Justice(Vec<Lit>),
}

/// For each state of a path, the leaves that are true. Only inputs, and the latches without a
/// reset in the first state, need be listed.
pub type Witness = Vec<Vec<usize>>;

impl Target {
    fn lits_mut(&mut self) -> &mut [Lit] {
        match self {
            Self::Bad(bad) => std::slice::from_mut(bad),
            Self::Justice(conditions) => conditions,
        }
    }

    pub fn lits(&self) -> &[Lit] {
        match self {
            Self::Bad(bad) => std::slice::from_ref(bad),
            Self::Justice(conditions) => conditions,
        }
    }
}

impl Netlist {
    pub fn add_input(&mut self) -> Lit {
        self.leaves += 1;
        self.aig.push(Gate::Now(BitId(self.leaves as u32 - 1)))
    }

    /// Adds a latch whose next value `next` builds from its present one, and returns both.
    pub fn add_latch(
        &mut self,
        reset: Option<bool>,
        next: impl FnOnce(&mut Aig, Lit) -> Lit,
    ) -> Latch {
        let now = self.add_input();
        let latch = Latch {
            leaf: self.leaves - 1,
            now,
            next: next(&mut self.aig, now),
            reset,
        };
        self.latches.push(latch);
        latch
    }

    /// The number and literal of each input.
    pub fn inputs(&self) -> Vec<(usize, Lit)> {
        let mut is_latch = vec![false; self.leaves];
        for latch in &self.latches {
            is_latch[latch.leaf] = true;
        }
        (self.aig.gates().iter().enumerate())
            .filter_map(|(node, gate)| match gate {
                Gate::Now(leaf) if !is_latch[leaf.index()] => Some((leaf.index(), Lit::of(node))),
                _ => None,
            })
            .collect()
    }

    /// Follows a witness, giving the value of every node in each of its states.
    pub fn replay<'a>(&'a self, witness: &'a Witness) -> impl Iterator<Item = Vec<bool>> + 'a {
        let mut state: Vec<_> = self.latches.iter().map(|latch| latch.reset).collect();
        witness.iter().map(move |step| {
            let mut leaves = vec![false; self.leaves];
            for &leaf in step.iter().filter(|&&leaf| leaf < self.leaves) {
                leaves[leaf] = true;
            }
            for (latch, value) in self.latches.iter().zip(&state) {
                leaves[latch.leaf] = value.unwrap_or(leaves[latch.leaf]);
            }
            let values =
                (self.aig).evaluate(|gate| matches!(gate, Gate::Now(leaf) if leaves[leaf.index()]));
            for (latch, value) in self.latches.iter().zip(&mut state) {
                *value = Some(latch.next.value_in(&values));
            }
            values
        })
    }
}
