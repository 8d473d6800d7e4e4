//! A simulated network, for the test harness and for a client's own sliders.

use std::collections::VecDeque;
use std::time::Duration;

use crate::Rng;

/// The least that resending a lost packet takes, however short the path.
const MIN_RESEND: Duration = Duration::from_millis(20);

/// How bad a simulated network is. The default is perfect.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Conditions {
    round_trip: Duration,
    jitter: Duration,
    loss: f32,
    burst: f32,
    kilobytes_per_second: Option<u32>,
}

impl Conditions {
    /// A steady network with this round trip.
    pub fn round_trip_ms(milliseconds: u32) -> Self {
        Self { round_trip: Duration::from_millis(milliseconds.into()), ..Self::default() }
    }

    /// Delays each packet by up to this much more.
    pub fn jitter_ms(self, milliseconds: u32) -> Self {
        Self { jitter: Duration::from_millis(milliseconds.into()), ..self }
    }

    /// Loses this share of packets in each direction, from 0 to 1. The stream is reliable, so a lost
    /// packet arrives a round trip late, and holds up those behind it.
    pub fn loss(self, share: f32) -> Self {
        Self { loss: share, ..self }
    }

    /// Makes losses come in runs of this mean length. The default is 1.
    pub fn burst(self, packets: f32) -> Self {
        Self { burst: packets, ..self }
    }

    /// Limits the bandwidth in each direction.
    pub fn kilobytes_per_second(self, rate: u32) -> Self {
        Self { kilobytes_per_second: Some(rate.max(1)), ..self }
    }
}

/// One direction of a reliable, ordered stream.
///
/// A packet of `None` is the end of the link, which must not overtake the others.
pub(crate) struct Lane {
    in_flight: VecDeque<(Duration, Option<Vec<u8>>)>,
    /// When the last packet will have left, on a link of limited bandwidth.
    busy_until: Duration,
    /// Nothing sent from now on arrives before this.
    not_before: Duration,
    losing: bool,
    rng: Rng,
}

impl Lane {
    pub fn new(seed: u64) -> Self {
        Self {
            in_flight: VecDeque::new(),
            busy_until: Duration::ZERO,
            not_before: Duration::ZERO,
            losing: false,
            rng: Rng::new(seed),
        }
    }

    pub fn push(&mut self, packet: Option<Vec<u8>>, mut now: Duration, conditions: &Conditions) {
        let Conditions { round_trip, jitter, loss, burst, kilobytes_per_second } = *conditions;
        if let Some((rate, packet)) = kilobytes_per_second.zip(packet.as_ref()) {
            now = now.max(self.busy_until) + Duration::from_millis(packet.len() as u64) / rate;
            self.busy_until = now;
        }
        // Two states, with chances that give the mean length of a run and the overall share.
        let recovery = 1.0 / burst.max(1.0);
        let chance =
            if self.losing { 1.0 - recovery } else { recovery * loss / (1.0 - loss).max(1e-6) };
        self.losing = self.rng.chance(chance);
        let resend = if self.losing { round_trip.max(MIN_RESEND) } else { Duration::ZERO };
        self.stall_until(now + round_trip / 2 + resend);
        let wander = jitter.mul_f32(self.rng.between(0.0..1.0));
        self.stall_until(now + round_trip / 2 + wander);
        self.in_flight.push_back((self.not_before, packet));
    }

    pub fn stall_until(&mut self, time: Duration) {
        self.not_before = self.not_before.max(time);
    }

    /// The next packet that has arrived by `now`, with its time of arrival.
    pub fn pop(&mut self, now: Duration) -> Option<(Duration, Option<Vec<u8>>)> {
        self.in_flight.pop_front_if(|(arrival, _)| *arrival <= now)
    }

    pub fn clear(&mut self) {
        self.in_flight.clear();
        (self.busy_until, self.not_before) = Default::default();
    }
}
