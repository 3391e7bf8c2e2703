//! Lists the positions of a game from which the mover can still take the last match, and plays
//! one game at random: `cargo run --example winning_positions`.

use std::error::Error;
use std::io::{self, Write};

use rusmv::{Checker, Options, Value};

const GAME: &str = "
    MODULE main
    IVAR take : 2..3;
    VAR matches : 0..9; mine : boolean;
    ASSIGN
      init(matches) := 9; next(matches) := matches < take ? matches : matches - take;
      init(mine) := TRUE; next(mine) := matches < take ? mine : !mine;";

fn main() -> Result<(), Box<dyn Error>> {
    let mut checker = Checker::load("game.smv", GAME, Options::default())?;
    let states = checker.states_where("mine & EF (matches = 0 & !mine)", 20)?;
    let game = checker.simulate(4, 7)?;

    let (model, mut out) = (checker.model(), io::stdout().lock());
    let matches = model.find_variable("matches").ok_or("no such variable")?;
    let piles = |states: &[Vec<Value>]| -> Vec<String> {
        states
            .iter()
            .map(|state| model.show(&state[matches.index()]))
            .collect()
    };
    writeln!(
        out,
        "{} positions: {}",
        states.count,
        piles(&states.listed).join(" ")
    )?;
    writeln!(out, "one game: {}", piles(&game.steps).join(" "))?;
    Ok(())
}
