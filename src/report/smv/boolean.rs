//! The model in bits as SMV: a boolean variable for each bit, and a DEFINE for each gate.

use rustc_hash::FxHashMap;

use super::properties::write_properties;
use super::{Module, fresh_prefix, keyword_of};
use crate::circuit::{Encoding, Gate, Lit, System};
use crate::model::{Domain, ExprId, Model, Role, VarId};

pub fn boolean_model(model: &Model) -> Result<String, String> {
    let mut encoding = Encoding::new(model);
    let atoms = model
        .properties
        .iter()
        .flat_map(|property| property.claim.atoms());
    let atoms: FxHashMap<ExprId, Lit> = atoms
        .map(|atom| (atom, encoding.predicate(model, atom)))
        .collect();
    let (system, mut module) = (&encoding.system, Module::new());
    let names = bit_names(model, &encoding);
    for (bit, name) in system.bits.iter().zip(&names) {
        let role = if bit.is_input() {
            Role::Input
        } else {
            Role::State
        };
        module.item(keyword_of(role), format!("{name} : boolean"));
    }
    let prefix = fresh_prefix(model, "g");
    let text = |lit: Lit| {
        let sign = if lit.is_negated() { "!" } else { "" };
        match system.aig.gate(lit) {
            Gate::False if lit.is_negated() => "TRUE".into(),
            Gate::False => "FALSE".into(),
            Gate::Now(bit) => format!("{sign}{}", names[bit.index()]),
            Gate::Next(bit) => format!("{sign}next({})", names[bit.index()]),
            Gate::And(..) => format!("{sign}{prefix}{}", lit.node()),
        }
    };
    for (node, gate) in system.aig.gates().iter().enumerate() {
        if let Gate::And(a, b) = *gate {
            module.item(
                "DEFINE",
                format!("{prefix}{node} := {} & {}", text(a), text(b)),
            );
        }
    }
    for (bit, name) in system.bits.iter().zip(&names) {
        if let Some(function) = bit.function() {
            module.item("ASSIGN", format!("next({name}) := {}", text(function)));
        }
    }
    for (keyword, lit) in constraints(system).filter(|(_, lit)| *lit != Lit::TRUE) {
        module.statement(keyword, text(lit));
    }
    for &(p, q) in &system.compassion {
        module.statement("COMPASSION", format!("({}, {})", text(p), text(q)));
    }
    write_properties(&mut module, model, &|atom| {
        format!("({})", text(atoms[&atom]))
    })?;
    Ok(module.text)
}

fn constraints(system: &System) -> impl Iterator<Item = (&'static str, Lit)> {
    let own = system.word_ids().flat_map(|id| {
        let word = &system.words[id.index()];
        let is_input = system.bits_of(id).iter().any(|bit| bit.is_input());
        [
            (if is_input { "TRANS" } else { "INVAR" }, word.domain),
            ("INIT", word.init),
        ]
    });
    let lists = [
        ("INIT", &system.init),
        ("INVAR", &system.invar),
        ("TRANS", &system.trans),
        ("JUSTICE", &system.justice),
    ];
    own.chain(
        (lists.into_iter()).flat_map(|(keyword, lits)| lits.iter().map(move |&lit| (keyword, lit))),
    )
}

/// `x.bit0` is the lowest bit of `x`. The other inputs make the choices of set-valued assignments.
fn bit_names(model: &Model, encoding: &Encoding) -> Vec<String> {
    let (system, prefix) = (&encoding.system, fresh_prefix(model, "choice"));
    let mut names: Vec<String> = system
        .bit_ids()
        .map(|bit| format!("{prefix}{}", bit.0))
        .collect();
    for (variable, index) in model.variables.iter().zip(0..) {
        let bits = encoding
            .word_of(VarId(index))
            .map(|word| system.words[word.index()].bit_ids());
        for (place, bit) in bits.into_iter().flatten().enumerate() {
            names[bit.index()] = match variable.domain {
                Domain::Bool => variable.name.clone(),
                _ => format!("{}.bit{place}", variable.name),
            };
        }
    }
    names
}
