//! A seat, which outlives its links.

use super::inputs::InputQueue;
use super::outbox::Outbox;
use super::replicator::Feed;
use crate::bucket::Bucket;
use crate::protocol::{Member, Ticket};
use crate::{Reason, Tick};

pub(super) struct Session<L> {
    pub member: Member,
    pub ticket: Ticket,
    pub connection: Option<Connection<L>>,
    pub dropped_at: Tick,
    /// Whether the client has sent anything since its first welcome.
    pub has_spoken: bool,
    pub inputs: InputQueue,
    pub outbox: Outbox,
    pub next_request: u64,
    pub rates: Rates,
    /// Why the seat is about to be freed.
    pub dismissal: Option<Reason>,
    _reservation: Box<dyn Send>,
}

/// They belong to the seat, so that reconnecting does not empty them.
#[derive(Default)]
pub(super) struct Rates {
    pub bytes: Bucket,
    pub messages: Bucket,
    pub requests: Bucket,
    pub chat: Bucket,
    pub lobby: Bucket,
}

/// A link, with what the client at its other end has been sent.
pub(super) struct Connection<L> {
    pub link: L,
    pub heard_at: Tick,
    pub welcomed: bool,
    pub knows_lobby: bool,
    /// When its link first backed up, until it has caught up again.
    pub behind_since: Option<Tick>,
    pub ping: Option<u32>,
    pub feed: Feed,
}

impl<L> Session<L> {
    pub fn new(member: Member, ticket: Ticket, reservation: Box<dyn Send>) -> Self {
        Self {
            member,
            ticket,
            connection: None,
            dropped_at: Tick(0),
            has_spoken: false,
            inputs: InputQueue::default(),
            outbox: Outbox::default(),
            next_request: 0,
            rates: Rates::default(),
            dismissal: None,
            _reservation: reservation,
        }
    }

    pub fn dismiss(&mut self, reason: impl Into<Reason>) {
        self.dismissal.get_or_insert_with(|| reason.into());
    }
}

impl<L> Connection<L> {
    pub fn new(link: L, now: Tick) -> Self {
        Self {
            link,
            heard_at: now,
            welcomed: false,
            knows_lobby: false,
            behind_since: None,
            ping: None,
            feed: Feed::new(),
        }
    }
}
