//! Lists of the model's variables and DEFINEs.

use std::io::Write;

use indexmap::IndexMap;
use rusmv::model::{Domain, ExprId, Model, Role, Type, VarId, Variable};
use rusmv::report;

use super::arguments::Arguments;
use super::console::Console;
use super::work::Work;
use super::{Done, checks};

const ROLES: [(Role, char, &str); 3] = [
    (Role::Input, 'i', "Input"),
    (Role::State, 's', "State"),
    (Role::Frozen, 'f', "Frozen"),
];
/// How many values of a range are spelled out.
const MOST_VALUES: i128 = 16;

pub fn show_variables(work: &mut Work, console: &mut Console, arguments: &Arguments) -> Done {
    let model = work.model();
    let of_role = |role| {
        model
            .variables
            .iter()
            .filter(move |variable| variable.role == role)
    };
    let is_any_named = ROLES.iter().any(|(_, letter, _)| arguments.has(*letter));
    let chosen = [ROLES[0], ROLES[2], ROLES[1]]
        .into_iter()
        .filter(|role| !is_any_named || arguments.has(role.1));
    let chosen: Vec<&Variable> = chosen.flat_map(|role| of_role(role.0)).collect();
    checks::into_file(console, arguments, |console| {
        if arguments.has('D') {
            for define in &model.defines {
                writeln!(
                    console,
                    "  {} : {}",
                    define.name,
                    type_of(model, define.value)
                )?;
            }
            return Ok(());
        }
        if arguments.has('t') {
            return tally(console, model, "all selected variables", &chosen);
        }
        for (role, _, title) in ROLES.into_iter().filter(|_| !arguments.has('V')) {
            tally(
                console,
                model,
                &format!("{title} Variables"),
                &of_role(role).collect::<Vec<_>>(),
            )?;
        }
        for variable in &chosen {
            writeln!(
                console,
                "  {} : {}",
                variable.name,
                values_of(model, &variable.domain)
            )?;
        }
        if !arguments.has('V') {
            let [input, state, frozen] =
                ROLES.map(|role| of_role(role.0).map(bits_of).sum::<u32>());
            let all = input + state + frozen;
            writeln!(
                console,
                "Number of bits: {all} ({frozen} frozen, {input} input, {state} state)"
            )?;
        }
        Ok(())
    })
}

fn tally(console: &mut Console, model: &Model, title: &str, variables: &[&Variable]) -> Done {
    let mut counts: IndexMap<&Domain, usize> = IndexMap::new();
    (variables.iter()).for_each(|variable| *counts.entry(&variable.domain).or_default() += 1);
    writeln!(console, "Number of {title}: {}", variables.len())?;
    for (domain, count) in counts.into_iter().rev() {
        writeln!(console, "    {count}: {}", values_of(model, domain))?;
    }
    Ok(())
}

fn values_of(model: &Model, domain: &Domain) -> String {
    let Domain::Range(low, high) = *domain else {
        return report::type_text(model, domain);
    };
    let shown = (low..=high.min(low + MOST_VALUES - 1)).map(|value| value.to_string());
    let others = Some(high - low + 1 - MOST_VALUES).filter(|others| *others > 0);
    let shown: Vec<String> = shown
        .chain(others.map(|others| format!("(other {others} values)")))
        .collect();
    format!("{{{}}}", shown.join(", "))
}

fn bits_of(variable: &Variable) -> u32 {
    let last_code = match &variable.domain {
        Domain::Bool => 1,
        Domain::Range(low, high) => high.abs_diff(*low),
        Domain::Enum(values) => values.len() as u128 - 1,
        Domain::Word(word) => return word.width,
    };
    u128::BITS - last_code.leading_zeros()
}

fn type_of(model: &Model, id: ExprId) -> String {
    let name = match model.exprs.ty(id) {
        Type::Bool => "boolean".into(),
        Type::Int { .. } => "integer".into(),
        Type::Enum => "symbolic".into(),
        Type::Word(word) => report::type_text(model, &Domain::Word(word)),
    };
    if model.exprs.is_set(id) {
        name + "-set"
    } else {
        name
    }
}

pub fn show_dependencies(work: &mut Work, console: &mut Console, arguments: &Arguments) -> Done {
    let text = arguments
        .text('e')
        .ok_or("show_dependencies needs an expression, after -e")?;
    let steps = arguments.number('k')?.unwrap_or(usize::MAX);
    let variable = work
        .model()
        .variables
        .iter()
        .position(|variable| variable.name == text);
    let define = work
        .model()
        .defines
        .iter()
        .find(|define| define.name == text);
    let mut root = define.map(|define| define.value);
    if variable.is_none() && root.is_none() {
        let parsed = work.checker.model_mut().parse_condition(text);
        root = Some(parsed.map_err(|diagnostics| work.refuse(&diagnostics))?.0);
    }
    let model = work.model();
    let variables = model.dependencies(
        root,
        variable
            .map(|index| VarId(index as u32))
            .into_iter()
            .collect(),
        steps,
    );
    let names: Vec<&str> = variables
        .iter()
        .map(|id| &*model.variables[id.index()].name)
        .collect();
    console.note(format_args!("{{{}}}", names.join(", ")))
}
