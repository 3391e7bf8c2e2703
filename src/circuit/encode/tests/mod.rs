//! Compares circuits with the plain evaluator, on every value of every variable.

mod random;
mod shapes;

use std::collections::{BTreeMap, BTreeSet};

use super::compiler::{Compiler, Memo};
use super::domains::{number_of, value_of};
use super::term::{Scalar, Shape};
use super::{Encoding, Moment};
use crate::circuit::{Gate, Lit, System, Update};
use crate::model::{Dialect, Domain, Evaluator, Expr, ExprId, Model, Type, Value, VarId};

fn load(body: &str) -> Model {
    let text = format!("MODULE main {body}");
    Model::load("test.smv", text.as_bytes(), Dialect::default())
        .unwrap_or_else(|rejection| panic!("{text}\n{:?}", rejection.diagnostics))
}

/// The value of every node, for each assignment to the present bits.
fn valuations(system: &System) -> impl Iterator<Item = (Vec<bool>, Vec<bool>)> {
    (0..1_u32 << system.bits.len()).filter_map(|pattern| {
        let bits: Vec<bool> = (0..system.bits.len())
            .map(|place| pattern >> place & 1 == 1)
            .collect();
        let nodes =
            (system.aig).evaluate(|gate| matches!(gate, Gate::Now(bit) if bits[bit.index()]));
        let is_legal = system.words.iter().all(|word| word.domain.value_in(&nodes));
        is_legal.then_some((bits, nodes))
    })
}

fn read<'a>(lits: &'a [Lit], nodes: &'a [bool]) -> impl DoubleEndedIterator<Item = bool> + 'a {
    lits.iter().map(|lit| lit.value_in(nodes))
}

/// Checks the value and the failure of every single-valued expression. Operators come first, so
/// that each is encoded before its operands are, as in a model.
fn check_expressions(body: &str) {
    let model = &load(body);
    let exprs = &model.exprs;
    let (mut system, mut memo) = (System::default(), Memo::new(model, true));
    let mut compiler = Compiler {
        model,
        system: &mut system,
        memo: &mut memo,
    };
    let codes: Vec<_> = (0..model.variables.len() as u32)
        .map(|index| compiler.finish(|this| this.variable_code(VarId(index), Moment::Now)))
        .collect();
    let circuits: Vec<(ExprId, Shape, Lit)> = (exprs.ids().rev())
        .filter(|&id| !exprs.is_set(id) && !matches!(exprs[id], Expr::Fail(..)))
        .map(|id| compiler.finish(|this| Some((id, this.term(id)?.shape, this.fails(id)?))))
        .collect();
    let mut evaluator = Evaluator::new(exprs, exprs.ids());
    for (_, nodes) in valuations(&system) {
        let state: Vec<Value> = (model.variables.iter().zip(&codes))
            .map(|(variable, code)| value_of(&variable.domain, read(&code.bits, &nodes)))
            .collect();
        evaluator.run(&state, &state);
        for (id, shape, fails) in &circuits {
            let value = match (shape, exprs.ty(*id)) {
                (Shape::Scalar(Scalar { is_symbol, number }), _) => {
                    let value = number.offset + number_of(read(&number.bits, &nodes)) as i128;
                    assert!(
                        (number.low..=number.high).contains(&value),
                        "{body}\n{shape:?}"
                    );
                    Scalar::value(is_symbol.value_in(&nodes), value)
                }
                (Shape::Listed(domain, code), _) => {
                    value_of(&memo.domains[*domain], read(code, &nodes))
                }
                (Shape::Word(bits), Type::Word(ty)) => {
                    assert_eq!(bits.len(), ty.width as usize);
                    value_of(&Domain::Word(ty), read(bits, &nodes))
                }
                _ => Value::Bool(shape.lits()[0].value_in(&nodes)),
            };
            assert_eq!(
                (!fails.value_in(&nodes)).then_some(&value),
                evaluator.value(*id),
                "{body}\n{} in {state:?}",
                model.sources.text(exprs.span(*id)),
            );
        }
    }
}

/// Checks that the last variable has just the initial and next values that it is assigned. Where
/// the assignment fails, it must still have some value.
fn check_assignments(model: &Model, body: &str) {
    let encoding = Encoding::new(model);
    let (system, last) = (&encoding.system, model.variables.len() - 1);
    let target = &model.variables[last];
    let word = encoding.word_of(VarId(last as u32)).expect("a word");
    let (init, next) = (target.init.unwrap().value, target.next.unwrap().value);
    let mut seen = BTreeMap::<Vec<Value>, [BTreeSet<Value>; 3]>::new();
    for (bits, nodes) in valuations(system) {
        let mut state = encoding.decode(model, &bits);
        let own = state.pop().unwrap();
        let [all, initial, following] = seen.entry(state).or_default();
        all.insert(own.clone());
        if system.words[word.index()].init.value_in(&nodes) {
            initial.insert(own);
        }
        let code: Vec<bool> = (system.bits_of(word).iter())
            .map(|bit| match bit.update {
                Update::Function(function) => function.value_in(&nodes),
                _ => bit.now.value_in(&nodes),
            })
            .collect();
        let mut after = bits.clone();
        let first = system.words[word.index()].bits.start as usize;
        after[first..first + code.len()].copy_from_slice(&code);
        let nodes =
            (system.aig).evaluate(|gate| matches!(gate, Gate::Now(bit) if after[bit.index()]));
        assert!(system.words[word.index()].domain.value_in(&nodes), "{body}");
        following.insert(value_of(&target.domain, code.into_iter()));
    }
    let mut evaluator = Evaluator::new(&model.exprs, [init, next]);
    for (state, [all, initial, following]) in seen {
        evaluator.run(&state, &state);
        for (value, found) in [(init, initial), (next, following)] {
            assert!(!found.is_empty(), "{body}\n{state:?}");
            if evaluator.members(value).is_ok() {
                let wanted = all.iter().filter(|member| evaluator.admits(value, member));
                assert_eq!(found, wanted.cloned().collect(), "{body}\n{state:?}");
            }
        }
    }
}

fn defines(expressions: impl IntoIterator<Item = String>) -> String {
    let lines = expressions.into_iter().enumerate();
    lines
        .map(|(index, text)| format!("DEFINE d{index} := {text};\n"))
        .collect()
}

fn infix(left: &str, operators: &str, right: &str) -> Vec<String> {
    operators
        .split(' ')
        .map(|op| format!("{left} {op} {right}"))
        .collect()
}

const ARITHMETIC: &str = "+ - * / mod = != < <= > >=";

#[test]
fn integer_operators_agree_on_all_operands() {
    let types = [
        "0..1",
        "0..15",
        "1..6",
        "-8..7",
        "-5..-2",
        "-3..9",
        "100..104",
        "{7, -2, 3}",
    ];
    for a in types {
        for b in types {
            let mut texts = infix("a", ARITHMETIC, "b");
            texts.extend(infix("(a + 1)", ARITHMETIC, "(2 - b)"));
            texts.extend(["-a", "abs(a)", "min(a, b)", "max(a, b)", "bool(a)"].map(String::from));
            check_expressions(&format!("VAR a : {a}; b : {b}; {}", defines(texts)));
        }
        let constants = (-9..18).chain([101, 104, 105]).map(|n| format!("({n})"));
        let texts =
            constants.flat_map(|n| [infix("a", ARITHMETIC, &n), infix(&n, ARITHMETIC, "a")]);
        check_expressions(&format!("VAR a : {a}; {}", defines(texts.flatten())));
    }
}

#[test]
fn word_operators_agree_on_all_operands() {
    let operators = format!("{ARITHMETIC} & | xor xnor -> <-> ::");
    for (sign, letter, cast) in [("unsigned", 'u', "signed"), ("signed", 's', "unsigned")] {
        for width in 1..=4 {
            let mut texts = infix("a", &operators, "b");
            for pattern in 0..1 << width {
                let constant = format!("0{letter}b{width}_{pattern:0width$b}");
                texts.extend(infix("a", ARITHMETIC, &constant));
                texts.extend(infix(&constant, ARITHMETIC, "a"));
            }
            texts.extend(["-a", "!a", "toint(a)", "min(a, b)", "extend(a, 2)"].map(String::from));
            texts.extend([format!("{cast}(a)"), "word1(bool(a[0:0]))".to_owned()]);
            texts.extend((1..7).map(|size| format!("resize(a, {size})")));
            texts.extend(
                (0..width).flat_map(|high| (0..=high).map(move |low| format!("a[{high}:{low}]"))),
            );
            let ty = format!("{sign} word[{width}]");
            check_expressions(&format!("VAR a : {ty}; b : {ty}; {}", defines(texts)));

            let amounts = (0..=width)
                .map(|n| n.to_string())
                .chain(["n".into(), "u".into()]);
            let shifts = defines(amounts.flat_map(|amount| infix("a", "<< >>", &amount)));
            check_expressions(&format!("VAR a : {ty}; n : -1..6; u : word[3]; {shifts}"));
        }
    }
}

#[test]
fn a_chain_of_differences_stays_narrow() {
    let chain = (1..300).map(|n| format!("e{n} := a = 0 ? 5 - e{} : e{};", n - 1, n - 1));
    let chain: String = chain.collect();
    check_expressions(&format!("VAR a : 0..2; b : 0..4; DEFINE e0 := b; {chain}"));
}

#[test]
fn a_case_compared_with_many_values_keeps_its_meaning() {
    let names: Vec<String> = (0..40).map(|n| format!("s{n}")).collect();
    let branches: String = (0..40)
        .map(|n| format!("a = s{n} : s{};", n * 7 % 40))
        .collect();
    let tests = defines(names.iter().map(|name| format!("e = {name}")));
    let names = names.join(", ");
    check_expressions(&format!(
        "VAR a : {{{names}}}; DEFINE e := case {branches} esac; {tests}"
    ));
}
