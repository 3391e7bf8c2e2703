//! Join conditions: the boolean part of XPath, over an activity's incoming links.

use crate::wsa::read::MAX_NESTING;

pub enum Join {
    Constant(bool),
    Link(usize),
    Not(Box<Join>),
    All(Vec<Join>),
    Any(Vec<Join>),
}

impl Join {
    /// `None` unless the text is made of `$link`, `and`, `or`, `not()`, `true()` and `false()`.
    pub fn parse(text: &str, link: &dyn Fn(&str) -> Option<usize>) -> Option<Self> {
        let spaced = text.replace('(', " ( ").replace(')', " ) ");
        let words: Vec<&str> = spaced.split_whitespace().collect();
        let mut parser = Parser {
            words: &words,
            link,
        };
        parser.any(0).filter(|_| parser.words.is_empty())
    }

    pub fn holds(&self, link: &dyn Fn(usize) -> bool) -> bool {
        match self {
            Self::Constant(value) => *value,
            Self::Link(index) => link(*index),
            Self::Not(inner) => !inner.holds(link),
            Self::All(parts) => parts.iter().all(|part| part.holds(link)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(link)),
        }
    }
}

struct Parser<'a> {
    words: &'a [&'a str],
    link: &'a dyn Fn(&str) -> Option<usize>,
}

impl Parser<'_> {
    fn eat(&mut self, words: &[&str]) -> bool {
        let found = self.words.starts_with(words);
        if found {
            self.words = &self.words[words.len()..];
        }
        found
    }

    fn any(&mut self, depth: usize) -> Option<Join> {
        let mut alternatives = Vec::new();
        while alternatives.is_empty() || self.eat(&["or"]) {
            let mut parts = Vec::new();
            while parts.is_empty() || self.eat(&["and"]) {
                parts.push(self.operand(depth)?);
            }
            alternatives.push(Join::All(parts));
        }
        Some(Join::Any(alternatives))
    }

    fn operand(&mut self, depth: usize) -> Option<Join> {
        for (word, value) in [("true", true), ("false", false)] {
            if self.eat(&[word, "(", ")"]) {
                return Some(Join::Constant(value));
            }
        }
        let negated = self.eat(&["not", "("]);
        if depth < MAX_NESTING && (negated || self.eat(&["("])) {
            let inner = self.any(depth + 1).filter(|_| self.eat(&[")"]))?;
            return Some(if negated {
                Join::Not(Box::new(inner))
            } else {
                inner
            });
        }
        let word = self.words.split_off_first()?;
        (self.link)(word.strip_prefix('$')?).map(Join::Link)
    }
}
