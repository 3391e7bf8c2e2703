//! The order in which NuSMV reports results: by kind, then by the size of the syntactic cone of
//! influence. These cones are for that order alone, and are not safe for checking.
//!
//! A cone is what a property reaches in a graph of expressions and variables. The graph is cut
//! into strongly connected components (Tarjan, 1972), so that one pass in topological order
//! carries 64 properties at a time.

use super::{Claim, Expr, ExprId, Model};
use crate::syntax::with_stack;

impl Model {
    /// The indices of all properties, in the order that their results are printed.
    pub fn report_order(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.properties.len()).collect();
        let kind = |&index: &usize| self.properties[index].kind;
        order.sort_by_key(kind);
        if order
            .windows(2)
            .any(|pair| kind(&pair[0]) == kind(&pair[1]))
        {
            let sizes = cone_sizes(self);
            order.sort_by_key(|index| (kind(index), sizes[*index]));
        }
        order
    }
}

fn atoms(claim: &Claim) -> Vec<ExprId> {
    match claim {
        Claim::Ctl(formula) | Claim::Ltl(formula) => formula.atoms().collect(),
        Claim::Invariant(condition, _) => vec![*condition],
        Claim::Compute(_, from, to) => from.atoms().chain(to.atoms()).collect(),
    }
}

fn cone_sizes(model: &Model) -> Vec<usize> {
    let graph = Graph::of(model);
    let Components { of, members, .. } = Components::of(&graph);
    let pairs = model.compassion.iter().flat_map(|(p, q)| [p, q]);
    let fairness: Vec<_> = model.justice.iter().chain(pairs).collect();
    let mut sizes = Vec::new();
    for batch in model.properties.chunks(u64::BITS as usize) {
        let mut reached_by = vec![0u64; of.len()];
        for constraint in &fairness {
            reached_by[of[constraint.condition.index()]] = u64::MAX;
        }
        for (bit, property) in batch.iter().enumerate() {
            for atom in atoms(&property.claim) {
                reached_by[of[atom.index()]] |= 1 << bit;
            }
        }
        let mut counts = vec![0; batch.len()];
        for &node in members.iter().rev() {
            let mask = reached_by[of[node]];
            if mask == 0 {
                continue;
            }
            for &(_, successor) in graph.edges_from(node) {
                reached_by[of[successor as usize]] |= mask;
            }
            if node >= model.exprs.len() {
                for (bit, count) in counts.iter_mut().enumerate() {
                    *count += (mask >> bit & 1) as usize;
                }
            }
        }
        sizes.extend(counts);
    }
    sizes
}

/// The nodes are the expressions, and then the variables.
struct Graph {
    /// Sorted.
    edges: Vec<(u32, u32)>,
    /// Where the edges of each node start, and where those of the last end.
    starts: Vec<usize>,
}

impl Graph {
    fn of(model: &Model) -> Graph {
        let exprs = &model.exprs;
        let nodes = exprs.len() + model.variables.len();
        let mut edges = Vec::new();
        // The variables of one conjunct pull in each other, so its edges go both ways.
        let mut in_conjunct = vec![false; nodes];
        for constraint in model.init.iter().chain(&model.invar).chain(&model.trans) {
            in_conjunct[constraint.condition.index()] = true;
        }
        for id in exprs.ids().rev() {
            let variable = match exprs[id] {
                Expr::Variable(variable) | Expr::Next(variable) => {
                    Some(exprs.len() + variable.index())
                }
                _ => None,
            };
            let operands = exprs[id]
                .operands()
                .filter(|&operand| exprs.reads(operand).any());
            for target in operands.map(ExprId::index).chain(variable) {
                edges.push((id.0, target as u32));
                if in_conjunct[id.index()] {
                    in_conjunct[target] = true;
                    edges.push((target as u32, id.0));
                }
            }
        }
        for (node, variable) in (exprs.len() as u32..).zip(&model.variables) {
            let assignments = [variable.init, variable.next, variable.always]
                .into_iter()
                .flatten();
            edges.extend(assignments.map(|assignment| (node, assignment.value.0)));
        }
        edges.sort_unstable();
        let mut starts = vec![0; nodes + 1];
        for &(source, _) in &edges {
            starts[source as usize + 1] += 1;
        }
        for node in 0..nodes {
            starts[node + 1] += starts[node];
        }
        Graph { edges, starts }
    }

    fn edges_from(&self, node: usize) -> &[(u32, u32)] {
        &self.edges[self.starts[node]..self.starts[node + 1]]
    }
}

const UNKNOWN: usize = usize::MAX;

struct Components {
    /// For each node, the node that stands for its component.
    of: Vec<usize>,
    /// All nodes, a component at a time, each component after those that it reaches.
    members: Vec<usize>,
    /// Where each node was put on `open`.
    position: Vec<usize>,
    open: Vec<usize>,
}

impl Components {
    fn of(graph: &Graph) -> Components {
        let nodes = graph.starts.len() - 1;
        let mut components = Components {
            of: vec![UNKNOWN; nodes],
            members: Vec::with_capacity(nodes),
            position: vec![UNKNOWN; nodes],
            open: Vec::new(),
        };
        for node in 0..nodes {
            components.visit(graph, node);
        }
        components
    }

    /// Returns the lowest position on `open` that `node` leads back to.
    fn visit(&mut self, graph: &Graph, node: usize) -> usize {
        if self.of[node] != UNKNOWN {
            return UNKNOWN;
        }
        if self.position[node] != UNKNOWN {
            return self.position[node];
        }
        let position = self.open.len();
        self.position[node] = position;
        self.open.push(node);
        let mut lowest = position;
        for &(_, successor) in graph.edges_from(node) {
            lowest = lowest.min(with_stack(|| self.visit(graph, successor as usize)));
        }
        if lowest == position {
            for member in self.open.drain(position..) {
                self.of[member] = node;
                self.members.push(member);
            }
        }
        lowest
    }
}
