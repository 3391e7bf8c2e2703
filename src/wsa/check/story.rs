//! Retells a trace of the model as a sequence of messages. What moved, and who can move at the end,
//! is read off the model's own definitions.

use indexmap::IndexSet;

use super::Halt;
use super::session::refused;
use crate::model::{Evaluator, ExprId, Model};
use crate::trace::Trace;
use crate::wsa::composition::{Action, Party};
use crate::wsa::report::{Change, Deed, Standing, Status, Step, Story, Transit};
use crate::wsa::smv::{Channels, Move, Translation};

pub struct Narrator<'a> {
    translation: &'a Translation<'a>,
    /// For each move, whether a step makes it.
    happens: Vec<ExprId>,
    services: Vec<Probes>,
    /// For each place of each buffer and each message that it may hold, whether it does.
    transit: Vec<(usize, ExprId)>,
}

/// Conditions about one service.
struct Probes {
    is_in: Vec<ExprId>,
    can_take: Vec<ExprId>,
    is_settled: ExprId,
    has_turn: ExprId,
}

impl<'a> Narrator<'a> {
    pub fn new(translation: &'a Translation<'a>, model: &mut Model) -> Result<Self, Halt> {
        let mut probe = |text: String| {
            model
                .parse_condition(&text)
                .map(|(id, _)| id)
                .map_err(|causes| refused(&causes))
        };
        let happens = translation
            .moves
            .iter()
            .map(|made| probe(translation.happens(made)))
            .collect::<Result<_, _>>()?;
        let (mut services, mut transit) = (Vec::new(), Vec::new());
        for (index, instance) in translation.instances.iter().enumerate() {
            let transitions = 0..translation.taking[index].len();
            services.push(Probes {
                is_in: (0..instance.states.len())
                    .map(|state| probe(instance.is_in(&[state])))
                    .collect::<Result<_, _>>()?,
                can_take: transitions
                    .map(|number| probe(translation.can_take(index, number)))
                    .collect::<Result<_, _>>()?,
                is_settled: probe(translation.control.settled(index))?,
                has_turn: probe(translation.control.has_turn(index))?,
            });
        }
        for buffer in &translation.buffers.all {
            for place in &buffer.places {
                for (&message, value) in &buffer.values {
                    transit.push((message, probe(format!("{place} = {value}"))?));
                }
            }
        }
        Ok(Self {
            translation,
            happens,
            services,
            transit,
        })
    }

    pub fn tell(&self, model: &Model, trace: &Trace) -> Story {
        let composition = self.translation.composition;
        let mut story = Story::default();
        let mut evaluator = Evaluator::new(&model.exprs, self.happens.iter().copied());
        for (index, pair) in trace.steps.windows(2).enumerate() {
            if trace.loop_start == Some(index) {
                story.loop_start = Some(story.steps.len());
            }
            evaluator.run(&pair[0], &pair[1]);
            let made = self
                .happens
                .iter()
                .position(|&happens| evaluator.holds(happens));
            story
                .steps
                .extend(made.map(|made| self.step(&self.translation.moves[made])));
        }

        let Some(last) = trace.steps.last() else {
            return story;
        };
        let probes = self.services.iter().flat_map(|probes| {
            probes
                .is_in
                .iter()
                .chain(&probes.can_take)
                .chain([&probes.is_settled, &probes.has_turn])
        });
        let mut evaluator = Evaluator::new(
            &model.exprs,
            probes
                .chain(self.transit.iter().map(|(_, probe)| probe))
                .copied(),
        );
        evaluator.run(last, last);
        story.end = (0..self.services.len())
            .map(|service| self.standing(service, &evaluator))
            .collect();
        for (message, _) in self
            .transit
            .iter()
            .filter(|(_, probe)| evaluator.holds(*probe))
        {
            let message = &composition.messages[*message];
            let (from, to) = (
                composition.party_name(&message.from).into(),
                composition.party_name(&message.to).into(),
            );
            story.in_transit.push(Transit {
                message: message.name.clone(),
                from,
                to,
            });
        }
        story
    }

    fn step(&self, made: &Move) -> Step {
        let composition = self.translation.composition;
        let (owner, number) = made.parts[0];
        let service = &composition.services[owner];
        let (action, name, partner) = match service.transitions[number].action {
            Action::Send(message) => {
                let message = &composition.messages[message];
                (
                    if made.parts.len() > 1 {
                        Deed::Exchange
                    } else {
                        Deed::Send
                    },
                    &message.name,
                    &message.to,
                )
            }
            Action::Receive(message) => (
                Deed::Receive,
                &composition.messages[message].name,
                &composition.messages[message].from,
            ),
            Action::Internal(label) => (Deed::Internal, &service.labels[label], &Party::Nobody),
        };
        let change = |&(service, number): &(usize, usize)| {
            let (transition, service) = (
                composition.transition(service, number),
                &composition.services[service],
            );
            let (from, to) = (
                service.states[transition.from].name.clone(),
                service.states[transition.to].name.clone(),
            );
            Change {
                service: service.name.clone(),
                from,
                to,
            }
        };
        Step {
            service: service.name.clone(),
            action,
            name: name.clone(),
            partner: (*partner != Party::Nobody)
                .then(|| composition.party_name(partner).to_owned()),
            changes: made.parts.iter().map(change).collect(),
        }
    }

    fn standing(&self, index: usize, end: &Evaluator) -> Standing {
        let (service, probes) = (
            &self.translation.composition.services[index],
            &self.services[index],
        );
        let current = probes
            .is_in
            .iter()
            .position(|&is_in| end.holds(is_in))
            .unwrap_or(service.initial);
        let state = &service.states[current];
        let transitions = || service.transitions.iter().zip(&probes.can_take);
        let possible: IndexSet<_> = transitions()
            .filter(|(_, can)| end.holds(**can))
            .map(|(step, _)| self.deed(index, step.action))
            .collect();
        let awaited: IndexSet<_> = transitions()
            .filter(|(step, _)| step.from == current)
            .map(|(step, _)| self.wait(index, step.action))
            .collect();
        let either = |phrases: IndexSet<String>| Vec::from_iter(phrases).join(", or ");
        let (status, detail) = if let Some(failure) = &state.failure {
            (Status::Failed, format!("has failed: {failure}"))
        } else if !possible.is_empty() {
            (Status::CanMove, format!("can {}", either(possible)))
        } else if state.is_final {
            (Status::Finished, "has finished".into())
        } else if end.holds(probes.is_settled) {
            (Status::NotNeeded, "is not needed".into())
        } else if !end.holds(probes.has_turn) {
            (Status::Waiting, "waits for its turn in the sequence".into())
        } else if awaited.is_empty() {
            (Status::Waiting, "has no way out".into())
        } else {
            (Status::Waiting, format!("waits {}", either(awaited)))
        };
        let awaited = transitions().filter_map(|(step, _)| match step.action {
            Action::Receive(message) if step.from == current && status == Status::Waiting => {
                Some(&self.translation.composition.messages[message].name)
            }
            _ => None,
        });
        let waits_for = awaited
            .collect::<IndexSet<_>>()
            .into_iter()
            .cloned()
            .collect();
        Standing {
            service: service.name.clone(),
            state: state.name.clone(),
            status,
            detail,
            waits_for,
        }
    }

    fn deed(&self, service: usize, action: Action) -> String {
        let composition = self.translation.composition;
        match action {
            Action::Send(message) => format!("send {}", composition.messages[message].name),
            Action::Receive(message) => format!("receive {}", composition.messages[message].name),
            Action::Internal(label) => format!(
                "take the step `{}`",
                composition.services[service].labels[label]
            ),
        }
    }

    fn wait(&self, service: usize, action: Action) -> String {
        let composition = self.translation.composition;
        match action {
            Action::Receive(message) => match &composition.messages[message] {
                message if message.from == Party::Nobody => {
                    format!("for {}, which nobody sends", message.name)
                }
                message => format!(
                    "for {} from {}",
                    message.name,
                    composition.party_name(&message.from)
                ),
            },
            Action::Send(message) => {
                let obstacle = match self.translation.channels {
                    Channels::Mailbox => " (the last is still unread)",
                    Channels::Rendezvous => "",
                    Channels::Fifo(_) => " (the queue is full)",
                };
                format!(
                    "to {} to {}{obstacle}",
                    self.deed(service, action),
                    composition.party_name(&composition.messages[message].to)
                )
            }
            Action::Internal(_) => format!("to {}", self.deed(service, action)),
        }
    }
}
