//! Quantisation: the one rounding that server and clients share.

use serde::{Deserialize, Serialize};

use crate::limits::MAX_FLOAT_STEPS;

/// The precision of a float on the wire: whole steps within a range.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scale {
    pub(crate) step: f64,
    /// The ends of the range, in steps from zero.
    pub(crate) min: i32,
    pub(crate) max: i32,
}

impl Scale {
    /// The precision of each component of a rotation.
    pub(crate) const ROTATION: Self = Self::new(-1.0, 1.0, 1.0 / 8192.0);

    /// Multiples of `step`, from the one nearest `min` to the one nearest `max`.
    pub const fn new(min: f64, max: f64, step: f64) -> Self {
        const fn steps(value: f64, step: f64) -> i32 {
            nearest((value / step).clamp(i32::MIN as f64, i32::MAX as f64))
        }
        Self { step, min: steps(min, step), max: steps(max, step) }
    }

    /// As wide a range as `step` allows.
    pub(crate) const fn stepping(step: f64) -> Self {
        Self { step, min: -MAX_FLOAT_STEPS, max: MAX_FLOAT_STEPS }
    }

    /// The largest power of two that cuts the range into at least 65,536 steps.
    pub(crate) const fn spanning(min: f64, max: f64) -> Self {
        let mut step = (1u64 << 32) as f64;
        while step * 65_536.0 > max - min && step > 1e-12 {
            step /= 2.0;
        }
        Self::new(min, max, step)
    }

    /// The nearest step, and whether `value` was within the range. NaN counts as 0, out of range.
    #[inline]
    pub(crate) fn quantise(&self, value: f32) -> (i32, bool) {
        let steps = f64::from(value) / self.step;
        let (min, max) = (f64::from(self.min), f64::from(self.max));
        if steps > min - 0.5 && steps < max + 0.5 {
            (nearest(steps), true)
        } else {
            std::hint::cold_path();
            ((steps as i32).max(self.min).min(self.max), false)
        }
    }

    #[inline]
    pub(crate) fn value(&self, steps: i32) -> f32 {
        (f64::from(steps) * self.step) as f32
    }
}

/// Rounds to the nearest integer, ties to even, by one IEEE addition: at 1.5 × 2^52 a double's
/// last bit is worth 1. `f64::round` would be a library call on most targets.
#[inline]
pub(crate) const fn nearest(value: f64) -> i32 {
    (value + 6_755_399_441_055_744.0).to_bits() as i32
}
