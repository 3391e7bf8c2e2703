//! Errors and warnings about the user's text.

use super::Span;

/// How many errors one run reports.
pub const MOST_ERRORS: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    /// The cause, in one line.
    pub message: String,
    /// Places to show, the main one first, each with a remark that may be empty.
    pub labels: Vec<(Span, String)>,
    /// Explanations and fixes.
    pub notes: Vec<String>,
}

impl Diagnostic {
    pub fn error(message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            message: message.into(),
            labels: Vec::new(),
            notes: Vec::new(),
        }
    }

    pub fn warning(message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Warning,
            ..Self::error(message)
        }
    }

    pub fn at(mut self, span: Span, remark: impl Into<String>) -> Self {
        self.labels.push((span, remark.into()));
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }
}

/// The candidate that `typed` is most likely a slip for, if any is close.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // The distance takes quadratic time, and nobody types a longer name.
    const LONGEST: usize = 200;
    let slack = (typed.len() / 3).min(3);
    let lower = typed.to_lowercase();
    candidates
        .into_iter()
        .filter(|name| name.len() <= LONGEST && name.len().abs_diff(typed.len()) <= slack)
        .map(|name| (strsim::osa_distance(&lower, &name.to_lowercase()), name))
        .filter(|&(distance, _)| distance <= slack)
        .min()
        .map(|(_, name)| name)
}
