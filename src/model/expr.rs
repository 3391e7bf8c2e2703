//! Hash-consed expressions. Operands have smaller ids than their operator, so a loop over ids
//! can stand in for recursion.

use std::ops::Index;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{Reads, Value, VarId, WordType};
use crate::syntax::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ExprId(pub(super) u32);

impl ExprId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The type of an expression, or of the members of a set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Bool,
    /// Every value that the expression can take lies in `low..=high`.
    Int {
        low: i128,
        high: i128,
    },
    /// Symbolic constants, perhaps mixed with integers.
    Enum,
    Word(WordType),
}

/// Why an expression has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Failure {
    CaseGap,
    IndexOutOfBounds,
    DivisionByZero,
    ShiftOutOfBounds,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    /// On a boolean, or on each bit of a word.
    Not,
    Negate,
    /// From an integer or a one-bit word.
    ToBool,
    /// From a boolean or a word.
    ToInt,
    /// From a boolean.
    ToWord1,
    ToSigned,
    ToUnsigned,
    /// `resize` and `extend`, to this width. A signed word keeps its sign bit.
    Resize(u32),
    Select {
        high: u32,
        low: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    /// On booleans, or on each bit of two words; so are the next four.
    And,
    Or,
    Implies,
    Xor,
    Iff,
    Equal,
    Less,
    Add,
    Subtract,
    Multiply,
    /// Rounds towards zero.
    Divide,
    /// Has the sign of the dividend.
    Modulo,
    /// The amount is an integer or an unsigned word.
    ShiftLeft,
    ShiftRight,
    Concatenate,
    /// A set; each operand is a set or a single value.
    Union,
    /// Subset; each operand is a set or a single value.
    In,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    Constant(Value),
    Variable(VarId),
    /// A state or frozen variable one step later. `next(e)` is pushed down to the variables of `e`.
    Next(VarId),
    Unary(UnaryOp, ExprId),
    Binary(BinaryOp, ExprId, ExprId),
    /// `?:`, one branch of a `case`, or one element of a read at a variable index. It is a set
    /// if either branch is.
    If(ExprId, ExprId, ExprId),
    /// The set `low..high`.
    Range(i128, i128),
    /// The end of a chain of `If` that has no default, at this place in the source. It takes
    /// the type of the other branch.
    Fail(Failure, Span),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Facts {
    pub ty: Type,
    pub is_set: bool,
    /// Whether the values of a [`Type::Enum`] include integers.
    pub is_mixed: bool,
    pub reads: Reads,
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub struct Exprs {
    pub(super) nodes: IndexMap<Expr, Facts, FxBuildHasher>,
}

impl Exprs {
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = ExprId> + ExactSizeIterator + use<> {
        (0..self.nodes.len() as u32).map(ExprId)
    }

    pub fn ty(&self, id: ExprId) -> Type {
        self.nodes[id.index()].ty
    }

    pub fn is_set(&self, id: ExprId) -> bool {
        self.nodes[id.index()].is_set
    }

    pub fn reads(&self, id: ExprId) -> Reads {
        self.nodes[id.index()].reads
    }

    /// Where the expression was first written.
    pub fn span(&self, id: ExprId) -> Span {
        self.nodes[id.index()].span
    }
}

impl Index<ExprId> for Exprs {
    type Output = Expr;

    fn index(&self, id: ExprId) -> &Expr {
        self.nodes
            .get_index(id.index())
            .expect("an id from this arena")
            .0
    }
}

impl Expr {
    pub fn operands(&self) -> impl Iterator<Item = ExprId> + use<> {
        let operands = match *self {
            Self::Unary(_, a) => [Some(a), None, None],
            Self::Binary(_, a, b) => [Some(a), Some(b), None],
            Self::If(a, b, c) => [Some(a), Some(b), Some(c)],
            _ => [None; 3],
        };
        operands.into_iter().flatten()
    }
}
