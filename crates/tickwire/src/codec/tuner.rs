//! The encoder's choice of a column's mode, from that column's last 16 frames.

use super::predictor::Mode;

/// About what it costs in bits to fall outside a mode's code, apart from the value itself.
const MISS: u16 = 14;

/// Bits by mode, for a code of each length.
static COSTS: [[u16; Mode::COUNT]; 16] = {
    let mut costs = [[0; Mode::COUNT]; 16];
    let mut length = 0;
    while length < 16 {
        let code = (3u32 << length) / 4;
        let miss = MISS + length as u16;
        costs[length][Mode::STEADY.0 as usize] = if code == 0 { 0 } else { miss };
        costs[length][Mode::TOGGLE.0 as usize] = if code <= 1 { 1 } else { miss };
        let mut k = 0;
        while k + (Mode::RICE.0 as usize) < Mode::COUNT {
            let fits = code >> k <= Mode::MAX_QUOTIENT;
            let rice = (code >> k) as u16 + 1 + k as u16;
            costs[length][k + Mode::RICE.0 as usize] = if fits { rice } else { miss };
            k += 1;
        }
        length += 1;
    }
    costs
};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tuner {
    /// Four bits a frame: the length of the code that a moving mode had to write.
    lengths: u64,
    /// One bit a frame: whether the value changed.
    changes: u16,
}

impl Tuner {
    #[inline]
    pub fn observe(&mut self, change: i32, moving_code: u32) {
        self.lengths = self.lengths << 4 | u64::from((32 - moving_code.leading_zeros()).min(15));
        self.changes = self.changes << 1 | u16::from(change != 0);
    }

    /// A mode that would have saved more than it costs to announce.
    pub fn better_than(&self, current: Mode) -> Option<Mode> {
        if current == Mode::STILL && self.changes.count_ones() < 2 {
            return None;
        }
        let mut totals = [0; Mode::COUNT];
        for frame in 0..16 {
            let costs = &COSTS[(self.lengths >> (4 * frame)) as usize & 15];
            totals.iter_mut().zip(costs).for_each(|(total, cost)| *total += cost);
        }
        totals[Mode::STILL.0 as usize] = self.changes.count_ones() as u16 * (MISS + 4);
        let (best, least) = (0..).zip(totals).min_by_key(|&(_, total)| total)?;
        (least + MISS < totals[current.0 as usize]).then_some(Mode(best))
    }
}
