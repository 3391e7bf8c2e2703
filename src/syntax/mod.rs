//! From text to a tree with spans, and back.

mod builder;
mod diagnostic;
mod echo;
mod mistake;
pub(crate) mod module;
pub(crate) mod parse;
pub(crate) mod psl;
mod render;
mod source;
pub(crate) mod token;
pub(crate) mod tree;
mod word;

pub use diagnostic::{Diagnostic, MOST_ERRORS, Severity, nearest};
pub(crate) use echo::LONGEST_ECHO;
pub(crate) use mistake::unbounded_type;
pub use source::{Location, Sources, Span};
pub use word::{WordType, WordValue};

/// Runs one level of a recursion, on a new piece of stack if the present one is nearly full.
pub(crate) fn with_stack<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 8 << 20, level)
}
