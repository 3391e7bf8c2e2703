//! Models that are deep or wrong on a large scale. A test's thread has 2 MB of stack.

use super::{load, try_load};
use crate::syntax::MOST_ERRORS;

const LENGTH: usize = 60_000;

#[test]
fn long_chains_of_defines_load_in_either_order() {
    let mut chain: Vec<String> = (0..LENGTH)
        .map(|i| format!("d{} := d{i} & a;", i + 1))
        .collect();
    for _ in 0..2 {
        let model = load(&format!(
            "VAR a : boolean; b : boolean; c : boolean; DEFINE d0 := b; {}
             ASSIGN next(c) := next(d{LENGTH}); SPEC c SPEC a",
            chain.concat()
        ));
        assert_eq!(model.report_order(), [1, 0]);
        chain.reverse();
    }
}

#[test]
fn deep_formulas_are_echoed() {
    let right = format!("{}a{}", "(a | ".repeat(LENGTH), ")".repeat(LENGTH));
    let left = format!("{}a{}", "(".repeat(LENGTH), " U a)".repeat(LENGTH));
    let model = load(&format!(
        "VAR a : boolean; LTLSPEC {left} INVARSPEC {right}"
    ));
    assert!(model.properties[0].text == left && model.properties[1].text == right);
}

#[test]
fn errors_are_capped() {
    let unknown: String = (0..1000).map(|i| format!("INIT unknown{i}\n")).collect();
    for body in [unknown, "VAR a : ;\n".repeat(1000)] {
        let diagnostics = try_load(&body).unwrap_err().diagnostics;
        assert_eq!(diagnostics.len(), MOST_ERRORS + 1);
        assert_eq!(diagnostics[MOST_ERRORS].message, "stopping after 20 errors");
    }
}
