//! Chooses what a client is sent when its view holds more than its byte budget pays for.
//!
//! Entities are ranked by distance. The nearest go in every frame, the next in every fourth, and the
//! rest in none.

use super::survey::Eye;
use crate::codec::{Marks, View};
use crate::data::Track;
use crate::limits::FAR_INTERVAL;

/// The share of the budget that frames may use. The rest is for savings, and the packet's other bytes.
const SPENT: f32 = 0.88;
/// Frames' worth of budget that can be saved up for entries.
const SAVINGS: f32 = 3.0;
/// The share that is planned for records. The rest is for entries, and for `SLACK`.
const PLANNED: f32 = 0.6;
/// How far down the ranks an entity must fall, from where it would enter a tier, to leave it.
const SLACK: f32 = 1.2;
/// A first guess at the bits of a record, and the least that one is counted as.
const FIRST_COST: f32 = 12.0;
const MIN_COST: f32 = 0.25;

/// A squared distance above a track: the order of rank, with no ties.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank(u64);

impl Rank {
    const LAST: Self = Self(u64::MAX);

    #[inline]
    pub fn new(distance: f32, track: Track) -> Self {
        Self(u64::from(distance.to_bits()) << 32 | u64::from(track))
    }

    pub fn track(self) -> Track {
        self.0 as Track
    }
}

pub(super) struct Budget {
    bits_per_frame: f32,
    /// Below zero, nothing enters.
    credit: f32,
    /// The recent bits of one record, near and far.
    costs: [f32; 2],
    /// No entity beyond this came into question last time, so a crowd need not be ranked whole.
    horizon: Rank,
    is_pressed: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Tier {
    Near,
    Far,
}

/// For each tier: how many of the ranked entities belong in it or a nearer one, and the rank from
/// which those that it holds must leave.
pub(super) struct Plan {
    pub enter: [usize; 2],
    pub leave: [Rank; 2],
}

impl Budget {
    pub fn new(bytes_per_frame: f32) -> Self {
        let bits_per_frame = 8.0 * bytes_per_frame;
        Self {
            bits_per_frame,
            credit: 0.0,
            costs: [FIRST_COST; 2],
            horizon: Rank::LAST,
            is_pressed: false,
        }
    }

    /// Begins a frame. Leaves in `ranked` the entities in view that are not `essential`, with the
    /// plan's near ones first and its far ones next. Those that are, are left in `marks`.
    pub fn plan(
        &mut self,
        eye: &Eye,
        held: [&View; 2],
        essential: &mut Vec<Track>,
        marks: &mut Marks,
        ranked: &mut Vec<Rank>,
    ) -> Plan {
        self.credit =
            (self.credit + SPENT * self.bits_per_frame).min(SAVINGS * self.bits_per_frame);
        loop {
            self.rank(eye, held, essential, marks, ranked);
            let counts = self.counts(essential.len(), ranked.len());
            let keep = counts.map(|count| (count as f32 * SLACK) as usize + 1);
            if ranked.len() <= keep[1] && self.horizon != Rank::LAST {
                self.horizon = Rank::LAST;
                continue;
            }
            let mut rest = &mut ranked[..];
            let mut cut = |count: usize| {
                if count >= rest.len() {
                    return Rank::LAST;
                }
                let (nearer, first_cut, _) = std::mem::take(&mut rest).select_nth_unstable(count);
                rest = nearer;
                *first_cut
            };
            self.horizon = cut(2 * keep[1]).min(self.horizon);
            let far_leave = cut(keep[1]);
            // The other cuts are each within the last, whichever order they fall in.
            let near_leave = if keep[0] >= counts[1] {
                let leave = cut(keep[0]);
                cut(counts[1]);
                leave
            } else {
                cut(counts[1]);
                cut(keep[0])
            };
            cut(counts[0]);
            return Plan {
                enter: counts.map(|count| count.min(ranked.len())),
                leave: [near_leave.min(far_leave), far_leave],
            };
        }
    }

    fn rank(
        &self,
        eye: &Eye,
        held: [&View; 2],
        essential: &mut Vec<Track>,
        marks: &mut Marks,
        ranked: &mut Vec<Rank>,
    ) {
        let (sheet, horizon) = (eye.sheet(), self.horizon);
        essential.clear();
        ranked.clear();
        marks.clear(sheet);
        eye.find_boundless(marks, essential);
        for &track in held.iter().flat_map(|view| view.slots()) {
            if !marks.contains(track) && sheet.is_living(track) && eye.keeps(track) {
                marks.insert(track);
                ranked.extend(Some(Rank::new(eye.distance(track), track)).filter(|&r| r < horizon));
            }
        }
        let wanted = |distance, track| Rank::new(distance, track) < horizon;
        eye.find_near(marks, wanted, |distance, track| ranked.push(Rank::new(distance, track)));
        marks.clear(sheet);
        essential.iter().for_each(|&track| marks.insert(track));
    }

    /// How many of `ranked` can be near, and how many near or far. The near get half at least.
    fn counts(&self, essential: usize, ranked: usize) -> [usize; 2] {
        let [near, far] = [self.costs[0], self.costs[1] / FAR_INTERVAL as f32];
        let bits = (PLANNED * self.bits_per_frame - essential as f32 * near).max(0.0);
        if ranked as f32 * near <= bits || far >= near {
            return [(bits / near) as usize; 2];
        }
        let with_all_seen = (bits - ranked as f32 * far) / (near - far);
        let nearest = with_all_seen.max(bits / near / 2.0);
        [nearest as usize, (nearest + (bits - nearest * near) / far).round() as usize]
    }

    /// Takes note of what a tier's records would cost on this frame, before it is planned.
    pub fn expect(&mut self, tier: Tier, bits: usize, entities: usize) {
        if entities > 0 {
            let (cost, sample) = (&mut self.costs[tier as usize], bits as f32 / entities as f32);
            let frames = [1.0, FAR_INTERVAL as f32][tier as usize];
            // A rise that cannot be paid for is believed at once.
            let is_dear =
                bits as f32 > self.credit + (1.0 + frames) * self.bits_per_frame && sample > *cost;
            *cost = (if is_dear { sample } else { *cost + 0.05 * (sample - *cost) }).max(MIN_COST);
            self.is_pressed |= is_dear;
        }
    }

    /// A debt is forgiven in the end, since essential entities can run up any amount.
    pub fn pay(&mut self, bits: usize) {
        self.credit = (self.credit - bits as f32).max(-30.0 * self.bits_per_frame);
    }

    pub fn spare_bytes(&self) -> usize {
        (self.credit / 8.0) as usize
    }

    /// Whether entities must leave the near tier on this frame, without waiting for the far one.
    pub fn take_pressure(&mut self) -> bool {
        std::mem::take(&mut self.is_pressed)
    }
}
