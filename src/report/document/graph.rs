//! The reachable states of a small model, and the steps between them.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Counterexample, Datum};
use crate::check::StateGraph;
use crate::model::{Model, Role, Value};
use crate::report::Style;

pub type Valuation = BTreeMap<String, Datum>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Graph {
    /// The names in each state, in the order of their declaration.
    pub variables: Vec<String>,
    pub states: Vec<Valuation>,
    pub initial: Vec<usize>,
    pub transitions: Vec<Transition>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Transition {
    pub from: usize,
    pub to: usize,
    /// The inputs that have only one value on this transition.
    pub inputs: Valuation,
}

impl Graph {
    pub fn new(model: &Model, graph: &StateGraph) -> Self {
        let mut steps: IndexMap<(usize, usize), Valuation> = IndexMap::new();
        for (from, to, values) in &graph.moves {
            let inputs = valuation(model, values, true);
            let common = steps.entry((*from, *to)).or_insert_with(|| inputs.clone());
            common.retain(|name, value| inputs[name] == *value);
        }
        let states = Vec::from_iter(
            graph
                .states
                .iter()
                .map(|state| valuation(model, state, false)),
        );
        let names = model.variables.iter().map(|variable| variable.name.clone());
        let transition = |((from, to), inputs)| Transition { from, to, inputs };
        Self {
            variables: names.filter(|name| states[0].contains_key(name)).collect(),
            states,
            initial: (0..graph.initial).collect(),
            transitions: steps.into_iter().map(transition).collect(),
        }
    }

    pub(super) fn is_well_formed(&self) -> bool {
        let ends = self
            .transitions
            .iter()
            .flat_map(|step| [&step.from, &step.to]);
        !self.states.is_empty()
            && ends
                .chain(&self.initial)
                .all(|end| *end < self.states.len())
    }

    /// The state of each step, unless hidden variables leave that open.
    pub fn path_of(&self, trace: &Counterexample) -> Option<Vec<usize>> {
        let columns = trace
            .variables
            .iter()
            .map(|column| (&column.name, &column.values));
        let columns: FxHashMap<_, _> = columns.collect();
        let state_at = |step: usize| {
            let agrees =
                |(name, value)| columns.get(name).map(|column| &column[step]) == Some(value);
            let mut found =
                (0..self.states.len()).filter(|&state| self.states[state].iter().all(agrees));
            found.next().filter(|_| found.next().is_none())
        };
        (0..trace.length).map(state_at).collect()
    }
}

/// The inputs among `values`, or else the state.
pub fn valuation(model: &Model, values: &[Value], of_inputs: bool) -> Valuation {
    let (all, style) = (model.variables.iter().zip(values), Style::default());
    all.filter(|(variable, _)| {
        (variable.role == Role::Input) == of_inputs && style.shows(&variable.name)
    })
    .map(|(variable, value)| (variable.name.clone(), Datum::of(model, value)))
    .collect()
}
