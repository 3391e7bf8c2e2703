//! Result lines and the list of properties.

use std::io::{self, Write};

use crate::check::{Distance, Verdict};
use crate::model::{Model, Property, PropertyKind};

/// The line that gives a property's verdict, without its counterexample.
pub fn write_result(
    out: &mut impl Write,
    property: &Property,
    verdict: &Verdict,
) -> io::Result<()> {
    let formula = formula_and_instance(property);
    match property.kind {
        // Clients see no space between an instance and `is` here, so none is added.
        PropertyKind::Compute => write!(out, "-- the result of {formula}is ")?,
        PropertyKind::Invariant => write!(out, "-- invariant {formula} is ")?,
        _ => write!(out, "-- specification {formula} is ")?,
    }
    writeln!(out, "{}", verdict_word(verdict))
}

/// What follows `is` in a result line.
pub fn verdict_word(verdict: &Verdict) -> String {
    match verdict {
        Verdict::Holds => "true".into(),
        Verdict::Fails(_) => "false".into(),
        Verdict::Computed(Distance::Steps(steps)) => steps.to_string(),
        Verdict::Computed(Distance::Infinite) => "infinity".into(),
        Verdict::Computed(Distance::Undefined) => "undefined".into(),
        Verdict::Unknown(_) => "unknown".into(),
    }
}

/// What follows `Trace Description:` for a property of this kind.
pub fn counterexample_description(kind: PropertyKind) -> &'static str {
    match kind {
        PropertyKind::Ctl | PropertyKind::Compute => "CTL Counterexample",
        PropertyKind::Ltl => "LTL Counterexample",
        PropertyKind::Psl => "PSL Counterexample",
        PropertyKind::Invariant => "AG alpha Counterexample",
    }
}

/// The table of `-lp`.
pub fn write_property_list(out: &mut impl Write, model: &Model) -> io::Result<()> {
    out.write_all(
        b"**** PROPERTY LIST [ Type, Status, Counter-example Number, Name ] ****\n\
          --------------------------  PROPERTY LIST  -------------------------\n",
    )?;
    for (index, property) in model.properties.iter().enumerate() {
        let kind = match property.kind {
            PropertyKind::Ctl => "CTL",
            PropertyKind::Compute => "Quantitative",
            PropertyKind::Ltl => "LTL",
            PropertyKind::Psl => "PSL",
            PropertyKind::Invariant => "Invar",
        };
        let name = property.name.as_deref().unwrap_or("N/A");
        writeln!(out, "{index:03} :{}", formula_and_instance(property))?;
        writeln!(out, "  [{kind:<15}Unchecked      N/A    {name}]")?;
    }
    Ok(())
}

fn formula_and_instance(property: &Property) -> String {
    match &property.instance {
        Some(instance) => format!("{} IN {instance}", property.text),
        None => format!("{} ", property.text),
    }
}
