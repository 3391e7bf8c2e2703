//! Reading a diagram without making nodes: its variables, its solutions and their number.

use num_bigint::BigUint;
use rustc_hash::{FxHashMap, FxHashSet};

use super::node::Edge;
use super::{Bdd, Var};

impl Bdd {
    /// The variables that the function depends on, by index.
    pub fn support(&self) -> Vec<Var> {
        let mut seen = FxHashSet::default();
        let mut pending = vec![self.edge.regular()];
        let mut vars = Vec::new();
        while let Some(edge) = pending.pop() {
            if let Some(index) = edge.index()
                && seen.insert(edge)
            {
                vars.push(Var(index));
                let (low, high) = edge.children();
                pending.extend([low.regular(), high]);
            }
        }
        vars.sort_unstable();
        vars.dedup();
        vars
    }

    /// The number of solutions over `variables` variables, which include the support.
    pub fn count(&self, variables: usize) -> BigUint {
        fn count(edge: Edge, all: &BigUint, known: &mut FxHashMap<Edge, BigUint>) -> BigUint {
            let node = edge.regular();
            let solutions = match known.get(&node) {
                _ if node.index().is_none() => all.clone(),
                Some(solutions) => solutions.clone(),
                None => {
                    let (low, high) = node.children();
                    let solutions: BigUint =
                        (count(low, all, known) + count(high, all, known)) >> 1;
                    known.insert(node, solutions.clone());
                    solutions
                }
            };
            if edge.is_complement() {
                all - solutions
            } else {
                solutions
            }
        }
        count(
            self.edge,
            &(BigUint::from(1_u8) << variables),
            &mut FxHashMap::default(),
        )
    }

    /// The solution that makes the earliest of `preference` false, whatever the order of the
    /// diagram, as a value for each variable by index.
    pub fn least_solution(&self, preference: &[Var]) -> Option<Vec<bool>> {
        let mut search = Search {
            fixed: vec![None; self.manager().variables()],
            barren: FxHashSet::default(),
            raised: Vec::new(),
        };
        let mut solution = vec![false; search.fixed.len()];
        search.improve(self.edge, &mut solution).then_some(())?;
        let forced = search.forced(self.edge);
        for var in preference.iter().map(|var| var.index()) {
            search.fixed[var] = Some(false);
            if solution[var] && (forced[var] || !search.improve(self.edge, &mut solution)) {
                search.fixed[var] = Some(true);
            }
        }
        Some(solution)
    }
}

struct Search {
    fixed: Vec<Option<bool>>,
    /// Functions that have no solution under `fixed`.
    barren: FxHashSet<Edge>,
    /// The variables that are true on the path found.
    raised: Vec<u32>,
}

impl Search {
    /// The variables that the stem of the diagram leaves no choice in. They need no search, and in
    /// a single state they are all there is.
    fn forced(&self, mut edge: Edge) -> Vec<bool> {
        let mut forced = vec![false; self.fixed.len()];
        while let Some(index) = edge.index() {
            edge = match edge.children() {
                (low, high) if low.constant() == Some(false) => high,
                (low, high) if high.constant() == Some(false) => low,
                _ => break,
            };
            forced[index as usize] = true;
        }
        forced
    }

    /// Replaces `solution` by one that agrees with `fixed`, if there is one.
    fn improve(&mut self, root: Edge, solution: &mut [bool]) -> bool {
        self.barren.clear();
        let found = self.descend(root);
        if found {
            for (value, fixed) in solution.iter_mut().zip(&self.fixed) {
                *value = *fixed == Some(true);
            }
            for index in self.raised.drain(..) {
                solution[index as usize] = true;
            }
        }
        found
    }

    fn descend(&mut self, edge: Edge) -> bool {
        let Some(index) = edge.index() else {
            return !edge.is_complement();
        };
        if self.barren.contains(&edge) {
            return false;
        }
        let ((low, high), fixed) = (edge.children(), self.fixed[index as usize]);
        if fixed != Some(true) && self.descend(low) {
            return true;
        }
        if fixed != Some(false) && self.descend(high) {
            self.raised.push(index);
            return true;
        }
        self.barren.insert(edge);
        false
    }
}
