//! From text to a tree with spans, and back.

mod diagnostic;
mod render;
mod source;
mod word;

pub use diagnostic::{Diagnostic, Severity};
pub use source::{Location, Sources, Span};
pub use word::{WordType, WordValue};
