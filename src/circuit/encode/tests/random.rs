//! Seeded random expressions with sets, cases and failures.

use fastrand::Rng;

use super::{check_assignments, check_expressions, defines, load, valuations};
use crate::budget::Budget;
use crate::check::values::{Cause, find_in_model};
use crate::circuit::Encoding;
use crate::model::{Evaluator, Member, Model, Value};

const VARIABLES: &str = "VAR p : boolean; x : -1..3; e : {a, b, c}; m : {c, 2, a, 0};";

/// In a form, `B` is a boolean, `I` an integer and `E` a symbol or an integer; `N` is a set of
/// integers and `S` a set of either. The leaves of each kind come first.
fn forms(kind: char) -> Option<[&'static str; 2]> {
    Some(match kind {
        'B' => [
            "p;!p;x > 0;x = 2;e = a;m != c;m = e",
            "B & B;B | B;B -> B;B xor B;I < I;I = I;E = E;m = E;I in N;N in N;E in S;S in S;B ? B : B;\
             case B : B~ B : B~ esac;B in {B, B}",
        ],
        'I' => [
            "x;x;0;1;2;3;(-2);toint(p)",
            "I + I;I - I;I * I;I / I;I mod I;-(I);B ? I : I;case B : I~ B : I~ esac;min(I, I)",
        ],
        'E' => [
            "m;m;(p ? e : 2);(x = 1 ? b : x)",
            "B ? E : e;B ? a : E;B ? E : I;case B : E~ B : E~ esac",
        ],
        'N' => [
            "0..2;-1..1;1..5;{0, 3};{x, 1}",
            "N union N;{I, I, I};B ? N : I;case B : N~ B : N~ esac",
        ],
        'S' => [
            "{a, 2};{m, b};{e, 0, c}",
            "S union N;{E, E};B ? S : E;case B : S~ B : S~ esac",
        ],
        _ => return None,
    })
}

fn expression(rng: &mut Rng, kind: char, depth: u32) -> String {
    let Some([leaves, operators]) = forms(kind) else {
        return kind.to_string().replace('~', ";");
    };
    let choices = if depth == 0 || rng.u8(..5) == 0 {
        leaves
    } else {
        operators
    };
    let form = rng.choice(choices.split(';').collect::<Vec<_>>()).unwrap();
    let parts = form
        .chars()
        .map(|part| expression(rng, part, depth.saturating_sub(1)));
    format!("({})", parts.collect::<String>())
}

#[test]
fn random_expressions_agree_with_the_evaluator() {
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let texts = "BBBIE".chars().map(|kind| expression(rng, kind, 3));
        check_expressions(&format!("{VARIABLES} {}", defines(texts)));
    }
}

/// Whether the `next` assignment of the last variable can fail, and whether it can leave
/// `allowed`, found by trying every state.
fn errors_by_trial(model: &Model, allowed: &[i128]) -> (bool, bool) {
    let free = load(VARIABLES);
    let encoding = Encoding::new(&free);
    let value = model.variables.last().unwrap().next.unwrap().value;
    let mut evaluator = Evaluator::new(&model.exprs, [value]);
    let (mut fails, mut strays) = (false, false);
    for (bits, _) in valuations(&encoding.system) {
        let state = encoding.decode(&free, &bits);
        evaluator.run(&state, &state);
        match evaluator.members(value) {
            Err(_) => fails = true,
            Ok(members) => {
                strays |= members.iter().any(|member| match *member {
                    Member::Integers(low, high) => (low..=high).any(|n| !allowed.contains(&n)),
                    _ => false,
                });
            }
        }
    }
    (fails, strays)
}

#[test]
fn random_assignments_give_just_their_values_or_an_error() {
    let targets: [(&str, &str, &[i128]); 3] = [
        ("-1..5", "IN", &[-1, 0, 1, 2, 3, 4, 5]),
        ("{3, 0, 1, -1, 2}", "IN", &[-1, 0, 1, 2, 3]),
        ("{b, 0, c, 1, 2, a, 3, -1}", "ES", &[-1, 0, 1, 2, 3]),
    ];
    let mut accepted = 0;
    for seed in 0..600 {
        let rng = &mut Rng::with_seed(seed);
        let (ty, kinds, allowed) = targets[seed as usize % targets.len()];
        let kind = rng.choice(kinds.chars().collect::<Vec<_>>()).unwrap();
        let value = expression(rng, kind, 2);
        let declared = format!("{VARIABLES} t : {ty}; ASSIGN next(t) :=");
        let body = format!("{declared} {value};");
        let errors = find_in_model(&load(&body), &Budget::unlimited()).unwrap();
        let found = |is_failure| {
            (errors.iter()).any(|error| matches!(error.cause, Cause::Failure(..)) == is_failure)
        };
        let (fails, strays) = errors_by_trial(&load(&body), allowed);
        assert_eq!((found(true), found(false)), (fails, strays), "{body}");
        for error in &errors {
            if let Cause::OutOfRange(_, value) = &error.cause {
                assert!(
                    matches!(value, Value::Int(n) if !allowed.contains(n)),
                    "{body}"
                );
            }
        }
        if !strays {
            // A failure may be shielded in `init`, but never in `next`.
            let next = if fails { "0" } else { &value };
            let body = format!("{declared} {next}; init(t) := {value};");
            check_assignments(&load(&body), &body);
            accepted += 1;
        }
    }
    assert!(accepted > 200, "only {accepted} assignments stay in range");
}
