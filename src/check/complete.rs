//! From a run of a cone to a run of the whole system.

use crate::budget::{Budget, Stopped};
use crate::circuit::{BitId, Gate, Lit, Run, Simulator, System};
use crate::sat;

/// How many solver calls may go into preferring the first declared initial values.
const MOST_PREFERENCES: usize = 32;

/// `origin` has the system's bit for each of the run's first bits.
pub fn complete(
    system: &System,
    origin: &[BitId],
    run: &Run,
    budget: &Budget,
) -> Result<Run, Stopped> {
    let first = initial_state(system, origin, &run.steps[0], budget)?;
    let mut run = Simulator::new(system, origin).follow(first, run, budget)?;
    // A tableau may enter its loop later than the model does.
    while let Some(start @ 1..) = run.loop_start
        && run.steps[start - 1] == run.steps[run.steps.len() - 2]
    {
        run.steps.pop();
        run.loop_start = Some(start - 1);
    }
    Ok(run)
}

fn initial_state(
    system: &System,
    origin: &[BitId],
    given: &[bool],
    budget: &Budget,
) -> Result<Vec<bool>, Stopped> {
    let mut known = vec![None; system.bits.len()];
    let conditions = system.aig.conjuncts(
        system
            .words
            .iter()
            .flat_map(|word| [word.init, word.domain]),
    );
    for &lit in &conditions {
        if let Gate::Now(bit) = system.aig.gate(lit) {
            known[bit.index()] = Some(!lit.is_negated());
        }
    }
    origin
        .iter()
        .zip(given)
        .for_each(|(bit, &value)| known[bit.index()] = Some(value));
    let mut nodes = system
        .aig
        .evaluate(|gate| matches!(gate, Gate::Now(bit) if known[bit.index()] == Some(true)));
    if !conditions.iter().all(|lit| lit.value_in(&nodes)) {
        let pins = system
            .bits
            .iter()
            .zip(&known)
            .filter_map(|(bit, &value)| Some(bit.now.negated_if(!value?)));
        let open = system
            .words
            .iter()
            .flat_map(|word| word.bit_ids().rev())
            .filter(|bit| known[bit.index()].is_none());
        nodes = least_solution(
            system,
            pins.chain(conditions).collect(),
            open.map(|bit| system.bits[bit.index()].now),
            budget,
        )?;
    }
    Ok(system
        .bits
        .iter()
        .map(|bit| bit.now.value_in(&nodes))
        .collect())
}

fn least_solution(
    system: &System,
    mut required: Vec<Lit>,
    open: impl Iterator<Item = Lit>,
    budget: &Budget,
) -> Result<Vec<bool>, Stopped> {
    let mut nodes = sat::satisfy(&system.aig, &required, budget)?
        .expect("dropped words always have an initial value");
    let mut calls = 0..MOST_PREFERENCES;
    for bit in open {
        required.push(!bit);
        if bit.value_in(&nodes) {
            if calls.next().is_none() {
                break;
            }
            match sat::satisfy(&system.aig, &required, budget)? {
                Some(lower) => nodes = lower,
                None => drop(required.pop()),
            }
        }
    }
    Ok(nodes)
}
