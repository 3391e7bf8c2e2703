//! What IC3 asks of the solver: bad states, relative induction, and lifting.

use super::frames::{Cube, Frames, Obstacle};
use crate::budget::{Budget, Stopped};
use crate::circuit::Lit;
use crate::circuit::netlist::Netlist;
use crate::sat::cnf::{Cnf, Literal};
use crate::sat::solver::Solver;

/// The solver's layers: the facts alone; the top frame without the constraints, as a bad state
/// needs no step out of it; then each frame with the constraints.
const LIFTING: usize = 0;
const LAST_STATE: usize = 1;
const FIRST_FRAME: usize = 2;

const ACTIVITY_GROWTH: f64 = 1.01;

#[derive(Clone)]
struct StateBit {
    now: Lit,
    leaf: usize,
    next: Literal,
    reset: Option<bool>,
    /// How much it has been in recent lemmas.
    activity: f64,
    is_pinned: bool,
}

pub struct Queries {
    pub frames: Frames,
    solver: Solver,
    cnf: Cnf,
    /// The latches have the solver's variables from `first_latch` on.
    latches: Vec<StateBit>,
    first_latch: usize,
    inputs: Vec<(usize, Literal)>,
    constraints: Vec<Literal>,
    facts: Vec<Literal>,
    /// By layer, unless it is to start afresh: how much of its frame's history it has.
    loaded: Vec<Option<usize>>,
    /// The size of the cube that the solver's focus was made for.
    focus_size: usize,
    increment: f64,
}

impl Queries {
    /// `targets` are all the bad states that will be asked about.
    pub fn new(netlist: &Netlist, targets: &[Lit], budget: &Budget) -> Result<Self, Stopped> {
        let (mut solver, mut cnf) = (Solver::new(budget), Cnf::default());
        let first_latch = solver.variables();
        let mut latches = netlist.latches.clone();
        latches.sort_by_key(|latch| latch.now);
        let nows: Vec<Lit> = latches.iter().map(|latch| latch.now).collect();
        let nexts: Vec<Lit> = latches.iter().map(|latch| latch.next).collect();
        cnf.encode(&netlist.aig, &nows, &mut solver, budget)?;
        let roots = [&netlist.constraints, &netlist.facts, &nexts, targets].concat();
        let roots = cnf.encode(&netlist.aig, &roots, &mut solver, budget)?;
        let (constraints, rest) = roots.split_at(netlist.constraints.len());
        let (facts, nexts) = rest.split_at(netlist.facts.len());
        solver.pin(&[constraints, facts].concat());
        let bits = latches.iter().zip(nexts).map(|(latch, &next)| StateBit {
            now: latch.now,
            leaf: latch.leaf,
            next,
            reset: latch.reset,
            activity: 0.0,
            is_pinned: false,
        });
        let inputs = netlist.inputs().into_iter();
        Ok(Self {
            frames: Frames::new(),
            latches: bits.collect(),
            first_latch,
            inputs: inputs
                .filter_map(|(leaf, lit)| Some((leaf, cnf.get(lit)?)))
                .collect(),
            constraints: constraints.to_vec(),
            facts: facts.to_vec(),
            loaded: vec![None; FIRST_FRAME + 2],
            focus_size: usize::MAX,
            increment: 1.0,
            solver,
            cnf,
        })
    }

    fn bit(&self, literal: Literal) -> &StateBit {
        &self.latches[literal.variable() - self.first_latch]
    }

    fn state_literals(&self) -> impl Iterator<Item = Literal> + use<> {
        (self.first_latch..self.first_latch + self.latches.len()).map(Literal::of)
    }

    fn next(&self, literal: Literal) -> Literal {
        self.bit(literal).next.negated_if(literal.is_negated())
    }

    pub fn lit(&self, literal: Literal) -> Lit {
        self.bit(literal).now.negated_if(literal.is_negated())
    }

    /// The leaves that a cube makes true.
    pub fn true_leaves(&self, cube: &[Literal]) -> impl Iterator<Item = usize> {
        let positive = cube.iter().filter(|literal| !literal.is_negated());
        positive.map(|&literal| self.bit(literal).leaf)
    }

    fn contradicts_reset(&self, literal: Literal) -> bool {
        self.bit(literal).reset == Some(literal.is_negated())
    }

    pub fn meets_init(&self, cube: &[Literal]) -> bool {
        !cube.iter().any(|&literal| self.contradicts_reset(literal))
    }

    /// Puts the most active literals first.
    pub fn sort_by_activity(&self, cube: &mut [Literal]) {
        cube.sort_by(|&a, &b| self.bit(b).activity.total_cmp(&self.bit(a).activity));
    }

    pub fn add_frame(&mut self) {
        self.frames.frames.push(Default::default());
        self.loaded.push(None);
        self.loaded[LAST_STATE] = None;
    }

    pub fn add_lemma(&mut self, level: usize, mut cube: Cube) {
        self.increment *= ACTIVITY_GROWTH;
        if self.increment > 1e100 {
            self.latches
                .iter_mut()
                .for_each(|bit| bit.activity /= 1e100);
            self.increment /= 1e100;
        }
        for &literal in &cube {
            let bit = &mut self.latches[literal.variable() - self.first_latch];
            bit.activity += self.increment;
            if !std::mem::replace(&mut bit.is_pinned, true) {
                self.solver.pin(&[literal]);
            }
        }
        cube.sort_unstable();
        self.frames.add(level, cube);
    }

    /// Puts a layer in force, with the lemmas of frame `level`.
    fn enter(&mut self, layer: usize, level: usize) -> Result<(), Stopped> {
        self.solver.enter(layer);
        let frame = &mut self.frames.frames[level];
        if layer >= FIRST_FRAME && frame.replaced > 50 + frame.history.len() / 4 {
            frame.replaced = 0;
            self.loaded[layer] = None;
        }
        if self.loaded[layer].is_none() {
            let mut units = self.facts.clone();
            if layer >= FIRST_FRAME {
                units.extend(&self.constraints);
            }
            if layer == FIRST_FRAME {
                let resets = self.state_literals().zip(&self.latches);
                units.extend(resets.filter_map(|(now, bit)| Some(now.negated_if(!bit.reset?))));
            }
            self.solver.clear_layer();
            units
                .iter()
                .for_each(|&unit| self.solver.add_clause(&[unit]));
        }
        let history = &self.frames.frames[level].history;
        let loaded = self.loaded[layer].replace(history.len()).unwrap_or(0);
        for &lemma in &history[loaded..] {
            let clause: Vec<Literal> = self.frames.cube(lemma).iter().map(|&l| !l).collect();
            if !clause.is_empty() {
                self.solver.add_clause(&clause);
            }
        }
        self.charge()
    }

    pub fn charge(&mut self) -> Result<(), Stopped> {
        self.solver.charge(std::mem::take(&mut self.frames.ticks))
    }

    /// Bad states, of which some are in the top frame, and the true inputs that make them so.
    pub fn bad_states(&mut self, bad: Lit) -> Result<Option<(Cube, Vec<usize>)>, Stopped> {
        let bad = self.cnf.get(bad).expect("every target is encoded");
        self.enter(LAST_STATE, self.frames.top())?;
        self.solver.focus(&[bad]);
        self.focus_size = usize::MAX;
        if !self.solver.solve(&[bad], None)? {
            return Ok(None);
        }
        let inputs = self.true_inputs();
        Ok(Some((self.lift(vec![!bad])?, inputs)))
    }

    /// If no step leads into `cube` from the rest of frame `level - 1`, a part of `cube`, in the
    /// same order, of which that is still true and which still has no initial state.
    pub fn blocked(&mut self, level: usize, cube: &[Literal]) -> Result<Option<Cube>, Stopped> {
        self.enter(FIRST_FRAME + level - 1, level - 1)?;
        let nexts: Vec<Literal> = cube.iter().map(|&literal| self.next(literal)).collect();
        let outside: Vec<Literal> = cube.iter().map(|&literal| !literal).collect();
        let is_absent = |&literal: &Literal| self.solver.value(literal).is_none();
        if self.focus_size > cube.len() + 2 || nexts.iter().chain(cube).any(is_absent) {
            self.solver.focus(&[&nexts, cube].concat());
            self.focus_size = cube.len();
        }
        self.frames.ticks += 30 + 4 * cube.len() as u64;
        if self.solver.solve(&nexts, Some(&outside))? {
            return Ok(None);
        }
        let mut needed = self.solver.needed().to_vec();
        needed.sort_unstable();
        let is_needed = |literal: Literal| needed.binary_search(&self.next(literal)).is_ok();
        let mut excluding = cube.iter().copied().filter(|&l| self.contradicts_reset(l));
        let added = (!excluding.clone().any(is_needed))
            .then(|| excluding.next())
            .flatten();
        let core = cube
            .iter()
            .copied()
            .filter(|&l| is_needed(l) || Some(l) == added);
        Ok(Some(core.collect()))
    }

    /// Whether a latch's literal holds in the state just found.
    pub fn holds(&self, literal: Literal) -> bool {
        self.solver.value(literal) == Some(true)
    }

    /// The inputs that are true in the step just found.
    pub fn true_inputs(&self) -> Vec<usize> {
        let inputs = self.inputs.iter().filter(|&&(_, input)| self.holds(input));
        inputs.map(|&(leaf, _)| leaf).collect()
    }

    /// The state just found in frame `level`.
    pub fn obstacle(&mut self, level: usize) -> Obstacle {
        let mut false_literals = vec![0; (self.first_latch + self.latches.len()).div_ceil(32)];
        for Literal(code) in self.assigned(self.state_literals()).map(|literal| !literal) {
            false_literals[code as usize / 64] |= 1 << (code % 64);
        }
        self.frames.ticks += self.latches.len() as u64;
        Obstacle {
            false_literals,
            checked: self.frames.frames[level].history.len(),
        }
    }

    /// The literals with the signs that the solution gives them, less those out of focus.
    fn assigned(&self, literals: impl Iterator<Item = Literal>) -> impl Iterator<Item = Literal> {
        literals.filter_map(|literal| Some(literal.negated_if(!self.solver.value(literal)?)))
    }

    /// States like the one just found, from all of which the same inputs satisfy the constraints
    /// and lead into `cube`.
    pub fn predecessors(&mut self, cube: &[Literal]) -> Result<Cube, Stopped> {
        let nexts = cube.iter().map(|&literal| self.next(literal));
        self.lift(
            nexts
                .chain(self.constraints.iter().copied())
                .map(|l| !l)
                .collect(),
        )
    }

    /// The part of the state just found that, with its inputs, makes all of `escapes` false.
    fn lift(&mut self, mut escapes: Vec<Literal>) -> Result<Cube, Stopped> {
        escapes.sort_unstable();
        escapes.dedup();
        let mut state: Cube = self.assigned(self.state_literals()).collect();
        self.sort_by_activity(&mut state);
        self.frames.ticks += 8 * state.len() as u64;
        let inputs = self.assigned(self.inputs.iter().map(|&(_, input)| input));
        let assumptions: Vec<Literal> = inputs.chain(state).collect();
        self.enter(LIFTING, 0)?;
        let escaped = self.solver.solve(&assumptions, Some(&escapes))?;
        assert!(!escaped, "a state and its inputs decide every gate");
        let latches = self.first_latch..self.first_latch + self.latches.len();
        let mut cube = self.solver.needed().to_vec();
        cube.retain(|literal| latches.contains(&literal.variable()));
        cube.sort_unstable();
        Ok(cube)
    }
}
