//! Asks whether a literal can be true, and hands the assignment that makes it so to a simulation.

use fastrand::Rng;

use crate::budget::{Budget, Stopped};
use crate::circuit::{Aig, Gate, Lit};
use crate::sat::cnf::Cnf;
use crate::sat::lanes::{Lanes, spread};
use crate::sat::solver::Solver;

const CONFLICTS: u64 = 300;

pub struct Probe {
    solver: Solver,
    cnf: Cnf,
    budget: Budget,
}

impl Probe {
    pub fn new(aig: &Aig, assumed: &[Lit], budget: &Budget) -> Result<Self, Stopped> {
        let (mut solver, mut cnf) = (Solver::new(budget), Cnf::default());
        let assumed = cnf.encode(aig, assumed, &mut solver, budget)?;
        solver.pin(&assumed);
        assumed.iter().for_each(|&unit| solver.add_clause(&[unit]));
        Ok(Self {
            solver,
            cnf,
            budget: budget.clone(),
        })
    }

    /// `None` if that is too hard to tell.
    pub fn can_hold(&mut self, aig: &Aig, lit: Lit) -> Result<Option<bool>, Stopped> {
        if lit == Lit::FALSE {
            return Ok(Some(false));
        }
        let literals = self
            .cnf
            .encode(aig, &[lit], &mut self.solver, &self.budget)?;
        self.solver.focus(&literals);
        self.solver.attempt(&literals, None, CONFLICTS)
    }

    /// Puts the assignment just found in lane 0, and ones like it in the others. `image` gives
    /// the literal that a leaf of the simulated graph was asked about as.
    pub fn fill(
        &self,
        lanes: &mut Lanes,
        leaves: &[Lit],
        image: impl Fn(Lit) -> Lit,
        rng: &mut Rng,
    ) {
        for &leaf in leaves {
            let word = match self.cnf.get(image(leaf)).and_then(|l| self.solver.value(l)) {
                Some(value) => spread(value) ^ (1 << rng.u32(1..64)),
                None => rng.u64(..),
            };
            lanes.set(leaf, word, !0);
        }
    }
}

pub fn leaves(aig: &Aig) -> Vec<Lit> {
    let nodes = (0..aig.gates().len()).map(Lit::of);
    nodes
        .filter(|&lit| matches!(aig.gate(lit), Gate::Now(_)))
        .collect()
}
