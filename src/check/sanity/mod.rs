//! Looks for reasons to doubt the verdicts.

mod finding;

pub use finding::{Diagnosis, Effort, Finding, FindingKind};

use super::{Checker, Vacuity};
use crate::model::PropertyKind;
use crate::syntax::Diagnostic;

impl Checker {
    /// Examines the model and these properties, which have been checked.
    pub fn diagnose(&mut self, properties: &[usize], _effort: Effort) -> Diagnosis {
        let mut properties = properties.to_vec();
        let (kind, message) = match self.vacuity() {
            None => return Diagnosis::default(),
            Some(Vacuity::NoInitialState) => (
                FindingKind::NoInitialState,
                "the model has no initial state",
            ),
            Some(Vacuity::NoFairPath) => {
                let all = &self.model.properties;
                properties.retain(|&index| all[index].kind != PropertyKind::Invariant);
                (FindingKind::NoFairPath, "the model has no fair path")
            }
        };
        let finding = Finding {
            kind,
            properties,
            diagnostic: Diagnostic::warning(message),
            trace: None,
        };
        Diagnosis {
            findings: vec![finding],
            unfinished: None,
        }
    }
}
