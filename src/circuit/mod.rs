//! The model in bits: what every engine reads.

mod aig;
mod system;

pub use aig::{Aig, Gate, Lit};
pub use system::{Bit, BitId, Goal, Run, System, Update, Word, WordId};
