//! A diagram copied out of its manager, where sifting and garbage collection need not look at it.

use rustc_hash::FxHashMap;

use super::node::Edge;
use super::{Bdd, Manager, Var};
use crate::budget::Stopped;

/// Twice the position of a node, counted from 1 after the constant true, plus 1 for its complement.
type Link = u32;

pub struct Frozen {
    /// Variable, low child and high child, each node after its children.
    nodes: Vec<(Var, Link, Link)>,
    root: Link,
}

impl Frozen {
    pub fn of(function: &Bdd) -> Self {
        let mut frozen = Self {
            nodes: Vec::new(),
            root: 0,
        };
        frozen.root = frozen.copy(function.edge, &mut FxHashMap::default());
        frozen.nodes.shrink_to_fit();
        frozen
    }

    fn copy(&mut self, edge: Edge, links: &mut FxHashMap<Edge, Link>) -> Link {
        let node = edge.regular();
        let link = match (node.index(), links.get(&node)) {
            (None, _) => 0,
            (_, Some(&link)) => link,
            (Some(index), None) => {
                let (low, high) = node.children();
                let (low, high) = (self.copy(low, links), self.copy(high, links));
                self.nodes.push((Var(index), low, high));
                *links.entry(node).or_insert(2 * self.nodes.len() as Link)
            }
        };
        link + Link::from(edge.is_complement())
    }

    /// The same function, in whatever order the manager has now.
    pub fn thaw(&self, manager: &Manager) -> Result<Bdd, Stopped> {
        let follow = |built: &[Bdd], link: Link| {
            let node = &built[link as usize / 2];
            if link % 2 == 1 { !node } else { node.clone() }
        };
        let mut built = vec![manager.constant(true)];
        for &(var, low, high) in &self.nodes {
            built.push(
                manager
                    .literal(var, true)
                    .ite(&follow(&built, high), &follow(&built, low))?,
            );
        }
        Ok(follow(&built, self.root))
    }
}
