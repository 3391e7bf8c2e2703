//! Judges a counterexample with the plain evaluator, trusting nothing that produced it.

use std::fmt;

use super::{Timeline, Trace};
use crate::model::{Claim, Constraint, Domain, Evaluator, Model, Role, Value, Variable};

/// Why a trace is not the counterexample that it should be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch {
    /// The entry of the trace at fault, from 0.
    pub step: usize,
    pub reason: String,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "at state {}, {}", self.step + 1, self.reason)
    }
}

impl std::error::Error for Mismatch {}

/// Checks that `trace` is a run of the model, fair if it is a lasso, that breaks `claim`. One
/// path cannot refute a CTL formula in general, so there any such run passes.
pub fn replay(model: &Model, trace: &Trace, claim: &Claim) -> Result<(), Mismatch> {
    check_run(model, trace)?;
    let last = trace.steps.len() - 1;
    match claim {
        Claim::Invariant(condition, reads) => {
            let on_step = reads.input || reads.next;
            require(!on_step || last > 0, 0, || "the trace has no step".into())?;
            let at = last - usize::from(on_step);
            let mut evaluator = Evaluator::new(&model.exprs, [*condition]);
            evaluator.run(&trace.steps[at], &trace.steps[last]);
            require(evaluator.truth(*condition) == Some(false), at, || {
                "the invariant is not false".into()
            })
        }
        Claim::Ltl(formula) => {
            require(trace.loop_start.is_some(), last, || {
                "the trace ends without a loop".into()
            })?;
            let timeline = Timeline::new(model, trace, formula);
            let broken = timeline.is_some_and(|timeline| !timeline.holds(formula.root(), 0));
            require(broken, 0, || "the formula is not false".into())
        }
        Claim::Ctl(_) | Claim::Compute(..) => Ok(()),
    }
}

/// Checks that `trace` is a run of the model, and that it closes and is fair if it is a lasso.
pub fn check_run(model: &Model, trace: &Trace) -> Result<(), Mismatch> {
    require(!trace.steps.is_empty(), 0, || "the trace is empty".into())?;
    check_domains(model, trace)?;
    check_states(model, trace)?;
    check_steps(model, trace)?;
    match trace.loop_start {
        Some(start) => check_loop(model, trace, start),
        None => Ok(()),
    }
}

fn require(holds: bool, step: usize, reason: impl FnOnce() -> String) -> Result<(), Mismatch> {
    if holds {
        return Ok(());
    }
    let reason = reason();
    Err(Mismatch { step, reason })
}

/// Requires `test` of each variable and its index; `fault` completes a sentence about it.
fn require_of_variables(
    model: &Model,
    step: usize,
    fault: &str,
    test: impl Fn(usize, &Variable) -> bool,
) -> Result<(), Mismatch> {
    let mut variables = model.variables.iter().enumerate();
    variables.try_for_each(|(index, variable)| {
        require(test(index, variable), step, || {
            format!("{} {fault}", variable.name)
        })
    })
}

fn require_all(
    evaluator: &Evaluator,
    step: usize,
    keyword: &str,
    constraints: &[Constraint],
) -> Result<(), Mismatch> {
    constraints.iter().zip(1..).try_for_each(|(each, number)| {
        require(evaluator.holds(each.condition), step, || {
            format!("conjunct {number} of {keyword} does not hold")
        })
    })
}

fn is_of_type(value: &Value, domain: &Domain) -> bool {
    match (domain, value) {
        (Domain::Bool, Value::Bool(_)) => true,
        (Domain::Range(low, high), Value::Int(number)) => (low..=high).contains(&number),
        (Domain::Enum(values), _) => values.contains(value),
        (Domain::Word(ty), Value::Word(word)) => {
            word.ty == *ty && word.bits.bits() <= ty.width.into()
        }
        _ => false,
    }
}

fn check_domains(model: &Model, trace: &Trace) -> Result<(), Mismatch> {
    for (step, values) in trace.steps.iter().enumerate() {
        require(values.len() == model.variables.len(), step, || {
            "the values do not match the variables".into()
        })?;
        let is_last = step + 1 == trace.steps.len();
        require_of_variables(model, step, "is outside its type", |index, variable| {
            (is_last && variable.role == Role::Input)
                || is_of_type(&values[index], &variable.domain)
        })?;
    }
    Ok(())
}

fn check_states(model: &Model, trace: &Trace) -> Result<(), Mismatch> {
    let assignments = model.variables.iter().flat_map(|v| [v.init, v.always]);
    let conditions = model.init.iter().chain(&model.invar).map(|c| c.condition);
    let roots = assignments.flatten().map(|a| a.value).chain(conditions);
    let mut evaluator = Evaluator::new(&model.exprs, roots);
    for (step, state) in trace.steps.iter().enumerate() {
        evaluator.run(state, state);
        require_of_variables(model, step, "breaks its assignment", |index, variable| {
            let assignment = variable.always.or(variable.init.filter(|_| step == 0));
            assignment.is_none_or(|a| evaluator.admits(a.value, &state[index]))
        })?;
        require_all(&evaluator, step, "INVAR", &model.invar)?;
        if step == 0 {
            require_all(&evaluator, step, "INIT", &model.init)?;
        }
    }
    Ok(())
}

fn check_steps(model: &Model, trace: &Trace) -> Result<(), Mismatch> {
    let assigned = model.variables.iter().filter_map(|v| Some(v.next?.value));
    let roots = assigned.chain(model.trans.iter().map(|c| c.condition));
    let mut evaluator = Evaluator::new(&model.exprs, roots);
    for (step, pair) in trace.steps.windows(2).enumerate() {
        let (now, next) = (&pair[0], &pair[1]);
        evaluator.run(now, next);
        require_of_variables(model, step, "cannot take its next value", |index, v| {
            (v.role != Role::Frozen || now[index] == next[index])
                && v.next
                    .is_none_or(|a| evaluator.admits(a.value, &next[index]))
        })?;
        require_all(&evaluator, step, "TRANS", &model.trans)?;
    }
    Ok(())
}

fn check_loop(model: &Model, trace: &Trace, start: usize) -> Result<(), Mismatch> {
    let last = trace.steps.len() - 1;
    require(start < last, last, || "the loop has no step".into())?;
    require_of_variables(model, last, "does not close the loop", |index, variable| {
        variable.role == Role::Input || trace.steps[start][index] == trace.steps[last][index]
    })?;
    let pairs = model.compassion.iter().flat_map(|(p, q)| [p, q]);
    let conditions: Vec<_> = model.justice.iter().chain(pairs).collect();
    let mut evaluator = Evaluator::new(&model.exprs, conditions.iter().map(|c| c.condition));
    let mut met = vec![false; conditions.len()];
    for pair in trace.steps[start..].windows(2) {
        evaluator.run(&pair[0], &pair[1]);
        for (met, constraint) in met.iter_mut().zip(&conditions) {
            *met |= evaluator.holds(constraint.condition);
        }
    }
    let (justice, compassion) = met.split_at(model.justice.len());
    let fair = justice.iter().all(|met| *met) && compassion.chunks(2).all(|met| !met[0] || met[1]);
    require(fair, start, || "the loop is not fair".into())
}
