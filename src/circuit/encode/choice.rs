//! A set-valued assignment as a function of private input bits.
//!
//! Every set reads the input from bit 0 up, and a union picks among its members with the bits
//! above theirs. Branches exclude one another, so they share the bits. Every input picks a member.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::bits::{self, width_for};
use super::compiler::Compiler;
use super::domains::DomainId;
use super::integer::Integer;
use super::term::{Code, Shape, Term};
use super::variables::Moment;
use crate::circuit::WordId;
use crate::model::{BinaryOp, Expr, ExprId, Exprs, Value};

/// The plan for choosing a member of one set.
pub struct Choice {
    root: ExprId,
    /// The alternatives of each part; none for a range or a single value.
    parts: BTreeMap<ExprId, Vec<ExprId>>,
    widths: FxHashMap<ExprId, usize>,
}

/// The distinct operands of a nest of unions.
fn united(exprs: &Exprs, union: ExprId) -> Vec<ExprId> {
    let (mut pending, mut seen, mut found) = (vec![union], FxHashSet::default(), Vec::new());
    while let Some(id) = pending.pop() {
        match exprs[id] {
            _ if !seen.insert(id) => {}
            Expr::Binary(BinaryOp::Union, a, b) => pending.extend([b, a]),
            _ => found.push(id),
        }
    }
    found
}

fn selector_width(alternatives: &[ExprId]) -> usize {
    width_for(alternatives.len() as u128 - 1)
}

impl Choice {
    pub fn new(exprs: &Exprs, root: ExprId) -> Self {
        let (mut parts, mut pending) = (BTreeMap::new(), vec![root]);
        while let Some(id) = pending.pop() {
            parts.entry(id).or_insert_with(|| {
                let alternatives = match exprs[id] {
                    Expr::If(..) if !exprs.is_set(id) => Vec::new(),
                    Expr::If(_, a, b) if matches!(exprs[b], Expr::Fail(..)) => vec![a],
                    Expr::If(_, a, b) => vec![a, b],
                    Expr::Binary(BinaryOp::Union, ..) => united(exprs, id),
                    _ => Vec::new(),
                };
                pending.extend(&alternatives);
                alternatives
            });
        }
        let mut widths = FxHashMap::<ExprId, usize>::default();
        for (&id, alternatives) in &parts {
            let below = alternatives.iter().map(|part| widths[part]).max();
            let own = match exprs[id] {
                Expr::Range(low, high) => width_for(high.abs_diff(low)),
                Expr::Binary(BinaryOp::Union, ..) => selector_width(alternatives),
                _ => 0,
            };
            widths.insert(id, below.unwrap_or(0) + own);
        }
        Self {
            root,
            parts,
            widths,
        }
    }

    pub fn width(&self) -> usize {
        self.widths[&self.root]
    }
}

impl Compiler<'_> {
    /// Whether the constants and ranges in `set` make up all of `domain`.
    pub fn is_whole_domain(&self, set: ExprId, domain: DomainId) -> bool {
        let (exprs, domains) = (&self.model.exprs, &self.memo.domains);
        let code = |value: &Value| domains.code_of(domain, value);
        let mut runs = Vec::new();
        for part in united(exprs, set) {
            match exprs[part] {
                Expr::Constant(ref value) => runs.extend(code(value).map(|code| (code, code))),
                Expr::Range(low, high) if domains.is_range(domain) => {
                    runs.extend(code(&Value::Int(low)).zip(code(&Value::Int(high))));
                }
                _ => {}
            }
        }
        runs.sort_unstable();
        let first_missing = runs.into_iter().fold(0, |missing, (first, last)| {
            if first <= missing {
                missing.max(last + 1)
            } else {
                missing
            }
        });
        (domains.last_code(domain)).is_some_and(|last| first_missing > last)
    }

    /// The code of the member that `input` picks.
    pub fn choose(&mut self, choice: &Choice, input: WordId, domain: DomainId) -> Code {
        let leaves = self.leaves(input, Moment::Now);
        let mut codes = FxHashMap::<ExprId, Code>::default();
        for (&id, alternatives) in &choice.parts {
            let used = &leaves[..choice.widths[&id]];
            let code = match self.model.exprs[id] {
                Expr::Range(low, high) => {
                    let fits = bits::at_most(self.aig(), used, high.abs_diff(low));
                    let clamped = bits::masked(self.aig(), fits, used);
                    let shape = Shape::integer(Integer::in_range(low, high, clamped));
                    let source = (used.len() > 1).then_some(input);
                    self.convert(Term { shape, source }, domain)
                }
                _ if alternatives.is_empty() => self.finish(|this| this.code(id, domain)),
                _ if let [only] = alternatives[..] => codes[&only].clone(),
                Expr::If(condition, then, otherwise) => {
                    let condition = self.finish(|this| this.condition(condition));
                    self.mux_codes(condition, &codes[&then], &codes[&otherwise])
                }
                _ => {
                    let mut rows: Vec<_> =
                        alternatives.iter().map(|id| codes[id].clone()).collect();
                    for &bit in &used[used.len() - selector_width(alternatives)..] {
                        rows = (rows.chunks(2))
                            .map(|pair| self.mux_codes(bit, &pair[pair.len() - 1], &pair[0]))
                            .collect();
                    }
                    rows.swap_remove(0)
                }
            };
            codes.insert(id, code);
        }
        codes[&choice.root].clone()
    }
}
