//! Checks a model and holds the results against a saved output.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::finding::{AGREES, Judgement, judge_error};
use super::matching::{Catalogue, property_title};
use super::output::SavedResult;
use super::{Finding, Output, Report, Standing, Subject, Topic, counterexample, counts};
use crate::check::{CheckError, Checker, Outcome, Verdict};
use crate::model::Model;
use crate::report::verdict_word;

/// How much to check.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Only what has a saved result.
    Saved,
    /// Every property, with its counterexample, so that the time is that of a plain run.
    Whole,
}

type Outcomes = BTreeMap<usize, Result<Outcome, CheckError>>;

pub fn compare(subject: &Subject, saved: &Output, scope: Scope) -> Report {
    let mut report = Report {
        inconclusive: saved.inconclusive,
        absent_traces: saved.absent_traces,
        ..Report::default()
    };
    for &line in &saved.cut_short {
        let judged = (Standing::Undecided, "a result has no verdict".to_owned());
        (report.findings).push(Finding::new(Topic::File, "", Some(line), judged));
    }
    if saved.is_empty() {
        let detail = match saved.inconclusive {
            0 => "nothing to compare: the output holds no result, trace or count",
            _ => "nothing to compare: a search that found nothing is not a proof",
        };
        (report.findings).push(Finding::about_file(Standing::Undecided, detail));
    }
    if !saved.is_empty() || scope == Scope::Whole {
        let started = Instant::now();
        match subject.checker(scope == Scope::Whole) {
            Ok(checker) => compare_loaded(checker, saved, scope, started, &mut report),
            Err(finding) => report.findings.push(finding),
        }
    }
    report.findings.sort_by_key(|finding| finding.line);
    report
}

fn compare_loaded(
    mut checker: Checker,
    saved: &Output,
    scope: Scope,
    started: Instant,
    report: &mut Report,
) {
    let declared = checker.model().properties.len();
    let mut catalogue = Catalogue::new(checker.model());
    let candidates: Vec<_> = (saved.results.iter())
        .map(|result| catalogue.find(checker.model_mut(), result))
        .collect();
    let mut is_saved = vec![false; checker.model().properties.len()];
    (candidates.iter().flatten().flatten()).for_each(|&index| is_saved[index] = true);
    report.undeclared = is_saved.len() - declared;
    report.unsaved = is_saved.iter().filter(|is_saved| !**is_saved).count();

    let mut chosen = checker.model().report_order();
    chosen.retain(|&index| is_saved[index] || scope == Scope::Whole);
    checker.expect(&chosen);
    let outcomes: Outcomes = (chosen.iter())
        .map(|&index| (index, checker.check(index)))
        .collect();
    report.findings.extend(counts::compare(&mut checker, saved));
    report.time = started.elapsed();

    let options = checker.options_mut().clone();
    let model = checker.model();
    let mut is_taken = vec![false; is_saved.len()];
    let mut matched = Vec::new();
    for (result, candidates) in saved.results.iter().zip(candidates) {
        let judge = |index: usize| judge(model, result, &outcomes[&index]);
        // Of properties that echo alike, each result takes one of its own while any is left.
        let best = |found: Vec<usize>| {
            let rank = |&index: &usize| (is_taken[index], judge(index).0);
            found.into_iter().min_by_key(rank).expect("one was found")
        };
        let property = candidates.map(best);
        let judged = match &property {
            Ok(index) => judge(*index),
            Err(judged) => judged.clone(),
        };
        let property = property.ok();
        let outcome = property.and_then(|index| outcomes[&index].as_ref().ok());
        report.findings.push(Finding {
            time: outcome.map_or(Duration::ZERO, |outcome| outcome.time),
            ..Finding::new(Topic::Result, &result.title(), Some(result.line), judged)
        });
        property.inspect(|&index| is_taken[index] = true);
        matched.push(property);
    }
    for (&index, outcome) in outcomes.iter().filter(|(index, _)| !is_taken[**index]) {
        if let Err(judged) = decided(model, outcome) {
            let title = property_title(&model.properties[index]);
            (report.findings).push(Finding::new(Topic::Result, &title, None, judged));
        }
    }
    for trace in &saved.traces {
        let started = Instant::now();
        let property = trace.result.and_then(|result| matched[result]);
        let claim = property.map(|index| &model.properties[index].claim);
        let judged = counterexample::judge(model, trace, claim, &options);
        let title = trace.result.map_or("trace".to_owned(), |result| {
            format!("trace of {}", saved.results[result].title())
        });
        report.findings.push(Finding {
            time: started.elapsed(),
            ..Finding::new(Topic::Trace, &title, Some(trace.line), judged)
        });
    }
}

/// The verdict of a check, or why there is none.
pub(super) fn decided<'a>(
    model: &Model,
    outcome: &'a Result<Outcome, CheckError>,
) -> Result<&'a Verdict, Judgement> {
    match outcome.as_ref().map(|outcome| &outcome.verdict) {
        Ok(Verdict::Unknown(reason)) => Err((Standing::Undecided, reason.to_string())),
        Ok(verdict) => Ok(verdict),
        Err(error) => Err(judge_error(&model.sources, error)),
    }
}

fn judge(model: &Model, saved: &SavedResult, outcome: &Result<Outcome, CheckError>) -> Judgement {
    let expected = verdict_word(&saved.verdict);
    match decided(model, outcome).map(verdict_word) {
        Ok(found) if found == expected => AGREES,
        Ok(found) => (
            Standing::Differs,
            format!("expected {expected}, found {found}"),
        ),
        Err(judged) => judged,
    }
}
