//! The parts of a model that no run uses: branches of a `case`, and values of a variable.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::FindingKind;
use super::inquiry::Inquiry;
use crate::check::race::Halt;
use crate::circuit::Lit;
use crate::model::{Branch, Domain, Role, Value, VarId};
use crate::syntax::{Diagnostic, Span};

/// A wider range is a number, of which nobody expects every value.
const WIDEST_RANGE: u128 = 256;

/// The instances of each branch, by the place of its guard.
type Branches = IndexMap<Span, Vec<(Branch, Lit)>>;

impl Inquiry<'_> {
    pub fn find_unused(&mut self) -> Result<(), Halt> {
        (self.roots, self.spare) = (Vec::new(), None);
        let mut branches = Branches::new();
        for branch in self.model.branches() {
            let lit = self.root(branch.taken);
            branches.entry(branch.span).or_default().push((branch, lit));
        }
        branches.sort_by_key(|span, _| span.start);
        let variables = (0..self.model.variables.len() as u32).map(VarId);
        let values: Vec<_> = variables.map(|id| (id, self.values_of(id))).collect();
        self.cones.constants.catch_up(&self.cones.encoding.system);
        self.find_untaken(&branches)?;
        values
            .iter()
            .try_for_each(|(id, values)| self.find_unreached(*id, values))
    }

    /// Each value worth asking about, with the root that holds when the variable has it.
    fn values_of(&mut self, id: VarId) -> Vec<(Value, Lit)> {
        let variable = &self.model.variables[id.index()];
        let values = match variable.domain {
            _ if variable.role == Role::Input => Vec::new(),
            Domain::Bool => vec![Value::Bool(false), Value::Bool(true)],
            Domain::Enum(ref values) => values.clone(),
            Domain::Range(low, high) if high.abs_diff(low) < WIDEST_RANGE => {
                (low..=high).map(Value::Int).collect()
            }
            Domain::Range(..) | Domain::Word(_) => Vec::new(),
        };
        let encoding = &mut self.cones.encoding;
        let with_root = |value| {
            let pins: Vec<Lit> = encoding.pins(self.model, id, &value).collect();
            let root = encoding.system.aig.all(pins);
            self.roots.push(root);
            (value, root)
        };
        values.into_iter().map(with_root).collect()
    }

    /// A branch is in use if any instance takes it.
    fn find_untaken(&mut self, branches: &Branches) -> Result<(), Halt> {
        let mut accounted_for = FxHashSet::default();
        'branches: for (&span, instances) in branches {
            let (first, _) = instances[0];
            if first
                .within
                .is_some_and(|outer| accounted_for.contains(&outer))
            {
                accounted_for.insert(span);
                continue;
            }
            for (branch, lit) in instances {
                let reads = self.model.exprs.reads(branch.taken);
                if branch.is_exempt || self.is_ever_met(*lit, reads.input || reads.next)? {
                    continue 'branches;
                }
            }
            accounted_for.insert(span);
            let warning = Diagnostic::warning("a branch of a `case` is never taken")
                .at(span, "this is never the first guard that holds");
            self.report(FindingKind::BranchNeverTaken, Vec::new(), warning);
        }
        Ok(())
    }

    fn find_unreached(&mut self, id: VarId, values: &[(Value, Lit)]) -> Result<(), Halt> {
        let mut missing: Vec<(&Value, &Value)> = Vec::new();
        for (value, root) in values {
            if self.is_ever_met(*root, false)? {
                continue;
            }
            match (missing.last_mut(), value) {
                (Some((_, last)), &Value::Int(number)) if **last == Value::Int(number - 1) => {
                    *last = value;
                }
                _ => missing.push((value, value)),
            }
        }
        if missing.is_empty() {
            return Ok(());
        }
        let (model, variable) = (&*self.model, &self.model.variables[id.index()]);
        let show = |&(first, last): &(&Value, &Value)| match first == last {
            true => model.show(first),
            false => format!("{}..{}", model.show(first), model.show(last)),
        };
        let missing: Vec<String> = missing.iter().map(show).collect();
        let message = format!("{} is never {}", variable.name, missing.join(", "));
        let warning = Diagnostic::warning(message).at(variable.span, "declared here");
        self.report(FindingKind::ValueNeverReached, Vec::new(), warning);
        Ok(())
    }
}
