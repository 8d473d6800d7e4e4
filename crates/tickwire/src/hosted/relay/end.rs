//! The relay's end of a member's or a room's links.

use std::time::Duration;

use crate::bucket::Bucket;
use crate::hosted::FromRelay;
use crate::limits::{
    MAX_CLIENT_PACKET_BYTES, MAX_RELAY_BACKLOG_BYTES, PING_INTERVAL, RELAY_BACKLOG_BYTES,
    RELAY_PACKET_OVERHEAD_BYTES,
};
use crate::protocol::{Down, Relayed, append, encoded, goodbye};
use crate::{Code, Reason, Tick};

/// Carries the relay's packets to one link, in order. Dropping it closes the link once they have gone.
pub trait Port {
    /// Queues a packet.
    fn send(&mut self, packet: Vec<u8>);
    /// The bytes that are waiting to leave.
    fn backlog(&self) -> usize;
}

/// What a relay's driver knows a link by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LinkId(pub(super) u32);

/// A rate a second, and a burst.
pub(super) type Rate = (f32, f32);

#[derive(Default)]
pub(super) struct Meter(Bucket);

impl Meter {
    pub fn admit(&mut self, amount: usize, (rate, burst): Rate, now: Duration) -> bool {
        self.0.admit(amount as f32, Tick(now.as_millis() as u64), rate / 1000.0, burst)
    }
}

pub(super) struct End<P> {
    link: Option<(LinkId, P)>,
    pub greeting: Relayed,
    pub heard_at: Duration,
    bytes: Meter,
    /// New links, new lines and signals, each of which makes work for others.
    pub changes: Meter,
    outgoing: Vec<u8>,
    sent_at: Duration,
    /// How things stand, as the present link was last told.
    told: Vec<u8>,
}

impl<P: Port> End<P> {
    pub fn new(greeting: Relayed, now: Duration) -> Self {
        Self {
            link: None,
            greeting,
            heard_at: now,
            bytes: Meter::default(),
            changes: Meter::default(),
            outgoing: Vec::new(),
            sent_at: now,
            told: Vec::new(),
        }
    }

    pub fn link(&self) -> Option<LinkId> {
        self.link.as_ref().map(|(link, _)| *link)
    }

    pub fn attach(&mut self, link: LinkId, mut port: P, now: Duration) {
        port.send(encoded(&Down::Relayed(self.greeting)));
        self.detach();
        (self.link, self.heard_at) = (Some((link, port)), now);
    }

    pub fn detach(&mut self) {
        self.link = None;
        self.outgoing.clear();
        self.told.clear();
    }

    /// Takes note of a packet from it.
    pub fn hear(&mut self, packet: &[u8], rate: Rate, now: Duration) -> Result<(), Code> {
        self.heard_at = now;
        if packet.len() > MAX_CLIENT_PACKET_BYTES {
            return Err(Code::TooLarge);
        }
        self.charge(packet.len(), rate, now)
    }

    /// Counts a packet or a message, and these bytes, against its rate.
    pub fn charge(&mut self, bytes: usize, rate: Rate, now: Duration) -> Result<(), Code> {
        let is_allowed = self.bytes.admit(bytes + RELAY_PACKET_OVERHEAD_BYTES, rate, now);
        if is_allowed { Ok(()) } else { Err(Code::Flooding) }
    }

    pub fn send_away(&mut self, reason: impl Into<Reason>) {
        if let Some((_, port)) = &mut self.link {
            port.send([std::mem::take(&mut self.outgoing), goodbye(reason.into())].concat());
        }
        self.detach();
    }

    pub fn send(&mut self, message: &FromRelay) {
        if self.link.is_some() {
            append(&mut self.outgoing, message);
        }
    }

    /// Sends what its sender will repeat if need be, unless the link is backed up.
    pub fn offer(&mut self, message: &FromRelay) {
        if self.link.as_ref().is_some_and(|(_, port)| port.backlog() < RELAY_BACKLOG_BYTES) {
            self.send(message);
        }
    }

    /// Sends how things stand, if that is news.
    pub fn tell(&mut self, message: &FromRelay) {
        let message = encoded(message);
        if self.link.is_some() && self.told != message {
            self.outgoing.extend_from_slice(&message);
            self.told = message;
        }
    }

    /// A hidden page's timers stop, and only what arrives makes it answer.
    pub fn keep_awake(&mut self, now: Duration) {
        if now >= self.sent_at + PING_INTERVAL {
            self.send(&FromRelay::Pong(None));
        }
    }

    pub fn flush(&mut self, now: Duration) {
        let Some((_, port)) = self.link.as_mut().filter(|_| !self.outgoing.is_empty()) else {
            return;
        };
        port.send(std::mem::take(&mut self.outgoing));
        self.sent_at = now;
        if port.backlog() > MAX_RELAY_BACKLOG_BYTES {
            self.detach();
        }
    }
}
