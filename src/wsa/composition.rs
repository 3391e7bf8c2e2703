//! Services as finite automata, and how they are put together. Every reader gives this.

use indexmap::IndexSet;

use crate::syntax::Span;

#[derive(Clone, Debug)]
pub struct Composition {
    pub services: Vec<Service>,
    pub messages: Vec<Message>,
    /// Holds each service exactly once.
    pub structure: Structure,
    pub properties: Vec<Property>,
}

#[derive(Clone, Debug)]
pub struct Service {
    pub name: String,
    pub states: Vec<State>,
    pub initial: usize,
    pub transitions: Vec<Transition>,
    /// The names of its internal steps.
    pub labels: IndexSet<String>,
}

#[derive(Clone, Debug, Default)]
pub struct State {
    pub name: String,
    pub is_final: bool,
    /// From here the service is meant to run for ever: it must keep moving, but need not finish.
    pub is_endless: bool,
    /// What went wrong, in a final state that must never be reached.
    pub failure: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Transition {
    pub from: usize,
    pub to: usize,
    pub action: Action,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    /// With an index into `Composition::messages`, as for `Receive`.
    Send(usize),
    Receive(usize),
    /// With an index into `Service::labels`.
    Internal(usize),
}

/// One name used between two pairs of services is two messages.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Message {
    pub name: String,
    pub from: Party,
    pub to: Party,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Party {
    Service(usize),
    /// A partner outside the composition, which sends and takes whatever is wanted, at once.
    Environment(String),
    /// The missing end of a message that only one side mentions.
    Nobody,
}

#[derive(Clone, Debug)]
pub enum Structure {
    Service(usize),
    /// A part may begin once the parts before it have finished, and that stops them.
    Sequence(Vec<Structure>),
    Parallel(Vec<Structure>),
    /// The first part to move rules out the others.
    Choice(Vec<Structure>),
    /// Any number of rounds, or none. A round may begin once the one before has finished.
    Loop(Box<Structure>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Logic {
    Ctl,
    Ltl,
    Invariant,
}

#[derive(Clone, Debug)]
pub struct Property {
    pub logic: Logic,
    /// As the user wrote it, on one line.
    pub text: String,
    pub span: Span,
    pub words: Vec<Word>,
}

/// A piece of a property, with its names resolved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Word {
    /// An operator, a bracket or a constant, spelled as in SMV.
    Operator(String),
    /// The service is in one of these states.
    InState(usize, Vec<usize>),
    ServiceFinished(usize),
    Finished,
    /// Holds if it does for any of these messages.
    Event(Event, Vec<usize>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Event {
    Sent,
    Received,
    Sends,
    Receives,
    Pending,
}

impl Logic {
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Ctl => "SPEC",
            Self::Ltl => "LTLSPEC",
            Self::Invariant => "INVARSPEC",
        }
    }
}

impl Event {
    pub const ALL: [Self; 5] = [
        Self::Sent,
        Self::Received,
        Self::Sends,
        Self::Receives,
        Self::Pending,
    ];

    pub fn keyword(self) -> &'static str {
        match self {
            Self::Sent => "sent",
            Self::Received => "received",
            Self::Sends => "sends",
            Self::Receives => "receives",
            Self::Pending => "pending",
        }
    }

    /// What a service does with the message to bring the event about.
    pub fn cause(self, message: usize) -> Action {
        match self {
            Self::Sent | Self::Sends | Self::Pending => Action::Send(message),
            Self::Received | Self::Receives => Action::Receive(message),
        }
    }
}

impl Party {
    pub fn service(&self) -> Option<usize> {
        match self {
            Self::Service(service) => Some(*service),
            _ => None,
        }
    }
}

impl Message {
    /// Whether both ends are inside the composition, so that it needs a channel.
    pub fn is_inner(&self) -> bool {
        ![&self.from, &self.to]
            .iter()
            .any(|party| matches!(party, Party::Environment(_)))
    }
}

impl Structure {
    pub fn all_parallel(services: usize) -> Self {
        Self::Parallel((0..services).map(Self::Service).collect())
    }
}

impl Service {
    /// For each state, whether one of `goals` can be reached from it by `usable` transitions.
    pub fn can_reach(
        &self,
        goals: impl IntoIterator<Item = usize>,
        usable: impl Fn(&Transition) -> bool,
    ) -> Vec<bool> {
        let mut sources = vec![Vec::new(); self.states.len()];
        for transition in self
            .transitions
            .iter()
            .filter(|transition| usable(transition))
        {
            sources[transition.to].push(transition.from);
        }
        let mut reaches = vec![false; self.states.len()];
        let mut pending: Vec<usize> = goals.into_iter().collect();
        while let Some(state) = pending.pop() {
            if !std::mem::replace(&mut reaches[state], true) {
                pending.extend(&sources[state]);
            }
        }
        reaches
    }

    pub fn states_where(&self, wanted: impl Fn(&State) -> bool) -> Vec<usize> {
        (0..self.states.len())
            .filter(|&state| wanted(&self.states[state]))
            .collect()
    }
}

impl Composition {
    pub fn transition(&self, service: usize, number: usize) -> &Transition {
        &self.services[service].transitions[number]
    }

    pub fn party_name<'a>(&'a self, party: &'a Party) -> &'a str {
        match party {
            Party::Service(service) => &self.services[*service].name,
            Party::Environment(name) => name,
            Party::Nobody => "nobody",
        }
    }

    /// `!m`, `?m` or an internal step's name; with the partner, as in `p!m`, if `m` is not enough.
    pub fn label(&self, service: usize, action: Action) -> String {
        let (message, mark, partner) = match action {
            Action::Send(message) => (&self.messages[message], '!', &self.messages[message].to),
            Action::Receive(message) => {
                (&self.messages[message], '?', &self.messages[message].from)
            }
            Action::Internal(label) => return self.services[service].labels[label].clone(),
        };
        let is_shared = self
            .messages
            .iter()
            .any(|other| other.name == message.name && other != message);
        let partner = if is_shared {
            self.party_name(partner)
        } else {
            ""
        };
        format!("{partner}{mark}{}", message.name)
    }

    /// A transition as a `.wsa` file spells it.
    pub fn describe(&self, service: usize, transition: usize) -> String {
        let Service {
            states,
            transitions,
            ..
        } = &self.services[service];
        let Transition {
            from, to, action, ..
        } = transitions[transition];
        format!(
            "{} -> {} : {}",
            states[from].name,
            states[to].name,
            self.label(service, action)
        )
    }
}
