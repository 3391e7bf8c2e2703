//! Ways to restate a netlist's initial condition, constraints or target, mostly by adding latches.

use super::{Netlist, Target};
use crate::circuit::Lit;

impl Netlist {
    /// Turns each pair `(p, q)` into justice: either `q` recurs, or a latch that never falls
    /// promises that `p` has ceased.
    pub(super) fn add_compassion(&mut self, pairs: &[(Lit, Lit)]) {
        for &(request, response) in pairs {
            let promise = self.add_input();
            let ceased = self.add_latch(None, |aig, now| aig.or(now, promise)).now;
            self.constraints.push(self.aig.implies(ceased, !request));
            if let Target::Justice(conditions) = &mut self.target {
                conditions.push(self.aig.or(ceased, response));
            }
        }
    }

    /// Leaves only resets: `init` is tested by the first step, and by a bad first state.
    pub fn fold_init(&mut self) {
        if self.init.is_empty() {
            return;
        }
        let first = self.add_latch(Some(true), |_, _| Lit::FALSE).now;
        let init = self.aig.all(std::mem::take(&mut self.init));
        let proper = self.aig.implies(first, init);
        self.constraints.push(proper);
        for fact in &mut self.facts {
            *fact = self.aig.or(first, *fact);
        }
        if let Target::Bad(bad) = &mut self.target {
            *bad = self.aig.and(*bad, proper);
        }
    }

    /// Leaves no constraints: a latch remembers that one was broken, and no state is bad after it.
    pub fn fold_constraints(&mut self) {
        let Target::Bad(bad) = self.target else {
            return;
        };
        let kept = self.aig.all(std::mem::take(&mut self.constraints));
        if kept != Lit::TRUE {
            let broken = self.add_latch(Some(false), |aig, now| aig.or(now, !kept));
            self.target = Target::Bad(self.aig.and(bad, !broken.now));
            self.facts.clear();
        }
    }

    /// Makes the target a bad state, and returns it. For justice this is liveness-to-safety
    /// (Biere, Artho and Schuppan, 2002): a state is saved at some time, and is bad when it
    /// returns after every condition has been met.
    pub fn make_safety(&mut self) -> Lit {
        let conditions = match &self.target {
            Target::Bad(bad) => return *bad,
            Target::Justice(conditions) => conditions.clone(),
        };
        let latches = self.latches.clone();
        let save = self.add_input();
        let saved = self.add_latch(Some(false), |aig, now| aig.or(now, save));
        let saving = self.aig.and(save, !saved.now);
        let mut closed = vec![saved.now];
        for latch in latches {
            let copy = self.add_latch(Some(false), |aig, now| aig.ite(saving, latch.now, now));
            closed.push(self.aig.iff(copy.now, latch.now));
        }
        for condition in conditions {
            let in_loop = self.aig.and(saved.next, condition);
            closed.push(
                self.add_latch(Some(false), |aig, now| aig.or(now, in_loop))
                    .now,
            );
        }
        let bad = self.aig.all(closed);
        self.target = Target::Bad(bad);
        bad
    }

    /// Adds `count` latches, of which the k-th rises once every condition has been met k times over.
    pub fn count_rounds(&mut self, count: usize) -> Vec<Lit> {
        let conditions = self.target.lits().to_vec();
        let mut complete = self.aig.all(conditions.iter().copied());
        if conditions.len() > 1 {
            let first = self.latches.len();
            for condition in conditions {
                self.add_latch(Some(false), |aig, now| aig.or(now, condition));
            }
            complete = self
                .aig
                .all(self.latches[first..].iter().map(|met| met.next));
            for met in &mut self.latches[first..] {
                met.next = self.aig.and(met.next, !complete);
            }
        }
        let mut below = Lit::TRUE;
        (0..count)
            .map(|_| {
                let rises = self.aig.and(below, complete);
                below = self
                    .add_latch(Some(false), |aig, now| aig.or(now, rises))
                    .now;
                below
            })
            .collect()
    }
}
