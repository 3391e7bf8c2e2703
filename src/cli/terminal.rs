//! Everything that goes to stderr.

use std::env;
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use rusmv::check::{Checker, Vacuity};
use rusmv::model::PropertyKind;
use rusmv::syntax::{Diagnostic, Sources};

/// Writes a line. With stderr gone there is nowhere left to complain, so failure is ignored.
pub fn say(line: impl Display) {
    let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

pub fn error(message: impl Display) {
    say(format_args!("error: {message}"));
}

pub fn warning(message: impl Display) {
    say(format_args!("warning: {message}"));
}

pub fn internal_error(message: impl Display) {
    say(format_args!(
        "internal error: {message}\nThis is a bug in rusmv. Please report it, with the model."
    ));
}

/// Shows each diagnostic with its excerpt. A program that reads stderr first gets NuSMV's line.
pub fn diagnostics(sources: &Sources, diagnostics: &[Diagnostic]) {
    let is_terminal = io::stderr().is_terminal();
    let colour = is_terminal
        && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && env::var_os("TERM").is_none_or(|name| name != "dumb");
    for diagnostic in diagnostics {
        if !is_terminal && let Some((span, _)) = diagnostic.labels.first() {
            let (place, message) = (sources.locate(*span), &diagnostic.message);
            say(format_args!(
                "file {}: line {}: {message}",
                place.file, place.line
            ));
        }
        say(format_args!(
            "{}\n",
            diagnostic.render(sources, colour).trim_end()
        ));
    }
}

/// Closes a failed batch run with the words that NuSMV's clients look for.
pub fn abort_batch() {
    if !io::stderr().is_terminal() {
        say("Aborting batch mode");
    }
}

/// Says so if the properties that were just checked hold for want of states or paths.
pub fn warn_of_vacuity(checker: &mut Checker, chosen: &[usize]) {
    let properties = &checker.model().properties;
    let needs_paths = |index: &usize| properties[*index].kind != PropertyKind::Invariant;
    let needs_paths = chosen.iter().any(needs_paths);
    if chosen.is_empty() {
        return;
    }
    match checker.vacuity() {
        Some(Vacuity::NoInitialState) => warning(
            "the model has no initial state, so every property holds vacuously\n  \
             INIT, INVAR and the assignments contradict one another.",
        ),
        Some(Vacuity::NoFairPath) if needs_paths => warning(
            "the model has no fair infinite path, so every CTL and LTL property holds vacuously\n  \
             Each run deadlocks or breaks a fairness condition. -ctt looks for deadlocks.",
        ),
        _ => {}
    }
}
