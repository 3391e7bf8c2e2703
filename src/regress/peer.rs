//! Runs another checker on the model, and compares with what it prints.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{self, Path};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::{Duration, Instant};

use super::{Finding, Output, Report, Scope, Standing, Subject, compare};
use crate::budget::Stopped;

const POLL: Duration = Duration::from_millis(1);

struct Finished {
    end: Result<ExitStatus, Stopped>,
    stdout: Vec<u8>,
    stderr: Vec<u8>,
    time: Duration,
}

/// `program` runs first, as NuSMV would be run. Each side gets the whole of the time-out.
pub fn compare_live(mut subject: Subject, program: &Path, counts: bool) -> Report {
    let name = program.display();
    let finished = match run(&subject, program, counts) {
        Ok(finished) => finished,
        Err(error) => {
            return Finding::about_file(Standing::Refused, format!("cannot run {name}: {error}"))
                .into();
        }
    };
    let deadline = &mut subject.options.deadline;
    *deadline = deadline.and_then(|deadline| deadline.checked_add(finished.time));
    let mut report = compare(&subject, &Output::read(&finished.stdout), Scope::Whole);
    report.peer_time = Some(finished.time);
    // Nobody has the text that the lines would point into.
    (report.findings.iter_mut()).for_each(|finding| finding.line = None);
    let trouble = match finished.end {
        Ok(status) if status.success() => return report,
        Ok(status) => {
            let stderr = String::from_utf8_lossy(&finished.stderr);
            let lines = stderr.lines().filter(|line| !line.trim().is_empty());
            let last: Vec<&str> = lines.rev().take(5).collect();
            let last: String = last.iter().rev().flat_map(|line| ["\n", line]).collect();
            format!("{name} failed ({status}){last}")
        }
        Err(reason) => format!("{name} did not finish: {reason}"),
    };
    (report.findings).insert(0, Finding::about_file(Standing::Undecided, trouble));
    report
}

fn run(subject: &Subject, program: &Path, counts: bool) -> io::Result<Finished> {
    // Files, unlike pipes, never fill up and need no reader to wait on.
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    let started = Instant::now();
    let mut child = Command::new(program)
        .args(counts.then_some("-r"))
        .args(subject.dialect.old_division.then_some("-old_div_op"))
        // An absolute path cannot be taken for a flag.
        .arg(path::absolute(subject.path)?)
        .stdin(Stdio::null())
        .stdout(stdout.try_clone()?)
        .stderr(stderr.try_clone()?)
        .spawn()?;
    let options = &subject.options;
    let end = loop {
        if let Some(status) = child.try_wait()? {
            break Ok(status);
        } else if options.interrupt.load(Relaxed) {
            break Err(Stopped::Cancelled);
        } else if options.deadline.is_some_and(|end| Instant::now() >= end) {
            break Err(Stopped::Time);
        }
        thread::sleep(POLL);
    };
    let time = started.elapsed();
    if end.is_err() {
        child.kill()?;
        child.wait()?;
    }
    let mut stdout = contents(stdout)?;
    if !end.is_ok_and(|status| status.success()) {
        drop_unfinished_end(&mut stdout);
    }
    let stderr = contents(stderr)?;
    Ok(Finished {
        end,
        stdout,
        stderr,
        time,
    })
}

/// The output of a program that was stopped can end in the middle of a line or of a trace.
fn drop_unfinished_end(stdout: &mut Vec<u8>) {
    let text = String::from_utf8_lossy(stdout);
    let lines = text.rfind('\n').map_or("", |end| &text[..=end]);
    let kept = match lines.rsplit_once("-- as demonstrated") {
        Some((before, trace)) if !trace.contains("\n-- ") => before,
        _ => lines,
    };
    *stdout = kept.into();
}

fn contents(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}
