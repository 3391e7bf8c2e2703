//! WS-BPEL 2.0: each process becomes one service. Data is not modelled, so conditions are free
//! choices; a partner that is not among the processes is a willing environment.

mod control;
mod join;
mod parse;
mod process;
mod steps;
mod unfold;
mod wiring;

use encoding_rs::Encoding;
use indexmap::IndexSet;

use super::within;
use crate::syntax::{Diagnostic, Sources, Span};
use crate::wsa::composition::{Composition, Structure};
use wiring::Wiring;

const MAX_TAGS: usize = 200_000;
/// The XML parser recurses once for each open tag.
const STACK_PER_TAG: usize = 2 << 10;

/// The encoding that an XML declaration names. One that could be read as ASCII is not UTF-16.
pub fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let declaration = bytes
        .strip_prefix(b"<?xml")?
        .split(|&byte| byte == b'>')
        .next()?;
    let (_, rest) = str::from_utf8(declaration).ok()?.split_once("encoding")?;
    Encoding::for_label(rest.split(['"', '\'']).nth(1)?.as_bytes()).map(Encoding::output_encoding)
}

pub fn read(
    files: &[Span],
    sources: &Sources,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Composition, Diagnostic> {
    let mut processes: Vec<process::Process> = Vec::new();
    for &file in files {
        let process = parse::process(file, &document(file, sources)?)?;
        if let Some(first) = processes.iter().find(|other| other.name == process.name) {
            return Err(Diagnostic::error(format!(
                "there are two processes called `{}`",
                process.name
            ))
            .at(process.activities[0].span, "")
            .at(first.activities[0].span, "the first is here"));
        }
        processes.push(process);
    }
    let (mut services, mut parts, mut messages) = (Vec::new(), Vec::new(), IndexSet::new());
    for index in 0..processes.len() {
        let wiring = Wiring::new(&processes, index)?;
        services.push(unfold::service(
            &processes[index],
            &wiring,
            sources,
            &mut messages,
            warnings,
        )?);
        // Each call from another process starts a new instance.
        let once = Structure::Service(index);
        parts.push(if wiring.is_started_by_a_process {
            Structure::Loop(Box::new(once))
        } else {
            once
        });
    }
    Ok(Composition {
        services,
        messages: messages.into_iter().collect(),
        structure: Structure::Parallel(parts),
        properties: Vec::new(),
    })
}

fn document(file: Span, sources: &Sources) -> Result<roxmltree::Document<'_>, Diagnostic> {
    let text = sources.text(file);
    let tags = text.matches('<').count();
    if tags > MAX_TAGS {
        return Err(Diagnostic::error(format!(
            "{} has more than {MAX_TAGS} tags",
            sources.locate(file).file
        )));
    }
    let stack = (tags + 512) * STACK_PER_TAG;
    stacker::maybe_grow(stack, stack, || roxmltree::Document::parse(text)).map_err(|error| {
        let (row, column) = (error.pos().row as usize, error.pos().col as usize);
        let line: usize = text.split_inclusive('\n').take(row - 1).map(str::len).sum();
        let offset = line
            + text[line..]
                .chars()
                .take(column - 1)
                .map(char::len_utf8)
                .sum::<usize>();
        Diagnostic::error(format!("the XML cannot be read: {error}"))
            .at(within(file, offset..offset), "")
    })
}
