//! Bounded model checking (Biere, Cimatti, Clarke and Zhu, 1999), one bound after another in one
//! solver. Lassos are sought through liveness-to-safety, which keeps their length.

use super::unroll::Unrolling;
use super::{Answer, answer_with};
use crate::budget::{Budget, Stopped};
use crate::circuit::netlist::{Lowered, Netlist, Witness};
use crate::circuit::{Goal, Lit, System};

/// Paths from the initial states, of which all but the longest are known to miss the target.
pub(super) struct Paths {
    unrolling: Unrolling,
    bad: Lit,
}

impl Paths {
    pub fn new(netlist: &Netlist, budget: &Budget) -> Self {
        let mut netlist = netlist.clone();
        Self {
            bad: netlist.make_safety(),
            unrolling: Unrolling::new(netlist, true, budget),
        }
    }

    /// Tries the paths that are one state longer.
    pub fn deepen(&mut self) -> Result<Option<Witness>, Stopped> {
        self.unrolling.extend()?;
        if self.unrolling.can_end_in(self.bad)? {
            return Ok(Some(self.unrolling.witness()));
        }
        self.unrolling.forbid_at_end(self.bad)?;
        Ok(None)
    }
}

pub(super) fn search(netlist: &Netlist, budget: &Budget) -> Result<Witness, Stopped> {
    let mut paths = Paths::new(netlist, budget);
    loop {
        if let Some(witness) = paths.deepen()? {
            return Ok(witness);
        }
    }
}

/// A search that goes one bound at a time, so the first run that it finds is a shortest one.
pub struct Bmc {
    lowered: Lowered,
    paths: Paths,
}

impl Bmc {
    pub fn new(system: &System, goal: Goal, budget: &Budget) -> Self {
        let lowered = Lowered::new(system, goal);
        let paths = Paths::new(&lowered.netlist.trimmed(), budget);
        Self { lowered, paths }
    }

    /// The number of steps in the runs that [`Bmc::advance`] tries next, 0 at first.
    pub fn bound(&self) -> usize {
        self.paths.unrolling.states.len()
    }

    /// Tries the next bound. The search is over once this gives an answer or an error.
    pub fn advance(&mut self) -> Result<Option<Answer>, Stopped> {
        let witness = self.paths.deepen()?;
        Ok(witness.map(|witness| answer_with(&self.lowered, &witness)))
    }

    /// Tries every bound up to `steps`. To shorten a run, give one step fewer than it has.
    pub fn search_up_to(&mut self, steps: usize) -> Result<Option<Answer>, Stopped> {
        while self.bound() <= steps {
            if let Some(answer) = self.advance()? {
                return Ok(Some(answer));
            }
        }
        Ok(None)
    }
}
