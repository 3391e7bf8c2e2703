//! Where the time went.

use std::fmt;
use std::time::Duration;

use indexmap::IndexMap;

use crate::bdd::Usage;

#[derive(Clone, Debug, Default)]
pub struct Statistics {
    /// In the order in which they first ran.
    pub phases: IndexMap<&'static str, Duration>,
    /// How many properties each engine decided.
    pub decided: IndexMap<&'static str, usize>,
    pub bdd: Usage,
}

impl Statistics {
    pub(super) fn add(&mut self, phase: &'static str, time: Duration) {
        *self.phases.entry(phase).or_default() += time;
    }
}

impl fmt::Display for Statistics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (phase, time) in &self.phases {
            writeln!(f, "{phase:<22}{:>10.4} s", time.as_secs_f64())?;
        }
        for (engine, properties) in &self.decided {
            writeln!(f, "{:<22}{properties:>10}", format!("decided by {engine}"))?;
        }
        writeln!(f, "{:<22}{:>10}", "peak BDD nodes", self.bdd.peak_nodes)?;
        write!(f, "{:<22}{:>10}", "reorderings", self.bdd.reorderings)
    }
}
