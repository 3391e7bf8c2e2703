//! Latch correspondence (van Eijk and Jess, 1995): the largest set of equalities between latches,
//! and between a latch and its reset, that hold at the start and that every step preserves.

use fastrand::Rng;

use super::classes::Classes;
use super::probe::{Probe, leaves};
use crate::budget::{Budget, Stopped};
use crate::circuit::Lit;
use crate::circuit::netlist::{Merges, Netlist};
use crate::sat::lanes::{Lanes, spread};

/// Simulation ends after so many steps in a row that separate nothing.
const IDLE_STEPS: usize = 64;

pub fn find_equal_latches(netlist: &Netlist, budget: &Budget) -> Result<Merges, Stopped> {
    let mut members: Vec<Lit> = (netlist.latches.iter())
        .filter_map(|latch| Some(latch.now.negated_if(latch.reset?)))
        .collect();
    members.sort_unstable();
    let mut classes = Classes::new(members.into_iter());
    let mut nexts = vec![Lit::FALSE; netlist.aig.gates().len()];
    for latch in &netlist.latches {
        nexts[latch.now.node()] = latch.next;
    }
    let assumed = |netlist: &Netlist| [netlist.constraints.as_slice(), &netlist.facts].concat();
    let (mut lanes, mut rng) = (Lanes::new(&netlist.aig), Rng::with_seed(1));
    let (leaves, inputs, proper) = (leaves(&netlist.aig), netlist.inputs(), assumed(netlist));
    // Any proper step from a state that satisfies the equalities may refute them, reachable or not.
    let explore = |lanes: &mut Lanes, classes: &mut Classes, rng: &mut Rng, patience: usize| {
        let mut idle = 0;
        while idle < patience {
            budget.spend(2 * lanes.evaluate())?;
            let moved = lanes.all(&proper);
            let is_refined = classes.refine(|lit| lanes.get(lit.image_in(&nexts)) & moved);
            idle = if is_refined { 0 } else { idle + 1 };
            lanes.advance(&netlist.latches, moved);
            inputs
                .iter()
                .for_each(|&(_, input)| lanes.set(input, rng.u64(..), !0));
        }
        Ok(())
    };
    for latch in &netlist.latches {
        lanes.set(
            latch.now,
            latch.reset.map_or_else(|| rng.u64(..), spread),
            !0,
        );
    }
    explore(&mut lanes, &mut classes, &mut rng, IDLE_STEPS)?;
    loop {
        let merges: Merges = classes.candidates().collect();
        if merges.is_empty() {
            return Ok(merges);
        }
        budget.spend(nexts.len() as u64 / 10)?;
        let merged = netlist.merged(&merges);
        let aig = &merged.netlist.aig;
        let mut probe = Probe::new(aig, &assumed(&merged.netlist), budget)?;
        let mut is_inductive = true;
        for &doubt in &merged.doubts {
            match probe.can_hold(aig, doubt)? {
                Some(false) => continue,
                Some(true) => is_inductive = false,
                None => return Ok(Merges::default()),
            }
            probe.fill(
                &mut lanes,
                &leaves,
                |leaf| leaf.image_in(&merged.images),
                &mut rng,
            );
            for (&node, &leader) in &merges {
                lanes.set(Lit::of(node), lanes.get(leader), !0);
            }
            explore(&mut lanes, &mut classes, &mut rng, 1)?;
        }
        if is_inductive {
            return Ok(merges);
        }
    }
}
