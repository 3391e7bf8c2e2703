//! The actions of the grammar.

use super::module::{Identifier, Module, Section};
use super::psl::{Count, Psl, Repetition};
use super::token::Token;
use super::tree::{Function, Name, Operator, Tense, Term, TermId, Tree};
use super::{Diagnostic, Span, WordValue};
use crate::formula::{Mode, Window};

/// The most steps that a temporal bound may count.
pub const MOST_STEPS: i32 = 1_000_000;

pub struct Builder<'a> {
    pub tree: &'a mut Tree,
    pub text: &'a str,
    /// The offset at which `text` starts.
    pub base: u32,
    pub modules: Vec<Module>,
    /// The sections that come before any module.
    pub loose: Vec<Section>,
    pub errors: Vec<Diagnostic>,
}

impl<'a> Builder<'a> {
    pub fn text(&self, span: Span) -> &'a str {
        &self.text[(span.start - self.base) as usize..(span.end - self.base) as usize]
    }

    pub fn open_module(&mut self, name: Identifier, parameters: Vec<Identifier>) {
        self.modules.push(Module {
            name,
            parameters,
            sections: Vec::new(),
        });
    }

    pub fn add_section(&mut self, section: Section) {
        match self.modules.last_mut() {
            Some(module) => module.sections.push(section),
            None => self.loose.push(section),
        }
    }

    pub fn add(&mut self, start: u32, term: Term, end: u32) -> TermId {
        self.tree.add(term, Span { start, end })
    }

    pub fn name(&mut self, span: Span) -> Name {
        self.tree.intern(self.text(span))
    }

    pub fn integer(&mut self, span: Span) -> i32 {
        self.text(span).parse().unwrap_or_else(|_| {
            let error = Diagnostic::error("this integer is too large")
                .at(span, format!("literals go up to {}", i32::MAX))
                .note("a word holds larger numbers, as in `0ud64_5000000000`");
            self.errors.push(error);
            0
        })
    }

    pub fn word(&mut self, span: Span) -> Term {
        match WordValue::parse(self.text(span)) {
            Ok(word) => self.tree.add_word(word),
            Err(cause) => {
                let error = Diagnostic::error("this word constant is malformed").at(span, cause);
                self.errors.push(error);
                Term::Integer(0)
            }
        }
    }

    pub fn call(&mut self, name: Span, arguments: &[TermId]) -> Term {
        Term::Call(
            Function::named(self.text(name)),
            self.tree.add_list(arguments),
        )
    }

    pub fn set(&mut self, members: Vec<TermId>, span: Span) -> TermId {
        let unite = |a, b| self.tree.add(Term::Binary(Operator::Union, a, b), span);
        let set = members.into_iter().reduce(unite);
        set.expect("the grammar has no empty set")
    }

    /// The mode of a temporal operator, which its first letter tells.
    pub fn mode(&self, operator: Span) -> Mode {
        match self.text(operator).as_bytes()[0] {
            b'E' => Mode::SomePath,
            b'A' => Mode::AllPaths,
            b'X' | b'F' | b'G' => Mode::Future,
            _ => Mode::Past,
        }
    }

    pub fn temporal(&self, operator: Span, window: Option<Window>, operand: TermId) -> Term {
        let tense = match self.text(operator).as_bytes() {
            [.., b'X' | b'Y'] => Tense::Next,
            [.., b'Z'] => Tense::WeakNext,
            [.., b'F' | b'O'] => Tense::Finally,
            _ => Tense::Globally,
        };
        Term::Temporal(self.mode(operator), tense, window, operand)
    }

    /// `a V b` is `!(!a U !b)`, and `a T b` is `!(!a S !b)`.
    pub fn release(&mut self, mode: Mode, a: TermId, b: TermId, span: Span) -> TermId {
        let [a, b] = [a, b].map(|side| self.tree.add(Term::Not(side), self.tree.span(side)));
        let until = self.tree.add(Term::Until(mode, None, a, b), span);
        self.tree.add(Term::Not(until), span)
    }

    pub fn window(&mut self, start: u32, first: i32, last: i32, end: u32) -> Window {
        let fault = if first < 0 {
            Some("steps count from 0".to_owned())
        } else if first > last {
            Some("the lower bound comes first".to_owned())
        } else {
            (last > MOST_STEPS).then(|| format!("bounds go up to {MOST_STEPS}"))
        };
        self.errors.extend(fault.map(|fault| {
            Diagnostic::error(format!("cannot count steps from {first} to {last}"))
                .at(Span { start, end }, fault)
        }));
        Window {
            first: first.unsigned_abs(),
            last: last.unsigned_abs(),
        }
    }
}

/// The actions for PSL.
impl Builder<'_> {
    pub fn psl(&mut self, start: u32, psl: Psl, end: u32) -> TermId {
        let term = self.tree.add_psl(psl);
        self.add(start, term, end)
    }

    pub fn psl_prefix(&mut self, keyword: Span, operand: TermId, end: u32) -> TermId {
        let term = match self.text(keyword) {
            "F" | "G" | "AX" | "AF" | "AG" | "EX" | "EF" | "EG" => {
                self.temporal(keyword, None, operand)
            }
            _ => {
                let keyword = self.name(keyword);
                self.tree.add_psl(Psl::Prefix(keyword, operand))
            }
        };
        self.add(keyword.start, term, end)
    }

    pub fn psl_infix(
        &mut self,
        start: u32,
        a: TermId,
        keyword: Span,
        b: TermId,
        end: u32,
    ) -> TermId {
        if self.text(keyword) == "U" {
            return self.add(start, Term::Until(Mode::Future, None, a, b), end);
        }
        let keyword = self.name(keyword);
        self.psl(start, Psl::Infix(keyword, a, b), end)
    }

    pub fn psl_next(
        &mut self,
        keyword: Span,
        event: Option<TermId>,
        count: Option<Count>,
        operand: TermId,
    ) -> Box<Psl> {
        let keyword = self.name(keyword);
        Box::new(Psl::Next {
            keyword,
            event,
            count,
            operand,
        })
    }

    pub fn psl_suffix(
        &mut self,
        antecedent: TermId,
        arrow: Span,
        consequent: TermId,
        strong: Option<Token>,
    ) -> Box<Psl> {
        if strong.is_none() {
            self.decline(
                arrow,
                "weak suffix implication",
                "put `!` after the second sequence, so that it must finish",
            );
        }
        let overlaps = self.text(arrow) == "|->";
        Box::new(Psl::Suffix {
            antecedent,
            overlaps,
            consequent,
        })
    }

    pub fn steps(&mut self, span: Span) -> u32 {
        let steps = self.integer(span);
        self.window(span.start, steps, steps, span.end).last
    }

    /// Refuses `abort`, `within` or `whilenot`, and lets `operand` stand in for the whole.
    pub fn declined_word(&mut self, operand: TermId, keyword: Span) -> TermId {
        self.decline(
            keyword,
            &format!("`{}`", self.text(keyword)),
            "say it with `until`",
        );
        operand
    }

    pub fn declined_repetition(&mut self, start: u32, end: u32) -> Repetition {
        self.decline(
            Span { start, end },
            "this kind of repetition",
            "use `[*]`, `[+]` or `[*n]`",
        );
        Repetition::Any
    }

    fn decline(&mut self, span: Span, what: &str, fix: &str) {
        self.errors
            .push(Diagnostic::error(format!("{what} is not supported")).at(span, fix));
    }
}
