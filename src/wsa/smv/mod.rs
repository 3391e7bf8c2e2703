//! From a composition to SMV, with one `process` for each service.
//!
//! A state of the model is one configuration: the services' states, the messages in transit and
//! the progress of `compose`. Which service moves, and which of its moves it makes, are inputs.

mod channels;
mod moves;
mod names;
mod properties;
mod questions;
mod structure;
mod write;

pub use channels::Channels;
pub use moves::{Move, Translation};
pub use questions::Question;

use super::composition::{Composition, Property};
use crate::model::{Dialect, Model, PropertyKind};
use crate::syntax::Diagnostic;
use crate::wsa::composition::Logic;

/// The model, with the standard questions and the user's properties, as text that NuSMV accepts.
pub fn translate(
    composition: &Composition,
    channels: Channels,
    fair: bool,
) -> Result<String, Diagnostic> {
    let translation = Translation::new(composition, channels, true)?;
    if !composition.properties.is_empty() {
        let mut model = translation.load(fair)?;
        for property in &composition.properties {
            translation.add_property(&mut model, property)?;
        }
    }
    Ok(translation.model(fair) + &translation.specifications())
}

impl Translation<'_> {
    /// The model, with no properties yet.
    pub fn load(&self, fair: bool) -> Result<Model, Diagnostic> {
        Model::load(
            "the translation",
            self.model(fair).as_bytes(),
            Dialect::default(),
        )
        .map_err(|rejection| {
            refusal(
                "the checker refuses the translation",
                &rejection.diagnostics,
            )
        })
    }

    /// Returns the property's index in `model`.
    pub fn add_property(
        &self,
        model: &mut Model,
        property: &Property,
    ) -> Result<usize, Diagnostic> {
        add(model, property.logic, &self.formula(property)).map_err(|errors| {
            refusal(
                &format!("this {} cannot be read", property.logic.keyword()),
                &errors,
            )
            .at(property.span, "")
        })
    }
}

/// Adds a formula to the model's properties, and returns its index there.
pub fn add(model: &mut Model, logic: Logic, formula: &str) -> Result<usize, Vec<Diagnostic>> {
    let kind = match logic {
        Logic::Ctl => PropertyKind::Ctl,
        Logic::Ltl => PropertyKind::Ltl,
        Logic::Invariant => PropertyKind::Invariant,
    };
    let property = model.parse_property(kind, formula, None)?;
    model.properties.push(property);
    Ok(model.properties.len() - 1)
}

/// The causes' places are dropped: they lie in generated text, which the user has not seen.
pub fn refusal(what: &str, causes: &[Diagnostic]) -> Diagnostic {
    match causes.first() {
        Some(cause) => Diagnostic {
            notes: cause.notes.clone(),
            ..Diagnostic::error(format!("{what}: {}", cause.message))
        },
        None => Diagnostic::error(what),
    }
}

fn join(terms: impl IntoIterator<Item = String>, operator: &str, neutral: &str) -> String {
    let terms: indexmap::IndexSet<String> =
        terms.into_iter().filter(|term| term != neutral).collect();
    if terms.is_empty() {
        neutral.to_owned()
    } else {
        Vec::from_iter(terms).join(operator)
    }
}

fn all(terms: impl IntoIterator<Item = String>) -> String {
    join(
        terms.into_iter().map(|term| {
            if term.contains(" | ") {
                group(&term)
            } else {
                term
            }
        }),
        " & ",
        "TRUE",
    )
}

fn any(terms: impl IntoIterator<Item = String>) -> String {
    join(terms, " | ", "FALSE")
}

fn not(term: &str) -> String {
    format!("!{}", group(term))
}

fn group(term: &str) -> String {
    if term.contains(' ') {
        format!("({term})")
    } else {
        term.to_owned()
    }
}
