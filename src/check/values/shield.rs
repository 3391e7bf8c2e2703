//! What can keep a failure from being an error, beyond the expression that it is in.

use crate::circuit::{Lit, Probe};
use crate::formula::{Connective, Formula, Node, NodeId};
use crate::model::{ExprId, Model, VarId};

/// Constraints and assignments that form one conjunction, and so shield one another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Group {
    /// Every INIT and `init` assignment.
    Initial,
    /// Every INVAR and invariant assignment.
    Invariant,
}

impl Group {
    /// Where no member is false, so that a member that fails makes the whole group fail.
    pub fn is_undecided(self, model: &Model, probe: &mut Probe) -> Lit {
        let constraints = match self {
            Self::Initial => &model.init,
            Self::Invariant => &model.invar,
        };
        let mut members: Vec<(ExprId, Lit)> = (constraints.iter())
            .map(|constraint| (constraint.condition, probe.condition(constraint.condition)))
            .collect();
        for (variable, id) in model.variables.iter().zip((0..).map(VarId)) {
            let assignment = match self {
                Self::Initial => variable.init,
                Self::Invariant => variable.always,
            };
            members.extend(assignment.map(|to| (to.value, probe.has_value(id, to.value))));
        }
        members.into_iter().fold(Lit::TRUE, |all, (expr, holds)| {
            let fails = probe.fails(expr);
            let not_false = probe.aig().or(holds, fails);
            probe.aig().and(all, not_false)
        })
    }
}

/// The values with which each operand decides a connective by itself.
fn deciding(connective: Connective) -> Option<[bool; 2]> {
    match connective {
        Connective::And => Some([false, false]),
        Connective::Or => Some([true, true]),
        Connective::Implies => Some([false, true]),
        Connective::Xor | Connective::Xnor | Connective::Iff => None,
    }
}

/// Each atom of an LTL formula, and where its failure would reach the root or a temporal
/// operator. A guard shields across connectives, as in `G (i < 2 -> (r[i] -> X p))`.
pub fn exposed_atoms(probe: &mut Probe, formula: &Formula<ExprId>) -> Vec<(ExprId, Lit)> {
    if formula.atoms().all(|atom| probe.fails(atom) == Lit::FALSE) {
        return Vec::new();
    }
    let surely = sure_values(probe, formula);
    let mut exposed = vec![Lit::FALSE; surely.len()];
    exposed[formula.root().index()] = Lit::TRUE;
    let mut atoms = Vec::new();
    for (id, node) in formula.nodes().rev() {
        let (aig, own) = (probe.aig(), exposed[id.index()]);
        let operands: Vec<(NodeId, Lit)> = match node {
            Node::Atom(atom) => {
                atoms.push((atom, own));
                continue;
            }
            Node::Not(p) => vec![(p, own)],
            Node::Connect(connective, p, q) => match deciding(connective) {
                Some([left, right]) => vec![
                    (p, aig.and(own, !surely[q.index()][usize::from(right)])),
                    (q, aig.and(own, !surely[p.index()][usize::from(left)])),
                ],
                None => vec![(p, own), (q, own)],
            },
            Node::Next(_, p) | Node::Finally(_, _, p) | Node::Globally(_, _, p) => {
                vec![(p, Lit::TRUE)]
            }
            Node::Until(_, _, p, q) => vec![(p, Lit::TRUE), (q, Lit::TRUE)],
        };
        for (operand, lit) in operands {
            exposed[operand.index()] = aig.or(exposed[operand.index()], lit);
        }
    }
    atoms
}

/// Where each subformula is sure to be false, and where true. A temporal one is never sure.
fn sure_values(probe: &mut Probe, formula: &Formula<ExprId>) -> Vec<[Lit; 2]> {
    let mut surely: Vec<[Lit; 2]> = Vec::new();
    for (_, node) in formula.nodes() {
        surely.push(match node {
            Node::Atom(atom) => {
                let (holds, fails) = (probe.condition(atom), probe.fails(atom));
                [!holds, holds].map(|value| probe.aig().and(value, !fails))
            }
            Node::Not(p) => [surely[p.index()][1], surely[p.index()][0]],
            Node::Connect(connective, p, q) if let Some([left, right]) = deciding(connective) => {
                let (p, q, aig) = (surely[p.index()], surely[q.index()], probe.aig());
                let decided = aig.or(p[usize::from(left)], q[usize::from(right)]);
                let opposite = aig.and(p[usize::from(!left)], q[usize::from(!right)]);
                if right {
                    [opposite, decided]
                } else {
                    [decided, opposite]
                }
            }
            _ => [Lit::FALSE; 2],
        });
    }
    surely
}
