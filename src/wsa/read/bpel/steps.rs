//! The steps that a process instance can take from where it stands.

use super::control::{Control, Event, Phase};
use super::process::{Fault, Kind, Operation, Process, QualifiedName, Trigger};
use super::wiring::Wiring;
use crate::wsa::composition::Party;

pub enum Label {
    Send(Party, String),
    Receive(Party, String),
    Internal(String),
}

/// Collects the steps of one active activity.
pub struct Stepper<'a> {
    pub process: &'a Process,
    pub wiring: &'a Wiring,
    /// The activities that have been seen to run.
    pub begun: Vec<bool>,
}

fn answer(operation: &Operation, fault: Option<&str>) -> String {
    format!("{}.{}", operation.name, fault.unwrap_or("reply"))
}

fn internal(name: &str) -> Label {
    Label::Internal(name.to_owned())
}

impl Stepper<'_> {
    pub fn start(&mut self) -> Control {
        self.after(Control::default(), Event::Start(0))
    }

    fn after(&mut self, mut control: Control, event: Event) -> Control {
        control.advance(self.process, event, &mut self.begun);
        control
    }

    pub fn steps(&mut self, now: &Control, id: usize) -> Vec<(Label, Control)> {
        let mut rest = now.clone();
        match (rest.active.remove(&id), &self.process.activities[id].kind) {
            (Some(Phase::Ready), _) => self.act(rest, id),
            (Some(Phase::Throwing(fault)), _) => self.throw(now, id, &fault),
            (Some(Phase::AwaitingReply), Kind::Invoke { operation, .. }) => {
                self.take_reply(rest, id, operation)
            }
            (Some(Phase::Signalling(link)), _) => {
                let step = |status: bool| {
                    let mut next = rest.clone();
                    next.signal(link, status);
                    (
                        internal(&format!("link {status}")),
                        self.after(next, Event::Complete(id)),
                    )
                };
                [true, false].map(step).into()
            }
            _ => Vec::new(),
        }
    }

    /// `rest` is the instance without the activity.
    fn act(&mut self, mut rest: Control, id: usize) -> Vec<(Label, Control)> {
        let (process, done) = (self.process, Event::Complete(id));
        let activity = &process.activities[id];
        let mut steps = Vec::new();
        match &activity.kind {
            Kind::Pick { events, .. } => {
                for (trigger, body) in events {
                    self.pick(&rest, id, trigger, *body, &mut steps);
                }
            }
            Kind::Reply(operation, fault) => {
                let Some(caller) = rest.open.remove(operation) else {
                    return self.throw(&rest, id, &Fault::standard("missingRequest"));
                };
                let name = answer(
                    operation,
                    fault
                        .as_ref()
                        .map(|QualifiedName { local, .. }| local.as_str()),
                );
                steps.push((Label::Send(caller, name), self.after(rest, done)));
            }
            Kind::Invoke {
                operation,
                awaits_reply,
            } => {
                if *awaits_reply {
                    rest.enter(id, Phase::AwaitingReply);
                } else {
                    rest = self.after(rest, done);
                }
                steps.push((
                    Label::Send(
                        self.wiring.providers[operation].0.clone(),
                        operation.name.clone(),
                    ),
                    rest,
                ));
            }
            Kind::Throw(fault) => return self.throw(&rest, id, fault),
            Kind::Rethrow => {
                if let Some(fault) = rest.being_handled(process, id) {
                    return self.throw(&rest, id, fault);
                }
            }
            Kind::Exit => steps.push((internal("exit"), Control::default())),
            Kind::If(branches) => {
                for (number, &(condition, body)) in branches.iter().enumerate() {
                    if condition.outcomes().contains(&true) {
                        let label = internal(&format!("if: branch {}", number + 1));
                        steps.push((label, self.branch(rest.clone(), id, Some(body))));
                    }
                    if !condition.outcomes().contains(&false) {
                        return steps;
                    }
                }
                steps.push((internal("if: no branch"), self.after(rest, done)));
            }
            Kind::While(condition, body) | Kind::RepeatUntil(body, condition) => {
                for &holds in condition.outcomes() {
                    let repeats = holds == matches!(activity.kind, Kind::While(..));
                    let (word, event) = if repeats {
                        ("again", Event::Start(*body))
                    } else {
                        ("done", done)
                    };
                    steps.push((
                        internal(&format!("{}: {word}", activity.tag)),
                        self.after(rest.clone(), event),
                    ));
                }
            }
            _ => steps.push((internal(&activity.tag), self.after(rest, done))),
        }
        steps
    }

    fn branch(&mut self, mut rest: Control, id: usize, body: Option<usize>) -> Control {
        let Some(body) = body else {
            return self.after(rest, Event::Complete(id));
        };
        rest.choose(self.process, id, body);
        self.after(rest, Event::Start(body))
    }

    fn pick(
        &mut self,
        rest: &Control,
        id: usize,
        trigger: &Trigger,
        body: Option<usize>,
        steps: &mut Vec<(Label, Control)>,
    ) {
        let Trigger::Message(operation) = trigger else {
            return steps.push((internal("alarm"), self.branch(rest.clone(), id, body)));
        };
        for caller in &self.wiring.callers[operation] {
            let mut next = rest.clone();
            if self.wiring.answered.contains(operation)
                && next
                    .open
                    .insert(operation.clone(), caller.clone())
                    .is_some()
            {
                next = rest.clone();
                next.enter(id, Phase::Throwing(Fault::standard("conflictingRequest")));
            } else {
                next = self.branch(next, id, body);
            }
            steps.push((Label::Receive(caller.clone(), operation.name.clone()), next));
        }
    }

    fn take_reply(
        &mut self,
        rest: Control,
        id: usize,
        operation: &Operation,
    ) -> Vec<(Label, Control)> {
        let provider = &self.wiring.providers[operation].0;
        let label = |fault| Label::Receive(provider.clone(), answer(operation, fault));
        let mut steps = vec![(label(None), self.after(rest.clone(), Event::Complete(id)))];
        let faults = self.wiring.faults(self.process, id, operation);
        for fault in &faults {
            let outcomes = rest.throw(self.process, id, fault, &mut self.begun);
            steps.extend(
                outcomes
                    .into_iter()
                    .map(|next| (label(Some(fault.label())), next)),
            );
        }
        steps
    }

    fn throw(&mut self, now: &Control, id: usize, fault: &Fault) -> Vec<(Label, Control)> {
        let outcomes = now.throw(self.process, id, fault, &mut self.begun);
        outcomes
            .into_iter()
            .map(|next| (internal(&format!("throw {}", fault.label())), next))
            .collect()
    }
}
