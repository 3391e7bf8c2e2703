//! Which lines of the model contradict one another. The model is encoded afresh, as the checker's
//! own system has lost track of where its conditions came from.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::budget::{Budget, Stopped};
use crate::circuit::{Encoding, Lit};
use crate::model::{Constraint, Model, VarId};
use crate::sat;
use crate::syntax::Span;

/// Lines that leave no initial state between them.
pub fn at_start(model: &Model, budget: &Budget) -> Result<Vec<Span>, Stopped> {
    let mut encoding = Encoding::new(model);
    let mut parts = encoded(model, &mut encoding, &model.init);
    parts.extend(encoded(model, &mut encoding, &model.invar));
    let words = &encoding.system.words;
    let mut unnamed: Vec<Lit> = words.iter().map(|word| word.init).collect();
    for (variable, index) in model.variables.iter().zip(0..) {
        if let Some(word) = encoding.word_of(VarId(index))
            && let Some(assignment) = variable.init.or(variable.always)
        {
            let init = std::mem::replace(&mut unnamed[word.index()], Lit::TRUE);
            parts.push((init, assignment.span));
        }
    }
    unnamed.extend(words.iter().map(|word| word.domain));
    blame(&encoding, &unnamed, &parts, budget)
}

/// Constraints that leave no step out of a state, given by bit.
pub fn at_deadlock(model: &Model, state: &[bool], budget: &Budget) -> Result<Vec<Span>, Stopped> {
    let mut encoding = Encoding::new(model);
    let mut parts = encoded(model, &mut encoding, &model.trans);
    let invariants = encoded(model, &mut encoding, &model.invar);
    let system = &mut encoding.system;
    let named: FxHashSet<Lit> = parts.iter().map(|&(lit, _)| lit).collect();
    let mut unnamed = system.trans.clone();
    unnamed.retain(|lit| !named.contains(lit));
    let mut later = FxHashMap::default();
    for (bit, &value) in system.bits.iter().zip(state) {
        if !bit.is_input() {
            later.insert(bit.now.node(), bit.next);
            unnamed.push(bit.now.negated_if(!value));
            unnamed.extend(bit.function().map(|lit| system.aig.iff(bit.next, lit)));
        }
    }
    let mut on_arrival = |lit| system.aig.substitute(lit, &mut later);
    unnamed.extend(system.words.iter().map(|word| on_arrival(word.domain)));
    parts.extend(
        invariants
            .iter()
            .map(|&(lit, span)| (on_arrival(lit), span)),
    );
    blame(&encoding, &unnamed, &parts, budget)
}

fn encoded(model: &Model, encoding: &mut Encoding, constraints: &[Constraint]) -> Vec<(Lit, Span)> {
    let encode = |&Constraint { condition, span }| (encoding.predicate(model, condition), span);
    constraints.iter().map(encode).collect()
}

fn blame(
    encoding: &Encoding,
    background: &[Lit],
    parts: &[(Lit, Span)],
    budget: &Budget,
) -> Result<Vec<Span>, Stopped> {
    let lits: Vec<Lit> = parts.iter().map(|&(lit, _)| lit).collect();
    let guilty = sat::conflict(&encoding.system.aig, background, &lits, budget)?;
    let mut spans: Vec<Span> = guilty.iter().map(|&position| parts[position].1).collect();
    spans.sort_by_key(|span| span.start);
    spans.dedup();
    Ok(spans)
}
