//! Arrays, which exist only here: the flat model has their elements.

use num_bigint::BigInt;

use super::lower::Operand;
use super::names::{EntryId, Key, Referent};
use super::operators::NUMBER;
use super::types::Kind;
use super::{Elaborator, Item, Lowered, collect_all};
use crate::model::{BinaryOp, ExprId, Failure, Type, Value, WordValue};
use crate::syntax::tree::{List, TermId};
use crate::syntax::{Diagnostic, with_stack};

#[derive(Clone, Copy, Debug)]
pub struct ArrayId(u32);

/// The elements all have the same shape, and there is at least one.
#[derive(Clone, Debug)]
pub struct Array {
    pub first: i32,
    pub elements: Vec<Item>,
}

impl Array {
    pub fn last(&self) -> i32 {
        self.first + (self.elements.len() - 1) as i32
    }
}

impl Elaborator<'_> {
    pub(super) fn array(&mut self, first: i32, elements: Vec<Item>) -> Item {
        let arrays = &mut self.model.hierarchy.arrays;
        arrays.push(Array { first, elements });
        Item::Array(ArrayId(arrays.len() as u32 - 1))
    }

    pub(super) fn elements(&self, id: ArrayId) -> &Array {
        &self.model.hierarchy.arrays[id.0 as usize]
    }

    /// The scalars of an item, in order.
    pub(super) fn leaves(&self, item: Item) -> Vec<ExprId> {
        let mut leaves = Vec::new();
        let mut waiting = vec![item];
        while let Some(item) = waiting.pop() {
            match item {
                Item::Scalar(expr) => leaves.push(expr),
                Item::Array(id) => waiting.extend(self.elements(id).elements.iter().rev()),
            }
        }
        leaves
    }

    /// Combines the scalars of two items of the same shape. A scalar `b` goes with every one of `a`.
    pub(super) fn zip(
        &mut self,
        a: Item,
        b: Item,
        combine: &mut impl FnMut(&mut Self, ExprId, ExprId) -> ExprId,
    ) -> Item {
        let id = match (a, b) {
            (Item::Scalar(a), Item::Scalar(b)) => return Item::Scalar(combine(self, a, b)),
            (Item::Array(id), _) => id,
            (Item::Scalar(_), Item::Array(_)) => unreachable!("shapes are checked first"),
        };
        let Array {
            first,
            mut elements,
        } = self.elements(id).clone();
        for (position, element) in elements.iter_mut().enumerate() {
            let other = match b {
                Item::Array(other) => self.elements(other).elements[position],
                Item::Scalar(_) => b,
            };
            *element = with_stack(|| self.zip(*element, other, combine));
        }
        self.array(first, elements)
    }

    pub(super) fn array_literal(&mut self, list: List, scope: EntryId) -> Lowered<Item> {
        let terms = self.tree()[list].to_vec();
        let elements = collect_all(terms.iter().map(|&term| self.item(term, scope)))?;
        self.require_alike(elements.iter().copied().zip(terms), "elements")?;
        Ok(self.array(0, elements))
    }

    pub(super) fn locate_element(
        &mut self,
        base: TermId,
        index: TermId,
        scope: EntryId,
    ) -> Lowered<Referent> {
        let (referent, index) = (self.locate(base, scope), self.operand(index, scope));
        let (referent, index) = (referent?, index?);
        self.require(index, "an index", NUMBER, Kind::is_number)?;
        let fixed = match self.model.exprs.value(index.expr) {
            Some(&Value::Int(number)) => Some(BigInt::from(number)),
            Some(Value::Word(word)) => Some(word.number()),
            _ => None,
        };
        let key = fixed.as_ref().and_then(|number| i32::try_from(number).ok());
        if let (Referent::Entry(parent), Some(key)) = (referent, key)
            && let Some(entry) = self.names().child(parent, Key::Index(key))
        {
            return self.follow(entry, self.span(base));
        }
        let id = match self.value(referent, base)? {
            Item::Array(id) => id,
            Item::Scalar(expr) => {
                let mut error = Diagnostic::error(format!("{} is not an array", self.quote(base)))
                    .at(self.span(base), self.describe(Item::Scalar(expr)));
                if let Type::Word(_) = self.model.exprs.ty(expr) {
                    error = error.note("bit `i` of a word is written `w[i:i]`");
                }
                return Err(self.report(error));
            }
        };
        let Some(fixed) = fixed else {
            return Ok(Referent::Item(self.read_at(id, index)));
        };
        let array = self.elements(id);
        let (first, last) = (array.first, array.last());
        match key.filter(|key| (first..=last).contains(key)) {
            Some(key) => Ok(Referent::Item(array.elements[(key - first) as usize])),
            None => {
                let message = format!("{} has no element {fixed}", self.quote(base));
                Err(self.refuse(
                    index.term,
                    message,
                    format!("its indices are {first}..{last}"),
                ))
            }
        }
    }

    /// A read at an index that varies, as a chain over all the elements.
    fn read_at(&mut self, id: ArrayId, index: Operand) -> Item {
        let array = self.elements(id).clone();
        let span = self.span(index.term);
        let exprs = &mut self.model.exprs;
        let ty = exprs.ty(index.expr);
        let mut guard = |position: i32| {
            let value = match ty {
                Type::Word(ty) => WordValue::new(ty, &position.into()).map(Value::Word),
                _ => Some(Value::Int(position.into())),
            };
            let Some(value) = value else {
                return exprs.constant(Value::Bool(false), span);
            };
            let value = exprs.constant(value, span);
            exprs.binary(BinaryOp::Equal, index.expr, value, span)
        };
        let positions = array.first..=array.last();
        let mut guards: Vec<_> = positions.map(|position| Some(guard(position))).collect();
        // The first guard stays, as it carries a failure of the index itself.
        if let (Type::Int { low, high }, [_, .., last]) = (ty, &mut guards[..])
            && low >= array.first.into()
            && high <= array.last().into()
        {
            *last = None;
        }
        let arms = guards.into_iter().zip(array.elements);
        self.chain(arms, Failure::IndexOutOfBounds, span)
    }
}
