//! Merges the latches and gates of a netlist that are always equal, and keeps what it takes to
//! check each merge again before a proof is believed.

mod classes;
mod correspondence;
mod probe;
mod sweep;

use super::recheck::confirms;
use crate::budget::{Budget, Stopped};
use crate::circuit::netlist::{Merged, Merges, Netlist};

/// The most work that each pass may take.
const PASS_WORK: u64 = 500_000;

pub struct Simplified {
    pub netlist: Netlist,
    passes: Vec<(Merged, Pass)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pass {
    Latches,
    Gates,
}

impl Simplified {
    pub fn new(mut netlist: Netlist, budget: &Budget) -> Result<Self, Stopped> {
        let mut passes = Vec::new();
        for pass in [Pass::Latches, Pass::Gates] {
            let mut merges = Merges::default();
            let part = budget.at_most(PASS_WORK);
            let outcome = match pass {
                Pass::Latches => {
                    correspondence::find_equal_latches(&netlist, &part).map(|found| merges = found)
                }
                Pass::Gates => sweep::find_equal_gates(&netlist.aig, &mut merges, &part),
            };
            if outcome != Err(Stopped::Bound) {
                outcome?;
            }
            budget.spend(netlist.aig.gates().len() as u64 / 10)?;
            if !merges.is_empty() {
                let merged = netlist.merged(&merges);
                netlist = merged.netlist.trimmed();
                passes.push((merged, pass));
            }
        }
        Ok(Self { netlist, passes })
    }

    pub fn is_confirmed(&self, budget: &Budget) -> Result<bool, Stopped> {
        for (merged, pass) in &self.passes {
            if !confirms(merged, *pass == Pass::Latches, budget)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
