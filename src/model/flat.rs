//! What a model declares, once its modules are instantiated.

use super::elaborate::{Hierarchy, Written};
use super::{ExprId, Exprs, Extreme, Role, Value, WordType};
use crate::formula::Formula;
use crate::syntax::{Diagnostic, Sources, Span};

/// An index into `Model::variables`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VarId(pub u32);

impl VarId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A model that has been read, with its modules instantiated.
#[derive(Clone, Debug, Default)]
pub struct Model {
    pub sources: Sources,
    pub warnings: Vec<Diagnostic>,
    #[doc(hidden)]
    pub exprs: Exprs,
    #[doc(hidden)]
    pub symbols: Vec<String>,
    /// In declaration order, with instances and arrays expanded in place.
    pub variables: Vec<Variable>,
    /// The names that a trace shows beside the variables, in the order that it shows them.
    #[doc(hidden)]
    pub defines: Vec<Define>,
    #[doc(hidden)]
    pub init: Vec<Constraint>,
    #[doc(hidden)]
    pub invar: Vec<Constraint>,
    #[doc(hidden)]
    pub trans: Vec<Constraint>,
    #[doc(hidden)]
    pub justice: Vec<Constraint>,
    #[doc(hidden)]
    pub compassion: Vec<(Constraint, Constraint)>,
    /// In the order of NuSMV's property indices.
    pub properties: Vec<Property>,
    /// The input `_process_selector_`, if there are processes.
    pub selector: Option<VarId>,
    /// What is needed to read further properties.
    pub(crate) hierarchy: Hierarchy,
}

impl Model {
    /// The variable with this full name, such as `cache[0].state`.
    pub fn find_variable(&self, name: &str) -> Option<VarId> {
        let index = self.variables.iter().position(|own| own.name == name)?;
        Some(VarId(index as u32))
    }

    /// A value as a trace shows it.
    pub fn show(&self, value: &Value) -> String {
        match value {
            Value::Bool(true) => "TRUE".to_owned(),
            Value::Bool(false) => "FALSE".to_owned(),
            Value::Int(number) => number.to_string(),
            Value::Symbol(symbol) => self.symbols[symbol.0 as usize].clone(),
            Value::Word(word) => word.to_string(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Domain {
    Bool,
    Range(i128, i128),
    /// Symbols and integers, in declaration order.
    Enum(Vec<Value>),
    Word(WordType),
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub span: Span,
    pub role: Role,
    pub domain: Domain,
    #[doc(hidden)]
    pub init: Option<Assignment>,
    /// With processes, a chain of `If(selector = p, value, ..)` that ends in the variable itself.
    #[doc(hidden)]
    pub next: Option<Assignment>,
    /// `x := e`, which rules out the other two.
    #[doc(hidden)]
    pub always: Option<Assignment>,
}

/// A right-hand side, which may be a set. Assignments form no cycle, except that `next`
/// assignments may do so across processes or through an invariant assignment.
#[derive(Clone, Copy, Debug)]
pub struct Assignment {
    pub value: ExprId,
    pub span: Span,
}

/// One top-level conjunct of INIT, INVAR or TRANS as it was written, or a fairness condition.
#[derive(Clone, Copy, Debug)]
pub struct Constraint {
    pub condition: ExprId,
    pub span: Span,
}

/// Which kinds of variable an expression mentions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reads {
    pub state: bool,
    pub input: bool,
    pub next: bool,
}

#[derive(Clone, Debug)]
pub struct Define {
    pub name: String,
    pub value: ExprId,
    pub reads: Reads,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum PropertyKind {
    Ctl,
    Compute,
    Ltl,
    Psl,
    Invariant,
}

#[derive(Clone, Debug)]
pub enum Claim {
    Ctl(Formula<ExprId>),
    /// Atoms may read inputs and `next`.
    Ltl(Formula<ExprId>),
    Invariant(ExprId, Reads),
    Compute(Extreme, Formula<ExprId>, Formula<ExprId>),
}

impl Claim {
    /// Its largest parts that have no temporal operator.
    pub fn atoms(&self) -> Vec<ExprId> {
        match self {
            Self::Ctl(formula) | Self::Ltl(formula) => formula.atoms().collect(),
            Self::Invariant(condition, _) => vec![*condition],
            Self::Compute(_, from, to) => from.atoms().chain(to.atoms()).collect(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Property {
    pub kind: PropertyKind,
    pub name: Option<String>,
    /// The formula as NuSMV echoes it.
    pub text: String,
    /// The instance that it is read in, unless that is `main`.
    pub instance: Option<String>,
    pub span: Span,
    #[doc(hidden)]
    pub claim: Claim,
    pub(crate) written: Vec<Written>,
}
