//! The state graph as a picture.

use std::io::{self, Write};

use crate::draw::{Automaton, page};
use crate::report::document::{Graph, Valuation};
use crate::report::junit::escape;

/// If any state needs a longer label, states are numbered and listed below the picture.
const LONGEST_LABEL: usize = 36;
/// More arrows cannot be told apart, and take seconds to lay out.
const MOST_TRANSITIONS: usize = 256;

pub fn write(out: &mut impl Write, graph: &Graph) -> io::Result<()> {
    if graph.transitions.len() > MOST_TRANSITIONS {
        return Ok(());
    }
    let varies = |name: &&String| {
        graph
            .states
            .windows(2)
            .any(|pair| pair[0].get(*name) != pair[1].get(*name))
    };
    let shown = graph
        .variables
        .iter()
        .filter(|name| graph.states.len() == 1 || varies(name));
    let names: Vec<&str> = shown.map(String::as_str).collect();
    let label = |state: &Valuation| {
        let values = names.iter().filter_map(|name| state.get(*name));
        Vec::from_iter(values.map(ToString::to_string)).join(", ")
    };
    let labels: Vec<String> = graph.states.iter().map(label).collect();
    let is_numbered = labels.iter().any(|label| label.len() > LONGEST_LABEL);
    let name = |(index, label): (usize, &String)| match is_numbered {
        true => ((index + 1).to_string(), false),
        false => (label.clone(), false),
    };
    let transitions = graph.transitions.iter().map(|step| {
        let inputs = step.inputs.iter().map(|(name, value)| match &**name {
            "_process_selector_" => value.to_string(),
            _ => format!("{name}={value}"),
        });
        (step.from, step.to, Vec::from_iter(inputs).join(" "))
    });
    let automaton = Automaton {
        states: labels.iter().enumerate().map(name).collect(),
        initial: graph.initial.clone(),
        root: None,
        transitions: transitions.collect(),
    };
    let Some(figure) = automaton.figure() else {
        return Ok(());
    };
    let (count, names) = (labels.len(), escape(&names.join(", ")));
    let plural = if count == 1 { "" } else { "s" };
    writeln!(
        out,
        r#"<details class="graph" open><summary>State graph: {count} reachable state{plural}</summary>"#
    )?;
    writeln!(
        out,
        r#"<p class="facts">A state is given by <code>{names}</code>. A short arrow marks an initial state. The states of a counterexample are filled, and that of the present step is bold.</p>"#
    )?;
    let picture = page(&[figure], 0.0);
    writeln!(
        out,
        r#"<div class="picture" tabindex="0" role="img" aria-label="State graph">{picture}</div>"#
    )?;
    if is_numbered {
        let items = labels
            .iter()
            .map(|label| format!("<li>{}</li>", escape(label)));
        writeln!(out, "<ol>{}</ol>", String::from_iter(items))?;
    }
    writeln!(out, "</details>")
}
