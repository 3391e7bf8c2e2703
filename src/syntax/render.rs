//! Draws a diagnostic with excerpts of the source.

use std::ops::Range;

use codespan_reporting::diagnostic::{self as report, Label, LabelStyle};
use codespan_reporting::files::{Error, Files};
use codespan_reporting::term::{self, termcolor::Buffer};

use super::{Diagnostic, Severity, Sources, Span};

/// Generated models have lines of megabytes, which are named but not drawn.
const LONGEST_LINE_DRAWN: usize = 400;
const LONGEST_QUOTE: usize = 60;

impl Diagnostic {
    /// The text for a terminal, which ends in an empty line.
    pub fn render(&self, sources: &Sources, colour: bool) -> String {
        let severity = match self.severity {
            Severity::Error => report::Severity::Error,
            Severity::Warning => report::Severity::Warning,
        };
        let mut drawn = report::Diagnostic::new(severity).with_message(&self.message);
        for (position, (span, remark)) in self.labels.iter().enumerate() {
            let source = &sources.texts[sources.index_of(*span)];
            let file = (sources.index_of(*span), sources.locate(*span).file);
            let range = (span.start - source.start) as usize..(span.end - source.start) as usize;
            let fits = |offset| {
                let line = sources.line_range(file, source.line_index(offset));
                line.is_ok_and(|line| line.len() <= LONGEST_LINE_DRAWN)
            };
            if fits(range.start) && fits(range.end) {
                let style = match position {
                    0 => LabelStyle::Primary,
                    _ => LabelStyle::Secondary,
                };
                let label = Label::new(style, file, range).with_message(remark);
                drawn.labels.push(label);
            } else {
                drawn.notes.push(undrawn(sources, *span, remark));
            }
        }
        drawn.notes.extend(self.notes.iter().cloned());
        let mut buffer = match colour {
            true => Buffer::ansi(),
            false => Buffer::no_color(),
        };
        term::emit_to_write_style(&mut buffer, &term::Config::default(), sources, &drawn)
            .expect("spans lie within their sources");
        String::from_utf8_lossy(buffer.as_slice()).into_owned()
    }
}

fn undrawn(sources: &Sources, span: Span, remark: &str) -> String {
    let place = sources.locate(span);
    let text = sources.text(span);
    let quote = &text[..text.floor_char_boundary(LONGEST_QUOTE)];
    let more = if quote.len() < text.len() { "..." } else { "" };
    let (file, line, column) = (place.file, place.line, place.column);
    let note = format!("{file}:{line}:{column}: `{quote}{more}` {remark}");
    note.trim_end().to_owned()
}

impl<'a> Files<'a> for Sources {
    /// A text, and the file that some of its lines came from.
    type FileId = (usize, &'a str);
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, (_, name): Self::FileId) -> Result<&'a str, Error> {
        Ok(name)
    }

    fn source(&'a self, (file, _): Self::FileId) -> Result<&'a str, Error> {
        Ok(&self.texts[file].text)
    }

    fn line_index(&'a self, (file, _): Self::FileId, offset: usize) -> Result<usize, Error> {
        Ok(self.texts[file].line_index(offset))
    }

    fn line_number(&'a self, (file, _): Self::FileId, line: usize) -> Result<usize, Error> {
        Ok(self.texts[file].origin(line).1)
    }

    fn line_range(&'a self, (file, _): Self::FileId, line: usize) -> Result<Range<usize>, Error> {
        let source = &self.texts[file];
        let starts = source.line_starts();
        let start = |line: usize| starts.get(line).copied().unwrap_or(source.text.len());
        Ok(start(line)..start(line + 1))
    }
}
