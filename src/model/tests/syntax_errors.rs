//! Messages about text that does not parse.

use expect_test::expect;

use super::check_messages;

#[test]
fn each_entry_is_reported_once() {
    check_messages("VAR a : boolean
             b : 0..3;
             ASSIGN next(b) := case a : 1 TRUE : 2; esac;
             init(b) = 0;
             INVARSPEC (a | b = 1
             INVARSPEC a", expect![]);
}

#[test]
fn operators_of_other_languages() {
    check_messages("VAR n : 0..3;
             INVARSPEC n == 1
             INVARSPEC n % 2 = 0
             INVARSPEC n = 0 => n < 1", expect![]);
}

#[test]
fn reserved_letter_has_no_follow_on_errors() {
    check_messages("VAR T : boolean; X : 0..1;
             ASSIGN next(T) := X = 0;
             INVARSPEC T", expect![]);
}

#[test]
fn weak_until() {
    check_messages("VAR p : boolean;
             LTLSPEC p W !p", expect![]);
}

#[test]
fn unbounded_types() {
    check_messages("VAR n : integer;", expect![]);
}

#[test]
fn unbounded_input() {
    check_messages("IVAR n : real;", expect![]);
}

#[test]
fn misspelt_section() {
    check_messages("VAR p : boolean;
             ASIGN init(p) := TRUE;", expect![]);
}

#[test]
fn preprocessor() {
    check_messages("#define SIZE 4", expect![]);
}

#[test]
fn open_comment() {
    check_messages("VAR p : boolean;
             /-- unfinished
             INVARSPEC p", expect![]);
}

#[test]
fn literals() {
    check_messages("DEFINE a := 0b2_12;
             b := 0ud2_4;
             c := 3000000000;
             LTLSPEC F [3,1] TRUE", expect![]);
}

#[test]
fn unsupported_forms() {
    check_messages("VAR cells : array 0..1 of cell;
             memory : array word[1] of boolean;
             INVARSPEC floor(1) = 1", expect![]);
}

#[test]
fn declined_psl() {
    check_messages("PSLSPEC {TRUE} |-> {TRUE};
             PSLSPEC {TRUE};
             PSLSPEC TRUE abort FALSE;", expect![]);
}
