//! The ways into the front end.

use std::fmt;

use super::elaborate::elaborate;
use super::{Claim, ExprId, Model, Property, PropertyKind, Reads};
use crate::syntax::module::{self, Statement};
use crate::syntax::token::Token;
use crate::syntax::{Diagnostic, MOST_ERRORS, Sources, parse};

const LONGEST_TEXT: usize = 1 << 30;

/// Variations of the language that flags select.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dialect {
    /// `-old_div_op`: with a positive divisor, integer `/` rounds down and `mod` is never negative.
    pub old_division: bool,
}

/// Why a model cannot be checked.
#[derive(Clone, Debug)]
pub struct Rejection {
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
}

/// Every diagnostic, with its excerpt of the source.
impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let render = |diagnostic: &Diagnostic| diagnostic.render(&self.sources, false);
        f.write_str(
            self.diagnostics
                .iter()
                .map(render)
                .collect::<String>()
                .trim_end(),
        )
    }
}

impl std::error::Error for Rejection {}

impl Model {
    /// Reads a model file; `name` is what messages call it.
    pub fn load(name: &str, bytes: &[u8], dialect: Dialect) -> Result<Model, Rejection> {
        let mut model = Model::default();
        model.hierarchy.dialect = dialect;
        match model.read(name, bytes) {
            Ok(()) => Ok(model),
            Err(errors) => Err(Rejection {
                sources: model.sources,
                diagnostics: capped(errors),
            }),
        }
    }

    fn read(&mut self, name: &str, bytes: &[u8]) -> Result<(), Vec<Diagnostic>> {
        if bytes.len() > LONGEST_TEXT {
            return Err(vec![Diagnostic::error(format!(
                "{name} is larger than 1 GiB"
            ))]);
        }
        let text = String::from_utf8_lossy(bytes);
        let text = text.trim_start_matches('\u{FEFF}');
        // Among line feeds a lone CR ends no comment, as in NuSMV.
        let text = match text.trim_end().contains('\n') {
            true => text.to_owned(),
            false => text.replace('\r', "\n"),
        };
        let whole = self.sources.add(name, text);
        let modules = parse::modules(&mut self.hierarchy.tree, &self.sources, whole)?;
        elaborate(self, |elaborator| elaborator.flatten(&modules))
    }

    /// Reads what would follow the keyword of a property, inside `instance` or else `main`.
    /// The caller adds the result to `properties`.
    pub fn parse_property(
        &mut self,
        kind: PropertyKind,
        text: &str,
        instance: Option<&str>,
    ) -> Result<Property, Vec<Diagnostic>> {
        let within =
            instance.map(|path| self.parse_text(PropertyKind::Invariant, "<instance>", path));
        let within = within.transpose()?.map(|written| match written.statement {
            Statement::Invariant(path) => path,
            _ => unreachable!("it was read as an invariant"),
        });
        let written = self.parse_text(kind, "<formula>", text)?;
        elaborate(self, |elaborator| {
            elaborator.added_property(&written, within)
        })
        .map_err(capped)
    }

    /// Reads a boolean expression with no temporal operator.
    #[doc(hidden)]
    pub fn parse_condition(&mut self, text: &str) -> Result<(ExprId, Reads), Vec<Diagnostic>> {
        match self
            .parse_property(PropertyKind::Invariant, text, None)?
            .claim
        {
            Claim::Invariant(condition, reads) => Ok((condition, reads)),
            _ => unreachable!("it was read as an invariant"),
        }
    }

    fn parse_text(
        &mut self,
        kind: PropertyKind,
        name: &str,
        text: &str,
    ) -> Result<module::Property, Vec<Diagnostic>> {
        let keyword = match kind {
            PropertyKind::Ctl => Token::CtlSpec,
            PropertyKind::Compute => Token::Compute,
            PropertyKind::Ltl => Token::LtlSpec,
            PropertyKind::Psl => Token::PslSpec,
            PropertyKind::Invariant => Token::InvarSpec,
        };
        let whole = self.sources.add(name, text.to_owned());
        parse::property(&mut self.hierarchy.tree, &self.sources, whole, keyword).map_err(capped)
    }
}

fn capped(mut errors: Vec<Diagnostic>) -> Vec<Diagnostic> {
    if errors.len() > MOST_ERRORS {
        errors.truncate(MOST_ERRORS);
        errors.push(Diagnostic::error(format!(
            "stopping after {MOST_ERRORS} errors"
        )));
    }
    errors
}
