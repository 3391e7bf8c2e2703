//! Random simulation, 64 runs at a time.
//!
//! Episodes of each length, doubling, get equal time. A lane whose inputs break a constraint stays
//! where it is and draws again; when no lane moves, a solver finds a step for one. Loops are found
//! as by Brent (1980). Nothing is recorded: an episode that succeeds is played again from its seed.

use fastrand::Rng;

use super::cnf::Cnf;
use super::lanes::{Lanes, spread};
use super::solver::Solver;
use crate::budget::{Budget, Stopped};
use crate::circuit::Lit;
use crate::circuit::netlist::{Netlist, Target, Witness};

const SHORTEST_EPISODE: usize = 64;
/// Limits the size of a run, in bits.
const LARGEST_RUN: usize = 1 << 28;
/// The other lanes draw every input uniformly.
const BIASED_LANES: u64 = !0xFFFF;
/// How many initial states a solver finds for one episode.
const STARTS: u32 = 4;
/// How many pages are overwritten in turn. The first page stays.
const POOL_PAGES: usize = 8;

pub fn search(netlist: &Netlist, budget: &Budget) -> Result<Witness, Stopped> {
    let mut seed: u64 = 0;
    let mut pool = finishing_moves(netlist, budget)?;
    loop {
        seed += 1;
        let ticks =
            (SHORTEST_EPISODE << seed.trailing_zeros()).min(LARGEST_RUN / (netlist.leaves + 64));
        let mut episode = Episode::new(netlist, seed, pool.clone(), None, budget);
        if let Some(lane) = episode.play(ticks)? {
            let mut again = Episode::new(netlist, seed, pool, Some(lane), budget);
            again.play(ticks)?;
            return Ok(again.witness);
        }
        pool = episode.pool;
    }
}

/// Under constraints, inputs that take some state to a bad one, for the pool to start with.
fn finishing_moves(netlist: &Netlist, budget: &Budget) -> Result<Pool, Stopped> {
    let (Target::Bad(bad), false) = (&netlist.target, netlist.constraints.is_empty()) else {
        return Ok(Pool::default());
    };
    let mut ahead = netlist.clone();
    let nexts = netlist
        .latches
        .iter()
        .map(|latch| (latch.now.node(), latch.next));
    let finishes = ahead.aig.substitute(*bad, &mut nexts.collect());
    let given = [
        netlist.constraints.as_slice(),
        &netlist.facts,
        &[finishes, !*bad],
    ]
    .concat();
    let mut episode = Episode::new(&ahead, 0, Pool::default(), None, budget);
    let inputs: Vec<Lit> = episode.inputs.iter().map(|input| input.lit).collect();
    episode.solve_for(&inputs, &given, 1)?;
    (0..64).for_each(|_| episode.add_to_pool(1));
    Ok(episode.pool)
}

/// Timers and counters advance only while some input stays as it is, which uniform draws never let it.
struct Input {
    leaf: usize,
    lit: Lit,
    /// The lanes in which it seldom differs from `usual`.
    steady: u64,
    usual: u64,
    /// The steady lanes in which it is seldom, but lastingly, different.
    sticky: u64,
    /// The steady lanes in which it never differs.
    fixed: u64,
}

/// Inputs that the solver has found for one lane, which may suit others later.
#[derive(Clone, Default)]
struct Pool {
    /// By input: its value in each of 64 draws.
    pages: Vec<Vec<u64>>,
    added: usize,
}

struct Episode<'a> {
    pool: Pool,
    netlist: &'a Netlist,
    inputs: Vec<Input>,
    lanes: Lanes,
    /// The lanes that are not known to be in a deadlock.
    alive: u64,
    rng: Rng,
    guide: Option<(Solver, Cnf)>,
    /// The lane whose path goes into `witness`, as a mask.
    watched: Option<u64>,
    witness: Witness,
    budget: &'a Budget,
}

fn lowest_lane(lanes: u64) -> u64 {
    lanes & lanes.wrapping_neg()
}

impl<'a> Episode<'a> {
    fn new(
        netlist: &'a Netlist,
        seed: u64,
        pool: Pool,
        watched: Option<u64>,
        budget: &'a Budget,
    ) -> Self {
        let mut rng = Rng::with_seed(seed);
        let inputs = netlist.inputs().into_iter().map(|(leaf, lit)| Input {
            leaf,
            lit,
            steady: rng.u64(..) & BIASED_LANES,
            usual: rng.u64(..),
            sticky: rng.u64(..),
            fixed: rng.u64(..) & rng.u64(..),
        });
        Self {
            pool,
            netlist,
            inputs: inputs.collect(),
            lanes: Lanes::new(&netlist.aig),
            alive: !0,
            rng,
            guide: None,
            watched,
            witness: Vec::new(),
            budget,
        }
    }

    /// The lane that meets the target, if one does in time.
    fn play(&mut self, ticks: usize) -> Result<Option<u64>, Stopped> {
        let netlist = self.netlist;
        self.start()?;
        let mut saved = Vec::new();
        let mut met = vec![0; netlist.target.lits().len()];
        let (mut moved, mut moved_since_saving) = (!0, 0);
        for tick in 1..ticks {
            let state = netlist
                .latches
                .iter()
                .map(|latch| self.lanes.get(latch.now));
            let mut found = 0;
            if let Target::Justice(_) = netlist.target {
                let fair = met.iter().fold(moved_since_saving, |all, met| all & met);
                found = (state.clone().zip(&saved)).fold(fair, |same, (a, b)| same & !(a ^ b));
                if tick.is_power_of_two() {
                    (saved, moved_since_saving) = (state.collect(), 0);
                    met.fill(0);
                }
            }
            self.draw_inputs(moved);
            self.budget.spend(self.lanes.evaluate())?;
            if let Target::Bad(bad) = netlist.target {
                found = self.lanes.get(bad) & self.alive;
            }
            if found != 0 || self.alive == 0 {
                self.record_inputs(!0);
                return Ok((found != 0).then(|| lowest_lane(found)));
            }
            moved = self.step()?;
            moved_since_saving |= moved;
            for (met, &condition) in met.iter_mut().zip(netlist.target.lits()) {
                *met |= moved & self.lanes.get(condition);
            }
            self.lanes.advance(&netlist.latches, moved);
        }
        Ok(None)
    }

    fn start(&mut self) -> Result<(), Stopped> {
        let latches = &self.netlist.latches;
        for latch in latches {
            let word = latch.reset.map_or_else(|| self.rng.u64(..), spread);
            self.lanes.set(latch.now, word, !0);
        }
        self.budget.spend(4 * self.lanes.evaluate())?;
        let improper = !self.lanes.all(&self.netlist.init);
        let open = latches.iter().filter(|latch| latch.reset.is_none());
        let open: Vec<Lit> = open.map(|latch| latch.now).collect();
        let resets = latches
            .iter()
            .filter_map(|latch| Some(latch.now.negated_if(!latch.reset?)));
        let given: Vec<Lit> = resets.chain(self.netlist.init.iter().copied()).collect();
        for start in 0..STARTS {
            let lanes = improper & (0x1111_1111_1111_1111 << start);
            if lanes != 0 {
                self.solve_for(&open, &given, lanes)?;
            }
        }
        if let Some(lane) = self.watched {
            let set = latches
                .iter()
                .filter(|latch| self.lanes.get(latch.now) & lane != 0);
            self.witness.push(set.map(|latch| latch.leaf).collect());
        }
        Ok(())
    }

    /// Lanes that have not `moved` draw uniformly or from the pool, lest their bias be what holds them up.
    fn draw_inputs(&mut self, moved: u64) {
        let rng = &mut self.rng;
        let seldom = rng.u64(..) & rng.u64(..) & rng.u64(..);
        let page = rng.choice(&self.pool.pages);
        let (pooled, turn) = (!moved & (rng.u64(..) | rng.u64(..)), rng.u32(..64));
        for (index, input) in self.inputs.iter_mut().enumerate() {
            let uniform = rng.u64(..);
            let differs = uniform & seldom.rotate_left(uniform as u32) & !input.fixed;
            let (steady, biased) = (input.steady & moved, input.usual ^ differs);
            input.usual ^= differs & input.sticky;
            self.lanes
                .set(input.lit, biased & steady | uniform & !steady, !0);
            if let Some(page) = page {
                self.lanes
                    .set(input.lit, page[index].rotate_left(turn), pooled);
            }
        }
    }

    /// The lanes whose inputs make a step.
    fn step(&mut self) -> Result<u64, Stopped> {
        let netlist = self.netlist;
        if self.lanes.all(&netlist.constraints) & self.alive == 0 {
            let lane = lowest_lane(self.alive);
            let nows = netlist.latches.iter().map(|latch| latch.now);
            let state = nows.map(|now| now.negated_if(self.lanes.get(now) & lane == 0));
            let given: Vec<Lit> = state.chain(netlist.constraints.iter().copied()).collect();
            let inputs: Vec<Lit> = self.inputs.iter().map(|input| input.lit).collect();
            self.solve_for(&inputs, &given, lane)?;
            self.budget.spend(self.lanes.evaluate())?;
            self.add_to_pool(lane);
        }
        let moved = self.lanes.all(&netlist.constraints) & self.alive;
        if self.record_inputs(moved) {
            self.witness.push(Vec::new());
        }
        Ok(moved)
    }

    /// Says whether the watched lane is one of `lanes`, and if so notes its inputs.
    fn record_inputs(&mut self, lanes: u64) -> bool {
        let watched = self.watched.unwrap_or(0) & lanes;
        if let Some(last) = self.witness.last_mut() {
            let set = (self.inputs.iter()).filter(|input| self.lanes.get(input.lit) & watched != 0);
            last.extend(set.map(|input| input.leaf));
        }
        watched != 0
    }

    fn add_to_pool(&mut self, lane: u64) {
        let (page, place) = (
            (self.pool.added / 64).min(1 + self.pool.added / 64 % POOL_PAGES),
            1 << (self.pool.added % 64),
        );
        self.pool.added += 1;
        let draw = (self.inputs.iter()).map(|input| spread(self.lanes.get(input.lit) & lane != 0));
        match self.pool.pages.get_mut(page) {
            None => self.pool.pages.push(draw.collect()),
            Some(page) => (page.iter_mut().zip(draw))
                .for_each(|(word, new)| *word = *word & !place | new & place),
        }
    }

    /// Gives `leaves` random values under which `given` holds, in `lanes`, or else ends those lanes.
    fn solve_for(&mut self, leaves: &[Lit], given: &[Lit], lanes: u64) -> Result<(), Stopped> {
        let (solver, cnf) =
            (self.guide).get_or_insert_with(|| (Solver::new(self.budget), Cnf::default()));
        let literals = cnf.encode(
            &self.netlist.aig,
            &[leaves, given].concat(),
            solver,
            self.budget,
        )?;
        let (free, assumptions) = literals.split_at(leaves.len());
        let mut shuffled = free.to_vec();
        self.rng.shuffle(&mut shuffled);
        solver.focus(&literals);
        for literal in shuffled {
            solver.prefer(literal.negated_if(self.rng.bool()));
        }
        if !solver.solve(assumptions, None)? {
            self.alive &= !lanes;
            return Ok(());
        }
        for (&leaf, &literal) in leaves.iter().zip(free) {
            self.lanes
                .set(leaf, spread(solver.value(literal) == Some(true)), lanes);
        }
        Ok(())
    }
}
