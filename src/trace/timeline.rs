//! The truth of every part of an LTL formula at every step of a lasso.
//!
//! On a lasso each subformula's truth is a stem followed by a cycle as long as the loop. Future
//! operators keep the stem; past operators lengthen it, since the first rounds of the loop have
//! different pasts.

use super::Trace;
use crate::formula::{Connective, Formula, Mode, Node, NodeId, Window};
use crate::model::{Evaluator, ExprId, Model};

/// The truth of each subformula along the infinite run that a lasso stands for.
pub struct Timeline(Vec<Signal>);

/// An infinite sequence: `truths`, whose last `period` entries repeat for ever.
#[derive(Clone)]
struct Signal {
    truths: Vec<bool>,
    period: usize,
}

const NEVER: u64 = u64::MAX;

impl Timeline {
    /// Gives nothing if the trace is no lasso or an atom has no value on it.
    pub fn new(model: &Model, trace: &Trace, formula: &Formula<ExprId>) -> Option<Self> {
        let length = trace.steps.len().checked_sub(1)?;
        let period = length - trace.loop_start.filter(|start| *start < length)?;
        let truths = Vec::new();
        let mut signals = vec![Signal { truths, period }; formula.nodes().len()];
        let mut evaluator = Evaluator::new(&model.exprs, formula.atoms());
        for step in trace.steps.windows(2) {
            evaluator.run(&step[0], &step[1]);
            for (id, node) in formula.nodes() {
                if let Node::Atom(atom) = node {
                    signals[id.index()].truths.push(evaluator.truth(atom)?);
                }
            }
        }
        let always = Signal::tabulate(0, period, |_| true);
        for (id, node) in formula.nodes() {
            let of = |operand: NodeId| &signals[operand.index()];
            signals[id.index()] = match node {
                Node::Atom(_) => continue,
                Node::Not(p) => of(p).negated(),
                Node::Connect(connective, p, q) => connect(connective, of(p), of(q)),
                Node::Next(mode, p) => {
                    until(mode, Some(Window { first: 1, last: 1 }), &always, of(p))
                }
                Node::Finally(mode, window, p) => until(mode, window, &always, of(p)),
                Node::Globally(mode, window, p) => {
                    until(mode, window, &always, &of(p).negated()).negated()
                }
                Node::Until(mode, window, p, q) => until(mode, window, of(p), of(q)),
            };
        }
        Some(Self(signals))
    }

    /// The step from which every subformula repeats with the loop.
    pub fn settles_at(&self) -> usize {
        self.0.iter().map(Signal::stem).max().unwrap_or(0)
    }

    /// Steps count from 0 and go on past the end of the trace, round the loop.
    pub fn holds(&self, subformula: NodeId, step: usize) -> bool {
        self.0[subformula.index()].at(step)
    }
}

impl Signal {
    fn tabulate(stem: usize, period: usize, truth: impl FnMut(usize) -> bool) -> Self {
        let mut truths: Vec<bool> = (0..stem + period).map(truth).collect();
        while truths.len() > period && truths.last() == truths.get(truths.len() - 1 - period) {
            truths.pop();
        }
        Self { truths, period }
    }

    fn stem(&self) -> usize {
        self.truths.len() - self.period
    }

    fn place(&self, step: usize) -> usize {
        match step.checked_sub(self.stem()) {
            Some(beyond) => self.stem() + beyond % self.period,
            None => step,
        }
    }

    fn at(&self, step: usize) -> bool {
        self.truths[self.place(step)]
    }

    fn negated(&self) -> Self {
        Self::tabulate(self.stem(), self.period, |step| !self.at(step))
    }

    /// For each place, the number of steps until the signal is `wanted`.
    fn distances_ahead(&self, wanted: bool) -> Vec<u64> {
        let mut distances = vec![NEVER; self.truths.len()];
        let mut distance = NEVER;
        for step in (0..self.truths.len() + self.period).rev() {
            distance = one_further(distance, self.at(step) == wanted);
            distances[self.place(step)] = distance;
        }
        distances
    }
}

fn one_further(distance: u64, arrived: bool) -> u64 {
    if arrived {
        0
    } else {
        distance.saturating_add(1)
    }
}

fn connect(connective: Connective, p: &Signal, q: &Signal) -> Signal {
    Signal::tabulate(p.stem().max(q.stem()), p.period, |step| {
        let (p, q) = (p.at(step), q.at(step));
        match connective {
            Connective::And => p && q,
            Connective::Or => p || q,
            Connective::Xor => p != q,
            Connective::Xnor | Connective::Iff => p == q,
            Connective::Implies => !p || q,
        }
    })
}

/// `U` or `S`: the nearest `q` in the window is no further than the nearest step without `p`.
fn until(mode: Mode, window: Option<Window>, p: &Signal, q: &Signal) -> Signal {
    let first = window.map_or(0, |window| window.first as usize);
    let last = window.map_or(NEVER - 1, |window| window.last.into());
    let meets = |to_q: u64, to_gap: u64| to_q.saturating_add(first as u64) <= last.min(to_gap);
    let stem = p.stem().max(q.stem());
    if mode != Mode::Past {
        let (to_q, to_gap) = (q.distances_ahead(true), p.distances_ahead(false));
        return Signal::tabulate(stem, p.period, |step| {
            meets(to_q[q.place(step + first)], to_gap[p.place(step)])
        });
    }
    let memory = window.map_or(p.period, |window| window.last as usize);
    let (mut since_q, mut since_gap) = (NEVER, NEVER);
    Signal::tabulate(stem + memory, p.period, |step| {
        since_q = one_further(since_q, step >= first && q.at(step - first));
        since_gap = one_further(since_gap, !p.at(step));
        meets(since_q, since_gap)
    })
}
