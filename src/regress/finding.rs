//! What a comparison finds.

use std::time::Duration;

use crate::check::CheckError;
use crate::syntax::{Diagnostic, Sources};

/// From the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Agrees,
    Undecided,
    /// A file or a property cannot be used.
    Refused,
    Differs,
    Internal,
}

impl Standing {
    pub fn word(self) -> &'static str {
        match self {
            Self::Agrees => "ok",
            Self::Undecided => "undecided",
            Self::Refused => "refused",
            Self::Differs => "differs",
            Self::Internal => "internal error",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    /// A verdict, or the result of COMPUTE.
    Result,
    Trace,
    Count,
    File,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub topic: Topic,
    pub title: String,
    /// The line of the saved output, from 1.
    pub line: Option<usize>,
    pub standing: Standing,
    /// Why it does not agree.
    pub detail: String,
    pub time: Duration,
}

/// A standing and the reason for it.
pub(super) type Judgement = (Standing, String);

pub(super) const AGREES: Judgement = (Standing::Agrees, String::new());

impl Finding {
    pub(super) fn new(topic: Topic, title: &str, line: Option<usize>, judged: Judgement) -> Self {
        Self {
            topic,
            title: title.split_whitespace().collect::<Vec<_>>().join(" "),
            line,
            standing: judged.0,
            detail: judged.1,
            time: Duration::ZERO,
        }
    }

    pub fn about_file(standing: Standing, detail: impl Into<String>) -> Self {
        Self::new(Topic::File, "", None, (standing, detail.into()))
    }
}

/// All that was found for one model.
#[derive(Clone, Debug, Default)]
pub struct Report {
    pub findings: Vec<Finding>,
    /// Saved results for properties that the model does not declare.
    pub undeclared: usize,
    /// Declared properties that have no saved result.
    pub unsaved: usize,
    /// Saved searches that ended with no verdict.
    pub inconclusive: usize,
    /// Counterexamples that the saved output announces and then leaves out.
    pub absent_traces: usize,
    /// For reading the model and checking it, but not for replaying traces.
    pub time: Duration,
    pub peer_time: Option<Duration>,
}

impl Report {
    pub fn standing(&self) -> Standing {
        let standings = self.findings.iter().map(|finding| finding.standing);
        standings.max().unwrap_or(Standing::Undecided)
    }
}

impl From<Finding> for Report {
    fn from(finding: Finding) -> Self {
        Self {
            findings: vec![finding],
            ..Self::default()
        }
    }
}

pub(super) fn rendered(sources: &Sources, diagnostics: &[Diagnostic]) -> String {
    let texts = diagnostics.iter().map(|each| each.render(sources, false));
    texts.collect::<String>().trim_end().to_owned()
}

pub(super) fn judge_error(sources: &Sources, error: &CheckError) -> Judgement {
    match error {
        CheckError::Property(diagnostics) => {
            let errors = rendered(sources, diagnostics);
            (
                Standing::Refused,
                format!("the property is refused\n{errors}"),
            )
        }
        CheckError::Internal(flaw) => (Standing::Internal, flaw.clone()),
    }
}
