//! Prints a formula back, to the letter as NuSMV does.
//!
//! Each node is printed against the rank of its context, and is wrapped in parentheses when its
//! own rank is no higher.

use std::fmt::{self, Write};

use super::module::{Extreme, Statement};
use super::tree::{Function, Operator, Tense, Term, TermId, Tree};
use super::with_stack;
use crate::formula::{Mode, Window};

/// `abs`, `min` and `max` print their operands more than once, so nesting them doubles the text.
pub const LONGEST_ECHO: usize = 1 << 26;

const RANGE: u8 = 3;
const TEMPORAL: u8 = 8;
const COMPARISON: u8 = 9;
const UNARY: u8 = 17;
const POSTFIX: u8 = 18;

impl Operator {
    pub fn sign(self) -> &'static str {
        self.sign_and_rank().0
    }

    fn sign_and_rank(self) -> (&'static str, u8) {
        match self {
            Self::Implies => ("->", 4),
            Self::Iff => ("<->", 4),
            Self::Xor => ("xor", 4),
            Self::Xnor => ("xnor", 4),
            Self::Or => ("|", 5),
            Self::And => ("&", 6),
            Self::Equal => ("=", COMPARISON),
            Self::NotEqual => ("!=", COMPARISON),
            Self::Less => ("<", COMPARISON),
            Self::AtMost => ("<=", COMPARISON),
            Self::Greater => (">", COMPARISON),
            Self::AtLeast => (">=", COMPARISON),
            Self::In => ("in", 10),
            Self::Union => ("union", 11),
            Self::ShiftLeft => ("<<", 12),
            Self::ShiftRight => (">>", 12),
            Self::Add => ("+", 13),
            Self::Subtract => ("-", 13),
            Self::Modulo => ("mod", 14),
            Self::Multiply => ("*", 15),
            Self::Divide => ("/", 15),
            Self::Concatenate => ("::", 16),
        }
    }
}

impl Tree {
    /// The text of a property, unless it is longer than [`LONGEST_ECHO`].
    pub fn echo(&self, statement: Statement) -> Option<String> {
        let mut out = Bounded(String::new());
        let shown = |id, context| self.shown(id, context);
        match statement {
            Statement::Ctl(id)
            | Statement::Ltl(id)
            | Statement::Psl(id)
            | Statement::Invariant(id) => {
                write!(out, "{}", shown(id, 0))
            }
            Statement::Compute(extreme, from, to) => {
                let name = if extreme == Extreme::Min {
                    "MIN"
                } else {
                    "MAX"
                };
                let (from, to) = (shown(from, TEMPORAL), shown(to, TEMPORAL));
                write!(out, "{name} [ {from} , {to} ] ")
            }
        }
        .ok()?;
        Some(out.0)
    }

    /// The text of a name with dots and indices.
    pub fn path(&self, id: TermId) -> String {
        self.echo(Statement::Invariant(id)).unwrap_or_default()
    }

    pub(super) fn shown(&self, id: TermId, context: u8) -> impl fmt::Display {
        fmt::from_fn(move |out| with_stack(|| self.write(out, id, context)))
    }

    fn write(&self, out: &mut fmt::Formatter, id: TermId, context: u8) -> fmt::Result {
        let is_wrapped = match self[id] {
            Term::Binary(operator, ..) => {
                let rank = operator.sign_and_rank().1;
                rank < TEMPORAL || rank <= context
            }
            Term::Range(..) => RANGE <= context,
            Term::Integer(number) => number < 0 && UNARY <= context,
            Term::Not(_) | Term::Negate(_) => UNARY <= context,
            Term::Temporal(Mode::Future | Mode::Past, _, Some(_), _) => false,
            Term::Temporal(..) => TEMPORAL <= context,
            Term::Until(mode, ..) => matches!(mode, Mode::Future | Mode::Past),
            _ => false,
        };
        if !is_wrapped {
            return self.write_bare(out, id, context);
        }
        out.write_char('(')?;
        self.write_bare(out, id, context)?;
        out.write_char(')')
    }

    fn write_bare(&self, out: &mut fmt::Formatter, id: TermId, context: u8) -> fmt::Result {
        let free = |id| self.shown(id, 0);
        match self[id] {
            Term::Bool(truth) => out.write_str(if truth { "TRUE" } else { "FALSE" }),
            Term::Integer(number) => write!(out, "{number}"),
            Term::Word(index) => write!(out, "{}", self.word(index)),
            Term::Name(name) => out.write_str(&self[name]),
            Term::This => out.write_str("self"),
            Term::Member(base, name) => write!(out, "{}.{}", free(base), &self[name]),
            Term::Index(base, index) => write!(out, "{}[{}]", free(base), free(index)),
            Term::Bits(word, high, low) => {
                let word = self.shown(word, POSTFIX);
                write!(out, "{word}[{} : {}]", free(high), free(low))
            }
            Term::Range(low, high) => write!(out, "{low} .. {high}"),
            Term::Not(a) => write!(out, "!{}", self.shown(a, UNARY)),
            Term::Negate(a) => {
                let is_negative =
                    matches!(self[a], Term::Word(index) if self.word(index).is_negative());
                let gap = if is_negative { " " } else { "" };
                write!(out, "-{gap}{}", self.shown(a, UNARY))
            }
            Term::Binary(operator, a, b) => {
                let (sign, rank) = operator.sign_and_rank();
                write!(
                    out,
                    "{} {sign} {}",
                    self.shown(a, rank),
                    self.shown(b, rank)
                )
            }
            Term::Conditional(c, a, b) => {
                write!(out, " ({} ? {} : {}) ", free(c), free(a), free(b))
            }
            Term::Case(list) => {
                out.write_str("case\n")?;
                for branch in self[list].chunks(2) {
                    writeln!(out, "{} : {};", free(branch[0]), free(branch[1]))?;
                }
                out.write_str("esac")
            }
            Term::Call(function, list) => self.write_call(out, function, &self[list]),
            Term::Psl(index) => self.write_psl(out, self.psl(index), context),
            Term::Array(list) => write!(out, "[{}]", self.commas(&self[list])),
            Term::Temporal(mode, tense, window, a) => {
                self.write_prefix(out, mode, tense, window, a)
            }
            Term::Until(mode, window, a, b) => self.write_until(out, mode, window, a, b),
        }
    }

    fn commas(&self, terms: &[TermId]) -> impl fmt::Display {
        fmt::from_fn(move |out| {
            terms.iter().enumerate().try_for_each(|(position, &term)| {
                let comma = if position == 0 { "" } else { ", " };
                write!(out, "{comma}{}", self.shown(term, 0))
            })
        })
    }

    fn write_call(
        &self,
        out: &mut fmt::Formatter,
        function: Function,
        arguments: &[TermId],
    ) -> fmt::Result {
        let free = |id| self.shown(id, 0);
        let compared = |id| self.shown(id, COMPARISON);
        match (function, arguments) {
            (Function::Abs, &[a]) => {
                let negated = self.shown(a, UNARY);
                write!(out, " ({} >= 0 ? {} : -{negated}) ", compared(a), free(a))
            }
            (Function::Min | Function::Max, &[a, b]) => {
                let (then, otherwise) = if function == Function::Min {
                    (a, b)
                } else {
                    (b, a)
                };
                write!(out, " ({} < {} ? ", compared(a), compared(b))?;
                write!(out, "{} : {}) ", free(then), free(otherwise))
            }
            (Function::Extend, &[a, b]) => write!(out, "extend({} , {})", free(a), free(b)),
            _ => write!(out, "{}({})", function.name(), self.commas(arguments)),
        }
    }

    fn write_prefix(
        &self,
        out: &mut fmt::Formatter,
        mode: Mode,
        tense: Tense,
        window: Option<Window>,
        operand: TermId,
    ) -> fmt::Result {
        let letters = if mode == Mode::Past { b"YZOH" } else { b"XXFG" };
        let letter = char::from(letters[tense as usize]);
        let ranked = self.shown(operand, TEMPORAL);
        match (quantifier(mode), window) {
            (Some(path), None) => write!(out, "{path}{letter} {ranked}"),
            (Some(path), Some(Window { first, last })) => {
                write!(out, "{path}B{letter} {first}..{last} {ranked}")
            }
            (None, None) => write!(out, " {letter} {ranked}"),
            (None, Some(Window { first, last })) => {
                write!(out, " {letter} [{first},{last}] {}", self.shown(operand, 0))
            }
        }
    }

    fn write_until(
        &self,
        out: &mut fmt::Formatter,
        mode: Mode,
        window: Option<Window>,
        a: TermId,
        b: TermId,
    ) -> fmt::Result {
        let letter = if mode == Mode::Past { 'S' } else { 'U' };
        let (left, right) = (self.shown(a, TEMPORAL), self.shown(b, TEMPORAL));
        match (quantifier(mode), window) {
            (Some(path), None) => write!(out, "{path} [ {left} U {right} ] "),
            (Some(path), Some(Window { first, last })) => {
                write!(out, "{path} [ {left} BU {first}..{last} {right} ] ")
            }
            (None, None) => write!(out, "{left} {letter} {right}"),
            (None, Some(Window { first, last })) => {
                let (left, right) = (self.shown(a, 0), self.shown(b, 0));
                write!(out, "({left}) {letter} [{first},{last}] ({right})")
            }
        }
    }
}

fn quantifier(mode: Mode) -> Option<char> {
    match mode {
        Mode::SomePath => Some('E'),
        Mode::AllPaths => Some('A'),
        Mode::Future | Mode::Past => None,
    }
}

/// A string that refuses to grow past [`LONGEST_ECHO`].
struct Bounded(String);

impl Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.push_str(text);
        match self.0.len() <= LONGEST_ECHO {
            true => Ok(()),
            false => Err(fmt::Error),
        }
    }
}
