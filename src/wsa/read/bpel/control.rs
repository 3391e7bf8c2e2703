//! Where a process instance stands, and how control passes between its activities, after sections
//! 11 and 12 of the WS-BPEL 2.0 standard. Links that can no longer fire are set false (dead-path
//! elimination), so that their targets do not wait for ever.

use std::collections::BTreeMap;
use std::ops::Range;

use super::process::{Condition, Fault, Kind, Operation, Process};
use crate::wsa::composition::Party;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Control {
    /// The activities that hold control. None do once the instance has ended.
    pub active: BTreeMap<usize, Phase>,
    /// The links that have a status. It is `None` once the target has used it.
    links: BTreeMap<usize, Option<bool>>,
    /// The scopes whose fault handler is running and may rethrow.
    caught: BTreeMap<usize, Fault>,
    /// Requests that still need a reply, and who made them.
    pub open: BTreeMap<Operation, Party>,
    pub uncaught: Option<Fault>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Phase {
    /// Waits for its incoming links.
    Joining,
    /// About to act, or to test its condition.
    Ready,
    AwaitingReply,
    Throwing(Fault),
    /// Has completed, and must choose the status of this outgoing link.
    Signalling(usize),
}

/// A handing over of control that needs no step.
#[derive(Clone, Copy)]
pub enum Event {
    Start(usize),
    /// The activity's links allow it to run.
    Begin(usize),
    Complete(usize),
    /// The activity has completed or was skipped, and its outgoing links are set.
    Leave(usize),
}

impl Control {
    /// Passes control on until every active activity needs a step. Marks in `begun` those that run.
    pub fn advance(&mut self, process: &Process, event: Event, begun: &mut [bool]) {
        let mut events = vec![event];
        while let Some(event) = events.pop().or_else(|| self.join(process)) {
            match event {
                Event::Start(id) if process.activities[id].incoming.is_empty() => {
                    events.push(Event::Begin(id))
                }
                Event::Start(id) => self.enter(id, Phase::Joining),
                Event::Begin(id) => {
                    begun[id] = true;
                    self.begin(process, id, &mut events);
                }
                Event::Complete(id) => self.complete(process, id, &mut events),
                Event::Leave(id) => self.leave(process, id, &mut events),
            }
        }
    }

    pub fn enter(&mut self, id: usize, phase: Phase) {
        self.active.insert(id, phase);
    }

    pub fn signal(&mut self, link: usize, status: bool) {
        self.links.entry(link).or_insert(Some(status));
    }

    fn begin(&mut self, process: &Process, id: usize, events: &mut Vec<Event>) {
        let activity = &process.activities[id];
        match &activity.kind {
            // With outgoing links it takes a step, as a fault elsewhere may come first and unset them.
            Kind::Silent if activity.outgoing.is_empty() => events.push(Event::Complete(id)),
            Kind::Sequence(parts) => events.push(Event::Start(parts[0])),
            Kind::Scope(body) | Kind::RepeatUntil(body, _) => events.push(Event::Start(*body)),
            Kind::Flow(parts) => {
                // Each part holds control from now on, lest the first to end seem to be the last.
                parts
                    .iter()
                    .for_each(|&part| self.enter(part, Phase::Joining));
            }
            _ => self.enter(id, Phase::Ready),
        }
    }

    fn complete(&mut self, process: &Process, id: usize, events: &mut Vec<Event>) {
        let activity = &process.activities[id];
        self.abandon(process, id + 1..activity.extent.end);
        self.links.retain(|&link, _| process.links[link].flow != id);
        self.caught.remove(&id);
        for &link in &activity.outgoing {
            match process.links[link].condition {
                Condition::Free if !self.links.contains_key(&link) => {
                    return self.enter(id, Phase::Signalling(link));
                }
                condition => self.signal(link, condition == Condition::Always),
            }
        }
        events.push(Event::Leave(id));
    }

    fn leave(&mut self, process: &Process, id: usize, events: &mut Vec<Event>) {
        let Some(parent) = process.activities[id].parent else {
            return;
        };
        match &process.activities[parent].kind {
            Kind::Sequence(parts) => {
                let next = parts.get(parts.partition_point(|&part| part <= id));
                events.push(next.map_or(Event::Complete(parent), |&next| Event::Start(next)));
            }
            Kind::Flow(_)
                if self
                    .active
                    .range(process.activities[parent].extent.clone())
                    .next()
                    .is_some() => {}
            Kind::While(..) | Kind::RepeatUntil(..) => self.enter(parent, Phase::Ready),
            _ => events.push(Event::Complete(parent)),
        }
    }

    /// Releases one activity whose incoming links all have a status.
    fn join(&mut self, process: &Process) -> Option<Event> {
        loop {
            let is_decided = |id: usize| {
                process.activities[id]
                    .incoming
                    .iter()
                    .all(|link| self.links.contains_key(link))
            };
            let (&id, _) = self
                .active
                .iter()
                .find(|&(&id, phase)| *phase == Phase::Joining && is_decided(id))?;
            let activity = &process.activities[id];
            let status = |link: usize| self.links[&link] == Some(true);
            let runs = match &activity.join {
                Some(join) => join.holds(&status),
                None => {
                    activity.incoming.is_empty() || activity.incoming.iter().copied().any(status)
                }
            };
            self.links
                .extend(activity.incoming.iter().map(|&link| (link, None)));
            self.active.remove(&id);
            if runs {
                return Some(Event::Begin(id));
            }
            if activity.suppresses_join_failure {
                self.abandon(process, activity.extent.clone());
                return Some(Event::Leave(id));
            }
            self.enter(id, Phase::Throwing(Fault::standard("joinFailure")));
        }
    }

    /// Stops these activities, and sets false the links that they have yet to signal.
    fn abandon(&mut self, process: &Process, activities: Range<usize>) {
        self.active.retain(|id, _| !activities.contains(id));
        self.caught.retain(|id, _| !activities.contains(id));
        for (index, link) in process.links.iter().enumerate() {
            if activities.contains(&link.flow) {
                self.links.remove(&index);
            } else if activities.contains(&link.source) {
                self.signal(index, false);
            }
        }
    }

    /// Gives up all that lies inside `id` but `kept`, which is about to start.
    pub fn choose(&mut self, process: &Process, id: usize, kept: usize) {
        let (whole, kept) = (
            &process.activities[id].extent,
            &process.activities[kept].extent,
        );
        self.abandon(process, id + 1..kept.start);
        self.abandon(process, kept.end..whole.end);
    }

    /// The fault that the handler around `id` is handling.
    pub fn being_handled(&self, process: &Process, id: usize) -> Option<&Fault> {
        let mut scopes = self.caught.iter().rev();
        scopes
            .find(|(scope, _)| process.activities[**scope].extent.contains(&id))
            .map(|(_, fault)| fault)
    }

    /// Each way in which a fault of activity `id` may be handled. The type of its data is not known,
    /// so a handler that asks for data may or may not match.
    pub fn throw(
        &self,
        process: &Process,
        id: usize,
        fault: &Fault,
        begun: &mut [bool],
    ) -> Vec<Self> {
        // An `invoke` that has not run cannot catch its own join failure, nor can a `scope`.
        let has_run = !matches!(self.active.get(&id), Some(Phase::Throwing(_)));
        let mut outcomes = Vec::new();
        for scope in process.catchers(id).filter(|&scope| has_run || scope != id) {
            let handlers = process.activities[scope].handlers.iter();
            let mut fitting: Vec<_> = handlers
                .filter(|handler| handler.fault.is_none() || handler.fault == fault.name)
                .filter(|handler| fault.has_data || !handler.needs_data)
                .collect();
            fitting.sort_by_key(|handler| (handler.fault.is_none(), !handler.needs_data));
            for handler in &fitting {
                let mut next = self.clone();
                next.active.remove(&scope);
                next.choose(process, scope, handler.body);
                let inside = &process.activities[process.activities[handler.body].extent.clone()];
                if inside
                    .iter()
                    .any(|activity| matches!(activity.kind, Kind::Rethrow))
                {
                    next.caught.insert(scope, fault.clone());
                }
                next.advance(process, Event::Start(handler.body), begun);
                outcomes.push(next);
                if !handler.needs_data {
                    return outcomes;
                }
            }
            // A handler written for this very fault is taken to have the right type.
            if fitting.iter().any(|handler| handler.fault == fault.name) {
                return outcomes;
            }
        }
        outcomes.push(Self {
            uncaught: Some(fault.clone()),
            ..Self::default()
        });
        outcomes
    }
}
