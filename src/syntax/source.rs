//! The texts that a model was read from, and places in them.

/// A range of bytes. Offsets run on from one text of [`Sources`] to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

/// The model file, and each formula that was added to the model later.
#[derive(Clone, Debug, Default)]
pub struct Sources {}
