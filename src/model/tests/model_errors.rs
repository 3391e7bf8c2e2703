//! Messages about models that parse.

use expect_test::expect;

use super::check_messages;

#[test]
fn typos() {
    check_messages(
        "VAR light : {green, amber}; c : cell;
             INVARSPEC ligth = gren | c.vale
             MODULE cell VAR value : boolean;",
        expect![[r#"
            error: `ligth` is not declared
              ┌─ m.smv:3:11
            3 │ INVARSPEC ligth = gren | c.vale
              │           ^^^^^ did you mean `light`?
            error: `gren` is not declared
              ┌─ m.smv:3:19
            3 │ INVARSPEC ligth = gren | c.vale
              │                   ^^^^ did you mean `green`?
            error: `c` has no member `vale`
              ┌─ m.smv:3:26
            3 │ INVARSPEC ligth = gren | c.vale
              │                          ^^^^^^ did you mean `value`?
        "#]],
    );
}

#[test]
fn glued_minus() {
    check_messages(
        "VAR a : boolean; n : 0..3;
             INVARSPEC a->a
             INVARSPEC n-1 < 3",
        expect![[r#"
            error: `a-` is not declared
              ┌─ m.smv:3:11
            3 │ INVARSPEC a->a
              │           ^^ put a space after `a`
              = `-` can be part of a name, even in `a->b` and `x-1`
            error: `n-1` is not declared
              ┌─ m.smv:4:11
            4 │ INVARSPEC n-1 < 3
              │           ^^^ to subtract, write `n - 1`
              = `-` can be part of a name, even in `a->b` and `x-1`
        "#]],
    );
}

#[test]
fn scope_is_reported_once_for_all_instances() {
    check_messages(
        "VAR go : boolean; l : cell; r : cell;
             MODULE cell INIT go",
        expect![[r#"
            error: `go` is not declared
              ┌─ m.smv:3:18
            3 │ MODULE cell INIT go
              │                  ^^ not in the instance `l`
              = a module does not see the names of `main`; pass `go` as a parameter
        "#]],
    );
}

#[test]
fn modules() {
    check_messages(
        "VAR a : cel; b : cell(1); c : loop;
             MODULE cell
             MODULE loop VAR inner : loop;",
        expect![[r#"
            error: there is no module or type `cel`
              ┌─ m.smv:2:9
            2 │ VAR a : cel; b : cell(1); c : loop;
              │         ^^^ did you mean `cell`?
            error: module `cell` takes 0 arguments
              ┌─ m.smv:2:18
            2 │ VAR a : cel; b : cell(1); c : loop;
              │                  ^^^^ this gives it 1
            3 │ MODULE cell
              │        ---- declared here
            error: module `loop` contains itself
              ┌─ m.smv:4:25
            4 │ MODULE loop VAR inner : loop;
              │                         ^^^^ loop -> loop
        "#]],
    );
}

#[test]
fn names_that_clash() {
    check_messages(
        "VAR idle : boolean; s : {idle, busy}; s : boolean;
             INIT idle",
        expect![[r#"
            error: `idle` is both a variable and a constant
              ┌─ m.smv:2:5
            2 │ VAR idle : boolean; s : {idle, busy}; s : boolean;
              │     ^^^^                 ---- the constant
              │     │
              │     the variable
            3 │ INIT idle
              │      ---- used here
              = the values of an enumeration are seen in every module; rename one of the two
            error: `s` is declared twice
              ┌─ m.smv:2:39
            2 │ VAR idle : boolean; s : {idle, busy}; s : boolean;
              │                     -                 ^ declared again
              │                     │
              │                     first declared here
        "#]],
    );
}

#[test]
fn numbers_as_booleans() {
    check_messages(
        "VAR a : boolean;
             ASSIGN init(a) := 0;
             next(a) := case a : FALSE; 1 : TRUE; esac;",
        expect![[r#"
            error: `a` cannot take a value of this type
              ┌─ m.smv:3:19
            3 │ ASSIGN init(a) := 0;
              │             -     ^ an integer
              │             │
              │             a boolean
              = 0 and 1 are not booleans: write FALSE and TRUE, or compare, as in `x = 1`
            error: a condition must be a boolean
              ┌─ m.smv:4:28
            4 │ next(a) := case a : FALSE; 1 : TRUE; esac;
              │                            ^ this is an integer
              = 0 and 1 are not booleans: write FALSE and TRUE, or compare, as in `x = 1`
        "#]],
    );
}

#[test]
fn types() {
    check_messages(
        "VAR w : word[4]; n : 0..3; row : array 0..1 of boolean;
             INIT w = 3
             INIT n = {1, 2}
             INIT n[0]
             INIT row[2]
             INIT w << 5 = w
             INIT bool(w[4:4])",
        expect![[r#"
            error: the operands of `=` have different types
              ┌─ m.smv:3:10
            3 │ INIT w = 3
              │      -   ^ an integer
              │      │
              │      an unsigned word[4]
              = as a word, 3 is written `0ud4_3`
            error: an operand of `=` must be a single value
              ┌─ m.smv:4:10
            4 │ INIT n = {1, 2}
              │          ^^^^^^ this is a set of integers
              = a set can be assigned, or tested with `in`
            error: `n` is not an array
              ┌─ m.smv:5:6
            5 │ INIT n[0]
              │      ^ an integer
            error: `row` has no element 2
              ┌─ m.smv:6:10
            6 │ INIT row[2]
              │          ^ its indices are 0..1
            error: cannot shift a word of 4 bits by 5
              ┌─ m.smv:7:11
            7 │ INIT w << 5 = w
              │           ^ the amount must lie in 0..4
            error: cannot select bits 4 down to 4 of `w`
              ┌─ m.smv:8:13
            8 │ INIT bool(w[4:4])
              │             ^^^ its bits are 3 down to 0
        "#]],
    );
}

#[test]
fn assignments() {
    check_messages(
        "VAR a : boolean; one : 1..1; IVAR i : boolean;
             ASSIGN a := TRUE; next(a) := a;
             init(one) := 1;
             next(i) := a;",
        expect![[r#"
            error: `a` is assigned twice
              ┌─ m.smv:3:19
            3 │ ASSIGN a := TRUE; next(a) := a;
              │        ---------  ^^^^^^^^^^^^ assigned again
              │        │
              │        first assigned here
              = `x := ...` fixes a variable in every state, which rules out `init(x)` and `next(x)`
            error: `one` has only one value, and cannot be assigned
              ┌─ m.smv:4:6
            2 │ VAR a : boolean; one : 1..1; IVAR i : boolean;
              │                  --- so it is a constant
            3 │ ASSIGN a := TRUE; next(a) := a;
            4 │ init(one) := 1;
              │      ^^^
            error: `i` is an input, and cannot be assigned
              ┌─ m.smv:5:6
            2 │ VAR a : boolean; one : 1..1; IVAR i : boolean;
              │                                   - constrain it in TRANS, or declare it under VAR
              ·
            5 │ next(i) := a;
              │      ^
        "#]],
    );
}

#[test]
fn circular_definitions() {
    check_messages(
        "VAR c : cell(c.p);
             DEFINE a := !b; b := a;
             MODULE cell(p) INIT p",
        expect![[r#"
            error: `c.p` is defined in terms of itself
              ┌─ m.smv:2:14
            2 │ VAR c : cell(c.p);
              │              ^^^ the cycle closes here
            3 │ DEFINE a := !b; b := a;
            4 │ MODULE cell(p) INIT p
              │             -
              = each reads the next: c.p -> c.p
            error: `b` is defined in terms of itself
              ┌─ m.smv:3:14
            3 │ DEFINE a := !b; b := a;
              │              ^  -
              │              │
              │              the cycle closes here
              = each reads the next: b -> a -> b
        "#]],
    );
}

#[test]
fn circular_assignments() {
    check_messages(
        "VAR a : boolean; b : boolean;
             ASSIGN b := a;
             next(a) := !next(b);",
        expect![[r#"
            error: `next(b)` depends on itself
              ┌─ m.smv:3:8
            3 │ ASSIGN b := a;
              │        ^^^^^^
            4 │ next(a) := !next(b);
              │ -------------------
              = each reads the next: next(b) -> next(a) -> next(b)
              = guards do not break a cycle; state such a relation in INIT, INVAR or TRANS
        "#]],
    );
}

#[test]
fn guarded_cycle_through_an_invariant_is_a_warning() {
    check_messages(
        "VAR a : boolean; b : boolean; c : boolean;
             ASSIGN b := c & a;
             next(a) := !next(c) & next(b);",
        expect![[r#"
            warning: `next(b)` depends on itself
              ┌─ m.smv:3:8
            3 │ ASSIGN b := c & a;
              │        ^^^^^^^^^^
            4 │ next(a) := !next(c) & next(b);
              │ -----------------------------
              = each reads the next: next(b) -> next(a) -> next(b)
              = the cycle is read as a system of equations; a state where it has no solution is a deadlock
        "#]],
    );
}

#[test]
fn placement() {
    check_messages(
        "VAR a : boolean; IVAR i : boolean; DEFINE d := a & i;
             SPEC AG d
             INIT next(a)
             SPEC G a
             INVARSPEC AG a",
        expect![[r#"
            error: a CTL formula cannot read an input
              ┌─ m.smv:3:9
            3 │ SPEC AG d
              │         ^ this reads `i`
              = an input belongs to a step, so it is for TRANS, `next` assignments, fairness, LTLSPEC
                and INVARSPEC; to read it anywhere, declare it under VAR
            error: INIT cannot hold `next`
              ┌─ m.smv:4:6
            4 │ INIT next(a)
              │      ^^^^^^^
              = `next` is for TRANS, `next` assignments, LTLSPEC and INVARSPEC, and does not nest
            error: this is an operator of LTL, in a formula of CTL
              ┌─ m.smv:5:6
            5 │ SPEC G a
              │      ^^^
              = write the property under LTLSPEC, or say on which paths: `AG p`, `EF p`, `A [p U q]`
            error: a temporal operator cannot stand here
              ┌─ m.smv:6:11
            6 │ INVARSPEC AG a
              │           ^^^^
              = it belongs in a property under SPEC, below nothing but `! & | xor xnor -> <->`
                and other temporal operators; for `=` between formulas, write `<->`
        "#]],
    );
}

#[test]
fn psl_that_ltl_cannot_say() {
    check_messages(
        "VAR a : boolean;
             PSLSPEC always EF a;
             PSLSPEC never {{a; a}[+]};",
        expect![[r#"
            error: a PSL property cannot mix branching and linear time
              ┌─ m.smv:3:16
            3 │ PSLSPEC always EF a;
              │         -------^^^^
              │         │      │
              │         │      branching
              │         linear
              = use the operators of CTL throughout, or none of them
            error: `[*]` and `[+]` are not supported on a sequence
              ┌─ m.smv:4:16
            4 │ PSLSPEC never {{a; a}[+]};
              │                ^^^^^^^^^ they take a boolean
        "#]],
    );
}

#[test]
fn limits() {
    check_messages(
        "VAR big : array 0..2000000000 of boolean;
             n : 0..2000000000;
             INIT n * n * n * n > 0",
        expect![[r#"
            error: the model has more than 4000000 declarations
              ┌─ m.smv:2:5
            2 │ VAR big : array 0..2000000000 of boolean;
              │     ^^^ the limit is passed here
              = every instance and every element of an array counts
            error: this expression can grow too large
              ┌─ m.smv:4:6
            4 │ INIT n * n * n * n > 0
              │      ^^^^^^^^^^^^^ integers must stay below 2^100; a word can be wider
        "#]],
    );
}
