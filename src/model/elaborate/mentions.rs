//! The graph of what mentions what, as NuSMV sees it when it sizes a cone of influence.
//!
//! It follows the text, not the lowered expressions, and copies three habits of NuSMV: an index
//! that is not an unsigned literal stands for the whole array; `sizeof` mentions its argument;
//! and a parameter that a DEFINE or a property reads from outside, as `m.p`, counts as a variable
//! of its own.

use rustc_hash::FxHashMap;

use super::names::{EntryId, Key, Meaning, Progress, Referent};
use super::{Hierarchy, Item};
use crate::model::{Expr, Model, VarId};
use crate::syntax::tree::{Term, TermId};
use crate::syntax::with_stack;

/// A term, and the instance that it is read in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Written(pub(super) TermId, pub(super) EntryId);

#[derive(Clone, Debug)]
pub enum Reader {
    Assignment(Vec<VarId>),
    /// A top-level conjunct of INIT, INVAR or TRANS.
    Conjunct,
    Fairness,
}

/// The nodes are the variables, then the names, and then one for each term that is read.
#[derive(Default)]
pub struct Mentions {
    pub edges: Vec<(u32, u32)>,
    /// For each node, whether it counts towards the size of a cone.
    pub counts: Vec<bool>,
    pub conjuncts: Vec<u32>,
    pub fairness: Vec<u32>,
    pub properties: Vec<u32>,
}

struct Collector<'a> {
    hierarchy: &'a Hierarchy,
    first_name: u32,
    /// Whether `m.p` stands for its argument in the term that is being read.
    sees_through: bool,
    outside: FxHashMap<EntryId, u32>,
    literals: FxHashMap<Written, u32>,
    graph: Mentions,
}

impl Mentions {
    pub fn of(model: &Model) -> Mentions {
        let hierarchy = &model.hierarchy;
        let mut collector = Collector {
            hierarchy,
            first_name: model.variables.len() as u32,
            sees_through: false,
            outside: FxHashMap::default(),
            literals: FxHashMap::default(),
            graph: Mentions::default(),
        };
        collector.graph.counts = vec![true; model.variables.len()];
        collector
            .graph
            .counts
            .extend(hierarchy.names.ids().map(|_| false));
        hierarchy
            .names
            .ids()
            .for_each(|id| collector.name(id, model));
        collector.sees_through = true;
        for (reader, written) in &hierarchy.readers {
            let node = collector.reading(&[*written]);
            let graph = &mut collector.graph;
            match reader {
                Reader::Assignment(targets) => graph
                    .edges
                    .extend(targets.iter().map(|target| (target.0, node))),
                Reader::Conjunct => graph.conjuncts.push(node),
                Reader::Fairness => graph.fairness.push(node),
            }
        }
        collector.sees_through = false;
        for property in &model.properties {
            let node = collector.reading(&property.written);
            collector.graph.properties.push(node);
        }
        if let Some(selector) = model.selector {
            let stepped = (0..)
                .zip(&model.variables)
                .filter(|(_, variable)| variable.next.is_some());
            collector
                .graph
                .edges
                .extend(stepped.map(|(node, _)| (node, selector.0)));
        }
        collector.graph
    }
}

impl Collector<'_> {
    fn node_of(&self, id: EntryId) -> u32 {
        self.first_name + id.0
    }

    fn fresh(&mut self, counts: bool) -> u32 {
        self.graph.counts.push(counts);
        self.graph.counts.len() as u32 - 1
    }

    fn reading(&mut self, terms: &[Written]) -> u32 {
        let node = self.fresh(false);
        for &Written(term, scope) in terms {
            self.read(node, term, scope);
        }
        node
    }

    fn name(&mut self, id: EntryId, model: &Model) {
        let (entry, node) = (self.hierarchy.names[id], self.node_of(id));
        let Progress::Done(referent) = entry.progress else {
            return;
        };
        self.sees_through = matches!(entry.meaning, Meaning::Parameter(..));
        match (entry.meaning, referent) {
            (Meaning::Define(term, scope) | Meaning::Parameter(term, scope), _) => {
                self.read(node, term, scope)
            }
            (_, Referent::Item(Item::Scalar(expr))) => {
                let variable = match model.exprs[expr] {
                    Expr::Variable(variable) => Some(variable),
                    Expr::Constant(_) => None,
                    _ => model.selector,
                };
                self.graph
                    .edges
                    .extend(variable.map(|variable| (node, variable.0)));
            }
            _ => {}
        }
        if let Some((array, Key::Index(_))) = entry.place {
            self.graph.edges.push((self.node_of(array), node));
        }
    }

    /// Adds an edge from `reader` to all that `term` mentions.
    fn read(&mut self, reader: u32, term: TermId, scope: EntryId) {
        let tree = &self.hierarchy.tree;
        with_stack(|| match tree[term] {
            Term::Name(_) | Term::Member(..) | Term::Index(..) => {
                let (node, _) = self.trace(reader, term, scope);
                self.graph.edges.extend(node.map(|node| (reader, node)));
            }
            _ => (tree.operands(term).into_iter())
                .for_each(|operand| self.read(reader, operand, scope)),
        })
    }

    /// The node that a path mentions, and what it leads to if it can be followed further.
    fn trace(&mut self, reader: u32, term: TermId, scope: EntryId) -> (Option<u32>, Option<Lead>) {
        let Hierarchy { tree, names, .. } = self.hierarchy;
        let (base, key) = match tree[term] {
            Term::This => return (None, Some(Lead::Entry(scope))),
            Term::Name(name) => {
                let entry = names.child(scope, Key::Name(name));
                return entry.map_or((None, None), |entry| self.arrive(entry));
            }
            Term::Member(base, name) => (base, Some(Key::Name(name))),
            Term::Index(base, index) => {
                self.read(reader, index, scope);
                (base, tree.literal(index).map(Key::Index))
            }
            _ => {
                self.read(reader, term, scope);
                return (None, None);
            }
        };
        let (whole, lead) = with_stack(|| self.trace(reader, base, scope));
        let is_whole = matches!((lead, key), (Some(Lead::Entry(parent)), Some(Key::Index(..0)))
            if matches!(names[parent].meaning, Meaning::Variable));
        match (lead, key.filter(|_| !is_whole)) {
            (Some(Lead::Entry(parent)), Some(key))
                if let Some(child) = names.child(parent, key) =>
            {
                let (node, lead) = self.arrive(child);
                match names[child].meaning {
                    Meaning::Parameter(..) if !self.sees_through => {
                        (Some(self.outside(child)), lead)
                    }
                    _ => (node, lead),
                }
            }
            (Some(Lead::Entry(parent)), Some(Key::Index(index)))
                if let Meaning::Define(body, scope) = names[parent].meaning =>
            {
                self.element(Written(body, scope), index)
                    .unwrap_or((whole, None))
            }
            (Some(Lead::Literal(array)), Some(Key::Index(index))) => {
                self.element(array, index).unwrap_or((whole, None))
            }
            _ => (whole, None),
        }
    }

    fn arrive(&self, id: EntryId) -> (Option<u32>, Option<Lead>) {
        let target = match self.hierarchy.names[id].progress {
            Progress::Done(Referent::Entry(target)) => target,
            _ => id,
        };
        (Some(self.node_of(id)), Some(Lead::Entry(target)))
    }

    fn outside(&mut self, parameter: EntryId) -> u32 {
        let known = self.outside.get(&parameter).copied();
        let node = known.unwrap_or_else(|| self.fresh(true));
        self.outside.insert(parameter, node);
        node
    }

    /// One element, if `array` is written out as `[a, b, ..]`.
    fn element(&mut self, array: Written, index: i32) -> Option<(Option<u32>, Option<Lead>)> {
        let (tree, Written(term, scope)) = (&self.hierarchy.tree, array);
        let Term::Array(list) = tree[term] else {
            return None;
        };
        let written = Written(*tree[list].get(index as usize)?, scope);
        Some((Some(self.literal(written)), Some(Lead::Literal(written))))
    }

    fn literal(&mut self, written: Written) -> u32 {
        let known = self.literals.get(&written).copied();
        let node = known.unwrap_or_else(|| self.reading(&[written]));
        self.literals.insert(written, node);
        node
    }
}

#[derive(Clone, Copy)]
enum Lead {
    Entry(EntryId),
    /// An element of an array that is written out.
    Literal(Written),
}
