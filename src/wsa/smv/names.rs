//! SMV identifiers for the users' names, which may be keywords, clash, or be in any script.

use rustc_hash::FxHashMap;

use crate::syntax::token::{Token, tokens};

/// The identifiers that the translation itself uses, beside those that start with `can_` or `do_`.
const OWN: [&str; 13] = [
    "main",
    "running",
    "state",
    "pick",
    "is_final",
    "moves",
    "message",
    "none",
    "finished",
    "stuck",
    "deadlock",
    "drained",
    "held_back",
];

/// SMV has one name space for variables, definitions and the values of enumerations.
pub struct Names {
    /// Each identifier in use, with the last suffix that was tried after it.
    taken: FxHashMap<String, usize>,
    constants: FxHashMap<String, String>,
}

impl Names {
    pub fn new() -> Self {
        Self {
            taken: OWN.into_iter().map(|name| (name.to_owned(), 1)).collect(),
            constants: FxHashMap::default(),
        }
    }

    /// An unused identifier, as like `wanted` as can be. `kind` stands in where that is not enough.
    pub fn fresh(&mut self, wanted: &str, kind: &str) -> String {
        let parts = wanted
            .split(|c: char| !c.is_ascii_alphanumeric())
            .filter(|part| !part.is_empty());
        let mut stem = parts.collect::<Vec<_>>().join("_");
        if stem.is_empty() {
            stem = format!("{kind}_1");
        } else if stem.starts_with("can_")
            || stem.starts_with("do_")
            || matches!(&*stem, "can" | "do")
            || !is_identifier(&stem)
        {
            stem = format!("{kind}_{stem}");
        }
        let mut name = stem.clone();
        while self.taken.contains_key(&name) {
            let suffix = self.taken.entry(stem.clone()).or_default();
            *suffix += 1;
            name = format!("{}_{suffix}", stem.strip_suffix("_1").unwrap_or(&stem));
        }
        self.taken.insert(name.clone(), 1);
        name
    }

    /// A value of an enumeration. Several enumerations may share it.
    pub fn constant(&mut self, wanted: &str, kind: &str) -> String {
        if !self.constants.contains_key(wanted) {
            let name = self.fresh(wanted, kind);
            self.constants.insert(wanted.to_owned(), name);
        }
        self.constants[wanted].clone()
    }
}

fn is_identifier(word: &str) -> bool {
    matches!(
        tokens(word, 0, None).collect::<Vec<_>>()[..],
        [(_, Token::Name, _)]
    )
}

/// The user's text, made safe to follow `--`.
pub fn comment(text: &str) -> String {
    text.replace(char::is_control, " ")
}
