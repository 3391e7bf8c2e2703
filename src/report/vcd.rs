//! Counterexamples as a value change dump (IEEE 1364, section 18), for waveform viewers.
//!
//! Each counterexample is a scope, and all start at time 0. Symbols use the `string` type that
//! GTKWave added to the format.

use std::borrow::Cow;
use std::io::{self, Write};

use indexmap::IndexMap;

use super::document::{Counterexample, Datum, Document, Type};
use crate::model::{WordType, WordValue};

/// Scopes nest no deeper; the rest of a name keeps its dots.
const DEEPEST: usize = 64;

struct Signal<'a> {
    code: String,
    /// No width stands for a string.
    width: Option<u32>,
    values: Cow<'a, [Datum]>,
}

#[derive(Default)]
struct Scope {
    declarations: String,
    inner: IndexMap<String, Scope>,
}

#[derive(Default)]
struct Dump<'a> {
    top: Scope,
    signals: Vec<Signal<'a>>,
}

pub fn write_vcd(out: &mut impl Write, document: &Document) -> io::Result<()> {
    let mut dump = Dump::default();
    for model in &document.models {
        for property in &model.properties {
            let Some(trace) = &property.trace else {
                continue;
            };
            let name = property.name.clone();
            let name = name.unwrap_or_else(|| format!("property_{}", property.index));
            let file = (document.models.len() > 1).then_some(&*model.file);
            dump.add_trace(&Vec::from_iter(file.into_iter().chain([&*name])), trace);
        }
    }
    writeln!(out, "$version rusmv {} $end", env!("CARGO_PKG_VERSION"))?;
    writeln!(out, "$timescale 1 ns $end")?;
    dump.top.write(out)?;
    writeln!(out, "$enddefinitions $end")?;
    dump.write_changes(out)
}

impl<'a> Dump<'a> {
    fn add_trace(&mut self, scope: &[&str], trace: &'a Counterexample) {
        let mut mark = |name, test: &dyn Fn(usize) -> bool| {
            let values = (0..trace.length).map(|step| Datum::Truth(test(step)));
            self.add(&[scope, &[name]].concat(), Type::Boolean, values.collect());
        };
        // The model's own names that start with `__` are hidden, so these cannot clash.
        if let Some(start) = trace.loop_start {
            mark("__in_loop", &|step| step >= start);
        }
        if let Some(failing) = trace.failing_step {
            mark("__fails", &|step| step == failing);
        }
        for column in &trace.variables {
            let path = [scope, &parts_of(&column.name)].concat();
            self.add(&path, column.ty, column.values[..].into());
        }
    }

    fn add(&mut self, path: &[&str], ty: Type, values: Cow<'a, [Datum]>) {
        let (kind, width) = match ty {
            Type::Boolean => ("wire", Some(1)),
            Type::Word { width, .. } => ("wire", Some(width)),
            Type::Integer => ("integer", Some(integer_width(&values))),
            Type::Enum | Type::Set => ("string", None),
        };
        let (name, outer) = path.split_last().expect("a name has a part");
        let scope = outer.iter().fold(&mut self.top, |scope, part| {
            scope.inner.entry(identifier(part)).or_default()
        });
        let (code, name) = (code(self.signals.len()), identifier(name));
        scope.declarations += &format!("$var {kind} {} {code} {name} $end\n", width.unwrap_or(1));
        self.signals.push(Signal {
            code,
            width,
            values,
        });
    }

    fn write_changes(mut self, out: &mut impl Write) -> io::Result<()> {
        for step in 0.. {
            writeln!(out, "#{step}")?;
            if self
                .signals
                .iter()
                .all(|signal| signal.values.len() <= step)
            {
                break;
            }
            for signal in &self.signals {
                let value = signal.values.get(step).unwrap_or(&Datum::Absent);
                if step == 0 || *value != signal.values[step - 1] {
                    writeln!(out, "{}{}", encode(value, signal.width), signal.code)?;
                }
            }
            self.signals.retain(|signal| signal.values.len() > step);
        }
        Ok(())
    }
}

impl Scope {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        out.write_all(self.declarations.as_bytes())?;
        for (name, scope) in &self.inner {
            writeln!(out, "$scope module {name} $end")?;
            scope.write(out)?;
            writeln!(out, "$upscope $end")?;
        }
        Ok(())
    }
}

/// Splits a name at the dots that lie outside quotes.
fn parts_of(name: &str) -> Vec<&str> {
    let mut is_quoted = false;
    let ends_part = |character| {
        is_quoted ^= character == '"';
        character == '.' && !is_quoted
    };
    name.splitn(DEEPEST, ends_part).collect()
}

fn integer_width(values: &[Datum]) -> u32 {
    let numbers = values.iter().filter_map(Datum::to_integer);
    let widest = numbers.map(|number| number.bits() as u32 + 1).max();
    widest.unwrap_or(1).next_multiple_of(32)
}

/// Letters alone, so that no code looks like a keyword or a time.
fn code(mut number: usize) -> String {
    let mut code = String::new();
    loop {
        code.push(char::from(b'A' + (number % 26) as u8));
        number /= 26;
        if number == 0 {
            return code;
        }
    }
}

/// A name that Verilog would not take as it is becomes an escaped identifier.
fn identifier(name: &str) -> String {
    let is_plain = name.starts_with(|first: char| !first.is_ascii_digit())
        && (name.bytes()).all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    match is_plain {
        true => name.into(),
        false => format!("\\{}", token(name)),
    }
}

/// Percent-encodes what would end a token, start a keyword or an escape, or is not ASCII.
fn token(text: &str) -> String {
    let encode = |byte: u8| match byte.is_ascii_graphic() && !b"$%\\".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    text.bytes().map(encode).collect()
}

/// A value, as it stands before the code of its signal.
fn encode(value: &Datum, width: Option<u32>) -> String {
    let Some(width) = width else {
        return match value {
            Datum::Absent => "s? ".into(),
            _ => format!("s{} ", token(&value.to_string().replace(", ", ","))),
        };
    };
    let signed = false;
    let digits = match (value, value.to_integer()) {
        (Datum::Truth(truth), _) => u8::from(*truth).to_string(),
        (_, Some(number)) => {
            (WordValue::wrapping(WordType { signed, width }, &number).bits).to_str_radix(2)
        }
        _ => "x".into(),
    };
    match width {
        1 => digits,
        _ => format!("b{digits} "),
    }
}
