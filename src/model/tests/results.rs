//! The text of properties, and their order. Each snapshot agrees with NuSMV.

use expect_test::{Expect, expect};

use super::load;

fn check(body: &str, expected: Expect) {
    let model = load(body);
    let line = |index: usize| format!("[{}]\n", model.properties[index].text);
    expected.assert_eq(
        &model
            .report_order()
            .into_iter()
            .map(line)
            .collect::<String>(),
    );
}

#[test]
fn connectives_and_arithmetic() {
    check(
        "VAR a : boolean; n : 0..3;
             INVARSPEC a & a | !a -> a ? n + 1 * 2 = -n : n in {1, 2..3}
             INVARSPEC abs(n) = max(n, 007)",
        expect![[r#"
            [ (n >= 0 ? n : -n)  =  (n < 7 ? 7 : n) ]
            [(((a & a) | !a) ->  (a ? n + 1 * 2 = -n : n in 1 union (2 .. 3)) )]
        "#]],
    );
}

#[test]
fn words() {
    check(
        "VAR w : signed word[4];
             INVARSPEC extend(w, 1)[1:0] = 0b_10 & w = -0sb4_1111",
        expect![[r#"
            [(extend(w , 1)[1 : 0] = 0ud2_2 & w = - -0sd4_1)]
        "#]],
    );
}

#[test]
fn temporal_operators() {
    check(
        "VAR a : boolean;
             LTLSPEC G (a V Z a) | a S [0,2] F [1,1] a
             COMPUTE MIN [a, EX a]
             SPEC !AG A [a BU 1..2 EBF 0..1 a]",
        expect![[r#"
            [!(AG A [ a BU 1..2 (EBF 0..1 a) ] )]
            [MIN [ a , (EX a) ] ]
            [( G !(!a U !( Z a)) | ((a) S [0,2] ( F [1,1] a)))]
        "#]],
    );
}

#[test]
fn psl() {
    check(
        "VAR a : boolean;
             PSLSPEC always a -> next a & a until! a -> a;
             PSLSPEC next X a until a before F a until a;
             PSLSPEC forall i in {0, 2:3} : next_event_a(a)[1:2](i = 0);
             PSLSPEC {a; a[*2]} |=> {{a} | {[+]; a}}!;",
        expect![[r#"
            [always (((a -> next (((a & a) until! a))) -> a))]
            [next (((X(a) until a) before ( F a until a)))]
            [( forall i in {2:3, 0} : next_event_a (a) [1:2] (i = 0) )]
            [({{a}; {{a}[*2]}} |=> {{a} | {{[+]}; {a}}}!)]
        "#]],
    );
}

#[test]
fn smaller_cones_come_first() {
    check(
        "VAR a : boolean; b : boolean; c : boolean; d : boolean; e : boolean;
             row : array 0..3 of boolean; m : cell(a & b);
             ASSIGN next(a) := b;
             TRANS c -> next(d) | e
             SPEC row[1 + 1]
             SPEC e
             SPEC a
             SPEC m.p
             SPEC row[2]
             SPEC TRUE
             MODULE cell(p) SPEC p",
        expect![[r#"
            [TRUE]
            [m.p]
            [row[2]]
            [p]
            [a]
            [e]
            [row[1 + 1]]
        "#]],
    );
}
