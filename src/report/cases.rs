//! Results as test cases: a suite for each model, and a case for each property.

use std::time::Duration;

use super::document::{Document, Message, ModelResults, PropertyResult, Verdict};
use super::junit::{Case, Status, Suite};
use super::step_table;

/// A larger counterexample is left out, as CI servers cut or refuse long messages.
const MOST_CELLS: usize = 20_000;
const TABLE_WIDTH: usize = 120;

pub fn junit_suites(document: &Document) -> Vec<Suite> {
    document.models.iter().map(suite).collect()
}

fn suite(model: &ModelResults) -> Suite {
    let mut cases: Vec<Case> = model.properties.iter().map(case).collect();
    let errors: Vec<String> = model.errors().map(Message::to_string).collect();
    if !errors.is_empty() {
        cases.push(Case {
            name: "the model can be checked".into(),
            time: Duration::ZERO,
            status: Status::Error(errors.join("\n")),
        });
    }
    Suite {
        name: model.file.clone(),
        time: cases.iter().map(|case| case.time).sum(),
        cases,
    }
}

fn case(property: &PropertyResult) -> Case {
    let (file, line, title) = (&property.file, property.line, property.title());
    let mut text = format!("{file}:{line}: {title} is {}", property.answer());
    for finding in &property.vacuity {
        text += &format!("\nwarning: {}", finding.message);
    }
    if let Some(trace) = &property.trace {
        text += &match trace.length * trace.variables.len() <= MOST_CELLS {
            true => format!("\n{}", step_table(trace, TABLE_WIDTH)),
            false => format!("\nIts counterexample has {} steps.", trace.length),
        };
    }
    // Clamped, so that the times of a merged file can be added up whatever it says.
    let seconds = property.seconds.unwrap_or(0.0).clamp(0.0, u32::MAX.into());
    Case {
        name: title,
        time: Duration::from_secs_f64(seconds),
        status: match property.verdict {
            Verdict::True if property.vacuity.is_empty() => Status::Passed,
            Verdict::True | Verdict::Computed => Status::Noted(text),
            Verdict::False => Status::Failure(text),
            Verdict::Unknown | Verdict::Unchecked => Status::Error(text),
        },
    }
}
