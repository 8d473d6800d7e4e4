//! How a room runs on its peers.

use serde::{Deserialize, Serialize};

/// How a peer hides the wait for the others' inputs.
///
/// Every peer runs the room, from a log that the server puts in order. The log is the same in both
/// modes, so each peer may choose for itself, and change its mind during play.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[must_use]
pub struct Netcode {
    pub(crate) predicts: bool,
    pub(crate) input_delay: Option<u8>,
}

impl Netcode {
    /// A tick is shown once all its inputs have arrived. The input delay follows the round trip.
    pub fn lockstep() -> Self {
        Self { predicts: false, input_delay: None }
    }

    /// A tick is shown at once, with the others' last inputs, and run again if those prove wrong.
    pub fn rollback() -> Self {
        Self { predicts: true, input_delay: Some(0) }
    }

    /// Shows this player's inputs this many ticks after they are given. In lockstep, a link that
    /// needs longer gets longer. In rollback, each tick of delay is one fewer to guess.
    pub fn input_delay(self, ticks: u8) -> Self {
        Self { input_delay: Some(ticks), ..self }
    }

    /// Whether this is rollback, and not lockstep.
    pub fn is_rollback(self) -> bool {
        self.predicts
    }
}
