//! Reports on the state machine: its reachable states, fair states and deadlocks.

use std::io::Write;
use std::time::{Duration, Instant};

use rusmv::check::{StateSet, States};
use rusmv::model::{Claim, PropertyKind};
use rusmv::report::{self, Bindings, Entry, Section, Style};

use super::arguments::Arguments;
use super::console::Console;
use super::work::Work;
use super::{Done, checks};

const RULE: &str = "######################################################################";
/// More states than this are counted and not listed.
const MOST_LISTED: usize = 1 << 16;

pub fn check_fsm(work: &mut Work, console: &mut Console, arguments: &Arguments) -> Done {
    let totality = work.checker.totality()?;
    checks::into_file(console, arguments, |console| {
        Ok(report::write_totality(console, work.model(), &totality)?)
    })
}

/// The search does not go by steps, so `-k` does not stop it.
pub fn compute_reachable(work: &mut Work, console: &mut Console, arguments: &Arguments) -> Done {
    let time = arguments
        .number::<u32>('t')?
        .map(|seconds| Duration::from_secs(seconds.into()));
    let (own, given) = (
        time.map(|time| Instant::now() + time),
        work.checker.options_mut().deadline,
    );
    work.checker.options_mut().deadline = own.into_iter().chain(given).min();
    let reachable = work.checker.reachable();
    work.checker.options_mut().deadline = given;
    if reachable.is_err() && own.is_some_and(|own| own <= Instant::now()) {
        return console.note("The computation of reachable states has not been completed yet.");
    }
    console.note(format_args!(
        "The computation of reachable states has been completed.\nThe diameter of the FSM is {}.",
        reachable?.diameter
    ))
}

pub fn print_reachable(work: &mut Work, console: &mut Console, arguments: &Arguments) -> Done {
    let reachable = work.checker.reachable()?;
    let most = if reachable.states > MOST_LISTED.into() {
        0
    } else {
        MOST_LISTED
    };
    let states = arguments
        .has('v')
        .then(|| work.checker.states(&StateSet::Reachable, most));
    let states = states.transpose()?;
    console.divert(arguments.path('o'), |console| {
        writeln!(console, "{RULE}")?;
        report::write_reachable(console, &reachable)?;
        states.map_or(Ok(()), |states| {
            list(work, console, &states, arguments.has('d'))
        })?;
        Ok(writeln!(console, "{RULE}")?)
    })
}

pub fn print_fair(work: &mut Work, console: &mut Console, arguments: &Arguments) -> Done {
    let parsed = (arguments.text('p')).map(|text| {
        work.checker
            .model_mut()
            .parse_property(PropertyKind::Ctl, text, None)
    });
    let property = parsed
        .transpose()
        .map_err(|diagnostics| work.refuse(&diagnostics))?;
    let set = match property
        .as_ref()
        .map(|property| (property, &property.claim))
    {
        Some((property, Claim::Ctl(formula))) => {
            work.require_values(property)?;
            StateSet::Satisfying(formula)
        }
        _ => StateSet::Fair,
    };
    let states = work
        .checker
        .states(&set, if arguments.has('v') { MOST_LISTED } else { 0 })?;
    let [count, out_of] = [&states.count, &work.checker.declared_states()].map(report::count);
    writeln!(console, "{RULE}\nfair states: {count} out of {out_of}")?;
    if arguments.has('v') {
        list(work, console, &states, false)?;
    }
    Ok(writeln!(console, "{RULE}")?)
}

fn list(work: &Work, console: &mut Console, states: &States, defines: bool) -> Done {
    if states.count > MOST_LISTED.into() {
        return Ok(writeln!(
            console,
            "warning: the states are more than 2^16. I'll not print them out."
        )?);
    }
    let style = Style {
        defines,
        ..console.settings.style()
    };
    let mut bindings = Bindings::new(work.model(), &style, Section::State);
    for (state, number) in states.listed.iter().zip(1..) {
        writeln!(console, "  ------- State {number:4} ------")?;
        report::write_bindings(
            console,
            "  ",
            &bindings.at(Entry::Whole(state, state), false),
        )?;
    }
    Ok(writeln!(console, "  -------------------------")?)
}

pub fn print_statistics(work: &mut Work, console: &mut Console, _: &Arguments) -> Done {
    Ok(writeln!(console, "{}", work.checker.statistics())?)
}
