//! A limit on how often each network may do something, in fixed memory, since an address may be forged.

use std::hash::{BuildHasher, RandomState};
use std::net::IpAddr;
use std::time::{Duration, Instant};

use tickwire_backend::transport::Network;

/// Networks that fall on one slot share its allowance. Nobody outside can tell which do.
const SLOTS: usize = 16_384;

pub(crate) struct Throttle {
    /// For each slot, the time at which all that it has used will have come back.
    restored: Box<[Instant]>,
    hasher: RandomState,
    burst: u32,
    interval: Duration,
}

impl Throttle {
    /// So many at once, and then one in each interval.
    pub fn new((burst, interval): (u32, Duration)) -> Self {
        Self {
            restored: vec![Instant::now(); SLOTS].into(),
            hasher: RandomState::new(),
            burst,
            interval,
        }
    }

    pub fn allows(&self, address: IpAddr, now: Instant) -> bool {
        self.restored[self.slot(address)] <= now + self.interval * (self.burst - 1)
    }

    pub fn charge(&mut self, address: IpAddr, now: Instant) {
        let restored = &mut self.restored[self.slot(address)];
        *restored = now.max(*restored) + self.interval;
    }

    fn slot(&self, address: IpAddr) -> usize {
        self.hasher.hash_one(Network::from(address)) as usize % SLOTS
    }
}
