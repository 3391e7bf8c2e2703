//! k-induction (Sheeran, Singh and Stålmarck, 2000): no run of k states is bad, and no k good
//! states in a row lead to a bad one. Two states are required to differ only once a solution has
//! made them equal (Eén and Sörensson, 2003).

use rustc_hash::FxHashMap;

use super::Finding;
use super::bmc::Paths;
use super::unroll::Unrolling;
use crate::budget::{Budget, Stopped};
use crate::circuit::Lit;
use crate::circuit::netlist::Netlist;

pub fn search(netlist: &Netlist, budget: &Budget) -> Result<Finding, Stopped> {
    let mut netlist = netlist.clone();
    let bad = netlist.make_safety();
    let mut base = Paths::new(&netlist, budget);
    let mut step = Unrolling::new(netlist, false, budget);
    loop {
        step.extend()?;
        if !ends_simple_path(&mut step, bad, budget)? {
            return Ok(Finding::Proof);
        }
        step.forbid_at_end(bad)?;
        if let Some(witness) = base.deepen()? {
            return Ok(Finding::Witness(witness));
        }
    }
}

pub fn ends_simple_path(path: &mut Unrolling, bad: Lit, budget: &Budget) -> Result<bool, Stopped> {
    while path.can_end_in(bad)? {
        budget.spend(path.aig.gates().len() as u64 / 100)?;
        let values = path.solver.solution(&path.aig);
        let mut visits = FxHashMap::default();
        let mut distinctions = Vec::new();
        for state in &path.states {
            let bits: Vec<bool> = state.iter().map(|lit| lit.value_in(&values)).collect();
            if let Some(earlier) = visits.insert(bits, state) {
                let pairs = earlier.iter().zip(state);
                let differences: Vec<Lit> = pairs.map(|(&a, &b)| path.aig.xor(a, b)).collect();
                distinctions.push(path.aig.any(differences));
            }
        }
        if distinctions.is_empty() {
            return Ok(true);
        }
        path.solver.require(&path.aig, &distinctions)?;
    }
    Ok(false)
}
