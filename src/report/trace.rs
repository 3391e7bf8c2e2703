//! Traces as blocks of states and inputs, each listing what changed.

use std::io::{self, Write};

use crate::model::{
    BinaryOp, Define, Evaluator, Expr, ExprId, Failed, Failure, Member, Model, Reads, Role, Value,
};
use crate::trace::Trace;

/// Writes the trace that follows a false result. `number` counts traces from 1.
pub fn write_counterexample(
    out: &mut impl Write,
    model: &Model,
    trace: &Trace,
    description: &str,
    number: usize,
) -> io::Result<()> {
    writeln!(
        out,
        "-- as demonstrated by the following execution sequence"
    )?;
    writeln!(out, "Trace Description: {description} ")?;
    writeln!(out, "Trace Type: Counterexample ")?;
    let has_inputs = model.variables.iter().any(|v| v.role == Role::Input);
    let mut state = Block::new(model, &[Role::Frozen, Role::State], &[Group::State]);
    let mut leaving = Block::new(model, &[], &[Group::StateAndInput, Group::Next]);
    let mut input = Block::new(model, &[Role::Input], &[Group::Input]);
    for (index, now) in trace.steps.iter().enumerate() {
        if trace.loop_start == Some(index) {
            writeln!(out, "  -- Loop starts here")?;
        }
        writeln!(out, "  -> State: {number}.{} <-", index + 1)?;
        state.write_changes(out, now, now)?;
        let Some(next) = trace.steps.get(index + 1) else {
            break;
        };
        leaving.write_changes(out, now, next)?;
        if has_inputs {
            writeln!(out, "  -> Input: {number}.{} <-", index + 2)?;
            input.write_changes(out, now, next)?;
        }
    }
    Ok(())
}

/// What a DEFINE reads, which decides where it is shown.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Group {
    State,
    StateAndInput,
    Next,
    Input,
}

impl Group {
    fn of(reads: Reads) -> Self {
        match (reads.next, reads.input, reads.state) {
            (true, ..) => Self::Next,
            (_, true, true) => Self::StateAndInput,
            (_, true, false) => Self::Input,
            _ => Self::State,
        }
    }
}

/// A list of names, each with the value that was last printed for it.
struct Block<'a> {
    model: &'a Model,
    variables: Vec<(usize, Option<&'a Value>)>,
    defines: Vec<(&'a Define, Option<Shown>)>,
    evaluator: Evaluator<'a>,
}

#[derive(PartialEq, Eq)]
enum Shown {
    Value(Value),
    Text(String),
}

impl<'a> Block<'a> {
    fn new(model: &'a Model, roles: &[Role], groups: &[Group]) -> Self {
        let variables = roles.iter().flat_map(|role| {
            let all = model.variables.iter().enumerate();
            all.filter(|(_, variable)| variable.role == *role && !is_hidden(&variable.name))
        });
        let defines = groups.iter().flat_map(|group| {
            let all = model.defines.iter();
            all.filter(|define| Group::of(define.reads) == *group && !is_hidden(&define.name))
        });
        Self {
            model,
            variables: variables.map(|(index, _)| (index, None)).collect(),
            evaluator: Evaluator::new(&model.exprs, defines.clone().map(|define| define.value)),
            defines: defines.map(|define| (define, None)).collect(),
        }
    }

    fn write_changes(
        &mut self,
        out: &mut impl Write,
        now: &'a [Value],
        next: &[Value],
    ) -> io::Result<()> {
        let model = self.model;
        for (index, printed) in &mut self.variables {
            let value = &now[*index];
            if printed.replace(value) != Some(value) {
                writeln!(
                    out,
                    "    {} = {}",
                    model.variables[*index].name,
                    model.show(value)
                )?;
            }
        }
        self.evaluator.run(now, next);
        for (define, printed) in &mut self.defines {
            let shown = show(model, &self.evaluator, define.value);
            match &shown {
                None => continue,
                _ if shown == *printed => continue,
                Some(Shown::Value(value)) => {
                    writeln!(out, "    {} = {}", define.name, model.show(value))?;
                }
                Some(Shown::Text(text)) => writeln!(out, "    {} = {text}", define.name)?,
            }
            *printed = shown;
        }
        Ok(())
    }
}

fn is_hidden(name: &str) -> bool {
    name.rsplit('.')
        .next()
        .is_some_and(|last| last.starts_with("__"))
}

/// A set is shown as its members and a zero divisor as the division; other failures show nothing.
fn show(model: &Model, evaluator: &Evaluator, id: ExprId) -> Option<Shown> {
    if let Some(value) = evaluator.value(id) {
        return Some(Shown::Value(value.clone()));
    }
    let text = match evaluator.members(id) {
        Ok(members) => {
            let members: Vec<_> = members.iter().map(|m| show_member(model, m)).collect();
            members.join(", ")
        }
        Err(Failed {
            cause: Failure::DivisionByZero,
            origin,
        }) => {
            let Expr::Binary(op, dividend, divisor) = model.exprs[origin] else {
                return None;
            };
            let sign = if op == BinaryOp::Modulo { "mod" } else { "/" };
            let dividend = model.show(evaluator.value(dividend)?);
            format!(
                "{dividend} {sign} {}",
                model.show(evaluator.value(divisor)?)
            )
        }
        Err(_) => return None,
    };
    Some(Shown::Text(text))
}

fn show_member(model: &Model, member: &Member) -> String {
    match *member {
        Member::Integers(low, high) if low == high => low.to_string(),
        Member::Integers(low, high) if low + 1 == high => format!("{low}, {high}"),
        Member::Integers(low, high) => format!("{low} .. {high}"),
        Member::Other(ref value) => model.show(value),
    }
}
