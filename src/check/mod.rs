//! Plans each property, shares work between properties and runs the engines.

mod options;
mod outcome;
pub mod values;

pub use options::{Engine, Options};
pub use outcome::{CheckError, Distance, Outcome, Reachable, Totality, Vacuity, Verdict};
