//! The words of a `.wsa` file, and a cursor over them.

use unicode_ident::is_xid_continue;

use super::within;
use crate::syntax::{Diagnostic, Span};

/// Longer symbols come before their prefixes.
const SYMBOLS: [&str; 19] = [
    "<->", "->", "!=", "..", "{", "}", "(", ")", "[", "]", ":", ";", ",", ".", "!", "?", "=", "&",
    "|",
];

/// What East Asian keyboards type for some of the symbols.
const WIDE_SYMBOLS: [(&str, &str); 10] = [
    ("→", "->"),
    ("｛", "{"),
    ("｝", "}"),
    ("（", "("),
    ("）", ")"),
    ("：", ":"),
    ("；", ";"),
    ("，", ","),
    ("！", "!"),
    ("？", "?"),
];

const MAX_NAME_BYTES: usize = 1_000;

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    /// Empty at the end of the file.
    pub text: &'a str,
    pub span: Span,
    pub is_name: bool,
    pub starts_line: bool,
}

pub struct Tokens<'a> {
    tokens: Vec<Token<'a>>,
    position: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(file: Span, text: &'a str) -> Result<Self, Diagnostic> {
        let (mut tokens, mut offset, mut starts_line) = (Vec::new(), 0, true);
        while let Some(first) = text[offset..].chars().next() {
            let rest = &text[offset..];
            if first.is_whitespace() {
                starts_line |= matches!(first, '\n' | '\r');
                offset += first.len_utf8();
                continue;
            }
            if rest.starts_with("--") {
                offset += rest.find(['\n', '\r']).unwrap_or(rest.len());
                continue;
            }
            let is_name = is_xid_continue(first);
            let name = &rest[..name_length(rest)];
            let mut spellings = SYMBOLS
                .map(|symbol| (symbol, symbol))
                .into_iter()
                .chain(WIDE_SYMBOLS);
            let symbol = || spellings.find(|(typed, _)| rest.starts_with(typed));
            let Some((typed, meant)) = is_name.then_some((name, name)).or_else(symbol) else {
                return Err(stray(
                    first,
                    within(file, offset..offset + first.len_utf8()),
                ));
            };
            let span = within(file, offset..offset + typed.len());
            if typed.len() > MAX_NAME_BYTES {
                let message = format!("this name is longer than {MAX_NAME_BYTES} bytes");
                return Err(Diagnostic::error(message).at(span, ""));
            }
            tokens.push(Token {
                text: meant,
                span,
                is_name,
                starts_line,
            });
            (offset, starts_line) = (offset + typed.len(), false);
        }
        let end = tokens.last().map_or(file.start, |last| last.span.end);
        tokens.push(Token {
            text: "",
            span: Span { start: end, end },
            is_name: false,
            starts_line: true,
        });
        Ok(Self {
            tokens,
            position: 0,
        })
    }

    pub fn ahead(&self, distance: usize) -> Token<'a> {
        self.tokens[(self.position + distance).min(self.tokens.len() - 1)]
    }

    pub fn peek(&self) -> Token<'a> {
        self.ahead(0)
    }

    pub fn take(&mut self) -> Token<'a> {
        let token = self.peek();
        self.position = (self.position + 1).min(self.tokens.len() - 1);
        token
    }

    pub fn position(&self) -> usize {
        self.position
    }

    pub fn go_to(&mut self, position: usize) {
        self.position = position;
    }

    /// The tokens taken since `position`.
    pub fn since(&self, position: usize) -> &[Token<'a>] {
        &self.tokens[position..self.position]
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.peek().text == text;
        if found {
            self.take();
        }
        found
    }

    pub fn expect(&mut self, text: &str) -> Result<(), Diagnostic> {
        if self.eat(text) {
            Ok(())
        } else {
            Err(self.expected(&format!("`{text}`")))
        }
    }

    pub fn name(&mut self, what: &str) -> Result<Token<'a>, Diagnostic> {
        if self.peek().is_name {
            Ok(self.take())
        } else {
            Err(self.expected(what))
        }
    }

    /// A name that must be on the line of the token before it.
    pub fn name_on_line(&mut self, what: &str) -> Result<Token<'a>, Diagnostic> {
        if self.peek().starts_line {
            let last = self.tokens[self.position - 1];
            return Err(
                Diagnostic::error(format!("expected {what} after `{}`", last.text))
                    .at(last.span, ""),
            );
        }
        self.name(what)
    }

    pub fn expected(&self, what: &str) -> Diagnostic {
        let found = match self.peek().text {
            "" => "the end of the file".to_owned(),
            text => format!("`{text}`"),
        };
        Diagnostic::error(format!("expected {what}, found {found}")).at(self.peek().span, "")
    }
}

/// A hyphen belongs to a name when a letter or digit follows it.
fn name_length(text: &str) -> usize {
    let joins = |at: usize| text[at + 1..].starts_with(is_xid_continue);
    let mut characters = text.char_indices();
    let end = characters.find(|&(at, c)| !(is_xid_continue(c) || c == '-' && joins(at)));
    end.map_or(text.len(), |(at, _)| at)
}

fn stray(character: char, span: Span) -> Diagnostic {
    if character == char::REPLACEMENT_CHARACTER {
        return Diagnostic::error("this is not UTF-8 text")
            .at(span, "")
            .note("save the file as UTF-8");
    }
    let error = Diagnostic::error(format!(
        "unexpected character `{}`",
        character.escape_debug()
    ))
    .at(span, "");
    if matches!(character, '#' | '/') {
        error.note("a comment starts with `--`")
    } else {
        error
    }
}
