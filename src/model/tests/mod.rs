//! The front end, from text to the flat model or to messages.

mod lowering;
mod model_errors;
mod results;
mod sizes;
mod syntax_errors;

use expect_test::Expect;

use super::{Dialect, Model, Rejection};
use crate::syntax::{Diagnostic, Sources};

fn try_load(body: &str) -> Result<Model, Rejection> {
    let lines: Vec<&str> = body.lines().map(str::trim).collect();
    let text = format!("MODULE main\n{}\n", lines.join("\n"));
    Model::load("m.smv", text.as_bytes(), Dialect::default())
}

fn render(sources: &Sources, diagnostics: &[Diagnostic]) -> String {
    let drawn: String = diagnostics
        .iter()
        .map(|diagnostic| diagnostic.render(sources, false))
        .collect();
    let lines = drawn
        .lines()
        .map(str::trim_end)
        .filter(|line| !matches!(line.trim(), "" | "│"));
    lines.flat_map(|line| [line, "\n"]).collect()
}

fn load(body: &str) -> Model {
    try_load(body).unwrap_or_else(|rejection| {
        panic!("{}", render(&rejection.sources, &rejection.diagnostics))
    })
}

fn check_messages(body: &str, expected: Expect) {
    expected.assert_eq(&match try_load(body) {
        Ok(model) => render(&model.sources, &model.warnings),
        Err(rejection) => render(&rejection.sources, &rejection.diagnostics),
    });
}
