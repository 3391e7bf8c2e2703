//! How messages travel: the variables that hold them, and what a send and a receive do to those.

use std::fmt;
use std::str::FromStr;

use indexmap::IndexMap;

use super::moves::{Effect, Variable};
use super::names::Names;
use super::{any, not};
use crate::wsa::composition::{Composition, Party};

const MAX_BOUND: usize = 1_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Channels {
    /// One flag for each message: a send sets it if it is free, and a receive clears it.
    #[default]
    Mailbox,
    /// A send and its receive are one step.
    Rendezvous,
    /// A queue of this many places from each service to each other.
    Fifo(usize),
}

impl FromStr for Channels {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match (text, text.strip_prefix("fifo:").map(str::parse)) {
            ("mailbox", _) => Ok(Self::Mailbox),
            ("rendezvous", _) => Ok(Self::Rendezvous),
            (_, Some(Ok(bound @ 1..=MAX_BOUND))) => Ok(Self::Fifo(bound)),
            _ => Err(format!(
                "expected `mailbox`, `rendezvous` or `fifo:K` with K from 1 to {MAX_BOUND}"
            )),
        }
    }
}

impl fmt::Display for Channels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Mailbox => f.write_str("mailbox"),
            Self::Rendezvous => f.write_str("rendezvous"),
            Self::Fifo(bound) => write!(f, "fifo:{bound}"),
        }
    }
}

/// A flag or a queue. A flag is a queue of one place, for one message.
pub struct Buffer {
    /// The oldest message is in the first place, and the free places come last.
    pub places: Vec<String>,
    empty: &'static str,
    /// The value that stands for each message that it carries.
    pub values: IndexMap<usize, String>,
}

#[derive(Default)]
pub struct Buffers {
    pub all: Vec<Buffer>,
    pub variables: Vec<Variable>,
    /// Messages to or from the environment have no buffer, nor has any under rendezvous.
    index_of: IndexMap<usize, usize>,
}

impl Buffers {
    pub fn new(composition: &Composition, channels: Channels, names: &mut Names) -> Self {
        let inner = composition
            .messages
            .iter()
            .enumerate()
            .filter(|(_, message)| message.is_inner());
        let route = |from, to| {
            format!(
                "from {} to {}",
                composition.party_name(from),
                composition.party_name(to)
            )
        };
        let mut buffers = Self::default();
        match channels {
            Channels::Rendezvous => {}
            Channels::Mailbox => {
                let mut cells = Vec::new();
                for (index, message) in inner {
                    let place = format!("message[{}]", cells.len() + 1);
                    cells.push((
                        place.clone(),
                        format!("{}, {}", message.name, route(&message.from, &message.to)),
                    ));
                    buffers.push(Buffer {
                        places: vec![place],
                        empty: "FALSE",
                        values: [(index, "TRUE".into())].into(),
                    });
                }
                if !cells.is_empty() {
                    buffers.variables.push(Variable {
                        name: "message".into(),
                        domain: format!("array 1..{} of boolean", cells.len()),
                        remark: "set while the message is in transit".into(),
                        initial: "FALSE".into(),
                        cells,
                    });
                }
            }
            Channels::Fifo(bound) => {
                let mut queues: IndexMap<(&Party, &Party), IndexMap<usize, String>> =
                    IndexMap::new();
                for (index, message) in inner {
                    queues
                        .entry((&message.from, &message.to))
                        .or_default()
                        .insert(index, names.constant(&message.name, "m"));
                }
                for ((from, to), values) in queues {
                    let wanted = format!(
                        "{}_to_{}",
                        composition.party_name(from),
                        composition.party_name(to)
                    );
                    let name = names.fresh(if wanted.is_ascii() { &wanted } else { "" }, "queue");
                    let places: Vec<_> = (1..=bound)
                        .map(|place| format!("{name}[{place}]"))
                        .collect();
                    let listed = values
                        .values()
                        .map(String::as_str)
                        .collect::<Vec<_>>()
                        .join(", ");
                    buffers.variables.push(Variable {
                        name,
                        domain: format!("array 1..{bound} of {{none, {listed}}}"),
                        remark: format!("the queue {}, oldest first", route(from, to)),
                        initial: "none".into(),
                        cells: places
                            .iter()
                            .map(|place| (place.clone(), String::new()))
                            .collect(),
                    });
                    buffers.push(Buffer {
                        places,
                        empty: "none",
                        values,
                    });
                }
            }
        }
        buffers
    }

    fn push(&mut self, buffer: Buffer) {
        self.index_of.extend(
            buffer
                .values
                .keys()
                .map(|&message| (message, self.all.len())),
        );
        self.all.push(buffer);
    }

    pub fn of(&self, message: usize) -> Option<&Buffer> {
        self.index_of.get(&message).map(|&index| &self.all[index])
    }
}

fn equals(place: &str, value: &str) -> String {
    match value {
        "TRUE" => place.to_owned(),
        "FALSE" => not(place),
        _ => format!("{place} = {value}"),
    }
}

impl Buffer {
    pub fn is_empty(&self) -> String {
        equals(&self.places[0], self.empty)
    }

    pub fn has_room(&self) -> String {
        equals(&self.places[self.places.len() - 1], self.empty)
    }

    pub fn offers(&self, message: usize) -> String {
        equals(&self.places[0], &self.values[&message])
    }

    pub fn holds(&self, message: usize) -> String {
        any(self
            .places
            .iter()
            .map(|place| equals(place, &self.values[&message])))
    }

    /// Writes the message in the first free place.
    pub fn put(&self, message: usize) -> impl Iterator<Item = Effect> {
        self.places.iter().enumerate().map(move |(index, place)| {
            let is_free = (index + 1 < self.places.len()).then(|| equals(place, self.empty));
            let follows = index
                .checked_sub(1)
                .map(|before| format!("{} != {}", self.places[before], self.empty));
            let only_if = follows.into_iter().chain(is_free).collect();
            Effect {
                only_if,
                ..Effect::new(place, &self.values[&message])
            }
        })
    }

    pub fn take(&self) -> impl Iterator<Item = Effect> {
        let next_places = self
            .places
            .iter()
            .skip(1)
            .map(String::as_str)
            .chain([self.empty]);
        self.places
            .iter()
            .zip(next_places)
            .map(|(place, next)| Effect::new(place, next))
    }
}
