//! The replay of traces must refuse each kind of false evidence.

use rusmv::model::Value;
use rusmv::trace::{Trace, replay};

use crate::random::load;

/// Replays `steps` against the one property in `body`. A step is the values of `x` and the input `i`.
fn judge(body: &str, steps: &[(i128, i128)], loop_start: Option<usize>) -> String {
    let model = load(&format!("MODULE main VAR x : 0..3; IVAR i : 0..1; {body}")).unwrap();
    let step = |&(x, i): &(i128, i128)| {
        let names = model.variables.iter().map(|variable| &variable.name);
        names
            .map(|name| Value::Int(if name == "i" { i } else { x }))
            .collect()
    };
    let steps = steps.iter().map(step).collect();
    let verdict = replay(
        &model,
        &Trace { steps, loop_start },
        &model.properties[0].claim,
    );
    verdict.map_or_else(|mismatch| mismatch.to_string(), |()| "accepted".into())
}

#[test]
fn a_trace_must_be_a_run() {
    let steps = [(0, 1), (1, 0), (2, 0)];
    for (body, wanted) in [
        ("ASSIGN init(x) := 0..1; next(x) := {1, 2};", "accepted"),
        (
            "ASSIGN init(x) := 1..2;",
            "at state 1, x breaks its assignment",
        ),
        ("ASSIGN x := {0, 1};", "at state 3, x breaks its assignment"),
        (
            "ASSIGN next(x) := i;",
            "at state 2, x cannot take its next value",
        ),
        (
            "FROZENVAR f : 0..3;",
            "at state 1, f cannot take its next value",
        ),
        ("VAR y : 0..1;", "at state 3, y is outside its type"),
        (
            "INIT x < 3 & x = 1",
            "at state 1, conjunct 2 of INIT does not hold",
        ),
        (
            "INVAR x != 1",
            "at state 2, conjunct 1 of INVAR does not hold",
        ),
        (
            "TRANS next(x) = x + i",
            "at state 2, conjunct 1 of TRANS does not hold",
        ),
        ("TRANS 2 / x > 0 | x = 0", "accepted"),
        (
            "TRANS 2 / x > 0 xor x = 0",
            "at state 1, conjunct 1 of TRANS does not hold",
        ),
    ] {
        assert_eq!(
            judge(&format!("{body} INVARSPEC x != 2"), &steps, None),
            wanted,
            "{body}"
        );
    }
}

#[test]
fn an_invariant_must_be_false_at_the_end() {
    let steps = [(0, 1), (1, 0), (2, 1)];
    for (invariant, wanted) in [
        ("x != 1", "at state 3, the invariant is not false"),
        ("i = 0", "at state 2, the invariant is not false"),
        ("i = 1", "accepted"),
        ("next(x) != 2", "accepted"),
    ] {
        assert_eq!(
            judge(&format!("INVARSPEC {invariant}"), &steps, None),
            wanted,
            "{invariant}"
        );
    }
}

#[test]
fn a_lasso_must_close_and_be_fair() {
    let steps = [(0, 1), (1, 0), (2, 0), (1, 1)];
    for (fairness, start, wanted) in [
        ("", None, "at state 4, the trace ends without a loop"),
        ("", Some(0), "at state 4, x does not close the loop"),
        ("", Some(3), "at state 4, the loop has no step"),
        ("JUSTICE x = 2 & i = 0", Some(1), "accepted"),
        ("JUSTICE i = 1", Some(1), "at state 2, the loop is not fair"),
        ("COMPASSION (x = 0, FALSE)", Some(1), "accepted"),
        (
            "COMPASSION (x = 1, x = 0)",
            Some(1),
            "at state 2, the loop is not fair",
        ),
    ] {
        assert_eq!(
            judge(&format!("{fairness} LTLSPEC F x = 3"), &steps, start),
            wanted,
            "{fairness}"
        );
    }
}

#[test]
fn ltl_is_read_along_the_endless_run() {
    // x runs 0, 1, 2, 1, 2, ...
    let steps = [(0, 1), (1, 0), (2, 0), (1, 1)];
    for (formula, holds) in [
        ("G F x = 2", true),
        ("F G x = 2", false),
        ("X G i = 0", true),
        ("G (x = 2 -> next(x) = 1)", true),
        ("x < 2 U x = 2", true),
        ("x = 0 U x = 2", false),
        ("F [101,101] x = 1", true),
        ("G [1,100] x > 0", true),
        ("x < 2 U [3,4] x = 2", false),
        ("Y TRUE", false),
        ("Z FALSE", true),
        ("G (x = 1 -> Y x = 0)", false),
        ("F (x = 2 & O (x = 1 & O (x = 2 & Y O x = 2)))", true),
        ("G O [0,50] x = 0", false),
        ("G [0,50] O [0,50] x = 0", true),
        ("G (x > 0 S x = 0)", true),
        ("F (x = 1 S [2,2] x = 0)", false),
    ] {
        let accepted = judge(&format!("LTLSPEC {formula}"), &steps, Some(1)) == "accepted";
        assert_eq!(accepted, !holds, "{formula}");
    }
}
