//! Evaluates a graph on 64 assignments at once, one in each bit of a word.

use crate::circuit::netlist::Latch;
use crate::circuit::{Aig, Gate, Lit};

pub struct Lanes {
    gates: Vec<(u32, Lit, Lit)>,
    words: Vec<u64>,
}

/// The same value in every lane.
#[inline]
pub fn spread(value: bool) -> u64 {
    0u64.wrapping_sub(u64::from(value))
}

impl Lanes {
    pub fn new(aig: &Aig) -> Self {
        let gates = (0..)
            .zip(aig.gates())
            .filter_map(|(node, &gate)| match gate {
                Gate::And(a, b) => Some((node, a, b)),
                _ => None,
            });
        Self {
            gates: gates.collect(),
            words: vec![0; aig.gates().len()],
        }
    }

    #[inline]
    pub fn get(&self, lit: Lit) -> u64 {
        self.words[lit.node()] ^ spread(lit.is_negated())
    }

    /// The lanes in which all of `lits` hold.
    pub fn all(&self, lits: &[Lit]) -> u64 {
        lits.iter().fold(!0, |all, &lit| all & self.get(lit))
    }

    /// Changes a leaf in the given lanes.
    #[inline]
    pub fn set(&mut self, leaf: Lit, word: u64, lanes: u64) {
        self.words[leaf.node()] = self.words[leaf.node()] & !lanes | word & lanes;
    }

    /// Gives the latches their next values in the given lanes.
    pub fn advance(&mut self, latches: &[Latch], lanes: u64) {
        let nexts: Vec<u64> = latches.iter().map(|latch| self.get(latch.next)).collect();
        for (latch, next) in latches.iter().zip(nexts) {
            self.set(latch.now, next, lanes);
        }
    }

    /// Recomputes the gates, and returns the work that it took.
    pub fn evaluate(&mut self) -> u64 {
        let words = self.words.as_mut_slice();
        for &(node, a, b) in &self.gates {
            words[node as usize] = (words[a.node()] ^ spread(a.is_negated()))
                & (words[b.node()] ^ spread(b.is_negated()));
        }
        1 + (words.len() + 4 * (words.len() - self.gates.len())) as u64 / 1400
    }
}
