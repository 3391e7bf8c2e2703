//! What a check gives.

use std::time::Duration;

use num_bigint::BigUint;

use crate::bdd::Distance;
use crate::budget::Stopped;
use crate::model::Value;
use crate::syntax::Diagnostic;
use crate::trace::Trace;

/// The result of checking one property.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub verdict: Verdict,
    /// The engine that decided.
    pub engine: &'static str,
    pub time: Duration,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Holds,
    /// With a replayed counterexample, unless none was asked for or a limit cut it short.
    Fails(Option<Trace>),
    Computed(Distance),
    Unknown(Stopped),
}

#[derive(Clone, Debug)]
pub enum CheckError {
    /// The property has no value in some state.
    Property(Vec<Diagnostic>),
    /// An engine's evidence did not pass its check.
    Internal(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reachable {
    /// The number of breadth-first layers.
    pub diameter: u64,
    pub states: BigUint,
    /// The product of the sizes of all state variables.
    pub out_of: BigUint,
}

/// States with no successor, each as a value for every variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Totality {
    pub stuck: Option<Vec<Value>>,
    pub reachable_stuck: Option<Vec<Value>>,
}
