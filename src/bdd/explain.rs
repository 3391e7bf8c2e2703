//! Counterexamples for CTL: one path that shows as much of the reason as a path can.

use super::ctl::{Labelling, Quest};
use super::cudd::Bdd;
use super::walk::Walk;
use crate::budget::Stopped;
use crate::formula::{Connective, Node, NodeId, Window};

impl Labelling<'_> {
    /// Extends the walk to show why a subformula has this `truth` in its last state.
    pub fn explain(&mut self, walk: &mut Walk, id: NodeId, truth: bool) -> Result<(), Stopped> {
        let length = walk.states.len();
        let mut pending = vec![(id, truth)];
        // Of the operands of a connective, only the first that yields a path is explained.
        while walk.states.len() == length
            && let Some((id, truth)) = pending.pop()
        {
            match self.formula[id] {
                Node::Not(p) => pending.push((p, !truth)),
                Node::Connect(connective, p, q) => {
                    let here = self.machine.end_of(walk)?;
                    for (operand, negated) in [(q, false), (p, connective == Connective::Implies)] {
                        let holds = here.implies(&self.states(operand, true)?);
                        let is_monotone = matches!(
                            connective,
                            Connective::And | Connective::Or | Connective::Implies
                        );
                        if !is_monotone || (holds != negated) == truth {
                            pending.push((operand, holds));
                        }
                    }
                }
                _ => {
                    let needed = super::stack_needed(self.machine.manager());
                    stacker::maybe_grow(needed, 4 * needed, || self.follow_quest(walk, id, truth))?;
                }
            }
        }
        Ok(())
    }

    fn follow_quest(&mut self, walk: &mut Walk, id: NodeId, truth: bool) -> Result<(), Stopped> {
        let Some((quest, _)) = self.quest(id)?.filter(|(_, shown)| *shown == truth) else {
            return Ok(());
        };
        let machine = self.machine;
        match &quest {
            Quest::Next(p) => machine.step_to(walk, p)?,
            Quest::Until(p, q) => drop(machine.walk_to(walk, q, p)?),
            Quest::BoundedUntil(window, p, q) => self.walk_window(walk, *window, p, q, false)?,
            Quest::BoundedRelease(window, p, q) => {
                return self.walk_window(walk, *window, p, q, true);
            }
            Quest::Release(p, q) if machine.walk_to(walk, &p.and(q)?, q)? => return Ok(()),
            Quest::Globally(q) | Quest::Release(_, q) => {
                let within = self.ctl.solve(machine, &Quest::Globally(q.clone()))?;
                return machine.walk_for_ever(walk, &within);
            }
        }
        match self.formula[id] {
            Node::Next(_, goal)
            | Node::Finally(.., goal)
            | Node::Globally(.., goal)
            | Node::Until(.., goal) => self.explain(walk, goal, truth),
            _ => Ok(()),
        }
    }

    fn walk_window(
        &self,
        walk: &mut Walk,
        window: Window,
        p: &Bdd,
        q: &Bdd,
        release: bool,
    ) -> Result<(), Stopped> {
        let stages = self.ctl.stages(self.machine, window, p, q, release)?;
        for step in 0..window.last {
            let here = self.machine.end_of(walk)?;
            if if release {
                here.implies(p)
            } else {
                step >= window.first && here.implies(q)
            } {
                break;
            }
            self.machine.step_to(walk, stages.at(step + 1))?;
        }
        Ok(())
    }
}
