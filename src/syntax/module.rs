//! Modules and their sections, as they were written. A declared name is a term too, as it may
//! hold dots and indices.

use super::Span;
use super::tree::{List, Name, TermId};

#[derive(Clone, Copy, Debug)]
pub struct Identifier {
    pub name: Name,
    pub span: Span,
}

#[derive(Debug)]
pub struct Module {
    pub name: Identifier,
    pub parameters: Vec<Identifier>,
    pub sections: Vec<Section>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    State,
    /// Keeps its initial value, with no `next` assignment to say so.
    Frozen,
    Input,
}

#[derive(Debug)]
pub enum Section {
    Variables(Role, Vec<(TermId, Declared)>),
    Defines(Vec<(TermId, TermId)>),
    Constants(Vec<TermId>),
    Assignments(Vec<Assignment>),
    Constraint(ConstraintKind, TermId),
    Compassion(TermId, TermId),
    Property(Box<Property>),
    Isa(Identifier),
}

#[derive(Debug)]
pub enum Declared {
    /// The bounds of each dimension, outermost first, and the type of the elements.
    Variable(Vec<(TermId, TermId)>, Scalar),
    Instance {
        module: Identifier,
        arguments: List,
        is_process: bool,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum Scalar {
    Boolean,
    Range(TermId, TermId),
    Enumeration(List),
    Word { signed: bool, width: TermId },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    Init,
    Next,
    Always,
}

#[derive(Clone, Copy, Debug)]
pub struct Assignment {
    pub moment: Moment,
    pub target: TermId,
    pub value: TermId,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConstraintKind {
    Init,
    Invar,
    Trans,
    Justice,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extreme {
    Min,
    Max,
}

#[derive(Clone, Copy, Debug)]
pub enum Statement {
    Ctl(TermId),
    Compute(Extreme, TermId, TermId),
    Ltl(TermId),
    Psl(TermId),
    Invariant(TermId),
}

impl Statement {
    pub fn terms(self) -> Vec<TermId> {
        match self {
            Self::Ctl(term) | Self::Ltl(term) | Self::Psl(term) | Self::Invariant(term) => {
                vec![term]
            }
            Self::Compute(_, from, to) => vec![from, to],
        }
    }
}

#[derive(Debug)]
pub struct Property {
    pub name: Option<TermId>,
    pub statement: Statement,
    /// The instance named after `IN`.
    pub instance: Option<TermId>,
    pub span: Span,
}
