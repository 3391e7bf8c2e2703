//! States with a fair future, by the Emerson-Lei fixpoint.
//!
//! As in OWCTY (Fisler, Fraer, Kamhi, Vardi and Yang), each round also removes every dead end.
//! A weak formula, whose cycles are all fair or all unfair, then needs only a round or two.

use super::cudd::{Bdd, Direction};
use super::machine::Machine;
use super::relation::Label;
use crate::budget::Stopped;

impl Machine {
    /// The greatest subset of `within` in which every state has a successor, can reach a step of
    /// each justice condition, and, if it meets a compassion premise, can reach its response. It
    /// holds every fair cycle of `within`, and each of its states leads to one.
    ///
    /// The search ends early, with nothing, once it has lost all of `wanted`.
    pub fn fair_core(&self, within: &Bdd, wanted: &Bdd) -> Result<Bdd, Stopped> {
        let mut core = within.clone();
        // Conditions take turns until a whole round of them has changed nothing.
        let conditions = self.justice.len() + self.compassion.len() + 1;
        let mut unchanged = 0;
        for turn in (0..conditions).cycle() {
            let narrowed = if let Some(justice) = self.justice.get(turn) {
                self.leading_to(justice, &core)?
            } else if let Some((premise, response)) = self.compassion.get(turn - self.justice.len())
            {
                if core.meets(premise) {
                    core.minus(premise)?
                        .or(&self.leading_to(response, &core)?)?
                } else {
                    core.clone()
                }
            } else {
                self.without_dead_ends(&core)?
            };
            let is_settled = turn + 1 == conditions;
            unchanged = if narrowed == core {
                unchanged + 1
            } else {
                usize::from(is_settled)
            };
            core = narrowed;
            if self.compassion.is_empty() && !core.meets(wanted) {
                return Ok(self.manager().constant(false));
            }
            if unchanged == conditions {
                break;
            }
        }
        Ok(core)
    }

    /// `EG within` over fair paths.
    pub fn exists_globally(&self, within: &Bdd) -> Result<Bdd, Stopped> {
        let core = self.fair_core(within, &self.manager().constant(true))?;
        // A fair path may meet a premise and never its response, if it does so only finitely often.
        if self.compassion.is_empty() {
            Ok(core)
        } else {
            self.exists_until(within, &core)
        }
    }

    /// The states of `set` with a step of `label` that stays in it.
    pub fn sources_of(&self, label: &Label, set: &Bdd) -> Result<Bdd, Stopped> {
        self.relation
            .step_where(Direction::Backward, set, label)?
            .and(set)
    }

    fn leading_to(&self, label: &Label, set: &Bdd) -> Result<Bdd, Stopped> {
        self.exists_until(set, &self.sources_of(label, set)?)
    }

    /// `EG set`, fair or not.
    pub fn without_dead_ends(&self, set: &Bdd) -> Result<Bdd, Stopped> {
        let mut alive = set.clone();
        loop {
            let narrowed = self.preimage(&alive)?.and(&alive)?;
            if narrowed == alive {
                return Ok(alive);
            }
            alive = narrowed;
        }
    }
}
