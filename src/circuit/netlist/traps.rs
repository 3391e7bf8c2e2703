//! Finds constraints that a model wrote as a bit, such as `valid` with `next(valid) = valid & ok`
//! and a bad state that needs `valid`. Translators from languages with guards do this, and random
//! inputs then fall into the trap at once.

use crate::circuit::{BitId, Gate, Lit, System, Update};

/// Where `bad` needs a bit's literal that, once false after a step, stays false, requires every
/// step to make it true. The paths to `bad` stay the same.
pub fn constrain_by_traps(system: &mut System, bad: Lit) {
    let needed = system.aig.conjuncts([bad]).into_iter();
    let candidates: Vec<(Lit, BitId, Lit)> = needed
        .filter_map(|lit| match system.aig.gate(lit) {
            Gate::Now(bit) => Some((lit, bit, system.bits[bit.index()].function()?)),
            _ => None,
        })
        .collect();
    for candidates in candidates.chunks(64) {
        let known = known_false_without(system, candidates.iter().map(|candidate| candidate.0));
        for (lane, &(lit, bit, function)) in candidates.iter().enumerate() {
            let kept = function.negated_if(lit.is_negated());
            if known[place(kept)] >> lane & 1 == 1 {
                system.trans.push(kept);
                system.bits[bit.index()].update =
                    Update::Function(Lit::constant(!lit.is_negated()));
            }
        }
    }
}

/// By literal, the candidates whose own falsehood makes it false in any state but the first.
fn known_false_without(system: &System, candidates: impl Iterator<Item = Lit>) -> Vec<u64> {
    let mut known = vec![0; 2 * system.aig.gates().len()];
    known[place(Lit::FALSE)] = !0;
    for bit in &system.bits {
        if let Some(value) = bit.function().filter(|function| function.is_constant()) {
            known[place(bit.now.negated_if(value == Lit::TRUE))] = !0;
        }
    }
    for (lane, lit) in candidates.enumerate() {
        known[place(lit)] |= 1 << lane;
    }
    for (node, &gate) in system.aig.gates().iter().enumerate() {
        if let Gate::And(a, b) = gate {
            known[2 * node] = known[place(a)] | known[place(b)];
            known[2 * node + 1] = known[place(!a)] & known[place(!b)];
        }
    }
    known
}

fn place(lit: Lit) -> usize {
    2 * lit.node() + usize::from(lit.is_negated())
}
