//! The trail: unit propagation with two watched literals, and undoing it.

use super::store::{ClauseRef, HEADER, IN_LAYER, Store};
use super::{Assignment, Solver, Value};
use crate::sat::cnf::Literal;

/// The parts of a solver that an assignment changes.
struct Trail<'a> {
    values: &'a mut [Value],
    assignments: &'a mut [Assignment],
    literals: &'a mut Vec<Literal>,
    level: u32,
}

impl Trail<'_> {
    #[inline]
    fn value(&self, literal: Literal) -> Value {
        self.values[literal.0 as usize]
    }

    #[inline]
    fn assign(&mut self, literal: Literal, reason: ClauseRef) {
        self.values[literal.0 as usize] = Value::True;
        self.values[(!literal).0 as usize] = Value::False;
        self.assignments[literal.variable()] = Assignment {
            level: self.level,
            reason,
        };
        self.literals.push(literal);
    }

    /// Visits the clauses of one store that watch a literal that has become false.
    #[inline(always)]
    fn visit(
        &mut self,
        store: &mut Store,
        tag: u32,
        falsified: Literal,
        ticks: &mut u64,
    ) -> Option<ClauseRef> {
        if store.watches[falsified.0 as usize].is_empty() {
            return None;
        }
        let mut watches = std::mem::take(&mut store.watches[falsified.0 as usize]);
        *ticks += watches.len() as u64;
        let (mut index, mut conflict) = (0, None);
        while let Some(watch) = watches.get_mut(index) {
            index += 1;
            let mut value = self.value(watch.blocker);
            if value >= Value::True {
                continue;
            }
            let start = watch.start();
            if !watch.is_binary() {
                *ticks += 2;
                let length = store.arena[start].0 as usize;
                let (watched, rest) = store.arena[start + HEADER..][..length].split_at_mut(2);
                watch.blocker = Literal(watched[0].0 ^ watched[1].0 ^ falsified.0);
                value = self.value(watch.blocker);
                if value >= Value::True {
                    continue;
                }
                if let Some(free) = rest.iter_mut().find(|l| self.value(**l) != Value::False) {
                    (watched[0], watched[1], *free) = (watch.blocker, *free, falsified);
                    index -= 1;
                    store.watches[watched[1].0 as usize].push(watches.swap_remove(index));
                    continue;
                }
            }
            if value == Value::False {
                conflict = Some(start as u32 | tag);
                break;
            }
            self.assign(watch.blocker, start as u32 | tag);
        }
        store.watches[falsified.0 as usize] = watches;
        conflict
    }
}

impl Solver {
    fn split(&mut self) -> (Trail<'_>, &mut [Store; 2]) {
        let trail = Trail {
            values: &mut self.values,
            assignments: &mut self.assignments,
            literals: &mut self.trail,
            level: self.levels.len() as u32,
        };
        (trail, &mut self.stores)
    }

    pub(super) fn assign(&mut self, literal: Literal, reason: ClauseRef) {
        self.split().0.assign(literal, reason);
    }

    /// Returns a clause that has become false, if any has.
    pub(super) fn propagate(&mut self) -> Option<ClauseRef> {
        let (mut done, mut ticks, mut conflict) = (self.propagated, 0, None);
        let (mut trail, [gates, layer]) = self.split();
        while let (None, Some(&literal)) = (conflict, trail.literals.get(done)) {
            done += 1;
            ticks += 4;
            conflict = trail.visit(gates, 0, !literal, &mut ticks);
            if conflict.is_none() {
                conflict = trail.visit(layer, IN_LAYER, !literal, &mut ticks);
            }
        }
        self.propagated = done;
        self.ticks += ticks;
        conflict
    }

    pub(super) fn backtrack(&mut self, level: usize) {
        if let Some(&start) = self.levels.get(level) {
            if level > 0 {
                for literal in &self.trail[start..] {
                    self.order.reopen(literal.variable());
                }
            }
            self.unassign_from(start);
            self.levels.truncate(level);
        }
    }

    pub(super) fn unassign_from(&mut self, start: usize) {
        for literal in self.trail.drain(start..) {
            self.values[2 * literal.variable()..][..2].fill(Value::Open);
            self.phases[literal.variable()] = !literal.is_negated();
        }
        self.propagated = self.propagated.min(start);
    }
}
