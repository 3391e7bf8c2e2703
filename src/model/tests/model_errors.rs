//! Messages about models that parse.

use expect_test::expect;

use super::check_messages;

#[test]
fn typos() {
    check_messages("VAR light : {green, amber}; c : cell;
             INVARSPEC ligth = gren | c.vale
             MODULE cell VAR value : boolean;", expect![]);
}

#[test]
fn glued_minus() {
    check_messages("VAR a : boolean; n : 0..3;
             INVARSPEC a->a
             INVARSPEC n-1 < 3", expect![]);
}

#[test]
fn scope_is_reported_once_for_all_instances() {
    check_messages("VAR go : boolean; l : cell; r : cell;
             MODULE cell INIT go", expect![]);
}

#[test]
fn modules() {
    check_messages("VAR a : cel; b : cell(1); c : loop;
             MODULE cell
             MODULE loop VAR inner : loop;", expect![]);
}

#[test]
fn names_that_clash() {
    check_messages("VAR idle : boolean; s : {idle, busy}; s : boolean;
             INIT idle", expect![]);
}

#[test]
fn numbers_as_booleans() {
    check_messages("VAR a : boolean;
             ASSIGN init(a) := 0;
             next(a) := case a : FALSE; 1 : TRUE; esac;", expect![]);
}

#[test]
fn types() {
    check_messages("VAR w : word[4]; n : 0..3; row : array 0..1 of boolean;
             INIT w = 3
             INIT n = {1, 2}
             INIT n[0]
             INIT row[2]
             INIT w << 5 = w
             INIT bool(w[4:4])", expect![]);
}

#[test]
fn assignments() {
    check_messages("VAR a : boolean; one : 1..1; IVAR i : boolean;
             ASSIGN a := TRUE; next(a) := a;
             init(one) := 1;
             next(i) := a;", expect![]);
}

#[test]
fn circular_definitions() {
    check_messages("VAR c : cell(c.p);
             DEFINE a := !b; b := a;
             MODULE cell(p) INIT p", expect![]);
}

#[test]
fn circular_assignments() {
    check_messages("VAR a : boolean; b : boolean;
             ASSIGN b := a;
             next(a) := !next(b);", expect![]);
}

#[test]
fn guarded_cycle_through_an_invariant_is_a_warning() {
    check_messages("VAR a : boolean; b : boolean; c : boolean;
             ASSIGN b := c & a;
             next(a) := !next(c) & next(b);", expect![]);
}

#[test]
fn placement() {
    check_messages("VAR a : boolean; IVAR i : boolean; DEFINE d := a & i;
             SPEC AG d
             INIT next(a)
             SPEC G a
             INVARSPEC AG a", expect![]);
}

#[test]
fn psl_that_ltl_cannot_say() {
    check_messages("VAR a : boolean;
             PSLSPEC always EF a;
             PSLSPEC never {{a; a}[+]};", expect![]);
}

#[test]
fn limits() {
    check_messages("VAR big : array 0..2000000000 of boolean;
             n : 0..2000000000;
             INIT n * n * n * n > 0", expect![]);
}
