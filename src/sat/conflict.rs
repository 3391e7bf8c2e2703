//! A minimal set of conditions that contradict one another, by deleting ever smaller blocks.

use super::cadical::Cadical;
use crate::budget::{Budget, Stopped};
use crate::circuit::{Aig, Lit};

/// The positions of some `parts` that cannot all hold with `background`, though any fewer can.
/// The parts as a whole must be such a contradiction.
pub fn conflict(
    aig: &Aig,
    background: &[Lit],
    parts: &[Lit],
    budget: &Budget,
) -> Result<Vec<usize>, Stopped> {
    let mut solver = Cadical::new(budget);
    solver.require(aig, background)?;
    let mut kept: Vec<usize> = (0..parts.len()).collect();
    let mut block = parts.len().next_power_of_two();
    while block > 0 {
        let mut end = kept.len();
        while end > 0 {
            let start = end.saturating_sub(block);
            let others = kept[..start].iter().chain(&kept[end..]);
            let others: Vec<Lit> = others.map(|&position| parts[position]).collect();
            if !solver.solve(aig, &others)? {
                kept.drain(start..end);
            }
            end = start;
        }
        block /= 2;
    }
    Ok(kept)
}
