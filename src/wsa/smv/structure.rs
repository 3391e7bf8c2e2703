//! Sequence, parallel, choice and loop, as conditions on the services' own moves.
//!
//! A structure takes no step of its own. It passes control on with the first move of the part that
//! takes over, so it never commits to a branch or a further round that no partner wants.

use std::ops::Range;

use super::moves::{Effect, Instance, Variable};
use super::names::Names;
use super::{all, any};
use crate::wsa::composition::{Composition, Structure};

/// The structure's nodes in preorder, with the variables that record their progress.
pub struct Control {
    nodes: Vec<Node>,
    /// The node of each service.
    leaves: Vec<usize>,
    pub variables: Vec<Variable>,
    pub defines: Vec<(String, String)>,
}

struct Node {
    shape: Shape,
    parent: Option<usize>,
    parts: Vec<usize>,
    /// Itself and all below it.
    extent: Range<usize>,
    /// Its variable, if it has one, and that variable's first value.
    reset: Option<Effect>,
    /// Holds when it may count as finished.
    done: String,
    is_done_at_first: bool,
}

#[derive(Clone, Copy)]
enum Shape {
    Service(usize),
    Sequence,
    Parallel,
    Choice,
    Loop,
}

/// One way in which the structure lets some services move together.
#[derive(Clone, Default)]
pub struct Way {
    pub guards: Vec<String>,
    /// Of two effects on one variable, the later counts.
    pub effects: Vec<Effect>,
    pub restarts: bool,
}

/// A service that is to move, and the state that it leaves.
pub type Mover = (usize, usize);

impl Control {
    pub fn new(composition: &Composition, instances: &[Instance], names: &mut Names) -> Self {
        let mut control = Self {
            nodes: Vec::new(),
            leaves: vec![0; instances.len()],
            variables: Vec::new(),
            defines: Vec::new(),
        };
        control.add(&composition.structure, None, composition, instances, names);
        control
    }

    fn add(
        &mut self,
        structure: &Structure,
        parent: Option<usize>,
        composition: &Composition,
        instances: &[Instance],
        names: &mut Names,
    ) -> usize {
        let (shape, inner) = match structure {
            Structure::Service(service) => (Shape::Service(*service), &[][..]),
            Structure::Sequence(parts) => (Shape::Sequence, &parts[..]),
            Structure::Parallel(parts) => (Shape::Parallel, &parts[..]),
            Structure::Choice(parts) => (Shape::Choice, &parts[..]),
            Structure::Loop(body) => (Shape::Loop, std::slice::from_ref(&**body)),
        };
        let id = self.nodes.len();
        self.nodes.push(Node {
            shape,
            parent,
            parts: Vec::new(),
            extent: id..id,
            reset: None,
            done: String::new(),
            is_done_at_first: false,
        });
        let parts: Vec<_> = inner
            .iter()
            .map(|part| self.add(part, Some(id), composition, instances, names))
            .collect();
        let done: Vec<String> = parts
            .iter()
            .map(|&part| self.nodes[part].done.clone())
            .collect();
        let finished_parts = parts
            .iter()
            .filter(|&&part| self.nodes[part].is_done_at_first)
            .count();
        let (done, is_done_at_first) = match shape {
            Shape::Service(index) => {
                let (service, instance) = (&composition.services[index], &instances[index]);
                self.leaves[index] = id;
                self.nodes[id].reset = instance.enter(service.initial);
                (
                    instance.part("is_final"),
                    service.states[service.initial].is_final,
                )
            }
            Shape::Parallel => (all(done), finished_parts == parts.len()),
            Shape::Sequence => {
                let name = self.declare(
                    id,
                    "sequence",
                    1..=parts.len(),
                    "the part that has control",
                    names,
                );
                // Each part's turn is defined by the one before, to keep the text linear.
                let mut passed = "FALSE".to_owned();
                for (number, &part) in (1..).zip(&parts) {
                    let Node {
                        done,
                        is_done_at_first,
                        ..
                    } = &self.nodes[part];
                    let is_current = format!("{name} = {number}");
                    let turn = format!("can_run_{name}_{number}");
                    self.defines
                        .push((turn.clone(), any([is_current.clone(), passed])));
                    // Only a part that needs no move can be passed without having had control.
                    passed = all([
                        if *is_done_at_first { turn } else { is_current },
                        done.clone(),
                    ]);
                }
                (passed, finished_parts == parts.len())
            }
            Shape::Choice => {
                let name = self.declare(
                    id,
                    "choice",
                    0..=parts.len(),
                    "the part that was chosen, or 0",
                    names,
                );
                (
                    any((1..)
                        .zip(done)
                        .map(|(number, done)| all([format!("{name} in {{0, {number}}}"), done]))),
                    finished_parts > 0,
                )
            }
            Shape::Loop => {
                let name =
                    self.declare(id, "loop", 0..=1, "1 once the first round has begun", names);
                (any([format!("{name} = 0")].into_iter().chain(done)), true)
            }
        };
        let done = if done.contains(' ') && parent.is_some() {
            let stem = self.nodes[id]
                .reset
                .as_ref()
                .map_or("parallel", |reset| &reset.target);
            let name = names.fresh(&format!("{stem}_done"), "part");
            self.defines.push((name.clone(), done));
            name
        } else {
            done
        };
        let extent = id..self.nodes.len();
        let node = &mut self.nodes[id];
        (node.parts, node.extent, node.done, node.is_done_at_first) =
            (parts, extent, done, is_done_at_first);
        id
    }

    fn declare(
        &mut self,
        id: usize,
        kind: &str,
        values: std::ops::RangeInclusive<usize>,
        remark: &str,
        names: &mut Names,
    ) -> String {
        let name = names.fresh("", kind);
        let variable = Variable::scalar(
            &name,
            format!("{}..{}", values.start(), values.end()),
            values.start().to_string(),
            remark,
        );
        self.nodes[id].reset = Some(Effect::new(&name, &variable.initial));
        self.variables.push(variable);
        name
    }

    pub fn finished(&self) -> &str {
        &self.nodes[0].done
    }

    /// The nodes above a service, each with the number of the part that holds it.
    fn above(&self, service: usize) -> impl Iterator<Item = (&Node, usize)> {
        let path = std::iter::successors(Some(self.leaves[service]), |&id| self.nodes[id].parent);
        path.filter_map(|id| {
            let node = &self.nodes[self.nodes[id].parent?];
            Some((node, node.parts.partition_point(|&part| part <= id)))
        })
    }

    pub fn is_in_loop(&self, service: usize) -> bool {
        self.above(service)
            .any(|(node, _)| matches!(node.shape, Shape::Loop))
    }

    /// Holds when nothing more is asked of a service: it has finished, or has no part to play.
    pub fn settled(&self, service: usize) -> String {
        let excuses = self.above(service).filter_map(|(node, number)| {
            let name = &node.reset.as_ref()?.target;
            match node.shape {
                Shape::Choice => Some(format!("!({name} in {{0, {number}}}) | {}", node.done)),
                Shape::Loop => Some(format!("{name} = 0")),
                _ => None,
            }
        });
        any([self.nodes[self.leaves[service]].done.clone()]
            .into_iter()
            .chain(excuses))
    }

    /// Holds when the structure lets a service go on from the state that it is in.
    pub fn has_turn(&self, service: usize) -> String {
        all(self
            .above(service)
            .filter_map(|(node, number)| node.admits(number)))
    }

    pub fn ways(&self, movers: &[Mover], instances: &[Instance]) -> Vec<Way> {
        self.ways_in(0, movers, false, instances)
    }

    /// If `is_fresh`, the node is being reset in this very step, so its variables must not be read.
    fn ways_in(
        &self,
        id: usize,
        movers: &[Mover],
        is_fresh: bool,
        instances: &[Instance],
    ) -> Vec<Way> {
        let node = &self.nodes[id];
        let position = |&(service, _): &Mover| {
            node.parts
                .partition_point(|&part| part <= self.leaves[service])
        };
        if let Shape::Service(service) = node.shape {
            let (instance, from) = (&instances[service], movers[0].1);
            return match is_fresh {
                false => vec![Way {
                    guards: vec![instance.is_in(&[from])],
                    ..Way::default()
                }],
                true => Vec::from_iter((node.reset == instance.enter(from)).then(Way::default)),
            };
        }
        let below = |movers: &[Mover], is_fresh| {
            self.ways_in(
                node.parts[position(&movers[0]) - 1],
                movers,
                is_fresh,
                instances,
            )
        };
        let number = position(&movers[0]);
        if movers.iter().any(|mover| position(mover) != number) {
            if !matches!(node.shape, Shape::Parallel) {
                return Vec::new();
            }
            let (firsts, seconds) = (below(&movers[..1], is_fresh), below(&movers[1..], is_fresh));
            return firsts
                .iter()
                .flat_map(|first| seconds.iter().map(|second| first.clone().and(second)))
                .collect();
        }
        let earlier = &node.parts[..number - 1];
        if is_fresh
            && matches!(node.shape, Shape::Sequence)
            && earlier
                .iter()
                .any(|&part| !self.nodes[part].is_done_at_first)
        {
            return Vec::new();
        }
        let mut ways = below(movers, is_fresh);
        let Some(Effect { target: name, .. }) = &node.reset else {
            return ways;
        };
        if matches!(node.shape, Shape::Loop) && !is_fresh {
            let body = &self.nodes[node.parts[0]];
            let restart = Way {
                guards: vec![format!("{name} = 1"), body.done.clone()],
                effects: self.nodes[body.extent.clone()]
                    .iter()
                    .filter_map(|inner| inner.reset.clone())
                    .collect(),
                restarts: true,
            };
            ways.extend(
                below(movers, true)
                    .iter()
                    .map(|way| restart.clone().and(way)),
            );
        }
        for way in &mut ways {
            way.guards.extend(node.admits(number).filter(|_| !is_fresh));
            way.effects.push(Effect::new(name, &number.to_string()));
        }
        ways
    }
}

impl Node {
    /// The condition, if there is one, under which this part may move.
    fn admits(&self, number: usize) -> Option<String> {
        let name = &self.reset.as_ref()?.target;
        match self.shape {
            Shape::Sequence => Some(format!("can_run_{name}_{number}")),
            Shape::Choice => Some(format!("{name} in {{0, {number}}}")),
            _ => None,
        }
    }
}

impl Way {
    fn and(mut self, other: &Self) -> Self {
        self.guards.extend_from_slice(&other.guards);
        self.effects.extend_from_slice(&other.effects);
        self.restarts |= other.restarts;
        self
    }
}
