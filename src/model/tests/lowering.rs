//! What the flat model holds.

use expect_test::expect;

use super::{load, render};
use crate::model::{Claim, Dialect, Evaluator, Model, PropertyKind, Type, Value};

#[test]
fn defines_come_in_the_order_of_a_trace() {
    let model = load(
        "VAR p : process cell; one : 1..1; q : process cell; row : array 0..1 of boolean;
         DEFINE first := 1; table := [1, 2]; alias := row; __hidden := 2; p.added := 3;
         MODULE cell DEFINE inner := 4;",
    );
    let names: Vec<&str> = model.defines.iter().map(|define| &*define.name).collect();
    expect!["p.added table[0] table[1] first p.inner one q.inner running q.running p.running"]
        .assert_eq(&names.join(" "));
}

#[test]
fn intervals_hold_every_value() {
    let ranges = [(-3, 2), (-4, -1), (0, 3), (2, 5)];
    for ((a, b), (c, d)) in ranges.into_iter().flat_map(|x| ranges.map(|y| (x, y))) {
        let model = load(&format!(
            "VAR x : {a}..{b}; y : {c}..{d};
             DEFINE s := x + y; d := x - y; p := x * y; q := x / y; r := x mod y; m := abs(x);
               g1 := x < y ? x + 1 : y; g2 := y < x ? 2 + x : x - 1; g3 := x = y ? x : 0;
               g4 := x != {a} ? x - 1 : {a}; g5 := x = {b} | x < 0 ? 0 : x;
               g6 := x >= 1 & x <= y ? x : 1; g7 := case x < 1 : x; x > 0 : x - 9; esac;"
        ));
        let mut evaluator = Evaluator::new(
            &model.exprs,
            model.defines.iter().map(|define| define.value),
        );
        for (x, y) in (a..=b).flat_map(|x| (c..=d).filter(|&y| y != 0).map(move |y| (x, y))) {
            let state = [Value::Int(x), Value::Int(y)];
            evaluator.run(&state, &state);
            for define in &model.defines {
                let (Type::Int { low, high }, Some(Value::Int(value))) =
                    (model.exprs.ty(define.value), evaluator.value(define.value))
                else {
                    panic!("{} is an integer", define.name);
                };
                assert!((low..=high).contains(value), "{} at {x}, {y}", define.name);
            }
        }
    }
}

#[test]
fn a_guarded_counter_keeps_its_interval() {
    let model = load(
        "VAR n : 0..5;
         DEFINE up := n < 5 ? n + 1 : 0; down := case n = 0 : 5; TRUE : n - 1; esac;",
    );
    for define in &model.defines {
        assert_eq!(model.exprs.ty(define.value), Type::Int { low: 0, high: 5 });
    }
}

#[test]
fn only_a_line_feed_ends_a_comment_unless_the_file_has_none() {
    let load = |text: &str| Model::load("m.smv", text.as_bytes(), Dialect::default()).unwrap();
    let old = load("MODULE main -- a\rVAR a : boolean;\rINVARSPEC a\r");
    assert_eq!(old.sources.locate(old.properties[0].span).line, 3);
    let mixed = load("MODULE main -- a\rINIT FALSE\nINVARSPEC TRUE\n");
    assert!(mixed.init.is_empty());
}

#[test]
fn old_division_corrects_a_negative_remainder() {
    let text =
        "MODULE main DEFINE a := -7 / 2; b := -7 mod 2; c := 7 / -2; d := -7 / -2; e := -7 mod -2;";
    let model = Model::load("m.smv", text.as_bytes(), Dialect { old_division: true }).unwrap();
    let values = model
        .defines
        .iter()
        .rev()
        .map(|define| model.show(model.exprs.value(define.value).unwrap()));
    assert_eq!(values.collect::<Vec<_>>(), ["-4", "1", "-3", "2", "-3"]);
}

#[test]
fn properties_can_be_added_later() {
    let mut model = load("VAR m : cell(missing); MODULE cell(p) VAR v : boolean;");
    let property = model
        .parse_property(PropertyKind::Psl, "always v", Some("m"))
        .unwrap();
    assert_eq!(
        (&*property.text, property.instance.as_deref()),
        ("always (v)", Some("m"))
    );
    assert!(matches!(property.claim, Claim::Ltl(_)));
    assert!(model.parse_condition("next(m.v)").unwrap().1.next);

    let errors = ["m.p", "m.p", "m.v &", "m.v INIT m.v"]
        .map(|text| model.parse_condition(text).unwrap_err());
    expect![[r#"
        error: `missing` is not declared
          ┌─ m.smv:2:14
        2 │ VAR m : cell(missing); MODULE cell(p) VAR v : boolean;
          │              ^^^^^^^
        error: `missing` is not declared
          ┌─ m.smv:2:14
        2 │ VAR m : cell(missing); MODULE cell(p) VAR v : boolean;
          │              ^^^^^^^
        error: expected an expression, found the end of the text
          ┌─ <formula>:1:6
        1 │ m.v &
          │      ^
        error: expected one formula, and no further section
          ┌─ <formula>:1:1
        1 │ m.v INIT m.v
          │ ^^^^^^^^^^^^
    "#]]
    .assert_eq(&render(&model.sources, &errors.concat()));
}

#[test]
fn saving_habits_change_nothing() {
    let saved = b"\xEF\xBB\xBFMODULE main -- caf\xE9\r\nVAR a : boolean;\r\nINVARSPEC a -- end";
    let model = Model::load("m.smv", saved, Dialect::default()).unwrap();
    let place = model.sources.locate(model.properties[0].span);
    assert_eq!(
        (&*model.properties[0].text, place.line, place.column),
        ("a", 3, 11)
    );
}
