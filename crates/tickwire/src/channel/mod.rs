//! Ordered packets over datagrams, without the wait that a loss costs on a stream. `docs/protocol.md`
//! specifies it.
//!
//! Packets are cut into numbered pieces. Each piece is sent again with the next few packets until it
//! is acknowledged, so a lost frame has usually arrived one tick later. Both ends are alike.

mod receiver;
mod sender;

#[cfg(test)]
mod tests;

use std::time::Duration;

use serde::{Deserialize, Serialize};

use self::receiver::Receiver;
use self::sender::Sender;
use crate::Code;
use crate::limits::MAX_DATAGRAM_BYTES;
use crate::protocol::{Low16, append, messages};

/// Pieces that can be on their way at once.
const WINDOW: usize = 256;
/// What fits a datagram beside the longest header, and the piece's own.
const PIECE_BYTES: usize = MAX_DATAGRAM_BYTES - (6 + WINDOW / 8) - PIECE_OVERHEAD;
const PIECE_OVERHEAD: usize = 5;
/// How long an acknowledgement waits for a packet to ride with.
const ACK_DELAY: Duration = Duration::from_millis(40);

#[derive(Serialize, Deserialize)]
struct Header<'a> {
    /// Counts datagrams, so that the other end can measure loss.
    sequence: Low16,
    /// The loss that this end has measured, in 256ths.
    loss: u8,
    /// Every piece before this one has arrived.
    next: Low16,
    /// A bit for each piece from there on, set if it has arrived.
    #[serde(with = "serde_bytes")]
    held: &'a [u8],
}

#[derive(Serialize, Deserialize)]
struct Piece<'a> {
    number: Low16,
    ends_packet: bool,
    #[serde(with = "serde_bytes")]
    bytes: &'a [u8],
}

/// One end of a link that carries datagrams. Times count from any fixed moment.
pub struct Channel {
    sender: Sender,
    receiver: Receiver,
    sequence: u64,
    /// Since when the other end has been owed an acknowledgement.
    owes_since: Option<Duration>,
    datagram: Vec<u8>,
}

impl Channel {
    /// It refuses to receive a packet of over `max_packet_bytes`.
    pub fn new(max_packet_bytes: usize) -> Self {
        let (sender, receiver) = (Sender::new(), Receiver::new(max_packet_bytes));
        Self { sender, receiver, sequence: 0, owes_since: None, datagram: Vec::new() }
    }

    /// Changes the limit that `new` was given.
    pub fn allow(&mut self, max_packet_bytes: usize) {
        self.receiver.max_packet_bytes = max_packet_bytes;
    }

    /// Says whether datagrams now take a path that can lose them, as at first. On one that cannot, none is
    /// repeated unasked. A change means that those on their way may be gone, so they are due again.
    pub(crate) fn set_lossy(&mut self, is_lossy: bool) {
        self.sender.set_lossy(is_lossy);
    }

    /// Queues a packet for `transmit`.
    pub fn send(&mut self, packet: &[u8]) {
        self.sender.push(packet);
    }

    /// Gives `emit` the datagrams that are due, stopping once they pass `allowance` bytes. Call it after
    /// sending, and at least once a tick.
    pub fn transmit(&mut self, now: Duration, allowance: usize, mut emit: impl FnMut(&[u8])) {
        let Self { sender, receiver, sequence, owes_since, datagram } = self;
        let mut begin = |datagram: &mut Vec<u8>| {
            let mut held = [0; WINDOW / 8];
            let (next, held) = receiver.acknowledge(&mut held);
            datagram.clear();
            append(
                datagram,
                &Header { sequence: Low16::of(*sequence), loss: receiver.loss(), next, held },
            );
            *sequence += 1;
        };
        datagram.clear();
        sender.each_due(now, allowance, |piece| {
            if datagram.len() + PIECE_OVERHEAD + piece.bytes.len() > MAX_DATAGRAM_BYTES {
                emit(datagram);
                datagram.clear();
            }
            if datagram.is_empty() {
                begin(datagram);
            }
            append(datagram, &piece);
        });
        if datagram.is_empty() && owes_since.is_some_and(|since| now >= since + ACK_DELAY) {
            begin(datagram);
        }
        if !datagram.is_empty() {
            *owes_since = None;
            emit(datagram);
        }
    }

    /// Takes a datagram from the other end.
    pub fn receive(&mut self, datagram: &[u8], now: Duration) -> Result<(), Code> {
        if datagram.len() > MAX_DATAGRAM_BYTES {
            return Err(Code::TooLarge);
        }
        let (header, pieces) = postcard::take_from_bytes(datagram).map_err(|_| Code::Malformed)?;
        self.sender.acknowledge(&header, now)?;
        self.receiver.count(header.sequence);
        for piece in messages(pieces) {
            self.receiver.take(piece?);
            self.owes_since.get_or_insert(now);
        }
        Ok(())
    }

    /// Whether the next packet has arrived whole. It is then in `packet`, until this is called again.
    pub fn assemble(&mut self) -> Result<bool, Code> {
        self.receiver.assemble()
    }

    /// See `assemble`.
    pub fn packet(&self) -> &[u8] {
        &self.receiver.packet
    }

    /// True from when pieces must wait for room among those on their way, until most have arrived.
    pub fn is_congested(&self) -> bool {
        self.sender.is_congested
    }

    /// As acknowledgements have measured it.
    pub(crate) fn round_trip(&self) -> Duration {
        self.sender.round_trip
    }

    /// Whether the other end has everything.
    pub fn is_delivered(&self) -> bool {
        self.sender.len() == 0
    }
}
