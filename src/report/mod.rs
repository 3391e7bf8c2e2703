//! Results as text, in the form that NuSMV prints and that its clients parse.

pub mod junit;
mod machine;
mod results;
mod trace;

pub use machine::{write_reachable, write_totality};
pub use results::{counterexample_description, verdict_word, write_property_list, write_result};
pub use trace::write_counterexample;
