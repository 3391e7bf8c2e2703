//! A naive checker that lists every state. It rests on the plain evaluator alone, and is the
//! oracle for the engines.

mod ctl;
mod graph;
mod ltl;

use graph::{Edge, Fairness, Graph};
use rusmv::check::{Distance, Reachable};
use rusmv::model::{
    Claim, Constraint, Domain, Evaluator, ExprId, Model, Reads, Role, Value, Variable, WordValue,
};

#[derive(Debug, PartialEq, Eq)]
pub enum Answer {
    Holds,
    /// For an invariant, with the number of states in a shortest counterexample.
    Fails(Option<usize>),
    Computed(Distance),
}

/// The states that satisfy the invariant constraints, and the steps from the reachable ones.
pub struct Machine<'a> {
    model: &'a Model,
    /// Indexed by `VarId`; inputs hold their first value.
    states: Vec<Vec<Value>>,
    valuations: usize,
    initial: Vec<bool>,
    graph: Graph,
    /// For each edge, the state that it leaves together with its inputs.
    departures: Vec<Vec<Value>>,
    depths: Vec<Option<usize>>,
    fairness: Fairness,
    /// Whether each state is reachable and starts a fair path.
    fair: Vec<bool>,
}

impl<'a> Machine<'a> {
    pub fn new(model: &'a Model) -> Self {
        let first = model.variables.iter().map(|v| values(&v.domain).remove(0));
        let mut states = vary(model, first.collect(), |role| role != Role::Input);
        let valuations = states.len();
        let mut is_state = rule(model, &model.invar, |variable| Some(variable.always?.value));
        states.retain(|state| is_state(state, state));
        let mut is_initial = rule(model, &model.init, |variable| Some(variable.init?.value));
        let initial = states
            .iter()
            .map(|state| is_initial(state, state))
            .collect();
        let justice = model.justice.len();
        let pair = |index: usize| (1 << (justice + 2 * index), 2 << (justice + 2 * index));
        let mut machine = Self {
            graph: Graph {
                size: states.len(),
                edges: Vec::new(),
            },
            fairness: Fairness {
                justice: (1 << justice) - 1,
                compassion: (0..model.compassion.len()).map(pair).collect(),
            },
            model,
            states,
            valuations,
            initial,
            departures: Vec::new(),
            depths: Vec::new(),
            fair: Vec::new(),
        };
        machine.explore();
        machine.depths = machine.graph.distances(&machine.initial);
        machine.fair = machine.graph.fair_nodes(&machine.fairness);
        machine
    }

    fn explore(&mut self) {
        let model = self.model;
        let mut is_step = rule(model, &model.trans, |variable| Some(variable.next?.value));
        let mut seen = self.initial.clone();
        let mut pending: Vec<usize> = (0..seen.len()).filter(|state| seen[*state]).collect();
        while let Some(from) = pending.pop() {
            for now in vary(model, self.states[from].clone(), |role| role == Role::Input) {
                for (to, next) in self.states.iter().enumerate() {
                    let mut variables = model.variables.iter().enumerate();
                    let thawed =
                        variables.any(|(i, v)| v.role == Role::Frozen && now[i] != next[i]);
                    if thawed || !is_step(&now, next) {
                        continue;
                    }
                    self.graph.edges.push(Edge { from, to, marks: 0 });
                    self.departures.push(now.clone());
                    if !std::mem::replace(&mut seen[to], true) {
                        pending.push(to);
                    }
                }
            }
        }
        let pairs = model.compassion.iter().flat_map(|(p, q)| [p, q]);
        for (bit, constraint) in model.justice.iter().chain(pairs).enumerate() {
            let truths = self.on_edges(constraint.condition);
            for (edge, holds) in self.graph.edges.iter_mut().zip(truths) {
                edge.marks |= u64::from(holds) << bit;
            }
        }
    }

    pub fn answer(&self, claim: &Claim) -> Answer {
        let verdict = |holds| {
            if holds {
                Answer::Holds
            } else {
                Answer::Fails(None)
            }
        };
        match claim {
            Claim::Ctl(formula) => verdict(ctl::failing_starts(self, formula).is_empty()),
            Claim::Ltl(formula) => verdict(ltl::holds(self, formula)),
            Claim::Invariant(condition, reads) => match self.shortest_breach(*condition, *reads) {
                Some(length) => Answer::Fails(Some(length)),
                None => Answer::Holds,
            },
            Claim::Compute(extreme, from, to) => {
                Answer::Computed(ctl::distance(self, *extreme, from, to))
            }
        }
    }

    /// Whether a counterexample to the claim may start with these values.
    pub fn may_start(&self, claim: &Claim, values: &[Value]) -> bool {
        let Claim::Ctl(formula) = claim else {
            return true;
        };
        ctl::failing_starts(self, formula).into_iter().any(|state| {
            let mut variables = self.model.variables.iter().enumerate();
            variables.all(|(i, v)| v.role == Role::Input || values[i] == self.states[state][i])
        })
    }

    pub fn reachable(&self) -> Reachable {
        let depths = self.depths.iter().flatten();
        Reachable {
            diameter: depths.clone().max().map_or(0, |depth| *depth as u64 + 1),
            states: depths.count().into(),
            out_of: self.valuations.into(),
        }
    }

    pub fn can_deadlock(&self) -> bool {
        let is_stuck = |state| self.graph.edges.iter().all(|edge| edge.from != state);
        (0..self.states.len()).any(|state| self.depths[state].is_some() && is_stuck(state))
    }

    pub fn has_initial_state(&self) -> bool {
        self.initial.contains(&true)
    }

    pub fn has_fair_path(&self) -> bool {
        self.fair.contains(&true)
    }

    /// Whether a condition is true in a reachable state, or on a step if it reads one.
    pub fn ever_meets(&self, condition: ExprId) -> bool {
        let mut evaluator = Evaluator::new(&self.model.exprs, [condition]);
        let mut meets = |now: &[Value], next: &[Value]| {
            evaluator.run(now, next);
            evaluator.holds(condition)
        };
        let reads = self.model.exprs.reads(condition);
        if reads.input || reads.next {
            let mut steps = self.departures.iter().zip(&self.graph.edges);
            return steps.any(|(now, edge)| meets(now, &self.states[edge.to]));
        }
        self.reachable_states().any(|state| meets(state, state))
    }

    pub fn values_never_held(&self, variable: usize) -> Vec<Value> {
        let mut values = values(&self.model.variables[variable].domain);
        values.retain(|value| {
            self.reachable_states()
                .all(|state| state[variable] != *value)
        });
        values
    }

    fn reachable_states(&self) -> impl Iterator<Item = &Vec<Value>> {
        let states = self.states.iter().zip(&self.depths);
        states.filter_map(|(state, depth)| depth.map(|_| state))
    }

    fn shortest_breach(&self, condition: ExprId, reads: Reads) -> Option<usize> {
        if reads.input || reads.next {
            let edges = self.graph.edges.iter().zip(self.on_edges(condition));
            let bad = edges.filter(|(_, holds)| !holds);
            return bad
                .filter_map(|(edge, _)| Some(self.depths[edge.from]? + 2))
                .min();
        }
        let states = self.depths.iter().zip(self.on_states(condition));
        let bad = states.filter(|(_, holds)| !holds);
        bad.filter_map(|(depth, _)| Some((*depth)? + 1)).min()
    }

    fn on_states(&self, condition: ExprId) -> Vec<bool> {
        self.truths(condition, self.states.iter().zip(&self.states))
    }

    fn on_edges(&self, condition: ExprId) -> Vec<bool> {
        let arrivals = self.graph.edges.iter().map(|edge| &self.states[edge.to]);
        self.truths(condition, self.departures.iter().zip(arrivals))
    }

    fn truths<'s>(
        &self,
        condition: ExprId,
        steps: impl Iterator<Item = (&'s Vec<Value>, &'s Vec<Value>)>,
    ) -> Vec<bool> {
        let mut evaluator = Evaluator::new(&self.model.exprs, [condition]);
        let truth = |(now, next): (&Vec<Value>, &Vec<Value>)| {
            evaluator.run(now, next);
            evaluator
                .truth(condition)
                .expect("a condition with a value")
        };
        steps.map(truth).collect()
    }
}

/// A test that the constraints hold on a step, and that it arrives at the assigned values.
fn rule<'a>(
    model: &'a Model,
    constraints: &'a [Constraint],
    assigned: fn(&Variable) -> Option<ExprId>,
) -> impl FnMut(&[Value], &[Value]) -> bool + 'a {
    let conditions = constraints.iter().map(|constraint| constraint.condition);
    let roots = model
        .variables
        .iter()
        .filter_map(assigned)
        .chain(conditions.clone());
    let mut evaluator = Evaluator::new(&model.exprs, roots);
    move |now, next| {
        evaluator.run(now, next);
        let mut arrivals = model.variables.iter().map(assigned).zip(next);
        conditions
            .clone()
            .all(|condition| evaluator.holds(condition))
            && arrivals.all(|(source, value)| source.is_none_or(|id| evaluator.admits(id, value)))
    }
}

/// Every valuation that differs from `base` only in variables of the chosen roles.
fn vary(model: &Model, base: Vec<Value>, chosen: impl Fn(Role) -> bool) -> Vec<Vec<Value>> {
    let mut valuations = vec![base];
    for (index, variable) in model.variables.iter().enumerate() {
        if chosen(variable.role) {
            for old in std::mem::take(&mut valuations) {
                for value in values(&variable.domain) {
                    let mut new = old.clone();
                    new[index] = value;
                    valuations.push(new);
                }
            }
        }
    }
    valuations
}

fn values(domain: &Domain) -> Vec<Value> {
    match *domain {
        Domain::Bool => vec![Value::Bool(false), Value::Bool(true)],
        Domain::Range(low, high) => (low..=high).map(Value::Int).collect(),
        Domain::Enum(ref values) => values.clone(),
        Domain::Word(ty) => {
            let patterns = (0..1u32 << ty.width).map(Into::into);
            patterns
                .map(|bits| Value::Word(WordValue { ty, bits }))
                .collect()
        }
    }
}
