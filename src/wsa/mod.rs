//! Web service automata, after Zhang, Xu and Liu, "Formal verification of web service composition
//! based on symbolic model checking": each service is a finite automaton, and their composition
//! becomes an SMV model. Every question is answered by the checker, on that model.

mod check;
mod composition;
mod pictures;
mod read;
mod report;
mod smv;

pub use check::{Failure, Request, check};
pub use composition::Composition;
pub use pictures::{draw_automata, draw_report};
pub use read::{Input, read};
pub use report::{Conclusion, Finding, Kind, Report, Story};
pub use smv::{Channels, translate};
