//! Traces in each of NuSMV's layouts: text, tables and XML.

use std::io::{self, Write};
use std::ops::Range;

use super::bindings::{Bindings, Entry, Section, Style};
use super::junit::escape;
use crate::model::{Model, Role};
use crate::trace::{PartialTrace, Trace};

/// NuSMV's trace plugins, in the order of their numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    Changes,
    AllValues,
    NamesInColumns,
    NamesInRows,
    XmlDocument,
    Compact,
    XmlElement,
    Nothing,
}

/// In the order of NuSMV's numbers for them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TraceKind {
    Counterexample,
    Simulation,
    Execution,
    InductionSequence,
}

#[derive(Clone, Copy)]
pub enum Steps<'a> {
    Whole(&'a Trace),
    Partial(&'a PartialTrace),
}

/// A trace, and all that is printed with it.
pub struct TraceView<'a> {
    pub model: &'a Model,
    pub style: &'a Style,
    pub steps: Steps<'a>,
    /// The entries to show, from 0.
    pub range: Range<usize>,
    pub kind: TraceKind,
    pub description: &'a str,
    /// Counts traces from 1.
    pub number: usize,
}

/// Writes the trace that follows a false result. `number` counts traces from 1.
pub fn write_counterexample(
    out: &mut impl Write,
    model: &Model,
    trace: &Trace,
    description: &str,
    number: usize,
) -> io::Result<()> {
    writeln!(out, "{AS_DEMONSTRATED}")?;
    let view = TraceView {
        model,
        style: &Style::default(),
        steps: Steps::Whole(trace),
        range: 0..trace.steps.len(),
        kind: TraceKind::Counterexample,
        description,
        number,
    };
    view.write(out, Layout::Changes)
}

pub const AS_DEMONSTRATED: &str = "-- as demonstrated by the following execution sequence";

impl<'a> TraceView<'a> {
    pub fn write(&self, out: &mut impl Write, layout: Layout) -> io::Result<()> {
        match layout {
            Layout::Changes => self.write_text(out, true),
            Layout::AllValues => self.write_text(out, false),
            Layout::NamesInColumns => self.write_table(out, false),
            Layout::NamesInRows => self.write_table(out, true),
            Layout::Compact => self.write_compact(out),
            Layout::XmlDocument => {
                writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
                self.write_xml(out)
            }
            Layout::XmlElement => self.write_xml(out),
            Layout::Nothing => Ok(()),
        }
    }

    /// The state, what leaves it, and the inputs.
    pub(super) fn sections(&self) -> [Bindings<'a>; 3] {
        [Section::State, Section::Leaving, Section::Input]
            .map(|section| Bindings::new(self.model, self.style, section))
    }

    pub(super) fn entry(&self, index: usize) -> Entry<'a> {
        match self.steps {
            Steps::Whole(Trace { steps, .. }) => {
                Entry::Whole(&steps[index], steps.get(index + 1).unwrap_or(&steps[index]))
            }
            Steps::Partial(trace) => Entry::Partial(&trace.steps[index]),
        }
    }

    fn loop_starts(&self) -> &[usize] {
        match self.steps {
            Steps::Whole(trace) => trace.loop_start.as_slice(),
            Steps::Partial(trace) => &trace.loop_starts,
        }
    }

    fn write_text(&self, out: &mut impl Write, changes_only: bool) -> io::Result<()> {
        let kind = match self.kind {
            TraceKind::Counterexample => "Counterexample",
            TraceKind::Simulation => "Simulation",
            TraceKind::Execution => "Execution",
            TraceKind::InductionSequence => "Induction Sequence",
        };
        writeln!(out, "Trace Description: {} ", self.description)?;
        writeln!(out, "Trace Type: {kind} ")?;
        let has_inputs = self.model.variables.iter().any(|v| v.role == Role::Input);
        let [mut state, mut leaving, mut input] = self.sections();
        for index in self.range.clone() {
            let list = |out: &mut dyn Write, section: &mut Bindings| {
                write_bindings(out, "    ", &section.at(self.entry(index), changes_only))
            };
            if self.loop_starts().contains(&index) {
                writeln!(out, "  -- Loop starts here")?;
            }
            writeln!(out, "  -> State: {}.{} <-", self.number, index + 1)?;
            list(out, &mut state)?;
            if index + 1 < self.range.end {
                list(out, &mut leaving)?;
                if has_inputs {
                    writeln!(out, "  -> Input: {}.{} <-", self.number, index + 2)?;
                    list(out, &mut input)?;
                }
            }
        }
        Ok(())
    }

    fn write_xml(&self, out: &mut impl Write) -> io::Result<()> {
        let (kind, number, description) = (self.kind as u8, self.number, escape(self.description));
        writeln!(
            out,
            r#"<counter-example type="{kind}" id="{number}" desc="{description}" >"#
        )?;
        let mut sections = self.sections();
        for index in self.range.clone() {
            writeln!(out, "\t<node>")?;
            let tags = [
                ("state", index + 1),
                ("combinatorial", index + 2),
                ("input", index + 2),
            ];
            for (section, (tag, id)) in sections.iter_mut().zip(tags) {
                if tag != "state" && (id > self.range.end || section.names().next().is_none()) {
                    continue;
                }
                writeln!(out, "\t\t<{tag} id=\"{id}\">")?;
                for (name, value) in section.at(self.entry(index), false) {
                    let (name, value) = (escape(name), escape(&value));
                    writeln!(out, "\t\t\t<value variable=\"{name}\">{value}</value>")?;
                }
                writeln!(out, "\t\t</{tag}>")?;
            }
            writeln!(out, "\t</node>")?;
        }
        let starts = self
            .loop_starts()
            .iter()
            .filter(|start| self.range.contains(start));
        let starts: Vec<String> = starts.map(|start| format!("{} ", start + 1)).collect();
        writeln!(
            out,
            "\t<loops> {}</loops>\n</counter-example>",
            starts.join(",")
        )
    }
}

pub fn write_bindings(
    out: &mut dyn Write,
    indent: &str,
    bindings: &[(&str, String)],
) -> io::Result<()> {
    (bindings.iter()).try_for_each(|(name, value)| writeln!(out, "{indent}{name} = {value}"))
}
