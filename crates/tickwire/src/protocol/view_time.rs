//! The moment that a client was drawing.

use serde::{Deserialize, Serialize};

use super::{Low16, Up};
use crate::Tick;

/// In 256ths of a tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct ViewTime(u64);

impl ViewTime {
    pub fn at(tick: Tick) -> Self {
        Self(tick.0 << 8)
    }

    pub fn of_ticks(ticks: f64) -> Self {
        Self((ticks * 256.0 + 0.5) as u64)
    }

    pub fn earlier_by(self, ticks: u64) -> Self {
        Self(self.0.saturating_sub(ticks << 8))
    }

    pub fn message(self) -> Up<'static> {
        Up::View { tick: Low16::of(self.0 >> 8), fraction: self.0 as u8 }
    }

    pub fn from_message(tick: Low16, fraction: u8, now: Tick) -> Self {
        Self(tick.near(now.0) << 8 | u64::from(fraction))
    }

    /// How far it is on the way from one tick to a later one.
    pub fn share_between(self, from: Tick, to: Tick) -> f32 {
        self.0.saturating_sub(Self::at(from).0) as f32 / 256.0 / (to - from).max(1) as f32
    }
}
