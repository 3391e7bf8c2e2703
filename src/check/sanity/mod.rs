//! Looks for reasons to doubt the verdicts.
//!
//! Only what is proved is reported, so a question that runs out of work is simply dropped. Each
//! is settled by the shape of the model if it can be, and else in diagrams that the checks have
//! left behind. New diagrams are built only if the budget covers their set-up.

mod conflict;
mod coverage;
mod finding;
mod formulas;
mod inquiry;
mod paths;

use std::time::Instant;

pub use finding::{Diagnosis, Effort, Finding, FindingKind};

use self::inquiry::Inquiry;
use super::race::Portfolio;
use super::{Checker, Engine, Options};

/// A quick diagnosis gets one part in this many of the BDD engine's work on the checks.
const QUICK_SHARE: u64 = 25;
const LEAST_QUICK_WORK: u64 = 1000;

impl Checker {
    /// Looks for vacuity, deadlocks and other traps in the model, and in those of these properties
    /// that have been decided. Call it after the checks, whose work it builds on.
    pub fn diagnose(&mut self, properties: &[usize], effort: Effort) -> Diagnosis {
        let verdict = |&index: &usize| Some((index, *self.truths.get(&index)?));
        let verdicts: Vec<(usize, bool)> = properties.iter().filter_map(verdict).collect();
        if verdicts.is_empty() && effort == Effort::Quick {
            return Diagnosis::default();
        }
        let (started, budget) = (Instant::now(), self.renew_budget());
        let (limit, engine) = match (effort, self.portfolio.options.engine) {
            (Effort::Quick, _) => {
                let share = budget.gauges().read().bdd_work / QUICK_SHARE;
                (share.max(LEAST_QUICK_WORK), Engine::Bdd)
            }
            (Effort::Full, Engine::Bdd) => (u64::MAX, Engine::Bdd),
            (Effort::Full, _) => (u64::MAX, Engine::Auto),
        };
        let options = Options {
            engine,
            traces: false,
            ..self.portfolio.options.clone()
        };
        let members = self.cones.members.len();
        let mut inquiry = Inquiry {
            model: &mut self.model,
            cones: &mut self.cones,
            portfolio: Portfolio::new(options, budget.at_most(limit)),
            outer_budget: budget,
            effort,
            limit,
            verdicts,
            roots: Vec::new(),
            spare: None,
            diagnosis: Diagnosis::default(),
        };
        inquiry.run();
        let diagnosis = inquiry.diagnosis;
        self.cones.members.truncate(members);
        self.statistics.add("diagnosis", started.elapsed());
        diagnosis
    }
}

impl Inquiry<'_> {
    fn run(&mut self) {
        if self.attempt(1, Self::lacks_initial_state) == Some(true) {
            return;
        }
        let mut questions = self.attempt(2, Self::questions).unwrap_or_default();
        let may_deadlock = self.attempt(2, Self::deadlocks) != Some(false);
        if (may_deadlock || self.cones.encoding.system.has_fairness())
            && self.attempt(2, Self::lacks_fair_path) == Some(true)
        {
            questions.retain(|question| !self.is_temporal(question.property));
        }
        for question in &questions {
            self.attempt(2, |this| this.answer(question));
        }
        if self.effort == Effort::Full {
            self.attempt(1, Self::find_unused);
        }
    }
}
