//! Figures for an overlay.

use std::time::Duration;

/// How a client's connection is doing. Rates cover the last whole second.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Stats {
    /// The smoothed round trip. It includes the wait for the server's next frame.
    pub round_trip: Duration,
    /// The latest that was measured.
    pub last_round_trip: Duration,
    /// How far behind the newest frame others are drawn. For a peer, its input delay.
    pub delay: Duration,
    /// Frames received.
    pub frames: u64,
    /// Frames that have arrived and have yet to be drawn.
    pub buffered: u32,
    /// Drawn frames.
    pub updates: u64,
    /// Those of them on which others stood still, because the next frame was late.
    pub starved_updates: u64,
    /// Frames that moved a smooth field away from its prediction.
    pub corrections: u64,
    /// In rollback, the times that ticks were run again.
    pub rollbacks: u64,
    /// How far the shown tick is ahead of the last that is certain.
    pub guessed: u32,
    /// The payload of every packet received.
    pub bytes: u64,
    /// Corrections a second.
    pub corrections_per_second: f32,
    /// Bytes received a second.
    pub bytes_per_second: f32,
}

#[derive(Default)]
pub(super) struct Meter {
    pub stats: Stats,
    /// When the present second began, and the figures then.
    mark: Option<(Duration, Stats)>,
}

impl Meter {
    pub fn observe_round_trip(&mut self, sample: Duration) {
        self.stats.last_round_trip = sample;
        let smoothed = &mut self.stats.round_trip;
        *smoothed = if smoothed.is_zero() { sample } else { (*smoothed * 3 + sample) / 4 };
    }

    pub fn roll(&mut self, now: Duration) {
        let (since, then) = *self.mark.get_or_insert((now, self.stats));
        let seconds = now.saturating_sub(since).as_secs_f32();
        if seconds >= 1.0 {
            self.stats.corrections_per_second =
                (self.stats.corrections - then.corrections) as f32 / seconds;
            self.stats.bytes_per_second = (self.stats.bytes - then.bytes) as f32 / seconds;
            self.mark = Some((now, self.stats));
        }
    }
}
