//! How late frames have been arriving.

use std::collections::VecDeque;

/// Every frame of this many seconds counts.
const RECENT: usize = 3;
/// Lateness that came twice in this many seconds is expected again.
const REMEMBERED: usize = 10;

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
        let (mut recent, mut worst, mut next_worst) = (0.0f64, 0.0f64, 0.0f64);
        for (age, &Second { lateness, .. }) in self.seconds.iter().enumerate() {
            recent = if age <= RECENT { recent.max(lateness) } else { recent };
            (worst, next_worst) = (worst.max(lateness), next_worst.max(worst.min(lateness)));
        }
        recent.max(next_worst)
    }
}
