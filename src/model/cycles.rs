//! Finds assignments that depend on their own result. The test is syntactic: guards are ignored.
//!
//! NuSMV does not follow `next(b)` into an invariant assignment `b := ..`, and models in use rely
//! on it: their guards keep such a cycle from closing. So that kind is only a warning, unless no
//! guard or connective lies on it.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Assignment, BinaryOp, Expr, ExprId, Model, VarId};
use crate::syntax::{Diagnostic, MOST_ERRORS, Severity, Span, with_stack};

/// The errors and the warnings, given the `next` assignments of each process.
pub fn find_cycles(model: &Model, steps: &[&Step]) -> (Vec<Diagnostic>, Vec<Diagnostic>) {
    let mut initial = Search::new(model, None, Reach::Everything);
    for index in 0..model.variables.len() {
        initial.variable(VarId(index as u32));
    }
    if !initial.cycles.is_empty() {
        return (initial.cycles, Vec::new());
    }
    let search = |reach| {
        let cycles = steps.iter().flat_map(|&step| {
            let mut search = Search::new(model, Some(step), reach);
            step.keys().for_each(|&id| search.variable(id));
            search.cycles
        });
        cycles.collect::<Vec<_>>()
    };
    let mut all = search(Reach::Everything);
    if all.is_empty() {
        return Default::default();
    }
    let mut errors = search(Reach::NextOnly);
    if errors.is_empty() {
        errors = search(Reach::Unguarded);
    }
    for cycle in &mut all {
        cycle.severity = Severity::Warning;
        cycle.notes[1] = "the cycle is read as a system of equations; a state where it has no solution is a deadlock".to_owned();
    }
    (errors, all)
}

/// Which dependencies a search follows.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    Everything,
    /// Not those of invariant assignments.
    NextOnly,
    /// Not those under an operator that may ignore an operand.
    Unguarded,
}

/// The `next` assignments of one process, in the order written.
pub type Step = IndexMap<VarId, Assignment, FxBuildHasher>;

/// A depth-first search through the values that variables have in one state.
struct Search<'a> {
    model: &'a Model,
    /// None for the initial state.
    step: Option<&'a Step>,
    reach: Reach,
    /// Each expression that has been met, with whether the state sought is its present, and
    /// the length of `path` then. The length is dropped when the expression is finished.
    met: FxHashMap<(ExprId, bool), Option<usize>>,
    path: Vec<(VarId, Span)>,
    cycles: Vec<Diagnostic>,
}

impl<'a> Search<'a> {
    fn new(model: &'a Model, step: Option<&'a Step>, reach: Reach) -> Self {
        Self {
            model,
            step,
            reach,
            met: FxHashMap::default(),
            path: Vec::new(),
            cycles: Vec::new(),
        }
    }

    fn variable(&mut self, id: VarId) {
        let variable = &self.model.variables[id.index()];
        let (assignment, is_present) = match (variable.always, self.step) {
            (Some(_), _) if self.reach == Reach::NextOnly => return,
            (Some(always), _) => (Some(always), true),
            (None, Some(step)) => (step.get(&id).copied(), false),
            (None, None) => (variable.init, true),
        };
        if let Some(Assignment { value, span }) = assignment {
            self.path.push((id, span));
            self.expression(value, is_present);
            self.path.pop();
        }
    }

    fn expression(&mut self, id: ExprId, is_present: bool) {
        let reads = self.model.exprs.reads(id);
        if !(if is_present { reads.state } else { reads.next }) {
            return;
        }
        match self.met.get(&(id, is_present)) {
            Some(&Some(start)) => return self.report(start),
            Some(None) => return,
            None => self.met.insert((id, is_present), Some(self.path.len())),
        };
        with_stack(|| match self.model.exprs[id] {
            Expr::Variable(variable) | Expr::Next(variable) => self.variable(variable),
            Expr::If(..)
            | Expr::Binary(
                BinaryOp::And | BinaryOp::Or | BinaryOp::Implies | BinaryOp::Union,
                ..,
            ) if self.reach == Reach::Unguarded => {}
            ref expr => expr
                .operands()
                .for_each(|operand| self.expression(operand, is_present)),
        });
        self.met.insert((id, is_present), None);
    }

    fn report(&mut self, start: usize) {
        const MOST_PLACES: usize = 4;
        if self.cycles.len() > MOST_ERRORS {
            return;
        }
        let mut cycle = self.path[start..].to_vec();
        let earliest = (0..cycle.len()).min_by_key(|&position| cycle[position].1.start);
        cycle.rotate_left(earliest.unwrap_or(0));
        let name = |&(id, _): &(VarId, Span)| {
            let variable = &self.model.variables[id.index()];
            match (self.step, variable.always) {
                (Some(_), _) => format!("next({})", variable.name),
                (None, None) => format!("init({})", variable.name),
                (None, Some(_)) => variable.name.clone(),
            }
        };
        let mut error = Diagnostic::error(format!("`{}` depends on itself", name(&cycle[0])))
            .note(spell_cycle(&cycle, name))
            .note("guards do not break a cycle; state such a relation in INIT, INVAR or TRANS");
        for &(_, span) in cycle.iter().take(MOST_PLACES) {
            error = error.at(span, "");
        }
        self.cycles.push(error);
    }
}

/// `a -> b -> a`, with the middle of a long cycle left out.
pub fn spell_cycle<T>(cycle: &[T], name: impl Fn(&T) -> String) -> String {
    const MOST_SHOWN: usize = 12;
    let mut names: Vec<String> = cycle.iter().take(MOST_SHOWN).map(&name).collect();
    if cycle.len() > MOST_SHOWN {
        names.push(format!("({} more)", cycle.len() - MOST_SHOWN));
    }
    names.push(name(&cycle[0]));
    format!("each reads the next: {}", names.join(" -> "))
}
