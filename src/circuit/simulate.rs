//! Extends a run of a cone to the whole system, by computing the words that the cone dropped.

use rustc_hash::FxHashMap;

use super::{BitId, Gate, Lit, Run, System, Update};
use crate::budget::{Budget, Stopped};

const LONGEST_TRACE_IN_BITS: usize = 1 << 28;

pub struct Simulator<'a> {
    system: &'a System,
    /// The bits that the given run decides, in its order.
    given: &'a [BitId],
    /// The nodes to evaluate, each after those it reads, with the two literals that it conjoins.
    schedule: Vec<(usize, Lit, Lit)>,
    values: Vec<bool>,
}

impl<'a> Simulator<'a> {
    /// Bits that are not `given` must be subject to no constraint. Of those, inputs stay at zero
    /// and free bits keep their value.
    pub fn new(system: &'a System, given: &'a [BitId]) -> Self {
        let mut done = vec![false; system.aig.gates().len()];
        given
            .iter()
            .for_each(|bit| done[system.bits[bit.index()].next.node()] = true);
        let mut schedule = Vec::new();
        let mut pending: Vec<(Lit, bool)> =
            system.bits.iter().map(|bit| (bit.next, false)).collect();
        while let Some((lit, operands_done)) = pending.pop() {
            let (a, b) = match system.aig.gate(lit) {
                _ if done[lit.node()] => continue,
                Gate::And(a, b) => (a, b),
                Gate::Next(bit) => match system.bits[bit.index()] {
                    super::Bit {
                        update: Update::Function(function),
                        ..
                    } => (function, Lit::TRUE),
                    free => (free.now, Lit::TRUE),
                },
                Gate::Now(_) | Gate::False => continue,
            };
            if operands_done {
                done[lit.node()] = true;
                schedule.push((lit.node(), a, b));
            } else {
                pending.extend([(lit, true), (a, false), (b, false)]);
            }
        }
        Self {
            system,
            given,
            schedule,
            values: vec![false; done.len()],
        }
    }

    /// The run that starts at `first`, which agrees with the start of `run`, and follows `run`. A lasso
    /// goes round until the other words repeat too, for at most `longest` steps.
    pub fn follow(
        &mut self,
        first: Vec<bool>,
        run: &Run,
        longest: usize,
        budget: &Budget,
    ) -> Result<Run, Stopped> {
        let mut steps = vec![first];
        let last = run.steps.len() - 1;
        let mut at_loop_start = FxHashMap::default();
        let mut position = 0;
        loop {
            let present = steps.last().expect("the first step");
            if run.loop_start == Some(position)
                && let Some(earlier) = at_loop_start.insert(present.clone(), steps.len() - 1)
            {
                return Ok(Run {
                    steps,
                    loop_start: Some(earlier),
                });
            }
            if position == last {
                return Ok(Run {
                    steps,
                    loop_start: None,
                });
            }
            if steps.len() > run.steps.len()
                && (steps.len() > longest || steps.len() * present.len() > LONGEST_TRACE_IN_BITS)
            {
                return Err(Stopped::Bound);
            }
            budget.spend(1 + (self.schedule.len() + present.len()) as u64 / 500)?;
            position = run
                .loop_start
                .filter(|_| position + 1 == last)
                .unwrap_or(position + 1);
            steps.push(self.step(present, &run.steps[position]));
        }
    }

    fn step(&mut self, present: &[bool], given_next: &[bool]) -> Vec<bool> {
        let bits = &self.system.bits;
        for (bit, &value) in bits.iter().zip(present) {
            self.values[bit.now.node()] = value;
        }
        for (bit, &value) in self.given.iter().zip(given_next) {
            self.values[bits[bit.index()].next.node()] = value;
        }
        // Inputs have the constant as their next value.
        self.values[0] = false;
        for &(node, a, b) in &self.schedule {
            self.values[node] = a.value_in(&self.values) & b.value_in(&self.values);
        }
        let mut next: Vec<bool> = bits
            .iter()
            .map(|bit| bit.next.value_in(&self.values))
            .collect();
        for (bit, &value) in self.given.iter().zip(given_next) {
            next[bit.index()] = value;
        }
        next
    }
}
