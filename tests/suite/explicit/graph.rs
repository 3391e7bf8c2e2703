//! Graphs with marked edges, and their fair paths.

use std::collections::VecDeque;

#[derive(Clone, Copy)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    /// One bit for each fairness condition that holds on the edge.
    pub marks: u64,
}

/// A fair cycle has every mark of `justice`, and the second mark of each pair if it has the first.
#[derive(Clone)]
pub struct Fairness {
    pub justice: u64,
    pub compassion: Vec<(u64, u64)>,
}

#[derive(Clone)]
pub struct Graph {
    pub size: usize,
    pub edges: Vec<Edge>,
}

impl Graph {
    pub fn filtered(&self, keep: impl Fn(&Edge) -> bool) -> Self {
        let edges = self.edges.iter().copied().filter(keep).collect();
        Self { edges, ..*self }
    }

    fn reversed(&self) -> Self {
        let mut reversed = self.clone();
        for edge in &mut reversed.edges {
            (edge.from, edge.to) = (edge.to, edge.from);
        }
        reversed
    }

    fn successors(&self) -> Vec<Vec<usize>> {
        let mut successors = vec![Vec::new(); self.size];
        for edge in &self.edges {
            successors[edge.from].push(edge.to);
        }
        successors
    }

    /// The number of steps to each node from the nearest of `sources`.
    pub fn distances(&self, sources: &[bool]) -> Vec<Option<usize>> {
        let successors = self.successors();
        let mut distances: Vec<_> = sources.iter().map(|source| source.then_some(0)).collect();
        let mut queue: VecDeque<usize> = (0..self.size).filter(|node| sources[*node]).collect();
        while let Some(node) = queue.pop_front() {
            for &next in &successors[node] {
                if distances[next].is_none() {
                    distances[next] = distances[node].map(|distance| distance + 1);
                    queue.push_back(next);
                }
            }
        }
        distances
    }

    pub fn reaching(&self, goal: &[bool]) -> Vec<bool> {
        let distances = self.reversed().distances(goal);
        distances.iter().map(Option::is_some).collect()
    }

    /// The nodes where a fair path starts. Edges that no fair cycle can use are dropped until
    /// each strongly connected component that is left is fair as a whole.
    pub fn fair_nodes(&self, fairness: &Fairness) -> Vec<bool> {
        let mut core = self.clone();
        loop {
            let component = core.components();
            let inner = core.filtered(|edge| component[edge.from] == component[edge.to]);
            let mut marks = vec![0; self.size];
            for edge in &inner.edges {
                marks[component[edge.from]] |= edge.marks;
            }
            core = inner.filtered(|edge| {
                let seen = marks[component[edge.from]];
                let mut pairs = fairness.compassion.iter();
                seen & fairness.justice == fairness.justice
                    && pairs.all(|(asks, answers)| edge.marks & asks == 0 || seen & answers != 0)
            });
            if core.edges.len() == inner.edges.len() {
                let mut on_cycle = vec![false; self.size];
                for edge in &core.edges {
                    on_cycle[edge.from] = true;
                }
                return self.reaching(&on_cycle);
            }
        }
    }

    /// A representative of each node's strongly connected component, by Kosaraju's two searches.
    fn components(&self) -> Vec<usize> {
        let mut unexplored = self.successors();
        let (mut entered, mut finished) = (vec![false; self.size], Vec::new());
        for root in 0..self.size {
            let mut path = Vec::from_iter((!entered[root]).then_some(root));
            while let Some(&node) = path.last() {
                entered[node] = true;
                match unexplored[node].pop() {
                    Some(next) if entered[next] => {}
                    Some(next) => path.push(next),
                    None => finished.extend(path.pop()),
                }
            }
        }
        let predecessors = self.reversed().successors();
        let mut component = vec![None; self.size];
        for &root in finished.iter().rev() {
            let mut pending = vec![root];
            while let Some(node) = pending.pop() {
                if component[node].is_none() {
                    component[node] = Some(root);
                    pending.extend(&predecessors[node]);
                }
            }
        }
        component.into_iter().flatten().collect()
    }
}
