//! The time, real or a test's.

use std::time::{Duration, Instant};

use jiff::Timestamp;

#[derive(Clone, Copy, Default)]
pub(crate) struct Now {
    /// Milliseconds since 1970, for what is stored. It can jump.
    pub wall: i64,
    /// For rates and ticks.
    pub steady: Duration,
}

#[derive(Clone, Copy)]
pub(crate) enum Clock {
    System(Instant),
    /// Its wall time at a steady time of 0, and its steady time.
    Manual(i64, Duration),
}

impl Clock {
    pub fn now(self) -> Now {
        match self {
            Self::System(start) => {
                Now { wall: Timestamp::now().as_millisecond(), steady: start.elapsed() }
            }
            Self::Manual(start, steady) => Now { wall: start + millis(steady), steady },
        }
    }
}

impl Now {
    pub fn after(self, delay: Duration) -> i64 {
        self.wall + millis(delay)
    }

    pub fn timestamp(self) -> Timestamp {
        Timestamp::from_millisecond(self.wall).expect("the clock is before the year 10000")
    }
}

/// At most some 30,000 years, so that sums of it stay exact in JSON.
pub(crate) fn millis(duration: Duration) -> i64 {
    duration.as_millis().min(1 << 50) as i64
}
