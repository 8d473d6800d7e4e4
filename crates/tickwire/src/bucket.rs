//! A rate limit that counts in ticks, so that it replays.

use serde::{Deserialize, Serialize};

use crate::Tick;

/// A leaky bucket. It starts empty, and the caller supplies its rate and size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Bucket {
    level: f32,
    drained_at: Tick,
}

impl Bucket {
    /// Keeps its level, and counts from this tick of another room.
    pub fn change_clock(&mut self, now: Tick) {
        self.drained_at = now;
    }

    /// Adds `amount` if it fits within `burst`.
    pub fn admit(&mut self, amount: f32, now: Tick, per_tick: f32, burst: f32) -> bool {
        self.level = (self.level - (now - self.drained_at) as f32 * per_tick).max(0.0);
        self.drained_at = now;
        // The margin forgives rounding when a sender keeps to the rate exactly.
        let fits = self.level + amount <= burst + 1e-3;
        if fits {
            self.level += amount;
        }
        fits
    }
}
