//! The short ways for programs: from text to a checker, and from text to answers.

use std::fmt;

use fastrand::Rng;

use super::{CheckError, Checker, Options, Outcome, StateSet, States};
use crate::budget::Stopped;
use crate::formula::Node;
use crate::model::{Claim, Dialect, Model, Property, PropertyKind, Rejection};
use crate::syntax::Diagnostic;
use crate::trace::Trace;

/// Why a question in the form of text has no answer.
#[derive(Clone, Debug)]
pub enum QueryError {
    /// The text is not a formula of this model.
    Rejected(Rejection),
    /// A limit was reached.
    Stopped(Stopped),
}

impl Checker {
    /// Reads a model, as [`Model::load`] and [`Checker::new`] do. Messages call it `name`.
    ///
    /// ```
    /// use rusmv::{Checker, Options};
    ///
    /// let text = "MODULE main VAR lit : boolean; SPEC AG lot";
    /// let rejection = Checker::load("lamp.smv", text, Options::default()).err().unwrap();
    /// assert!(rejection.to_string().contains("lamp.smv:1:40"));
    /// ```
    pub fn load(name: &str, text: impl AsRef<[u8]>, options: Options) -> Result<Self, Rejection> {
        Self::new(
            Model::load(name, text.as_ref(), Dialect::default())?,
            options,
        )
    }

    /// Adds a property, written as after its keyword, and returns its index.
    ///
    /// ```
    /// # use rusmv::{Checker, Options, PropertyKind, Verdict};
    /// let text = "MODULE main VAR lit : boolean; ASSIGN next(lit) := !lit;";
    /// let mut checker = Checker::load("lamp.smv", text, Options::default())?;
    /// let index = checker.add_property(PropertyKind::Ltl, "G F lit")?;
    /// assert_eq!(checker.check(index)?.verdict, Verdict::Holds);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn add_property(&mut self, kind: PropertyKind, text: &str) -> Result<usize, Rejection> {
        let property = self.parse(kind, text)?;
        self.model.properties.push(property);
        Ok(self.model.properties.len() - 1)
    }

    /// Checks every property, sharing work between them. The outcomes are in the order of
    /// [`Model::properties`].
    pub fn check_all(&mut self) -> Result<Vec<Outcome>, CheckError> {
        let all: Vec<usize> = (0..self.model.properties.len()).collect();
        self.expect(&all);
        all.into_iter().map(|index| self.check(index)).collect()
    }

    /// Counts the reachable states that satisfy a formula of CTL, and lists up to `most` of them.
    /// With a temporal operator, only the states that start a fair path count.
    ///
    /// ```
    /// # use rusmv::{Checker, Options};
    /// let text = "MODULE main VAR n : 0..9; ASSIGN init(n) := 0; next(n) := min(n + 1, 7);";
    /// let mut checker = Checker::load("count.smv", text, Options::default())?;
    /// assert_eq!(checker.states_where("n > 4", 0)?.count, 3_u8.into());
    /// assert_eq!(checker.states_where("EF n = 1", 10)?.listed.len(), 2);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn states_where(&mut self, formula: &str, most: usize) -> Result<States, QueryError> {
        let property = self.parse(PropertyKind::Ctl, formula)?;
        let errors = self.errors_in(&property)?;
        if !errors.is_empty() {
            return Err(self.rejection(errors).into());
        }
        let Claim::Ctl(formula) = &property.claim else {
            unreachable!("it was read as CTL")
        };
        let set = match formula[formula.root()] {
            Node::Atom(condition) => StateSet::Meeting(condition),
            _ => StateSet::Satisfying(formula),
        };
        Ok(self.states(&set, most)?)
    }

    /// A random run of up to `steps` steps, which the seed decides. It is shorter if it meets a
    /// deadlock, and empty if there is no initial state. Fairness plays no part.
    ///
    /// ```
    /// # use rusmv::{Checker, Options, Value};
    /// let text = "MODULE main VAR n : 0..9; INIT n = 7 TRANS next(n) = n + 1";
    /// let mut checker = Checker::load("count.smv", text, Options::default())?;
    /// let run = checker.simulate(100, 0)?;
    /// assert_eq!(run.steps, [7, 8, 9].map(|n| [Value::Int(n)]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn simulate(&mut self, steps: usize, seed: u64) -> Result<Trace, Stopped> {
        let (mut random, mut trace) = (Rng::with_seed(seed), Trace::default());
        let Some(start) = self.walker(true, &[]).pick(None, Some(&mut random))? else {
            return Ok(trace);
        };
        let (walker, mut state) = (self.walker(false, &[]), start.to);
        while trace.steps.len() < steps
            && let Some(step) = walker.pick(Some(&state), Some(&mut random))?
        {
            trace.steps.push(step.from);
            state = step.to;
        }
        trace.steps.push(state);
        Ok(trace)
    }

    fn parse(&mut self, kind: PropertyKind, text: &str) -> Result<Property, Rejection> {
        let parsed = self.model.parse_property(kind, text, None);
        parsed.map_err(|diagnostics| self.rejection(diagnostics))
    }

    fn rejection(&self, diagnostics: Vec<Diagnostic>) -> Rejection {
        Rejection {
            sources: self.model.sources.clone(),
            diagnostics,
        }
    }
}

impl From<Rejection> for QueryError {
    fn from(rejection: Rejection) -> Self {
        Self::Rejected(rejection)
    }
}

impl From<Stopped> for QueryError {
    fn from(stopped: Stopped) -> Self {
        Self::Stopped(stopped)
    }
}

impl fmt::Display for QueryError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rejected(rejection) => rejection.fmt(f),
            Self::Stopped(stopped) => stopped.fmt(f),
        }
    }
}

impl fmt::Display for CheckError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Property(diagnostics) => {
                let messages: Vec<&str> = diagnostics.iter().map(|d| &d.message[..]).collect();
                f.write_str(&messages.join("; "))
            }
            Self::Internal(flaw) => write!(f, "internal error: {flaw}"),
        }
    }
}

impl std::error::Error for QueryError {}
impl std::error::Error for CheckError {}
