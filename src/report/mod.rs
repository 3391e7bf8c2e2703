//! Results as text, in the form that NuSMV prints and that its clients parse.

mod bindings;
pub mod junit;
mod machine;
mod properties;
mod results;
mod smv;
mod table;
mod trace;

pub use bindings::{Bindings, Entry, Section, Style};
pub use machine::{count, write_reachable, write_totality};
pub use properties::{
    Standing, kind_name, write_property_list, write_property_table, write_property_xml,
};
pub use results::{
    counterexample_description, formula_and_instance, verdict_word, write_result, write_verdict,
};
pub use smv::{boolean_model, flat_model, type_text};
pub use trace::{
    AS_DEMONSTRATED, Layout, Steps, TraceKind, TraceView, write_bindings, write_counterexample,
};
