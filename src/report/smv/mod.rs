//! A model written back as one SMV module: flat, or in bits.

mod boolean;
mod flat;
mod properties;

pub use boolean::boolean_model;
pub use flat::{flat_model, type_text};

use crate::model::Role;

fn keyword_of(role: Role) -> &'static str {
    match role {
        Role::Input => "IVAR",
        Role::Frozen => "FROZENVAR",
        Role::State => "VAR",
    }
}

/// SMV text in which a keyword is written only where the kind of section changes.
struct Module {
    text: String,
    section: &'static str,
}

impl Module {
    fn new() -> Self {
        Self {
            text: "MODULE main\n".into(),
            section: "",
        }
    }

    /// Adds a declaration or an assignment.
    fn item(&mut self, keyword: &'static str, item: impl std::fmt::Display) {
        if std::mem::replace(&mut self.section, keyword) != keyword {
            self.text += &format!("{keyword}\n");
        }
        self.text += &format!("  {item};\n");
    }

    /// Adds a constraint or a property.
    fn statement(&mut self, keyword: &str, body: impl std::fmt::Display) {
        self.section = "";
        self.text += &format!("{keyword} {body};\n");
    }
}

/// A start for made-up names that no name of the model has.
fn fresh_prefix(model: &crate::model::Model, stem: &str) -> String {
    let variables = model.variables.iter().map(|variable| &variable.name);
    let names = variables
        .chain(model.defines.iter().map(|define| &define.name))
        .chain(&model.symbols);
    let mut prefix = format!("__{stem}");
    while names.clone().any(|name| name.starts_with(&prefix)) {
        prefix.push('_');
    }
    prefix
}
