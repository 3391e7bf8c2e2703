//! A safe wrapper of CUDD 3.0.0, and the only home of `unsafe`.
//!
//! A [`Bdd`] owns one reference to its node and keeps its manager alive. Neither can leave the
//! thread that made it. An operation that makes nodes fails when the budget or the memory ends,
//! and leaves the manager usable.
#![allow(unsafe_code)]

mod frozen;
mod function;
mod inspect;
mod manager;
mod memory;
mod node;
mod pacing;
mod product;
mod saturation;
mod sifting;

pub use frozen::Frozen;
pub use function::Bdd;
pub use manager::{Manager, Usage, Var};
pub use product::Direction;
pub use saturation::{Event, Events};
