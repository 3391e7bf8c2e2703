//! One self-contained page of results. All but the counterexamples is plain markup; each of those
//! is data that `page.js` reads when its property is first shown.

mod data;
mod graph;

use std::io::{self, Write};

use super::document::{Document, Message, ModelResults, PropertyResult, Verdict};
use super::junit::escape;

const HEAD: &str = r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">"#;

pub fn write_html(out: &mut impl Write, document: &Document) -> io::Result<()> {
    let title = match &document.models[..] {
        [only] => escape(&only.file),
        models => format!("{} models", models.len()),
    };
    let (style, tally) = (include_str!("page.css"), tally(document));
    writeln!(out, "{HEAD}\n<title>{title} - rusmv</title>")?;
    writeln!(out, "<style>\n{style}</style>\n</head>\n<body>")?;
    writeln!(out, "<header><h1>{title}</h1><p>{tally}</p></header>")?;
    writeln!(out, r#"<nav aria-label="Properties">"#)?;
    for (number, model) in document.models.iter().enumerate() {
        if document.models.len() > 1 {
            writeln!(out, "<h2>{}</h2>", escape(&model.file))?;
        }
        write_links(out, number, model)?;
    }
    writeln!(out, "</nav>\n<main>")?;
    for (number, model) in document.models.iter().enumerate() {
        write_model(out, number, model)?;
    }
    let (viewer, script) = (include_str!("viewer.html"), include_str!("page.js"));
    let grid = include_str!("grid.js");
    writeln!(
        out,
        "</main>\n{viewer}<script type=\"module\">\n{grid}\n{script}</script>"
    )?;
    writeln!(out, "</body>\n</html>")
}

fn tally(document: &Document) -> String {
    let properties = || document.models.iter().flat_map(|model| &model.properties);
    let total: usize = document
        .models
        .iter()
        .map(|model| model.property_count)
        .fold(0, usize::saturating_add);
    let counted = |class| {
        (
            properties().filter(|each| class_of(each) == class).count(),
            class,
        )
    };
    let classes = ["false", "vacuous", "true", "computed", "unknown"].map(counted);
    let errors = document
        .models
        .iter()
        .filter(|model| model.errors().next().is_some());
    let checked = classes.iter().map(|(count, _)| count).sum();
    let rest = [
        (total.saturating_sub(checked), "unchecked"),
        (errors.count(), "with errors"),
    ];
    let counts = classes.iter().chain(&rest).filter(|(count, _)| *count > 0);
    Vec::from_iter(counts.map(|(count, class)| format!("{count} {class}"))).join(", ")
}

fn class_of(property: &PropertyResult) -> &'static str {
    match property.verdict {
        Verdict::True if property.vacuous => "vacuous",
        Verdict::True => "true",
        Verdict::False => "false",
        Verdict::Computed => "computed",
        Verdict::Unknown => "unknown",
        Verdict::Unchecked => "unchecked",
    }
}

fn badge(property: &PropertyResult) -> String {
    let text = match class_of(property) {
        "vacuous" => "vacuous".into(),
        _ => escape(&property.answer()),
    };
    format!(
        r#"<span class="badge {}">{text}</span>"#,
        class_of(property)
    )
}

fn write_links(out: &mut impl Write, number: usize, model: &ModelResults) -> io::Result<()> {
    writeln!(out, "<ul>")?;
    if model.errors().next().is_some() {
        let badge = r#"<span class="badge false">error</span>"#;
        writeln!(
            out,
            r##"<li><a href="#m{number}">{badge} <span>The model</span></a></li>"##
        )?;
    }
    for property in &model.properties {
        let (index, badge, title) = (property.index, badge(property), escape(&property.title()));
        writeln!(
            out,
            r##"<li><a href="#m{number}-p{index}">{badge} <span>{title}</span></a></li>"##
        )?;
    }
    writeln!(out, "</ul>")
}

fn write_model(out: &mut impl Write, number: usize, model: &ModelResults) -> io::Result<()> {
    writeln!(out, r#"<article id="m{number}">"#)?;
    (model.errors()).try_for_each(|error| write_message(out, "error", error))?;
    for property in &model.properties {
        writeln!(out, r#"<section id="m{number}-p{}">"#, property.index)?;
        write_property(out, property)?;
        if let Some(trace) = &property.trace {
            let data = data::of_trace(trace, model.graph.as_ref());
            writeln!(out, r#"<script type="application/json">{data}</script>"#)?;
            writeln!(
                out,
                "<noscript><p>The counterexample needs JavaScript.</p></noscript>"
            )?;
        }
        writeln!(out, "</section>")?;
    }
    if let Some(graph) = &model.graph {
        graph::write(out, graph)?;
    }
    if model.diagnostics.len() > model.errors().count() {
        writeln!(
            out,
            "<details><summary>All warnings about this model</summary>"
        )?;
        (model.warnings()).try_for_each(|warning| write_message(out, "warning", warning))?;
        writeln!(out, "</details>")?;
    }
    writeln!(out, "</article>")
}

fn write_property(out: &mut impl Write, property: &PropertyResult) -> io::Result<()> {
    writeln!(
        out,
        "<h2>{} {}</h2>",
        badge(property),
        escape(&property.title())
    )?;
    let mut facts = vec![format!("{}:{}", property.file, property.line)];
    facts.push(format!("property {}", property.index));
    facts.extend(property.instance.iter().map(|path| format!("in {path}")));
    facts.extend(property.engine.iter().map(|engine| format!("by {engine}")));
    facts.extend(property.seconds.map(|seconds| format!("{seconds:.3} s")));
    writeln!(
        out,
        r#"<p class="facts">{}</p>"#,
        escape(&facts.join(" · "))
    )?;
    writeln!(
        out,
        r#"<pre class="source">{}</pre>"#,
        escape(&property.source)
    )?;
    (property.vacuity.iter())
        .try_for_each(|finding| write_message(out, "warning", &finding.message))
}

fn write_message(out: &mut impl Write, class: &str, message: &Message) -> io::Result<()> {
    let text = escape(&message.to_string());
    writeln!(out, r#"<pre class="{class}"><b>{class}:</b> {text}</pre>"#)
}
