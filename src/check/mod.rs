//! Plans each property, shares work between properties and runs the engines.

mod checker;
mod complete;
mod cones;
mod equivalent;
mod group;
mod limits;
mod options;
mod outcome;
mod plan;
mod race;
mod sanity;
mod statistics;
mod turns;
pub mod values;

pub use checker::Checker;
pub use options::{Engine, Options};
pub use outcome::{CheckError, Outcome, Reachable, Totality, Vacuity, Verdict};
pub use sanity::{Diagnosis, Effort, Finding, FindingKind};
pub use statistics::Statistics;

pub use crate::bdd::{Distance, Tuning, Usage};
