//! Builds a process's automaton: one state for each place where an instance can stand.

use indexmap::{IndexMap, IndexSet};

use super::control::{Control, Phase};
use super::process::Process;
use super::steps::{Label, Stepper};
use super::wiring::Wiring;
use crate::syntax::{Diagnostic, Sources};
use crate::wsa::composition::{Action, Message, Service, State, Transition};

/// The branches of a `flow` multiply: this admits nine that each wait for a reply.
const MAX_STATES: usize = 20_000;

pub fn service(
    process: &Process,
    wiring: &Wiring,
    sources: &Sources,
    messages: &mut IndexSet<Message>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Service, Diagnostic> {
    let mut stepper = Stepper {
        process,
        wiring,
        begun: vec![false; process.activities.len()],
    };
    let mut controls = IndexSet::from([stepper.start()]);
    let (mut transitions, mut labels) = (IndexSet::new(), IndexSet::new());
    let mut from = 0;
    while let Some(now) = controls.get_index(from).cloned() {
        for &id in now.active.keys() {
            for (label, next) in stepper.steps(&now, id) {
                let own = wiring.own.clone();
                let action = match label {
                    Label::Send(to, name) => Action::Send(
                        messages
                            .insert_full(Message {
                                name,
                                from: own,
                                to,
                            })
                            .0,
                    ),
                    Label::Receive(from, name) => Action::Receive(
                        messages
                            .insert_full(Message {
                                name,
                                from,
                                to: own,
                            })
                            .0,
                    ),
                    Label::Internal(name) => Action::Internal(labels.insert_full(name).0),
                };
                let to = controls.insert_full(next).0;
                transitions.insert(Transition {
                    from,
                    to,
                    action,
                    span: process.activities[id].span,
                });
            }
            if controls.len() > MAX_STATES {
                return Err(Diagnostic::error(format!(
                    "`{}` has more than {MAX_STATES} control states",
                    process.name
                ))
                .at(process.activities[0].span, "")
                .note("the branches of a `flow` multiply the states; check the process in parts"));
            }
        }
        from += 1;
    }

    for (id, activity) in process.activities.iter().enumerate() {
        if !stepper.begun[id] && activity.parent.is_some_and(|parent| stepper.begun[parent]) {
            warnings.push(
                Diagnostic::warning(format!("this `{}` never runs", activity.tag))
                    .at(activity.span, ""),
            );
        }
    }
    let lines: Vec<usize> = process
        .activities
        .iter()
        .map(|activity| sources.locate(activity.span).line)
        .collect();
    let mut uses = IndexMap::new();
    let mut states: Vec<State> = controls
        .iter()
        .map(|control| state(control, &lines))
        .collect();
    for state in &mut states {
        let count = uses
            .entry(state.name.clone())
            .and_modify(|count| *count += 1)
            .or_insert(1);
        if *count > 1 {
            state.name = format!("{}_v{count}", state.name);
        }
    }
    let transitions = transitions.into_iter().collect();
    let mut service = Service {
        name: process.name.clone(),
        states,
        initial: 0,
        transitions,
        labels,
    };
    // Where a constant condition leaves no way to an end, none was meant.
    let can_end = service.can_reach(
        service.states_where(|state| state.is_final && state.failure.is_none()),
        |_| true,
    );
    for (state, can_end) in service.states.iter_mut().zip(can_end) {
        state.is_endless = !can_end && !state.is_final;
    }
    Ok(service)
}

/// A state is named after the lines of the activities that hold control.
fn state(control: &Control, lines: &[usize]) -> State {
    if !control.active.is_empty() {
        let places = control.active.iter().map(|(&id, phase)| match phase {
            Phase::AwaitingReply => format!("{}r", lines[id]),
            _ => lines[id].to_string(),
        });
        return State {
            name: format!("line{}", places.collect::<Vec<_>>().join("_")),
            ..State::default()
        };
    }
    let unanswered = control.open.keys().next();
    let (name, failure) = match (&control.uncaught, unanswered) {
        (Some(fault), _) => (
            "faulted",
            Some(format!("no handler catches `{}`", fault.label())),
        ),
        (None, Some(request)) => (
            "unanswered",
            Some(format!("it ends without a reply to `{}`", request.name)),
        ),
        (None, None) => ("end", None),
    };
    State {
        name: name.into(),
        is_final: true,
        is_endless: false,
        failure,
    }
}
