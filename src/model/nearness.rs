//! How directly each variable bears on a property: a breadth-first search from its conditions,
//! through assignments and through the constraints that tie variables together.

use super::{Expr, ExprId, Model};

/// Counts of assignments or constraints. What has no bearing has no count.
pub struct Nearness {
    /// Indexed by `VarId`.
    pub variables: Vec<Option<u32>>,
    /// Indexed by `ExprId`.
    pub expressions: Vec<Option<u32>>,
}

#[doc(hidden)]
impl Model {
    pub fn nearness_to(&self, conditions: impl IntoIterator<Item = ExprId>) -> Nearness {
        let mut variables = vec![None; self.variables.len()];
        let mut expressions = vec![None; self.exprs.ids().len()];
        let mut ties = Ties::of(self);
        let (mut layer, mut distance) = (Vec::from_iter(conditions), 0);
        while !layer.is_empty() {
            let mut further = Vec::new();
            while let Some(id) = layer.pop() {
                if expressions[id.index()].is_some() {
                    continue;
                }
                expressions[id.index()] = Some(distance);
                layer.extend(self.exprs[id].operands());
                if let Expr::Variable(found) | Expr::Next(found) = self.exprs[id]
                    && variables[found.index()].is_none()
                {
                    variables[found.index()] = Some(distance);
                    let variable = &self.variables[found.index()];
                    let assignments = [variable.init, variable.next, variable.always];
                    further.extend(assignments.into_iter().flatten().map(|each| each.value));
                    ties.take_readers(found.index(), &mut further);
                }
            }
            (layer, distance) = (further, distance + 1);
        }
        Nearness {
            variables,
            expressions,
        }
    }
}

/// The expressions within INIT, INVAR and TRANS, by what they read.
struct Ties {
    of_variable: Vec<Vec<ExprId>>,
    of_expression: Vec<Vec<ExprId>>,
}

impl Ties {
    fn of(model: &Model) -> Self {
        let mut is_within = vec![false; model.exprs.ids().len()];
        let mut ties = Self {
            of_variable: vec![Vec::new(); model.variables.len()],
            of_expression: vec![Vec::new(); is_within.len()],
        };
        for constraint in model.init.iter().chain(&model.invar).chain(&model.trans) {
            is_within[constraint.condition.index()] = true;
        }
        for id in model.exprs.ids().rev() {
            if !is_within[id.index()] {
                continue;
            }
            if let Expr::Variable(variable) | Expr::Next(variable) = model.exprs[id] {
                ties.of_variable[variable.index()].push(id);
            }
            for operand in model.exprs[id].operands() {
                is_within[operand.index()] = true;
                ties.of_expression[operand.index()].push(id);
            }
        }
        ties
    }

    /// Each link is followed once, so all calls together take linear time.
    fn take_readers(&mut self, variable: usize, readers: &mut Vec<ExprId>) {
        let mut waiting = std::mem::take(&mut self.of_variable[variable]);
        while let Some(id) = waiting.pop() {
            readers.push(id);
            waiting.append(&mut self.of_expression[id.index()]);
        }
    }
}
