//! Puts pieces back in order, and measures loss.

use std::collections::VecDeque;

use super::{Piece, WINDOW};
use crate::Code;
use crate::protocol::Low16;

/// About how many datagrams the measure of loss covers.
const MEMORY: f32 = 500.0;
/// A longer gap is an outage, which says little about the losses to come.
const LONGEST_GAP: u64 = 16;

pub(super) struct Receiver {
    pub max_packet_bytes: usize,
    /// The number of the next piece to use, and what has arrived from there on.
    next: u64,
    waiting: VecDeque<Option<(Vec<u8>, bool)>>,
    spare: Vec<Vec<u8>>,
    pub packet: Vec<u8>,
    is_whole: bool,
    next_sequence: u64,
    /// Fading counts of datagrams.
    expected: f32,
    missing: f32,
}

impl Receiver {
    pub fn new(max_packet_bytes: usize) -> Self {
        Self {
            max_packet_bytes,
            next: 0,
            waiting: VecDeque::new(),
            spare: Vec::new(),
            packet: Vec::new(),
            is_whole: false,
            next_sequence: 0,
            expected: 0.0,
            missing: 0.0,
        }
    }

    pub fn count(&mut self, sequence: Low16) {
        let sequence = sequence.near(self.next_sequence);
        match sequence.checked_sub(self.next_sequence) {
            Some(gap) => {
                let gap = gap.min(LONGEST_GAP) as f32;
                let kept = 1.0 - (gap + 1.0) / MEMORY;
                self.expected = self.expected * kept + gap + 1.0;
                self.missing = self.missing * kept + gap;
                self.next_sequence = sequence + 1;
            }
            // It was only overtaken.
            None => self.missing = (self.missing - 1.0).max(0.0),
        }
    }

    pub fn loss(&self) -> u8 {
        (256.0 * self.missing / self.expected.max(50.0)) as u8
    }

    /// A piece that is known already, or too far ahead, is ignored.
    pub fn take(&mut self, piece: Piece) {
        let ahead = piece.number.near(self.next).checked_sub(self.next);
        let Some(index) = ahead.map(|ahead| ahead as usize).filter(|&ahead| ahead < WINDOW) else {
            return;
        };
        if self.waiting.len() <= index {
            self.waiting.resize(index + 1, None);
        }
        self.waiting[index].get_or_insert_with(|| {
            let mut bytes = self.spare.pop().unwrap_or_default();
            piece.bytes.clone_into(&mut bytes);
            (bytes, piece.ends_packet)
        });
    }

    pub fn acknowledge<'a>(&self, held: &'a mut [u8; WINDOW / 8]) -> (Low16, &'a [u8]) {
        for (index, piece) in self.waiting.iter().enumerate() {
            held[index / 8] |= u8::from(piece.is_some()) << (index % 8);
        }
        (Low16::of(self.next), &held[..self.waiting.len().div_ceil(8)])
    }

    pub fn assemble(&mut self) -> Result<bool, Code> {
        if std::mem::take(&mut self.is_whole) {
            self.packet.clear();
        }
        while !self.is_whole
            && let Some(Some((bytes, ends_packet))) =
                self.waiting.pop_front_if(|next| next.is_some())
        {
            if self.packet.len() + bytes.len() > self.max_packet_bytes {
                return Err(Code::TooLarge);
            }
            self.packet.extend_from_slice(&bytes);
            (self.next, self.is_whole) = (self.next + 1, ends_packet);
            self.spare.push(bytes);
        }
        Ok(self.is_whole)
    }
}
