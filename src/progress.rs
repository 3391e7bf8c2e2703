//! Figures that the engines keep up to date, for whoever watches a long check.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// How far the present question has got. A figure is 0 until an engine reports it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    /// The breadth-first layers that the BDD engine has found from the initial states.
    pub depth: u64,
    /// The live nodes of the BDD engine.
    pub nodes: u64,
    /// The number of steps that bounded model checking has reached.
    pub bound: u64,
    /// All that the BDD engine has done for this checker, in units of about a microsecond.
    pub bdd_work: u64,
}

/// A function that is told the progress every few milliseconds, on the thread of any engine.
#[derive(Clone)]
pub struct Observer(Arc<dyn Fn(Progress) + Send + Sync>);

impl Observer {
    pub fn new(observe: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self(Arc::new(observe))
    }

    pub(crate) fn tell(&self, progress: Progress) {
        (self.0)(progress);
    }
}

impl fmt::Debug for Observer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Observer")
    }
}

/// The figures, shared by every part of a budget.
#[derive(Default)]
pub(crate) struct Gauges {
    depth: AtomicU64,
    nodes: AtomicU64,
    bound: AtomicU64,
    bdd_work: AtomicU64,
}

impl Gauges {
    /// The gauges for the next question, to which only the work carries over.
    pub fn renewed(&self) -> Self {
        Self {
            bdd_work: self.bdd_work.load(Relaxed).into(),
            ..Self::default()
        }
    }

    pub fn set_depth(&self, depth: usize) {
        self.depth.store(depth as u64, Relaxed);
    }

    pub fn raise_bound(&self, bound: usize) {
        self.bound.fetch_max(bound as u64, Relaxed);
    }

    pub fn add_bdd_work(&self, work: u64, nodes: u64) {
        self.bdd_work.fetch_add(work, Relaxed);
        self.nodes.store(nodes, Relaxed);
    }

    pub fn read(&self) -> Progress {
        Progress {
            depth: self.depth.load(Relaxed),
            nodes: self.nodes.load(Relaxed),
            bound: self.bound.load(Relaxed),
            bdd_work: self.bdd_work.load(Relaxed),
        }
    }
}
