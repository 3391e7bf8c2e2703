//! Each form of PSL against the formula of LTL that defines it.

use crate::command::run;

/// With three free variables, a formula holds only if it is valid.
fn check_equivalent(pairs: &[(&str, &str)]) {
    let mut model = "MODULE main VAR a : boolean; b : boolean; c : boolean;\n".to_owned();
    for (form, definition) in pairs {
        model += &format!("PSLSPEC ({form}) <-> ({definition});\n");
        model += &format!("PSLSPEC ({form}) <-> !({definition});\n");
    }
    let finished = run("-dcx", model);
    let count = |verdict| finished.stdout.matches(verdict).count();
    let counts = (count(" is true"), count(" is false"));
    assert_eq!(
        counts,
        (pairs.len(), pairs.len()),
        "{}",
        finished.transcript()
    );
    let is_negated = |line: &&str| line.contains("<-> !");
    let mut negations = finished.stdout.lines().filter(is_negated);
    assert!(
        negations.all(|line| line.ends_with(" is false")),
        "{}",
        finished.transcript()
    );
}

#[test]
fn operators() {
    check_equivalent(&[
        ("never a", "G !a"),
        ("a until b", "[a U b] | (G a)"),
        ("a until!_ b", "[a U a & b]"),
        ("a before! b", "[!b U a & !b]"),
        ("a before_ b", "[!b U a] | (G !b)"),
        ("next_a[1:2](a)", "X (a & X a)"),
        ("next_e![0:1](a)", "a | X a"),
        ("next_event(a)(b)", "[!a U a & b] | (G !a)"),
        ("next_event!(a)[2](b)", "[!a U a & X [!a U a & b]]"),
        (
            "next_event_e!(a)[1:2](b)",
            "[!a U a & (b | X [!a U a & b])]",
        ),
        ("forall v in boolean : F (a = v)", "(F a) & (F !a)"),
        ("forany i in {1:2} : toint(a) + toint(b) = i", "a | b"),
    ]);
}

#[test]
fn sequences() {
    check_equivalent(&[
        ("{a; b}(c)", "a -> X (b -> c)"),
        ("{a} |=> {b[*]; c}!", "a -> X [b U c]"),
        ("{a} |-> {b[+]; c}!", "a -> (b & X [b U c])"),
        ("{TRUE} |-> {{a; b[*]} : {c}}!", "a & (c | X [b U b & c])"),
        (
            "{TRUE} |-> {{{a} | {b[*]}}[*2]; c}!",
            "[b U c] | [b U a & X c] | (a & X ([b U c] | (a & X c)))",
        ),
        ("{{a} & {b; b}}(c)", "(a & b) -> X (b -> c)"),
        (
            "{{{a} | {a; a}} && {b; b}}(c)",
            "(a & b) -> X ((a & b) -> c)",
        ),
        ("never {a; [+]; b}", "G (a -> X X (G !b))"),
    ]);
}
