//! How late frames have been arriving.

use std::collections::VecDeque;

/// Every frame of this many seconds counts.
const RECENT: usize = 3;
/// Lateness that came twice in this many seconds is expected again.
const REMEMBERED: usize = 15;

/// A frame's offset is its time of arrival less its tick's time. All figures are seconds.
#[derive(Default)]
pub(super) struct Arrivals {
    /// The newest first.
    seconds: VecDeque<Second>,
}

struct Second {
    began: f64,
    least_offset: f64,
    most_offset: f64,
    /// How far its latest frame was behind the earliest of that time.
    lateness: f64,
}

impl Arrivals {
    pub fn observe(&mut self, arrival: f64, offset: f64) {
        if self.seconds.front().is_none_or(|second| arrival >= second.began + 1.0) {
            self.seconds.truncate(REMEMBERED - 1);
            let (least_offset, most_offset) = (offset, offset);
            self.seconds.push_front(Second {
                began: arrival,
                least_offset,
                most_offset,
                lateness: 0.0,
            });
        }
        let least = self.least_offset().map_or(offset, |least| least.min(offset));
        let second = &mut self.seconds[0];
        second.least_offset = second.least_offset.min(offset);
        second.most_offset = second.most_offset.max(offset);
        second.lateness = second.most_offset - least;
    }

    /// The offset of a frame that nothing held up.
    pub fn least_offset(&self) -> Option<f64> {
        self.seconds.iter().take(RECENT + 1).map(|second| second.least_offset).reduce(f64::min)
    }

    /// How much later than that a frame may be expected.
    pub fn lateness(&self) -> f64 {
        let of = |age: usize| self.seconds.get(age).map_or(0.0, |second| second.lateness);
        // One stall that spans several seconds counts once.
        let is_peak = |&age: &usize| of(age) > of(age + 1) && of(age) >= of(age.saturating_sub(1));
        let peaks = (0..self.seconds.len()).filter(is_peak).map(of);
        let (_, next_worst) = peaks.fold((0.0f64, 0.0f64), |(worst, next), peak| {
            (worst.max(peak), next.max(worst.min(peak)))
        });
        (0..=RECENT).map(of).fold(next_worst, f64::max)
    }
}
