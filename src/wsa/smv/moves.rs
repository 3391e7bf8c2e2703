//! The composition as guarded moves over SMV variables, named as `main` sees them.

use indexmap::{IndexMap, IndexSet};

use super::channels::{Buffers, Channels};
use super::names::Names;
use super::structure::{Control, Way};
use super::{all, any};
use crate::syntax::Diagnostic;
use crate::wsa::composition::{Action, Composition, Event, Word};

/// Counted over all moves. Each is about one line of the model.
const MAX_EFFECTS: usize = 2_000_000;

pub struct Translation<'a> {
    pub composition: &'a Composition,
    pub channels: Channels,
    pub instances: Vec<Instance>,
    pub buffers: Buffers,
    pub control: Control,
    /// For each `sent` and `received` of the properties, the flag that remembers it.
    pub(super) observers: IndexMap<(Event, &'a [usize]), Variable>,
    /// In the order of their owners.
    pub moves: Vec<Move>,
    /// For each service and each of its transitions, the moves that take it.
    pub taking: Vec<Vec<Vec<usize>>>,
    /// The moves in which each send and each receive happens.
    performing: IndexMap<Action, Vec<usize>>,
}

/// A service's names in the model.
pub struct Instance {
    pub name: String,
    pub states: Vec<String>,
    /// Its own moves, as indices into `Translation::moves`.
    pub moves: std::ops::Range<usize>,
}

/// A variable of `main`.
pub struct Variable {
    pub name: String,
    pub domain: String,
    pub remark: String,
    pub initial: String,
    /// Itself, or the elements of an array, each with a remark.
    pub cells: Vec<(String, String)>,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Effect {
    pub target: String,
    pub value: String,
    pub only_if: Vec<String>,
}

pub struct Move {
    /// Each service that moves, with its transition. The first owns the move; a second is the
    /// receiver in a rendezvous.
    pub parts: Vec<(usize, usize)>,
    /// All that it needs but room in a buffer.
    pub wanted: String,
    pub room: Option<String>,
    pub effects: Vec<Effect>,
    /// Whether it begins a further round of a loop.
    pub restarts: bool,
    /// The value of the owner's `pick` that selects it, if the owner may have a choice.
    pub pick: Option<usize>,
    /// The definition that says whether it is possible.
    pub can: String,
    /// The definition that says whether it is made, given that its owner runs.
    pub is_made: String,
}

impl Instance {
    pub fn part(&self, name: &str) -> String {
        format!("{}.{name}", self.name)
    }

    pub fn is_in(&self, states: &[usize]) -> String {
        let names: Vec<&str> = states
            .iter()
            .map(|&state| self.states[state].as_str())
            .collect();
        match names[..] {
            [] => "FALSE".into(),
            [only] => format!("{}.state = {only}", self.name),
            _ => format!("{}.state in {{{}}}", self.name, names.join(", ")),
        }
    }

    /// A service with one state has no variable for it, as NuSMV would refuse to assign that.
    pub fn enter(&self, state: usize) -> Option<Effect> {
        (self.states.len() > 1).then(|| Effect::new(&self.part("state"), &self.states[state]))
    }
}

impl Variable {
    pub fn scalar(name: &str, domain: String, initial: String, remark: &str) -> Self {
        Self {
            name: name.into(),
            domain,
            remark: remark.into(),
            initial,
            cells: vec![(name.into(), String::new())],
        }
    }
}

impl Effect {
    pub fn new(target: &str, value: &str) -> Self {
        Self {
            target: target.into(),
            value: value.into(),
            only_if: Vec::new(),
        }
    }
}

impl<'a> Translation<'a> {
    /// Without `observe`, the model has no flags for `sent` and `received`, which could split one
    /// configuration into several states.
    pub fn new(
        composition: &'a Composition,
        channels: Channels,
        observe: bool,
    ) -> Result<Self, Diagnostic> {
        let mut names = Names::new();
        let named: Vec<String> = composition
            .services
            .iter()
            .map(|service| names.fresh(&service.name, "service"))
            .collect();
        let instances: Vec<_> = (named.into_iter().zip(&composition.services))
            .map(|(name, service)| {
                let states = service
                    .states
                    .iter()
                    .map(|state| names.constant(&state.name, "s"))
                    .collect();
                Instance {
                    name,
                    states,
                    moves: 0..0,
                }
            })
            .collect();
        let mut translation = Self {
            composition,
            channels,
            buffers: Buffers::new(composition, channels, &mut names),
            control: Control::new(composition, &instances, &mut names),
            observers: if observe {
                observers(composition, &mut names)
            } else {
                IndexMap::new()
            },
            instances,
            moves: Vec::new(),
            taking: composition
                .services
                .iter()
                .map(|service| vec![Vec::new(); service.transitions.len()])
                .collect(),
            performing: IndexMap::new(),
        };
        translation.add_moves()?;
        Ok(translation)
    }

    fn add_moves(&mut self) -> Result<(), Diagnostic> {
        let composition = self.composition;
        let mut receives = vec![Vec::new(); composition.messages.len()];
        for (index, service) in composition.services.iter().enumerate() {
            for (number, transition) in service.transitions.iter().enumerate() {
                if let Action::Receive(message) = transition.action {
                    receives[message].push((index, number));
                }
            }
        }
        let meet = |message: usize| {
            self.channels == Channels::Rendezvous && composition.messages[message].is_inner()
        };
        let mut effects = 0;
        for (owner, service) in composition.services.iter().enumerate() {
            let first = self.moves.len();
            for (number, transition) in service.transitions.iter().enumerate() {
                let own = (owner, number);
                let groups = match transition.action {
                    Action::Send(message) if meet(message) => receives[message]
                        .iter()
                        .map(|&other| vec![own, other])
                        .collect(),
                    Action::Receive(message) if meet(message) => Vec::new(),
                    _ => vec![vec![own]],
                };
                for parts in groups {
                    let movers: Vec<_> = parts
                        .iter()
                        .map(|&(service, number)| {
                            (service, composition.transition(service, number).from)
                        })
                        .collect();
                    for way in self.control.ways(&movers, &self.instances) {
                        let added = self.complete(parts.clone(), way, self.moves.len() - first + 1);
                        effects += added.effects.len();
                        if effects > MAX_EFFECTS {
                            return Err(Diagnostic::error(format!(
                                "the model would have more than {MAX_EFFECTS} assignments"
                            )));
                        }
                        self.moves.push(added);
                    }
                }
            }
            self.instances[owner].moves = first..self.moves.len();
            number_choices(&mut self.moves[first..], composition);
        }
        for (index, added) in self.moves.iter().enumerate() {
            for &(service, number) in &added.parts {
                self.taking[service][number].push(index);
                self.performing
                    .entry(composition.transition(service, number).action)
                    .or_default()
                    .push(index);
            }
        }
        Ok(())
    }

    /// Adds to what the structure asks the changes of state and what happens to the message.
    fn complete(&self, parts: Vec<(usize, usize)>, way: Way, number: usize) -> Move {
        let Way {
            mut guards,
            mut effects,
            restarts,
        } = way;
        let mut room = None;
        for &(service, transition) in &parts {
            let transition = self.composition.transition(service, transition);
            effects.extend(self.instances[service].enter(transition.to));
            match transition.action {
                Action::Send(message) if let Some(buffer) = self.buffers.of(message) => {
                    room = Some(buffer.has_room());
                    effects.extend(buffer.put(message));
                }
                Action::Receive(message) if let Some(buffer) = self.buffers.of(message) => {
                    guards.push(buffer.offers(message));
                    effects.extend(buffer.take());
                }
                _ => {}
            }
            for ((event, messages), flag) in &self.observers {
                if messages
                    .iter()
                    .any(|&message| event.cause(message) == transition.action)
                {
                    effects.push(Effect::new(&flag.name, "TRUE"));
                }
            }
        }
        let latest: IndexMap<_, _> = effects
            .into_iter()
            .map(|effect| (effect.target.clone(), effect))
            .collect();
        let can = self.instances[parts[0].0].part(&format!("can_{number}"));
        Move {
            parts,
            wanted: all(guards),
            room,
            effects: latest.into_values().collect(),
            restarts,
            pick: None,
            is_made: can.clone(),
            can,
        }
    }

    pub fn moves_of(&self, service: usize) -> &[Move] {
        &self.moves[self.instances[service].moves.clone()]
    }

    pub fn moves_with(&self, action: Action) -> impl Iterator<Item = &Move> {
        self.performing
            .get(&action)
            .into_iter()
            .flatten()
            .map(|&index| &self.moves[index])
    }

    /// Holds on the step in which the move is made.
    pub fn happens(&self, made: &Move) -> String {
        all([
            self.instances[made.parts[0].0].part("running"),
            made.is_made.clone(),
        ])
    }

    pub fn can_take(&self, service: usize, transition: usize) -> String {
        any(self.taking[service][transition]
            .iter()
            .map(|&index| self.moves[index].can.clone()))
    }

    pub fn is_unconditional(&self, service: usize, transition: usize) -> bool {
        let is_in_source =
            self.instances[service].is_in(&[self.composition.transition(service, transition).from]);
        let mut moves = self.taking[service][transition]
            .iter()
            .map(|&index| &self.moves[index]);
        moves.any(|own| own.room.is_none() && own.wanted == is_in_source)
    }

    /// Holds when the service has a move of its own, or a part in another's.
    pub fn can_move(&self, service: usize) -> String {
        let moves = self.taking[service]
            .iter()
            .flatten()
            .map(|&index| &self.moves[index]);
        let others = moves
            .filter(|joint| joint.parts[0].0 != service)
            .map(|joint| joint.can.clone());
        any([self.instances[service].part("can_move")]
            .into_iter()
            .chain(others))
    }
}

fn observers<'a>(
    composition: &'a Composition,
    names: &mut Names,
) -> IndexMap<(Event, &'a [usize]), Variable> {
    let words = composition
        .properties
        .iter()
        .flat_map(|property| &property.words);
    let remembered = words.filter_map(|word| match word {
        Word::Event(event @ (Event::Sent | Event::Received), messages) => {
            Some((*event, &messages[..]))
        }
        _ => None,
    });
    let flag = |(event, messages): (Event, &'a [usize])| {
        let (verb, message) = (event.keyword(), &composition.messages[messages[0]].name);
        let name = names.fresh(&format!("{verb}_{message}"), "flag");
        let remark = format!("{message} has been {verb}, for the properties alone");
        (
            (event, messages),
            Variable::scalar(&name, "boolean".into(), "FALSE".into(), &remark),
        )
    };
    remembered
        .collect::<IndexSet<_>>()
        .into_iter()
        .map(flag)
        .collect()
}

/// Gives distinct values of `pick` to those moves of one service that may be possible at once.
fn number_choices(moves: &mut [Move], composition: &Composition) {
    let from = |own: &Move| composition.transition(own.parts[0].0, own.parts[0].1).from;
    let mut leaving: IndexMap<usize, Vec<usize>> = IndexMap::new();
    let mut restarting = Vec::new();
    for (index, own) in moves.iter().enumerate() {
        if own.restarts {
            &mut restarting
        } else {
            leaving.entry(from(own)).or_default()
        }
        .push(index);
    }
    let widest = leaving.values().map(Vec::len).max().unwrap_or(0);
    let rivals = leaving
        .values()
        .filter(|rivals| rivals.len() > 1 || !restarting.is_empty());
    for (pick, &index) in rivals
        .flat_map(|rivals| (1..).zip(rivals))
        .chain((widest + 1..).zip(&restarting))
    {
        let own = &mut moves[index];
        own.pick = Some(pick);
        own.is_made = own.can.replace(".can_", ".do_");
    }
}
