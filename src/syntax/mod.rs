//! From text to a tree with spans, and back.

mod diagnostic;
mod source;

pub use diagnostic::{Diagnostic, Severity};
pub use source::{Sources, Span};
