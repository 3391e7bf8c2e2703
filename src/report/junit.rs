//! Test results as JUnit XML, which CI servers read.

use std::io::{self, Write};
use std::time::Duration;

#[derive(Clone, Debug)]
pub struct Suite {
    pub name: String,
    pub time: Duration,
    pub cases: Vec<Case>,
}

#[derive(Clone, Debug)]
pub struct Case {
    pub name: String,
    pub time: Duration,
    pub status: Status,
}

/// The first line of a text is the message, and all of it the body.
#[derive(Clone, Debug)]
pub enum Status {
    Passed,
    /// Passed, with something to say.
    Noted(String),
    Failure(String),
    /// The case reached no verdict.
    Error(String),
}

pub fn write(out: &mut impl Write, suites: &[Suite]) -> io::Result<()> {
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, "<testsuites {}>", totals(suites))?;
    for suite in suites {
        let class = escape(&suite.name);
        let totals = totals(std::slice::from_ref(suite));
        writeln!(out, r#"  <testsuite name="{class}" {totals}>"#)?;
        for case in &suite.cases {
            write_case(out, &class, case)?;
        }
        writeln!(out, "  </testsuite>")?;
    }
    writeln!(out, "</testsuites>")
}

fn write_case(out: &mut impl Write, class: &str, case: &Case) -> io::Result<()> {
    let (name, seconds) = (escape(&case.name), case.time.as_secs_f64());
    write!(
        out,
        r#"    <testcase classname="{class}" name="{name}" time="{seconds:.3}""#
    )?;
    let (tag, text) = match &case.status {
        Status::Passed => return writeln!(out, "/>"),
        Status::Noted(text) => {
            return writeln!(out, "><system-out>{}</system-out></testcase>", escape(text));
        }
        Status::Failure(text) => ("failure", escape(text)),
        Status::Error(text) => ("error", escape(text)),
    };
    let message = text.lines().next().unwrap_or_default();
    writeln!(
        out,
        r#"><{tag} message="{message}">{text}</{tag}></testcase>"#
    )
}

fn totals(suites: &[Suite]) -> String {
    let (mut tests, mut failures, mut errors) = (0, 0, 0);
    for case in suites.iter().flat_map(|suite| &suite.cases) {
        tests += 1;
        match case.status {
            Status::Passed | Status::Noted(_) => {}
            Status::Failure(_) => failures += 1,
            Status::Error(_) => errors += 1,
        }
    }
    let time: Duration = suites.iter().map(|suite| suite.time).sum();
    let seconds = time.as_secs_f64();
    format!(r#"tests="{tests}" failures="{failures}" errors="{errors}" time="{seconds:.3}""#)
}

/// Characters that XML cannot hold become spaces.
pub(super) fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' => escaped.push_str("&quot;"),
            '\0'..='\t' | '\x0b'..='\x1f' | '\u{fffe}' | '\u{ffff}' => escaped.push(' '),
            other => escaped.push(other),
        }
    }
    escaped
}
