//! The standard questions, as formulas that hold of a sound composition.
//!
//! All are about what is reachable, and from where, so fairness has no bearing on them. The bound
//! is judged as by Lange and Yoshida's k-exhaustivity ("Verifying asynchronous interactions via
//! communicating session automata", CAV 2019), but the sender need only stay in its state, not idle.

use indexmap::IndexSet;

use super::channels::Channels;
use super::moves::{Move, Translation};
use super::{all, any, group, not};
use crate::wsa::composition::{Action, Logic};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Question {
    pub logic: Logic,
    pub formula: String,
}

impl Question {
    pub fn never(condition: &str) -> Self {
        Self {
            logic: Logic::Invariant,
            formula: not(condition),
        }
    }

    /// If this holds, there is no deadlock, every service can finish, and no message is lost.
    pub fn ends_cleanly() -> Self {
        Self::can_reach("TRUE", ["finished & drained".into()])
    }

    /// If this holds, no message that was put in a buffer is lost.
    pub fn drains() -> Self {
        Self::can_reach("TRUE", ["drained".into()])
    }

    /// Wherever `trigger` holds, `goal` can still be reached.
    pub fn can_reach(trigger: &str, goal: impl IntoIterator<Item = String>) -> Self {
        let goal = group(&any(goal));
        let formula = match trigger {
            "TRUE" => format!("AG EF {goal}"),
            _ => format!("AG ({trigger} -> EF {goal})"),
        };
        Self {
            logic: Logic::Ctl,
            formula,
        }
    }
}

/// A send that a full queue may hold back.
pub struct Bounded {
    pub message: usize,
    pub is_held_back: String,
    /// The queue can get room while the sender waits.
    pub question: Question,
}

/// Where a method takes `is_cut`, the bound is known to be too small. A way that runs into it might
/// then go on to the goal, so only faults that no larger bound would cure are counted.
impl Translation<'_> {
    pub fn bounded_sends(&self) -> Vec<Bounded> {
        let is_bounded = matches!(self.channels, Channels::Fifo(_));
        let mut seen = IndexSet::new();
        let bounded = |Move {
                           parts,
                           wanted,
                           room,
                           ..
                       }: &Move| {
            let (room, Action::Send(message)) = (
                room.as_ref()?,
                self.composition.transition(parts[0].0, parts[0].1).action,
            ) else {
                return None;
            };
            let is_held_back = all([wanted.clone(), not(room)]);
            let formula = format!(
                "AG ({is_held_back} -> E [ {} U {} ])",
                group(wanted),
                group(room)
            );
            seen.insert(is_held_back.clone()).then_some(Bounded {
                message,
                is_held_back,
                question: Question {
                    logic: Logic::Ctl,
                    formula,
                },
            })
        };
        self.moves
            .iter()
            .filter(|_| is_bounded)
            .filter_map(bounded)
            .collect()
    }

    /// Where the service ends by a fault, if it can.
    pub fn failure(&self, service: usize) -> Option<String> {
        let failures =
            self.composition.services[service].states_where(|state| state.failure.is_some());
        (!failures.is_empty()).then(|| self.instances[service].is_in(&failures))
    }

    /// A total deadlock is reported as that, and not again for each service.
    fn escapes(is_cut: bool) -> impl Iterator<Item = String> {
        ["deadlock"]
            .into_iter()
            .chain(is_cut.then_some("held_back"))
            .map(str::to_owned)
    }

    /// The service is never left waiting for good.
    pub fn keeps_moving(&self, service: usize, is_cut: bool) -> Question {
        let goal = [self.control.settled(service), self.can_move(service)];
        Question::can_reach("TRUE", goal.into_iter().chain(Self::escapes(is_cut)))
    }

    /// The service can always finish, or keep moving where it is meant to run for ever.
    pub fn can_finish(&self, service: usize, is_cut: bool) -> Question {
        let automaton = &self.composition.services[service];
        let endless = automaton.states_where(|state| state.is_endless);
        let runs_on = match endless.len() {
            0 => "FALSE".to_owned(),
            _ if automaton
                .states
                .iter()
                .all(|state| state.is_endless || state.is_final) =>
            {
                self.can_move(service)
            }
            _ => all([
                self.instances[service].is_in(&endless),
                self.can_move(service),
            ]),
        };
        Question::can_reach(
            "TRUE",
            [self.control.settled(service), runs_on]
                .into_iter()
                .chain(Self::escapes(is_cut)),
        )
    }

    /// The services can always all be finished at once, unless one may run for ever.
    pub fn can_finish_together(&self, is_cut: bool) -> Option<Question> {
        let mut states = self
            .composition
            .services
            .iter()
            .flat_map(|service| &service.states);
        let goal = ["finished".to_owned()]
            .into_iter()
            .chain(Self::escapes(is_cut));
        (!states.any(|state| state.is_endless)).then(|| Question::can_reach("TRUE", goal))
    }

    /// Holds when the message is there to be taken: first in its buffer, or offered in a rendezvous.
    fn is_offered(&self, message: usize) -> Option<String> {
        let sent = &self.composition.messages[message];
        let sender = sent.from.service().filter(|_| sent.is_inner())?;
        if let Some(buffer) = self.buffers.of(message) {
            return Some(buffer.offers(message));
        }
        let sends = self.composition.services[sender]
            .transitions
            .iter()
            .filter(|send| send.action == Action::Send(message));
        let states: IndexSet<usize> = sends.map(|send| send.from).collect();
        let offers = self.instances[sender].is_in(&Vec::from_iter(states));
        Some(all([
            offers,
            self.control.has_turn(sender),
            not(&self.control.settled(sender)),
        ]))
    }

    /// Wherever the message is offered and `also` holds, it can still be read.
    pub fn is_read(&self, message: usize, also: &str, is_cut: bool) -> Option<Question> {
        self.buffers.of(message)?;
        let readings = self
            .moves_with(Action::Receive(message))
            .map(|reading| reading.can.clone());
        Some(Question::can_reach(
            &all([self.is_offered(message)?, also.into()]),
            readings.chain(self.hope(message, is_cut)),
        ))
    }

    /// The message's receiver is never left waiting for good, for something else, while it is offered.
    pub fn is_expected(&self, message: usize, is_cut: bool) -> Option<Question> {
        let sent = &self.composition.messages[message];
        let (sender, receiver) = (sent.from.service()?, sent.to.service()?);
        let trigger = all([
            self.is_offered(message)?,
            self.control.has_turn(receiver),
            not(&self.control.settled(receiver)),
        ]);
        let withdraws = (self.channels == Channels::Rendezvous).then(|| self.can_move(sender));
        Some(Question::can_reach(
            &trigger,
            [self.can_move(receiver)]
                .into_iter()
                .chain(withdraws)
                .chain(self.hope(message, is_cut)),
        ))
    }

    /// Fails if the message can be left unread, for whatever reason.
    pub fn is_delivered(&self, message: usize, is_cut: bool) -> Option<Question> {
        self.is_read(message, "TRUE", is_cut)
            .or_else(|| self.is_expected(message, is_cut))
    }

    /// Holds where a larger bound might let the receiver get to the message.
    fn hope(&self, message: usize, is_cut: bool) -> Option<String> {
        let receiver = self.composition.messages[message]
            .to
            .service()
            .filter(|_| is_cut)?;
        if self.control.is_in_loop(receiver) {
            return Some("held_back".into());
        }
        let (service, queue) = (
            &self.composition.services[receiver],
            self.buffers.of(message)?,
        );
        let readings = service
            .transitions
            .iter()
            .filter(|reading| reading.action == Action::Receive(message));
        let may_read = service.can_reach(readings.map(|reading| reading.from), |transition| {
            !matches!(transition.action, Action::Receive(other) if queue.values.contains_key(&other))
        });
        let states: Vec<usize> = (0..may_read.len())
            .filter(|&state| may_read[state])
            .collect();
        Some(all([
            "held_back".into(),
            self.instances[receiver].is_in(&states),
        ]))
    }
}
