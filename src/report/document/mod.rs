//! Results as data that needs no model to be read: what `--json` prints, and what the other
//! structured and visual outputs are made from. `docs/results.schema.json` describes it.

mod counterexample;
mod explanation;
mod graph;
mod merge;
mod message;
mod states;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::budget::Stopped;
use crate::check::{self, Diagnosis, Distance, Outcome};
use crate::model::{Model, PropertyKind};
pub use counterexample::{Column, Counterexample, Datum, Role, Type};
pub use explanation::Subformula;
pub use graph::{Graph, Transition, Valuation, valuation};
pub use message::{Label, Message, Severity};

/// Changes only when a field goes or changes its meaning.
pub const SCHEMA_VERSION: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Document {
    pub schema_version: u32,
    pub rusmv_version: String,
    pub models: Vec<ModelResults>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ModelResults {
    pub file: String,
    /// The SHA-256 of the model's text, if that could be loaded.
    pub digest: Option<String>,
    /// How many properties the model has, listed here or not.
    pub property_count: usize,
    pub properties: Vec<PropertyResult>,
    pub diagnostics: Vec<Message>,
    pub reachable: Option<Reachable>,
    pub deadlocks: Option<Deadlocks>,
    pub satisfying: Option<Satisfying>,
    pub graph: Option<Graph>,
}

/// How many states satisfy a formula, and some of them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Satisfying {
    pub count: Datum,
    pub states: Vec<Valuation>,
}

/// States with no successor.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Deadlocks {
    pub any: Option<Valuation>,
    pub reachable: Option<Valuation>,
}

/// A reason to doubt that a verdict means what it seems to.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    pub kind: String,
    #[serde(flatten)]
    pub message: Message,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reachable {
    pub states: Datum,
    pub diameter: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PropertyResult {
    pub index: usize,
    pub name: Option<String>,
    pub kind: Kind,
    /// As NuSMV echoes it.
    pub formula: String,
    pub instance: Option<String>,
    /// As it was written.
    pub source: String,
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub verdict: Verdict,
    /// The result of COMPUTE.
    pub value: Option<Datum>,
    /// Why the verdict is unknown.
    pub reason: Option<String>,
    pub engine: Option<String>,
    pub seconds: Option<f64>,
    pub vacuous: bool,
    pub vacuity: Vec<Finding>,
    #[serde(with = "states")]
    pub trace: Option<Counterexample>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Ctl,
    Compute,
    Ltl,
    Psl,
    Invariant,
}

/// Those that decide nothing come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Unchecked,
    Unknown,
    True,
    False,
    Computed,
}

impl Document {
    pub fn new(models: Vec<ModelResults>) -> Self {
        Self {
            schema_version: SCHEMA_VERSION,
            rusmv_version: env!("CARGO_PKG_VERSION").into(),
            models,
        }
    }

    /// One line, so that the outputs of several runs together are JSON Lines.
    pub fn json(&self) -> String {
        serde_json::to_string(self).expect("every key is a string") + "\n"
    }
}

impl ModelResults {
    /// Lists these properties of the model, as unchecked.
    pub fn list(&mut self, model: &Model, properties: &[usize]) {
        let digest = Sha256::digest(model.sources.first_text());
        let unchecked = |index: &usize| PropertyResult::unchecked(model, *index);
        self.digest = Some(digest.iter().map(|byte| format!("{byte:02x}")).collect());
        self.property_count = model.properties.len();
        self.properties = properties.iter().map(unchecked).collect();
    }

    /// Gives each property the findings that bear on it.
    pub fn doubt(&mut self, model: &Model, diagnosis: &Diagnosis) {
        let finding = |found: &check::Finding| Finding {
            kind: found.kind.name().into(),
            message: Message::new(&model.sources, &found.diagnostic),
        };
        for property in &mut self.properties {
            property.vacuous = diagnosis.is_vacuous(property.index);
            property.vacuity = diagnosis.about(property.index).map(finding).collect();
        }
    }

    pub fn errors(&self) -> impl Iterator<Item = &Message> {
        (self.diagnostics.iter()).filter(|message| message.severity == Severity::Error)
    }

    pub fn warnings(&self) -> impl Iterator<Item = &Message> {
        (self.diagnostics.iter()).filter(|message| message.severity == Severity::Warning)
    }
}

impl PropertyResult {
    fn unchecked(model: &Model, index: usize) -> Self {
        let property = &model.properties[index];
        let place = model.sources.locate(property.span);
        Self {
            index,
            name: property.name.clone(),
            kind: match property.kind {
                PropertyKind::Ctl => Kind::Ctl,
                PropertyKind::Compute => Kind::Compute,
                PropertyKind::Ltl => Kind::Ltl,
                PropertyKind::Psl => Kind::Psl,
                PropertyKind::Invariant => Kind::Invariant,
            },
            formula: property.text.trim().into(),
            instance: property.instance.clone(),
            source: model.sources.text(property.span).replace("\r\n", "\n"),
            file: place.file.into(),
            line: place.line,
            column: place.column,
            verdict: Verdict::Unchecked,
            value: None,
            reason: None,
            engine: None,
            seconds: None,
            vacuous: false,
            vacuity: Vec::new(),
            trace: None,
        }
    }

    /// Takes all but the counterexample from `outcome`.
    pub fn decide(&mut self, outcome: &Outcome) {
        self.seconds = Some(outcome.time.as_micros() as f64 / 1e6);
        self.verdict = match outcome.verdict {
            check::Verdict::Holds => Verdict::True,
            check::Verdict::Fails(_) => Verdict::False,
            check::Verdict::Computed(distance) => {
                self.value = Some(match distance {
                    Distance::Steps(steps) => Datum::integer(steps),
                    _ => Datum::Text(super::verdict_word(&outcome.verdict)),
                });
                Verdict::Computed
            }
            check::Verdict::Unknown(stopped) => {
                self.reason = Some(reason(stopped).into());
                Verdict::Unknown
            }
        };
        self.engine = self.is_decided().then(|| outcome.engine.into());
    }

    pub fn is_decided(&self) -> bool {
        self.verdict > Verdict::Unknown
    }

    /// Its name, or else its formula and instance.
    pub fn title(&self) -> String {
        match (&self.name, &self.instance) {
            (Some(name), _) => name.clone(),
            (None, Some(instance)) => format!("{} IN {instance}", self.formula),
            (None, None) => self.formula.clone(),
        }
    }

    /// The verdict or the computed value, for people.
    pub fn answer(&self) -> String {
        match (&self.value, &self.reason) {
            (Some(value), _) => value.to_string(),
            (_, Some(reason)) => format!("unknown ({reason})"),
            _ => format!("{:?}", self.verdict).to_lowercase(),
        }
    }
}

fn reason(stopped: Stopped) -> &'static str {
    match stopped {
        Stopped::Cancelled => "interrupted",
        Stopped::Time => "time",
        Stopped::Memory => "memory",
        Stopped::Bound => "bound",
    }
}
