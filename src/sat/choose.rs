//! Choosing among the solutions of a circuit.

use super::cadical::Cadical;
use crate::budget::{Budget, Stopped};
use crate::circuit::{Aig, Lit};

/// A solution of `required` that grants each wish, in order, unless the earlier ones rule it out.
pub fn nearest_solution(
    aig: &Aig,
    required: &[Lit],
    wishes: &[Lit],
    budget: &Budget,
) -> Result<Option<Vec<bool>>, Stopped> {
    let mut solver = Cadical::new(budget);
    solver.require(aig, required)?;
    solver.encode(aig, wishes)?;
    if !solver.solve(aig, &[])? {
        return Ok(None);
    }
    // Runs of wishes are tried whole and halved on failure, as most wishes are usually granted.
    let mut pending = vec![wishes];
    while let Some(run) = pending.pop() {
        if solver.solve(aig, run)? {
            solver.require(aig, run)?;
        } else if run.len() > 1 {
            let (early, late) = run.split_at(run.len() / 2);
            pending.extend([late, early]);
        }
    }
    Ok(solver.solve(aig, &[])?.then(|| solver.solution(aig)))
}

/// Up to `most` solutions of `required`, which differ in `observed`.
pub fn distinct_solutions(
    aig: &Aig,
    required: &[Lit],
    observed: &[Lit],
    most: usize,
    budget: &Budget,
) -> Result<Vec<Vec<bool>>, Stopped> {
    let mut solver = Cadical::new(budget);
    solver.require(aig, required)?;
    solver.encode(aig, observed)?;
    let mut found = Vec::new();
    while found.len() < most && solver.solve(aig, &[])? {
        let nodes = solver.solution(aig);
        let as_found = |lit: &Lit| lit.negated_if(!lit.value_in(&nodes));
        solver.forbid(aig, &observed.iter().map(as_found).collect::<Vec<_>>())?;
        found.push(nodes);
    }
    Ok(found)
}
