//! The models in `nusmv-examples/`, against what NuSMV printed for them.

use std::fs;
use std::path::{Path, PathBuf};

use crate::command::run;

fn examples() -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("nusmv-examples");
    let paths = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    paths
        .filter(|path| path.extension() == Some("smv".as_ref()))
        .collect()
}

/// The lines that do not depend on which counterexample was chosen. An invariant's is a
/// shortest one, so its state headers stay.
fn settled_lines(output: &str) -> Vec<&str> {
    let mut is_shortest = false;
    let mut lines = Vec::from_iter(output.lines());
    lines.retain(|line| {
        if line.starts_with("Trace Description") {
            is_shortest = line.contains("AG alpha");
        }
        is_shortest && line.starts_with("  -> State") || !line.starts_with([' ', 'W'])
    });
    lines
}

#[test]
fn every_example_gives_the_recorded_results() {
    let examples = examples();
    assert!(examples.len() >= 15);
    for path in examples {
        let recorded = fs::read_to_string(path.with_extension("out")).unwrap();
        let finished = run("-r", fs::read(&path).unwrap());
        assert_eq!(finished.status, Some(0), "{path:?}: {}", finished.stderr);
        let (mut got, mut wanted) = (settled_lines(&finished.stdout), settled_lines(&recorded));
        // With only invariants to check, NuSMV counts one layer too many.
        if !recorded.contains("-- specification") && !recorded.contains("-- the result") {
            got.retain(|line| !line.starts_with("system diameter"));
            wanted.retain(|line| !line.starts_with("system diameter"));
        }
        assert_eq!(got, wanted, "{path:?}");
    }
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
