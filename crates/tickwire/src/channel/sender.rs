//! The pieces that the other end may lack, and when to send each again.

use std::collections::VecDeque;
use std::time::Duration;

use super::{Header, PIECE_BYTES, Piece, WINDOW};
use crate::Code;
use crate::protocol::Low16;

/// A packet this short is repeated freely, since its datagram's headers cost about as much.
const SMALL_PACKET_BYTES: usize = 200;
/// How long a repeat waits for a new packet to ride with.
const REPEAT_DELAY: Duration = Duration::from_millis(50);
const FIRST_ROUND_TRIP: Duration = Duration::from_millis(200);
const LONGEST_TIMEOUT: Duration = Duration::from_secs(1);

pub(super) struct Sender {
    pieces: VecDeque<Kept>,
    /// The number of the first of them, and how many have been sent at all.
    first: u64,
    sent: usize,
    spare: Vec<Vec<u8>>,
    /// As the other end reports it, in 256ths.
    loss: u8,
    /// It includes the other end's wait to acknowledge.
    pub round_trip: Duration,
    /// A piece that was first sent then has arrived, so any last sent earlier is lost.
    arrived_from: Duration,
    is_lossy: bool,
    pub is_congested: bool,
}

#[derive(Default)]
struct Kept {
    bytes: Vec<u8>,
    ends_packet: bool,
    is_small: bool,
    has_arrived: bool,
    /// Whether it was last sent on a path that has since been left.
    is_stranded: bool,
    sends: u8,
    timeouts: u8,
    first_sent: Duration,
    last_sent: Duration,
}

impl Sender {
    pub fn new() -> Self {
        let (pieces, first, sent, spare, loss, arrived_from, is_congested) = Default::default();
        Self {
            pieces,
            first,
            sent,
            spare,
            loss,
            round_trip: FIRST_ROUND_TRIP,
            arrived_from,
            is_lossy: true,
            is_congested,
        }
    }

    pub fn len(&self) -> usize {
        self.pieces.len()
    }

    pub fn set_lossy(&mut self, is_lossy: bool) {
        if std::mem::replace(&mut self.is_lossy, is_lossy) != is_lossy {
            self.pieces
                .iter_mut()
                .for_each(|piece| (piece.is_stranded, piece.timeouts) = (true, 0));
        }
    }

    pub fn push(&mut self, packet: &[u8]) {
        let (is_small, mut rest) = (packet.len() <= SMALL_PACKET_BYTES, packet);
        loop {
            let (part, mut bytes);
            (part, rest) = rest.split_at(rest.len().min(PIECE_BYTES));
            bytes = self.spare.pop().unwrap_or_default();
            part.clone_into(&mut bytes);
            let ends_packet = rest.is_empty();
            self.pieces.push_back(Kept { bytes, ends_packet, is_small, ..Kept::default() });
            if ends_packet {
                self.is_congested |= self.pieces.len() > WINDOW;
                return;
            }
        }
    }

    /// How often a small piece and a large one are repeated unasked. A path that loses over a quarter
    /// is overloaded, and repeating large packets would make that worse.
    fn repeats(&self) -> (u8, u8) {
        match self.loss {
            _ if !self.is_lossy => (0, 0),
            0 => (2, 0),
            1..=4 => (4, 1),
            5..=64 => (4, 2),
            _ => (2, 0),
        }
    }

    /// The oldest go first, which keeps the copies of a piece apart by more than a burst of losses.
    pub fn each_due(&mut self, now: Duration, mut allowance: usize, mut visit: impl FnMut(Piece)) {
        let (small, large) = self.repeats();
        let in_window = self.pieces.len().min(WINDOW);
        let has_new = self.sent < in_window;
        let timeout = self.round_trip * 5 / 4 + REPEAT_DELAY;
        for (number, piece) in (self.first..).zip(self.pieces.range_mut(..in_window)) {
            if allowance == 0 {
                return;
            }
            let waited = now.saturating_sub(piece.last_sent);
            let may_repeat = piece.sends <= if piece.is_small { small } else { large };
            let patience =
                (timeout * (1 << piece.timeouts.min(4))).min(LONGEST_TIMEOUT.max(timeout));
            let is_due = std::mem::take(&mut piece.is_stranded)
                || piece.sends == 0
                || may_repeat && (has_new && !waited.is_zero() || waited >= REPEAT_DELAY)
                || piece.last_sent < self.arrived_from;
            if piece.has_arrived || !is_due && waited < patience {
                continue;
            }
            if piece.sends == 0 {
                (piece.first_sent, self.sent) = (now, self.sent + 1);
            }
            allowance = allowance.saturating_sub(piece.bytes.len());
            piece.timeouts = piece.timeouts.saturating_add(u8::from(!is_due));
            (piece.sends, piece.last_sent) = (piece.sends.saturating_add(1), now);
            visit(Piece {
                number: Low16::of(number),
                ends_packet: piece.ends_packet,
                bytes: &piece.bytes,
            });
        }
    }

    pub fn acknowledge(&mut self, header: &Header, now: Duration) -> Result<(), Code> {
        // A datagram that others have overtaken says nothing new.
        let Some(passed) = header.next.near(self.first).checked_sub(self.first) else {
            return Ok(());
        };
        let passed = passed as usize;
        if passed > self.sent {
            return Err(Code::Malformed);
        }
        self.loss = header.loss;
        let is_held =
            |at: usize| header.held.get(at / 8).is_some_and(|byte| byte >> (at % 8) & 1 == 1);
        let mut newest = None;
        let covered = self.sent.min(passed + 8 * header.held.len());
        for (index, piece) in self.pieces.range_mut(..covered).enumerate() {
            if !piece.has_arrived && index.checked_sub(passed).is_none_or(is_held) {
                (piece.has_arrived, newest) = (true, Some(piece.first_sent));
            }
        }
        if let Some(sent) = newest {
            self.round_trip = (self.round_trip * 7 + now.saturating_sub(sent)) / 8;
            self.arrived_from = self.arrived_from.max(sent);
        }
        self.spare.extend(self.pieces.drain(..passed).map(|piece| piece.bytes));
        self.is_congested &= self.pieces.len() > WINDOW / 4;
        self.spare.truncate(WINDOW / 4);
        (self.first, self.sent) = (self.first + passed as u64, self.sent - passed);
        Ok(())
    }
}
