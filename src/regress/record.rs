//! Produces the output that a later run is compared with.

use super::compare::decided;
use super::matching::{Catalogue, property_title};
use super::{Finding, Output, Standing, Subject, Topic};
use crate::check::Verdict;
use crate::report;

/// What a plain run prints, unless anything is left undecided. Properties of the `old` output that
/// the model does not declare are kept while they can be read, and so are its counts.
pub fn record(subject: &Subject, old: &Output, counts: bool) -> Result<Vec<u8>, Finding> {
    const IN_MEMORY: &str = "writing to memory succeeds";
    let mut checker = subject.checker(true)?;
    let mut catalogue = Catalogue::new(checker.model());
    for result in &old.results {
        // A formula that the model can no longer read has no result to save.
        let _ = catalogue.find(checker.model_mut(), result);
    }
    let chosen = checker.model().report_order();
    checker.expect(&chosen);
    let (mut text, mut traces) = (Vec::new(), 0);
    for &index in &chosen {
        let outcome = checker.check(index);
        let model = checker.model();
        let property = &model.properties[index];
        let fault = |judged| Finding::new(Topic::Result, &property_title(property), None, judged);
        let verdict = decided(model, &outcome).map_err(fault)?;
        report::write_result(&mut text, property, verdict).expect(IN_MEMORY);
        if let Verdict::Fails(trace) = verdict {
            let reason = "a limit cut its counterexample short";
            let trace =
                (trace.as_ref()).ok_or_else(|| fault((Standing::Undecided, reason.into())))?;
            let description = report::counterexample_description(property.kind);
            traces += 1;
            report::write_counterexample(&mut text, model, trace, description, traces)
                .expect(IN_MEMORY);
        }
    }
    if counts || old.has_counts() || chosen.is_empty() {
        let reachable = checker.reachable().map_err(|reason| {
            let judged = (Standing::Undecided, reason.to_string());
            Finding::new(Topic::Count, "reachable states", None, judged)
        })?;
        report::write_reachable(&mut text, &reachable).expect(IN_MEMORY);
    }
    Ok(text)
}
