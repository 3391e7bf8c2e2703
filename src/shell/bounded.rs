//! The commands of bounded model checking. They share one search and differ in what they print.

use std::io::Write;

use rusmv::budget::Stopped;
use rusmv::check::{Bound, Verdict};
use rusmv::circuit::Loopback;
use rusmv::model::{Claim, PropertyKind};
use rusmv::report::{self, TraceKind};

use super::arguments::Arguments;
use super::console::Console;
use super::work::{Content, Work};
use super::{Done, Stop, checks, properties, settings, traces};

const DESCRIPTION: &str = "BMC Counterexample";
/// The work, of about ten seconds, that `-c` spends on a proof.
const PROOF_WORK: u64 = 10_000_000;

pub fn parse_loopback(text: &str) -> Result<Loopback, String> {
    let number = match text.strip_prefix('-') {
        Some(length) => length.parse().map(Loopback::Back),
        None => text.parse().map(Loopback::At),
    };
    match text {
        "*" => Ok(Loopback::Any),
        "X" => Ok(Loopback::None),
        _ => number.map_err(|_| format!("the loopback \"{text}\" is not a number, * or X")),
    }
}

fn bound_of(console: &Console, arguments: &Arguments) -> Result<Bound, Stop> {
    let settings = &console.settings;
    Ok(Bound {
        steps: arguments
            .number('k')?
            .unwrap_or(settings.number("bmc_length")),
        is_exact: arguments.has('1'),
        loopback: parse_loopback(arguments.text('l').unwrap_or(settings.text("bmc_loopback")))?,
        proves: arguments.has('c'),
    })
}

pub fn check_ltl(work: &mut Work, console: &mut Console, arguments: &Arguments) -> Done {
    let bound = bound_of(console, arguments)?;
    check_linear(work, console, arguments, PropertyKind::Ltl, bound, false)
}

pub fn check_ltl_once(work: &mut Work, console: &mut Console, arguments: &Arguments) -> Done {
    let bound = Bound {
        is_exact: true,
        ..bound_of(console, arguments)?
    };
    check_linear(work, console, arguments, PropertyKind::Ltl, bound, false)
}

pub fn check_psl(work: &mut Work, console: &mut Console, arguments: &Arguments) -> Done {
    let bound = bound_of(console, arguments)?;
    check_linear(work, console, arguments, PropertyKind::Psl, bound, false)
}

/// The `sbmc_inc` commands, which also say where the search and the counterexample end.
pub fn check_telling_end(
    work: &mut Work,
    console: &mut Console,
    arguments: &Arguments,
    kind: PropertyKind,
) -> Done {
    let bound = Bound {
        loopback: Loopback::Any,
        ..bound_of(console, arguments)?
    };
    check_linear(work, console, arguments, kind, bound, true)
}

fn check_linear(
    work: &mut Work,
    console: &mut Console,
    arguments: &Arguments,
    kind: PropertyKind,
    bound: Bound,
    tells_end: bool,
) -> Done {
    if !bound.loopback.fits(bound.steps) {
        return Err(format!("that loop does not fit in a path of {} steps", bound.steps).into());
    }
    let chosen = properties::choose(work, arguments, Some(kind))?;
    checks::into_file(console, arguments, |console| {
        (chosen.iter()).try_for_each(|&index| search_linear(work, console, index, bound, tells_end))
    })
}

/// Runs a search and prints a line for each bound. Gives nothing if every bound was cleared.
fn search(
    work: &mut Work,
    console: &mut Console,
    index: usize,
    bound: Bound,
    line: impl Fn(usize) -> Option<String>,
) -> Result<Option<Verdict>, Stop> {
    let (mut written, mut reached) = (console.flush(), None);
    let verdict = work.checker.search_within(index, bound, &mut |steps| {
        reached = Some(steps);
        if let Some(line) = line(steps).filter(|_| written.is_ok()) {
            written = writeln!(console, "{line}").and_then(|()| console.flush());
        }
    });
    written?;
    match verdict.map_err(|error| work.give_up(error))? {
        Verdict::Unknown(Stopped::Bound) if reached == Some(bound.steps) => Ok(None),
        Verdict::Unknown(Stopped::Bound) => Err(Stopped::Memory.into()),
        Verdict::Unknown(reason) => Err(reason.into()),
        verdict => Ok(Some(verdict)),
    }
}

fn search_linear(
    work: &mut Work,
    console: &mut Console,
    index: usize,
    bound: Bound,
    tells_end: bool,
) -> Done {
    if !matches!(work.model().properties[index].claim, Claim::Ltl(_)) {
        return console.note(format_args!(
            "warning: skipped property {index}: a bounded search cannot check CTL or COMPUTE"
        ));
    }
    let line = |steps: usize| {
        let loopback = match bound.loopback {
            other if !other.fits(steps) => return None,
            Loopback::Any => String::new(),
            Loopback::None => " and no loop".into(),
            Loopback::At(start) => format!(" and loop at {start}"),
            Loopback::Back(length) => format!(" and loop at {}", steps - length),
        };
        Some(format!(
            "-- no counterexample found with bound {steps}{loopback}"
        ))
    };
    let verdict = match search(work, console, index, bound, line)? {
        Some(verdict) => verdict,
        None if bound.proves && is_proved(work, index)? => Verdict::Holds,
        None => return Ok(()),
    };
    let (steps, loop_start) = match &verdict {
        Verdict::Fails(Some(trace)) => (trace.steps.len() - 1, Some(trace.loop_start)),
        _ => (bound.steps, None),
    };
    if tells_end {
        writeln!(console, "-- terminating with bound {steps}.")?;
    }
    let label = checks::label(work, console, index) + "  ";
    report::write_verdict(console, PropertyKind::Ltl, &label, &verdict)?;
    match loop_start.filter(|_| tells_end && console.settings.is_on("counter_examples")) {
        Some(Some(start)) => writeln!(
            console,
            "   the loop starts at state {} (that is redundantly printed also as state {})",
            start + 1,
            steps + 1
        )?,
        Some(None) => writeln!(console, "   the execution has no loop")?,
        None => {}
    }
    checks::conclude(work, console, index, verdict, DESCRIPTION)
}

fn is_proved(work: &mut Work, index: usize) -> Result<bool, Stop> {
    let options = work.checker.options_mut();
    (options.work_limit, options.traces) = (Some(PROOF_WORK), false);
    let outcome = work.checker.check(index);
    work.checker.options_mut().work_limit = None;
    match outcome.map_err(|error| work.give_up(error))?.verdict {
        Verdict::Unknown(reason) if reason != Stopped::Bound => Err(reason.into()),
        verdict => Ok(verdict == Verdict::Holds),
    }
}

/// `variable` holds the default algorithm.
pub fn check_invariants(
    work: &mut Work,
    console: &mut Console,
    arguments: &Arguments,
    variable: &str,
) -> Done {
    let algorithm = arguments
        .text('a')
        .unwrap_or(console.settings.text(variable))
        .to_owned();
    settings::validate(variable, &algorithm)?;
    let bound = Bound {
        proves: algorithm != "falsification",
        ..bound_of(console, arguments)?
    };
    for index in properties::choose(work, arguments, Some(PropertyKind::Invariant))? {
        match algorithm.as_str() {
            "classic" => induce_once(work, console, index, bound)?,
            _ => search_invariant(work, console, index, bound)?,
        }
    }
    Ok(())
}

fn search_invariant(work: &mut Work, console: &mut Console, index: usize, bound: Bound) -> Done {
    let line = |steps| {
        Some(format!(
            "-- no proof or counterexample found with bound {steps}"
        ))
    };
    match search(work, console, index, bound, line)? {
        Some(verdict) => announce_invariant(work, console, index, verdict),
        None if bound.proves => {
            let label = checks::label(work, console, index);
            Ok(writeln!(
                console,
                "-- cannot prove the invariant {label} is true or false."
            )?)
        }
        None => Ok(()),
    }
}

fn announce_invariant(
    work: &mut Work,
    console: &mut Console,
    index: usize,
    verdict: Verdict,
) -> Done {
    let label = checks::label(work, console, index) + " ";
    report::write_verdict(console, PropertyKind::Invariant, &label, &verdict)?;
    checks::conclude(work, console, index, verdict, DESCRIPTION)
}

/// Plain induction: the initial states, and then one step from any state.
fn induce_once(work: &mut Work, console: &mut Console, index: usize, bound: Bound) -> Done {
    let on_steps = matches!(work.model().properties[index].claim, Claim::Invariant(_, reads) if reads.input || reads.next);
    let base = Bound {
        steps: on_steps.into(),
        proves: false,
        ..bound
    };
    if let Some(verdict) = search(work, console, index, base, |_| None)? {
        return announce_invariant(work, console, index, verdict);
    }
    let Some(step) = work
        .checker
        .failed_induction(index)
        .map_err(|error| work.give_up(error))??
    else {
        return announce_invariant(work, console, index, Verdict::Holds);
    };
    let label = checks::label(work, console, index);
    writeln!(
        console,
        "-- cannot prove the invariant {label} is true or false : the induction fails"
    )?;
    if console.settings.is_on("counter_examples") {
        writeln!(
            console,
            "-- as demonstrated by the following induction step sequence"
        )?;
        let place = work.store(
            Content::Whole(step),
            TraceKind::InductionSequence,
            "BMC Failed Induction",
        );
        traces::print(work, console, place)?;
    }
    Ok(())
}

pub fn check_as_batch(work: &mut Work, console: &mut Console, chosen: &[usize]) -> Done {
    let bound = bound_of(console, &Arguments::default())?;
    chosen
        .iter()
        .try_for_each(|&index| match work.model().properties[index].kind {
            PropertyKind::Invariant => induce_once(work, console, index, bound),
            _ => search_linear(work, console, index, bound, false),
        })
}
