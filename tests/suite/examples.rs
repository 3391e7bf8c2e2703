//! The models in `nusmv-examples/`, against what NuSMV printed for them.

use std::path::Path;

use expect_test::expect;

use crate::command::{finish, run, rusmv};

#[test]
fn every_example_gives_the_recorded_results() {
    let project = Path::new(env!("CARGO_MANIFEST_DIR"));
    let finished = finish(&mut rusmv(project, "regress nusmv-examples"));
    expect![[r#"
        Compared 59 results, 12 traces and 48 counts.
        16 models: 16 ok.
    "#]]
    .assert_eq(&finished.stdout);
    assert_eq!(finished.status, Some(0));
    assert!(!finished.stderr.contains("warning"), "{}", finished.stderr);
}

#[test]
fn a_file_gives_the_same_results_however_it_was_saved() {
    let clean = include_str!("../../nusmv-examples/peterson.smv");
    let variants: [(&str, Vec<u8>); 6] = [
        ("CRLF", clean.replace('\n', "\r\n").into()),
        ("byte-order mark", format!("\u{feff}{clean}").into()),
        ("Latin-1", [b"-- caf\xe9\n", clean.as_bytes()].concat()),
        ("Chinese", clean.replace("-- ", "-- 互斥 ").into()),
        ("tabs", clean.replace("  ", "\t").into()),
        ("no final newline", clean.trim_end().into()),
    ];
    let wanted = run("-r", clean).transcript();
    assert!(wanted.contains("reachable states: 20 "));
    for (name, bytes) in variants {
        assert_eq!(run("-r", bytes).transcript(), wanted, "{name}");
    }
}
