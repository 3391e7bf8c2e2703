//! Checks every property of a model within ten seconds: `cargo run --example check_file MODEL.smv`.

use std::error::Error;
use std::io::{self, Write};
use std::time::{Duration, Instant};
use std::{env, fs};

use rusmv::{Checker, Effort, Options, Verdict};

fn main() -> Result<(), Box<dyn Error>> {
    let path = env::args().nth(1).ok_or("name a model")?;
    let options = Options {
        deadline: Some(Instant::now() + Duration::from_secs(10)),
        ..Options::default()
    };
    let loaded = Checker::load(&path, fs::read(&path)?, options);
    let mut checker = loaded.map_err(|rejection| rejection.to_string())?;
    let outcomes = checker.check_all()?;
    let all: Vec<usize> = (0..outcomes.len()).collect();
    let diagnosis = checker.diagnose(&all, Effort::Quick);

    let (model, mut out) = (checker.model(), io::stdout().lock());
    for (index, outcome) in outcomes.iter().enumerate() {
        write!(out, "{}: ", model.properties[index].text.trim())?;
        match &outcome.verdict {
            Verdict::Holds if diagnosis.is_vacuous(index) => writeln!(out, "vacuously true")?,
            Verdict::Holds => writeln!(out, "true")?,
            Verdict::Fails(_) => writeln!(out, "false")?,
            Verdict::Computed(distance) => writeln!(out, "{distance:?}")?,
            Verdict::Unknown(reason) => writeln!(out, "unknown, {reason}")?,
        }
        if let Verdict::Fails(Some(trace)) = &outcome.verdict {
            for (number, step) in trace.steps.iter().enumerate() {
                let mark = if trace.loop_start == Some(number) {
                    "loop"
                } else {
                    ""
                };
                write!(out, "{mark:>6} {number:3}:")?;
                for (variable, value) in model.variables.iter().zip(step) {
                    write!(out, " {}={}", variable.name, model.show(value))?;
                }
                writeln!(out)?;
            }
        }
    }
    Ok(())
}
