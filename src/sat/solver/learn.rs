//! Conflict analysis: minimised first-UIP clauses, and the assumptions behind a refutation.

use super::store::{ClauseRef, IN_LAYER, PERMANENT, Store};
use super::{Assignment, DECIDED, LAYER, Solver, TEMPORARY};
use crate::sat::cnf::Literal;

const MINIMISE_DEPTH: u32 = 30;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mark {
    None,
    /// It is in the clause, or follows from literals that are.
    Implied,
    Independent,
}

#[derive(Default)]
pub struct Analysis {
    marks: Vec<Mark>,
    marked: Vec<u32>,
    clause: Vec<Literal>,
    pub core: Vec<Literal>,
}

fn literals(stores: &[Store; 2], clause: ClauseRef) -> &[Literal] {
    stores[usize::from(clause & IN_LAYER != 0)].literals((clause & !IN_LAYER) as usize)
}

impl Analysis {
    pub fn add_variable(&mut self) {
        self.marks.push(Mark::None);
    }

    /// Whether the variable is newly marked. Those of level 0 never are.
    #[inline]
    fn mark(&mut self, variable: usize, assignments: &[Assignment]) -> bool {
        let is_new = self.marks[variable] == Mark::None && assignments[variable].level > 0;
        if is_new {
            self.marks[variable] = Mark::Implied;
            self.marked.push(variable as u32);
        }
        is_new
    }

    fn unmark(&mut self) {
        for variable in self.marked.drain(..) {
            self.marks[variable as usize] = Mark::None;
        }
    }

    fn is_redundant(
        &mut self,
        variable: usize,
        depth: u32,
        stores: &[Store; 2],
        assignments: &[Assignment],
    ) -> bool {
        let reason = assignments[variable].reason;
        if reason == DECIDED || depth == MINIMISE_DEPTH {
            return false;
        }
        literals(stores, reason).iter().all(|literal| {
            let cause = literal.variable();
            if cause == variable || assignments[cause].level == 0 {
                return true;
            }
            if self.marks[cause] == Mark::None {
                self.marks[cause] = match self.is_redundant(cause, depth + 1, stores, assignments) {
                    true => Mark::Implied,
                    false => Mark::Independent,
                };
                self.marked.push(cause as u32);
            }
            self.marks[cause] == Mark::Implied
        })
    }
}

impl Solver {
    /// Learns a clause from a conflict above level 1, jumps back and asserts it.
    pub(super) fn learn(&mut self, conflict: ClauseRef) {
        let now = self.conflicts.min(u64::from(PERMANENT - 1)) as u32;
        let mut clause = self.first_implication_point(conflict, now);
        self.order.bump(&mut self.analysis.marked);
        let asserted = clause[0];
        clause.retain(|&literal| {
            literal == asserted
                || !(self.analysis).is_redundant(
                    literal.variable(),
                    0,
                    &self.stores,
                    &self.assignments,
                )
        });
        self.ticks += 6 * self.analysis.marked.len() as u64;
        self.analysis.unmark();
        let level = |literal: Literal| self.assignments[literal.variable()].level as usize;
        if let Some(second) = (1..clause.len()).max_by_key(|&index| level(clause[index])) {
            clause.swap(1, second);
            self.backtrack(level(clause[1]));
            let start = self.stores[LAYER].attach(&clause, now);
            if clause.contains(&!TEMPORARY) {
                self.temporaries.push(start);
            }
            self.assign(asserted, start as u32 | IN_LAYER);
        } else {
            self.backtrack(1);
            self.stores[LAYER].units.push(asserted);
            self.assign(asserted, DECIDED);
            self.assignments[asserted.variable()].level = 0;
        }
        self.analysis.clause = clause;
    }

    fn first_implication_point(&mut self, conflict: ClauseRef, now: u32) -> Vec<Literal> {
        let mut clause = std::mem::take(&mut self.analysis.clause);
        clause.clear();
        clause.push(Literal::FALSE);
        let (mut reason, mut open, mut place) = (conflict, 0, self.trail.len());
        loop {
            if reason & IN_LAYER != 0 {
                self.stores[LAYER].touch((reason & !IN_LAYER) as usize, now);
            }
            for &literal in literals(&self.stores, reason) {
                if self.analysis.mark(literal.variable(), &self.assignments) {
                    if self.assignments[literal.variable()].level as usize == self.levels.len() {
                        open += 1;
                    } else {
                        clause.push(literal);
                    }
                }
            }
            place -= 1;
            while self.analysis.marks[self.trail[place].variable()] == Mark::None {
                place -= 1;
            }
            open -= 1;
            if open == 0 {
                clause[0] = !self.trail[place];
                return clause;
            }
            reason = self.assignments[self.trail[place].variable()].reason;
        }
    }

    pub(super) fn explain_conflict(&mut self, conflict: ClauseRef) {
        for literal in literals(&self.stores, conflict) {
            self.analysis.mark(literal.variable(), &self.assignments);
        }
        self.collect_core();
    }

    pub(super) fn explain_false_assumption(&mut self, assumption: Literal) {
        self.analysis.core.push(assumption);
        self.analysis.mark(assumption.variable(), &self.assignments);
        self.collect_core();
    }

    /// Follows the marked variables back to assumptions.
    fn collect_core(&mut self) {
        let mut done = 0;
        while let Some(&variable) = self.analysis.marked.get(done) {
            done += 1;
            let positive = Literal::of(variable as usize);
            match self.assignments[variable as usize].reason {
                DECIDED => {
                    let assumed = positive.negated_if(self.value(positive) == Some(false));
                    self.analysis.core.push(assumed);
                }
                reason => {
                    for literal in literals(&self.stores, reason) {
                        self.analysis.mark(literal.variable(), &self.assignments);
                    }
                }
            }
        }
        self.ticks += 3 * done as u64;
        self.analysis.unmark();
    }
}
