//! The structure that engines rely on.

use super::{load, valuations};
use crate::circuit::{Encoding, Gate, Lit, Update, WordId};
use crate::model::{Value, VarId};

fn encode(body: &str) -> Encoding {
    Encoding::new(&load(body))
}

fn widths(encoding: &Encoding) -> Vec<usize> {
    encoding
        .system
        .words
        .iter()
        .map(|word| word.bits.len())
        .collect()
}

#[test]
fn a_frame_condition_is_a_conjunction_of_equivalences() {
    for ty in [
        "boolean",
        "3..9",
        "-4..2",
        "{a, b, c}",
        "{5, 1, b}",
        "{9, 2, 4}",
        "signed word[5]",
    ] {
        for frame in ["next(x) = x", "x = next(x)"] {
            let mut system = encode(&format!("VAR x : {ty}; TRANS {frame}")).system;
            let mut found = system.aig.conjuncts(system.trans.clone());
            let bits = system.bits.iter();
            let mut wanted: Vec<Lit> = bits.map(|bit| system.aig.iff(bit.now, bit.next)).collect();
            found.sort();
            wanted.sort();
            assert_eq!(found, wanted, "{ty}");
        }
    }
}

#[test]
fn a_choice_takes_few_bits_beside_its_variable() {
    let encoding = encode(
        "VAR x : 0..99; y : {a, b, c}; z : boolean;
         ASSIGN next(x) := case z : {1, 2, 3}; y = a : 10..17; TRUE : x; esac;
                next(y) := {c, a, b}; next(z) := {TRUE, FALSE};",
    );
    assert_eq!(widths(&encoding), [7, 3, 2, 1]);
    let updates = |word| encoding.system.bits_of(WordId(word))[0].update;
    assert_eq!(
        [1, 2, 3].map(updates),
        [Update::Input, Update::Free, Update::Free]
    );
    assert_eq!(encoding.system.links, [(WordId(0), WordId(1))]);
}

#[test]
fn a_definition_has_no_word_and_is_decoded() {
    let model = load("VAR y : 1..9; x : 0..4; ASSIGN y := 2 * x + 1; TRANS next(y) = 5");
    let encoding = Encoding::new(&model);
    assert_eq!(encoding.word_of(VarId(0)), None);
    assert_eq!(
        encoding.decode(&model, &[true, true, false]),
        [7, 3].map(Value::Int)
    );
    let system = &encoding.system;
    let allows = |x: &u32| {
        let leaf = |gate| matches!(gate, Gate::Next(bit) if x >> bit.0 & 1 == 1);
        system.trans[0].value_in(&system.aig.evaluate(leaf))
    };
    assert_eq!((0..5).filter(allows).collect::<Vec<_>>(), [2]);
}

#[test]
fn a_shielded_failure_stays_in_its_domain() {
    let model = load("VAR x : 0..7; y : 1..5; INVAR x < 5 ASSIGN y := case x < 5 : x + 1; esac;");
    let encoding = Encoding::new(&model);
    for (_, nodes) in valuations(&encoding.system) {
        assert!(super::number_of(super::read(&encoding.codes[1], &nodes)) < 5);
    }
}

#[test]
fn an_invariant_set_follows_the_next_state() {
    let model = load("VAR x : 0..3; y : 0..7; ASSIGN y := {x, x + 4};");
    let system = Encoding::new(&model).system;
    assert_eq!(system.bits.len(), 6);
    for (x, choice) in (0..4).flat_map(|x| [(x, false), (x, true)]) {
        let nodes = system.aig.evaluate(|gate| match gate {
            Gate::Next(bit) => x >> bit.0 & 1 == 1,
            Gate::Now(bit) => bit.0 == 5 && choice,
            _ => false,
        });
        let is_set = |update| matches!(update, Update::Function(lit) if lit.value_in(&nodes));
        let y = super::number_of(
            system
                .bits_of(WordId(1))
                .iter()
                .map(|bit| is_set(bit.update)),
        );
        assert_eq!(y, x + 4 * u128::from(choice));
    }
}

#[test]
fn copies_that_cross_between_processes_become_constraints() {
    let system = encode(
        "VAR a : boolean; b : boolean; p : process copy(a, b); q : process copy(b, a);
         MODULE copy(from, to) ASSIGN next(to) := next(from); next(from) := !from;",
    )
    .system;
    assert_eq!(system.trans.len(), 2);
    assert!(
        !system
            .bits
            .iter()
            .any(|bit| matches!(bit.update, Update::Function(_)))
    );
}

#[test]
fn functions_may_read_next_values_in_order() {
    let body =
        "VAR a : 0..3; b : 0..3; c : 0..3; ASSIGN next(a) := next(b); next(b) := 3 - next(c);";
    let system = encode(body).system;
    assert!(system.init.is_empty() && system.is_total());
}

#[test]
fn long_expressions_give_linear_circuits() {
    const COUNT: usize = 20_000;
    let gates = |body: String| encode(&body).system.aig.gates().len();
    let each = |text: fn(usize) -> String| (1..COUNT).map(text).collect::<String>();

    let (names, terms) = (
        each(|n| format!("b{n} : boolean;")),
        each(|n| format!(" + toint(b{n})")),
    );
    assert!(gates(format!("VAR {names} INVAR 0{terms} < 77")) < 30 * COUNT);

    let chain = each(|n| format!("d{n} := b{n} xor d{};", n - 1));
    let last = COUNT - 1;
    assert!(
        gates(format!(
            "VAR {names} DEFINE d0 := TRUE; {chain} INVAR d{last}"
        )) < 6 * COUNT
    );

    let (values, branches) = (
        each(|n| format!(", s{n}")),
        each(|n| format!("x = s{n} : s{};", n / 3)),
    );
    let table =
        format!("VAR x : {{s0{values}}}; ASSIGN next(x) := case {branches} TRUE : x; esac;");
    assert!(gates(table) < 30 * COUNT);
}
