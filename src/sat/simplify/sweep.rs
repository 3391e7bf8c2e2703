//! SAT sweeping (Kuehlmann, 2004): gates that simulation cannot tell apart are compared by a
//! solver, operands first, in a copy of the graph in which those proved equal are already one.

use fastrand::Rng;

use super::classes::Classes;
use super::probe::{Probe, leaves};
use crate::budget::{Budget, Stopped};
use crate::circuit::netlist::Merges;
use crate::circuit::{Aig, Gate, Lit};
use crate::sat::lanes::Lanes;

const RANDOM_ROUNDS: usize = 16;

/// Adds each gate that equals an earlier node to `merges`, which is of use even if this is stopped.
pub fn find_equal_gates(aig: &Aig, merges: &mut Merges, budget: &Budget) -> Result<(), Stopped> {
    let (mut lanes, mut rng, leaves) = (Lanes::new(aig), Rng::with_seed(1), leaves(aig));
    lanes.evaluate();
    let nodes = (1..aig.gates().len()).map(Lit::of);
    let mut classes = Classes::new(nodes.map(|lit| lit.negated_if(lanes.get(lit) != 0)));
    for _ in 0..RANDOM_ROUNDS {
        leaves
            .iter()
            .for_each(|&leaf| lanes.set(leaf, rng.u64(..), !0));
        budget.spend(3 * lanes.evaluate())?;
        classes.refine(|lit| lanes.get(lit));
    }
    let mut copy = Aig::default();
    let mut images = vec![Lit::FALSE; aig.gates().len()];
    for &leaf in &leaves {
        images[leaf.node()] = copy.push(aig.gate(leaf));
    }
    let mut probe = Probe::new(&copy, &[], budget)?;
    for (node, &gate) in aig.gates().iter().enumerate() {
        let Gate::And(a, b) = gate else { continue };
        let mut own = copy.and(a.image_in(&images), b.image_in(&images));
        while let Some(other) = classes.candidate(node) {
            let differ = copy.xor(own, other.image_in(&images));
            match probe.can_hold(&copy, differ)? {
                Some(true) => {
                    probe.fill(&mut lanes, &leaves, |leaf| leaf.image_in(&images), &mut rng);
                    budget.spend(2 * lanes.evaluate())?;
                    classes.refine(|lit| lanes.get(lit));
                    continue;
                }
                Some(false) => {
                    own = other.image_in(&images);
                    merges.insert(node, other);
                }
                None => {}
            }
            break;
        }
        images[node] = own;
    }
    Ok(())
}
