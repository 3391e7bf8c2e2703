//! The texts that a model was read from, and places in them.

use std::sync::OnceLock;

/// A range of bytes. Offsets run on from one text of [`Sources`] to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span {
            start: self.start,
            end: last.end,
        }
    }
}

/// Lines and columns count from 1, columns in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location<'a> {
    pub file: &'a str,
    pub line: usize,
    pub column: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Source {
    pub name: String,
    pub text: String,
    pub start: u32,
    line_starts: OnceLock<Vec<usize>>,
}

impl Source {
    pub fn line_starts(&self) -> &[usize] {
        self.line_starts
            .get_or_init(|| codespan_reporting::files::line_starts(&self.text).collect())
    }

    /// The line, from 0, that holds the byte at `offset` of this text.
    pub fn line_index(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset) - 1
    }
}

/// The model file, and each formula that was added to the model later.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    pub(super) texts: Vec<Source>,
}

impl Sources {
    /// Keeps a text, and returns the span of all of it.
    pub fn add(&mut self, name: &str, text: String) -> Span {
        // One byte lies between two texts, so that the end of each has an offset of its own.
        let start = self
            .texts
            .last()
            .map_or(0, |last| last.start + last.text.len() as u32 + 1);
        let end = start + text.len() as u32;
        self.texts.push(Source {
            name: name.to_owned(),
            text,
            start,
            line_starts: OnceLock::new(),
        });
        Span { start, end }
    }

    pub(super) fn index_of(&self, span: Span) -> usize {
        self.texts.partition_point(|text| text.start <= span.start) - 1
    }

    pub fn text(&self, span: Span) -> &str {
        let source = &self.texts[self.index_of(span)];
        &source.text[(span.start - source.start) as usize..(span.end - source.start) as usize]
    }

    pub fn locate(&self, span: Span) -> Location<'_> {
        let source = &self.texts[self.index_of(span)];
        let offset = (span.start - source.start) as usize;
        let line = source.line_index(offset);
        let before = &source.text[source.line_starts()[line]..offset];
        Location {
            file: &source.name,
            line: line + 1,
            column: before.chars().count() + 1,
        }
    }
}
