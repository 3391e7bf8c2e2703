//! Listing properties, checking them apart and merging the results.

use std::fs;

use expect_test::{Expect, expect};

use crate::command::{folder_with, run};
use crate::formats::{AWKWARD, COUNTER, parse, results, rows, run_in};

fn json(flags: &str, model: &str) -> String {
    run(&format!("--json {flags}"), model).stdout
}

fn check(documents: &[String], expected: Expect) {
    let folder = folder_with("");
    fs::write(folder.path().join("all.json"), documents.concat()).unwrap();
    expected.assert_eq(&run_in(folder.path(), "merge all.json").transcript());
}

#[test]
fn a_list_checks_nothing() {
    expect![[r#"
        0 null "unchecked"
        1 null "unchecked"
        2 "returns" "unchecked"
        3 "small" "unchecked"
    "#]]
    .assert_eq(&rows(
        &results("-lp", COUNTER)["properties"],
        "index name verdict",
    ));
}

#[test]
fn the_order_of_the_results_does_not_show() {
    let flags = [
        "--property 3",
        "-dcx --property 2",
        "-lp",
        "--property 0",
        "--property 1",
    ];
    check(
        &flags.map(|flags| json(flags, COUNTER)),
        expect![[r#"
        model.smv:6: AG (EF n = 1) is true
        model.smv:7: MIN [ n = 0 , n = 2 ] is 2
        model.smv:5: returns is false
        model.smv:4: small is false
        [exit 1]
    "#]],
    );
}

#[test]
fn a_lost_job_leaves_the_report_undecided() {
    check(
        &[json("--property 0", COUNTER)],
        expect![[r#"
        model.smv:6: AG (EF n = 1) is true
        [stderr]
        warning: model.smv: no verdict for 3 of 4 properties
        [exit 3]
    "#]],
    );
}

#[test]
fn a_rejected_model_fails_the_report() {
    check(
        &[json("", "MODULE main INVARSPEC x")],
        expect![[r#"
        [stderr]
        error: model.smv: `x` is not declared
          at model.smv:1:23
        [exit 1]
    "#]],
    );
}

#[test]
fn merging_one_result_loses_nothing() {
    let folder = folder_with(AWKWARD);
    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    let first = run_in(
        folder.path(),
        "--json -r -ctt --html 1.html --vcd 1.vcd --junit 1.xml model.smv",
    );
    let as_saved = format!("\u{feff}{:#}", parse(&first)).replace('\n', "\r\n");
    fs::write(folder.path().join("1.json"), as_saved).unwrap();
    let second = run_in(
        folder.path(),
        "merge --json --html 2.html --vcd 2.vcd --junit 2.xml 1.json",
    );
    assert_eq!(second.stdout, first.stdout);
    for kind in ["html", "vcd", "xml"] {
        assert_eq!(read(&format!("2.{kind}")), read(&format!("1.{kind}")));
    }
}

#[test]
fn results_that_do_not_belong_together_are_refused() {
    let whole = json("", COUNTER);
    check(
        &[whole.clone(), json("", &COUNTER.replace("n < 2", "n < 3"))],
        expect![[r#"
            [stderr]
            error: the results are for different versions of model.smv
            [exit 2]
        "#]],
    );
    let flipped = whole.replace(r#""verdict":"true""#, r#""verdict":"false""#);
    check(
        &[whole, flipped],
        expect![[r#"
        [stderr]
        error: property 0 of model.smv is true in one result and false in another
        [exit 2]
    "#]],
    );
}

#[test]
fn damaged_results_are_refused() {
    let whole = json("", COUNTER);
    let folder = folder_with("");
    for (damaged, cause) in [
        (String::new(), "it holds no results"),
        (whole[..100].into(), "EOF while parsing"),
        (
            "-- specification".into(),
            "not the output of `rusmv --json`",
        ),
        (
            whole.replace(r#""schema_version":1"#, r#""schema_version":2"#),
            "has version 2",
        ),
        (
            whole.replace(r#""failing_step":2"#, r#""failing_step":9"#),
            "do not match its length",
        ),
        (whole.replace(r#"{"n":0}"#, "{}"), "no value for n"),
        (
            whole.replace(r#""to":1"#, r#""to":7"#),
            "a state that it lacks",
        ),
    ] {
        fs::write(folder.path().join("a.json"), damaged).unwrap();
        let finished = run_in(folder.path(), "merge --html a.html a.json");
        assert!(finished.stderr.contains(cause), "{}", finished.stderr);
        assert_eq!(finished.status, Some(2));
        assert!(!folder.path().join("a.html").exists());
    }
}
