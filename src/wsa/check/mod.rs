//! Puts the standard questions and the user's properties to the checker.

mod faults;
mod properties;
mod session;
mod story;
mod usage;

use super::composition::Composition;
use super::report::{Conclusion, Kind, Report};
use super::smv::{Channels, Question, Translation};
use crate::budget::Stopped;
use crate::check::Options;
use crate::syntax::Diagnostic;
use session::Session;
use usage::Usage;

#[derive(Clone, Debug)]
pub struct Request {
    pub channels: Channels,
    /// Whether the properties ignore runs in which a service that can move waits for ever.
    pub fair: bool,
    /// Whether a report with no counterexample should have a run to the end instead.
    pub wants_example: bool,
    pub options: Options,
}

#[derive(Clone, Debug)]
pub enum Failure {
    Input(Diagnostic),
    Internal(String),
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Input(diagnostic)
    }
}

/// Why the questions end early.
enum Halt {
    Failed(Failure),
    Stopped(Stopped),
}

impl From<Diagnostic> for Halt {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Failed(Failure::Input(diagnostic))
    }
}

impl Halt {
    fn internal(message: String) -> Self {
        Self::Failed(Failure::Internal(message))
    }
}

/// If a limit is reached, the report holds what was found until then.
pub fn check(composition: &Composition, request: &Request) -> Result<Report, Failure> {
    let mut report = Report {
        services: composition
            .services
            .iter()
            .map(|service| service.name.clone())
            .collect(),
        channels: request.channels.to_string(),
        fairness: request.fair,
        ..Report::default()
    };
    match fill(composition, request, &mut report) {
        Ok(()) => {}
        Err(Halt::Stopped(limit)) => report.stopped = Some(limit.to_string()),
        Err(Halt::Failed(failure)) => return Err(failure),
    }
    let has_fault = report
        .findings
        .iter()
        .any(|finding| finding.kind != Kind::BoundTooSmall);
    report.conclusion = if has_fault || report.properties.iter().any(|result| !result.holds) {
        Conclusion::Faulty
    } else if report.stopped.is_some() || !report.findings.is_empty() {
        Conclusion::Undecided
    } else {
        Conclusion::Sound
    };
    Ok(report)
}

fn fill(composition: &Composition, request: &Request, report: &mut Report) -> Result<(), Halt> {
    // First, so that a mistake in a property is reported before any long search.
    let observed = (!composition.properties.is_empty())
        .then(|| Translation::new(composition, request.channels, true))
        .transpose()?;
    let properties = observed
        .as_ref()
        .map(|observed| properties::Sessions::new(observed, request))
        .transpose()?;

    let translation = Translation::new(composition, request.channels, false)?;
    let mut session = Session::new(&translation, false, &request.options)?;
    // Between them these read every service, so the states are then counted in the search that the
    // other questions share.
    let opening = vec![Question::ends_cleanly(), Question::never("stuck")];
    session.prepare(
        &[
            opening.clone(),
            faults::first_questions(&translation),
            Usage::questions(&translation),
        ]
        .concat(),
    )?;
    session.hold(&opening)?;
    report.reachable_states = Some(session.count_states()?);
    faults::find(&mut session, report)?;
    let usage = Usage::find(&mut session)?;
    usage.report(composition, report);
    if let Some(properties) = properties {
        let is_stuck = report.has(Kind::Deadlock) && session.holds(&Question::never("finished"))?;
        properties.check(&usage, is_stuck, report)?;
    }
    if request.wants_example
        && report.findings.is_empty()
        && report.properties.iter().all(|result| result.holds)
    {
        for end in ["finished & drained & stuck", "finished & drained"] {
            if report.example.is_none() {
                report.example = session.refute(&Question::never(end))?.flatten();
            }
        }
    }
    Ok(())
}
