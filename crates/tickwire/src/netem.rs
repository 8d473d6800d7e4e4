//! A simulated network, for the test harness and for a client's own sliders.

use std::collections::VecDeque;
use std::time::Duration;

use crate::Rng;

/// The least that resending a lost packet takes, however short the path.
const MIN_RESEND: Duration = Duration::from_millis(20);
/// A link of limited bandwidth drops the datagrams that would wait longer.
const LONGEST_QUEUE: Duration = Duration::from_secs(2);
/// The most that IPv6, UDP, QUIC and HTTP/3 add to a datagram.
const HEADER_BYTES: usize = 100;

/// How bad a simulated network is. The default is perfect.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Conditions {
    round_trip: Duration,
    jitter: Duration,
    loss: f32,
    burst: u32,
    kilobytes_per_second: Option<u32>,
    max_packet_bytes: Option<usize>,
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

    /// Loses this share of packets in each direction, from 0 to 1. On a WebSocket a lost packet arrives
    /// a round trip late, and holds up those behind it. A lost datagram is gone.
    pub fn loss(self, share: f32) -> Self {
        Self { loss: share, ..self }
    }

    /// Makes losses come in runs of up to this many packets. The default is 1.
    pub fn burst(self, packets: u32) -> Self {
        Self { burst: packets, ..self }
    }

    /// Limits the bandwidth in each direction.
    pub fn kilobytes_per_second(self, rate: u32) -> Self {
        Self { kilobytes_per_second: Some(rate.max(1)), ..self }
    }

    /// Silently drops the datagrams that would make an IP packet longer than this.
    pub fn max_packet_bytes(self, bytes: usize) -> Self {
        Self { max_packet_bytes: Some(bytes), ..self }
    }
}

/// One direction of a path.
///
/// A packet of `None` is the end of the link, which must not overtake the others.
pub(crate) struct Lane {
    in_flight: VecDeque<(Duration, Option<Vec<u8>>)>,
    /// When the last packet will have left, on a link of limited bandwidth.
    busy_until: Duration,
    /// Nothing sent from now on arrives before this.
    not_before: Duration,
    /// Packets still to be lost in the present run.
    losing: u32,
    rng: Rng,
}

impl Lane {
    pub fn new(seed: u64) -> Self {
        Self {
            in_flight: VecDeque::new(),
            busy_until: Duration::ZERO,
            not_before: Duration::ZERO,
            losing: 0,
            rng: Rng::new(seed),
        }
    }

    /// Sends a packet of a reliable, ordered stream.
    pub fn push(&mut self, packet: Option<Vec<u8>>, now: Duration, conditions: &Conditions) {
        let Conditions { round_trip, jitter, .. } = *conditions;
        let arrival =
            self.leave(packet.as_ref().map_or(0, Vec::len), now, conditions) + round_trip / 2;
        let resend =
            if self.loses(conditions) { round_trip.max(MIN_RESEND) } else { Duration::ZERO };
        let wander = jitter.mul_f32(self.rng.between(0.0..1.0));
        let last = self.in_flight.back().map_or(Duration::ZERO, |(last, _)| *last);
        self.stall_until(last.max(arrival + resend.max(wander)));
        self.in_flight.push_back((self.not_before, packet));
    }

    /// Sends a datagram, which can be lost or overtaken.
    pub fn push_datagram(&mut self, datagram: Vec<u8>, now: Duration, conditions: &Conditions) {
        let is_too_long =
            conditions.max_packet_bytes.is_some_and(|max| datagram.len() + HEADER_BYTES > max);
        if is_too_long || self.busy_until > now + LONGEST_QUEUE || self.loses(conditions) {
            return;
        }
        let wander = conditions.jitter.mul_f32(self.rng.between(0.0..1.0));
        let arrival =
            self.leave(datagram.len(), now, conditions) + conditions.round_trip / 2 + wander;
        let arrival = arrival.max(self.not_before);
        let index = self.in_flight.partition_point(|(other, _)| *other <= arrival);
        self.in_flight.insert(index, (arrival, Some(datagram)));
    }

    /// When a packet will have left.
    fn leave(&mut self, bytes: usize, now: Duration, conditions: &Conditions) -> Duration {
        let Some(rate) = conditions.kilobytes_per_second else { return now };
        self.busy_until = now.max(self.busy_until) + Duration::from_millis(bytes as u64) / rate;
        self.busy_until
    }

    /// The bytes that are waiting to leave.
    pub fn backlog(&self, now: Duration, conditions: &Conditions) -> usize {
        let wait = self.busy_until.saturating_sub(now).as_millis() as usize;
        wait * conditions.kilobytes_per_second.unwrap_or(0) as usize
    }

    /// Runs are of any length up to the burst. Unless most packets are lost, one gets through after each.
    fn loses(&mut self, &Conditions { loss, burst, .. }: &Conditions) -> bool {
        let mean = (1.0 + burst.max(1) as f32) / 2.0;
        let chance = loss / (mean * (1.0 - loss));
        if chance > 1.0 {
            return self.rng.chance(loss);
        }
        let is_lost = self.losing > 0;
        self.losing = match self.losing {
            0 if self.rng.chance(chance) => 1 + self.rng.below(burst),
            left => left.saturating_sub(1),
        };
        is_lost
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
