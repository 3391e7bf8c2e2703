//! Turns time round in a system whose relation gives the present state from the next. Read the
//! other way it assigns its next state, which is what lifting and simulation need.

use rustc_hash::FxHashMap;

use super::traps::constrain_by_traps;
use crate::circuit::{BitId, Gate, Goal, Lit, Run, System, Update};

/// A system whose paths are those of another, from a bad state back to an initial one.
pub struct Reversed {
    pub system: System,
    pub goal: Goal,
    /// Each input that a state bit only copied, with that bit, and whether it was negated.
    copies: Vec<(BitId, BitId, bool)>,
}

impl Reversed {
    /// The reversal, if it computes far more of its next state than the system does.
    pub fn if_simpler(system: &System, bad: Lit) -> Option<Self> {
        let is_computed = |lit: Lit| matches!(system.aig.gate(lit), Gate::And(..));
        let functions = system.bits.iter().filter_map(|bit| bit.function());
        let computed = functions.filter(|&function| is_computed(function)).count();
        if 10 * computed > system.bits.len() {
            return None;
        }
        let reversed = Self::new(system, bad);
        let [backward, forward] = count_computed(&reversed.system);
        (forward > 2 * backward).then_some(reversed)
    }

    pub fn new(system: &System, bad: Lit) -> Self {
        let mut system = system.clone();
        constrain_by_traps(&mut system, bad);
        let mut swapped = FxHashMap::default();
        let mut copies = Vec::new();
        for (id, bit) in system
            .bit_ids()
            .zip(&system.bits)
            .filter(|(_, bit)| !bit.is_input())
        {
            swapped.extend([(bit.now.node(), bit.next), (bit.next.node(), bit.now)]);
            let Some(function) = bit.function() else {
                continue;
            };
            match system.aig.gate(function) {
                Gate::Now(input)
                    if system.bits[input.index()].is_input()
                        && system.words[system.bits[input.index()].word.index()].domain
                            == Lit::TRUE
                        && !swapped.contains_key(&function.node()) =>
                {
                    swapped.insert(function.node(), bit.now.negated_if(function.is_negated()));
                    copies.push((input, id, function.is_negated()));
                }
                _ => system.trans.push(system.aig.iff(bit.next, function)),
            }
        }
        for lit in &mut system.trans {
            *lit = system.aig.substitute(*lit, &mut swapped);
        }
        for bit in system.bits.iter_mut().filter(|bit| !bit.is_input()) {
            bit.update = Update::Free;
        }
        let mut init = std::mem::replace(&mut system.init, vec![bad]);
        init.extend(
            (system.words.iter_mut()).map(|word| std::mem::replace(&mut word.init, Lit::TRUE)),
        );
        let goal = Goal::Reach(system.aig.all(init));
        Self {
            system,
            goal,
            copies,
        }
    }

    /// The original system's run for a run of this one.
    pub fn turn(&self, mut run: Run) -> Run {
        run.steps.reverse();
        for time in 1..run.steps.len() {
            let (before, after) = run.steps.split_at_mut(time);
            let (step, next) = (&mut before[time - 1], &after[0]);
            for (index, bit) in self.system.bits.iter().enumerate() {
                if bit.is_input() {
                    step[index] = next[index];
                }
            }
            for &(input, bit, negated) in &self.copies {
                step[input.index()] = next[bit.index()] != negated;
            }
        }
        run
    }
}

/// How many equivalences compute a present bit from the next state, and a next bit from the present.
fn count_computed(system: &System) -> [usize; 2] {
    let aig = &system.aig;
    let reads_next = aig.reads(|gate| matches!(gate, Gate::Next(_)));
    let mut in_trans = vec![false; reads_next.len()];
    system
        .trans
        .iter()
        .for_each(|lit| in_trans[lit.node()] = true);
    let mut counts = [0, 0];
    for node in (0..in_trans.len()).rev() {
        let (true, Gate::And(a, b)) = (in_trans[node], aig.gates()[node]) else {
            continue;
        };
        (in_trans[a.node()], in_trans[b.node()]) = (true, true);
        if let Some((a, b, _)) = aig.as_ite(Lit::of(node)).filter(|ite| ite.1 == !ite.2) {
            let (bit, value) = (a.min(b), a.max(b));
            match (aig.gate(bit), aig.gate(value), reads_next[value.node()]) {
                (Gate::Now(_), Gate::And(..), true) => counts[0] += 1,
                (Gate::Next(_), Gate::And(..), false) => counts[1] += 1,
                _ => {}
            }
        }
    }
    counts
}
