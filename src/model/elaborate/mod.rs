//! From modules to the flat model.
//!
//! The instances and their names come first, then the types of the variables, and then every
//! expression. A DEFINE or a parameter is lowered once per instance, when it is first needed.

mod arrays;
mod assign;
mod cases;
mod functions;
mod instantiate;
mod lower;
mod mentions;
mod names;
mod operators;
mod parts;
mod placement;
mod premises;
mod property;
mod psl;
mod resolve;
mod sections;
mod sequences;
mod types;
mod variables;

use rustc_hash::FxHashMap;

use self::arrays::{Array, ArrayId};
pub use self::cases::Branch;
use self::cases::Case;
use self::mentions::Reader;
pub use self::mentions::{Mentions, Written};
use self::names::{EntryId, Names};
pub use self::parts::{Part, PartMeaning, Parts};
pub use self::premises::Premise;
use super::{Dialect, ExprId, Model, SymbolId};
use crate::syntax::tree::{Name, TermId, Tree};
use crate::syntax::{Diagnostic, MOST_ERRORS, Span};

/// The names of a model and what they have been lowered to.
#[derive(Clone, Debug, Default)]
pub struct Hierarchy {
    pub tree: Tree,
    pub dialect: Dialect,
    names: Names,
    constants: FxHashMap<Name, (SymbolId, Span)>,
    arrays: Vec<Array>,
    /// Expressions one step later.
    shifted: FxHashMap<ExprId, ExprId>,
    /// The terms outside DEFINEs and properties, from which cones are sized.
    readers: Vec<(Reader, Written)>,
    cases: Vec<Case>,
}

/// What an expression is lowered to.
#[derive(Clone, Copy, Debug)]
enum Item {
    Scalar(ExprId),
    Array(ArrayId),
}

/// An error that has been recorded, so that what depends on it can give up quietly.
#[derive(Clone, Copy, Debug)]
pub struct Reported;

type Lowered<T> = Result<T, Reported>;

pub struct Elaborator<'a> {
    model: &'a mut Model,
    errors: Vec<Diagnostic>,
    /// The DEFINEs and parameters that are being lowered, outermost first.
    active: Vec<EntryId>,
    /// Set while the types of the variables are worked out.
    in_declaration: bool,
    /// The variables of the PSL replicators around the term that is being lowered.
    bindings: Vec<(Name, Item)>,
}

/// Runs `work`, and returns its result only if no error was found.
pub fn elaborate<T>(
    model: &mut Model,
    work: impl FnOnce(&mut Elaborator) -> Lowered<T>,
) -> Result<T, Vec<Diagnostic>> {
    let mut elaborator = Elaborator {
        model,
        errors: Vec::new(),
        active: Vec::new(),
        in_declaration: false,
        bindings: Vec::new(),
    };
    let result = work(&mut elaborator);
    let mut errors = elaborator.errors;
    if errors.is_empty() {
        return Ok(result.expect("a failure is reported"));
    }
    model.hierarchy.names.forget_failures();
    errors.sort_by_key(|error| error.labels.first().map(|(span, _)| span.start));
    Err(errors)
}

impl Elaborator<'_> {
    fn tree(&self) -> &Tree {
        &self.model.hierarchy.tree
    }

    fn names(&self) -> &Names {
        &self.model.hierarchy.names
    }

    fn record(&mut self, reader: Reader, term: TermId, scope: EntryId) {
        self.model
            .hierarchy
            .readers
            .push((reader, Written(term, scope)));
    }

    fn span(&self, term: TermId) -> Span {
        self.tree().span(term)
    }

    /// The source of a term, for a message, cut short if it is long.
    fn quote(&self, term: TermId) -> String {
        const LONGEST: usize = 60;
        let text = self.model.sources.text(self.span(term));
        let line = text[..text.floor_char_boundary(LONGEST)].lines().next();
        match line.unwrap_or_default() {
            line if line.len() < text.len() => format!("`{line} ...`"),
            line => format!("`{line}`"),
        }
    }

    /// Records an error about `span`, once however many instances share that text. It is
    /// worded only if it will be shown, as wording can take a search through the model.
    fn report_with(&mut self, span: Span, word: impl FnOnce(&Self) -> Diagnostic) -> Reported {
        let is_known = |error: &Diagnostic| error.labels.first().is_some_and(|main| main.0 == span);
        if self.errors.len() <= MOST_ERRORS && !self.errors.iter().any(is_known) {
            let error = word(self);
            if !self.errors.contains(&error) {
                self.errors.push(error);
            }
        }
        Reported
    }

    fn report(&mut self, error: Diagnostic) -> Reported {
        let span = error.labels.first().map_or(Span::default(), |main| main.0);
        self.report_with(span, |_| error)
    }

    fn refuse(
        &mut self,
        term: TermId,
        message: impl Into<String>,
        remark: impl Into<String>,
    ) -> Reported {
        self.report(Diagnostic::error(message).at(self.span(term), remark))
    }
}

/// Like collecting into a `Result`, but it goes on past an error, to find the others too.
fn collect_all<T>(results: impl Iterator<Item = Lowered<T>>) -> Lowered<Vec<T>> {
    let results: Vec<_> = results.collect();
    results.into_iter().collect()
}
