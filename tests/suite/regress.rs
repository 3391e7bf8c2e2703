//! `rusmv regress`: what it accepts, and above all what it does not.

use std::fs;
use std::path::Path;

use expect_test::{Expect, expect};

use crate::command::{finish, folder_with, rusmv};

pub const COUNTER: &str = "
MODULE lamp VAR lit : boolean;
ASSIGN init(lit) := FALSE; next(lit) := !lit;
INVARSPEC lit | !lit
COMPUTE MIN [!lit, lit]
MODULE main
IVAR go : boolean;
VAR x : 0..3; a : lamp;
DEFINE top := x = 3;
ASSIGN init(x) := 0; next(x) := go & x < 3 ? x + 1 : x;
SPEC AG x < 2
LTLSPEC F top
INVARSPEC x < 1";

/// Stdout, errors and the exit status, without the lines of progress.
fn transcript(folder: &Path, arguments: &str) -> String {
    let mut finished = finish(rusmv(folder, "regress").args(arguments.split_whitespace()));
    let lines = finished.stderr.split_inclusive('\n');
    finished.stderr = lines.filter(|line| !line.starts_with('[')).collect();
    finished.transcript()
}

fn folder(model: &str, saved: impl AsRef<[u8]>) -> tempfile::TempDir {
    let folder = folder_with(model);
    fs::write(folder.path().join("model.out"), saved).unwrap();
    folder
}

pub fn check(model: &str, saved: &str, expected: Expect) {
    expected.assert_eq(&transcript(folder(model, saved).path(), "model.smv"));
}

#[test]
fn an_example_fails_with_a_flipped_verdict_or_a_broken_trace() {
    let model = include_str!("../../nusmv-examples/traffic_light.smv");
    let saved = include_str!("../../nusmv-examples/traffic_light.out");
    check(
        model,
        &saved.replacen("is true", "is false", 1),
        expect![[r#"
            model.smv
              differs    line 1     AG (pressed -> AF light = red): expected false, found true

            Compared 3 results, 1 trace and 3 counts.
            1 model: 1 differs.
            [exit 1]
        "#]],
    );
    check(
        model,
        &saved.replace("light = green", "light = red"),
        expect![[r#"
            model.smv
              differs    line 8     trace of G ( F light = red): at state 1, light breaks its assignment

            Compared 3 results, 1 trace and 3 counts.
            1 model: 1 differs.
            [exit 1]
        "#]],
    );
}

const SESSION: &str = "*** This is NuSMV 2.5.4
NuSMV > go
NuSMV > print_reachable_states
system diameter: 5
reachable states: 8 (2^3) out of 8 (2^3)
NuSMV > -- invariant x<1 is false
-- as demonstrated by the following execution sequence
-> State 1.1 <-
  x = 0
  a.lit = 0
  top = 0
-> Input 1.2 <-
  go = 1
State 1.2:
  x = 1
  a.lit = 1
NuSMV > simulate -v
Trace Description: Simulation Trace
Trace Type: Simulation
-> State: 2.1 <-
  x = 3
nuXmv > -- the result of MIN [ !lit , lit ]  IN ais 1
-- invariant (lit | !lit) IN a is true
-- LTL specification F (top) is false
-- as demonstrated by the following execution sequence
-- specification AG case
top : x = 3;
TRUE : x < 3;
esac  is true
";

#[test]
fn a_pasted_session_is_matched_by_formula() {
    check(
        COUNTER,
        SESSION,
        expect![[r#"
        Compared 5 results, 1 trace and 3 counts.
        Properties with no saved result: 1.
        Properties checked that only the saved output has: 1.
        Traces announced but not saved: 1.
        1 model: 1 ok.
    "#]],
    );
}

#[test]
fn a_session_gives_the_same_report_however_it_was_saved() {
    let report = |saved: &[u8]| transcript(folder(COUNTER, saved).path(), ".");
    let windows = format!("\u{feff}{}", SESSION.replace('\n', "\r\n"));
    let variants: [Vec<u8>; 4] = [
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.into(),
        [b"caf\xe9\n", SESSION.trim_end().as_bytes()].concat(),
        SESSION.replace('\n', "\n\n").into(),
    ];
    for saved in variants {
        assert_eq!(report(&saved), report(SESSION.as_bytes()));
    }
}

#[test]
fn every_kind_of_difference_is_listed() {
    let saved = "-- specification AG gone  is true
-- specification  G ( F gone)  is true
-- the result of MIN [ !lit , lit ]  IN ais infinity
-- invariant lit IN b is true
-- specification AG (x < 2 &
system diameter: 6
reachable states: 7 (2^2.8) out of 1e+06 (2^19.9)";
    check(
        COUNTER,
        saved,
        expect![[r#"
        model.smv
          differs    line 1     AG gone: not a property of this model: `gone` is not declared
          differs    line 2     G ( F gone): not a property of this model: `gone` is not declared
          differs    line 3     MIN [ !lit , lit ] IN a: expected infinity, found 1
          differs    line 4     lit IN b: not a property of this model: `b` is not declared
          differs    line 6     system diameter: expected 6, found 5
          differs    line 7     reachable states: expected 7, found 8
          differs    line 7     all states: expected 1e+06, found 8
          undecided  line 5     a result has no verdict

        Compared 4 results, 0 traces and 3 counts.
        Properties with no saved result: 4.
        1 model: 1 differs.
        [exit 1]
    "#]],
    );
}

#[test]
fn an_echo_that_parses_differently_still_matches() {
    // Read back, the echo is `(x mod 2) * 5 > 6`, which is false.
    check(
        "MODULE main VAR x : 7..8; INVARSPEC x mod (2 * 5) > 6",
        "-- invariant x mod 2 * 5 > 6  is true",
        expect![[r#"
            Compared 1 result, 0 traces and 0 counts.
            1 model: 1 ok.
        "#]],
    );
}

#[test]
fn a_result_may_give_a_name_or_an_index() {
    let model = "MODULE main VAR b : boolean; INVARSPEC NAME stays := b SPEC EF b";
    let saved = "-- invariant 'stays' is false
-> State: 1.1 <-
  b = FALSE
The current state for new trace is:
-> State 2.2 <-
  b = TRUE
-- specification [0]  is true
-- specification [2]  is true";
    check(
        model,
        saved,
        expect![[r#"
        model.smv
          undecided  line 8     [2]: the model has no such property, and the output gives no formula

        Compared 2 results, 1 trace and 0 counts.
        1 model: 1 undecided.
        [exit 3]
    "#]],
    );
}

#[test]
fn only_a_true_invariant_excuses_one_more_layer() {
    let saved = "-- invariant x <= 3  is true\nsystem diameter: 6\n";
    check(
        COUNTER,
        saved,
        expect![[r#"
        Compared 1 result, 0 traces and 1 count.
        Properties with no saved result: 5.
        Properties checked that only the saved output has: 1.
        1 model: 1 ok.
    "#]],
    );
    check(
        COUNTER,
        &format!("-- specification EF top  is true\n{saved}"),
        expect![[r#"
            model.smv
              differs    line 3     system diameter: expected 6, found 5

            Compared 2 results, 0 traces and 1 count.
            Properties with no saved result: 5.
            Properties checked that only the saved output has: 2.
            1 model: 1 differs.
            [exit 1]
        "#]],
    );
}

#[test]
fn nothing_to_compare_is_never_a_pass() {
    check(
        COUNTER,
        "*** This is NuSMV 2.6.0\n",
        expect![[r#"
        model.smv
          undecided             nothing to compare: the output holds no result, trace or count

        Compared 0 results, 0 traces and 0 counts.
        1 model: 1 undecided.
        [exit 3]
    "#]],
    );
    let bounded = "-- no counterexample found with bound 0
-- no counterexample found with bound 1
-- no counterexample found with bound 0
-- cannot prove the invariant x < 1  is true or false : the induction fails
-- LTL specification F top  is unknown";
    check(
        COUNTER,
        bounded,
        expect![[r#"
        model.smv
          undecided             nothing to compare: a search that found nothing is not a proof

        Compared 0 results, 0 traces and 0 counts.
        Saved searches that ended with no verdict: 3.
        1 model: 1 undecided.
        [exit 3]
    "#]],
    );
}

#[test]
fn update_saves_what_then_passes() {
    let folder = folder(
        COUNTER,
        "-- specification EF top  is false\nsystem diameter: 1\n",
    );
    let path = folder.path();
    fs::write(path.join("new.smv"), "MODULE main VAR b : boolean;").unwrap();
    fs::write(path.join("bad.smv"), "MODULE main SPEC b").unwrap();
    fs::write(path.join("bad.out"), "-- specification b  is true").unwrap();
    expect![[r#"
        ./bad.smv
          refused               the model is refused
            error: `b` is not declared
              ┌─ ./bad.smv:1:18
              │
            1 │ MODULE main SPEC b
              │                  ^

        Outputs saved: 2 of 3.
        [exit 2]
    "#]]
    .assert_eq(&transcript(path, "--update ."));
    let kept = fs::read_to_string(path.join("bad.out")).unwrap();
    assert_eq!(kept, "-- specification b  is true");
    expect![[r#"
        Compared 6 results, 3 traces and 6 counts.
        Properties checked that only the saved output has: 1.
        2 models: 2 ok.
    "#]]
    .assert_eq(&transcript(path, "model.smv new.smv"));
}

#[test]
fn a_time_out_decides_nothing_and_saves_nothing() {
    let saved = "-- invariant x < 1  is false\n";
    let folder = folder(COUNTER, saved);
    expect![[r#"
        model.smv
          undecided  line 1     x < 1: out of time

        Compared 0 results, 0 traces and 0 counts.
        Properties with no saved result: 4.
        1 model: 1 undecided.
        [exit 3]
    "#]]
    .assert_eq(&transcript(folder.path(), "--timeout 1e-9 model.smv"));
    assert!(transcript(folder.path(), "--timeout 1e-9 --update .").ends_with("[exit 3]\n"));
    assert_eq!(
        fs::read_to_string(folder.path().join("model.out")).unwrap(),
        saved
    );
}

#[test]
fn bad_arguments_are_named() {
    let folder = folder_with(COUNTER);
    let runs = [
        ".",
        "gone",
        "model.smv",
        "--update --suffix .smv .",
        "--against ./gone .",
    ];
    let texts = runs.map(|arguments| transcript(folder.path(), arguments));
    expect![[r#"
        [stderr]
        error: no model has a saved output, such as ./model.out. --suffix names other files, and --update writes them.
        [exit 2]
        [stderr]
        error: cannot read gone: No such file or directory (os error 2)
        [exit 2]
        model.smv
          refused               cannot open input file model.out: No such file or directory (os error 2)

        Compared 0 results, 0 traces and 0 counts.
        1 model: 1 refused.
        [exit 2]
        [stderr]
        error: invalid value '.smv' for '--suffix <SUFFIX>': expected the end of a file name, such as .out, and not that of a model

        For more information, try '--help'.
        [exit 2]
        ./model.smv
          refused               cannot run ./gone: No such file or directory (os error 2)

             rusmv        gone
           0.000 s     0.000 s  in all

        Compared 0 results, 0 traces and 0 counts.
        1 model: 1 refused.
        [exit 2]
    "#]].assert_eq(&texts.concat());
}

#[test]
fn junit_holds_every_comparison() {
    let saved =
        "-- invariant x < 1  is false\n-- invariant x < 3 & \"\x01\" is true\n-- invariant x";
    let folder = folder(COUNTER, saved);
    transcript(folder.path(), "--junit report.xml model.smv");
    let xml = fs::read_to_string(folder.path().join("report.xml")).unwrap();
    let document = roxmltree::Document::parse(&xml).unwrap();
    let describe = |node: roxmltree::Node| {
        let attributes = node.attributes().filter(|each| each.name() != "time");
        let values = Vec::from_iter(attributes.map(|each| each.value()));
        format!("{}: {}\n", node.tag_name().name(), values.join(" | "))
    };
    let elements = document.descendants().filter(|node| node.is_element());
    expect![[r#"
        testsuites: 3 | 1 | 1
        testsuite: model.smv | 3 | 1 | 1
        testcase: model.smv | x < 1
        testcase: model.smv | x < 3 & " "
        failure: not a property of this model: `" "` is not declared
        testcase: model.smv | model and output
        error: a result has no verdict
    "#]]
    .assert_eq(&elements.map(describe).collect::<String>());
}

#[test]
fn a_live_program_is_compared_and_timed() {
    let folder = folder_with(COUNTER);
    let mut command = rusmv(folder.path(), "regress . --reachable --against");
    let finished = finish(command.arg(env!("CARGO_BIN_EXE_rusmv")));
    assert_eq!(finished.status, Some(0));
    let (times, totals) = finished.stdout.split_once("\n\n").unwrap();
    assert_eq!(times.matches(" s  ").count(), 4, "{times}");
    expect![[r#"
        Compared 5 results, 3 traces and 3 counts.
        1 model: 1 ok.
    "#]]
    .assert_eq(totals);
}

#[cfg(unix)]
#[test]
fn a_live_program_that_fails_or_hangs_is_not_a_pass() {
    // The "model" is a script for `sh`, and its first line a comment to us.
    let run = |script: &str, options: &str| {
        let folder = folder_with(format!("/-- 2>/dev/null; {script}\n--/ MODULE main"));
        let text = transcript(folder.path(), &format!("model.smv --against sh {options}"));
        let lines = text.split_inclusive('\n');
        String::from_iter(lines.filter(|line| !line.contains(" s  ")))
    };
    let script = "echo '-- invariant TRUE is true'; echo 'no memory' >&2; exit 1";
    expect![[r#"
        model.smv
          undecided             sh failed (exit status: 1)
            no memory

             rusmv          sh

        Compared 1 result, 0 traces and 0 counts.
        Properties checked that only the saved output has: 1.
        1 model: 1 undecided.
        [exit 3]
    "#]]
    .assert_eq(&run(script, ""));
    assert!(run("exec sleep 60", "--timeout 0.1").contains("sh did not finish: out of time"));
}
