//! Interactive simulation: the user chooses among the possible moves.

use std::io::Write;

use rusmv::check::{Guide, Move};
use rusmv::model::{Role, Value};
use rusmv::report::{self, Bindings, Entry, Section};

use super::console::Console;
use super::simulation::{self, Scope};
use super::work::Work;
use super::{Done, Stop};

/// How many ways into each state are shown, on average, before constraints are asked for.
const MOVES_PER_STATE: usize = 16;

/// A move from `state`, or into an initial state. Gives nothing if there is none.
pub fn choose(
    work: &mut Work,
    console: &mut Console,
    state: Option<&[Value]>,
    mut guides: Vec<Guide>,
    shows_all: bool,
) -> Result<Option<Move>, Stop> {
    let (most, given) = (console.settings.number("shown_states").max(1), guides.len());
    let most_moves = most.saturating_mul(MOVES_PER_STATE);
    let mut moves = loop {
        let walker = work.checker.walker(state.is_none(), &guides);
        let moves = walker.moves(state, most_moves.saturating_add(1))?;
        match moves.chunk_by(|a, b| a.to == b.to).count() {
            0 if guides.len() == given => return Ok(None),
            0 => {
                writeln!(console, "No state meets that constraint, so it is dropped.")?;
                guides.pop();
            }
            states if states <= most && moves.len() <= most_moves => break moves,
            _ => {}
        }
        writeln!(
            console,
            "Too many future states to visualize. Please specify further constraints: "
        )?;
        let scope = if state.is_some() {
            Scope::Inputs
        } else {
            Scope::State
        };
        let text = answer(console, "> ")?;
        match simulation::guide(work, &text, scope) {
            Ok(guide) => guides.push(guide),
            Err(Stop::Message(fault)) => console.note(format_args!("error: {fault}"))?,
            Err(Stop::Failed) => {}
            Err(stop) => return Err(stop),
        }
    };
    list(work, console, &moves, state.is_some(), shows_all)?;
    let chosen = pick_number(console, moves.len())?;
    writeln!(console, "\nChosen state is: {chosen}")?;
    Ok(Some(moves.swap_remove(chosen)))
}

fn answer(console: &mut Console, prompt: &str) -> Result<String, Stop> {
    console
        .ask(prompt)?
        .ok_or_else(|| "the input ended before a state was chosen".into())
}

fn pick_number(console: &mut Console, count: usize) -> Result<usize, Stop> {
    if count == 1 {
        return answer(
            console,
            "There's only one available state. Press Return to Proceed.",
        )
        .map(|_| 0);
    }
    loop {
        let typed = answer(
            console,
            &format!("Choose a state from the above (0-{}): ", count - 1),
        )?;
        if let Some(number) = typed.trim().parse().ok().filter(|number| *number < count) {
            return Ok(number);
        }
    }
}

/// Unless it `shows_all`, a state lists only what differs from the one above it.
fn list(
    work: &Work,
    console: &mut Console,
    moves: &[Move],
    is_step: bool,
    shows_all: bool,
) -> Done {
    let (model, style) = (work.model(), console.settings.style());
    let has_inputs = is_step
        && model
            .variables
            .iter()
            .any(|variable| variable.role == Role::Input);
    let [mut state, mut inputs] =
        [Section::State, Section::Input].map(|section| Bindings::new(model, &style, section));
    writeln!(
        console,
        "\n***************  AVAILABLE STATES  *************"
    )?;
    for (number, Move { from, to }) in moves.iter().enumerate() {
        let heading = format!("{number}) -------------------------");
        if number == 0 || moves[number - 1].to != *to {
            writeln!(console, "\n  ================= State =================")?;
            if !has_inputs {
                writeln!(console, "  {heading}")?;
            }
            report::write_bindings(console, "  ", &state.at(Entry::Whole(to, to), !shows_all))?;
            if has_inputs {
                write!(console, "\n    This state is reachable through:")?;
            }
        }
        if has_inputs {
            writeln!(console, "\n    {heading}")?;
            report::write_bindings(console, "    ", &inputs.at(Entry::Whole(from, to), false))?;
        }
    }
    Ok(writeln!(console)?)
}
