//! Breadth-first search that can be interrupted and taken up again, and shortest paths from two
//! such searches that run towards each other.

use super::cudd::{Bdd, Direction};
use super::layout::{Layout, State};
use super::relation::Relation;
use crate::bdd::knob;
use crate::budget::Stopped;

/// Work that a search may do before the other one gets a turn. Small models never get past it.
pub const HEAD_START: u64 = 10_000;

pub struct Layers {
    direction: Direction,
    within: Bdd,
    /// The states at each distance, none empty but perhaps the first.
    layers: Vec<Bdd>,
    pub reached: Bdd,
    pub is_complete: bool,
    spent: u64,
    /// What had been spent when each layer was found.
    costs: Vec<u64>,
}

impl Layers {
    /// After `start`, the search stays `within`.
    pub fn new(direction: Direction, start: Bdd, within: Bdd) -> Self {
        Self {
            direction,
            within,
            is_complete: start.is_false(),
            layers: vec![start.clone()],
            reached: start,
            spent: 0,
            costs: vec![0],
        }
    }

    pub fn depth(&self) -> usize {
        self.layers.len() - 1
    }

    pub fn frontier(&self) -> &Bdd {
        &self.layers[self.depth()]
    }

    /// Adds a layer, or finds that there is none.
    pub fn advance(&mut self, relation: &Relation) -> Result<(), Stopped> {
        let before = self.reached.manager().running_cost();
        let widened = relation
            .widen(self.direction, &self.reached, self.frontier(), &self.within)
            .and_then(|reached| Ok((reached.minus(&self.reached)?, reached)));
        self.spent += self.reached.manager().running_cost() - before;
        let fresh;
        (fresh, self.reached) = widened?;
        self.costs.push(self.spent);
        if knob("LOG", 0) > 1 {
            crate::bdd::log(format!(
                "{:?} layer {} size {} reached {}",
                self.direction,
                self.layers.len(),
                fresh.size(),
                self.reached.size()
            ));
        }
        self.is_complete = fresh.is_false();
        self.layers.extend((!self.is_complete).then_some(fresh));
        Ok(())
    }

    /// The work done by the end of each layer, and lastly by now.
    pub fn costs(&self) -> impl Iterator<Item = u64> {
        self.costs.iter().copied().chain([self.spent])
    }

    /// Lets go of all layers but the frontier, where only their number is wanted.
    pub fn forget_inner(&mut self) {
        let (depth, nothing) = (self.depth(), self.reached.manager().constant(false));
        self.layers[..depth]
            .iter_mut()
            .rev()
            .take_while(|layer| !layer.is_false())
            .for_each(|layer| *layer = nothing.clone());
    }

    pub fn has_forgotten(&self) -> bool {
        self.depth() > 0 && self.layers[0].is_false()
    }

    /// The distance of the nearest state of `set` that has been found.
    pub fn distance_of(&self, set: &Bdd) -> Option<usize> {
        self.reached
            .meets(set)
            .then(|| self.layers.iter().position(|layer| layer.meets(set)))?
    }

    /// The states that lead from `state`, at `distance`, to the start.
    fn retrace(
        &self,
        relation: &Relation,
        layout: &Layout,
        state: State,
        distance: usize,
    ) -> Result<Vec<State>, Stopped> {
        let mut path = vec![state];
        for layer in self.layers[..distance].iter().rev() {
            let here = layout.singleton(&path[path.len() - 1])?;
            path.push(
                layout.pick(
                    &relation
                        .step(self.direction.reversed(), &here)?
                        .and(layer)?,
                ),
            );
        }
        Ok(path)
    }
}

/// A forward and a backward search, of which at most one has left its start.
pub struct Meeting<'a> {
    pub forward: &'a mut Layers,
    pub backward: &'a mut Layers,
    /// How many times more work the forward search gets.
    pub forward_bias: u64,
}

impl Meeting<'_> {
    /// Runs both until they meet, at these distances, or until one ends.
    pub fn search(&mut self, relation: &Relation) -> Result<Option<(usize, usize)>, Stopped> {
        let manager = self.forward.reached.manager().clone();
        let mut met = self
            .forward
            .distance_of(self.backward.frontier())
            .map(|distance| (distance, self.backward.depth()));
        while met.is_none() && !self.forward.is_complete && !self.backward.is_complete {
            let forward_spent = self.forward.spent;
            let forward_share = (self.backward.spent + HEAD_START / 2) * self.forward_bias;
            let (side, limit) = if forward_spent <= forward_share {
                (&mut *self.forward, forward_share + HEAD_START)
            } else {
                (
                    &mut *self.backward,
                    forward_spent / self.forward_bias.max(1) + HEAD_START,
                )
            };
            let advanced = manager.attempt(limit, || side.advance(relation));
            if advanced?.is_some() && self.forward.frontier().meets(self.backward.frontier()) {
                met = Some((self.forward.depth(), self.backward.depth()));
            }
        }
        Ok(met)
    }

    /// A shortest path from the forward start to the backward start.
    pub fn path(
        &self,
        relation: &Relation,
        layout: &Layout,
        (before, after): (usize, usize),
    ) -> Result<Vec<State>, Stopped> {
        let middle = layout.pick(&self.forward.layers[before].and(&self.backward.layers[after])?);
        let mut path = self
            .forward
            .retrace(relation, layout, middle.clone(), before)?;
        path.reverse();
        path.extend(
            self.backward
                .retrace(relation, layout, middle, after)?
                .into_iter()
                .skip(1),
        );
        Ok(path)
    }
}
