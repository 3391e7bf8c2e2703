//! A path through a split relation, found by chaining: the moves take turns to add to one set.
//!
//! The states at one distance form a far larger diagram than those that saturation finds, so a
//! shortest path can cost a thousand times its verdict. This path is not always a shortest one.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::cudd::{Bdd, Direction, Var};
use super::layout::State;
use super::machine::Machine;
use crate::budget::Stopped;

/// A path, or else the last states that the search for one found.
pub type Route = Result<Vec<State>, Bdd>;

impl Machine {
    pub fn chained_path(
        &self,
        sources: &Bdd,
        targets: &Bdd,
        within: &Bdd,
    ) -> Result<Route, Stopped> {
        let parts = self.relation.parts();
        let (mut reached, mut newest) = (sources.clone(), sources.clone());
        // Each move that added something, with the set that it added to.
        let mut rings = Vec::new();
        let mut touching: FxHashMap<Var, Vec<usize>> = FxHashMap::default();
        for (index, part) in parts.iter().enumerate() {
            let read = part.clusters.iter().flat_map(|cluster| &cluster.support);
            read.chain(&part.scope.changed)
                .for_each(|&var| touching.entry(var).or_default().push(index));
        }
        let mut waiting = BTreeSet::new();
        let (mut turn, mut rings_at_last_sweep) = (0, None);
        while !newest.meets(targets) {
            // A move enables only those that share a variable with it, but `within` may tie any two.
            if waiting.is_empty() && rings_at_last_sweep.replace(rings.len()) != Some(rings.len()) {
                waiting.extend(0..parts.len());
            }
            let Some(&index) = waiting.range(turn..).next().or(waiting.first()) else {
                break;
            };
            waiting.remove(&index);
            turn = index + 1;
            let part = &parts[index];
            let fresh = part
                .step(Direction::Forward, &reached, &self.manager().constant(true))?
                .and(within)?
                .minus(&reached)?;
            if !fresh.is_false() {
                waiting.extend(part.scope.changed.iter().flat_map(|var| &touching[var]));
                let widened = reached.or(&fresh)?;
                rings.push((part, std::mem::replace(&mut reached, widened)));
                newest = fresh;
            }
        }
        if !newest.meets(targets) {
            return Ok(Err(newest));
        }
        let mut path = vec![self.layout.pick(&newest.and(targets)?)];
        let mut here = self.layout.singleton(&path[0])?;
        for (part, ring) in rings.iter().rev() {
            if !here.implies(ring) {
                let before = part
                    .step(Direction::Backward, &here, &self.manager().constant(true))?
                    .and(ring)?;
                path.push(self.layout.pick(&before));
                here = self.layout.singleton(&path[path.len() - 1])?;
            }
        }
        path.reverse();
        Ok(Ok(path))
    }
}
