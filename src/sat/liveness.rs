//! k-liveness (Claessen and Sörensson, 2012): if no path meets all the justice conditions k times
//! over, none is fair. One IC3 serves for growing k. A path that refutes some k may well close a
//! fair loop, and in the end must if there is one, so this finds lassos too.

use super::Finding;
use super::ic3::{self, Ic3};
use crate::budget::{Budget, Stopped};
use crate::circuit::netlist::{Netlist, Target, Witness};

const FIRST_ROUNDS: usize = 64;

pub fn search(
    netlist: &Netlist,
    is_lasso: impl Fn(&Witness) -> bool,
    budget: &Budget,
) -> Result<Finding, Stopped> {
    if let Target::Bad(_) = netlist.target {
        return ic3::search(netlist, budget);
    }
    let (mut refuted, mut most) = (0, FIRST_ROUNDS);
    loop {
        let mut counting = netlist.clone();
        let rounds = counting.count_rounds(most);
        counting.fold_init();
        let mut ic3 = Ic3::new(counting, &rounds, budget)?;
        for &round in &rounds[refuted..] {
            match ic3.reach(round)? {
                Finding::Witness(witness) if !is_lasso(&witness) => {
                    budget.spend((witness.len() * netlist.aig.gates().len()) as u64 / 200)?;
                }
                finding => return Ok(finding),
            }
        }
        (refuted, most) = (most, most * 8);
    }
}
