//! When the next input is due.

use std::time::Duration;

use crate::limits::INPUT_BLIND_LIMIT;

/// Inputs to keep waiting on the server over a steady network. Jitter adds to it.
const BASE_MARGIN: f32 = 0.6;
const MAX_JITTER_MARGIN: f32 = 2.0;
/// The change of pace for each input too many or too few. The loop settles without swinging as long
/// as a round trip is under about 0.6 / GAIN ticks.
const GAIN: f32 = 0.02;
const SLOWEST: f32 = 0.95;
const FASTEST: f32 = 1.1;

/// Runs a little fast or slow, to keep the server's buffer short but seldom empty.
#[derive(Default)]
pub(super) struct InputClock {
    due: Option<Duration>,
    buffered: f32,
    jitter: f32,
}

impl InputClock {
    /// Takes a frame's report of the server's buffer.
    pub fn observe(&mut self, buffered: i8) {
        let change = f32::from(buffered) - self.buffered;
        self.buffered += 0.25 * change;
        self.jitter += 0.05 * (change.abs() - self.jitter);
    }

    fn period(&self, dt: f32) -> Duration {
        let wanted = BASE_MARGIN + self.jitter.min(MAX_JITTER_MARGIN);
        Duration::from_secs_f32(
            dt / (1.0 + GAIN * (wanted - self.buffered)).clamp(SLOWEST, FASTEST),
        )
    }

    /// Whether to make an input now. An `eager` one may be up to a period early, so that a key
    /// shows on the next drawn frame; the one after it then keeps to the schedule.
    pub fn take(&mut self, now: Duration, dt: f32, eager: bool) -> bool {
        let period = self.period(dt);
        let due =
            self.due.filter(|&due| now.saturating_sub(due) < INPUT_BLIND_LIMIT).unwrap_or(now);
        let is_due = due <= now || eager && due <= now + period;
        self.due = Some(if is_due { due + period } else { due });
        is_due
    }

    pub fn until_next(&self, now: Duration) -> Duration {
        self.due.map_or(Duration::ZERO, |due| due.saturating_sub(now))
    }

    /// Lets time pass without owing inputs for it.
    pub fn rest(&mut self, now: Duration) {
        self.due = self.due.filter(|&due| due > now);
    }
}
