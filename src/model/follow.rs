//! Restricts a model to the runs that show given values, so that a check can fill in the rest.

use super::{
    Assignment, BinaryOp, Claim, Constraint, Domain, ExprId, Model, Property, PropertyKind, Role,
    UnaryOp, Value, VarId, Variable,
};
use crate::formula::Formula;
use crate::syntax::Span;

/// What a run that shows the values must also do.
pub enum Ending<'a> {
    Anywhere,
    /// Break this condition in its last state, or on its last step if the condition reads one.
    Breaking(ExprId),
    /// Go round for ever from this step, fairly, and break the formula. The variables that are not
    /// shown may take several rounds to repeat.
    Looping(usize, &'a Formula<ExprId>),
}

#[doc(hidden)]
impl Model {
    /// A copy with one more variable, which counts steps, and one property, whose counterexamples
    /// are the runs that show `steps` (indexed by step, then by `VarId`) and end as `ending` says.
    pub fn following(&self, steps: &[Vec<Option<Value>>], ending: &Ending) -> Model {
        let mut model = self.clone();
        let span = Span::default();
        let last = steps.len() - 1;
        let (end, restart) = match *ending {
            Ending::Looping(start, _) => (last - 1, start),
            _ => (last + 1, last + 1),
        };
        let clock = model.add_clock(end, restart);
        for (step, values) in steps.iter().enumerate() {
            let place = if step > end { restart } else { step };
            let now = model.clock_shows(clock, place);
            let state = model.pin(now, values, |role| role != Role::Input);
            model.invar.push(state);
            if step < last {
                let inputs = model.pin(now, values, |role| role == Role::Input);
                model.trans.push(inputs);
            }
        }
        let invariant = |model: &Model, condition| {
            let claim = Claim::Invariant(condition, model.exprs.reads(condition));
            (PropertyKind::Invariant, claim)
        };
        let (kind, claim) = match *ending {
            Ending::Looping(_, formula) => (PropertyKind::Ltl, Claim::Ltl(formula.clone())),
            Ending::Anywhere => {
                let arrived = model.clock_shows(clock, last);
                let never = model.exprs.unary(UnaryOp::Not, arrived, span);
                invariant(&model, never)
            }
            Ending::Breaking(condition) => {
                let reads = model.exprs.reads(condition);
                // With no step to break it on, the clock is asked for a time that never comes.
                let place = last.checked_sub(usize::from(reads.input || reads.next));
                let arrived = model.clock_shows(clock, place.unwrap_or(end + 1));
                let kept = (model.exprs).binary(BinaryOp::Implies, arrived, condition, span);
                invariant(&model, kept)
            }
        };
        model.properties = vec![Property {
            kind,
            name: None,
            text: String::new(),
            written: Default::default(),
            instance: None,
            span,
            claim,
        }];
        model
    }

    /// Counts from 0 to `end`, and goes on from `restart`.
    fn add_clock(&mut self, end: usize, restart: usize) -> ExprId {
        let span = Span::default();
        let mut variable = Variable {
            name: "__step".to_owned(),
            span,
            role: Role::State,
            domain: Domain::Range(0, end as i128),
            init: None,
            next: None,
            always: None,
        };
        let clock = (self.exprs).variable(VarId(self.variables.len() as u32), &variable);
        let [zero, one, restart] = [0, 1, restart].map(|number| self.number(number));
        let at_end = self.clock_shows(clock, end);
        let later = self.exprs.binary(BinaryOp::Add, clock, one, span);
        let value = self.exprs.choice(at_end, restart, later, span);
        variable.init = Some(Assignment { value: zero, span });
        variable.next = Some(Assignment { value, span });
        self.variables.push(variable);
        clock
    }

    fn number(&mut self, number: usize) -> ExprId {
        (self.exprs).constant(Value::Int(number as i128), Span::default())
    }

    fn clock_shows(&mut self, clock: ExprId, step: usize) -> ExprId {
        let step = self.number(step);
        (self.exprs).binary(BinaryOp::Equal, clock, step, Span::default())
    }

    /// Whenever `now` holds, the variables of the wanted roles have these values.
    fn pin(
        &mut self,
        now: ExprId,
        values: &[Option<Value>],
        is_wanted: fn(Role) -> bool,
    ) -> Constraint {
        let (exprs, span) = (&mut self.exprs, Span::default());
        let mut all = exprs.constant(Value::Bool(true), span);
        for ((variable, value), index) in self.variables.iter().zip(values).zip(0..) {
            if let Some(value) = value.as_ref().filter(|_| is_wanted(variable.role)) {
                let name = exprs.variable(VarId(index), variable);
                let value = exprs.constant(value.clone(), span);
                let equal = exprs.binary(BinaryOp::Equal, name, value, span);
                all = exprs.binary(BinaryOp::And, all, equal, span);
            }
        }
        let condition = exprs.binary(BinaryOp::Implies, now, all, span);
        Constraint { condition, span }
    }
}
