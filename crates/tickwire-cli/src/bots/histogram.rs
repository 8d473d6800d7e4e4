//! Durations, counted by the millisecond.

use std::fmt;
use std::time::Duration;

use serde::Serialize;

/// Anything longer counts as this.
const LONGEST_MS: usize = 60_000;

#[derive(Default)]
pub struct Histogram(Vec<u64>);

/// In milliseconds.
#[derive(Debug, PartialEq, Serialize)]
pub struct Percentiles {
    p50: usize,
    p90: usize,
    p99: usize,
    max: usize,
}

impl Histogram {
    pub fn add(&mut self, duration: Duration) {
        let index = ((duration.as_secs_f64() * 1000.0).round() as usize).min(LONGEST_MS);
        self.0.resize(self.0.len().max(index + 1), 0);
        self.0[index] += 1;
    }

    pub fn percentiles(&self) -> Option<Percentiles> {
        let total: u64 = self.0.iter().sum();
        let at = |percent: u64| {
            let mut seen = 0;
            self.0.iter().position(|count| {
                seen += count;
                seen * 100 >= total * percent
            })
        };
        Some(Percentiles { p50: at(50)?, p90: at(90)?, p99: at(99)?, max: at(100)? })
    }
}

impl fmt::Display for Percentiles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { p50, p90, p99, max } = self;
        write!(f, "median {p50} ms, 90% {p90} ms, 99% {p99} ms, longest {max} ms")
    }
}
