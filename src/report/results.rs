//! Result lines.

use std::io::{self, Write};

use crate::check::{Distance, Verdict};
use crate::model::{Property, PropertyKind};

/// The line that gives a property's verdict, without its counterexample.
pub fn write_result(
    out: &mut impl Write,
    property: &Property,
    verdict: &Verdict,
) -> io::Result<()> {
    write_verdict(out, property.kind, &formula_and_instance(property), verdict)
}

/// A result line in which `formula` stands for the property.
pub fn write_verdict(
    out: &mut impl Write,
    kind: PropertyKind,
    formula: &str,
    verdict: &Verdict,
) -> io::Result<()> {
    match kind {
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

/// What stands for a property in its result line.
pub fn formula_and_instance(property: &Property) -> String {
    match &property.instance {
        Some(instance) => format!("{} IN {instance}", property.text),
        None => format!("{} ", property.text),
    }
}
