//! What a caller may choose.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use crate::bdd::Tuning;
use crate::progress::Observer;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    /// The portfolio of all the others.
    #[default]
    Auto,
    Bdd,
    Bmc,
    Induction,
    Ic3,
}

/// The engines and limits of a checker.
#[derive(Clone, Debug)]
pub struct Options {
    pub engine: Engine,
    /// How many engines may run at once; by default, one for each core.
    pub jobs: Option<NonZeroUsize>,
    /// Whether a false property comes with a counterexample.
    pub traces: bool,
    pub deadline: Option<Instant>,
    /// Bytes that the process may occupy; by default, most of what is free.
    pub memory: Option<u64>,
    /// While this is set, checks stop and report that they were interrupted.
    pub interrupt: Arc<AtomicBool>,
    /// Is told how far a long check has got.
    pub observer: Option<Observer>,
    /// Names of variables or their bits, to start the BDD order with.
    pub order: Vec<String>,
    /// The most work for one question, in units of about a microsecond. Unlike a deadline, it
    /// gives the same result on every run with one job.
    pub work_limit: Option<u64>,
    /// The work that the BDD engine does alone before the others start.
    #[doc(hidden)]
    pub head_start: u64,
    #[doc(hidden)]
    pub tuning: Tuning,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            engine: Engine::Auto,
            jobs: None,
            traces: true,
            deadline: None,
            memory: None,
            interrupt: Arc::default(),
            observer: None,
            order: Vec::new(),
            work_limit: None,
            head_start: 10_000,
            tuning: Tuning::default(),
        }
    }
}
