//! One column of one entity: what both ends expect next, and how the difference is written.

use super::bits::{BitReader, BitWriter};
use crate::Code;
use crate::data::{unzigzag, zigzag};
use crate::schema::Column;

/// How a column is coded. The encoder chooses and announces it, so its way of choosing can improve
/// without a change to the format.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Mode(pub u8);

/// Every mode is a Rice code, if those below `RICE` are taken to have no quotient and no stop bit. So
/// neighbours in different modes are written without a branch.
#[derive(Clone, Copy)]
#[repr(align(8))]
struct Spelling {
    limit: u16,
    mask: u16,
    k: u8,
    stop: u8,
}

static SPELLINGS: [Spelling; Mode::COUNT] = {
    let mut spellings = [Spelling { limit: 0, mask: 0, k: 0, stop: 0 }; Mode::COUNT];
    spellings[Mode::TOGGLE.0 as usize] = Spelling { limit: 1, mask: 1, k: 1, stop: 0 };
    let mut k = 0;
    while ((k + Mode::RICE.0) as usize) < Mode::COUNT {
        let limit = (((Mode::MAX_QUOTIENT + 1) << k) - 1) as u16;
        spellings[(k + Mode::RICE.0) as usize] = Spelling { limit, mask: (1 << k) - 1, k, stop: 1 };
        k += 1;
    }
    spellings
};

impl Mode {
    /// Expects no change, and costs nothing.
    pub const STILL: Self = Self(0);
    /// Expects the same change as last time, and costs nothing.
    pub const STEADY: Self = Self(1);
    /// One bit, for a constant speed that is not a whole number of steps. At 2.4 steps a frame the
    /// changes run 2, 2, 3, 2, 3: each error is 0 or 1, against the sign of the error before.
    pub const TOGGLE: Self = Self(2);
    /// This and the modes above it are Rice codes, with parameters from 0 up.
    pub const RICE: Self = Self(3);
    pub const COUNT: usize = 16;
    const BITS: u32 = 4;
    /// The longest run of zeros in a Rice code.
    pub const MAX_QUOTIENT: u32 = 15;

    /// The greatest code that it can write.
    #[inline]
    pub fn limit(self) -> u32 {
        SPELLINGS[usize::from(self.0) % Self::COUNT].limit.into()
    }

    /// The bits of a code that is within the limit, and their number.
    #[inline]
    pub fn spell(self, code: u32) -> (u32, u32) {
        let Spelling { mask, k, stop, .. } = SPELLINGS[usize::from(self.0) % Self::COUNT];
        let (quotient, stop) = (code.wrapping_shr(k.into()), u32::from(stop));
        let tail = (code & u32::from(mask)) * (1 + stop) + stop;
        (tail.wrapping_shl(quotient), quotient.wrapping_add(u32::from(k) + stop))
    }

    #[inline]
    pub fn read_code(self, input: &mut BitReader) -> Result<u32, Code> {
        Ok(match self {
            Self::STILL | Self::STEADY => 0,
            Self::TOGGLE => input.bits(1) as u32,
            Self(rice) => {
                let k = u32::from(rice - Self::RICE.0);
                input.zeros(Self::MAX_QUOTIENT)? << k | input.bits(k) as u32
            }
        })
    }

    pub fn write(self, out: &mut BitWriter) {
        out.bits(self.0.into(), Self::BITS);
    }

    pub fn read(input: &mut BitReader) -> Self {
        Self(input.bits(Self::BITS) as u8)
    }
}

/// A column's arithmetic wraps at its width, so an angle or a counter passes its end in one step.
impl Column {
    #[inline]
    pub(super) fn wrap(&self, difference: i32) -> i32 {
        difference << (32 - self.bits) >> (32 - self.bits)
    }

    #[inline]
    fn offset(&self, value: i32) -> u32 {
        value.wrapping_sub(self.min) as u32 & u32::MAX >> (32 - self.bits)
    }

    /// Any code: its length in bits, then its bits below the leading one.
    pub(super) fn write_wide(&self, code: u32, out: &mut BitWriter) {
        let length = 32 - code.leading_zeros();
        out.bits(length.into(), self.bits.ilog2() + 1);
        if length > 0 {
            out.bits(u64::from(code) ^ 1 << (length - 1), length - 1);
        }
    }

    pub(super) fn read_wide(&self, input: &mut BitReader) -> Result<u32, Code> {
        match input.bits(self.bits.ilog2() + 1) as u32 {
            0 => Ok(0),
            length if length <= self.bits => Ok(1 << (length - 1) | input.bits(length - 1) as u32),
            _ => Err(Code::Malformed),
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Predictor {
    pub value: i32,
    /// The last change.
    pub velocity: i32,
    pub mode: Mode,
    /// Whether errors are negated, which makes the likelier sign the cheaper one.
    pub flip: bool,
}

impl Predictor {
    pub fn at(value: i32) -> Self {
        Self { value, ..Self::default() }
    }

    /// Applies a code that is written as the mode says.
    #[inline]
    pub fn read_usual(&mut self, column: &Column, input: &mut BitReader) -> Result<(), Code> {
        if self.mode != Mode::STILL {
            self.decode(column, self.mode.read_code(input)?);
        }
        Ok(())
    }

    #[inline]
    pub fn decode(&mut self, column: &Column, code: u32) {
        let error = unzigzag(code);
        let change = match self.mode {
            Mode::STILL => error,
            _ if self.flip => self.velocity.wrapping_sub(error),
            _ => self.velocity.wrapping_add(error),
        };
        self.value = column.min.wrapping_add(column.offset(self.value.wrapping_add(change)) as i32);
        self.velocity = column.wrap(change);
        self.flip ^= code & 1 == 1;
    }

    /// Takes effect from the next frame. While a column is still, the two ends may disagree on its
    /// velocity and flip. The record that switches it has just set the first, and this sets the other.
    pub fn switch(&mut self, mode: Mode) {
        (self.mode, self.flip) = (mode, false);
    }

    pub fn write_entry(&self, column: &Column, out: &mut BitWriter) {
        out.bits(column.offset(self.value).into(), column.bits);
        out.flag(self.mode != Mode::STILL);
        if self.mode != Mode::STILL {
            self.mode.write(out);
            out.flag(self.flip);
            column.write_wide(zigzag(self.velocity), out);
        }
    }

    pub fn read_entry(column: &Column, input: &mut BitReader) -> Result<Self, Code> {
        let mut predictor = Self::at(column.min.wrapping_add(input.bits(column.bits) as i32));
        if input.flag() {
            predictor.mode = Mode::read(input);
            predictor.flip = input.flag();
            predictor.velocity = unzigzag(column.read_wide(input)?);
        }
        Ok(predictor)
    }
}
