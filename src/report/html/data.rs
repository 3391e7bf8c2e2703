//! A counterexample in the compact form that the page's script reads.

use serde_json::{Value, json};

use crate::report::document::{Counterexample, Datum, Graph, Type};

/// JSON with no `<`, so that it can neither end its `script` element nor open a comment there.
pub fn of_trace(trace: &Counterexample, graph: Option<&Graph>) -> String {
    let subformulas = trace.subformulas.iter().map(|part| {
        let truths = part.truth.iter().map(|truth| truth.map_or(Datum::Absent, Datum::Truth));
        let truths: Vec<Datum> = truths.collect();
        json!({"name": part.text, "depth": part.depth, "isBoolean": true, "changes": changes(&truths)})
    });
    let variables = trace.variables.iter().map(|column| {
        json!({
            "name": column.name,
            "role": column.role,
            "distance": column.distance,
            "isBoolean": column.ty == Type::Boolean,
            "changes": changes(&column.values),
        })
    });
    let data = json!({
        "length": trace.length,
        "loopStart": trace.loop_start,
        "failingStep": trace.failing_step,
        "failingSubformula": trace.failing_subformula,
        "subformulas": Value::from_iter(subformulas),
        "variables": Value::from_iter(variables),
        "path": graph.and_then(|graph| graph.path_of(trace)),
    });
    data.to_string().replace('<', "\\u003c")
}

/// For each run of equal values, its length and then the value.
fn changes(values: &[Datum]) -> Value {
    let runs = values.chunk_by(|a, b| a == b);
    Value::from_iter(runs.flat_map(|run| [json!(run.len()), json!(run[0])]))
}
