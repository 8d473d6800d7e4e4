//! The encoder's state for one column of one block.
//!
//! Its loops have no branches and go over whole blocks, so the compiler turns them into vector
//! instructions. [`Predictor`] is the same arithmetic for a single entity.

use super::predictor::{Mode, Predictor};
use super::tuner::Tuner;
use crate::data::{LANES, Lanes, zigzag};
use crate::schema::Column;

// The parts of a lane's `state`.
const FLIP: i32 = 1;
const MOVING: i32 = 2;
const MODE_SHIFT: u32 = 2;
const LIMIT_SHIFT: u32 = 8;

pub(super) type Codes = [u32; LANES];

/// The regular records of one block, as they grow.
#[derive(Default)]
pub(super) struct Drafts {
    pub bits: [u64; LANES],
    pub lengths: [u32; LANES],
}

#[derive(Clone, Default)]
#[repr(C)]
pub(super) struct Coders {
    /// One bit for each lane whose mode is not `STILL`.
    pub moving: u16,
    /// Frames that were skipped because nothing happened. The tuners have yet to hear of them.
    skipped: u8,
    value: Lanes,
    velocity: Lanes,
    /// The flip, the mode, and the greatest code that the mode can write.
    state: Lanes,
    /// The fields of each lane's [`Tuner`].
    changes: [u16; LANES],
    lengths: [u64; LANES],
}

impl Coders {
    /// Begins a lane afresh.
    pub fn reset(&mut self, lane: usize, value: i32) {
        (self.value[lane], self.velocity[lane]) = (value, 0);
        (self.changes[lane], self.lengths[lane]) = (0, 0);
        self.switch(lane, Mode::STILL);
    }

    /// Takes effect from the next frame, as [`Predictor::switch`] does.
    pub fn switch(&mut self, lane: usize, mode: Mode) {
        let is_moving = mode != Mode::STILL;
        self.moving = self.moving & !(1 << lane) | u16::from(is_moving) << lane;
        self.state[lane] = (mode.limit() as i32) << LIMIT_SHIFT
            | i32::from(mode.0) << MODE_SHIFT
            | if is_moving { MOVING } else { 0 };
    }

    #[inline]
    pub fn mode(&self, lane: usize) -> Mode {
        Mode((self.state[lane] >> MODE_SHIFT) as u8 % Mode::COUNT as u8)
    }

    pub fn predictor(&self, lane: usize) -> Predictor {
        // An entry says no more of a column that is still, so the rest of its memory is left alone.
        if self.moving >> lane & 1 == 0 {
            return Predictor::at(self.value[lane]);
        }
        let (value, velocity) = (self.value[lane], self.velocity[lane]);
        Predictor { value, velocity, mode: self.mode(lane), flip: self.state[lane] & FLIP != 0 }
    }

    #[inline]
    pub fn better_mode(&self, lane: usize) -> Option<Mode> {
        Tuner { lengths: self.lengths[lane], changes: self.changes[lane] }
            .better_than(self.mode(lane))
    }

    /// Takes this frame's words, and gives their codes. Each lane of `missed` whose code does not
    /// fit its mode is made negative.
    #[inline]
    pub fn advance(
        &mut self,
        column: &Column,
        words: &Lanes,
        codes: &mut Codes,
        missed: &mut Lanes,
    ) {
        if self.moving == 0 && (0..LANES).fold(0, |any, at| any | words[at] ^ self.value[at]) == 0 {
            self.skipped = self.skipped.saturating_add(1);
            *codes = [0; LANES];
            return;
        }
        if self.skipped > 0 {
            self.wake();
        }
        let (mut changed, mut lengths) = ([0; LANES], [0; LANES]);
        for lane in 0..LANES {
            let state = self.state[lane];
            let (flip, is_moving) = (-(state & FLIP), state & MOVING != 0);
            let change = column.wrap(words[lane].wrapping_sub(self.value[lane]));
            let error = (change.wrapping_sub(self.velocity[lane]) ^ flip).wrapping_sub(flip);
            let moving_code = zigzag(column.wrap(error));
            let code = if is_moving { moving_code } else { zigzag(change) };
            self.velocity[lane] = change;
            self.state[lane] = state ^ moving_code as i32 & FLIP;
            codes[lane] = code;
            missed[lane] |= code as i32 | (state >> LIMIT_SHIFT).wrapping_sub(code as i32);
            (changed[lane], lengths[lane]) =
                (u16::from(change != 0), Tuner::length_of(moving_code));
        }
        self.value = *words;
        for (history, changed) in self.changes.iter_mut().zip(changed) {
            *history = *history << 1 | changed;
        }
        for (history, length) in self.lengths.iter_mut().zip(lengths) {
            *history = *history << 4 | u64::from(length);
        }
    }

    /// Adds each lane's code to its regular record. A lane that missed gets nonsense.
    #[inline]
    pub fn spell(&self, codes: &Codes, records: &mut Drafts) {
        if self.moving != 0 {
            for (lane, &code) in codes.iter().enumerate() {
                let (bits, length) = self.mode(lane).spell(code);
                records.bits[lane] |= u64::from(bits).wrapping_shl(records.lengths[lane]);
                records.lengths[lane] = records.lengths[lane].wrapping_add(length);
            }
        }
    }

    fn wake(&mut self) {
        let frames = u32::from(std::mem::take(&mut self.skipped));
        self.velocity = [0; LANES];
        self.changes = self.changes.map(|history| history.unbounded_shl(frames));
        self.lengths = self.lengths.map(|history| history.unbounded_shl(4 * frames));
    }
}
