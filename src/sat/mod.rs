//! The SAT engines.
