//! Choosing a current state and stepping on from it.

use std::io::Write;

use rusmv::check::{Guide, Move};
use rusmv::model::{ExprId, PropertyKind, Value};
use rusmv::report::{self, Bindings, Entry, Layout, Section, Style, TraceKind};
use rusmv::trace::Trace;

use super::arguments::{self, Arguments};
use super::console::Console;
use super::work::{Content, Work};
use super::{Done, Stop, menu, traces};

/// Descriptions of traces.
pub const PLAIN: &str = "Simulation Trace";
pub const BMC: &str = "BMC Simulation";

/// What a constraint may read besides the state.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    State,
    Inputs,
    Step,
}

pub fn guide(work: &mut Work, text: &str, scope: Scope) -> Result<Guide, Stop> {
    let parsed = work
        .checker
        .model_mut()
        .parse_property(PropertyKind::Invariant, text, None);
    let property = parsed.map_err(|diagnostics| work.refuse(&diagnostics))?;
    work.require_values(&property)?;
    let condition: ExprId = property.claim.atoms()[0];
    let reads = work.model().exprs.reads(condition);
    let mut guide = Guide::default();
    match scope {
        Scope::Step => guide.on_step = Some(condition),
        Scope::State if reads.input || reads.next => {
            return Err("a constraint on the first state cannot read inputs or next".into());
        }
        Scope::Inputs if reads.next => {
            return Err("a constraint that reads next goes after -t".into());
        }
        _ => guide.on_arrival = Some(condition),
    }
    Ok(guide)
}

fn guides(work: &mut Work, arguments: &Arguments, scope: Scope) -> Result<Vec<Guide>, Stop> {
    if let Some(seed) = arguments.number('S')? {
        work.random.seed(seed);
    }
    let plain = arguments.all('c').map(|text| (text, scope));
    let all = plain.chain(arguments.all('t').map(|text| (text, Scope::Step)));
    all.map(|(text, scope)| guide(work, text, scope)).collect()
}

fn start_trace(work: &mut Work, steps: Vec<Vec<Value>>, description: &str) -> usize {
    let trace = Trace {
        steps,
        loop_start: None,
    };
    let place = work.store(Content::Whole(trace), TraceKind::Simulation, description);
    *work.current.insert(place)
}

/// Starts a trace with the states of another, up to the one with this label.
fn branch(work: &mut Work, label: &str, description: &str) -> Result<usize, Stop> {
    let (place, range) = traces::parse_label(work, label)?;
    match &work.traces[place].content {
        _ if !label.contains('.') || range.len() != 1 => {
            Err(format!("\"{label}\" is not the label of a state, such as 1.2").into())
        }
        Content::Whole(trace) => Ok(start_trace(
            work,
            trace.steps[..range.end].to_vec(),
            description,
        )),
        Content::Partial(_) => {
            Err("that trace leaves values out. Use the \"execute_partial_traces\" command.".into())
        }
    }
}

pub fn pick_state(
    work: &mut Work,
    console: &mut Console,
    arguments: &Arguments,
    description: &str,
) -> Done {
    let place = match arguments.text('s') {
        Some(label) => branch(work, label, description)?,
        None => {
            let guides = guides(work, arguments, Scope::State)?;
            let first = match arguments.has('i') {
                true => menu::choose(work, console, None, guides, arguments.has('a'))?,
                false => work
                    .checker
                    .walker(true, &guides)
                    .pick(None, arguments.has('r').then_some(&mut work.random))?,
            };
            let first = first.ok_or("No trace: constraint and initial state are inconsistent")?;
            start_trace(work, vec![first.to], description)
        }
    };
    if arguments.has('v') {
        traces::print_from(work, console, place, 0, Layout::Changes)?;
    }
    Ok(())
}

/// The place of the current trace, and its entries.
fn current(work: &Work) -> Result<(usize, &[Vec<Value>]), Stop> {
    match work
        .current
        .map(|place| (place, &work.traces[place].content))
    {
        Some((place, Content::Whole(trace))) => Ok((place, &trace.steps)),
        _ => Err("No current state set. Use the \"pick_state\" command.".into()),
    }
}

pub fn simulate(work: &mut Work, console: &mut Console, arguments: &Arguments) -> Done {
    let (place, steps) = current(work)?;
    writeln!(
        console,
        "********  Simulation Starting From State {}.{}   ********",
        place + 1,
        steps.len()
    )?;
    extend(work, console, arguments)
}

pub fn bmc_simulate(work: &mut Work, console: &mut Console, arguments: &Arguments) -> Done {
    if work.current.is_none() {
        pick_state(work, console, &Arguments::default(), BMC)?;
    }
    extend(work, console, arguments)
}

fn extend(work: &mut Work, console: &mut Console, arguments: &Arguments) -> Done {
    let count = arguments
        .text('k')
        .or(arguments.operand())
        .map(arguments::number);
    let count = count
        .transpose()?
        .unwrap_or(console.settings.number("default_simulation_steps"));
    let guides = guides(work, arguments, Scope::Inputs)?;
    let (place, old) = current(work)?;
    let (start, mut steps) = (old.len() - 1, old[old.len() - 1..].to_vec());
    // The steps that were made stay, even if an interrupt ends the command.
    let walked = if arguments.has('i') {
        walk(&mut steps, count, |state| {
            menu::choose(
                work,
                console,
                Some(state),
                guides.clone(),
                arguments.has('a'),
            )
        })
    } else {
        let (walker, random) = (work.checker.walker(false, &guides), &mut work.random);
        walk(&mut steps, count, |state| {
            Ok(walker.pick(Some(state), arguments.has('r').then_some(random))?)
        })
    };
    let made = steps.len() - 1;
    if let Content::Whole(trace) = &mut work.traces[place].content {
        trace.steps.splice(start.., steps);
    }
    walked?;
    if made < count {
        console.note(format_args!(
            "No future state exists. Simulation stopped at step {}.",
            made + 1
        ))?;
    }
    if arguments.has('p') || arguments.has('v') {
        let layout = if arguments.has('v') {
            Layout::AllValues
        } else {
            Layout::Changes
        };
        traces::print_from(work, console, place, start.saturating_sub(1), layout)?;
    }
    Ok(())
}

fn walk(
    steps: &mut Vec<Vec<Value>>,
    count: usize,
    mut choose: impl FnMut(&[Value]) -> Result<Option<Move>, Stop>,
) -> Done {
    for last in 0..count {
        let Some(Move { from, to }) = choose(&steps[last])? else {
            break;
        };
        steps.splice(last.., [from, to]);
    }
    Ok(())
}

pub fn check_feasible(work: &mut Work, console: &mut Console, arguments: &Arguments) -> Done {
    let state = current(work)?.1.last().cloned();
    for text in arguments.all('c') {
        let guides = [guide(work, text, Scope::Step)?];
        let is_feasible = work
            .checker
            .walker(false, &guides)
            .pick(state.as_deref(), None)?
            .is_some();
        match (arguments.has('q'), is_feasible) {
            (true, _) => write!(console, "{}", u8::from(is_feasible))?,
            (false, true) => writeln!(console, "Constraint {text} is feasible")?,
            (false, false) => writeln!(console, "Constraint {text} is unfeasible")?,
        }
    }
    Ok(console.write_all(if arguments.has('q') { b"\n" } else { b"" })?)
}

pub fn goto_state(work: &mut Work, console: &mut Console, arguments: &Arguments) -> Done {
    branch(work, arguments.operand().unwrap_or_default(), PLAIN)?;
    let (place, steps) = current(work)?;
    writeln!(
        console,
        "The current state for new trace is:\n-> State {}.{} <-",
        place + 1,
        steps.len()
    )?;
    print_values(work, console, "    ")
}

pub fn print_current_state(work: &mut Work, console: &mut Console, arguments: &Arguments) -> Done {
    let (place, steps) = current(work)?;
    writeln!(console, "Current state is {}.{}", place + 1, steps.len())?;
    if arguments.has('v') {
        print_values(work, console, "")?;
    }
    Ok(())
}

fn print_values(work: &Work, console: &mut Console, indent: &str) -> Done {
    let (_, steps) = current(work)?;
    let (state, style) = (
        &steps[steps.len() - 1],
        Style {
            defines: false,
            ..console.settings.style()
        },
    );
    let values =
        Bindings::new(work.model(), &style, Section::State).at(Entry::Whole(state, state), false);
    Ok(report::write_bindings(console, indent, &values)?)
}
