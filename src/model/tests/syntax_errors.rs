//! Messages about text that does not parse.

use expect_test::expect;

use super::check_messages;

#[test]
fn each_entry_is_reported_once() {
    check_messages(
        "VAR a : boolean
             b : 0..3;
             ASSIGN next(b) := case a : 1 TRUE : 2; esac;
             init(b) = 0;
             INVARSPEC (a | b = 1
             INVARSPEC a",
        expect![[r#"
            error: expected `;` after `boolean`
              ┌─ m.smv:2:16
            2 │ VAR a : boolean
              │                ^ add `;` here
            error: expected `;` after `1`
              ┌─ m.smv:4:29
            4 │ ASSIGN next(b) := case a : 1 TRUE : 2; esac;
              │                             ^ add `;` here
            error: expected `:=`, found `=`
              ┌─ m.smv:5:9
            5 │ init(b) = 0;
              │         ^
              = an assignment or a definition is written `:=`
            error: expected `)`, found `INVARSPEC`
              ┌─ m.smv:7:1
            6 │ INVARSPEC (a | b = 1
              │           - this is still open
            7 │ INVARSPEC a
              │ ^^^^^^^^^
        "#]],
    );
}

#[test]
fn operators_of_other_languages() {
    check_messages(
        "VAR n : 0..3;
             INVARSPEC n == 1
             INVARSPEC n % 2 = 0
             INVARSPEC n = 0 => n < 1",
        expect![[r#"
            error: `==` is not an operator of SMV
              ┌─ m.smv:3:13
            3 │ INVARSPEC n == 1
              │             ^^
              = write `=`
            error: `%` is not an operator of SMV
              ┌─ m.smv:4:13
            4 │ INVARSPEC n % 2 = 0
              │             ^
              = write `mod`
            error: expected an expression, found `>`
              ┌─ m.smv:5:18
            5 │ INVARSPEC n = 0 => n < 1
              │                  ^
              = implication is written `->`
        "#]],
    );
}

#[test]
fn reserved_letter_has_no_follow_on_errors() {
    check_messages(
        "VAR T : boolean; X : 0..1;
             ASSIGN next(T) := X = 0;
             INVARSPEC T",
        expect![[r#"
            error: `T` is reserved and cannot be a name
              ┌─ m.smv:2:5
            2 │ VAR T : boolean; X : 0..1;
              │     ^
              = rename it, for example to `T_`
              = the letters A E F G H O S T U V X Y Z are temporal operators
            error: `X` is reserved and cannot be a name
              ┌─ m.smv:2:18
            2 │ VAR T : boolean; X : 0..1;
              │                  ^
              = rename it, for example to `X_`
              = the letters A E F G H O S T U V X Y Z are temporal operators
        "#]],
    );
}

#[test]
fn weak_until() {
    check_messages(
        "VAR p : boolean;
             LTLSPEC p W !p",
        expect![[r#"
            error: SMV has no weak until `W`
              ┌─ m.smv:3:11
            3 │ LTLSPEC p W !p
              │           ^
              = in LTL, write `(p U q) | G p`; in CTL, `A [p W q]` is `!E [!q U !p & !q]`
        "#]],
    );
}

#[test]
fn unbounded_types() {
    check_messages(
        "VAR n : integer;",
        expect![[r#"
        error: the type `integer` belongs to nuXmv
          ┌─ m.smv:2:9
        2 │ VAR n : integer;
          │         ^^^^^^^ only finite types can be checked
          = use a range such as `0..255`, or a word such as `signed word[32]`
    "#]],
    );
}

#[test]
fn unbounded_input() {
    check_messages(
        "IVAR n : real;",
        expect![[r#"
        error: the type `real` belongs to nuXmv
          ┌─ m.smv:2:10
        2 │ IVAR n : real;
          │          ^^^^ only finite types can be checked
          = use a range such as `0..255`, or a word such as `signed word[32]`
    "#]],
    );
}

#[test]
fn misspelt_section() {
    check_messages(
        "VAR p : boolean;
             ASIGN init(p) := TRUE;",
        expect![[r#"
            error: there is no section `ASIGN`
              ┌─ m.smv:3:1
            3 │ ASIGN init(p) := TRUE;
              │ ^^^^^ did you mean `ASSIGN`?
        "#]],
    );
}

#[test]
fn preprocessor() {
    check_messages(
        "#define SIZE 4",
        expect![[r#"
        error: `#define` needs the C preprocessor
          ┌─ m.smv:2:1
        2 │ #define SIZE 4
          │ ^^^^^^^
          = run with `-pre cpp`, or use a DEFINE for a constant
    "#]],
    );
}

#[test]
fn open_comment() {
    check_messages(
        "VAR p : boolean;
             /-- unfinished
             INVARSPEC p",
        expect![[r#"
            error: this comment is never closed
              ┌─ m.smv:3:1
            3 │ /-- unfinished
              │ ^^^ it hides the rest of the file
              = end it with `--/`
        "#]],
    );
}

#[test]
fn literals() {
    check_messages(
        "DEFINE a := 0b2_12;
             b := 0ud2_4;
             c := 3000000000;
             LTLSPEC F [3,1] TRUE",
        expect![[r#"
            error: this word constant is malformed
              ┌─ m.smv:2:13
            2 │ DEFINE a := 0b2_12;
              │             ^^^^^^ `2` is not a digit in base 2
            error: this word constant is malformed
              ┌─ m.smv:3:6
            3 │ b := 0ud2_4;
              │      ^^^^^^ the value does not fit in 2 bits
            error: this integer is too large
              ┌─ m.smv:4:6
            4 │ c := 3000000000;
              │      ^^^^^^^^^^ literals go up to 2147483647
              = a word holds larger numbers, as in `0ud64_5000000000`
            error: cannot count steps from 3 to 1
              ┌─ m.smv:5:11
            5 │ LTLSPEC F [3,1] TRUE
              │           ^^^^^ the lower bound comes first
        "#]],
    );
}

#[test]
fn unsupported_forms() {
    check_messages(
        "VAR cells : array 0..1 of cell;
             memory : array word[1] of boolean;
             INVARSPEC floor(1) = 1",
        expect![[r#"
            error: an array cannot hold instances of a module
              ┌─ m.smv:2:27
            2 │ VAR cells : array 0..1 of cell;
              │                           ^^^^
              = declare each one: `cell[0] : m; cell[1] : m;`
            error: word arrays are not supported
              ┌─ m.smv:3:16
            3 │ memory : array word[1] of boolean;
              │                ^^^^
              = declare `array 0..N of ...`, which a word can index
            error: there is no function `floor`
              ┌─ m.smv:4:11
            4 │ INVARSPEC floor(1) = 1
              │           ^^^^^
              = the functions are abs, min, max, count, toint, bool, word1, signed, unsigned,
                extend, resize, sizeof, uwconst and swconst
        "#]],
    );
}

#[test]
fn declined_psl() {
    check_messages(
        "PSLSPEC {TRUE} |-> {TRUE};
             PSLSPEC {TRUE};
             PSLSPEC TRUE abort FALSE;",
        expect![[r#"
            error: weak suffix implication is not supported
              ┌─ m.smv:2:16
            2 │ PSLSPEC {TRUE} |-> {TRUE};
              │                ^^^ put `!` after the second sequence, so that it must finish
            error: expected `(`, found `;`
              ┌─ m.smv:3:15
            3 │ PSLSPEC {TRUE};
              │               ^
              = a sequence needs `always`, `never` or `eventually!` before it, or `|-> {...}!` after it
            error: `abort` is not supported
              ┌─ m.smv:4:14
            4 │ PSLSPEC TRUE abort FALSE;
              │              ^^^^^ say it with `until`
        "#]],
    );
}
