//! All integration tests, in one binary because linking is slow.

mod command;
mod differences;
mod examples;
mod explicit;
mod flags;
mod generator;
mod live;
mod random;
mod replay;
mod traces;
