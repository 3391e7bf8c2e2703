//! Reads a command's options as its usage line declares them.
//!
//! In a usage line, `[-v]` is a switch, `[-k steps]` takes a value, and options between bars
//! exclude one another. Anything else is an operand, and after `...` no option follows one.

use std::path::Path;
use std::str::FromStr;

use super::table::Command;

#[derive(Default)]
pub struct Arguments {
    options: Vec<(char, String)>,
    pub operands: Vec<String>,
}

/// The options of each group in brackets, and whether each takes a value.
fn declared(usage: &str) -> Vec<Vec<(char, bool)>> {
    let option = |text: &str| {
        let text = text.trim().strip_prefix('-')?;
        Some((text.chars().next()?, text.contains(' ')))
    };
    let groups = usage
        .split(['[', ']'])
        .filter(|group| !group.trim().is_empty());
    groups
        .map(|group| group.split('|').filter_map(option).collect())
        .collect()
}

impl Arguments {
    /// Gives nothing if `-h` asks for help.
    pub fn parse(command: &Command, words: Vec<String>) -> Result<Option<Self>, String> {
        let fault = |what: String| format!("{what}\nusage: {} {}", command.name, command.usage);
        let (groups, is_open) = (declared(command.usage), command.usage.contains("..."));
        let (mut parsed, mut words) = (Self::default(), words.into_iter());
        while let Some(word) = words.next() {
            let are_options_over = is_open && !parsed.operands.is_empty();
            let Some(cluster) = word
                .strip_prefix('-')
                .filter(|rest| !rest.is_empty() && !are_options_over)
            else {
                parsed.operands.push(word);
                continue;
            };
            let mut letters = cluster.chars();
            while let Some(letter) = letters.next() {
                let value = match groups.iter().flatten().find(|option| option.0 == letter) {
                    None if letter == 'h' => return Ok(None),
                    None => {
                        return Err(fault(format!(
                            "{} has no option -{letter} in rusmv",
                            command.name
                        )));
                    }
                    Some((_, false)) => String::new(),
                    Some(_) if !letters.as_str().is_empty() => letters.by_ref().collect(),
                    Some(_) => words
                        .next()
                        .ok_or_else(|| fault(format!("-{letter} needs a value")))?,
                };
                parsed.options.push((letter, value));
            }
        }
        for group in &groups {
            let mut given = group.iter().filter(|option| parsed.has(option.0));
            if let (Some((first, _)), Some((second, _))) = (given.next(), given.next()) {
                return Err(fault(format!("-{first} and -{second} exclude each other")));
            }
        }
        let most = groups.iter().filter(|group| group.is_empty()).count();
        match parsed.operands.get(most) {
            Some(extra) if !is_open => Err(fault(format!("unexpected argument \"{extra}\""))),
            _ => Ok(Some(parsed)),
        }
    }

    pub fn has(&self, letter: char) -> bool {
        self.text(letter).is_some()
    }

    pub fn all(&self, letter: char) -> impl Iterator<Item = &str> {
        let given = self.options.iter().filter(move |option| option.0 == letter);
        given.map(|option| &*option.1)
    }

    pub fn text(&self, letter: char) -> Option<&str> {
        self.all(letter).last()
    }

    pub fn path(&self, letter: char) -> Option<&Path> {
        self.text(letter).map(Path::new)
    }

    pub fn number<T: FromStr>(&self, letter: char) -> Result<Option<T>, String> {
        self.text(letter).map(number).transpose()
    }

    pub fn operand(&self) -> Option<&str> {
        self.operands.first().map(String::as_str)
    }
}

pub fn number<T: FromStr>(text: &str) -> Result<T, String> {
    (text.parse().ok())
        .ok_or_else(|| format!("\"{text}\" is not a whole number, or is out of range"))
}
