//! The rules of typing, and the wording of type errors.

use super::lower::Operand;
use super::{Elaborator, Item, Lowered, Reported};
use crate::model::{ExprId, Type, Value, WordType, WordValue};
use crate::syntax::Diagnostic;
use crate::syntax::tree::TermId;

/// A type as the rules see it: without intervals, but with mixed enumerations told apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Bool,
    Integer,
    Symbolic,
    Mixed,
    Word(WordType),
}

impl Kind {
    pub fn is_word(self) -> bool {
        matches!(self, Kind::Word(_))
    }

    pub fn is_number(self) -> bool {
        self == Kind::Integer || self.is_word()
    }

    pub fn is_logical(self) -> bool {
        self == Kind::Bool || self.is_word()
    }

    fn is_enumerated(self) -> bool {
        matches!(self, Kind::Integer | Kind::Symbolic | Kind::Mixed)
    }

    /// Whether a variable of this kind can hold a value of the other.
    pub fn holds(self, other: Kind) -> bool {
        self == other || (self == Kind::Mixed && other.is_enumerated())
    }

    /// Whether the two can meet in a set or in the branches of a conditional.
    pub fn joins(self, other: Kind) -> bool {
        self == other || (self.is_enumerated() && other.is_enumerated())
    }
}

impl Elaborator<'_> {
    pub(super) fn kind(&self, expr: ExprId) -> Kind {
        match self.model.exprs.ty(expr) {
            Type::Bool => Kind::Bool,
            Type::Int { .. } => Kind::Integer,
            Type::Enum if self.model.exprs.is_mixed(expr) => Kind::Mixed,
            Type::Enum => Kind::Symbolic,
            Type::Word(word) => Kind::Word(word),
        }
    }

    /// The bounds of each dimension, and the first scalar.
    pub(super) fn shape(&self, mut item: Item) -> (Vec<(i32, i32)>, ExprId) {
        let mut bounds = Vec::new();
        loop {
            match item {
                Item::Scalar(expr) => return (bounds, expr),
                Item::Array(id) => {
                    let array = self.elements(id);
                    bounds.push((array.first, array.last()));
                    item = array.elements[0];
                }
            }
        }
    }

    /// The type of an item, as a phrase with its article.
    pub(super) fn describe(&self, item: Item) -> String {
        let (bounds, expr) = self.shape(item);
        let (article, noun) = match self.kind(expr) {
            Kind::Bool => ("a", "boolean".to_owned()),
            Kind::Integer => ("an", "integer".to_owned()),
            Kind::Symbolic => ("a", "symbolic value".to_owned()),
            Kind::Mixed => ("an", "integer-or-symbolic value".to_owned()),
            Kind::Word(WordType {
                signed: true,
                width,
            }) => ("a", format!("signed word[{width}]")),
            Kind::Word(WordType { width, .. }) => ("an", format!("unsigned word[{width}]")),
        };
        let dimension = |(first, last): &(i32, i32)| format!("array {first}..{last} of ");
        match (bounds.is_empty(), self.model.exprs.is_set(expr)) {
            (true, false) => format!("{article} {noun}"),
            (true, true) => format!("a set of {noun}s"),
            (false, _) => format!(
                "an {}{noun}",
                bounds.iter().map(dimension).collect::<String>()
            ),
        }
    }

    /// Requires a single value of a kind that `fits`; `role` and `wanted` word the error.
    pub(super) fn require(
        &mut self,
        operand: Operand,
        role: &str,
        wanted: &str,
        fits: impl Fn(Kind) -> bool,
    ) -> Lowered<Kind> {
        let (kind, is_set) = (
            self.kind(operand.expr),
            self.model.exprs.is_set(operand.expr),
        );
        if fits(kind) && !is_set {
            return Ok(kind);
        }
        let mut error = Diagnostic::error(format!("{role} must be {wanted}")).at(
            self.span(operand.term),
            format!("this is {}", self.describe(Item::Scalar(operand.expr))),
        );
        let wanted = [Kind::Bool, Kind::Integer]
            .into_iter()
            .find(|&kind| fits(kind));
        error.notes.extend(match is_set {
            true => Some("a set can be assigned, or tested with `in`".to_owned()),
            false => wanted.and_then(|wanted| self.conversion(operand.expr, wanted)),
        });
        Err(self.report(error))
    }

    /// Requires that all items have one shape, and kinds that join.
    pub(super) fn require_alike(
        &mut self,
        mut items: impl Iterator<Item = (Item, TermId)>,
        what: &str,
    ) -> Lowered<()> {
        let first = items.next().expect("the grammar has no empty list");
        let (bounds, model) = self.shape(first.0);
        let differs = |&(item, _): &(Item, TermId)| {
            let (other, expr) = self.shape(item);
            other != bounds || !self.kind(model).joins(self.kind(expr))
        };
        match items.find(differs) {
            Some(odd) => {
                Err(self.mismatch(format!("these {what} have different types"), first, odd))
            }
            None => Ok(()),
        }
    }

    /// Reports two items that do not go together; the second is blamed.
    pub(super) fn mismatch(
        &mut self,
        message: String,
        a: (Item, TermId),
        b: (Item, TermId),
    ) -> Reported {
        let mut error = Diagnostic::error(message)
            .at(self.span(b.1), self.describe(b.0))
            .at(self.span(a.1), self.describe(a.0));
        if let (Item::Scalar(a), Item::Scalar(b)) = (a.0, b.0) {
            // It is easier to rewrite a constant than to convert a variable.
            let is_constant = |expr| !self.model.exprs.reads(expr).any();
            let (kept, changed) = if is_constant(a) && !is_constant(b) {
                (b, a)
            } else {
                (a, b)
            };
            error
                .notes
                .extend(self.conversion(changed, self.kind(kept)));
        }
        self.report(error)
    }

    /// How to turn `expr` into a value of the kind `wanted`.
    fn conversion(&self, expr: ExprId, wanted: Kind) -> Option<String> {
        let exprs = &self.model.exprs;
        let is_bit = matches!(
            exprs.ty(expr),
            Type::Int {
                low: 0 | 1,
                high: 0 | 1
            }
        );
        let hint = match (self.kind(expr), wanted) {
            (Kind::Integer, Kind::Bool) if is_bit => {
                "0 and 1 are not booleans: write FALSE and TRUE, or compare, as in `x = 1`"
            }
            (Kind::Integer, Kind::Bool) => "compare it, as in `x != 0`",
            (Kind::Word(WordType { width: 1, .. }), Kind::Bool) => "convert it with `bool(...)`",
            (Kind::Bool | Kind::Word(_), Kind::Integer) => "convert it with `toint(...)`",
            (Kind::Bool, Kind::Word(_)) => "convert it with `word1(...)`",
            (Kind::Integer, Kind::Word(ty)) => {
                let Some(&Value::Int(number)) = exprs.value(expr) else {
                    return Some("convert the word with `toint(...)`".to_owned());
                };
                let word = WordValue::new(ty, &number.into())?;
                return Some(format!("as a word, {number} is written `{word}`"));
            }
            (Kind::Word(a), Kind::Word(b)) if a.width != b.width => {
                "change a width with `resize(w, bits)` or `extend(w, bits)`"
            }
            (Kind::Word(a), Kind::Word(b)) if a != b => {
                "convert with `signed(...)` or `unsigned(...)`"
            }
            _ => return None,
        };
        Some(hint.to_owned())
    }

    pub(super) fn width(&mut self, bits: i128, term: TermId) -> Lowered<u32> {
        if (1..=WordType::WIDEST.into()).contains(&bits) {
            return Ok(bits as u32);
        }
        let remark = format!("a word has 1 to {} bits", WordType::WIDEST);
        Err(self.refuse(term, format!("a word cannot have {bits} bits"), remark))
    }
}
