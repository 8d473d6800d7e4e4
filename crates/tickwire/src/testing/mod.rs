//! Tests for a game: a room and its clients on virtual time, and a check of determinism.

#[cfg(test)]
pub(crate) mod arbitrary;
mod determinism;
mod harness;
pub(crate) mod random;
mod server;
mod wire;

pub use crate::rules::ServiceCall;
pub use determinism::{Divergence, check_determinism, random_play};
pub use harness::{Harness, Peer};

pub use crate::netem::Conditions;
