//! Whether a path with no loop already breaks an LTL formula, however it goes on.
//!
//! This is Kleene's three-valued logic, with everything past the end unknown. It agrees with the
//! loop-free semantics of bounded model checking, whose counterexamples it is there to judge.

use super::Trace;
use crate::formula::{Connective, Formula, Mode, Node, NodeId, Window};
use crate::model::{Evaluator, ExprId, Model};

/// Ordered so that `min` is "and", `max` is "or", and negation is "not".
type Truth = i8;
const FALSE: Truth = -1;
const UNKNOWN: Truth = 0;
const TRUE: Truth = 1;

pub fn prefix_breaks(model: &Model, trace: &Trace, formula: &Formula<ExprId>) -> bool {
    let length = trace.steps.len();
    let mut truths = atom_truths(model, trace, formula);
    let always = vec![TRUE; length];
    let negated = |p: &[Truth]| Vec::from_iter(p.iter().map(|truth| -truth));
    for (id, node) in formula.nodes() {
        let of = |operand: NodeId| &truths[operand.index()][..];
        truths[id.index()] = match node {
            Node::Atom(_) => continue,
            Node::Not(p) => negated(of(p)),
            Node::Connect(connective, p, q) => (of(p).iter().zip(of(q)))
                .map(|(&p, &q)| match connective {
                    Connective::And => p.min(q),
                    Connective::Or => p.max(q),
                    Connective::Implies => q.max(-p),
                    Connective::Xor => -p * q,
                    Connective::Xnor | Connective::Iff => p * q,
                })
                .collect(),
            Node::Next(mode, p) => until(mode, Some(Window { first: 1, last: 1 }), &always, of(p)),
            Node::Finally(mode, window, p) => until(mode, window, &always, of(p)),
            Node::Globally(mode, window, p) => {
                negated(&until(mode, window, &always, &negated(of(p))))
            }
            Node::Until(mode, window, p, q) => until(mode, window, of(p), of(q)),
        };
    }
    truths[formula.root().index()].first() == Some(&FALSE)
}

fn atom_truths(model: &Model, trace: &Trace, formula: &Formula<ExprId>) -> Vec<Vec<Truth>> {
    let mut truths = vec![vec![UNKNOWN; trace.steps.len()]; formula.nodes().len()];
    for (id, node) in formula.nodes() {
        let Node::Atom(atom) = node else { continue };
        let reads = model.exprs.reads(atom);
        let ahead = usize::from(reads.input || reads.next);
        let mut evaluator = Evaluator::new(&model.exprs, [atom]);
        for (truth, step) in (truths[id.index()].iter_mut()).zip(trace.steps.windows(1 + ahead)) {
            evaluator.run(&step[0], &step[ahead]);
            *truth =
                (evaluator.truth(atom)).map_or(UNKNOWN, |holds| if holds { TRUE } else { FALSE });
        }
    }
    truths
}

/// `U` or `S`. Nothing holds before the first step.
fn until(mode: Mode, window: Option<Window>, p: &[Truth], q: &[Truth]) -> Vec<Truth> {
    let (first, last) = window.map_or((0, usize::MAX), |w| (w.first as usize, w.last as usize));
    let at = |step: usize| {
        let (mut found, mut so_far) = (FALSE, TRUE);
        for distance in 0..=last {
            let there = match mode {
                Mode::Past if distance > step => break,
                Mode::Past => step - distance,
                _ if step + distance == p.len() => return found.max(so_far.min(UNKNOWN)),
                _ => step + distance,
            };
            if distance >= first {
                found = found.max(so_far.min(q[there]));
            }
            so_far = so_far.min(p[there]);
            if found >= so_far {
                break;
            }
        }
        found
    };
    (0..p.len()).map(at).collect()
}
