//! Runs of a model in the user's own variables.

mod blame;
mod prefix;
mod replay;
mod saved;
mod saved_values;
mod timeline;
mod xml;

use crate::circuit::{Encoding, Run};
use crate::model::{Model, Value};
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

impl Trace {
    /// A run of the whole system, in the variables of its model.
    pub(crate) fn decoded(model: &Model, encoding: &Encoding, run: &Run) -> Self {
        let steps = run.steps.iter().map(|bits| encoding.decode(model, bits));
        Self {
            steps: steps.collect(),
            loop_start: run.loop_start,
        }
    }
}
