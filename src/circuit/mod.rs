//! The model in bits: what every engine reads.

mod aig;
mod encode;
mod system;

pub use aig::{Aig, Gate, Lit};
pub use encode::{Binding, Encoding, Moment, Probe};
pub use system::{Bit, BitId, Goal, Run, System, Update, Word, WordId};
