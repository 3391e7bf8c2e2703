//! Random models, on which the checker must agree with the explicit-state oracle.

use std::env;
use std::ops::Range;

use rusmv::check::{Checker, Engine, Options, Verdict};
use rusmv::model::{Dialect, Model};
use rusmv::trace;

use crate::explicit::{Answer, Machine};
use crate::generator;

#[test]
fn the_default_options_agree_with_the_oracle() {
    agree(seeds(0..300), &Options::default());
}

#[test]
fn bdds_agree_with_the_oracle() {
    let options = Options {
        engine: Engine::Bdd,
        ..Options::default()
    };
    agree(seeds(300..500), &options);
}

#[test]
fn verdicts_without_traces_agree_with_the_oracle() {
    let options = Options {
        traces: false,
        ..Options::default()
    };
    agree(seeds(500..700), &options);
}

/// `usual`, unless `RUSMV_FIRST_SEED` or `RUSMV_SEEDS` asks for others.
pub fn seeds(usual: Range<u64>) -> Range<u64> {
    let number = |name| Some(env::var(name).ok()?.parse::<u64>().expect(name));
    let first = number("RUSMV_FIRST_SEED").unwrap_or(usual.start);
    first..first + number("RUSMV_SEEDS").unwrap_or(usual.end - usual.start)
}

pub fn load(text: &str) -> Result<Model, String> {
    let model = Model::load("random.smv", text.as_bytes(), Dialect::default());
    model.map_err(|rejection| format!("rejected: {:?}", rejection.diagnostics))
}

pub fn checker(text: &str, options: &Options) -> Result<Checker, String> {
    let checker = Checker::new(load(text)?, options.clone());
    checker.map_err(|rejection| format!("rejected: {:?}", rejection.diagnostics))
}

/// Fails if there is a fault, showing the one with the shortest model.
pub fn assert_no_faults(faults: Vec<(u64, String)>) {
    let shortest = faults
        .iter()
        .min_by_key(|(seed, _)| generator::model(*seed).len());
    if let Some((seed, fault)) = shortest {
        let seeds: Vec<u64> = faults.iter().map(|(seed, _)| *seed).take(50).collect();
        let (count, text) = (faults.len(), generator::model(*seed));
        panic!("{count} seeds fail, among them {seeds:?}\nseed {seed}: {fault}\n{text}");
    }
}

fn agree(seeds: Range<u64>, options: &Options) {
    let fault = |seed| Some((seed, compare(&generator::model(seed), options).err()?));
    assert_no_faults(seeds.filter_map(fault).collect());
}

macro_rules! require {
    ($condition:expr, $($fault:tt)+) => {
        if !$condition {
            return Err(format!($($fault)+));
        }
    };
}

fn compare(text: &str, options: &Options) -> Result<(), String> {
    let model = load(text)?;
    let machine = Machine::new(&model);
    let mut checker = checker(text, options)?;
    let order = model.report_order();
    checker.expect(&order);
    for index in order {
        let property = &model.properties[index];
        let outcome = checker.check(index);
        let outcome = outcome.map_err(|error| format!("{}: {error:?}", property.text))?;
        compare_verdict(&model, &machine, index, outcome.verdict, options)
            .map_err(|fault| format!("property {index}, {}: {fault}", property.text))?;
    }
    if is_complete(options) {
        let (got, wanted) = (checker.reachable(), machine.reachable());
        require!(got.as_ref() == Ok(&wanted), "{got:?}, not {wanted:?}");
        let got = checker
            .totality()
            .map(|totality| totality.reachable_stuck.is_some());
        require!(got == Ok(machine.can_deadlock()), "deadlock: {got:?}");
    }
    Ok(())
}

/// Whether the engine decides every property.
fn is_complete(options: &Options) -> bool {
    matches!(options.engine, Engine::Auto | Engine::Bdd)
}

fn compare_verdict(
    model: &Model,
    machine: &Machine,
    index: usize,
    verdict: Verdict,
    options: &Options,
) -> Result<(), String> {
    let claim = &model.properties[index].claim;
    match (verdict, machine.answer(claim)) {
        (Verdict::Holds, Answer::Holds) => {}
        (Verdict::Computed(got), Answer::Computed(wanted)) if got == wanted => {}
        (Verdict::Unknown(_), _) if !is_complete(options) => {}
        (Verdict::Fails(None), Answer::Fails(_)) => require!(!options.traces, "no trace"),
        (Verdict::Fails(Some(trace)), Answer::Fails(shortest)) => {
            trace::replay(model, &trace, claim).map_err(|mismatch| mismatch.to_string())?;
            let length = trace.steps.len();
            require!(
                shortest.is_none_or(|states| states == length),
                "{length} states, not {shortest:?}"
            );
            require!(
                machine.may_start(claim, &trace.steps[0]),
                "the trace starts in a good state"
            );
        }
        (got, wanted) => return Err(format!("{got:?}, not {wanted:?}")),
    }
    Ok(())
}
