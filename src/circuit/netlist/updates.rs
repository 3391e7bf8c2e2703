//! Finds the guarded assignments in a transition relation, such as `g -> next(x) = f`.
//!
//! A next value that is merely an input tied down by constraints defeats lifting, which must then
//! keep every latch that a frame condition mentions, and random simulation, which never guesses it.
//!
//! Each subformula gets an *activation*: a condition, free of next values, under which it must
//! hold. New inputs choose among the disjuncts that assign. Every step of the relation has choices
//! that activate only true subformulas, and those assignments then give its next state.

use std::collections::BTreeMap;

use super::Netlist;
use crate::circuit::{Gate, Lit};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reads {
    Present,
    Next,
    /// It holds an equivalence between a next bit and something of the present.
    Copy,
}

pub(super) struct Updates {
    /// By bit: each value that may be assigned, with its activation.
    assignments: BTreeMap<usize, BTreeMap<Lit, Lit>>,
    reads: Vec<Reads>,
    active: BTreeMap<Lit, Lit>,
}

impl Updates {
    /// Takes the assignments to `Next` leaves out of the constraints.
    pub fn extract(netlist: &mut Netlist) -> Self {
        let mut updates = Self {
            assignments: BTreeMap::new(),
            reads: Vec::new(),
            active: netlist
                .constraints
                .drain(..)
                .map(|lit| (lit, Lit::TRUE))
                .collect(),
        };
        for (node, &gate) in netlist.aig.gates().iter().enumerate() {
            let reads = match gate {
                Gate::False | Gate::Now(_) => Reads::Present,
                Gate::Next(_) => Reads::Next,
                _ if updates.as_assignment(netlist, Lit::of(node)).is_some() => Reads::Copy,
                Gate::And(a, b) => updates.reads(a).max(updates.reads(b)),
            };
            updates.reads.push(reads);
        }
        while let Some((lit, activation)) = updates.active.pop_last() {
            if !updates.split(netlist, lit, activation) {
                let constraint = netlist.aig.implies(activation, lit);
                netlist.constraints.push(constraint);
            }
        }
        updates
    }

    pub fn assigns(&self, bit: usize) -> bool {
        self.assignments.contains_key(&bit)
    }

    /// The next value of `bit`. Assignments that are active together must agree.
    pub fn next_value(&self, netlist: &mut Netlist, bit: usize, unassigned: Lit) -> Lit {
        let aig = &mut netlist.aig;
        let (mut value, mut assigned) = (unassigned, Lit::FALSE);
        for (&new, &activation) in self.assignments.get(&bit).into_iter().flatten() {
            let (both, differ) = (aig.and(assigned, activation), aig.xor(value, new));
            netlist.constraints.push(!aig.and(both, differ));
            value = aig.ite(activation, new, value);
            assigned = aig.or(assigned, activation);
        }
        value
    }

    fn reads(&self, lit: Lit) -> Reads {
        self.reads[lit.node()]
    }

    fn as_assignment(&self, netlist: &Netlist, lit: Lit) -> Option<(usize, Lit)> {
        let (left, right) = match netlist.aig.as_ite(lit) {
            Some((condition, then, otherwise)) if then == !otherwise => (condition, then),
            _ => (lit, Lit::TRUE),
        };
        [(left, right), (right, left)]
            .into_iter()
            .find_map(|(target, value)| match netlist.aig.gate(target) {
                Gate::Next(bit) if self.reads(value) == Reads::Present => {
                    Some((bit.index(), value.negated_if(target.is_negated())))
                }
                _ => None,
            })
    }

    fn activate(&mut self, netlist: &mut Netlist, lit: Lit, activation: Lit, guard: Lit) {
        let activation = netlist.aig.and(activation, guard);
        let known = self.active.entry(lit).or_insert(Lit::FALSE);
        *known = netlist.aig.or(*known, activation);
    }

    /// Hands the activation of `lit` to its parts, unless it has to stay a constraint.
    fn split(&mut self, netlist: &mut Netlist, lit: Lit, activation: Lit) -> bool {
        if self.reads(lit) == Reads::Present {
            return false;
        }
        if let Some((bit, value)) = self.as_assignment(netlist, lit) {
            let known = self
                .assignments
                .entry(bit)
                .or_default()
                .entry(value)
                .or_insert(Lit::FALSE);
            *known = netlist.aig.or(*known, activation);
            return true;
        }
        match (netlist.aig.as_ite(lit), netlist.aig.gate(lit)) {
            (Some((condition, then, otherwise)), _) => {
                let is_open = self.reads(condition) != Reads::Present;
                if then == !otherwise || is_open && self.reads(lit) != Reads::Copy {
                    return false;
                }
                let guard = if is_open {
                    netlist.add_input()
                } else {
                    condition
                };
                for (guard, condition, branch) in
                    [(guard, condition, then), (!guard, !condition, otherwise)]
                {
                    self.activate(netlist, branch, activation, guard);
                    if is_open {
                        self.activate(netlist, condition, activation, guard);
                    }
                }
            }
            (None, Gate::And(a, b)) if !lit.is_negated() => {
                self.activate(netlist, a, activation, Lit::TRUE);
                self.activate(netlist, b, activation, Lit::TRUE);
            }
            _ => return self.split_disjunction(netlist, lit, activation),
        }
        true
    }

    fn split_disjunction(&mut self, netlist: &mut Netlist, lit: Lit, activation: Lit) -> bool {
        let (present, open): (Vec<Lit>, Vec<Lit>) = (netlist.aig.conjuncts([!lit]).into_iter())
            .map(|negated| !negated)
            .partition(|&disjunct| self.reads(disjunct) == Reads::Present);
        if open.len() > 1 && self.reads(lit) != Reads::Copy {
            return false;
        }
        let excused = netlist.aig.any(present);
        let activation = netlist.aig.and(activation, !excused);
        // A balanced tree of choices, in which every code picks exactly one disjunct.
        let mut choices = vec![Lit::TRUE];
        while choices.len() < open.len() {
            let input = netlist.add_input();
            for index in 0..choices.len().min(open.len() - choices.len()) {
                choices.push(netlist.aig.and(choices[index], input));
                choices[index] = netlist.aig.and(choices[index], !input);
            }
        }
        for (disjunct, choice) in open.into_iter().zip(choices) {
            self.activate(netlist, disjunct, activation, choice);
        }
        true
    }
}
