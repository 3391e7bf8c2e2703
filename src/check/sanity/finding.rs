//! What the diagnosis gives.

use crate::budget::Stopped;
use crate::syntax::Diagnostic;
use crate::trace::Trace;

/// How hard the diagnosis tries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// A small share of the work that the checks have taken. What needs more is left out.
    Quick,
    /// To the end, within the limits of the options, with traces and with the search for branches
    /// and values that no run uses.
    Full,
}

/// Reasons to doubt that the verdicts mean what they seem to.
#[derive(Clone, Debug, Default)]
pub struct Diagnosis {
    /// Each is proved, however early the search ended.
    pub findings: Vec<Finding>,
    /// Why some question was left open, so that there may be more to find.
    pub unfinished: Option<Stopped>,
    /// An engine's evidence that did not pass its check, which is a bug in this library.
    pub flaw: Option<String>,
}

/// One such reason.
#[derive(Clone, Debug)]
pub struct Finding {
    pub kind: FindingKind,
    /// The checked properties that it bears on, by index. A finding about the model alone has none.
    pub properties: Vec<usize>,
    /// A warning that explains it, with its places in the source.
    pub diagnostic: Diagnostic,
    /// A path to the deadlock, under [`Effort::Full`].
    pub trace: Option<Trace>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FindingKind {
    NoInitialState,
    /// No run is both infinite and fair. Invariants do not depend on that.
    NoFairPath,
    /// A reachable state has no successor, so CTL and LTL do not see it.
    Deadlock,
    /// A true property has an implication whose premise is false wherever the property looks.
    PremiseNeverHolds,
    /// A false formula of CTL holds in some initial states, so its negation is false too.
    SomeInitialStates,
    BranchNeverTaken,
    ValueNeverReached,
}

impl FindingKind {
    /// A stable name, for programs.
    pub fn name(self) -> &'static str {
        match self {
            Self::NoInitialState => "no-initial-state",
            Self::NoFairPath => "no-fair-path",
            Self::Deadlock => "deadlock",
            Self::PremiseNeverHolds => "premise-never-holds",
            Self::SomeInitialStates => "some-initial-states",
            Self::BranchNeverTaken => "branch-never-taken",
            Self::ValueNeverReached => "value-never-reached",
        }
    }

    /// Whether its properties, or a part of each, would hold whatever they asked for.
    pub fn is_vacuity(self) -> bool {
        matches!(
            self,
            Self::NoInitialState | Self::NoFairPath | Self::PremiseNeverHolds
        )
    }
}

impl Diagnosis {
    /// The findings that bear on the property with this index.
    pub fn about(&self, property: usize) -> impl Iterator<Item = &Finding> {
        let findings = self.findings.iter();
        findings.filter(move |finding| finding.properties.contains(&property))
    }

    /// Whether the property was found to hold vacuously.
    pub fn is_vacuous(&self, property: usize) -> bool {
        self.about(property)
            .any(|finding| finding.kind.is_vacuity())
    }
}
