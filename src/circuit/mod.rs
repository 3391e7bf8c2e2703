//! The model in bits: what every engine reads.

mod aig;
pub mod aiger;
mod bounded;
mod choices;
mod cone;
mod constants;
mod encode;
mod moves;
pub mod netlist;
mod normalise;
mod simulate;
mod system;
mod tableau;

pub use aig::{Aig, Gate, Lit};
pub use bounded::{BoundedProduct, Clock, Loopback};
pub use choices::{Choices, OpenWord};
pub use cone::{Cone, Influence};
pub use constants::Constants;
pub use encode::{Binding, Encoding, Moment, Probe};
pub use moves::{Move, Moves};
pub use simulate::Simulator;
pub use system::{Bit, BitId, Goal, Run, System, Update, Word, WordId};
pub use tableau::Product;
