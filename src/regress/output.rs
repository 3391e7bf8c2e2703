//! Picks results, traces and counts out of what NuSMV or nuXmv printed, and skips the rest.

use crate::check::{Distance, Verdict};
use crate::model::PropertyKind;
use crate::trace::{SavedTrace, TraceLine};

const PROMPTS: [&str; 3] = ["NuSMV >", "nuXmv >", "rusmv >"];

/// How a result line opens, and the kinds of property that it may be about.
const OPENINGS: [(&str, &[PropertyKind]); 4] = {
    use PropertyKind::{Compute, Ctl, Invariant, Ltl, Psl};
    [
        ("-- specification ", &[Ctl, Ltl, Psl]),
        ("-- LTL specification ", &[Ltl, Psl]),
        ("-- invariant ", &[Invariant]),
        ("-- the result of ", &[Compute]),
    ]
};

/// The parts of a checker's output that can be compared.
#[derive(Clone, Debug, Default)]
pub struct Output {
    pub(super) results: Vec<SavedResult>,
    pub(super) traces: Vec<Counterexample>,
    pub(super) counts: Vec<SavedCount>,
    /// The lines where a result opens and never reaches its verdict.
    pub(super) cut_short: Vec<usize>,
    /// Searches that ended with no verdict.
    pub(super) inconclusive: usize,
    /// Counterexamples that are announced and then left out.
    pub(super) absent_traces: usize,
}

#[derive(Clone, Debug)]
pub(super) struct SavedResult {
    pub line: usize,
    pub kinds: &'static [PropertyKind],
    pub formula: String,
    pub instance: Option<String>,
    pub verdict: Verdict,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Counterexample {
    pub line: usize,
    /// The index of the result that it follows.
    pub result: Option<usize>,
    pub trace: SavedTrace,
    /// A bounded search may stop without a loop, even where a loop is marked.
    pub is_bounded: bool,
    pub skips_states: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Quantity {
    Diameter,
    Reachable,
    Total,
}

#[derive(Clone, Debug)]
pub(super) struct SavedCount {
    pub line: usize,
    pub quantity: Quantity,
    pub text: String,
}

impl Output {
    pub fn read(bytes: &[u8]) -> Self {
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        let mut reader = Reader::default();
        for (line, number) in text.lines().zip(1..) {
            reader.read_line(line.trim(), number);
        }
        reader.give_up_result();
        reader.end_trace();
        reader.end_search(false);
        reader.output
    }

    pub fn has_counts(&self) -> bool {
        !self.counts.is_empty()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.results.is_empty() && self.traces.is_empty() && !self.has_counts()
    }
}

impl SavedResult {
    pub fn title(&self) -> String {
        title(&self.formula, self.instance.as_deref())
    }
}

pub(super) fn title(formula: &str, instance: Option<&str>) -> String {
    instance.map_or(formula.to_owned(), |name| format!("{formula} IN {name}"))
}

#[derive(Default)]
struct Reader {
    output: Output,
    /// A result that has not reached its verdict: a `case` is echoed over many lines.
    open_result: Option<(usize, &'static [PropertyKind], String)>,
    trace: Counterexample,
    /// The trace is a simulation or a failed induction step, which claims nothing.
    is_other_trace: bool,
    is_announced: bool,
    /// Whether `name = value` now belongs to the trace.
    in_block: bool,
    /// The last bound of a bounded search that has found nothing so far.
    bound: Option<u64>,
}

impl Reader {
    fn read_line(&mut self, mut line: &str, number: usize) {
        while let Some(rest) = PROMPTS.iter().find_map(|prompt| line.strip_prefix(prompt)) {
            line = rest.trim_start();
            self.give_up_result();
            self.end_trace();
        }
        let opening = (OPENINGS.iter())
            .find_map(|(opening, kinds)| Some((line.strip_prefix(opening)?, *kinds)));
        if let Some((rest, kinds)) = opening {
            self.give_up_result();
            self.end_trace();
            self.end_search(true);
            self.open_result = Some((number, kinds, String::new()));
            line = rest;
        } else if line.starts_with("-- ") || line.starts_with("-> State") || is_count(line) {
            self.give_up_result();
        }
        if self.open_result.is_some() {
            self.continue_result(line);
        } else if let Some(part) = TraceLine::parse(line) {
            self.continue_trace(part, number);
        } else if !line.is_empty() {
            self.in_block = false;
            self.read_remark(line, number);
        }
    }

    fn continue_result(&mut self, line: &str) {
        let Some((number, kinds, mut text)) = self.open_result.take() else {
            return;
        };
        let Some((rest, verdict)) = split_verdict(line, kinds) else {
            text.push_str(line);
            text.push('\n');
            self.open_result = Some((number, kinds, text));
            return;
        };
        let Some(verdict) = verdict else {
            self.output.inconclusive += 1;
            return;
        };
        text.push_str(rest);
        let (formula, instance) = match text.trim().rsplit_once(" IN ") {
            Some((formula, name)) if !name.contains(' ') => (formula, Some(name.to_owned())),
            _ => (text.trim(), None),
        };
        self.trace.result = (verdict == Verdict::Fails(None)).then_some(self.output.results.len());
        self.output.results.push(SavedResult {
            line: number,
            kinds,
            formula: formula.trim().to_owned(),
            instance,
            verdict,
        });
    }

    fn give_up_result(&mut self) {
        let open = self.open_result.take();
        self.output.cut_short.extend(open.map(|(line, ..)| line));
    }

    fn continue_trace(&mut self, part: TraceLine, number: usize) {
        match part {
            TraceLine::Binding(..) if !self.in_block => return,
            TraceLine::State(state) => {
                if state == 1 {
                    self.end_trace_if_begun();
                }
                if self.trace.trace.steps.is_empty() {
                    self.trace.line = number;
                }
                self.trace.skips_states |= state != self.trace.trace.steps.len() + 1;
            }
            _ => {}
        }
        self.in_block = true;
        self.trace.trace.push(part);
    }

    fn end_trace_if_begun(&mut self) {
        let states = self.trace.trace.steps.len();
        if states > 0 {
            // A marker after the last state is for the first state of the next trace.
            let marker = (self.trace.trace.loop_starts).pop_if(|start| *start == states);
            self.end_trace();
            self.trace.trace.loop_starts.extend(marker.map(|_| 0));
        }
    }

    fn end_trace(&mut self) {
        let trace = std::mem::take(&mut self.trace);
        let is_announced = std::mem::take(&mut self.is_announced);
        if trace.trace.steps.is_empty() {
            self.output.absent_traces += usize::from(is_announced);
        } else if !self.is_other_trace {
            self.output.traces.push(trace);
        }
        (self.is_other_trace, self.in_block) = (false, false);
    }

    fn end_search(&mut self, has_verdict: bool) {
        self.output.inconclusive += usize::from(self.bound.take().is_some() && !has_verdict);
    }

    fn read_remark(&mut self, line: &str, number: usize) {
        if let Some(description) = line.strip_prefix("Trace Description:") {
            self.end_trace_if_begun();
            self.trace.is_bounded = description.contains("BMC");
        } else if let Some(kind) = line.strip_prefix("Trace Type:") {
            self.is_other_trace = !kind.contains("Counterexample");
        } else if line.starts_with("-- as demonstrated by the following execution") {
            self.end_trace_if_begun();
            self.is_announced = true;
        } else if line.starts_with("The current state for new trace is") {
            self.end_trace();
            self.is_other_trace = true;
        } else if line.starts_with("-- cannot prove") {
            self.end_trace();
            self.end_search(true);
            self.output.inconclusive += 1;
        } else if let Some((_, rest)) = line.split_once("counterexample found with bound ") {
            let bound = first_word(rest).parse().unwrap_or(0);
            if self.bound.is_some_and(|before| bound < before) {
                self.end_search(false);
            }
            self.bound = Some(bound);
        } else if let Some(rest) = line.strip_prefix(DIAMETER) {
            self.add_count(number, Quantity::Diameter, rest);
        } else if let Some(rest) = line.strip_prefix(REACHABLE) {
            self.add_count(number, Quantity::Reachable, rest);
            if let Some((_, total)) = rest.split_once("out of") {
                self.add_count(number, Quantity::Total, total);
            }
        }
    }

    fn add_count(&mut self, line: usize, quantity: Quantity, rest: &str) {
        let text = first_word(rest).to_owned();
        self.output.counts.push(SavedCount {
            line,
            quantity,
            text,
        });
    }
}

const DIAMETER: &str = "system diameter:";
const REACHABLE: &str = "reachable states:";

fn is_count(line: &str) -> bool {
    line.starts_with(DIAMETER) || line.starts_with(REACHABLE)
}

fn first_word(text: &str) -> &str {
    text.split_whitespace().next().unwrap_or_default()
}

/// What comes before `is`, and the verdict after it unless that is `unknown`.
fn split_verdict<'a>(line: &'a str, kinds: &[PropertyKind]) -> Option<(&'a str, Option<Verdict>)> {
    let (rest, word) = line.rsplit_once(' ')?;
    let rest = rest.trim_end().strip_suffix("is")?;
    let verdict = match (kinds == [PropertyKind::Compute], word) {
        (_, "unknown") => return Some((rest, None)),
        (false, "true") => Verdict::Holds,
        (false, "false") => Verdict::Fails(None),
        (false, _) => return None,
        (true, "infinity") => Verdict::Computed(Distance::Infinite),
        (true, "undefined") => Verdict::Computed(Distance::Undefined),
        (true, steps) => Verdict::Computed(Distance::Steps(steps.parse().ok()?)),
    };
    Some((rest, Some(verdict)))
}
