//! Plans each property, shares work between properties and runs the engines.

mod bounded;
mod checker;
mod complete;
mod cones;
mod equivalent;
mod export;
mod follow;
mod group;
mod library;
mod limits;
mod options;
mod outcome;
mod plan;
mod race;
mod sanity;
mod states;
mod statistics;
mod turns;
pub mod values;
mod views;
mod walker;

pub use bounded::Bound;
pub use checker::Checker;
pub use follow::complete_trace;
pub use library::QueryError;
pub use options::{Engine, Options};
pub use outcome::{CheckError, Outcome, Reachable, Totality, Verdict};
pub use sanity::{Diagnosis, Effort, Finding, FindingKind};
pub use states::{StateSet, States};
pub use statistics::Statistics;
pub use views::StateGraph;
pub use walker::{Guide, Move, Walker};

pub use crate::bdd::{Distance, Tuning, Usage};
