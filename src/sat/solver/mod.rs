//! A clause-learning solver for many small queries about one circuit.
//!
//! The idea of deciding only within a query's cone is from GipSAT (Su et al., CAV 2025). Gates
//! are total functions, so a solution for a cone extends to the whole circuit, provided that every
//! other clause lies within the cone, which [`Solver::pin`] sees to. Variables outside are *absent*,
//! and a clause with an absent literal counts as satisfied.
//!
//! The gates are stored once. Other clauses, and all that is learnt, belong to one of many *layers*,
//! of which one is in force at a time. All assumptions share decision level 1.

mod learn;
mod order;
mod propagate;
mod store;

use order::Order;
use store::{ClauseRef, PERMANENT, Store};

use super::cnf::{Literal, Sink};
use crate::budget::{Budget, Stopped};

/// What a literal is. `True` and `Absent` are adjacent, as propagation treats them alike.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Value {
    False,
    Open,
    True,
    Absent,
}

#[derive(Clone, Copy)]
struct Assignment {
    level: u32,
    reason: ClauseRef,
}

const DECIDED: ClauseRef = u32::MAX;
/// Assumed in every query. Its negation is in the temporary clause and all that is learnt from it.
const TEMPORARY: Literal = Literal(2);
const GATES: usize = 0;
const LAYER: usize = 1;

const LEARNT_CLAUSES: usize = 1000;
const RESTART_INTERVAL: u64 = 100;
/// A tick is about the cost of looking at one watch.
const TICKS_PER_UNIT: u64 = 300;

pub struct Solver {
    stores: [Store; 2],
    /// The layers that are not in force.
    layers: Vec<Store>,
    layer: usize,
    /// By variable: those that its definition reads.
    operands: Vec<Vec<u32>>,
    values: Vec<Value>,
    assignments: Vec<Assignment>,
    phases: Vec<bool>,
    order: Order,
    /// The variables that are present, the pinned ones first.
    cone: Vec<u32>,
    pinned: usize,
    trail: Vec<Literal>,
    /// Where on the trail each level after 0 starts.
    levels: Vec<usize>,
    propagated: usize,
    /// How many of the layer's units are on the trail at level 0, or `None` if they conflict.
    units_set: Option<usize>,
    temporaries: Vec<usize>,
    analysis: learn::Analysis,
    conflicts: u64,
    ticks: u64,
    budget: Budget,
}

impl Sink for Solver {
    fn add_variable(&mut self) -> Literal {
        self.operands.push(Vec::new());
        self.values.extend([Value::Absent; 2]);
        self.assignments.push(Assignment {
            level: 0,
            reason: DECIDED,
        });
        self.phases.push(false);
        self.order.add_variable();
        self.analysis.add_variable();
        for store in &mut self.stores {
            store.watches.resize_with(self.values.len(), Vec::new);
        }
        Literal::of(self.phases.len() - 1)
    }

    fn define(&mut self, clause: &[Literal]) {
        let operands = &mut self.operands[clause[0].variable()];
        for variable in clause[1..].iter().map(|literal| literal.variable() as u32) {
            if !operands.contains(&variable) {
                operands.push(variable);
            }
        }
        self.stores[GATES].attach(clause, PERMANENT);
    }
}

impl Solver {
    pub fn new(budget: &Budget) -> Self {
        let mut solver = Self {
            stores: Default::default(),
            layers: vec![Store::default()],
            layer: 0,
            operands: Vec::new(),
            values: Vec::new(),
            assignments: Vec::new(),
            phases: Vec::new(),
            order: Order::default(),
            cone: Vec::new(),
            pinned: 0,
            trail: Vec::new(),
            levels: Vec::new(),
            propagated: 0,
            units_set: Some(0),
            temporaries: Vec::new(),
            analysis: learn::Analysis::default(),
            conflicts: 0,
            ticks: 0,
            budget: budget.clone(),
        };
        solver.add_variable();
        solver.add_variable();
        solver.values[..2].copy_from_slice(&[Value::False, Value::True]);
        solver.pin(&[TEMPORARY]);
        solver
    }

    pub fn variables(&self) -> usize {
        self.phases.len()
    }

    /// Puts a layer in force. It starts empty.
    pub fn enter(&mut self, layer: usize) {
        if layer != self.layer {
            self.unassign_all();
            if self.layers.len() <= layer {
                self.layers.resize_with(layer + 1, Store::default);
            }
            std::mem::swap(&mut self.stores[LAYER], &mut self.layers[self.layer]);
            std::mem::swap(&mut self.stores[LAYER], &mut self.layers[layer]);
            self.stores[LAYER]
                .watches
                .resize_with(self.values.len(), Vec::new);
            self.layer = layer;
        }
    }

    /// Empties the layer in force.
    pub fn clear_layer(&mut self) {
        self.unassign_all();
        let layer = &mut self.stores[LAYER];
        layer.arena.clear();
        layer.units.clear();
        layer.reduce(0);
        self.ticks += self.values.len() as u64 / 4;
    }

    /// Adds a clause of one or more distinct literals to the layer in force. They must be pinned,
    /// unless the clause follows from the others.
    pub fn add_clause(&mut self, clause: &[Literal]) {
        self.unassign_all();
        self.ticks += 10;
        match clause {
            [unit] => self.stores[LAYER].units.push(*unit),
            _ => drop(self.stores[LAYER].attach(clause, PERMANENT)),
        }
    }

    /// Makes the cones of `roots` a part of every query, and ends the focus.
    pub fn pin(&mut self, roots: &[Literal]) {
        self.focus(roots);
        self.pinned = self.cone.len();
    }

    /// Limits the next queries to what is pinned and the cones of `roots`.
    pub fn focus(&mut self, roots: &[Literal]) {
        self.unassign_all();
        for variable in self.cone.drain(self.pinned..) {
            self.values[2 * variable as usize..][..2].fill(Value::Absent);
        }
        let mut admit = |variable: u32, cone: &mut Vec<u32>| {
            let values = &mut self.values[2 * variable as usize..][..2];
            if values[0] == Value::Absent {
                values.fill(Value::Open);
                cone.push(variable);
            }
        };
        for root in roots {
            admit(root.variable() as u32, &mut self.cone);
        }
        let mut done = self.pinned;
        while let Some(&variable) = self.cone.get(done) {
            for &operand in &self.operands[variable as usize] {
                admit(operand, &mut self.cone);
            }
            done += 1;
        }
        self.ticks += 3 * (done - self.pinned) as u64;
    }

    /// Decides `literal` next, unless a conflict says otherwise.
    pub fn prefer(&mut self, literal: Literal) {
        self.backtrack(0);
        self.phases[literal.variable()] = !literal.is_negated();
        self.order.bump_one(literal.variable());
    }

    /// Whether the assumptions can hold with one of `clause`, if that is given. All of them must
    /// be in focus. Assumptions that come earlier are likelier to be [`Solver::needed`].
    pub fn solve(
        &mut self,
        assumptions: &[Literal],
        clause: Option<&[Literal]>,
    ) -> Result<bool, Stopped> {
        let mut patience = LEARNT_CLAUSES;
        loop {
            if let Some(answer) = self.attempt(assumptions, clause, patience as u64)? {
                return Ok(answer);
            }
            patience += patience / 2;
        }
    }

    /// Like [`Solver::solve`], but gives up after so many conflicts.
    pub fn attempt(
        &mut self,
        assumptions: &[Literal],
        clause: Option<&[Literal]>,
        conflicts: u64,
    ) -> Result<Option<bool>, Stopped> {
        self.charge(20)?;
        self.drop_temporaries();
        self.analysis.core.clear();
        let keep = LEARNT_CLAUSES.max(conflicts as usize) / 2;
        let layer = &self.stores[LAYER];
        if layer.learnt > 2 * keep || layer.garbage > layer.arena.len() / 2 + self.values.len() {
            self.ticks += (layer.arena.len() + self.values.len()) as u64 / 2;
            self.unassign_all();
            self.stores[LAYER].reduce(keep);
        }
        if self.set_units() && self.assume(assumptions, clause) {
            return self.search(self.conflicts + conflicts);
        }
        Ok(Some(false))
    }

    /// A literal's value in the solution just found, unless it is out of focus.
    #[inline]
    pub fn value(&self, literal: Literal) -> Option<bool> {
        let value = self.values[literal.0 as usize];
        (value != Value::Absent).then_some(value == Value::True)
    }

    /// The assumptions that the refutation just found rests on.
    pub fn needed(&self) -> &[Literal] {
        &self.analysis.core
    }

    /// Counts work, in ticks, and reports it to the budget now and then.
    pub fn charge(&mut self, ticks: u64) -> Result<(), Stopped> {
        self.ticks += ticks;
        if self.ticks < 100 * TICKS_PER_UNIT {
            return Ok(());
        }
        self.budget
            .spend(std::mem::take(&mut self.ticks) / TICKS_PER_UNIT)
    }

    fn drop_temporaries(&mut self) {
        self.backtrack(0);
        while let Some(start) = self.temporaries.pop() {
            self.stores[LAYER].detach(start);
        }
    }

    fn unassign_all(&mut self) {
        self.drop_temporaries();
        self.unassign_from(0);
        self.units_set = Some(0);
    }

    fn set_units(&mut self) -> bool {
        let Some(done) = self.units_set.take() else {
            return false;
        };
        for index in done..self.stores[LAYER].units.len() {
            let unit = self.stores[LAYER].units[index];
            match self.values[unit.0 as usize] {
                Value::False => return false,
                Value::Open => self.assign(unit, DECIDED),
                Value::True | Value::Absent => {}
            }
        }
        self.units_set = (self.propagate().is_none()).then_some(self.stores[LAYER].units.len());
        self.units_set.is_some()
    }

    /// Sets up level 1, unless propagation alone refutes the query.
    fn assume(&mut self, assumptions: &[Literal], clause: Option<&[Literal]>) -> bool {
        if let Some(clause) = clause {
            let possible = |literal: &Literal| self.values[literal.0 as usize] != Value::False;
            let mut clause: Vec<Literal> = clause.iter().copied().filter(possible).collect();
            if clause.is_empty() {
                return false;
            }
            clause.push(!TEMPORARY);
            self.temporaries
                .push(self.stores[LAYER].attach(&clause, PERMANENT));
        }
        self.levels.push(self.trail.len());
        for &literal in [TEMPORARY].iter().chain(assumptions) {
            match self.values[literal.0 as usize] {
                Value::False => {
                    self.explain_false_assumption(literal);
                    return false;
                }
                Value::Open => self.assign(literal, DECIDED),
                Value::True | Value::Absent => continue,
            }
            if let Some(conflict) = self.propagate() {
                self.explain_conflict(conflict);
                return false;
            }
        }
        true
    }

    fn search(&mut self, give_up: u64) -> Result<Option<bool>, Stopped> {
        let mut restart = self.conflicts + RESTART_INTERVAL;
        self.order.rewind();
        loop {
            if let Some(conflict) = self.propagate() {
                if self.levels.len() == 1 {
                    self.explain_conflict(conflict);
                    return Ok(Some(false));
                }
                self.conflicts += 1;
                self.learn(conflict);
                self.charge(40)?;
            } else if self.trail.len() == self.cone.len() {
                return Ok(Some(true));
            } else if self.conflicts >= give_up {
                return Ok(None);
            } else if self.conflicts >= restart {
                restart = self.conflicts + RESTART_INTERVAL;
                self.backtrack(1);
            } else {
                let is_open = |variable: usize| self.values[2 * variable] == Value::Open;
                let variable = self.order.next(is_open, &mut self.ticks);
                let variable = variable.expect("some variable of the cone is not on the trail");
                self.levels.push(self.trail.len());
                self.assign(
                    Literal::of(variable).negated_if(!self.phases[variable]),
                    DECIDED,
                );
            }
        }
    }
}
