//! Runs of a model in the user's own variables.

mod blame;
mod prefix;
mod replay;
mod saved;
mod saved_values;
mod timeline;
mod xml;

use crate::model::Value;
pub use blame::{Judged, Moment};
pub use prefix::prefix_breaks;
pub use replay::{Mismatch, check_run, replay};
pub use saved::{SavedTrace, TraceLine};
pub use saved_values::PartialTrace;
pub use timeline::Timeline;
pub use xml::XmlTrace;

/// A path. Each step holds a value for every variable: a state and the inputs that leave it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Trace {
    /// Indexed by step, then by `VarId`. The inputs of the last entry mean nothing.
    pub steps: Vec<Vec<Value>>,
    /// For a lasso, the earlier entry whose state the last one repeats.
    pub loop_start: Option<usize>,
}
