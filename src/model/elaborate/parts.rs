//! Cuts a property into the subformulas that its author wrote, for explaining a counterexample.

use super::names::EntryId;
use super::placement::Site;
use super::property::{Translation, connective};
use super::{Elaborator, Lowered, Written, elaborate};
use crate::formula::{Formula, NodeId};
use crate::model::{Claim, ExprId, Model};
use crate::syntax::psl::Psl;
use crate::syntax::tree::{Operator, Term, TermId, Tree};

/// Each part is lowered and printed by itself, so this bounds the work too.
const MOST_PARTS: usize = 200;
const LONGEST_TEXT: usize = 400;

/// A property's subformulas, each before its own operands. The first is the whole.
#[derive(Clone, Debug)]
pub struct Parts {
    pub formula: Formula<ExprId>,
    pub list: Vec<Part>,
}

#[derive(Clone, Debug)]
pub struct Part {
    pub text: String,
    pub depth: usize,
    pub meaning: PartMeaning,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PartMeaning {
    Condition(ExprId),
    /// A node of [`Parts::formula`].
    Temporal(NodeId),
}

#[doc(hidden)]
impl Model {
    /// Gives nothing for a property that has no truth value, or was not read from text.
    pub fn parts_of(&mut self, property: usize) -> Option<Parts> {
        let property = &self.properties[property];
        let site = match property.claim {
            Claim::Ctl(_) => Site::State("a CTL formula"),
            Claim::Ltl(_) | Claim::Invariant(..) => Site::Step,
            Claim::Compute(..) => return None,
        };
        let Written(term, scope) = *property.written.first()?;
        elaborate(self, |elaborator| elaborator.parts(term, site, scope)).ok()
    }
}

impl Elaborator<'_> {
    fn parts(&mut self, whole: TermId, site: Site, scope: EntryId) -> Lowered<Parts> {
        let mut translation = Translation::new(self, site, scope);
        let root = translation.node(whole)?;
        let (mut list, mut waiting) = (Vec::new(), vec![(whole, 0)]);
        while let Some((term, depth)) = waiting.pop().filter(|_| list.len() < MOST_PARTS) {
            let tree = translation.elaborator.tree();
            let text = shortened(tree.path(term).trim());
            let operands = logical_operands(tree, term).into_iter();
            waiting.extend(operands.rev().map(|operand| (operand, depth + 1)));
            let meaning = match tree.is_temporal(term) {
                true => PartMeaning::Temporal(translation.node(term)?),
                false => PartMeaning::Condition(translation.elaborator.condition(term, scope)?),
            };
            list.push(Part {
                text,
                depth,
                meaning,
            });
        }
        let mut formula = translation.formula;
        formula.add(formula[root]);
        Ok(Parts { formula, list })
    }
}

/// The operands that are formulas themselves. A chain of `&`, or of `|`, counts as one operator.
fn logical_operands(tree: &Tree, term: TermId) -> Vec<TermId> {
    match tree[term] {
        Term::Binary(chained @ (Operator::And | Operator::Or), ..) => {
            let (mut operands, mut waiting) = (Vec::new(), vec![term]);
            while let Some(link) = waiting.pop() {
                match tree[link] {
                    Term::Binary(operator, a, b) if operator == chained => waiting.extend([b, a]),
                    _ => operands.push(link),
                }
            }
            operands
        }
        Term::Binary(operator, ..) if connective(operator).is_some() => tree.operands(term),
        Term::Not(_) | Term::Temporal(..) | Term::Until(..) => tree.operands(term),
        Term::Psl(index) => match *tree.psl(index) {
            Psl::Prefix(_, operand) | Psl::Next { operand, .. } => vec![operand],
            Psl::Infix(_, a, b) => vec![a, b],
            Psl::Suffix { consequent, .. } => vec![consequent],
            _ => Vec::new(),
        },
        _ => Vec::new(),
    }
}

fn shortened(text: &str) -> String {
    match text.char_indices().nth(LONGEST_TEXT) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}
