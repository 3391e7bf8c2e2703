//! The plain evaluator: what expressions are worth, given a value for every variable.
//!
//! It shares nothing with the encoding into bits, so that it can judge the engines' evidence.
//! Nodes are visited in the order of their ids, and only when an operand has changed.

mod operators;
mod sets;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{BinaryOp, Expr, ExprId, Exprs, Failure, Value};
pub use sets::Member;

/// Why an expression has no value, and the subexpression where that began.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Failed {
    pub cause: Failure,
    pub origin: ExprId,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Slot {
    Value(Value),
    /// The place of a `Union` or `Range` node. Members are gathered only when asked for, which
    /// keeps a long chain of unions linear.
    Set(usize),
    Failed(Failed),
}

struct Node {
    id: ExprId,
    /// Places of the operands. Unused entries repeat the first.
    operands: [u32; 3],
    is_variable: bool,
}

/// Evaluates a fixed set of expressions, again and again.
pub struct Evaluator<'a> {
    exprs: &'a Exprs,
    places: FxHashMap<ExprId, u32>,
    nodes: Vec<Node>,
    slots: Vec<Slot>,
    changed: Vec<bool>,
    has_run: bool,
}

impl<'a> Evaluator<'a> {
    /// Prepares `roots` and their subexpressions. No others may be asked about.
    pub fn new(exprs: &'a Exprs, roots: impl IntoIterator<Item = ExprId>) -> Self {
        let mut pending: Vec<ExprId> = roots.into_iter().collect();
        let mut needed = FxHashSet::default();
        while let Some(id) = pending.pop() {
            if needed.insert(id) {
                pending.extend(exprs[id].operands());
            }
        }
        let mut order: Vec<ExprId> = needed.into_iter().collect();
        order.sort_unstable();
        let places: FxHashMap<ExprId, u32> = order.iter().copied().zip(0..).collect();
        let node = |&id: &ExprId| {
            let mut operands = exprs[id].operands().map(|operand| places[&operand]);
            let first = operands.next().unwrap_or(places[&id]);
            let mut other = || operands.next().unwrap_or(first);
            Node {
                id,
                operands: [first, other(), other()],
                is_variable: matches!(exprs[id], Expr::Variable(_) | Expr::Next(_)),
            }
        };
        Self {
            exprs,
            nodes: order.iter().map(node).collect(),
            slots: vec![Slot::Value(Value::Bool(false)); order.len()],
            changed: vec![false; order.len()],
            places,
            has_run: false,
        }
    }

    /// Evaluates everything on one step. Both slices are indexed by `VarId`; `now` holds the
    /// state and the inputs that leave it.
    pub fn run(&mut self, now: &[Value], next: &[Value]) {
        for (place, node) in self.nodes.iter().enumerate() {
            self.changed[place] = false;
            let [a, b, c] = node.operands.map(|operand| self.changed[operand as usize]);
            if a | b | c | node.is_variable | !self.has_run {
                let slot = self.compute(place, now, next);
                self.changed[place] = matches!(slot, Slot::Set(_)) || slot != self.slots[place];
                self.slots[place] = slot;
            }
        }
        self.has_run = true;
    }

    /// The value of an expression, unless it fails or is a set.
    pub fn value(&self, id: ExprId) -> Option<&Value> {
        self.slots[self.place(id)].value()
    }

    /// The value of a condition, unless it fails.
    pub fn truth(&self, id: ExprId) -> Option<bool> {
        self.slots[self.place(id)].truth()
    }

    pub fn holds(&self, id: ExprId) -> bool {
        self.truth(id) == Some(true)
    }

    /// The members of a set, in order, with no overlap. A single value is its own only member.
    pub fn members(&self, id: ExprId) -> Result<Vec<Member>, Failed> {
        match self.slots[self.place(id)] {
            Slot::Failed(failed) => Err(failed),
            _ => Ok(self.gather(self.place(id))),
        }
    }

    /// Whether the expression is `value`, or a set that holds it.
    pub fn admits(&self, id: ExprId, value: &Value) -> bool {
        match &self.slots[self.place(id)] {
            Slot::Value(own) => own == value,
            Slot::Set(place) => sets::covers(&self.gather(*place), &Member::of(value)),
            Slot::Failed(_) => false,
        }
    }

    fn place(&self, id: ExprId) -> usize {
        self.places[&id] as usize
    }

    fn compute(&self, place: usize, now: &[Value], next: &[Value]) -> Slot {
        let Node { id, operands, .. } = self.nodes[place];
        let [a, b, c] = operands.map(|operand| &self.slots[operand as usize]);
        let failed = |cause| Slot::Failed(Failed { cause, origin: id });
        match &self.exprs[id] {
            Expr::Constant(value) => Slot::Value(value.clone()),
            Expr::Variable(variable) => Slot::Value(now[variable.index()].clone()),
            Expr::Next(variable) => Slot::Value(next[variable.index()].clone()),
            Expr::Range(..) => Slot::Set(place),
            Expr::Fail(cause, _) => failed(*cause),
            Expr::If(..) => match a.truth() {
                Some(true) => b.clone(),
                Some(false) => c.clone(),
                None => a.clone(),
            },
            Expr::Unary(op, _) => match a {
                Slot::Value(value) => Slot::Value(operators::unary(*op, value)),
                other => other.clone(),
            },
            Expr::Binary(op, ..) => match (op, a, b) {
                (_, lost @ Slot::Failed(_), _) | (_, _, lost @ Slot::Failed(_)) => {
                    operators::decided_by_one(*op, a.value(), b.value())
                        .map_or_else(|| lost.clone(), Slot::Value)
                }
                (BinaryOp::Union, ..) => Slot::Set(place),
                (_, Slot::Value(a), Slot::Value(b)) => {
                    operators::binary(*op, a, b).map_or_else(failed, Slot::Value)
                }
                (BinaryOp::In, ..) => {
                    let [part, whole] = [0, 1].map(|side| self.gather(operands[side] as usize));
                    let inside = part.iter().all(|member| sets::covers(&whole, member));
                    Slot::Value(Value::Bool(inside))
                }
                _ => unreachable!("{op:?} on a set"),
            },
        }
    }

    fn gather(&self, place: usize) -> Vec<Member> {
        let (mut pending, mut members) = (vec![place], Vec::new());
        let mut seen = FxHashSet::default();
        while let Some(place) = pending.pop() {
            match self.slots[place] {
                Slot::Value(ref value) => members.push(Member::of(value)),
                Slot::Set(set) if seen.insert(set) => {
                    let Node { id, operands, .. } = self.nodes[set];
                    match self.exprs[id] {
                        Expr::Range(low, high) => members.push(Member::Integers(low, high)),
                        _ => pending.extend([operands[0] as usize, operands[1] as usize]),
                    }
                }
                _ => {}
            }
        }
        sets::normalised(members)
    }
}

impl Slot {
    fn value(&self) -> Option<&Value> {
        match self {
            Self::Value(value) => Some(value),
            _ => None,
        }
    }

    fn truth(&self) -> Option<bool> {
        match self {
            Self::Value(Value::Bool(truth)) => Some(*truth),
            _ => None,
        }
    }
}
