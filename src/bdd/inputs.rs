//! Finds the inputs of each step of a walk. The relation has quantified most of them away, so they
//! come from the circuit, with both states filled in.

use rustc_hash::FxHashMap;

use super::convert::Converter;
use super::layout::Layout;
use super::walk::Walk;
use crate::budget::Stopped;
use crate::circuit::{Aig, Gate, Lit, Run, System};

pub fn run_of(walk: &Walk, system: &System, layout: &Layout) -> Result<Run, Stopped> {
    let mut steps: Vec<Vec<bool>> = walk.states.iter().map(|state| layout.bits(state)).collect();
    if !layout.inputs.is_empty() {
        for step in 1..steps.len() {
            let labels = walk
                .labels
                .iter()
                .filter(|label| label.0 == step - 1)
                .map(|label| label.1);
            let (aig, conditions) =
                conditions_on_inputs(system, &steps[step - 1], &steps[step], labels);
            layout
                .manager
                .spend(system.aig.gates().len() as u64 / 200)?;
            let allowed = super::convert::conjoin(
                &layout.manager,
                Converter::all(&aig, layout, &conditions)?,
            )?;
            let inputs = layout.bits(
                &allowed
                    .least_solution(&layout.inputs)
                    .expect("a step of the relation"),
            );
            steps[step - 1]
                .iter_mut()
                .zip(inputs)
                .for_each(|(bit, input)| *bit |= input);
        }
    }
    Ok(Run {
        steps,
        loop_start: walk.loop_start,
    })
}

/// What is left of a step's conditions once its states are known, in a graph of its own.
fn conditions_on_inputs(
    system: &System,
    now: &[bool],
    next: &[bool],
    labels: impl Iterator<Item = Lit>,
) -> (Aig, Vec<Lit>) {
    let (mut aig, copies) = system.aig.specialise(|leaf| match leaf {
        Gate::Now(bit) if !system.bits[bit.index()].is_input() => Some(now[bit.index()]),
        Gate::Next(bit) => Some(next[bit.index()]),
        _ => None,
    });
    let copy = |lit: Lit| copies[lit.node()].negated_if(lit.is_negated());
    let functions = system
        .bits
        .iter()
        .zip(next)
        .filter_map(|(bit, &value)| Some(bit.function()?.negated_if(!value)));
    let domains = system.words.iter().map(|word| word.domain);
    let conditions = functions
        .chain(domains)
        .chain(system.trans.iter().copied())
        .chain(labels)
        .map(copy);
    let conditions = aig.conjuncts(conditions);
    // A changed bit usually names the process that moved, and that settles most other conditions.
    let units: FxHashMap<usize, bool> = conditions
        .iter()
        .filter(|&&lit| matches!(aig.gate(lit), Gate::Now(_)))
        .map(|lit| (lit.node(), !lit.is_negated()))
        .collect();
    let mut fixed = units
        .iter()
        .map(|(&node, &value)| (node, Lit::constant(value)))
        .collect();
    let simplified = conditions.into_iter().map(|lit| {
        if units.contains_key(&lit.node()) {
            lit
        } else {
            aig.substitute(lit, &mut fixed)
        }
    });
    let conditions = simplified.filter(|&lit| lit != Lit::TRUE).collect();
    (aig, conditions)
}
