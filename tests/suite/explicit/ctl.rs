//! CTL and COMPUTE by labelling states. Only fair states count, and each has a fair successor.

use rusmv::check::Distance;
use rusmv::formula::{Connective, Formula, Mode, Node, NodeId, Window};
use rusmv::model::{ExprId, Extreme};

use super::Machine;
use super::graph::Graph;

type States = Vec<bool>;

struct Labeller<'a> {
    machine: &'a Machine<'a>,
    graph: Graph,
}

/// The fair initial states that do not satisfy the formula.
pub fn failing_starts(machine: &Machine, formula: &Formula<ExprId>) -> Vec<usize> {
    let holds = Labeller::new(machine).label(formula, formula.root());
    let fails = |state: &usize| machine.initial[*state] && machine.fair[*state] && !holds[*state];
    (0..holds.len()).filter(fails).collect()
}

pub fn distance(
    machine: &Machine,
    extreme: Extreme,
    from: &Formula<ExprId>,
    to: &Formula<ExprId>,
) -> Distance {
    let labeller = Labeller::new(machine);
    let [from, to] = [from, to].map(|end| and(&labeller.label(end, end.root()), &machine.fair));
    let steps = match extreme {
        Extreme::Min => {
            let distances = labeller.graph.distances(&from).into_iter().zip(to);
            distances
                .filter_map(|(steps, is_goal)| steps.filter(|_| is_goal))
                .min()
        }
        Extreme::Max if !from.contains(&true) || !to.contains(&true) => return Distance::Undefined,
        Extreme::Max => {
            let mut arrived = to.clone();
            (0..=to.len()).find(|_| {
                let late = and(&from, &not(&arrived)).contains(&true);
                arrived = or(&to, &labeller.next(Mode::AllPaths, &arrived));
                !late
            })
        }
    };
    steps.map_or(Distance::Infinite, |steps| Distance::Steps(steps as u64))
}

impl<'a> Labeller<'a> {
    fn new(machine: &'a Machine) -> Self {
        let graph = machine.graph.filtered(|edge| machine.fair[edge.to]);
        Self { machine, graph }
    }

    fn label(&self, formula: &Formula<ExprId>, id: NodeId) -> States {
        let of = |operand| self.label(formula, operand);
        let everywhere = vec![true; self.graph.size];
        match formula[id] {
            Node::Atom(atom) => self.machine.on_states(atom),
            Node::Not(p) => not(&of(p)),
            Node::Connect(Connective::And, p, q) => and(&of(p), &of(q)),
            Node::Connect(Connective::Or, p, q) => or(&of(p), &of(q)),
            Node::Connect(Connective::Implies, p, q) => or(&not(&of(p)), &of(q)),
            Node::Connect(Connective::Xor, p, q) => pointwise(&of(p), &of(q), |p, q| p != q),
            Node::Connect(_, p, q) => pointwise(&of(p), &of(q), |p, q| p == q),
            Node::Next(mode, p) => self.next(mode, &of(p)),
            Node::Finally(mode, window, p) => self.until(mode, window, &everywhere, &of(p)),
            Node::Globally(mode, window, p) => {
                let dual = match mode {
                    Mode::AllPaths => Mode::SomePath,
                    _ => Mode::AllPaths,
                };
                not(&self.until(dual, window, &everywhere, &not(&of(p))))
            }
            Node::Until(mode, window, p, q) => self.until(mode, window, &of(p), &of(q)),
        }
    }

    fn next(&self, mode: Mode, p: &States) -> States {
        let sought = mode == Mode::SomePath;
        let mut result = vec![!sought; p.len()];
        for edge in self.graph.edges.iter().filter(|edge| p[edge.to] == sought) {
            result[edge.from] = sought;
        }
        result
    }

    fn until(&self, mode: Mode, window: Option<Window>, p: &States, q: &States) -> States {
        if let Some(Window { first, last }) = window {
            return (0..last).rev().fold(q.clone(), |later, step| {
                let onward = and(p, &self.next(mode, &later));
                if step < first { onward } else { or(q, &onward) }
            });
        }
        if mode == Mode::SomePath {
            return self.graph.filtered(|edge| p[edge.from]).reaching(q);
        }
        let waiting = self.graph.filtered(|edge| !q[edge.from]);
        let waits_for_ever = waiting.fair_nodes(&self.machine.fairness);
        not(&or(&waits_for_ever, &waiting.reaching(&not(&or(p, q)))))
    }
}

fn pointwise(p: &States, q: &States, connect: fn(bool, bool) -> bool) -> States {
    p.iter().zip(q).map(|(p, q)| connect(*p, *q)).collect()
}

fn not(p: &States) -> States {
    p.iter().map(|holds| !holds).collect()
}

fn and(p: &States, q: &States) -> States {
    pointwise(p, q, |p, q| p && q)
}

fn or(p: &States, q: &States) -> States {
    pointwise(p, q, |p, q| p || q)
}
