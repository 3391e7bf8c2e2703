//! Properties as SMV text, over any spelling of their atoms. PSL is written as the LTL or CTL
//! that it means.

use super::Module;
use crate::formula::{Connective, Formula, Mode, Node, Window};
use crate::model::{Claim, ExprId, Extreme, Model};

/// SMV cannot name a temporal subformula, so one that is shared is written out each time.
const LONGEST_FORMULA: usize = 1 << 26;

pub fn write_properties(
    module: &mut Module,
    model: &Model,
    atom: &dyn Fn(ExprId) -> String,
) -> Result<(), String> {
    for (index, property) in model.properties.iter().enumerate() {
        let too_long = || format!("property {index} would take more than 64 MiB to write");
        let text = |formula| formula_text(formula, atom).ok_or_else(too_long);
        let (keyword, body) = match &property.claim {
            Claim::Ctl(formula) => ("CTLSPEC", text(formula)?),
            Claim::Ltl(formula) => ("LTLSPEC", text(formula)?),
            Claim::Invariant(condition, _) => ("INVARSPEC", atom(*condition)),
            Claim::Compute(extreme, from, to) => {
                let extreme = if *extreme == Extreme::Max {
                    "MAX"
                } else {
                    "MIN"
                };
                (
                    "COMPUTE",
                    format!("{extreme} [{}, {}]", text(from)?, text(to)?),
                )
            }
        };
        let name = property
            .name
            .as_ref()
            .map(|name| format!("NAME {name} := "));
        module.statement(keyword, name.unwrap_or_default() + &body);
    }
    Ok(())
}

fn formula_text(formula: &Formula<ExprId>, atom: &dyn Fn(ExprId) -> String) -> Option<String> {
    let mut texts: Vec<String> = Vec::new();
    let mut room = LONGEST_FORMULA;
    for (_, node) in formula.nodes() {
        let of = |operand: crate::formula::NodeId| &texts[operand.index()];
        let text = match node {
            Node::Atom(id) => atom(id),
            Node::Not(p) => format!("(!{})", of(p)),
            Node::Connect(connective, p, q) => {
                format!("({} {} {})", of(p), sign(connective), of(q))
            }
            Node::Next(mode, p) => format!("({} {})", prefix(mode, None, ['X', 'Y']), of(p)),
            Node::Finally(mode, window, p) => {
                format!("({} {})", prefix(mode, window, ['F', 'O']), of(p))
            }
            Node::Globally(mode, window, p) => {
                format!("({} {})", prefix(mode, window, ['G', 'H']), of(p))
            }
            Node::Until(mode, window, p, q) => until(mode, window, of(p), of(q))?,
        };
        room = room.checked_sub(text.len())?;
        texts.push(text);
    }
    Some(texts.swap_remove(formula.root().index()))
}

fn sign(connective: Connective) -> &'static str {
    match connective {
        Connective::And => "&",
        Connective::Or => "|",
        Connective::Xor => "xor",
        Connective::Xnor => "xnor",
        Connective::Implies => "->",
        Connective::Iff => "<->",
    }
}

fn quantifier(mode: Mode) -> char {
    if mode == Mode::SomePath { 'E' } else { 'A' }
}

fn prefix(mode: Mode, window: Option<Window>, [future, past]: [char; 2]) -> String {
    let letter = if mode == Mode::Past { past } else { future };
    match (mode, window) {
        (Mode::Future | Mode::Past, None) => letter.into(),
        (Mode::Future | Mode::Past, Some(Window { first, last })) => {
            format!("{letter} [{first}, {last}]")
        }
        (_, None) => format!("{}{letter}", quantifier(mode)),
        (_, Some(Window { first, last })) => {
            format!("{}B{letter} {first} .. {last}", quantifier(mode))
        }
    }
}

/// NuSMV cannot check a bounded `U` or `S`, so it is written step by step.
fn until(mode: Mode, window: Option<Window>, p: &str, q: &str) -> Option<String> {
    let (sign, step) = if mode == Mode::Past {
        ('S', 'Y')
    } else {
        ('U', 'X')
    };
    Some(match (mode, window) {
        (Mode::Future | Mode::Past, None) => format!("({p} {sign} {q})"),
        (Mode::Future | Mode::Past, Some(Window { first, last })) => {
            LONGEST_FORMULA.checked_sub((p.len() + q.len()).checked_mul(last as usize)?)?;
            let waits = format!("({p} & {step} ").repeat(first as usize);
            let may_end =
                format!("({q} | {p} & {step} ").repeat(last.saturating_sub(first) as usize);
            format!(
                "{waits}{may_end}{q}{}",
                ")".repeat(last.max(first) as usize)
            )
        }
        (_, None) => format!("{} [{p} U {q}]", quantifier(mode)),
        (_, Some(Window { first, last })) => {
            format!("{} [{p} BU {first} .. {last} {q}]", quantifier(mode))
        }
    })
}
