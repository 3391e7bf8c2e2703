//! Errors and warnings, with their places spelled out.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::syntax::{self, Diagnostic, Sources, Span};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Message {
    pub severity: Severity,
    pub message: String,
    /// The main place comes first.
    pub labels: Vec<Label>,
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

/// Lines and columns count from 1, and the end lies just past the last character.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Label {
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub end_line: usize,
    pub end_column: usize,
    pub message: String,
}

impl Message {
    pub fn new(sources: &Sources, diagnostic: &Diagnostic) -> Self {
        let label = |(span, remark): &(Span, String)| {
            let start = sources.locate(*span);
            let end = sources.locate(Span {
                start: span.end,
                ..*span
            });
            Label {
                file: start.file.into(),
                line: start.line,
                column: start.column,
                end_line: end.line,
                end_column: end.column,
                message: remark.clone(),
            }
        };
        Self {
            severity: match diagnostic.severity {
                syntax::Severity::Error => Severity::Error,
                syntax::Severity::Warning => Severity::Warning,
            },
            message: diagnostic.message.clone(),
            labels: diagnostic.labels.iter().map(label).collect(),
            notes: diagnostic.notes.clone(),
        }
    }

    /// A message with no place. The lines after the first are its notes.
    pub fn plain(severity: Severity, text: &str) -> Self {
        let mut lines = text.lines().map(|line| line.trim().to_owned());
        Self {
            severity,
            message: lines.next().unwrap_or_default(),
            labels: Vec::new(),
            notes: lines.collect(),
        }
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        for label in &self.labels {
            let (file, line, column) = (&label.file, label.line, label.column);
            let text = format!("{file}:{line}:{column} {}", label.message);
            write!(f, "\n  at {}", text.trim_end())?;
        }
        (self.notes.iter()).try_for_each(|note| write!(f, "\n  {note}"))
    }
}
