//! What a caller may choose.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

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
    /// Names of variables or their bits, to start the BDD order with.
    pub order: Vec<String>,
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
            order: Vec::new(),
        }
    }
}
