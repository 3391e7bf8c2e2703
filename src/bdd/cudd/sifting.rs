//! When to reorder, and when to stop.
//!
//! Rudell's sifting, on blocks of variables, costs about blocks times nodes. It is cheap while the
//! diagrams are small, so it is tried early; the less a pass gains, the longer the next one waits.

use std::ffi::{c_char, c_int, c_uint, c_void};

use cudd_sys::DdManager;
use cudd_sys::cudd::*;
use cudd_sys::mtr::{MTR_DEFAULT, MTR_FIXED};

use super::manager::{Inner, with_active};
use crate::bdd::knob;

/// Below ten nodes CUDD declines to reorder, yet still abandons the operation.
const FEWEST_NODES: u64 = 16;

pub struct Sifting {
    /// The block of each variable.
    pub blocks: Vec<u32>,
    first_at: u64,
    pass: Option<Pass>,
    /// Whether the pass under way moves whole blocks, or single bits.
    is_coarse: bool,
    pauses: u32,
    /// How many variables stay at the bottom.
    anchored: usize,
    work: u64,
    /// For fine and coarse passes, the reorderings still to sit out, and how many the next failure costs.
    rest: [(u32, u32); 2],
    nodes_before: u64,
    /// The manager's work when the last pass ended.
    rested_from: u64,
    /// How much other work pays for a pass, as a multiple of its cost.
    patience: u64,
}

struct Pass {
    nodes_before: u64,
    blocks: u64,
    /// The size at the last real gain, and the work since.
    last_gain: (u64, u64),
}

impl Sifting {
    pub fn new(first_at: u64) -> Self {
        Self {
            blocks: Vec::new(),
            first_at,
            pass: None,
            is_coarse: false,
            pauses: 0,
            anchored: 0,
            work: 0,
            rest: [(0, 0); 2],
            nodes_before: 0,
            rested_from: 0,
            patience: knob("PATIENCE", 2),
        }
    }

    pub fn is_running(&self) -> bool {
        self.pass.is_some()
    }
}

impl super::Manager {
    /// Runs work whose diagrams may well be thrown away, and so are not worth a long pass.
    pub fn speculate<T>(&self, work: impl FnOnce() -> T) -> T {
        // SAFETY: the manager is live.
        if u64::from(unsafe { Cudd_ReadNextReordering(self.0.dd()) }) > knob("SPECULATE", 60_000) {
            self.0.without_sifting(work)
        } else {
            work()
        }
    }

    /// The work done here other than sifting, which is an investment rather than a running cost.
    pub fn running_cost(&self) -> u64 {
        self.work() - self.0.sifting.borrow().work
    }

    /// Takes the present size as no sign of a bad order.
    pub fn accept_size(&self) {
        // SAFETY: the manager is live.
        let next = u64::from(unsafe { Cudd_ReadNextReordering(self.0.dd()) });
        self.0.sift_at(next.max(3 * self.0.live_nodes()));
    }

    /// Keeps the variables from this one down where they are.
    pub fn anchor_from(&self, var: super::Var) {
        self.0.sifting.borrow_mut().anchored = self.variables() - self.level(var) as usize;
    }

    /// Sets the number of nodes at which the next pass runs.
    pub fn sift_at(&self, nodes: u64) {
        self.0.sifting.borrow_mut().first_at = nodes;
        self.0.sift_at(nodes);
    }
}

/// The work of moving one variable through the order.
fn cost_of_one(nodes: u64, variables: u64) -> u64 {
    nodes / knob("SIFTCOST", 60) * (100_000 + nodes) / 100_000 + variables / 30
}

extern "C" fn before_pass(_: *mut DdManager, _: *const c_char, _: *mut c_void) -> c_int {
    with_active(|manager| manager.begin_pass().into())
}

extern "C" fn after_pass(_: *mut DdManager, _: *const c_char, _: *mut c_void) -> c_int {
    with_active(Inner::end_pass);
    1
}

impl Inner {
    pub(super) fn enable_sifting(&self) {
        let dd = self.enter();
        // SAFETY: plain configuration of a live manager.
        unsafe {
            Cudd_AddHook(dd, before_pass, Cudd_HookType::CUDD_PRE_REORDERING_HOOK);
            Cudd_AddHook(dd, after_pass, Cudd_HookType::CUDD_POST_REORDERING_HOOK);
            Cudd_SetSiftMaxVar(dd, c_int::MAX);
            Cudd_SetSiftMaxSwap(dd, c_int::MAX);
            Cudd_SetMaxGrowth(dd, knob("GROWTH", 104) as f64 / 100.0);
        }
        self.sift_at(self.sifting.borrow().first_at);
        self.resume_sifting();
    }

    pub(super) fn without_sifting<T>(&self, work: impl FnOnce() -> T) -> T {
        self.sifting.borrow_mut().pauses += 1;
        // SAFETY: the manager is live.
        unsafe { Cudd_AutodynDisable(self.dd()) };
        let result = work();
        self.sifting.borrow_mut().pauses -= 1;
        if self.sifting.borrow().pauses == 0 {
            self.resume_sifting();
        }
        result
    }

    fn resume_sifting(&self) {
        // SAFETY: the manager is live.
        unsafe { Cudd_AutodynEnable(self.dd(), Cudd_ReorderingType::CUDD_REORDER_SIFT) };
    }

    fn sift_at(&self, nodes: u64) {
        // SAFETY: the manager is live.
        unsafe {
            Cudd_SetNextReordering(
                self.dd(),
                nodes.max(FEWEST_NODES).try_into().unwrap_or(c_uint::MAX),
            )
        };
    }

    /// A long fixpoint over diagrams that no longer grow also deserves a better order.
    pub(super) fn consider_sifting(&self) {
        let sifting = self.sifting.borrow();
        let variables = sifting.blocks.len() as u64;
        let cost = variables * cost_of_one(self.live_nodes(), variables);
        if sifting.pauses == 0
            && self.work.get() - sifting.rested_from
                > sifting
                    .patience
                    .saturating_mul(cost.saturating_add(sifting.first_at))
        {
            self.sift_at(0);
        }
    }

    /// Groups the variables afresh, as some may have been added since the last pass.
    fn begin_pass(&self) -> bool {
        let mut sifting = self.sifting.borrow_mut();
        let dd = self.dd();
        // SAFETY: the manager is live, and each group is a run of levels that overlaps no other.
        unsafe {
            Cudd_FreeTree(dd);
            let order: Vec<c_int> = (0..sifting.blocks.len())
                .map(|level| Cudd_ReadInvPerm(dd, level as c_int))
                .collect();
            if sifting.nodes_before == 0 {
                sifting.nodes_before = Cudd_ReadNodeCount(dd) as u64;
                sifting.is_coarse =
                    knob("COARSE", 1) == 1 && (sifting.rest[1].0 == 0 || sifting.rest[0].0 > 0);
            }
            let is_next = self.is_next.borrow();
            let movable = order.len() - sifting.anchored;
            if sifting.anchored > 0 && movable > 0 {
                let group = |size: usize, kind| {
                    !Cudd_MakeTreeNode(dd, order[0] as c_uint, size as c_uint, kind).is_null()
                };
                if !group(order.len(), MTR_FIXED) || !group(movable, MTR_DEFAULT) {
                    return false;
                }
            }
            let mut blocks = 0;
            // CUDD finds a group's place in its list soonest from the bottom up.
            for group in order[..movable]
                .chunk_by(|&a, &b| {
                    is_next[b as usize]
                        || (sifting.is_coarse
                            && sifting.blocks[a as usize] == sifting.blocks[b as usize])
                })
                .rev()
            {
                blocks += 1;
                if group.len() > 1
                    && Cudd_MakeTreeNode(dd, group[0] as c_uint, group.len() as c_uint, MTR_FIXED)
                        .is_null()
                {
                    return false;
                }
            }
            let nodes = Cudd_ReadNodeCount(dd) as u64;
            sifting.pass = Some(Pass {
                nodes_before: nodes,
                blocks,

                last_gain: (nodes, 0),
            });
        }
        true
    }

    /// Called before each block is sifted, largest first. Says whether to end the pass.
    pub(super) fn poll_sifting(&self) -> bool {
        // SAFETY: the manager is live.

        let nodes = self.live_nodes();
        let mut sifting = self.sifting.borrow_mut();
        let variables = sifting.blocks.len() as u64;
        // The work still to come is guessed to be like that done so far, and a gain saves its share of it.
        let worth_of_a_gain =
            knob("FLOOR", 5000) + (self.work.get() - sifting.work) * knob("WORTH", 8) / 100;
        let Some(pass) = &mut sifting.pass else {
            return false;
        };
        if nodes < pass.last_gain.0 - pass.last_gain.0 / knob("GAIN", 33) {
            pass.last_gain = (nodes, 0);
        }
        let work = cost_of_one(nodes, variables) * variables / pass.blocks.max(1);
        let fruitless = pass.last_gain.1 + work / 4 > worth_of_a_gain;
        let work = if fruitless { 0 } else { work };
        pass.last_gain.1 += work;
        sifting.work += work;
        // A pass that a short attempt set off serves all later work, so only the budget itself ends it.
        self.charge(work) || fruitless
    }

    fn end_pass(&self) {
        let nodes = self.live_nodes();
        let mut sifting = self.sifting.borrow_mut();
        let before = sifting.pass.take().map_or(nodes, |pass| pass.nodes_before);
        let grain = usize::from(sifting.is_coarse);
        crate::bdd::log(format!("  pass {grain} {before} -> {nodes}"));
        let penalty = if nodes > before - before / 16 {
            2 * sifting.rest[grain].1 + 1
        } else {
            0
        };
        sifting.rest[grain] = (penalty, penalty);
        if sifting.is_coarse && sifting.rest[0].0 == 0 && knob("FINE", 1) == 1 {
            sifting.is_coarse = false;
            drop(sifting);
            // SAFETY: CUDD has finished its reordering when it calls the hook, so another may begin.
            unsafe { Cudd_ReduceHeap(self.dd(), Cudd_ReorderingType::CUDD_REORDER_SIFT, 0) };
            return;
        }
        sifting.rest[1 - grain].0 = sifting.rest[1 - grain].0.saturating_sub(1);
        let before = std::mem::take(&mut sifting.nodes_before);
        let (growth, patience) = match nodes * 100 / before.max(1) {
            0..60 => (knob("G1", 2), knob("PATIENCE", 2)),
            60..85 => (knob("G2", 4), sifting.patience * 2),
            _ => (knob("G3", 8), sifting.patience.saturating_mul(4)),
        };
        if knob("LOG", 0) > 0 {
            crate::bdd::log(format!("sift {before} -> {nodes} work {}", self.work.get()));
        }
        sifting.patience = patience.min(1 << 20);
        sifting.rested_from = self.work.get();
        // The operation that was cut short starts again, and must be able to get further.
        sifting.first_at = sifting.first_at.saturating_add(sifting.first_at / 4 + 1);
        self.sift_at((nodes * growth).max(sifting.first_at));
        self.resume_sifting();
    }
}
