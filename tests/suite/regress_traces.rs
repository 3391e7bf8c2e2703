//! How `rusmv regress` judges saved counterexamples.

use std::path::Path;

use expect_test::{Expect, expect};
use rusmv::check::Options;
use rusmv::model::{Dialect, Model};
use rusmv::regress::{self, Output, Scope, Standing, Subject};

use crate::generator;
use crate::random::seeds;
use crate::regress::{COUNTER, check};

/// A false result and its trace. States are parted by `/`, and `*` marks a loop.
fn refuted(result: &str, states: &str) -> String {
    let mut text = format!("-- {result}  is false\n");
    for (state, number) in states.split('/').zip(1..) {
        if state.contains('*') {
            text += "  -- Loop starts here\n";
        }
        text += &format!("  -> State: 1.{number} <-\n");
        for binding in state.split_whitespace().filter(|word| *word != "*") {
            text += &format!("    {}\n", binding.replace('=', " = "));
        }
    }
    text
}

/// The standing of each trace, a line each.
fn check_traces(model: &str, traces: &[(&str, &str)], expected: Expect) {
    let line = |(result, states): &(&str, &str)| {
        let saved = Output::read(refuted(result, states).as_bytes());
        let report = regress::compare(&subject(model), &saved, Scope::Saved);
        let [verdict, trace] = &report.findings[..] else {
            panic!("{report:?}");
        };
        assert_eq!(verdict.standing, Standing::Agrees, "{verdict:?}");
        let line = format!("{states}  =>  {} {}", trace.standing.word(), trace.detail);
        format!("{}\n", line.trim_end())
    };
    expected.assert_eq(&traces.iter().map(line).collect::<String>());
}

fn subject(model: &str) -> Subject<'_> {
    Subject {
        path: Path::new("model.smv"),
        bytes: model.as_bytes(),
        dialect: Dialect::default(),
        options: Options::default(),
    }
}

#[test]
fn whole_traces_are_replayed() {
    let (invariant, live) = ("invariant x < 1", "specification  F top");
    let traces = [
        (invariant, "x=0 a.lit=0 go=1 / x=1 a.lit=1"),
        (invariant, "x=0 a.lit=0 go=0 / x=1 a.lit=1"),
        (invariant, "x=0 a.lit=0 go=0 / a.lit=1"),
        (invariant, "x=0 a.lit=0 top=1 go=1 / x=1 a.lit=1"),
        (invariant, "x=9"),
        (invariant, "y=0"),
        (live, "* x=0 a.lit=0 go=0 / a.lit=1 / a.lit=0"),
        (live, "* x=0 a.lit=0 go=0 / * a.lit=1 / a.lit=0 / a.lit=1"),
        (live, "* x=0 a.lit=0 go=0 / a.lit=1"),
        (live, "x=0 a.lit=0 go=0 / a.lit=1"),
        (
            "specification G (x = 1 -> Y a.lit)",
            "x=0 a.lit=0 go=1 / x=1 a.lit=1",
        ),
        (
            "specification x = 0 U top",
            "x=0 a.lit=0 go=1 / x=1 a.lit=1",
        ),
        ("specification X X top", "x=0 a.lit=0 go=1 / x=1 a.lit=1"),
        ("specification G go", "x=0 a.lit=0 go=1 / x=1 a.lit=1 go=0"),
        ("specification AG x < 2", "x=0 a.lit=0 go=1 / x=1 a.lit=1"),
        ("specification AG AF top", "x=0 a.lit=0"),
    ];
    check_traces(
        COUNTER,
        &traces,
        expect![[r#"
        x=0 a.lit=0 go=1 / x=1 a.lit=1  =>  ok
        x=0 a.lit=0 go=0 / x=1 a.lit=1  =>  differs at state 1, x cannot take its next value
        x=0 a.lit=0 go=0 / a.lit=1  =>  differs at state 2, the invariant is not false
        x=0 a.lit=0 top=1 go=1 / x=1 a.lit=1  =>  differs at state 1, top is FALSE, not 1
        x=9  =>  differs at state 1, 9 is not a value of x
        y=0  =>  differs at state 1, the model has no y
        * x=0 a.lit=0 go=0 / a.lit=1 / a.lit=0  =>  ok
        * x=0 a.lit=0 go=0 / * a.lit=1 / a.lit=0 / a.lit=1  =>  ok
        * x=0 a.lit=0 go=0 / a.lit=1  =>  differs at state 2, the loop does not close
        x=0 a.lit=0 go=0 / a.lit=1  =>  differs it ends without a loop before the formula is false
        x=0 a.lit=0 go=1 / x=1 a.lit=1  =>  ok
        x=0 a.lit=0 go=1 / x=1 a.lit=1  =>  ok
        x=0 a.lit=0 go=1 / x=1 a.lit=1  =>  differs it ends without a loop before the formula is false
        x=0 a.lit=0 go=1 / x=1 a.lit=1 go=0  =>  differs it ends without a loop before the formula is false
        x=0 a.lit=0 go=1 / x=1 a.lit=1  =>  differs no state of it breaks the condition
        x=0 a.lit=0  =>  ok
    "#]],
    );
}

#[test]
fn one_of_several_loops_must_be_fair() {
    let model = "MODULE main VAR b : boolean; FAIRNESS b";
    let traces = [
        ("specification G b", "* b=0 / b=1 / * b=0 / b=0"),
        ("specification G b", "b=0 / b=1 / * b=0 / b=0"),
    ];
    check_traces(
        model,
        &traces,
        expect![[r#"
        * b=0 / b=1 / * b=0 / b=0  =>  ok
        b=0 / b=1 / * b=0 / b=0  =>  differs at state 3, the loop is not fair
    "#]],
    );
}

#[test]
fn words_are_read_in_any_base() {
    let model = "MODULE main VAR w : signed word[4];";
    let states = [
        "w=-0sd4_8",
        "w=0sb4_1000",
        "w=0sd4_7",
        "w=0ud4_8",
        "w=0_",
        "w=0é_1",
    ];
    let traces = states.map(|state| ("invariant w >= 0sd4_0", state));
    check_traces(
        model,
        &traces,
        expect![[r#"
        w=-0sd4_8  =>  ok
        w=0sb4_1000  =>  ok
        w=0sd4_7  =>  differs at state 1, the invariant is not false
        w=0ud4_8  =>  differs at state 1, 0ud4_8 is not a value of w
        w=0_  =>  differs at state 1, 0_ is not a value of w
        w=0é_1  =>  differs at state 1, 0é_1 is not a value of w
    "#]],
    );
}

#[test]
fn partial_traces_are_completed() {
    let traces = [
        ("invariant x < 1", "x=0 / x=1"),
        ("invariant x < 1", "x=0 / x=2"),
        ("invariant x < 1", "x=0 / x=0"),
        ("invariant !go", "x=0 / x=1"),
        ("invariant !go", "x=0 / x=0"),
        ("invariant !go", "x=0"),
        // The lamp needs two rounds of this loop to repeat.
        ("specification  F top", "* x=0 / x=0"),
        ("specification  F top", "x=0 / x=1 / x=2 / * x=3 / x=3"),
        ("specification  G x = 0", "x=0 / x=1"),
        ("specification  F top", "x=0 / x=1"),
        ("specification AG x < 2", "x=0 / x=1 / x=2"),
        ("specification AG x < 2", "x=0 / x=2"),
    ];
    check_traces(
        COUNTER,
        &traces,
        expect![[r#"
        x=0 / x=1  =>  ok
        x=0 / x=2  =>  differs it leaves out go, and no counterexample shows the values that it gives
        x=0 / x=0  =>  differs it leaves out go, and no counterexample shows the values that it gives
        x=0 / x=1  =>  ok
        x=0 / x=0  =>  differs it leaves out go, and no counterexample shows the values that it gives
        x=0  =>  differs it leaves out a.lit, and no counterexample shows the values that it gives
        * x=0 / x=0  =>  ok
        x=0 / x=1 / x=2 / * x=3 / x=3  =>  differs it leaves out go, and no counterexample shows the values that it gives
        x=0 / x=1  =>  ok
        x=0 / x=1  =>  undecided not replayable: it ends without a loop before the formula is false
        x=0 / x=1 / x=2  =>  ok
        x=0 / x=2  =>  differs it leaves out go, and no run shows the values that it gives
    "#]],
    );
    let elided = refuted("invariant x < 2", "x=0 / x=2").replace("1.2", "1.3");
    check(
        COUNTER,
        &elided,
        expect![[r#"
        model.smv
          undecided  line 2     trace of x < 2: not replayable: some of its states are missing

        Compared 1 result, 0 traces and 0 counts.
        Properties with no saved result: 5.
        Properties checked that only the saved output has: 1.
        1 model: 1 undecided.
        [exit 3]
    "#]],
    );
}

#[test]
fn our_own_traces_replay_even_with_a_variable_left_out() {
    let mut completed = 0;
    for seed in seeds(0..60) {
        let text = generator::model(seed);
        let subject = subject(&text);
        let saved = regress::record(&subject, &Output::default(), true).unwrap();
        let saved = String::from_utf8(saved).unwrap();
        let model = Model::load("model.smv", text.as_bytes(), Dialect::default()).unwrap();
        let dropped = &model.variables[seed as usize % model.variables.len()].name;
        let lines = saved.split_inclusive('\n');
        let kept = lines.filter(|line| !line.starts_with(&format!("    {dropped} = ")));
        let partial: String = kept.collect();
        completed += usize::from(partial != saved);
        for saved in [saved, partial] {
            let report = regress::compare(&subject, &Output::read(saved.as_bytes()), Scope::Saved);
            let table = report.table("");
            assert_eq!(
                report.standing(),
                Standing::Agrees,
                "seed {seed}\n{text}{saved}{table}"
            );
        }
    }
    assert!(completed > 0);
}
