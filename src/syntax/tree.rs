//! Expressions and formulas as they were written, in an arena.

use std::ops::Index;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::psl::{Psl, Sequence};
use super::{Span, WordValue};
use crate::formula::{Mode, Window};

/// An interned identifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Name(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TermId(u32);

/// A run of operands, stored in the tree.
#[derive(Clone, Copy, Debug)]
pub struct List {
    start: u32,
    end: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Implies,
    Iff,
    Or,
    Xor,
    Xnor,
    And,
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
    In,
    Union,
    ShiftLeft,
    ShiftRight,
    Add,
    Subtract,
    Modulo,
    Multiply,
    Divide,
    Concatenate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    Next,
    Bool,
    ToInt,
    Word1,
    Signed,
    Unsigned,
    SizeOf,
    Abs,
    Extend,
    Resize,
    UnsignedConstant,
    SignedConstant,
    Min,
    Max,
    Count,
}

const FUNCTIONS: [(Function, &str); 15] = [
    (Function::Next, "next"),
    (Function::Bool, "bool"),
    (Function::ToInt, "toint"),
    (Function::Word1, "word1"),
    (Function::Signed, "signed"),
    (Function::Unsigned, "unsigned"),
    (Function::SizeOf, "sizeof"),
    (Function::Abs, "abs"),
    (Function::Extend, "extend"),
    (Function::Resize, "resize"),
    (Function::UnsignedConstant, "uwconst"),
    (Function::SignedConstant, "swconst"),
    (Function::Min, "min"),
    (Function::Max, "max"),
    (Function::Count, "count"),
];

impl Function {
    pub(super) fn named(text: &str) -> Function {
        let found = FUNCTIONS.iter().find(|(_, name)| *name == text);
        found.expect("the lexer knows the same functions").0
    }

    pub fn name(self) -> &'static str {
        FUNCTIONS[self as usize].1
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tense {
    Next,
    /// `Z`, which holds at the first step.
    WeakNext,
    Finally,
    Globally,
}

#[derive(Clone, Copy, Debug)]
pub enum Term {
    Bool(bool),
    Integer(i32),
    /// An index for [`Tree::word`].
    Word(u32),
    Name(Name),
    This,
    Member(TermId, Name),
    Index(TermId, TermId),
    /// `word[high:low]`.
    Bits(TermId, TermId, TermId),
    Range(i32, i32),
    Not(TermId),
    Negate(TermId),
    /// A set literal is a chain of unions.
    Binary(Operator, TermId, TermId),
    Conditional(TermId, TermId, TermId),
    /// Guards and values, in turn.
    Case(List),
    Call(Function, List),
    Array(List),
    Temporal(Mode, Tense, Option<Window>, TermId),
    /// `V` and `T` are written with this and `Not`.
    Until(Mode, Option<Window>, TermId, TermId),
    /// An index for [`Tree::psl`].
    Psl(u32),
}

#[derive(Clone, Copy, Debug)]
struct Node {
    term: Term,
    span: Span,
    temporal: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Tree {
    nodes: Vec<Node>,
    lists: Vec<TermId>,
    words: Vec<WordValue>,
    psl: Vec<Psl>,
    names: IndexSet<Box<str>, FxBuildHasher>,
}

impl Tree {
    pub(super) fn add(&mut self, term: Term, span: Span) -> TermId {
        let temporal = match term {
            Term::Temporal(..) | Term::Until(..) => true,
            Term::Psl(index) => !matches!(self.psl(index), Psl::Conditional(..) | Psl::Select(..)),
            Term::Not(a) => self.is_temporal(a),
            Term::Binary(_, a, b) => self.is_temporal(a) || self.is_temporal(b),
            _ => false,
        };
        self.nodes.push(Node {
            term,
            span,
            temporal,
        });
        TermId(self.nodes.len() as u32 - 1)
    }

    pub(super) fn add_list(&mut self, terms: &[TermId]) -> List {
        let start = self.lists.len() as u32;
        self.lists.extend_from_slice(terms);
        let end = self.lists.len() as u32;
        List { start, end }
    }

    pub(super) fn add_word(&mut self, word: WordValue) -> Term {
        self.words.push(word);
        Term::Word(self.words.len() as u32 - 1)
    }

    pub(super) fn add_psl(&mut self, psl: Psl) -> Term {
        self.psl.push(psl);
        Term::Psl(self.psl.len() as u32 - 1)
    }

    pub fn psl(&self, index: u32) -> &Psl {
        &self.psl[index as usize]
    }

    pub fn sequence(&self, id: TermId) -> Option<Sequence> {
        match self[id] {
            Term::Psl(index) if let Psl::Sequence(sequence) = self.psl(index) => Some(*sequence),
            _ => None,
        }
    }

    pub fn intern(&mut self, text: &str) -> Name {
        self.find(text)
            .unwrap_or_else(|| Name(self.names.insert_full(text.into()).0 as u32))
    }

    pub fn find(&self, text: &str) -> Option<Name> {
        Some(Name(self.names.get_index_of(text)? as u32))
    }

    pub fn word(&self, index: u32) -> &WordValue {
        &self.words[index as usize]
    }

    pub fn span(&self, id: TermId) -> Span {
        self.nodes[id.0 as usize].span
    }

    /// Whether a temporal operator is at the top, or lies under nothing but `!` and binary operators.
    pub fn is_temporal(&self, id: TermId) -> bool {
        self.nodes[id.0 as usize].temporal
    }

    /// The operands of a term, from left to right.
    pub fn operands(&self, id: TermId) -> Vec<TermId> {
        match self[id] {
            Term::Bool(_) | Term::Integer(_) | Term::Word(_) | Term::Range(..) => Vec::new(),
            Term::Name(_) | Term::This => Vec::new(),
            Term::Member(a, _) | Term::Not(a) | Term::Negate(a) | Term::Temporal(.., a) => vec![a],
            Term::Index(a, b) | Term::Binary(_, a, b) | Term::Until(.., a, b) => vec![a, b],
            Term::Bits(a, b, c) | Term::Conditional(a, b, c) => vec![a, b, c],
            Term::Case(list) | Term::Call(_, list) | Term::Array(list) => self[list].to_vec(),
            Term::Psl(index) => self.psl(index).operands(),
        }
    }

    /// A term and all that lie under it, in the order written.
    pub fn walk(&self, id: TermId) -> impl Iterator<Item = TermId> {
        let mut waiting = vec![id];
        std::iter::from_fn(move || {
            let id = waiting.pop()?;
            waiting.extend(self.operands(id).into_iter().rev());
            Some(id)
        })
    }

    /// The value of an integer literal, which may have a minus sign.
    pub fn literal(&self, id: TermId) -> Option<i32> {
        match self[id] {
            Term::Integer(number) => Some(number),
            Term::Negate(operand) => match self[operand] {
                Term::Integer(number) => Some(-number),
                _ => None,
            },
            _ => None,
        }
    }
}

impl Index<TermId> for Tree {
    type Output = Term;

    fn index(&self, id: TermId) -> &Term {
        &self.nodes[id.0 as usize].term
    }
}

impl Index<List> for Tree {
    type Output = [TermId];

    fn index(&self, list: List) -> &[TermId] {
        &self.lists[list.start as usize..list.end as usize]
    }
}

impl Index<Name> for Tree {
    type Output = str;

    fn index(&self, name: Name) -> &str {
        &self.names[name.0 as usize]
    }
}
