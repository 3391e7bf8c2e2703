//! Proves a small condition impossible by trying all its inputs, 64 at a time.
//!
//! Only the leaves of one literal, the focus, are tried. Any other leaf is unknown, in
//! three-valued logic, so a guard such as `busy & x < 3` costs no more than `x < 3`.

use rustc_hash::FxHashMap;

use crate::circuit::{Aig, Gate, Lit};

const MOST_LEAVES: usize = 16;
/// Gates times rounds in one attempt: about the cost of starting a solver.
const MOST_WORK: usize = 200_000;
/// With [`MOST_WORK`], this bounds all attempts together, which keeps the total linear.
const WORK_PER_GATE: usize = 256;
/// Visiting a gate costs about as much as simulating it this often.
const VISIT: usize = 16;

/// The first six leaves differ within a round, and the others between rounds.
const PATTERNS: [u64; 6] = [
    0xaaaa_aaaa_aaaa_aaaa,
    0xcccc_cccc_cccc_cccc,
    0xf0f0_f0f0_f0f0_f0f0,
    0xff00_ff00_ff00_ff00,
    0xffff_0000_ffff_0000,
    0xffff_ffff_0000_0000,
];

#[derive(Clone, Copy, Debug)]
enum Step {
    Tried(usize),
    Unknown,
    /// Each operand is twice an earlier step, plus one if it is negated.
    And(usize, usize),
}

#[derive(Clone, Debug, Default)]
pub struct Exhauster {
    work: usize,
}

#[derive(Default)]
struct Program {
    steps: Vec<Step>,
    places: FxHashMap<usize, usize>,
    leaves: usize,
}

impl Exhauster {
    /// Whether `focus` is sure to be false wherever `context` holds.
    pub fn refutes(&mut self, aig: &Aig, focus: Lit, context: Lit) -> bool {
        if focus.is_constant() || context == Lit::FALSE {
            return focus == Lit::FALSE || context == Lit::FALSE;
        }
        if self.work > 16 * MOST_WORK + WORK_PER_GATE * aig.gates().len() {
            return false;
        }
        let mut program = Program::default();
        let context = if context == Lit::TRUE { focus } else { context };
        let roots = (program.add(aig, focus, true, &mut self.work))
            .and_then(|focus| Some((focus, program.add(aig, context, false, &mut self.work)?)));
        let Some((focus, context)) = roots else {
            return false;
        };
        let mut surely = vec![0; 2 * program.steps.len()];
        (0..program.rounds()).all(|round| {
            self.work += program.steps.len();
            program.run(round, &mut surely);
            surely[focus ^ 1] | surely[context ^ 1] == u64::MAX
        })
    }
}

impl Program {
    fn rounds(&self) -> usize {
        1 << self.leaves.saturating_sub(PATTERNS.len())
    }

    fn operand(&self, lit: Lit) -> Option<usize> {
        let place = self.places.get(&lit.node())?;
        Some(2 * place + usize::from(lit.is_negated()))
    }

    /// Adds the gates under `root`, unless that is too much work.
    fn add(&mut self, aig: &Aig, root: Lit, is_focus: bool, work: &mut usize) -> Option<usize> {
        let mut pending = vec![root];
        while let Some(&lit) = pending.last() {
            let size = self.steps.len() + pending.len();
            if self.leaves > MOST_LEAVES || size * (self.rounds() + VISIT) > MOST_WORK {
                return None;
            }
            if self.places.contains_key(&lit.node()) {
                pending.pop();
                continue;
            }
            *work += VISIT / 2;
            let step = match aig.gate(lit) {
                Gate::And(a, b) => match (self.operand(a), self.operand(b)) {
                    (Some(a), Some(b)) => Step::And(a, b),
                    _ => {
                        pending.extend([b, a]);
                        continue;
                    }
                },
                _ if is_focus => {
                    self.leaves += 1;
                    Step::Tried(self.leaves - 1)
                }
                _ => Step::Unknown,
            };
            self.places.insert(lit.node(), self.steps.len());
            self.steps.push(step);
        }
        self.operand(root)
    }

    /// Finds, for each operand, the inputs of this round under which it is surely true.
    fn run(&self, round: usize, surely: &mut [u64]) {
        for (place, &step) in self.steps.iter().enumerate() {
            (surely[2 * place], surely[2 * place + 1]) = match step {
                Step::And(a, b) => (surely[a] & surely[b], surely[a ^ 1] | surely[b ^ 1]),
                Step::Unknown => (0, 0),
                Step::Tried(leaf) => {
                    let pattern = match leaf.checked_sub(PATTERNS.len()) {
                        Some(place) => ((round >> place & 1) as u64).wrapping_neg(),
                        None => PATTERNS[leaf],
                    };
                    (pattern, !pattern)
                }
            };
        }
    }
}
