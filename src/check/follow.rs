//! Filling in the values that a trace leaves out.

use super::{CheckError, Checker, Options, Verdict};
use crate::model::{Ending, Model};
use crate::trace::PartialTrace;

/// Looks for a run of the model that has every value of `partial` and ends as asked. Such a run
/// is the counterexample of the verdict.
pub fn complete_trace(
    model: &Model,
    partial: &PartialTrace,
    ending: &Ending,
    options: &Options,
) -> Result<Verdict, CheckError> {
    let options = Options {
        traces: true,
        ..options.clone()
    };
    let checker = Checker::new(model.following(&partial.steps, ending), options);
    let mut checker = checker.map_err(|rejection| CheckError::Property(rejection.diagnostics))?;
    let mut verdict = checker.check(0)?.verdict;
    if let Verdict::Fails(Some(trace)) = &mut verdict {
        (trace.steps.iter_mut()).for_each(|step| step.truncate(model.variables.len()));
    }
    Ok(verdict)
}
