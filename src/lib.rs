//! A symbolic model checker for the SMV language of NuSMV.

pub mod bdd;
pub mod budget;
pub mod check;
pub mod circuit;
pub mod draw;
pub mod formula;
pub mod model;
pub mod regress;
pub mod report;
pub mod sat;
pub mod syntax;
pub mod trace;
pub mod wsa;
