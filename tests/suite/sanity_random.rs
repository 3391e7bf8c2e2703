//! Random models, on which the diagnosis must agree with the explicit-state oracle: a quick one
//! finds nothing that is not so, and a full one finds all that is.

use std::collections::BTreeSet;
use std::ops::Range;

use rusmv::formula::Node;
use rusmv::model::Claim;
use rusmv::{
    Diagnosis, Domain, Effort, FindingKind, Model, Options, PropertyKind, Role, Span, Value, trace,
};

use crate::explicit::{Answer, Machine};
use crate::generator;
use crate::random::{assert_no_faults, checker, load, seeds};

/// The name of a kind of finding, and what one is about.
type Facts = BTreeSet<(&'static str, String)>;

#[test]
fn a_quick_diagnosis_raises_no_false_alarm() {
    agree(seeds(1000..1300), Effort::Quick, &Options::default(), 5);
}

#[test]
fn a_full_diagnosis_finds_what_the_oracle_does() {
    agree(seeds(1300..1600), Effort::Full, &Options::default(), 7);
}

#[test]
fn a_full_diagnosis_may_be_settled_by_the_sat_engines() {
    let options = Options {
        head_start: 0,
        ..Options::default()
    };
    agree(seeds(1600..1660), Effort::Full, &options, 5);
}

fn agree(seeds: Range<u64>, effort: Effort, options: &Options, least_kinds: usize) {
    let mut kinds = BTreeSet::new();
    let fault = |seed| match compare(&generator::model(seed), effort, options) {
        Ok(diagnosis) => {
            kinds.extend(diagnosis.findings.iter().map(|finding| finding.kind.name()));
            None
        }
        Err(fault) => Some((seed, fault)),
    };
    assert_no_faults(seeds.filter_map(fault).collect());
    assert!(kinds.len() >= least_kinds, "only {kinds:?} came up");
}

fn compare(text: &str, effort: Effort, options: &Options) -> Result<Diagnosis, String> {
    let mut checker = checker(text, options)?;
    let all: Vec<usize> = (0..checker.model().properties.len()).collect();
    checker.check_all().map_err(|error| error.to_string())?;
    let diagnosis = checker.diagnose(&all, effort);
    if let Some(flaw) = diagnosis.flaw {
        return Err(flaw);
    }
    let (possible, required) = Oracle::new(load(text)?).facts();
    let found = facts_of(checker.model(), &diagnosis)?;
    if let Some(alarm) = found.difference(&possible).next() {
        return Err(format!("false alarm: {alarm:?}"));
    }
    match (effort, required.difference(&found).next()) {
        (Effort::Full, Some(missed)) => Err(format!("missed: {missed:?}")),
        _ => Ok(diagnosis),
    }
}

fn facts_of(model: &Model, diagnosis: &Diagnosis) -> Result<Facts, String> {
    let mut facts = Facts::new();
    for finding in &diagnosis.findings {
        if let Some(trace) = &finding.trace {
            trace::check_run(model, trace).map_err(|mismatch| mismatch.to_string())?;
        }
        let place = || finding.diagnostic.labels[0].0;
        let subjects = match finding.kind {
            FindingKind::PremiseNeverHolds => vec![premise_name(finding.properties[0], place())],
            FindingKind::SomeInitialStates => vec![finding.properties[0].to_string()],
            FindingKind::BranchNeverTaken => vec![place().start.to_string()],
            FindingKind::ValueNeverReached => missing_values(&finding.diagnostic.message),
            _ => vec![String::new()],
        };
        facts.extend(
            subjects
                .into_iter()
                .map(|subject| (finding.kind.name(), subject)),
        );
    }
    Ok(facts)
}

fn premise_name(property: usize, span: Span) -> String {
    format!("{property} at {}..{}", span.start, span.end)
}

/// Reads `x is never 1..3, 5`.
fn missing_values(message: &str) -> Vec<String> {
    let (name, values) = message.split_once(" is never ").unwrap();
    let expand = |item: &str| match item.split_once("..") {
        Some((low, high)) => (low.parse::<i128>().unwrap()..=high.parse().unwrap())
            .map(|number| number.to_string())
            .collect(),
        None => vec![item.to_owned()],
    };
    let values = values.split(", ").flat_map(expand);
    values.map(|value| format!("{name} {value}")).collect()
}

/// A model, and for each possible finding the claim that holds if the finding is true.
struct Oracle {
    model: Model,
    /// Each with its property, and the span of its whole implication.
    premises: Vec<(usize, Span, Span, Claim)>,
    branches: Vec<rusmv::model::Branch>,
}

impl Oracle {
    fn new(mut model: Model) -> Self {
        let mut premises = Vec::new();
        for index in 0..model.properties.len() {
            let property = model.properties[index].clone();
            let (kind, always) = match property.claim {
                Claim::Ctl(_) => (PropertyKind::Ctl, "AG"),
                Claim::Ltl(_) => (PropertyKind::Ltl, "G"),
                _ => (PropertyKind::Invariant, ""),
            };
            for premise in model.premises(index) {
                let always = if premise.is_initial { "" } else { always };
                let text = format!("{always} !({})", model.sources.text(premise.span));
                let never = model.parse_property(kind, &text, property.instance.as_deref());
                let whole = premise.span.to(premise.conclusion);
                premises.push((index, premise.span, whole, never.unwrap().claim));
            }
        }
        Self {
            branches: model.branches(),
            model,
            premises,
        }
    }

    /// What may be reported, and what a full diagnosis must report.
    fn facts(&self) -> (Facts, Facts) {
        let machine = Machine::new(&self.model);
        let mut required = Facts::new();
        let mut require = |kind: FindingKind, subject| required.insert((kind.name(), subject));
        if !machine.has_initial_state() {
            require(FindingKind::NoInitialState, String::new());
            return (required.clone(), required);
        }
        if machine.can_deadlock() {
            require(FindingKind::Deadlock, String::new());
        }
        if !machine.has_fair_path() {
            require(FindingKind::NoFairPath, String::new());
        }
        let holds = |claim: &Claim| machine.answer(claim) == Answer::Holds;
        for (index, property) in self.model.properties.iter().enumerate() {
            if let Claim::Ctl(formula) = &property.claim {
                let mut opposite = formula.clone();
                opposite.add(Node::Not(formula.root()));
                if !holds(&property.claim) && !holds(&Claim::Ctl(opposite)) {
                    require(FindingKind::SomeInitialStates, index.to_string());
                }
            }
        }
        for missing in self.missing_values(&machine) {
            require(FindingKind::ValueNeverReached, missing);
        }
        let (mut possible, mut vacuous) = (Facts::new(), Vec::<(usize, Span)>::new());
        for (index, span, whole, never) in &self.premises {
            if !holds(&self.model.properties[*index].claim) || !holds(never) {
                continue;
            }
            let name = premise_name(*index, *span);
            possible.insert((FindingKind::PremiseNeverHolds.name(), name.clone()));
            let is_inner = vacuous.iter().any(|(property, outer)| {
                property == index && outer.start <= span.start && span.end <= outer.end
            });
            if !is_inner && (machine.has_fair_path() || matches!(never, Claim::Invariant(..))) {
                require(FindingKind::PremiseNeverHolds, name);
            }
            vacuous.push((*index, *whole));
        }
        for branch in &self.branches {
            let mut instances = self.branches.iter().filter(|own| own.span == branch.span);
            if !instances.any(|instance| machine.ever_meets(instance.taken)) {
                let kind = FindingKind::BranchNeverTaken;
                possible.insert((kind.name(), branch.span.start.to_string()));
            }
        }
        possible.extend(required.iter().cloned());
        (possible, required)
    }

    fn missing_values(&self, machine: &Machine) -> Vec<String> {
        let mut missing = Vec::new();
        for (index, variable) in self.model.variables.iter().enumerate() {
            if variable.role == Role::Input || matches!(variable.domain, Domain::Word(_)) {
                continue;
            }
            let show = |value: Value| format!("{} {}", variable.name, self.model.show(&value));
            missing.extend(machine.values_never_held(index).into_iter().map(show));
        }
        missing
    }
}
