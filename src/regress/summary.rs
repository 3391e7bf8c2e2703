//! The reports of a run as text: a table of what does not agree, times and totals; or for JUnit.

use super::{Finding, Report, Standing, Topic};
use crate::report::junit;

const MOST_ROWS: usize = 10;
const LONGEST_TITLE: usize = 60;

/// `reports` holds the name of each model. `peer` is the program that they were compared with.
pub fn summary(reports: &[(String, Report)], peer: Option<&str>) -> String {
    let mut text: String = (reports.iter())
        .map(|(name, report)| report.table(name))
        .collect();
    if let Some(peer) = peer {
        text += &times(reports, peer);
    }
    text + &totals(reports)
}

impl Report {
    /// The findings that do not agree, if there are any.
    pub fn table(&self, name: &str) -> String {
        let mut faults = Vec::from_iter(&self.findings);
        faults.retain(|finding| finding.standing != Standing::Agrees);
        if faults.is_empty() {
            return String::new();
        }
        // The worst come first, so that they are never the ones left out.
        faults.sort_by_key(|finding| std::cmp::Reverse(finding.standing));
        let rows: String = faults.iter().take(MOST_ROWS).map(|f| row(f)).collect();
        match faults.len().saturating_sub(MOST_ROWS) {
            0 => format!("{name}\n{rows}\n"),
            more => format!("{name}\n{rows}  and {more} more; --junit lists them all\n\n"),
        }
    }
}

fn row(finding: &Finding) -> String {
    let line = finding.line.map(|line| format!("line {line}"));
    let title = match finding.title.char_indices().nth(LONGEST_TITLE) {
        Some((end, _)) => format!("{}...: ", &finding.title[..end]),
        None if finding.title.is_empty() => String::new(),
        None => format!("{}: ", finding.title),
    };
    let row = format!(
        "  {:<9}  {:<9}  {title}{}\n",
        finding.standing.word(),
        line.unwrap_or_default(),
        finding.detail.replace('\n', "\n    ")
    );
    // A saved output is anybody's text, and must not steer the terminal.
    row.replace(|c: char| c.is_control() && c != '\n', " ")
}

fn times(reports: &[(String, Report)], peer: &str) -> String {
    let width = peer.chars().count().max(10);
    let mut text = format!("{:>10}  {peer:>width$}\n", "rusmv");
    let mut sums = [0.0; 2];
    let mut add_row = |[ours, theirs]: [f64; 2], name: &str| {
        text += &format!("{ours:>8.3} s  {theirs:>0$.3} s  {name}\n", width - 2);
    };
    for (name, report) in reports {
        if let Some(peer_time) = report.peer_time {
            let seconds = [report.time, peer_time].map(|time| time.as_secs_f64());
            sums = [sums[0] + seconds[0], sums[1] + seconds[1]];
            add_row(seconds, name);
        }
    }
    add_row(sums, "in all");
    text + "\n"
}

fn totals(reports: &[(String, Report)]) -> String {
    let reports = || reports.iter().map(|(_, report)| report);
    let compared = |topic, noun| {
        let findings = reports().flat_map(|report| &report.findings);
        let is_judged = |f: &&Finding| matches!(f.standing, Standing::Agrees | Standing::Differs);
        counted(
            findings
                .filter(|f| f.topic == topic)
                .filter(is_judged)
                .count(),
            noun,
        )
    };
    let mut text = format!(
        "Compared {}, {} and {}.\n",
        compared(Topic::Result, "result"),
        compared(Topic::Trace, "trace"),
        compared(Topic::Count, "count")
    );
    let mut note = |what: &str, count: fn(&Report) -> usize| {
        if let count @ 1.. = reports().map(count).sum::<usize>() {
            text += &format!("{what}: {count}.\n");
        }
    };
    note("Properties with no saved result", |report| report.unsaved);
    note(
        "Properties checked that only the saved output has",
        |report| report.undeclared,
    );
    note("Saved searches that ended with no verdict", |report| {
        report.inconclusive
    });
    note("Traces announced but not saved", |report| {
        report.absent_traces
    });
    use Standing::{Agrees, Differs, Internal, Refused, Undecided};
    let tallies = [Agrees, Differs, Refused, Undecided, Internal].map(|standing| {
        let count = reports().filter(|r| r.standing() == standing).count();
        (count > 0).then(|| format!("{count} {}", standing.word()))
    });
    let tallies = Vec::from_iter(tallies.into_iter().flatten()).join(", ");
    text + &format!("{}: {tallies}.\n", counted(reports().count(), "model"))
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A suite for each model and a case for each finding. What is undecided is an error, as servers
/// count a skipped case as a success.
pub fn junit_suites(reports: &[(String, Report)]) -> Vec<junit::Suite> {
    let case = |finding: &Finding| junit::Case {
        name: match finding.topic {
            Topic::File => "model and output".to_owned(),
            _ => finding.title.clone(),
        },
        time: finding.time,
        status: match finding.standing {
            Standing::Agrees => junit::Status::Passed,
            Standing::Differs => junit::Status::Failure(finding.detail.clone()),
            _ => junit::Status::Error(finding.detail.clone()),
        },
    };
    let suite = |(name, report): &(String, Report)| junit::Suite {
        name: name.clone(),
        time: report.time,
        cases: report.findings.iter().map(case).collect(),
    };
    reports.iter().map(suite).collect()
}
