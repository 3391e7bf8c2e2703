//! The ways into the front end.

use super::{ExprId, Model, Property, PropertyKind, Reads};
use crate::syntax::{Diagnostic, Sources};

/// Variations of the language that flags select.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dialect {
    /// `-old_div_op`: integer `/` rounds down, and `mod` follows suit.
    pub old_division: bool,
}

/// Why a model cannot be checked.
#[derive(Clone, Debug)]
pub struct Rejection {
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
}

fn unread() -> Vec<Diagnostic> {
    vec![Diagnostic::error("the parser is not written yet")]
}

impl Model {
    pub fn load(_name: &str, _bytes: &[u8], _dialect: Dialect) -> Result<Model, Rejection> {
        Err(Rejection {
            sources: Sources::default(),
            diagnostics: unread(),
        })
    }

    pub fn parse_property(
        &mut self,
        _kind: PropertyKind,
        _text: &str,
        _instance: Option<&str>,
    ) -> Result<Property, Vec<Diagnostic>> {
        Err(unread())
    }

    pub fn parse_condition(&mut self, _text: &str) -> Result<(ExprId, Reads), Vec<Diagnostic>> {
        Err(unread())
    }

    pub fn report_order(&self) -> Vec<usize> {
        (0..self.properties.len()).collect()
    }
}
