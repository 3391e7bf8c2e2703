//! Results as NuSMV prints them, and as JSON, JUnit XML, HTML, VCD and tables.

mod bindings;
mod cases;
pub mod document;
mod html;
pub mod junit;
mod machine;
mod properties;
mod results;
mod smv;
mod steps;
mod table;
mod trace;
mod vcd;

pub use bindings::{Bindings, Entry, Section, Style};
pub use cases::junit_suites;
pub use html::write_html;
pub use machine::{count, write_reachable, write_totality};
pub use properties::{
    Standing, kind_name, write_property_list, write_property_table, write_property_xml,
};
pub use results::{
    counterexample_description, formula_and_instance, verdict_word, write_result, write_verdict,
};
pub use smv::{boolean_model, flat_model, type_text};
pub use steps::step_table;
pub use trace::{
    AS_DEMONSTRATED, Layout, Steps, TraceKind, TraceView, write_bindings, write_counterexample,
};
pub use vcd::write_vcd;
