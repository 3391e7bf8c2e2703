//! Flags, streams and exit statuses.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::process::{Command, Stdio};

use expect_test::expect;

use crate::command::{check, finish, folder_with, run, rusmv};

const CLOCK: &str = "MODULE main
VAR hour : 0..2; bell : chime(hour);
ASSIGN init(hour) := 0; next(hour) := (hour + 1) mod 3;
INVARSPEC NAME early := hour < 1
LTLSPEC G F bell.rings
COMPUTE MAX [hour = 0, hour = 2]
CTLSPEC AG hour < 2
CTLSPEC AG EF hour = 0
MODULE chime(hour)
DEFINE rings := hour = 0;
INVARSPEC NAME punctual := rings -> hour = 0
";

/// The second property fails only after 2^60 steps, which no engine can list.
const ENDLESS: &str =
    "MODULE main VAR n : word[60]; ASSIGN init(n) := 0ud60_0; next(n) := n + 0ud60_1;
CTLSPEC n = 0ud60_0 INVARSPEC n != !0ud60_0 INVARSPEC n != !0ud60_1";

#[test]
fn no_output_replaces_the_model() {
    let folder = folder_with(CLOCK);
    fs::write(
        folder.path().join("script"),
        "go\ncheck_invar -o model.smv\nquit\n",
    )
    .unwrap();
    for flags in [
        "-n 0 --aiger model.smv",
        "-o model.smv",
        "-ofm ./model.smv",
        "-obm model.smv",
        "-source script",
    ] {
        let said = finish(rusmv(folder.path(), flags).arg("model.smv")).stderr;
        assert!(said.contains("cannot write"), "{flags}: {said}");
        assert_eq!(
            fs::read_to_string(folder.path().join("model.smv")).unwrap(),
            CLOCK
        );
    }
}

#[test]
fn a_counter_outside_the_cone_is_held_still_in_a_lasso() {
    let model = "MODULE main IVAR hold : boolean; VAR count_ : word[24]; p : boolean;
        ASSIGN init(count_) := 0ud24_0; next(count_) := hold ? count_ : count_ + 0ud24_1;
        init(p) := FALSE; next(p) := p; LTLSPEC F p";
    check(
        "",
        model,
        expect![[r#"
        -- specification  F p  is false
        -- as demonstrated by the following execution sequence
        Trace Description: LTL Counterexample
        Trace Type: Counterexample
          -- Loop starts here
          -> State: 1.1 <-
            count_ = 0ud24_0
            p = FALSE
          -> Input: 1.2 <-
            hold = TRUE
          -> State: 1.2 <-
    "#]],
    );
}

#[test]
fn one_property_is_exported_as_aiger() {
    let toggle = "MODULE main VAR on : boolean; ASSIGN init(on) := FALSE; next(on) := !on;
        INVARSPEC !on SPEC EF on";
    let folder = folder_with(toggle);
    let export = |flags: &str| finish(&mut rusmv(folder.path(), flags)).transcript();
    expect![""].assert_eq(&export("-n 1 --aiger out.aag model.smv"));
    expect![[r#"
        aag 1 0 1 1 0
        2 3
        2
    "#]]
    .assert_eq(&fs::read_to_string(folder.path().join("out.aag")).unwrap());
    expect![[r#"
        [stderr]
        error: --aiger takes one property, not 2. Choose it with -n or --property.
        Aborting batch mode
        [exit 1]
    "#]]
    .assert_eq(&export("--aiger out.aag model.smv"));
    expect![[r#"
        [stderr]
        file model.smv: line 2: AIGER cannot express this property
        error: AIGER cannot express this property
          ┌─ model.smv:2:28
          │
        2 │         INVARSPEC !on SPEC EF on
          │                            ^^^^^
          │
          = it takes invariants, LTL, and CTL that has an LTL form

        Aborting batch mode
        [exit 1]
    "#]]
    .assert_eq(&export("-n 0 --aiger out.aag model.smv"));
}

#[test]
fn results_come_by_kind_and_the_count_last() {
    check(
        "-dcx -r",
        CLOCK,
        expect![[r#"
        -- specification AG hour < 2  is false
        -- specification AG (EF hour = 0)  is true
        -- the result of MAX [ hour = 0 , hour = 2 ]  is 2
        -- specification  G ( F bell.rings)  is true
        -- invariant (rings -> hour = 0) IN bell is true
        -- invariant hour < 1  is false
        system diameter: 3
        reachable states: 3 (2^1.58496) out of 3 (2^1.58496)
    "#]],
    );
}

#[test]
fn kinds_can_be_skipped() {
    check(
        "-dcx -is -ii",
        CLOCK,
        expect![[r#"
        -- the result of MAX [ hour = 0 , hour = 2 ]  is 2
        -- specification  G ( F bell.rings)  is true
    "#]],
    );
    check(
        "-dcx -ils -ic -ips -ii",
        CLOCK,
        expect![[r#"
        -- specification AG hour < 2  is false
        -- specification AG (EF hour = 0)  is true
    "#]],
    );
}

#[test]
fn properties_are_listed_and_chosen_by_index() {
    check(
        "-lp",
        CLOCK,
        expect![[r#"
        **** PROPERTY LIST [ Type, Status, Counter-example Number, Name ] ****
        --------------------------  PROPERTY LIST  -------------------------
        000 :AG hour < 2
          [CTL            Unchecked      N/A    N/A]
        001 :AG (EF hour = 0)
          [CTL            Unchecked      N/A    N/A]
        002 :MAX [ hour = 0 , hour = 2 ]
          [Quantitative   Unchecked      N/A    N/A]
        003 : G ( F bell.rings)
          [LTL            Unchecked      N/A    N/A]
        004 :(rings -> hour = 0) IN bell
          [Invar          Unchecked      N/A    bell.punctual]
        005 :hour < 1
          [Invar          Unchecked      N/A    early]
    "#]],
    );
    check(
        "-n 3",
        CLOCK,
        expect![[r#"
        -- specification  G ( F bell.rings)  is true
    "#]],
    );
    check(
        "-n 6",
        CLOCK,
        expect![[r#"
        [stderr]
        error: there is no property 6: the model has 6, numbered from 0. -lp lists them.
        Aborting batch mode
        [exit 1]
    "#]],
    );
}

#[test]
fn ag_only_skips_other_ctl() {
    check(
        "-AG -ii -ils -ic",
        CLOCK,
        expect![[r#"
        -- specification AG hour < 2  is false
        -- as demonstrated by the following execution sequence
        Trace Description: AG Only counterexample
        Trace Type: Counterexample
          -> State: 1.1 <-
            hour = 0
            bell.rings = TRUE
          -> State: 1.2 <-
            hour = 1
            bell.rings = FALSE
          -> State: 1.3 <-
            hour = 2
        [stderr]
        warning: skipped AG (EF hour = 0): it is not an AG-only formula
    "#]],
    );
}

#[test]
fn totality_tells_reachable_deadlocks_from_others() {
    let countdown = "MODULE main VAR n : 0..2; TRANS n = 2 ? next(n) = 2 : next(n) = n - 1";
    check(
        "-ctt",
        "MODULE main VAR on : boolean;",
        expect![[r#"

        ##########################################################
        The transition relation is total: No deadlock state exists
        ##########################################################
    "#]],
    );
    check(
        "-ctt",
        &format!("{countdown} INIT n = 2"),
        expect![[r#"

        ##########################################################
        The transition relation is not total. A state without
        successors is:
        n = 0
        However, all the states without successors are
        non-reachable, so the machine is deadlock-free.
        ##########################################################
    "#]],
    );
    check(
        "-ctt",
        &format!("{countdown} INIT n = 1 CTLSPEC FALSE"),
        expect![[r#"

            ##########################################################
            The transition relation is not total. A state without
            successors is:
            n = 0
            The transition relation is not deadlock-free.
            A deadlock state is:
            n = 0
            ##########################################################
            -- specification FALSE  is true
            [stderr]
            warning: the model can deadlock, which CTL and LTL do not see
             = no step leaves the reachable state with n = 0
             = CTL and LTL ignore every run that ends; INVARSPEC does not
             = affects property 0: FALSE
             = --sanity shows a path to it, and the constraint that blocks it

            warning: the model has no fair infinite path, so every CTL and LTL property holds vacuously
             = every run ends in a deadlock
             = affects property 0: FALSE

        "#]],
    );
}

#[test]
fn no_initial_state_is_a_warning() {
    check(
        "-r",
        "MODULE main VAR n : 0..2; INIT n > 2 INVARSPEC FALSE",
        expect![[r#"
            -- invariant FALSE  is true
            system diameter: 0
            reachable states: 0 (2^-inf) out of 3 (2^1.58496)
            [stderr]
            warning: the model has no initial state, so every property holds vacuously
              ┌─ model.smv:1:32
              │
            1 │ MODULE main VAR n : 0..2; INIT n > 2 INVARSPEC FALSE
              │                                ^^^^^ no state satisfies this
              │
              = every INIT, INVAR and `init` must hold at once; join alternatives with `|`
              = affects property 0: FALSE

        "#]],
    );
}

#[test]
fn old_division_rounds_down() {
    let model = "MODULE main VAR n : {-7, 7}; INVARSPEC n mod 2 = 1";
    check(
        "-dcx",
        model,
        expect![[r#"
        -- invariant n mod 2 = 1  is false
    "#]],
    );
    check(
        "-dcx -old_div_op",
        model,
        expect![[r#"
        -- invariant n mod 2 = 1  is true
    "#]],
    );
}

#[test]
fn tuning_flags_change_nothing() {
    let tuning = "-quiet -dynamic -coi -df -mono -thresh 10 -m sift -v 2 -s -sat_solver minisat";
    let plain = run("-r", CLOCK).transcript();
    assert_eq!(
        run(&format!("{tuning} -r --jobs 1 --memory 1G"), CLOCK).transcript(),
        plain
    );
}

#[test]
fn bad_flags_are_refused() {
    check(
        "-fast",
        CLOCK,
        expect![[r#"
        [stderr]
        error: The command line option "-fast" is unknown. `rusmv -h` lists the options.
        [exit 255]
    "#]],
    );
    check(
        "-n first",
        CLOCK,
        expect![[r#"
        [stderr]
        error: "first" is no value for -n INDEX
        [exit 255]
    "#]],
    );
    check(
        "-bmc_length ten",
        CLOCK,
        expect![[r#"
            [stderr]
            error: "ten" is no value for -bmc_length K
            [exit 255]
        "#]],
    );
    check(
        "--memory 200",
        CLOCK,
        expect![[r#"
        [stderr]
        error: invalid value '200' for '--memory <SIZE>': expected a positive size with a unit, such as 200M or 2G

        For more information, try '--help'.
        [exit 255]
    "#]],
    );
    check(
        "--timeout 0",
        CLOCK,
        expect![[r#"
        [stderr]
        error: invalid value '0' for '--timeout <SECONDS>': expected a positive number of seconds, such as 30 or 0.5

        For more information, try '--help'.
        [exit 255]
    "#]],
    );
}

#[test]
fn help_says_what_clients_look_for() {
    let help = run("-h", "");
    assert_eq!((help.status, help.stdout.as_str()), (Some(2), ""));
    assert!(help.stderr.starts_with("This is NuSMV-compatible rusmv "));
    assert!(help.stderr.contains("-dcx") && help.stderr.contains("--timeout"));
    let version = run("--version", "").transcript();
    assert_eq!(version, concat!("rusmv ", env!("CARGO_PKG_VERSION"), "\n"));
}

#[test]
fn a_bad_model_gets_the_lines_that_clients_look_for() {
    check(
        "",
        "MODULE main\nVAR ready : boolean;\nINVARSPEC redy\n",
        expect![[r#"
            [stderr]
            file model.smv: line 3: `redy` is not declared
            error: `redy` is not declared
              ┌─ model.smv:3:11
              │
            3 │ INVARSPEC redy
              │           ^^^^ did you mean `ready`?

            Aborting batch mode
            [exit 1]
        "#]],
    );
    let missing = finish(&mut rusmv(folder_with("").path(), "absent.smv"));
    assert_eq!(missing.status, Some(1));
    assert!(missing.stderr.contains("cannot open input file absent.smv"));
}

#[test]
fn statistics_go_to_stderr() {
    let finished = run("--stats", CLOCK);
    assert_eq!(finished.stdout, run("", CLOCK).stdout);
    assert!(finished.stderr.contains("property 5: "));
}

#[test]
fn a_model_may_come_on_standard_input() {
    let folder = folder_with(CLOCK);
    let input = File::open(folder.path().join("model.smv")).unwrap();
    let finished = finish(rusmv(folder.path(), "-r").stdin(input));
    assert_eq!(finished.transcript(), run("-r", CLOCK).transcript());
}

#[test]
fn an_order_is_written_and_read_back() {
    let folder = folder_with("MODULE main VAR a : boolean; b : boolean; CTLSPEC EX (a & b)");
    let path = |name| folder.path().join(name);
    fs::write(path("in.ord"), "\u{feff}b -- first\r\n\r\na").unwrap();
    fs::write(path("out.ord"), "an older and longer file").unwrap();
    let finished = finish(&mut rusmv(folder.path(), "-i in.ord -o out.ord model.smv"));
    assert_eq!(finished.status, Some(0));
    assert_eq!(fs::read_to_string(path("out.ord")).unwrap(), "b\na\n");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 3);
    check(
        "-is -o absent/out.ord -ii -ils -ic",
        CLOCK,
        expect![[r#"
        [stderr]
        error: cannot write absent/out.ord: No such file or directory (os error 2)
        Aborting batch mode
        [exit 1]
    "#]],
    );
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let (reader, writer) = io::pipe().unwrap();
    drop(reader);
    let finished = finish(rusmv(folder_with(CLOCK).path(), "model.smv").stdout(writer));
    assert_eq!((finished.status, finished.stderr.as_str()), (Some(141), ""));
}

#[test]
fn a_timeout_leaves_properties_unknown() {
    check(
        "--timeout 0.05 -is",
        ENDLESS,
        expect![[r#"
        -- invariant n != !0ud60_0  is unknown
        -- invariant n != !0ud60_1  is unknown
        [stderr]
        warning: property 1 is left undecided: out of time
        warning: property 2 is left undecided: out of time
        [exit 3]
    "#]],
    );
}

#[cfg(unix)]
#[test]
fn an_interrupt_leaves_the_remaining_properties_unknown() {
    let folder = folder_with(ENDLESS);
    let mut command = rusmv(folder.path(), "--timeout 60 model.smv");
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut reader, mut stdout) = (BufReader::new(child.stdout.take().unwrap()), String::new());
    reader.read_line(&mut stdout).unwrap();
    let signal = format!("kill -INT {}", child.id());
    assert!(
        Command::new("sh")
            .args(["-c", &signal])
            .status()
            .unwrap()
            .success()
    );
    reader.read_to_string(&mut stdout).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(3));
    expect![[r#"
        -- specification n = 0ud60_0  is true
        -- invariant n != !0ud60_0  is unknown
        -- invariant n != !0ud60_1  is unknown
        warning: property 1 is left undecided: interrupted
        warning: property 2 is left undecided: interrupted
    "#]]
    .assert_eq(&(stdout + &String::from_utf8_lossy(&output.stderr)));
}
