//! Judges a saved counterexample: is it still a run of the model that breaks its property?
//!
//! A trace that shows every variable goes to the evaluator. For one that does not, the checker
//! looks for a run that shows the same values, and replays what it finds.

use super::Standing;
use super::finding::{AGREES, Judgement};
use super::output::Counterexample;
use crate::check::{CheckError, Options, Verdict, complete_trace};
use crate::formula::{Formula, Mode, Node};
use crate::model::{Claim, Ending, ExprId, Model};
use crate::trace::{self, Mismatch, PartialTrace, Trace};

/// One path cannot refute CTL in general, so there, as with no claim, any run will do.
pub fn judge(
    model: &Model,
    saved: &Counterexample,
    claim: Option<&Claim>,
    options: &Options,
) -> Judgement {
    if saved.skips_states {
        return not_replayable("some of its states are missing");
    }
    let partial = match saved.trace.resolve(model) {
        Ok(partial) => partial,
        Err(mismatch) => return broken(mismatch),
    };
    let replayer = Replayer {
        model,
        saved,
        whole: partial.whole(model),
        partial,
        options,
    };
    replayer.judge(claim).err().unwrap_or(AGREES)
}

/// Whether the formula is `AG p`, with no temporal operator in `p`.
fn is_always(formula: &Formula<ExprId>) -> bool {
    matches!(formula[formula.root()], Node::Globally(Mode::AllPaths, None, body)
        if matches!(formula[body], Node::Atom(_)))
}

fn broken(mismatch: Mismatch) -> Judgement {
    (Standing::Differs, mismatch.to_string())
}

fn not_replayable(reason: &str) -> Judgement {
    (Standing::Undecided, format!("not replayable: {reason}"))
}

struct Replayer<'a> {
    model: &'a Model,
    saved: &'a Counterexample,
    partial: PartialTrace,
    /// The trace, or a variable that it lacks.
    whole: Result<Trace, usize>,
    options: &'a Options,
}

impl Replayer<'_> {
    fn judge(&self, claim: Option<&Claim>) -> Result<(), Judgement> {
        if let Ok(trace) = &self.whole {
            trace::check_run(self.model, trace).map_err(broken)?;
            (self.saved.trace.check_defines(self.model, trace)).map_err(broken)?;
        }
        match claim {
            Some(claim @ Claim::Invariant(condition, _)) => {
                self.breaks(claim, None, &Ending::Breaking(*condition))
            }
            Some(claim @ Claim::Ltl(formula)) => {
                let mut faults = Vec::new();
                for &start in &self.partial.loop_starts {
                    match self.breaks(claim, Some(start), &Ending::Looping(start, formula)) {
                        Ok(()) => return Ok(()),
                        Err(fault) => faults.push(fault),
                    }
                }
                if faults.is_empty() || self.saved.is_bounded {
                    if trace::prefix_breaks(self.model, &self.path()?, formula) {
                        return Ok(());
                    }
                    let reason = "it ends without a loop before the formula is false";
                    faults.push(match self.whole {
                        Ok(_) => (Standing::Differs, reason.to_owned()),
                        // Other values for what it leaves out might have done.
                        Err(_) => not_replayable(reason),
                    });
                }
                // It is broken only if every reading of it is.
                let rank = |fault: &Judgement| (fault.0 != Standing::Internal, fault.0);
                Err(faults.into_iter().min_by_key(rank).expect("one was tried"))
            }
            Some(Claim::Ctl(formula))
                if is_always(formula)
                    && let Ok(trace) = &self.whole =>
            {
                match trace::prefix_breaks(
                    self.model,
                    trace,
                    &formula.in_mode(crate::formula::Mode::Future),
                ) {
                    true => Ok(()),
                    false => Err((
                        Standing::Differs,
                        "no state of it breaks the condition".into(),
                    )),
                }
            }
            _ => self.path().map(drop),
        }
    }

    fn breaks(
        &self,
        claim: &Claim,
        loop_start: Option<usize>,
        ending: &Ending,
    ) -> Result<(), Judgement> {
        match &self.whole {
            Ok(trace) => {
                let steps = trace.steps.clone();
                trace::replay(self.model, &Trace { steps, loop_start }, claim).map_err(broken)
            }
            Err(lacking) => self.complete(*lacking, ending).map(drop),
        }
    }

    /// A run that shows the saved values.
    fn path(&self) -> Result<Trace, Judgement> {
        (self.whole.clone()).or_else(|lacking| self.complete(lacking, &Ending::Anywhere))
    }

    fn complete(&self, lacking: usize, ending: &Ending) -> Result<Trace, Judgement> {
        let name = &self.model.variables[lacking].name;
        let gave_up = |cause: &str| not_replayable(&format!("it leaves out {name}, and {cause}"));
        match complete_trace(self.model, &self.partial, ending, self.options) {
            Ok(Verdict::Fails(Some(trace))) => Ok(trace),
            Ok(Verdict::Holds) => {
                let wanted = match ending {
                    Ending::Anywhere => "run",
                    _ => "counterexample",
                };
                let detail =
                    format!("it leaves out {name}, and no {wanted} shows the values that it gives");
                Err((Standing::Differs, detail))
            }
            Ok(Verdict::Unknown(reason)) => {
                Err(gave_up(&format!("completing it stopped: {reason}")))
            }
            Ok(_) => Err(gave_up("a limit cut its completion short")),
            Err(CheckError::Property(_)) => Err(gave_up("the property is refused")),
            Err(CheckError::Internal(flaw)) => Err((Standing::Internal, flaw)),
        }
    }
}
