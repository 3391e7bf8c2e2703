//! Bit-blasts a flat model into a [`System`], and reads values back from bits.
//!
//! The model must be free of value errors. A value that fails behind a shield is then some
//! legal value, which no state or step of the system ever shows.

mod assignments;
mod bits;
mod choice;
mod compiler;
mod cycles;
mod domains;
mod exhaust;
mod failures;
mod integer;
mod operators;
mod pins;
mod probe;
mod sets;
mod term;
#[cfg(test)]
mod tests;
mod variables;
mod words;

pub use probe::{Binding, Probe};
pub use variables::Moment;

use self::bits::Bits;
use self::compiler::{Compiler, Memo};
use super::{Aig, Gate, Lit, System, WordId};
use crate::model::{Constraint, ExprId, Model, Value, VarId};

/// A model's system, and what is needed to add conditions to it and to read its runs.
#[derive(Clone, Debug)]
pub struct Encoding {
    pub system: System,
    memo: Memo,
    /// The present code of each variable: its own bits, or the circuit that defines it.
    codes: Vec<Bits>,
    /// The nodes that `codes` depend on, in order.
    decoded_nodes: Vec<usize>,
}

impl Encoding {
    pub fn new(model: &Model) -> Self {
        let (mut system, mut memo) = (System::default(), Memo::new(model, false));
        let mut compiler = Compiler {
            model,
            system: &mut system,
            memo: &mut memo,
        };
        let variables = (0..model.variables.len() as u32).map(VarId);
        let mut declared = Vec::new();
        for id in variables.clone() {
            if compiler.definition(id).is_none() {
                declared.push((id, compiler.declare(id)));
            }
        }
        for (id, (word, successor)) in &declared {
            compiler.assign(*id, *word, successor);
        }
        let codes: Vec<Bits> = variables
            .map(|id| {
                compiler
                    .finish(|this| this.variable_code(id, Moment::Now))
                    .bits
            })
            .collect();
        let mut encoding = Self {
            decoded_nodes: nodes_under(&system.aig, &codes),
            system,
            memo,
            codes,
        };
        encoding.add_constraints(model);
        let mut assigned = model.variables.iter().filter_map(|variable| variable.next);
        if assigned.any(|next| model.exprs.reads(next.value).next) {
            cycles::break_cycles(&mut encoding.system);
        }
        encoding
    }

    fn add_constraints(&mut self, model: &Model) {
        let mut lit = |constraint: &Constraint| self.predicate(model, constraint.condition);
        let [init, invar, trans] = [&model.init, &model.invar, &model.trans].map(|constraints| {
            let lits = constraints.iter().map(&mut lit);
            lits.filter(|&lit| lit != Lit::TRUE).collect()
        });
        let justice = model.justice.iter().map(&mut lit).collect();
        let compassion = (model.compassion.iter())
            .map(|(p, q)| (lit(p), lit(q)))
            .collect();
        let system = &mut self.system;
        (system.init, system.invar, system.trans) = (init, invar, trans);
        (system.justice, system.compassion) = (justice, compassion);
    }

    /// The literal of a boolean expression, which may be newer than the encoding.
    pub fn predicate(&mut self, model: &Model, condition: ExprId) -> Lit {
        let (system, memo) = (&mut self.system, &mut self.memo);
        Compiler {
            model,
            system,
            memo,
        }
        .finish(|this| this.condition(condition))
    }

    /// The word of a variable; none if `x := e` defines it as a single value.
    pub fn word_of(&self, variable: VarId) -> Option<WordId> {
        self.memo.words[variable.index()]
    }

    /// The value of every variable, given one entry of a run.
    pub fn decode(&self, model: &Model, bits: &[bool]) -> Vec<Value> {
        let mut nodes = vec![false; self.decoded_nodes.last().map_or(1, |last| last + 1)];
        for &node in &self.decoded_nodes {
            nodes[node] = match self.system.aig.gates()[node] {
                Gate::And(a, b) => a.value_in(&nodes) && b.value_in(&nodes),
                Gate::Now(bit) => bits[bit.index()],
                Gate::False | Gate::Next(_) => false,
            };
        }
        (model.variables.iter().zip(&self.codes))
            .map(|(variable, code)| {
                domains::value_of(
                    &variable.domain,
                    code.iter().map(|bit| bit.value_in(&nodes)),
                )
            })
            .collect()
    }
}

fn nodes_under(aig: &Aig, codes: &[Bits]) -> Vec<usize> {
    let mut needed = vec![false; aig.gates().len()];
    (codes.iter().flatten()).for_each(|lit| needed[lit.node()] = true);
    for (node, &gate) in aig.gates().iter().enumerate().rev() {
        if let (true, Gate::And(a, b)) = (needed[node], gate) {
            (needed[a.node()], needed[b.node()]) = (true, true);
        }
    }
    (0..needed.len()).filter(|&node| needed[node]).collect()
}
