//! What a user of `rusmv wsa` sees, for `.wsa` and k-MC files.

use std::fs;

use expect_test::{Expect, expect};
use rusmv::check::Options;
use rusmv::syntax::Sources;
use rusmv::wsa::{self, Channels, Composition, Conclusion, Failure, Input, Report, Request};

use crate::command::{finish, rusmv};

const BOOKSHOP: &str = include_str!("../../nusmv-examples/services/bookshop.wsa");
const TRAVEL: &str = include_str!("../../nusmv-examples/services/travel.wsa");
const CANCELLATION: &str = include_str!("../../nusmv-examples/services/cancellation.wsa");

fn inputs(files: &[impl AsRef<[u8]>]) -> Vec<Input> {
    files
        .iter()
        .map(|file| Input {
            name: "input".into(),
            bytes: file.as_ref().to_vec(),
        })
        .collect()
}

fn request(channels: Channels, fair: bool) -> Request {
    Request {
        channels,
        fair,
        wants_example: true,
        options: Options::default(),
    }
}

fn composition(files: &[impl AsRef<[u8]>]) -> Composition {
    wsa::read(&inputs(files), &mut Sources::default(), &mut Vec::new()).unwrap()
}

pub fn report(files: &[impl AsRef<[u8]>], channels: Channels, fair: bool) -> Report {
    wsa::check(&composition(files), &request(channels, fair)).unwrap()
}

/// The warnings, then the report or the error.
pub fn output(files: &[impl AsRef<[u8]>], channels: Channels) -> String {
    let (mut sources, mut diagnostics) = (Sources::default(), Vec::new());
    let composition =
        wsa::read(&inputs(files), &mut sources, &mut diagnostics).map_err(Failure::Input);
    let mut report = String::new();
    match composition.and_then(|composition| wsa::check(&composition, &request(channels, true))) {
        Ok(found) => report = found.to_string(),
        Err(Failure::Input(error)) => diagnostics.push(error),
        Err(Failure::Internal(message)) => panic!("{message}"),
    }
    diagnostics
        .iter()
        .map(|diagnostic| diagnostic.render(&sources, false))
        .chain([report])
        .collect()
}

fn check(text: &str, channels: Channels, expected: Expect) {
    expected.assert_eq(&output(&[text], channels));
}

fn without_properties(text: &str) -> &str {
    &text[..=text.rfind('}').unwrap()]
}

#[test]
fn the_bookshop_has_no_deadlock() {
    check(
        BOOKSHOP,
        Channels::Mailbox,
        expect![[r#"
        4 services, mailbox channels: 15 reachable states
        ok: no deadlock
        ok: every service can finish, or runs on as it is meant to
        ok: no message that its receiver cannot take
        ok: no message is left unread

        holds, given fairness: LTLSPEC G F (windows.state = w3 & bookshop.state = b4 & publisher.state = p5 & shipper.state = s2)
        fails: SPEC AG (windows.state = w1 -> AX bookshop.state = b0)
          1. windows sends order to bookshop       w0 -> w1
          2. bookshop receives order from windows  b0 -> b1
          then:
            windows in w1 waits for bill from bookshop
            bookshop in b1 can send query
            publisher in p0 waits for query from bookshop
            shipper in s0 waits for consign from publisher

        holds: INVARSPEC sent(consign) -> received(handbill)
    "#]],
    );
    check(
        without_properties(BOOKSHOP),
        Channels::Rendezvous,
        expect![[r#"
            4 services, rendezvous channels: 8 reachable states
            ok: no deadlock
            ok: every service can finish, or runs on as it is meant to
            ok: no message that its receiver cannot take
        "#]],
    );
}

#[test]
fn a_lost_bill_is_a_deadlock_that_names_it() {
    check(
        &without_properties(BOOKSHOP).replace("!bill", "file"),
        Channels::Mailbox,
        expect![[r#"
            warning: no service sends `bill` to `windows`
              ┌─ input:7:15
              │
            7 │   w1 -> w2 : ?bill
              │               ^^^^ it can never arrive

            4 services, mailbox channels: 8 reachable states
            ok: no message that its receiver cannot take
            ok: no message is left unread

            deadlock: at (w1, b4, p2, s0), where windows, publisher, shipper can no longer finish
              1. windows sends order to bookshop             w0 -> w1
              2. bookshop receives order from windows        b0 -> b1
              3. bookshop sends query to publisher           b1 -> b2
              4. publisher receives query from bookshop      p0 -> p1
              5. publisher sends inventory to bookshop       p1 -> p2
              6. bookshop receives inventory from publisher  b2 -> b3
              7. bookshop takes the internal step `file`     b3 -> b4
              then:
                windows in w1 waits for bill, which nobody sends
                bookshop in b4 has finished
                publisher in p2 waits for handbill from windows
                shipper in s0 waits for consign from publisher

            states never used:
              windows: w2, w3
              publisher: p3, p4, p5
              shipper: s1, s2

            transitions never used:
              windows: w1 -> w2 : ?bill
              windows: w2 -> w3 : !handbill
              publisher: p2 -> p3 : ?handbill
              publisher: p3 -> p4 : !consign
              publisher: p4 -> p5 : ?notify
              shipper: s0 -> s1 : ?consign
              shipper: s1 -> s2 : !notify
        "#]],
    );
}

#[test]
fn a_failure_for_lack_of_fairness_is_explained() {
    let report = report(
        &[format!(
            "{}\nLTLSPEC G F finished",
            without_properties(BOOKSHOP)
        )],
        Channels::Mailbox,
        false,
    );
    assert!(report.findings.is_empty() && !report.properties[0].holds);
    expect!["`LTLSPEC G F finished` fails only because fairness is off: a service that could move may be passed over for ever. That is not a deadlock."].assert_eq(&report.warnings.join("\n"));
}

#[test]
fn a_success_on_a_stuck_system_is_explained() {
    let report = report(
        &[BOOKSHOP.replace("!order", "?go")],
        Channels::Mailbox,
        true,
    );
    assert!(report.properties[1].holds);
    expect![[r#"
        `SPEC AG (windows.state = w1 -> AX bookshop.state = b0)` holds, but perhaps only because nothing happens: the services get stuck and no run finishes; no run has windows in w1.
        `INVARSPEC sent(consign) -> received(handbill)` holds, but perhaps only because nothing happens: the services get stuck and no run finishes; no run has sent(consign), received(handbill)."#]].assert_eq(&report.warnings.join("\n"));
}

#[test]
fn only_a_premise_that_is_never_true_is_suspect() {
    let text = "service a { initial s; final t; s -> t; error -> t }
                INVARSPEC a.state != error
                SPEC AG (a.state = error -> AF finished)";
    expect!["`SPEC AG (a.state = error -> AF finished)` holds, but perhaps only because nothing happens: no run has a in error."].assert_eq(&report(&[text], Channels::Mailbox, true).warnings.join("\n"));
}

#[test]
fn the_four_structures_nest() {
    check(
        TRAVEL,
        Channels::Mailbox,
        expect![[r#"
        6 services, mailbox channels: 41 reachable states
        ok: no deadlock
        ok: every service can finish, or runs on as it is meant to
        ok: no message that its receiver cannot take
        ok: no message is left unread

        holds: INVARSPEC !(received(card.payment) & received(bank.payment))
        holds, given fairness: LTLSPEC G (sends(question) -> F receives(answer))
        holds: SPEC AG (traveller.state = gave_up -> !sent(receipt))
    "#]],
    );
}

#[test]
fn a_race_shows_only_with_buffers() {
    assert_eq!(
        report(&[CANCELLATION], Channels::Rendezvous, true).conclusion,
        Conclusion::Sound
    );
    check(
        CANCELLATION,
        Channels::Mailbox,
        expect![[r#"
        2 services, mailbox channels: 11 reachable states

        deadlock: at (已取消, 完成), where 买家 can no longer finish
          1. 买家 sends 订单 to 卖家       开始 -> 等待
          2. 卖家 receives 订单 from 买家  空闲 -> 备货
          3. 卖家 sends 货物 to 买家       备货 -> 完成
          4. 买家 sends 取消 to 卖家       等待 -> 已取消
          then:
            取消 is in transit from 买家 to 卖家
            货物 is in transit from 卖家 to 买家
            买家 in 已取消 waits for 退款 from 卖家
            卖家 in 完成 has finished

        message never read: 取消, sent by 买家 to 卖家
          by the run shown under "deadlock"

        message cannot be taken: 买家 in 已取消 cannot take 货物 from 卖家
          by the run shown under "deadlock"
    "#]],
    );
}

#[test]
fn a_queue_keeps_an_order_that_flags_do_not() {
    let text = "service a { initial 0; final 2; 0 -> 1 : !x; 1 -> 2 : !y }
                service b { initial 0; final 2; 0 -> 1 : ?y; 1 -> 2 : ?x }";
    assert_eq!(
        report(&[text], Channels::Mailbox, true).conclusion,
        Conclusion::Sound
    );
    check(
        text,
        Channels::Fifo(2),
        expect![[r#"
        2 services, fifo:2 channels: 3 reachable states
        ok: the bound is large enough
        ok: no message is left unread

        deadlock: at (2, 0), where b can no longer finish
          1. a sends x to b  0 -> 1
          2. a sends y to b  1 -> 2
          then:
            x is in transit from a to b
            y is in transit from a to b
            a in 2 has finished
            b in 0 waits for y from a

        message cannot be taken: b in 0 cannot take x from a
          1. a sends x to b  0 -> 1
          then:
            x is in transit from a to b
            a in 1 can send y
            b in 0 waits for y from a

        states never used:
          b: 1, 2

        transitions never used:
          b: 0 -> 1 : ?y
          b: 1 -> 2 : ?x
    "#]],
    );
}

#[test]
fn a_small_bound_is_not_a_deadlock() {
    let text =
        "service a { initial 0; final 4; 0 -> 1 : !x; 1 -> 2 : !x; 2 -> 3 : !go; 3 -> 4 : done }
                service b { initial 0; final 3; 0 -> 1 : ?start; 1 -> 2 : ?x; 2 -> 3 : ?x }
                service c { initial 0; final 2; 0 -> 1 : ?go; 1 -> 2 : !start }";
    assert_eq!(
        report(&[text], Channels::Fifo(1), true).conclusion,
        Conclusion::Undecided
    );
    assert_eq!(
        report(&[text], Channels::Fifo(2), true).conclusion,
        Conclusion::Sound
    );
    check(
        text,
        Channels::Fifo(1),
        expect![[r#"
            3 services, fifo:1 channels: 2 reachable states

            bound too small: with queues of 1, a can be kept from ever sending x to b, so some runs were not explored
              1. a sends x to b  0 -> 1
              then:
                x is in transit from a to b
                a in 1 waits to send x to b (the queue is full)
                b in 0 waits for start from c
                c in 0 waits for go from a

            states never used within the bound:
              a: 2, 3, 4
              b: 1, 2, 3
              c: 1, 2

            transitions never used within the bound:
              a: 1 -> 2 : !x
              a: 2 -> 3 : !go
              a: 3 -> 4 : done
              b: 0 -> 1 : ?start
              b: 1 -> 2 : ?x
              b: 2 -> 3 : ?x
              c: 0 -> 1 : ?go
              c: 1 -> 2 : !start
        "#]],
    );
}

#[test]
fn running_for_ever_is_a_fault_only_in_a_service_that_should_finish() {
    let endless = "service a { initial 0; 0 -> 1 : !ping; 1 -> 0 : ?pong }
                   service b { initial 0; 0 -> 1 : ?ping; 1 -> 0 : !pong }";
    assert_eq!(
        report(&[endless], Channels::Mailbox, true).conclusion,
        Conclusion::Sound
    );
    let text = format!(
        "{endless} service c {{ initial 0; final 1; 0 -> 1; 0 -> 2 : slip; 2 -> 2 : spin }}"
    );
    check(
        &text,
        Channels::Mailbox,
        expect![[r#"
        3 services, mailbox channels: 12 reachable states
        ok: no deadlock
        ok: no message that its receiver cannot take
        ok: no message is left unread

        cannot finish: c can reach a point from which it moves on but never finishes
          1. c takes the internal step `slip`  0 -> 2
          then:
            a in 0 can send ping
            b in 0 waits for ping from a
            c in 2 can take the step `spin`
    "#]],
    );
}

#[test]
fn fairness_makes_a_service_move_but_not_choose() {
    let text = "service a { initial 0; final 2; 0 -> 1 : left; 0 -> 1 : right; 1 -> 1 : spin; 1 -> 2 : stop }
                LTLSPEC F a.state = 1
                LTLSPEC F a.finished";
    check(
        text,
        Channels::Mailbox,
        expect![[r#"
        1 service, mailbox channels: 3 reachable states
        ok: no deadlock
        ok: every service can finish, or runs on as it is meant to
        ok: no message that its receiver cannot take
        ok: no message is left unread

        holds, given fairness: LTLSPEC F a.state = 1
        fails: LTLSPEC F a.finished
          1. a takes the internal step `left`  0 -> 1
          2. a takes the internal step `spin`  1 -> 1
          step 2 repeats for ever
          then:
            a in 1 can take the step `spin`, or take the step `stop`
    "#]],
    );
}

#[test]
fn remembering_messages_does_not_change_the_count() {
    let text = "service a { initial 0; 0 -> 0 : !x } service b { initial 0; 0 -> 0 : ?x }
                SPEC EF (received(x) & pending(x))";
    let report = report(&[text], Channels::Mailbox, true);
    assert_eq!(
        (
            report.reachable_states.as_deref(),
            report.properties[0].holds
        ),
        (Some("2"), true)
    );
}

#[test]
fn any_word_may_be_a_name() {
    let words = "MODULE main next init case A G TRUE state running message none pick can_1 do_1 finished \
                 self loop service final initial x-y x_y 0b1_0 é 服务 सेवा sequence_1 choice_1";
    for word in words.split(' ') {
        let text = format!(
            "service {word} {{ initial {word}\n final end\n {word} -> end : !{word}\n {word} -> end : !other }}
             service peer {{ initial {word}\n final end\n {word} -> end : ?{word}\n {word} -> end : ?other }}
             compose parallel(sequence({word}, idle), choice(peer, spare))
             service idle {{ initial a; final a }} service spare {{ initial a }}
             SPEC EF ({word}.state != {word} & received({word}))"
        );
        for channels in [Channels::Mailbox, Channels::Rendezvous, Channels::Fifo(2)] {
            assert_eq!(
                report(&[&text], channels, true).conclusion,
                Conclusion::Sound,
                "{word}"
            );
        }
    }
}

#[test]
fn files_may_be_saved_in_other_ways() {
    let clean = output(&[CANCELLATION], Channels::Mailbox);
    let windows = format!("\u{feff}{}", CANCELLATION.trim_end().replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin_comment = [b"-- caf\xe9\n", CANCELLATION.as_bytes()].concat();
    let wide = CANCELLATION
        .replace(':', "：")
        .replace('!', "！")
        .replace('?', "？");
    for variant in [
        windows.into_bytes(),
        utf16,
        latin_comment,
        wide.into_bytes(),
    ] {
        assert_eq!(output(&[variant], Channels::Mailbox), clean);
    }
}

#[test]
fn mistakes_get_an_excerpt_and_a_cause() {
    let pair = "service a { initial go; final stop; go -> stop : !m }\nservice b { initial go; final stop; go -> stop : ?m }\n";
    let alone = [
        "",
        "service a { initial strat; start -> end }",
        "service a { start -> end }",
        "service a { initial s\n s -> t !m }",
        "service a { initial s\nservice b { initial s }",
        "service a { initial s; s -> s : nobody!m }",
        "# a comment",
        ".outputs\n.state graph\nq0 7 ! m q1\n.marking q0\n.end",
    ];
    let added = [
        "service a { initial s }",
        "service c { initial s; s -> s : ?m }",
        "compose sequence(a, a)",
        "compose a ; b",
        "SPEC AG a.state = stpo",
        "SPEC AG sent(n)",
        "SPEC AG sends(m)",
        "SPEC AG (sent(m) ->",
        "INVARSPEC G finished",
    ];
    let texts = alone
        .map(str::to_owned)
        .into_iter()
        .chain(added.map(|line| format!("{pair}{line}")));
    expect![[r#"
        error: expected a `service`, found the end of the file
          ┌─ input:1:1
          │
        1 │ 
          │ ^

        error: no transition of `a` has the state `strat`
          ┌─ input:1:21
          │
        1 │ service a { initial strat; start -> end }
          │                     ^^^^^ did you mean `start`?

        error: `a` has no initial state
          ┌─ input:1:9
          │
        1 │ service a { start -> end }
          │         ^
          │
          = add a line such as `initial start`

        error: expected the end of the transition, found `!`
          ┌─ input:2:9
          │
        2 │  s -> t !m }
          │         ^
          │
          = a transition is `a -> b : !message`, `a -> b : ?message` or `a -> b : step`

        error: `a` has no closing `}`
          ┌─ input:1:9
          │
        1 │ service a { initial s
          │         ^
        2 │ service b { initial s }
          │ ------- the next service starts here

        error: there is no service `nobody`
          ┌─ input:1:33
          │
        1 │ service a { initial s; s -> s : nobody!m }
          │                                 ^^^^^^

        error: unexpected character `#`
          ┌─ input:1:1
          │
        1 │ # a comment
          │ ^
          │
          = a comment starts with `--`

        error: `7` is not the number of another machine
          ┌─ input:3:4
          │
        3 │ q0 7 ! m q1
          │    ^
          │
          = the machines are numbered 0 to 0, and this is 0

        error: there are two services called `a`
          ┌─ input:3:9
          │
        1 │ service a { initial go; final stop; go -> stop : !m }
          │         - the first is here
        2 │ service b { initial go; final stop; go -> stop : ?m }
        3 │ service a { initial s }
          │         ^

        error: both `b` and `c` receive `m`
          ┌─ input:1:51
          │
        1 │ service a { initial go; final stop; go -> stop : !m }
          │                                                   ^ which of them is this for?
          │
          = name the partner: `b!m`

        error: `compose` uses `a` twice
          ┌─ input:3:21
          │
        3 │ compose sequence(a, a)
          │                  -  ^
          │                  │   
          │                  the first is here
          │
          = repeat a service with `loop`, or copy it under another name

        error: expected the end of `compose`, found `b`
          ┌─ input:3:13
          │
        3 │ compose a ; b
          │             ^
          │
          = the structures are `sequence(a, b)`, `parallel(a, b)`, `choice(a, b)` and `loop(a)`

        error: `a` has no state `stpo`
          ┌─ input:3:19
          │
        3 │ SPEC AG a.state = stpo
          │                   ^^^^ did you mean `stop`?

        error: there is no message `n`
          ┌─ input:3:14
          │
        3 │ SPEC AG sent(n)
          │              ^

        error: `sends` speaks of a step, so it needs LTLSPEC
          ┌─ input:3:9
          │
        3 │ SPEC AG sends(m)
          │         ^^^^^
          │
          = `sent`, `received` and `pending` may be used in any property

        error: this SPEC cannot be read: expected an expression, found the end of the text
          ┌─ input:3:6
          │
        3 │ SPEC AG (sent(m) ->
          │      ^^^^^^^^^^^^^^

        error: this INVARSPEC cannot be read: a temporal operator cannot stand here
          ┌─ input:3:11
          │
        3 │ INVARSPEC G finished
          │           ^^^^^^^^^^
          │
          = it belongs in a property under LTLSPEC, below nothing but `! & | xor xnor -> <->`
            and other temporal operators; for `=` between formulas, write `<->`

    "#]]
    .assert_eq(
        &texts
            .map(|text| output(&[text], Channels::Mailbox))
            .collect::<String>(),
    );
}

#[test]
fn deep_nesting_is_refused() {
    let text = format!(
        "service a {{ initial s }}\ncompose {}a{}",
        "loop(\n".repeat(5_000),
        ")".repeat(5_000)
    );
    assert!(
        output(&[text], Channels::Mailbox)
            .starts_with("error: `compose` is nested more than 200 deep")
    );
}

#[test]
fn a_kmc_machine_ends_where_it_has_no_way_out() {
    let text = "-- A client, and a server that logs for ever if it is told to.
        .outputs .state graph
        ask 1 ! stop done
        ask 1 ! log done
        .marking ask .end
        .outputs .state graph
        wait 0 ? stop done
        wait 0 ? log busy
        busy 2!line busy
        .marking wait .end
        .outputs .state graph
        idle 1 ? line idle
        .marking idle .end";
    check(
        text,
        Channels::Fifo(2),
        expect![[r#"
        3 services, fifo:2 channels: 7 reachable states
        ok: the bound is large enough
        ok: no message that its receiver cannot take
        ok: no message is left unread

        deadlock: at (done, done, idle), where machine2 can no longer finish
          1. machine0 sends stop to machine1       ask -> done
          2. machine1 receives stop from machine0  wait -> done
          then:
            machine0 in done has finished
            machine1 in done has finished
            machine2 in idle waits for line from machine1
    "#]],
    );
}

#[test]
fn the_translation_reads_well() {
    expect![[r#"
        -- Service automata with mailbox channels, translated by rusmv wsa.
        -- A send sets the message's flag if that is free; a receive clears it.
        -- One service moves at a time. can_N says that its move N is possible; where it has
        -- a choice, the input `pick` decides, and do_N says that it makes move N.

        MODULE service_1(message)  -- 买家
        VAR
          state : {s_1, s_2, s_3, s_4, s_5};
        IVAR
          pick : 1..2;
        DEFINE
          is_final := state in {s_3, s_5};
          can_1 := state = s_1 & !message[1];  -- 开始 -> 等待 : !订单
          can_2 := state = s_2 & message[3];  -- 等待 -> 已收货 : ?货物
          can_3 := state = s_2 & !message[2];  -- 等待 -> 已取消 : !取消
          can_4 := state = s_4 & message[4];  -- 已取消 -> 已退款 : ?退款
          can_move := can_1 | can_2 | can_3 | can_4;
          do_2 := can_2 & pick = 1;
          do_3 := can_3 & pick = 2;
          moves := can_1 | do_2 | do_3 | can_4;
        ASSIGN
          init(state) := s_1;
          next(state) := case
            can_1 : s_2;
            do_2 : s_3;
            do_3 : s_4;
            can_4 : s_5;
            TRUE : state;
          esac;
          next(message[1]) := case
            can_1 : TRUE;
            TRUE : message[1];
          esac;
          next(message[3]) := case
            do_2 : FALSE;
            TRUE : message[3];
          esac;
          next(message[2]) := case
            do_3 : TRUE;
            TRUE : message[2];
          esac;
          next(message[4]) := case
            can_4 : FALSE;
            TRUE : message[4];
          esac;
        FAIRNESS running & (moves | !can_move)  -- it does not wait for ever while it can move

        MODULE service_2(message)  -- 卖家
        VAR
          state : {s_6, s_7, s_8, s_9};
        IVAR
          pick : 1..2;
        DEFINE
          is_final := state = s_8;
          can_1 := state = s_6 & message[1];  -- 空闲 -> 备货 : ?订单
          can_2 := state = s_7 & !message[3];  -- 备货 -> 完成 : !货物
          can_3 := state = s_7 & message[2];  -- 备货 -> 退款中 : ?取消
          can_4 := state = s_9 & !message[4];  -- 退款中 -> 完成 : !退款
          can_move := can_1 | can_2 | can_3 | can_4;
          do_2 := can_2 & pick = 1;
          do_3 := can_3 & pick = 2;
          moves := can_1 | do_2 | do_3 | can_4;
        ASSIGN
          init(state) := s_6;
          next(state) := case
            can_1 : s_7;
            do_2 : s_8;
            do_3 : s_9;
            can_4 : s_8;
            TRUE : state;
          esac;
          next(message[1]) := case
            can_1 : FALSE;
            TRUE : message[1];
          esac;
          next(message[3]) := case
            do_2 : TRUE;
            TRUE : message[3];
          esac;
          next(message[2]) := case
            do_3 : FALSE;
            TRUE : message[2];
          esac;
          next(message[4]) := case
            can_4 : TRUE;
            TRUE : message[4];
          esac;
        FAIRNESS running & (moves | !can_move)  -- it does not wait for ever while it can move

        MODULE main
        VAR
          message : array 1..4 of boolean;  -- set while the message is in transit
          service_1 : process service_1(message);  -- 买家
          service_2 : process service_2(message);  -- 卖家
        ASSIGN
          init(message[1]) := FALSE;  -- 订单, from 买家 to 卖家
          init(message[2]) := FALSE;  -- 取消, from 买家 to 卖家
          init(message[3]) := FALSE;  -- 货物, from 卖家 to 买家
          init(message[4]) := FALSE;  -- 退款, from 卖家 to 买家
        DEFINE
          finished := service_1.is_final & service_2.is_final;
          drained := !message[1] & !message[2] & !message[3] & !message[4];  -- no message is in transit
          stuck := !service_1.can_move & !service_2.can_move;
          deadlock := stuck & !finished;

        -- No deadlock.
        INVARSPEC !deadlock
        -- Short of a deadlock, 买家 can always finish.
        SPEC AG EF (service_1.is_final | deadlock)
        -- Short of a deadlock, 卖家 can always finish.
        SPEC AG EF (service_2.is_final | deadlock)
        -- Short of a deadlock, all can finish together.
        SPEC AG EF (finished | deadlock)
        -- 订单 is not left waiting for 卖家.
        SPEC AG (message[1] -> EF service_2.can_1)
        -- 取消 is not left waiting for 卖家.
        SPEC AG (message[2] -> EF service_2.can_3)
        -- 货物 is not left waiting for 买家.
        SPEC AG (message[3] -> EF service_1.can_2)
        -- 退款 is not left waiting for 买家.
        SPEC AG (message[4] -> EF service_1.can_4)
    "#]].assert_eq(
        &wsa::translate(&composition(&[CANCELLATION]), Channels::Mailbox, true).unwrap(),
    );
}

#[test]
fn json_gives_the_steps_and_who_waits() {
    let report = report(
        &["service a { initial s; final u; s -> t : !m; t -> u : ?n }"],
        Channels::Mailbox,
        true,
    );
    let json: serde_json::Value = serde_json::from_str(&report.to_json()).unwrap();
    assert_eq!(json["conclusion"], "faulty");
    expect![[r#"{"counterexample":{"end":[{"detail":"waits for n, which nobody sends","service":"a","state":"t","status":"waiting","waits_for":["n"]}],"in_transit":[{"from":"a","message":"m","to":"nobody"}],"loop_start":null,"steps":[{"action":"send","changes":[{"from":"s","service":"a","to":"t"}],"name":"m","partner":null,"service":"a"}]},"kind":"deadlock","message":null,"services":["a"],"summary":"at (t), where a can no longer finish"}"#]].assert_eq(&json["findings"][0].to_string());
}

#[test]
fn pictures_are_xml_with_the_users_names_as_text() {
    let text = ".outputs .state graph <q> 1 ! a&b </svg> .marking <q> .end
                .outputs .state graph q 0 ? a&b q q 0 ? c r r 0 ? d q .marking q .end";
    let automata = wsa::draw_automata(&composition(&[text])).unwrap();
    let chart = wsa::draw_report(&report(&[text], Channels::Mailbox, true));
    for (svg, label) in [(automata, "!a&b"), (chart, "a&b")] {
        let document = roxmltree::Document::parse(&svg).unwrap();
        for wanted in [label, "</svg>", "machine1"] {
            assert!(
                document
                    .descendants()
                    .any(|node| node.text() == Some(wanted)),
                "{wanted} in {svg}"
            );
        }
    }
}

#[test]
fn the_command_tells_its_result_by_status_and_writes_its_files() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("race.wsa"), CANCELLATION).unwrap();
    for (arguments, status) in [
        ("wsa check race.wsa --channels rendezvous", 0),
        ("wsa check race.wsa --json --svg chart.svg", 1),
        ("wsa check race.wsa --channels fifo:0", 2),
        ("wsa check missing.wsa", 2),
        ("wsa check race.wsa --timeout 0.000000001", 3),
        ("wsa translate race.wsa -o race.wsa", 2),
        ("wsa translate race.wsa -o race.smv", 0),
        ("wsa draw race.wsa -o automata.svg", 0),
    ] {
        assert_eq!(
            finish(&mut rusmv(folder.path(), arguments)).status,
            Some(status),
            "{arguments}"
        );
    }
    for picture in ["chart.svg", "automata.svg"] {
        assert!(
            fs::read_to_string(folder.path().join(picture))
                .unwrap()
                .contains(">买家</text>")
        );
    }
    let checked = finish(&mut rusmv(folder.path(), "-r race.smv")).stdout;
    assert!(
        checked.contains("!deadlock  is false") && checked.contains("reachable states: 11 "),
        "{checked}"
    );
}
