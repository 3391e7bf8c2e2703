//! IC3 (Bradley, 2011), with the queue and the frames of Eén, Mishchenko and Brayton (2011).
//!
//! Frame k holds every state reachable within k steps, and a step from it lands in frame k + 1.
//! An obligation is a cube whose every state that satisfies the facts has a known path to a bad
//! state. Obligations move on to later frames once blocked, so a run may be longer than the number
//! of frames, and need not be a shortest one.

mod frames;
mod generalise;
mod queries;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use frames::Cube;
use generalise::Effort;
use queries::Queries;

use super::Finding;
use super::recheck::check_invariant;
use crate::budget::{Budget, Stopped};
use crate::circuit::Lit;
use crate::circuit::netlist::{Netlist, Witness};

/// What is left of an obligation's attempts when it moves on by a frame.
const ATTEMPT_DECAY: f32 = 0.6;

struct Obligation {
    cube: Cube,
    /// The true inputs of the step to `successor`, or under which the states are bad.
    inputs: Vec<usize>,
    successor: Option<usize>,
    depth: usize,
    attempts: f32,
}

pub struct Ic3 {
    netlist: Netlist,
    queries: Queries,
    obligations: Vec<Obligation>,
    /// Level, depth and index: the lowest level comes first, then the farthest from a bad state.
    queue: BinaryHeap<(Reverse<usize>, usize, usize)>,
    budget: Budget,
}

pub fn search(netlist: &Netlist, budget: &Budget) -> Result<Finding, Stopped> {
    let mut netlist = netlist.clone();
    netlist.make_safety();
    netlist.fold_init();
    let bad = netlist.make_safety();
    Ic3::new(netlist, &[bad], budget)?.reach(bad)
}

impl Ic3 {
    /// The netlist's `init` must have been folded.
    pub fn new(netlist: Netlist, targets: &[Lit], budget: &Budget) -> Result<Self, Stopped> {
        Ok(Self {
            queries: Queries::new(&netlist, targets, budget)?,
            netlist,
            obligations: Vec::new(),
            queue: BinaryHeap::new(),
            budget: budget.clone(),
        })
    }

    /// Decides one of the targets. The lemmas stay for the next.
    pub fn reach(&mut self, bad: Lit) -> Result<Finding, Stopped> {
        self.queue.clear();
        loop {
            loop {
                if let Some(witness) = self.discharge()? {
                    return Ok(Finding::Witness(witness));
                }
                let Some((cube, inputs)) = self.queries.bad_states(bad)? else {
                    break;
                };
                self.oblige(self.queries.frames.top(), cube, inputs, None);
            }
            self.queries.add_frame();
            if let Some(level) = self.push_lemmas()? {
                let cubes = self.queries.frames.cubes_from(level);
                let cubes: Vec<Vec<Lit>> = cubes
                    .map(|cube| {
                        cube.iter()
                            .map(|&literal| self.queries.lit(literal))
                            .collect()
                    })
                    .collect();
                return check_invariant(&self.netlist, &cubes, bad, &self.budget);
            }
        }
    }

    fn oblige(&mut self, level: usize, cube: Cube, inputs: Vec<usize>, successor: Option<usize>) {
        let depth = successor.map_or(0, |successor| self.obligations[successor].depth + 1);
        self.queue
            .push((Reverse(level), depth, self.obligations.len()));
        self.obligations.push(Obligation {
            cube,
            inputs,
            successor,
            depth,
            attempts: 0.0,
        });
    }

    /// Blocks every obligation up to the top frame, or finds that one holds an initial state.
    fn discharge(&mut self) -> Result<Option<Witness>, Stopped> {
        let top = self.queries.frames.top();
        while let Some(&(Reverse(level), depth, index)) = self.queue.peek()
            && level <= top
        {
            self.queries.charge()?;
            let obligation = &mut self.obligations[index];
            if self.queries.meets_init(&obligation.cube) {
                return Ok(Some(self.witness(index)));
            }
            let blocked_until = match self.queries.frames.covering(level..=top, &obligation.cube) {
                Some((until, _)) => until,
                None => {
                    obligation.attempts += 1.0;
                    let Some(until) = self.block(level, index)? else {
                        continue;
                    };
                    until
                }
            };
            self.queue.pop();
            self.queue.push((Reverse(blocked_until + 1), depth, index));
            self.obligations[index].attempts *=
                ATTEMPT_DECAY.powi((blocked_until + 1 - level) as i32);
        }
        Ok(None)
    }

    /// Learns a lemma against an obligation and returns its level, or else queues a predecessor.
    fn block(&mut self, level: usize, index: usize) -> Result<Option<usize>, Stopped> {
        let mut cube = self.obligations[index].cube.clone();
        self.queries.sort_by_activity(&mut cube);
        if let Some(core) = self.queries.blocked(level, &cube)? {
            let successor = self.obligations[index].successor;
            let attempts = successor.map_or(0.0, |successor| self.obligations[successor].attempts);
            return self.learn(level, core, Effort::after(attempts)).map(Some);
        }
        let inputs = self.queries.true_inputs();
        let predecessors = self.queries.predecessors(&cube)?;
        self.oblige(level - 1, predecessors, inputs, Some(index));
        Ok(None)
    }

    fn witness(&self, first: usize) -> Witness {
        let path = std::iter::successors(Some(first), |&index| self.obligations[index].successor);
        let mut witness: Witness = path
            .map(|index| self.obligations[index].inputs.clone())
            .collect();
        witness[0].extend(self.queries.true_leaves(&self.obligations[first].cube));
        witness
    }

    /// Moves each lemma as far as it holds. Returns a frame that equals the next, if one does.
    fn push_lemmas(&mut self) -> Result<Option<usize>, Stopped> {
        for level in 1..self.queries.frames.top() {
            let frames = &self.queries.frames;
            let mut lemmas: Vec<_> = frames.frames[level].own.iter().map(|own| own.1).collect();
            lemmas.sort_by_key(|&lemma| frames.cube(lemma).len());
            for lemma in lemmas {
                self.queries.charge()?;
                let frames = &mut self.queries.frames;
                if frames.cube(lemma).is_empty() || frames.is_obstructed(lemma, level) {
                    continue;
                }
                let mut cube = frames.cube(lemma).clone();
                self.queries.sort_by_activity(&mut cube);
                match self.queries.blocked(level + 1, &cube)? {
                    Some(core) if core.len() < cube.len() => {
                        self.queries.add_lemma(level + 1, core)
                    }
                    Some(_) => self.queries.frames.promote(lemma, level),
                    None => {
                        let obstacle = self.queries.obstacle(level);
                        self.queries.frames.lemmas[lemma as usize].obstacle = Some(obstacle);
                    }
                }
            }
            if self.queries.frames.frames[level].own.is_empty() {
                return Ok(Some(level));
            }
        }
        Ok(None)
    }
}
