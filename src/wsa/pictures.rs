//! The automata as state diagrams, and the counterexamples as sequence charts.

use std::collections::VecDeque;

use indexmap::{IndexMap, IndexSet};

use super::composition::Composition;
use super::report::{Deed, Report, Status, Story};
use crate::draw::{Automaton, Chart, Entry, Figure, Lane, Tone, page};
use crate::syntax::Diagnostic;

const ROW_WIDTH: f64 = 1_400.0;

pub fn draw_automata(composition: &Composition) -> Result<String, Diagnostic> {
    let mut figures = Vec::new();
    for (index, service) in composition.services.iter().enumerate() {
        let automaton = Automaton {
            states: service
                .states
                .iter()
                .map(|state| (state.name.clone(), state.is_final))
                .collect(),
            initial: vec![service.initial],
            root: Some(service.initial),
            transitions: service
                .transitions
                .iter()
                .map(|step| (step.from, step.to, composition.label(index, step.action)))
                .collect(),
        };
        let figure = automaton
            .figure()
            .ok_or_else(|| Diagnostic::error(format!("`{}` is too large to draw", service.name)))?;
        figures.push(figure.titled(std::slice::from_ref(&service.name)));
    }
    Ok(page(&figures, ROW_WIDTH))
}

/// Every counterexample of the report, one below the other, or else its example.
pub fn draw_report(report: &Report) -> String {
    let findings = report.findings.iter().map(|finding| {
        (
            format!("{}: {}", finding.kind.title(), finding.summary),
            &finding.counterexample,
        )
    });
    let properties = report.properties.iter().map(|result| {
        (
            format!("fails: {}", result.property),
            &result.counterexample,
        )
    });
    let stories = findings
        .chain(properties)
        .chain([("no fault found; one run to the end".into(), &report.example)]);
    let mut titles: IndexMap<&Story, Vec<String>> = IndexMap::new();
    for (title, story) in stories {
        if let Some(story) = story {
            titles.entry(story).or_default().push(title);
        }
    }
    let mut figures: Vec<_> = titles
        .iter()
        .map(|(story, titles)| chart(story).figure().titled(titles))
        .collect();
    if figures.is_empty() {
        figures.push(Figure::default().titled(&["no counterexample".into()]));
    }
    page(&figures, 0.0)
}

fn chart(story: &Story) -> Chart {
    let services: IndexSet<&str> = story.end.iter().map(|end| end.service.as_str()).collect();
    let mut lanes = services.clone();
    let mut chart = Chart::default();
    // The entries of messages that have been sent and have yet to arrive, oldest first.
    let mut in_transit: IndexMap<_, VecDeque<usize>> = IndexMap::new();
    for (index, step) in story.steps.iter().enumerate() {
        let starts_loop = story.loop_start == Some(index);
        let (mut row, label) = (chart.rows, step.name.clone());
        if starts_loop {
            chart.frame = Some((row, "repeats for ever".into()));
        }
        let own = lanes.insert_full(&step.service).0;
        let other = match step.action {
            Deed::Internal => own,
            _ => {
                lanes
                    .insert_full(step.partner.as_deref().unwrap_or("nobody"))
                    .0
            }
        };
        let is_buffered = other < services.len() || step.partner.is_none();
        match step.action {
            Deed::Internal => chart.entries.push(Entry::Action {
                lane: own,
                row,
                label,
            }),
            Deed::Send if is_buffered => {
                in_transit
                    .entry((own, other, &step.name))
                    .or_default()
                    .push_back(chart.entries.len());
                chart.entries.push(Entry::Message {
                    from: own,
                    to: other,
                    sent: row,
                    arrives: None,
                    label,
                });
            }
            Deed::Send | Deed::Exchange => chart.entries.push(Entry::Message {
                from: own,
                to: other,
                sent: row,
                arrives: Some(row),
                label,
            }),
            Deed::Receive => {
                let oldest = in_transit
                    .get_mut(&(other, own, &step.name))
                    .and_then(VecDeque::pop_front);
                if let Some(Entry::Message { sent, arrives, .. }) =
                    oldest.map(|entry| &mut chart.entries[entry])
                {
                    // Read straight after it was sent, it needs no row of its own.
                    if *sent + 1 == row
                        && !starts_loop
                        && story.steps[index - 1].action == Deed::Send
                    {
                        row = *sent;
                    }
                    *arrives = Some(row);
                } else {
                    chart.entries.push(Entry::Message {
                        from: other,
                        to: own,
                        sent: row,
                        arrives: Some(row),
                        label,
                    });
                }
            }
        }
        for change in &step.changes {
            chart.entries.push(Entry::State {
                lane: lanes.insert_full(&change.service).0,
                row,
                name: change.to.clone(),
            });
        }
        chart.rows = row + 1;
    }
    if story.loop_start == Some(story.steps.len()) {
        chart.frame = story.repetition().map(|caption| (chart.rows, caption));
    }
    let note = |lane: usize| {
        let end = story.end.get(lane)?;
        let tone = match end.status {
            Status::Finished => Tone::Good,
            Status::Waiting | Status::Failed => Tone::Bad,
            Status::NotNeeded | Status::CanMove => Tone::Plain,
        };
        Some((format!("{}: {}", end.state, end.detail), tone))
    };
    chart.lanes = lanes
        .iter()
        .enumerate()
        .map(|(lane, name)| Lane {
            name: (*name).to_owned(),
            note: note(lane),
        })
        .collect();
    chart
}
