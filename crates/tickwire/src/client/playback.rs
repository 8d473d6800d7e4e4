//! The drawn time, which runs a little behind the newest frame, and the frames on either side of it.

use std::collections::VecDeque;
use std::time::Duration;

use super::snapshot::Snapshot;
use crate::limits::{MAX_ADAPTIVE_DELAY, MAX_SNAPSHOTS};
use crate::schema::Schema;

/// Arrivals in this many seconds decide the delay.
const WINDOW: f64 = 3.0;
/// Seconds behind its target at which the drawn time jumps instead of hurrying.
const JUMP: f64 = 0.5;
/// The share of the error that is made good in a second, and the bounds on the pace of doing so.
const GAIN: f64 = 3.0;
const SLOWEST: f64 = 0.75;
const FASTEST: f64 = 1.25;
const MARGIN: f64 = 0.01;

/// How far behind the newest frame other players' entities are drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Interpolation {
    /// One frame, plus what the network's jitter has lately called for. This is the default.
    Adaptive,
    /// This long, or 60 frames if that is less.
    Fixed(Duration),
    /// Not at all: entities jump from frame to frame.
    Off,
}

#[derive(Default)]
pub(super) struct Playback {
    /// The frame that the drawn time has last passed, and those that it has yet to reach.
    pub current: Option<Snapshot>,
    ahead: VecDeque<Snapshot>,
    spare: Option<Snapshot>,
    /// In ticks.
    time: Option<f64>,
    /// For each recent frame, its time of arrival, and that less its tick's time. In seconds.
    arrivals: VecDeque<(f64, f64)>,
    pub delay: Duration,
}

impl Playback {
    pub fn spare(&mut self) -> Snapshot {
        self.spare.take().unwrap_or_default()
    }

    pub fn push(&mut self, snapshot: Snapshot, arrival: Duration, schema: &Schema) {
        let arrival = arrival.as_secs_f64();
        let full = self.arrivals.len() >= WINDOW as usize * 2 * schema.send_rate() as usize;
        self.arrivals.drain(..usize::from(full));
        while self.arrivals.pop_front_if(|(time, _)| *time < arrival - WINDOW).is_some() {}
        let sent = snapshot.tick.0 as f64 / f64::from(schema.tick_rate());
        self.arrivals.push_back((arrival, arrival - sent));
        if self.ahead.len() >= MAX_SNAPSHOTS {
            self.spare = self.ahead.pop_front();
        }
        self.ahead.push_back(snapshot);
    }

    /// A new link's timing owes nothing to the old one's.
    pub fn forget_timing(&mut self) {
        self.arrivals.clear();
    }

    pub fn newest(&self) -> Option<&Snapshot> {
        self.ahead.back().or(self.current.as_ref())
    }

    /// Moves the drawn time on. It never runs backwards, nor past the newest frame.
    pub fn advance(
        &mut self,
        now: Duration,
        elapsed: Duration,
        mode: Interpolation,
        schema: &Schema,
    ) {
        let Some(newest) = self.newest().map(|snapshot| snapshot.tick.0 as f64) else { return };
        let offsets = || self.arrivals.iter().map(|(_, offset)| *offset);
        let Some((least, most)) = offsets().reduce(f64::min).zip(offsets().reduce(f64::max)) else {
            return;
        };
        let interval = 1.0 / f64::from(schema.send_rate());
        let delay = match mode {
            Interpolation::Adaptive => {
                interval + (most - least + MARGIN).min(MAX_ADAPTIVE_DELAY.as_secs_f64())
            }
            Interpolation::Fixed(delay) => delay.as_secs_f64(),
            Interpolation::Off => {
                (self.time, self.delay) = (Some(newest), Duration::ZERO);
                return;
            }
        };
        // Any longer, and the frames that the drawn time waits for would have been let go.
        let delay = delay.min((MAX_SNAPSHOTS - 4) as f64 * interval);
        self.delay = Duration::from_secs_f64(delay);
        let rate = f64::from(schema.tick_rate());
        let (target, step) =
            ((now.as_secs_f64() - least - delay) * rate, elapsed.as_secs_f64() * rate);
        let time = self.time.map_or(target, |time| {
            let behind = (target - time - step) / rate;
            let next = time + step * (1.0 + GAIN * behind).clamp(SLOWEST, FASTEST);
            if behind > JUMP || step > JUMP * rate { target.max(time) } else { next }
        });
        self.time = Some(time.min(newest));
    }

    /// Makes the next frame current, if the drawn time has reached it. The first is shown at once.
    pub fn pass_frame(&mut self) -> bool {
        let time = self.time.filter(|_| self.current.is_some()).unwrap_or(f64::INFINITY);
        let Some(next) = self.ahead.pop_front_if(|next| next.tick.0 as f64 <= time) else {
            return false;
        };
        self.spare = self.current.replace(next);
        true
    }

    /// The frame after the current one, and how far the drawn time is on the way to it.
    pub fn heading_for(&self) -> Option<(&Snapshot, f32)> {
        let (from, to) = (self.current.as_ref()?.tick, self.ahead.front()?);
        let progress = (self.time? - from.0 as f64) / (to.tick - from).max(1) as f64;
        Some((to, progress.clamp(0.0, 1.0) as f32))
    }
}
