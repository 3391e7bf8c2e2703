//! The order in which NuSMV reports results: by kind, then by the size of the syntactic cone of
//! influence. These cones are for that order alone, and are not safe for checking.
//!
//! A cone is what a property reaches in the graph of mentions. That graph is cut
//! into strongly connected components (Tarjan, 1972), so that one pass in topological order
//! carries 64 properties at a time.

use super::Model;
use super::elaborate::Mentions;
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

fn cone_sizes(model: &Model) -> Vec<usize> {
    let mentions = Mentions::of(model);
    let graph = Graph::new(mentions.counts.len(), with_ties(&mentions));
    let Components { of, members, .. } = Components::of(&graph);
    let mut sizes = Vec::new();
    for batch in mentions.properties.chunks(u64::BITS as usize) {
        let mut reached_by = vec![0u64; of.len()];
        for &condition in &mentions.fairness {
            reached_by[of[condition as usize]] = u64::MAX;
        }
        for (bit, &property) in batch.iter().enumerate() {
            reached_by[of[property as usize]] |= 1 << bit;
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
            if mentions.counts[node] {
                for (bit, count) in counts.iter_mut().enumerate() {
                    *count += (mask >> bit & 1) as usize;
                }
            }
        }
        sizes.extend(counts);
    }
    sizes
}

/// The variables of one conjunct pull in each other, so the edges from it to them go both ways.
fn with_ties(mentions: &Mentions) -> Vec<(u32, u32)> {
    let nodes = mentions.counts.len();
    let reversed = |&(source, target): &(u32, u32)| (target, source);
    let forward = Graph::new(nodes, mentions.edges.clone());
    let backward = Graph::new(nodes, mentions.edges.iter().map(reversed).collect());
    let variables = (0..nodes as u32).filter(|&node| mentions.counts[node as usize]);
    let has_variables = backward.reach(variables.collect(), |_| true);
    let in_conjunct = forward.reach(mentions.conjuncts.clone(), |node| !mentions.counts[node]);
    let is_tie = |&&(source, target): &&(u32, u32)| {
        in_conjunct[source as usize]
            && !mentions.counts[source as usize]
            && has_variables[target as usize]
    };
    let ties = mentions.edges.iter().filter(is_tie).map(reversed);
    ties.chain(forward.edges).collect()
}

struct Graph {
    /// Sorted.
    edges: Vec<(u32, u32)>,
    /// Where the edges of each node start, and where those of the last end.
    starts: Vec<usize>,
}

impl Graph {
    fn new(nodes: usize, mut edges: Vec<(u32, u32)>) -> Graph {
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

    /// Which nodes are reached from `waiting`, leaving only the nodes that `can_leave`.
    fn reach(&self, mut waiting: Vec<u32>, can_leave: impl Fn(usize) -> bool) -> Vec<bool> {
        let mut reached = vec![false; self.starts.len() - 1];
        while let Some(node) = waiting.pop() {
            let node = node as usize;
            if !std::mem::replace(&mut reached[node], true) && can_leave(node) {
                waiting.extend(self.edges_from(node).iter().map(|&(_, target)| target));
            }
        }
        reached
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
