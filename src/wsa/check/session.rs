//! One checker on one translation, asked question after question.

use rustc_hash::FxHashMap;

use super::Halt;
use super::story::Narrator;
use crate::check::{CheckError, Checker, Options, Verdict};
use crate::syntax::Diagnostic;
use crate::trace::Trace;
use crate::wsa::composition::Property;
use crate::wsa::report::Story;
use crate::wsa::smv::{Question, Translation, add, refusal};

pub struct Session<'a> {
    pub translation: &'a Translation<'a>,
    checker: Checker,
    narrator: Option<Narrator<'a>>,
    /// Each question's index among the model's properties.
    prepared: FxHashMap<Question, usize>,
    verdicts: FxHashMap<usize, bool>,
}

/// `Some` if a property fails, with the run that shows it if there is one.
pub type Refutation = Option<Option<Story>>;

/// The checker's complaint about text that was generated for it.
pub fn refused(causes: &[Diagnostic]) -> Halt {
    Halt::internal(refusal("the checker refuses a generated formula", causes).message)
}

impl<'a> Session<'a> {
    pub fn new(
        translation: &'a Translation<'a>,
        fair: bool,
        options: &Options,
    ) -> Result<Self, Halt> {
        let checker = Checker::new(translation.load(fair)?, options.clone());
        let checker = checker.map_err(|rejection| refused(&rejection.diagnostics))?;
        Ok(Self {
            translation,
            checker,
            narrator: None,
            prepared: FxHashMap::default(),
            verdicts: FxHashMap::default(),
        })
    }

    pub fn count_states(&mut self) -> Result<String, Halt> {
        Ok(self
            .checker
            .count_reachable()
            .map_err(Halt::Stopped)?
            .to_string())
    }

    /// Returns the properties' indices, for `holds_at` and `refute_at`.
    pub fn add_properties(&mut self, properties: &[Property]) -> Result<Vec<usize>, Halt> {
        let added = properties.iter().map(|property| {
            self.translation
                .add_property(self.checker.model_mut(), property)
        });
        let indices = added.collect::<Result<Vec<_>, _>>()?;
        self.checker.expect(&indices);
        Ok(indices)
    }

    /// Announces questions that may be asked, so that they share one search of the states.
    pub fn prepare(&mut self, questions: &[Question]) -> Result<(), Halt> {
        let mut indices = Vec::new();
        for question in questions {
            if !self.prepared.contains_key(question) {
                let index = add(self.checker.model_mut(), question.logic, &question.formula)
                    .map_err(|causes| refused(&causes))?;
                self.prepared.insert(question.clone(), index);
                indices.push(index);
            }
        }
        if !indices.is_empty() {
            self.checker.expect(&indices);
        }
        Ok(())
    }

    fn index_of(&mut self, question: &Question) -> Result<usize, Halt> {
        self.prepare(std::slice::from_ref(question))?;
        Ok(self.prepared[question])
    }

    /// Whether each holds. No counterexample is built.
    pub fn hold(&mut self, questions: &[Question]) -> Result<Vec<bool>, Halt> {
        self.prepare(questions)?;
        questions
            .iter()
            .map(|question| self.holds(question))
            .collect()
    }

    pub fn holds(&mut self, question: &Question) -> Result<bool, Halt> {
        let index = self.index_of(question)?;
        self.holds_at(index)
    }

    pub fn refute(&mut self, question: &Question) -> Result<Refutation, Halt> {
        let index = self.index_of(question)?;
        self.refute_at(index)
    }

    pub fn holds_at(&mut self, index: usize) -> Result<bool, Halt> {
        if !self.verdicts.contains_key(&index) {
            let holds = self.decide(index, false)?.is_none();
            self.verdicts.insert(index, holds);
        }
        Ok(self.verdicts[&index])
    }

    pub fn refute_at(&mut self, index: usize) -> Result<Refutation, Halt> {
        self.decide(index, true)?
            .map(|trace| trace.map(|trace| self.tell(&trace)).transpose())
            .transpose()
    }

    fn decide(&mut self, index: usize, traces: bool) -> Result<Option<Option<Trace>>, Halt> {
        self.checker.options_mut().traces = traces;
        match self.checker.check(index).map(|outcome| outcome.verdict) {
            Ok(Verdict::Holds | Verdict::Computed(_)) => Ok(None),
            Ok(Verdict::Fails(trace)) => Ok(Some(trace)),
            Ok(Verdict::Unknown(limit)) => Err(Halt::Stopped(limit)),
            Err(CheckError::Property(causes)) => Err(refused(&causes)),
            Err(CheckError::Internal(message)) => Err(Halt::internal(message)),
        }
    }

    fn tell(&mut self, trace: &Trace) -> Result<Story, Halt> {
        let narrator = match self.narrator.take() {
            Some(narrator) => narrator,
            None => Narrator::new(self.translation, self.checker.model_mut())?,
        };
        Ok(self
            .narrator
            .insert(narrator)
            .tell(self.checker.model(), trace))
    }
}
