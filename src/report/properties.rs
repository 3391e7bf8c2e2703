//! Lists of properties with their results so far.

use std::io::{self, Write};

use super::junit::escape;
use super::results::formula_and_instance;
use crate::check::{Distance, Verdict};
use crate::model::{Model, PropertyKind};

/// How a property was decided.
#[derive(Clone, Debug)]
pub struct Standing {
    pub verdict: Verdict,
    /// The number of its counterexample.
    pub trace: Option<usize>,
}

pub fn kind_name(kind: PropertyKind) -> &'static str {
    match kind {
        PropertyKind::Ctl => "CTL",
        PropertyKind::Compute => "Quantitative",
        PropertyKind::Ltl => "LTL",
        PropertyKind::Psl => "PSL",
        PropertyKind::Invariant => "Invar",
    }
}

fn status(standing: Option<&Standing>) -> String {
    match standing.map(|standing| &standing.verdict) {
        None | Some(Verdict::Unknown(_)) => "Unchecked".into(),
        Some(Verdict::Holds) => "True".into(),
        Some(Verdict::Fails(_)) => "False".into(),
        Some(Verdict::Computed(Distance::Steps(steps))) => steps.to_string(),
        Some(Verdict::Computed(Distance::Infinite)) => "Infinite".into(),
        Some(Verdict::Computed(Distance::Undefined)) => "Undefined".into(),
    }
}

/// The table of `-lp`.
pub fn write_property_list(out: &mut impl Write, model: &Model) -> io::Result<()> {
    write_property_table(
        out,
        model,
        (0..model.properties.len()).map(|index| (index, None)),
    )
}

pub fn write_property_table<'a>(
    out: &mut impl Write,
    model: &Model,
    rows: impl Iterator<Item = (usize, Option<&'a Standing>)>,
) -> io::Result<()> {
    out.write_all(
        b"**** PROPERTY LIST [ Type, Status, Counter-example Number, Name ] ****\n\
          --------------------------  PROPERTY LIST  -------------------------\n",
    )?;
    for (index, standing) in rows {
        let property = &model.properties[index];
        let (kind, name) = (
            kind_name(property.kind),
            property.name.as_deref().unwrap_or("N/A"),
        );
        let trace = standing.and_then(|standing| standing.trace);
        let trace = trace.map_or("N/A".into(), |number| number.to_string());
        writeln!(out, "{index:03} :{}", formula_and_instance(property))?;
        writeln!(
            out,
            "  [{kind:<15}{:<15}{trace:<7}{name}]",
            status(standing)
        )?;
    }
    Ok(())
}

pub fn write_property_xml<'a>(
    out: &mut impl Write,
    model: &Model,
    rows: impl Iterator<Item = (usize, Option<&'a Standing>)>,
) -> io::Result<()> {
    out.write_all(
        br#"<?xml version="1.0"?>
<properties xmlns="http://es.fbk.eu"
xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
xsi:schemaLocation="http://es.fbk.eu/xsd properties.xsd">

"#,
    )?;
    for (index, standing) in rows {
        let property = &model.properties[index];
        let formula = formula_and_instance(property).replace("]]>", "]]]]><![CDATA[>");
        let name = escape(property.name.as_deref().unwrap_or_default());
        let trace = standing.and_then(|standing| standing.trace).unwrap_or(0);
        writeln!(
            out,
            "  <property>\n    <name>{name}</name>\n    <index>{index}</index>"
        )?;
        writeln!(out, "    <formula><![CDATA[\n{formula}\n]]>\n</formula>")?;
        writeln!(out, "    <type>{}</type>", kind_name(property.kind))?;
        writeln!(
            out,
            "    <status>{}</status>",
            status(standing).to_uppercase()
        )?;
        writeln!(
            out,
            "    <bound>-1</bound>\n    <trace>{trace}</trace>\n </property>\n"
        )?;
    }
    writeln!(out, "</properties>")
}
