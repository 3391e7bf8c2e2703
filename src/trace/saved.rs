//! Traces as they were saved: names and values still in text, and NuSMV's plain format for them.

/// A trace that has not met its model yet. [`SavedTrace::resolve`] gives it values.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SavedTrace {
    /// For each state, the `(name, value)` pairs of it and of the inputs that leave it. A name
    /// that is left out keeps the value that it had on the step before.
    pub steps: Vec<Vec<(String, String)>>,
    /// The steps, from 0, that are marked as the start of a loop.
    pub loop_starts: Vec<usize>,
}

/// A line of a trace in the plain format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TraceLine<'a> {
    /// The header of the state with this number, from 1.
    State(usize),
    Input,
    LoopMarker,
    Binding(&'a str, &'a str),
}

impl<'a> TraceLine<'a> {
    /// Reads a line as any version prints it: `-> State: 1.2 <-`, `-> State 1.2 <-`, `State 1.2:`.
    pub fn parse(line: &'a str) -> Option<Self> {
        let line = line.trim();
        if let Some((name, value)) = line.split_once(" = ") {
            let is_name = !name.contains(' ') || name.ends_with('"');
            return is_name.then_some(Self::Binding(name, value.trim()));
        }
        let words = line.trim_matches(['-', '<', '>', ':', ' ']);
        if words.eq_ignore_ascii_case("loop starts here") {
            return Some(Self::LoopMarker);
        }
        let (kind, label) = words.split_once([':', ' '])?;
        let number = label.split_once('.')?.1.parse().ok()?;
        match kind {
            "State" => Some(Self::State(number)),
            "Input" => Some(Self::Input),
            _ => None,
        }
    }
}

impl SavedTrace {
    /// Takes in the next line. Inputs are printed after the state that they leave, so they join it.
    pub fn push(&mut self, line: TraceLine) {
        match line {
            TraceLine::State(_) => self.steps.push(Vec::new()),
            TraceLine::Input => {}
            TraceLine::LoopMarker => self.loop_starts.push(self.steps.len()),
            TraceLine::Binding(name, value) => {
                if let Some(step) = self.steps.last_mut() {
                    step.push((name.to_owned(), value.to_owned()));
                }
            }
        }
    }
}
