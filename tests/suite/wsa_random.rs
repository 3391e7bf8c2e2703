//! Random compositions, checked by `wsa` and by an explicit search that shares no code with it.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use fastrand::Rng;
use indexmap::IndexSet;
use rusmv::wsa::{Channels, Kind};

use crate::wsa::report;

#[derive(Clone, Copy, PartialEq)]
enum Act {
    Send(Message),
    Receive(Message),
    Internal,
}

/// Sender, receiver and name.
type Message = (usize, usize, usize);

struct Service {
    finals: Vec<usize>,
    transitions: Vec<(usize, Act, usize)>,
}

/// `compose`, and with the same shape its progress.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Part {
    Service { index: usize, state: usize },
    Sequence(Vec<Part>, usize),
    Parallel(Vec<Part>),
    Choice(Vec<Part>, Option<usize>),
    Loop(Box<Part>, bool),
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Configuration {
    progress: Part,
    buffers: BTreeMap<Message, VecDeque<Message>>,
}

/// A service, and the number of its transition.
type Mover = (usize, usize);

impl Part {
    fn random(rng: &mut Rng, services: &[usize]) -> Self {
        let part = if let [index] = *services {
            Self::Service { index, state: 0 }
        } else {
            let groups = services.chunks(rng.usize(1..services.len()));
            let parts = groups.map(|group| Self::random(rng, group)).collect();
            match rng.usize(..5) {
                0 => Self::Sequence(parts, 0),
                1 => Self::Choice(parts, None),
                _ => Self::Parallel(parts),
            }
        };
        if rng.usize(..6) == 0 {
            Self::Loop(Box::new(part), false)
        } else {
            part
        }
    }

    fn text(&self) -> String {
        let word = match self {
            Self::Service { index, .. } => return format!("p{index}"),
            Self::Sequence(..) => "sequence",
            Self::Parallel(_) => "parallel",
            Self::Choice(..) => "choice",
            Self::Loop(..) => "loop",
        };
        format!(
            "{word}({})",
            self.parts()
                .iter()
                .map(Self::text)
                .collect::<Vec<_>>()
                .join(", ")
        )
    }

    fn parts(&self) -> &[Self] {
        match self {
            Self::Service { .. } => &[],
            Self::Sequence(parts, _) | Self::Parallel(parts) | Self::Choice(parts, _) => parts,
            Self::Loop(body, _) => std::slice::from_ref(body),
        }
    }

    fn holds(&self, service: usize) -> bool {
        matches!(self, Self::Service { index, .. } if *index == service)
            || self.parts().iter().any(|part| part.holds(service))
    }

    fn fresh(&self) -> Self {
        let mut parts: Vec<Self> = self.parts().iter().map(Self::fresh).collect();
        match self {
            Self::Service { index, .. } => Self::Service {
                index: *index,
                state: 0,
            },
            Self::Sequence(..) => Self::Sequence(parts, 0),
            Self::Parallel(_) => Self::Parallel(parts),
            Self::Choice(..) => Self::Choice(parts, None),
            Self::Loop(..) => Self::Loop(Box::new(parts.remove(0)), false),
        }
    }

    fn is_done(&self, services: &[Service]) -> bool {
        let is_done = |part: &Self| part.is_done(services);
        match self {
            Self::Service { index, state } => services[*index].finals.contains(state),
            Self::Sequence(parts, _) | Self::Parallel(parts) => parts.iter().all(is_done),
            Self::Choice(parts, None) => parts.iter().any(is_done),
            Self::Choice(parts, Some(chosen)) => is_done(&parts[*chosen]),
            Self::Loop(body, has_begun) => !has_begun || is_done(body),
        }
    }

    /// What it can become when those of the movers that it holds move at once.
    fn after(&self, movers: &[Mover], services: &[Service]) -> Vec<Self> {
        let own: Vec<Mover> = movers
            .iter()
            .copied()
            .filter(|mover| self.holds(mover.0))
            .collect();
        let Some(&(first, number)) = own.first() else {
            return vec![self.clone()];
        };
        let involved = self
            .parts()
            .iter()
            .filter(|part| own.iter().any(|mover| part.holds(mover.0)))
            .count();
        let place = self
            .parts()
            .iter()
            .position(|part| part.holds(first))
            .unwrap_or(0);
        let combinations = || {
            self.parts().iter().fold(vec![Vec::new()], |heads, part| {
                let tails = part.after(&own, services);
                heads
                    .iter()
                    .flat_map(|head| {
                        tails
                            .iter()
                            .map(|tail| [&head[..], std::slice::from_ref(tail)].concat())
                    })
                    .collect()
            })
        };
        match self {
            Self::Service { index, state } => {
                let (from, _, to) = services[first].transitions[number];
                Vec::from_iter((from == *state).then_some(Self::Service {
                    index: *index,
                    state: to,
                }))
            }
            Self::Parallel(_) => combinations().into_iter().map(Self::Parallel).collect(),
            Self::Sequence(parts, stage)
                if involved == 1
                    && *stage <= place
                    && parts[..place].iter().all(|part| part.is_done(services)) =>
            {
                combinations()
                    .into_iter()
                    .map(|parts| Self::Sequence(parts, place))
                    .collect()
            }
            Self::Choice(_, chosen)
                if involved == 1 && chosen.is_none_or(|chosen| chosen == place) =>
            {
                combinations()
                    .into_iter()
                    .map(|parts| Self::Choice(parts, Some(place)))
                    .collect()
            }
            Self::Loop(body, _) => {
                let mut bodies = body.after(&own, services);
                if body.is_done(services) {
                    bodies.extend(body.fresh().after(&own, services));
                }
                bodies
                    .into_iter()
                    .map(|body| Self::Loop(Box::new(body), true))
                    .collect()
            }
            _ => Vec::new(),
        }
    }
}

fn random_services(rng: &mut Rng) -> Vec<Service> {
    let count = rng.usize(2..5);
    let mut services: Vec<_> = (0..count)
        .map(|_| Service {
            finals: Vec::new(),
            transitions: Vec::new(),
        })
        .collect();
    let mut sizes = vec![1; count];
    let mut extend = |rng: &mut Rng, service: usize, act| {
        let size = sizes[service];
        let from = if rng.usize(..3) == 0 {
            rng.usize(..size)
        } else {
            size - 1
        };
        let to = if rng.usize(..4) == 0 {
            rng.usize(..size)
        } else {
            size
        };
        sizes[service] = size.max(to + 1);
        services[service].transitions.push((from, act, to));
    };
    for _ in 0..rng.usize(1..7) {
        let from = rng.usize(..count);
        let message = (from, (from + rng.usize(1..count)) % count, rng.usize(..2));
        for (service, act) in [
            (from, Act::Send(message)),
            (message.1, Act::Receive(message)),
        ] {
            let act = if rng.usize(..10) == 0 {
                Act::Internal
            } else {
                act
            };
            extend(rng, service, act);
        }
    }
    for (service, size) in services.iter_mut().zip(sizes) {
        service.finals = vec![size - 1, rng.usize(..size).max(rng.usize(..size))];
    }
    services
}

fn text(services: &[Service], structure: &Part) -> String {
    let mut text = format!("compose {}\n", structure.text());
    for (
        index,
        Service {
            finals,
            transitions,
        },
    ) in services.iter().enumerate()
    {
        text += &format!(
            "service p{index} {{\n  initial s0\n  final s{}, s{}\n",
            finals[0], finals[1]
        );
        for (from, act, to) in transitions {
            text += &match act {
                Act::Send((_, receiver, name)) => {
                    format!("  s{from} -> s{to} : p{receiver}!m{name}\n")
                }
                Act::Receive((sender, _, name)) => {
                    format!("  s{from} -> s{to} : p{sender}?m{name}\n")
                }
                Act::Internal => format!("  s{from} -> s{to}\n"),
            };
        }
        text += "}\n";
    }
    text
}

/// The configurations that can be reached, and what happens in each.
#[derive(Default)]
struct Space {
    configurations: IndexSet<Configuration>,
    edges: Vec<(usize, Vec<Mover>, usize)>,
    /// Where a send waits for room in a queue.
    held_back: BTreeSet<usize>,
}

impl Space {
    fn explore(services: &[Service], structure: &Part, channels: Channels) -> Self {
        let all = services.iter().enumerate().flat_map(|(index, service)| {
            (0..service.transitions.len()).map(move |number| (index, number))
        });
        let act = |(service, number): Mover| services[service].transitions[number].1;
        let groups: Vec<Vec<Mover>> = (all.clone())
            .flat_map(|mover| match (channels, act(mover)) {
                (Channels::Rendezvous, Act::Send(message)) => all
                    .clone()
                    .filter(|&other| act(other) == Act::Receive(message))
                    .map(|other| vec![mover, other])
                    .collect(),
                (Channels::Rendezvous, Act::Receive(_)) => Vec::new(),
                _ => vec![vec![mover]],
            })
            .collect();
        let place = |message: Message| match channels {
            Channels::Fifo(bound) => ((message.0, message.1, 0), bound),
            _ => (message, 1),
        };
        let mut space = Self::default();
        space.configurations.insert(Configuration {
            progress: structure.clone(),
            buffers: BTreeMap::new(),
        });
        let mut from = 0;
        while let Some(now) = space.configurations.get_index(from).cloned() {
            for movers in &groups {
                for progress in now.progress.after(movers, services) {
                    let mut buffers = now.buffers.clone();
                    match act(movers[0]) {
                        Act::Send(message) if movers.len() == 1 => {
                            let buffer = buffers.entry(place(message).0).or_default();
                            buffer.push_back(message);
                            if buffer.len() > place(message).1 {
                                space
                                    .held_back
                                    .extend(matches!(channels, Channels::Fifo(_)).then_some(from));
                                continue;
                            }
                        }
                        Act::Receive(message)
                            if buffers.entry(place(message).0).or_default().pop_front()
                                != Some(message) =>
                        {
                            continue;
                        }
                        _ => {}
                    }
                    buffers.retain(|_, buffer| !buffer.is_empty());
                    let to = space
                        .configurations
                        .insert_full(Configuration { progress, buffers })
                        .0;
                    space.edges.push((from, movers.clone(), to));
                }
            }
            from += 1;
        }
        space
    }

    fn can_reach(&self, goals: impl IntoIterator<Item = usize>) -> BTreeSet<usize> {
        let mut found = BTreeSet::from_iter(goals);
        loop {
            let before = found.len();
            for (from, _, to) in self.edges.iter().rev() {
                if found.contains(to) {
                    found.insert(*from);
                }
            }
            if found.len() == before {
                return found;
            }
        }
    }
}

/// Returns the kinds of finding that were reported.
fn compare(services: &[Service], structure: &Part, channels: Channels) -> Vec<Kind> {
    let text = text(services, structure);
    let (space, report) = (
        Space::explore(services, structure, channels),
        report(&[&text], channels, true),
    );
    let context = format!("\n{text}\n{report}");
    let has = |kind| report.has(kind);
    let all = 0..space.configurations.len();
    assert_eq!(
        report.reachable_states,
        Some(all.len().to_string()),
        "{context}"
    );

    let used: BTreeSet<Mover> = space
        .edges
        .iter()
        .flat_map(|(_, movers, _)| movers.clone())
        .collect();
    let transitions: usize = services
        .iter()
        .map(|service| service.transitions.len())
        .sum();
    assert_eq!(
        report.unused_transitions.len(),
        transitions - used.len(),
        "{context}"
    );

    let moving: BTreeSet<usize> = space.edges.iter().map(|edge| edge.0).collect();
    let (finished, unfinished): (Vec<_>, Vec<_>) = all
        .clone()
        .partition(|&at| space.configurations[at].progress.is_done(services));
    let deadlocks: Vec<_> = unfinished
        .into_iter()
        .filter(|at| !moving.contains(at) && !space.held_back.contains(at))
        .collect();
    assert_eq!(has(Kind::Deadlock), !deadlocks.is_empty(), "{context}");
    assert!(
        has(Kind::BoundTooSmall) || space.held_back.is_subset(&moving),
        "{context}"
    );
    assert!(
        !has(Kind::BoundTooSmall) || !space.held_back.is_empty(),
        "{context}"
    );

    let can_end = space.can_reach(finished.into_iter().chain(deadlocks));
    let mut lost = BTreeSet::new();
    for (at, configuration) in space.configurations.iter().enumerate() {
        for oldest in configuration.buffers.values().map(|buffer| buffer[0]) {
            let reads = |movers: &[Mover]| {
                services[movers[0].0].transitions[movers[0].1].1 == Act::Receive(oldest)
            };
            if !lost.contains(&oldest)
                && !space
                    .can_reach(
                        space
                            .edges
                            .iter()
                            .filter(|edge| reads(&edge.1))
                            .map(|edge| edge.0),
                    )
                    .contains(&at)
            {
                lost.insert(oldest);
            }
        }
    }
    let lost: BTreeSet<_> = lost
        .iter()
        .map(|(from, to, name)| {
            (
                vec![format!("p{from}"), format!("p{to}")],
                Some(format!("m{name}")),
            )
        })
        .collect();
    let about_messages = report
        .findings
        .iter()
        .filter(|finding| matches!(finding.kind, Kind::CannotTake | Kind::NeverRead));
    let reported: BTreeSet<_> = about_messages
        .map(|finding| (finding.services.clone(), finding.message.clone()))
        .collect();
    if has(Kind::BoundTooSmall) {
        assert!(reported.is_subset(&lost), "{context}");
    } else {
        assert_eq!(
            has(Kind::CannotFinish),
            can_end.len() < all.len(),
            "{context}"
        );
        assert!(
            channels == Channels::Rendezvous || reported == lost,
            "{context}"
        );
    }
    report.findings.iter().map(|finding| finding.kind).collect()
}

#[test]
fn findings_agree_with_an_explicit_search() {
    let mut seen = Vec::new();
    for seed in 0..150 {
        let rng = &mut Rng::with_seed(seed);
        let services = random_services(rng);
        let structure = Part::random(rng, &Vec::from_iter(0..services.len()));
        for channels in [
            Channels::Mailbox,
            Channels::Rendezvous,
            Channels::Fifo(rng.usize(1..4)),
        ] {
            seen.extend(compare(&services, &structure, channels));
        }
    }
    for kind in [
        Kind::Deadlock,
        Kind::CannotFinish,
        Kind::CannotTake,
        Kind::NeverRead,
        Kind::BoundTooSmall,
    ] {
        assert!(seen.contains(&kind), "no composition had {kind:?}");
    }
}
