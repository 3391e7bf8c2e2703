//! The SAT engines.

mod bmc;
mod cadical;
mod cnf;
mod ic3;
mod induction;
mod lanes;
mod liveness;
mod recheck;
mod simplify;
mod simulation;
mod solver;
#[cfg(test)]
mod tests;
mod unroll;

pub use bmc::Bmc;
pub use cadical::satisfy;
use simplify::Simplified;

use crate::budget::{Budget, Stopped};
use crate::circuit::netlist::{Lowered, Netlist, Witness};
use crate::circuit::{Goal, Run, System};

/// How long a method tries before the netlist is simplified and it starts again.
const PLAIN_WORK: u64 = 10_000;

/// Each accepts either goal. One that cannot conclude runs until it is stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Finds a shortest run, and proves nothing.
    Bmc,
    /// k-induction. Its runs are shortest too.
    Induction,
    /// For a fair path, over liveness-to-safety.
    Ic3,
    /// For a fair path, IC3 that bounds how often the fairness conditions are met. Otherwise IC3.
    KLiveness,
    /// Random runs. It proves nothing, and its runs may be very long.
    Simulation,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    Impossible,
    Found(Run),
    /// The evidence failed its check, which is a fault of ours.
    Unsound(String),
}

/// What an engine says of a netlist.
enum Finding {
    Proof,
    Witness(Witness),
    Flaw(String),
}

/// Looks for a run that meets the goal. [`Stopped::Bound`] may also mean that an unrolling has
/// grown too large to go on.
pub fn search(
    method: Method,
    system: &System,
    goal: Goal,
    budget: &Budget,
) -> Result<Answer, Stopped> {
    let plain_work = PLAIN_WORK + 2 * system.aig.gates().len() as u64;
    search_plainly_for(plain_work, method, system, goal, budget)
}

fn search_plainly_for(
    plain_work: u64,
    method: Method,
    system: &System,
    goal: Goal,
    budget: &Budget,
) -> Result<Answer, Stopped> {
    budget.spend(system.aig.gates().len() as u64 / 4)?;
    let lowered = Lowered::new(system, goal);
    let netlist = lowered.netlist.trimmed();
    let run = |netlist: &Netlist, budget: &Budget| match method {
        Method::Bmc => bmc::search(netlist, budget).map(Finding::Witness),
        Method::Induction => induction::search(netlist, budget),
        Method::Ic3 => ic3::search(netlist, budget),
        Method::KLiveness => liveness::search(netlist, |path| lowered.run(path).is_some(), budget),
        Method::Simulation => simulation::search(netlist, budget).map(Finding::Witness),
    };
    let finding = match run(&netlist, &budget.at_most(plain_work)) {
        Err(Stopped::Bound) => {
            let simplified = Simplified::new(netlist, budget)?;
            match run(&simplified.netlist, budget)? {
                Finding::Proof if !simplified.is_confirmed(budget)? => {
                    Finding::Flaw("signals that were merged as equal can differ".to_owned())
                }
                finding => finding,
            }
        }
        finding => finding?,
    };
    Ok(match finding {
        Finding::Proof => Answer::Impossible,
        Finding::Witness(witness) => answer_with(&lowered, &witness),
        Finding::Flaw(flaw) => Answer::Unsound(flaw),
    })
}

fn answer_with(lowered: &Lowered, witness: &Witness) -> Answer {
    let flaw = || Answer::Unsound("the path that a SAT engine found misses its goal".to_owned());
    lowered.run(witness).map_or_else(flaw, Answer::Found)
}
