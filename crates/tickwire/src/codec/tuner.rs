//! The encoder's choice of a column's mode, from that column's last 16 frames.

use super::predictor::Mode;

/// About what it costs in bits to fall outside a mode's code, apart from the value itself.
const MISS: i16 = 14;

const EACH_FRAME: u64 = 0x1111_1111_1111_1111;

/// Bits by mode, for a code of each length.
static COSTS: [[i16; Mode::COUNT]; 16] = {
    let mut costs = [[0; Mode::COUNT]; 16];
    let mut length = 0;
    while length < 16 {
        let code = (3u32 << length) / 4;
        let miss = MISS + length as i16;
        costs[length][Mode::STEADY.0 as usize] = if code == 0 { 0 } else { miss };
        costs[length][Mode::TOGGLE.0 as usize] = if code <= 1 { 1 } else { miss };
        let mut k = 0;
        while k + (Mode::RICE.0 as usize) < Mode::COUNT {
            let fits = code >> k <= Mode::MAX_QUOTIENT;
            let rice = (code >> k) as i16 + 1 + k as i16;
            costs[length][k + Mode::RICE.0 as usize] = if fits { rice } else { miss };
            k += 1;
        }
        length += 1;
    }
    costs
};

pub(super) struct Tuner {
    /// Four bits a frame: the length of the code that a moving mode had to write.
    pub lengths: u64,
    /// One bit a frame: whether the value changed.
    pub changes: u16,
}

impl Tuner {
    /// The bits of a code, up to 15. A float's exponent gives that on every vector unit, and a count
    /// of leading zeros does not.
    #[inline]
    pub fn length_of(code: u32) -> u32 {
        let code = if code >> 14 == 0 { code as i32 } else { 1 << 14 };
        (((2 * code + 1) as f32).to_bits() >> 23) - 127
    }

    /// A mode that would have saved more than it costs to announce.
    #[inline]
    pub fn better_than(&self, current: Mode) -> Option<Mode> {
        // One miss never pays for a switch, which spares most columns the reckoning.
        let twice = |frames: u64| frames & frames.wrapping_sub(1) != 0;
        let over_one = (self.lengths >> 1 | self.lengths >> 2 | self.lengths >> 3) & EACH_FRAME;
        let is_in_doubt = match current {
            Mode::STILL => twice(self.changes.into()),
            Mode::STEADY => twice(over_one | self.lengths & EACH_FRAME),
            Mode::TOGGLE => twice(over_one) || self.lengths == 0,
            _ => true,
        };
        if is_in_doubt { self.reckon(current) } else { None }
    }

    fn reckon(&self, current: Mode) -> Option<Mode> {
        let mut totals = [0; Mode::COUNT];
        totals[Mode::STILL.0 as usize] = self.changes.count_ones() as i16 * (MISS + 4);
        for frame in 0..16 {
            let costs = &COSTS[(self.lengths >> (4 * frame)) as usize & 15];
            totals.iter_mut().zip(costs).for_each(|(total, cost)| *total += cost);
        }
        let to_beat = totals[usize::from(current.0) % Mode::COUNT] - MISS;
        let pays = totals.iter().fold(false, |any, &total| any | (total < to_beat));
        let best = || (0..Mode::COUNT as u8).min_by_key(|&mode| totals[usize::from(mode)]);
        pays.then(best).flatten().map(Mode)
    }
}
