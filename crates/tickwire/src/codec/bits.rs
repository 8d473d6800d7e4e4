//! Streams of bits, least significant first.

use std::ops::Range;

use crate::Code;

#[derive(Clone, Debug, Default)]
pub(super) struct BitWriter {
    words: Vec<u64>,
    /// The bits that do not yet fill a word.
    pending: u64,
    pending_bits: u32,
}

impl BitWriter {
    pub fn clear(&mut self) {
        self.words.clear();
        (self.pending, self.pending_bits) = (0, 0);
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.words.len() * 64 + self.pending_bits as usize
    }

    /// Writes `count` bits, at most 63. `value` has no others set.
    #[inline]
    pub fn bits(&mut self, value: u64, count: u32) {
        self.extend([(value, count)]);
    }

    /// [`Self::bits`] for each, with the pending word in a register. Returns how many there were.
    #[inline]
    pub fn extend(&mut self, pieces: impl IntoIterator<Item = (u64, u32)>) -> usize {
        let (mut pending, mut filled, mut written) = (self.pending, self.pending_bits, 0);
        for (value, count) in pieces {
            debug_assert!(count < 64 && value >> count == 0);
            pending |= value << filled;
            filled += count;
            if filled >= 64 {
                self.words.push(pending);
                filled -= 64;
                pending = value >> (count - filled);
            }
            written += 1;
        }
        (self.pending, self.pending_bits) = (pending, filled);
        written
    }

    #[inline]
    pub fn flag(&mut self, set: bool) {
        self.bits(set.into(), 1);
    }

    /// The exp-Golomb code of order `k`, for a number below 2^62.
    #[inline]
    pub fn number(&mut self, value: u64, k: u32) {
        let shifted = value + (1 << k);
        let tail = shifted.ilog2();
        self.bits(1 << (tail - k), tail - k + 1);
        self.bits(shifted ^ 1 << tail, tail);
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.number(bytes.len() as u64, 2);
        bytes.iter().for_each(|&byte| self.bits(byte.into(), 8));
    }

    /// Increasing positions in a list of `total`: their count, then the gap before each.
    pub fn positions(&mut self, positions: &[u32], total: usize) {
        self.number(positions.len() as u64, 0);
        let (k, mut next) = (gap_order(positions.len(), total), 0);
        for &position in positions {
            self.number(u64::from(position - next), k);
            next = position + 1;
        }
    }

    /// Up to 63 of the bits that have been written.
    #[inline]
    pub fn peek(&self, start: usize, count: usize) -> u64 {
        let word = |index: usize| self.words.get(index).copied().unwrap_or(self.pending);
        let pair = u128::from(word(start / 64)) | u128::from(word(start / 64 + 1)) << 64;
        (pair >> (start % 64)) as u64 & ((1 << count) - 1)
    }

    /// Copies these of `source`'s bits.
    pub fn splice(&mut self, source: &Self, span: Range<usize>) {
        for start in span.clone().step_by(56) {
            let count = (span.end - start).min(56);
            self.bits(source.peek(start, count), count as u32);
        }
    }

    /// Replaces `bytes` with the stream, padded with zeros to a whole byte.
    pub fn finish(&self, bytes: &mut Vec<u8>) {
        bytes.clear();
        bytes.extend(self.words.iter().flat_map(|word| word.to_le_bytes()));
        bytes.extend(&self.pending.to_le_bytes()[..self.pending_bits.div_ceil(8) as usize]);
    }
}

/// The order that suits the mean gap.
fn gap_order(count: usize, total: usize) -> u32 {
    (total / (2 * count + 1)).max(1).ilog2()
}

/// Gives zeros past its end, and remembers that it did.
pub(super) struct BitReader<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> BitReader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    /// At least the next 57 bits.
    #[inline]
    fn peek(&self) -> u64 {
        let rest = self.bytes.get(self.position / 8..).unwrap_or_default();
        let word = rest.first_chunk().copied().unwrap_or_else(|| {
            let mut padded = [0; 8];
            padded[..rest.len()].copy_from_slice(rest);
            padded
        });
        u64::from_le_bytes(word) >> (self.position % 8)
    }

    /// Reads `count` bits, at most 57.
    #[inline]
    pub fn bits(&mut self, count: u32) -> u64 {
        let value = self.peek() & ((1 << count) - 1);
        self.position += count as usize;
        value
    }

    #[inline]
    pub fn flag(&mut self) -> bool {
        self.bits(1) == 1
    }

    /// Reads zeros up to a one, and returns how many. No more than `max` are allowed.
    #[inline]
    pub fn zeros(&mut self, max: u32) -> Result<u32, Code> {
        let zeros = self.peek().trailing_zeros();
        self.position += zeros as usize + 1;
        if zeros <= max { Ok(zeros) } else { Err(Code::Malformed) }
    }

    pub fn number(&mut self, k: u32) -> Result<u64, Code> {
        let tail = self.zeros(54 - k)? + k;
        Ok((1 << tail | self.bits(tail)) - (1 << k))
    }

    /// A number that is at most `max`.
    pub fn count(&mut self, k: u32, max: usize) -> Result<usize, Code> {
        usize::try_from(self.number(k)?).ok().filter(|&count| count <= max).ok_or(Code::Malformed)
    }

    pub fn bytes(&mut self, bytes: &mut Vec<u8>) -> Result<(), Code> {
        let length = self.count(2, self.bytes.len().saturating_sub(self.position / 8))?;
        bytes.extend((0..length).map(|_| self.bits(8) as u8));
        Ok(())
    }

    pub fn positions(&mut self, total: usize, positions: &mut Vec<usize>) -> Result<(), Code> {
        positions.clear();
        let count = self.count(0, total)?;
        let (k, mut next) = (gap_order(count, total), 0);
        for _ in 0..count {
            let room = total.checked_sub(next + 1).ok_or(Code::Malformed)?;
            next += self.count(k, room)? + 1;
            positions.push(next - 1);
        }
        Ok(())
    }

    /// Whether the stream ended in its last byte.
    pub fn finish(&self) -> Result<(), Code> {
        if self.position.div_ceil(8) == self.bytes.len() { Ok(()) } else { Err(Code::Malformed) }
    }
}
