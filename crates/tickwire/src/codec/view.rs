//! The entities that a client holds, in its own order, and the frames that advance them.

use super::chain::Record;
use super::{BitWriter, Chain};
use crate::data::{Sheet, Track};
use crate::schema::Layout;

/// A view must be given every frame of its chain: first `advance`, then any `admit`.
#[derive(Default)]
pub(crate) struct View {
    /// The track in each of the client's slots.
    slots: Vec<Track>,
}

/// Writes one frame after another. Views share it, so that its memory stays in the cache.
#[derive(Default)]
pub(crate) struct FrameWriter {
    bits: BitWriter,
    bytes: Vec<u8>,
    records: Vec<Record>,
    positions: Vec<u32>,
}

impl FrameWriter {
    /// The bits so far.
    pub fn len(&self) -> usize {
        self.bits.len()
    }

    pub fn finish(&mut self) -> &[u8] {
        // No more entries.
        self.bits.flag(false);
        self.bits.finish(&mut self.bytes);
        &self.bytes
    }
}

impl View {
    pub fn slots(&self) -> &[Track] {
        &self.slots
    }

    /// About the bits that this frame's records would take, if every entity stayed.
    pub fn weight(&self, chain: &Chain) -> usize {
        const NAMING_AN_IRREGULAR: usize = 6;
        let bits = |&track: &Track| {
            let is_irregular = chain.records[track as usize].is_irregular();
            chain.length(track) + NAMING_AN_IRREGULAR * usize::from(is_irregular)
        };
        self.slots.iter().map(bits).sum()
    }

    /// Begins a frame with who leaves, and the records of those who stay. `stays` is asked only of
    /// entities that are still there.
    #[inline]
    pub fn advance(
        &mut self,
        chain: &Chain,
        mut stays: impl FnMut(Track) -> bool,
        writer: &mut FrameWriter,
    ) {
        let FrameWriter { bits, records, positions, .. } = writer;
        let total = self.slots.len();
        bits.clear();
        positions.clear();
        records.resize(total, Record::GONE);
        // As slices, their lengths and addresses stay in registers.
        let (slots, records, all) =
            (&mut self.slots[..], &mut records[..total], &chain.records[..]);
        let mut kept = 0;
        for slot in 0..total {
            let track = slots[slot];
            let record = all[track as usize];
            if record != Record::GONE && stays(track) {
                (slots[kept], records[kept]) = (track, record);
                kept += 1;
            } else {
                positions.push(slot as u32);
            }
        }
        self.slots.truncate(kept);
        bits.positions(positions, total);

        // Which records are irregular is a matter of chance, so this finds them without a branch.
        positions.resize(kept + 1, 0);
        let (positions, mut irregular) = (&mut positions[..], 0);
        for (slot, record) in (0..).zip(&records[..kept]) {
            positions[irregular] = slot;
            irregular += usize::from(record.is_irregular());
        }
        bits.positions(&positions[..irregular], kept);
        chain.write(&records[..kept], bits);
    }

    /// Adds entries for `newcomers`, none of which it may hold, until they fill `budget`
    /// bytes. Returns whether any were left over.
    pub fn admit(
        &mut self,
        newcomers: impl IntoIterator<Item = Track>,
        budget: usize,
        (chain, sheet, layouts): (&Chain, &Sheet, &[Layout]),
        writer: &mut FrameWriter,
    ) -> bool {
        let (out, mut newcomers) = (&mut writer.bits, newcomers.into_iter());
        let budget_end = out.len() + 8 * budget;
        while out.len() < budget_end
            && let Some(track) = newcomers.next()
        {
            self.slots.push(track);
            out.flag(true);
            chain.write_entry(track, sheet, layouts, out);
        }
        newcomers.next().is_some()
    }
}

/// A set of tracks that is emptied in one step.
#[derive(Default)]
pub(crate) struct Marks {
    /// A track is in the set if its entry is the present round.
    rounds: Vec<u8>,
    round: u8,
}

impl Marks {
    pub fn clear(&mut self, sheet: &Sheet) {
        if self.round == u8::MAX {
            self.rounds.clear();
            self.round = 0;
        }
        self.round += 1;
        self.rounds.resize(sheet.ids.len(), 0);
    }

    /// Makes it the set of what a view holds.
    pub fn hold(&mut self, view: &View, sheet: &Sheet) {
        self.clear(sheet);
        view.slots.iter().for_each(|&track| self.insert(track));
    }

    #[inline]
    pub fn insert(&mut self, track: Track) {
        self.rounds[track as usize] = self.round;
    }

    #[inline]
    pub fn contains(&self, track: Track) -> bool {
        self.rounds[track as usize] == self.round
    }
}
