//! The inductive step of k-induction alone, for callers that report each depth.

use super::induction::ends_simple_path;
use super::unroll::Unrolling;
use crate::budget::{Budget, Stopped};
use crate::circuit::netlist::Lowered;
use crate::circuit::{Goal, Lit, System};

pub struct InductiveStep {
    path: Unrolling,
    bad: Lit,
    budget: Budget,
}

impl InductiveStep {
    pub fn new(system: &System, bad: Lit, budget: &Budget) -> Self {
        let mut netlist = Lowered::new(system, Goal::Reach(bad)).netlist.trimmed();
        Self {
            bad: netlist.make_safety(),
            path: Unrolling::new(netlist, false, budget),
            budget: budget.clone(),
        }
    }

    /// Whether no path of k distinct good states leads to a bad one, for k = 0 on the first call
    /// and one more on each call after it.
    pub fn holds_one_deeper(&mut self) -> Result<bool, Stopped> {
        self.path.extend()?;
        let fails = ends_simple_path(&mut self.path, self.bad, &self.budget)?;
        self.path.forbid_at_end(self.bad)?;
        Ok(!fails)
    }
}
