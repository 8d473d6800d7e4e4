//! The entities that a client holds, in its own order, and the frame that advances them.

use super::{BitWriter, Chain};
use crate::PlayerId;
use crate::limits::ENTRY_BYTES_PER_FRAME;
use crate::schema::Layout;

/// A view must be given every frame of its chain.
pub(crate) struct View {
    /// Entries stop once they fill this many bytes of a frame.
    entry_budget: usize,
    /// The track in each of the client's slots.
    slots: Vec<u32>,
    /// One bit a track: whether it is in a slot.
    held: Vec<u64>,
    positions: Vec<u32>,
}

impl Default for View {
    fn default() -> Self {
        Self::new(ENTRY_BYTES_PER_FRAME)
    }
}

impl View {
    pub fn new(entry_budget: usize) -> Self {
        Self { entry_budget, slots: Vec::new(), held: Vec::new(), positions: Vec::new() }
    }

    /// Whether the two can be given the same frames from here on.
    pub fn matches(&self, other: &Self) -> bool {
        self.slots == other.slots
    }

    /// Writes the frame for a view of everything. Returns whether entities are still to enter.
    pub fn write_all(&mut self, chain: &Chain, layouts: &[Layout], out: &mut BitWriter) -> bool {
        self.advance(chain, |track| chain.summaries[track as usize].alive, out);
        let missing = if self.slots.len() < chain.order.len() { &chain.order[..] } else { &[] };
        self.admit(chain, layouts, missing.iter().copied(), out)
    }

    /// Writes the frame for a newcomer. It takes entities in `leader`'s order, so once it has them
    /// all it `matches`, and can share the leader's frames.
    pub fn write_following(
        &mut self,
        leader: &Self,
        chain: &Chain,
        layouts: &[Layout],
        out: &mut BitWriter,
    ) -> bool {
        self.advance(chain, |track| chain.summaries[track as usize].alive, out);
        self.admit(chain, layouts, leader.slots[self.slots.len()..].iter().copied(), out)
    }

    /// Writes the frame for a view of what `player` owns, among `candidates`.
    pub fn write_owned(
        &mut self,
        player: PlayerId,
        candidates: impl Iterator<Item = u32>,
        chain: &Chain,
        layouts: &[Layout],
        out: &mut BitWriter,
    ) -> bool {
        let owned = |track: u32| {
            let summary = &chain.summaries[track as usize];
            summary.alive && summary.owner == Some(player)
        };
        self.advance(chain, owned, out);
        self.admit(chain, layouts, candidates, out)
    }

    /// Writes who leaves, and the records of those who stay.
    fn advance(&mut self, chain: &Chain, stays: impl Fn(u32) -> bool, out: &mut BitWriter) {
        let (total, mut slot) = (self.slots.len(), 0);
        self.positions.clear();
        self.slots.retain(|&track| {
            let stays = stays(track);
            if !stays {
                self.positions.push(slot);
                self.held[track as usize / 64] &= !(1 << (track % 64));
            }
            slot += 1;
            stays
        });
        out.positions(&self.positions, total);

        let summaries = || self.slots.iter().map(|&track| &chain.summaries[track as usize]);
        self.positions.clear();
        self.positions
            .extend((0..).zip(summaries()).filter(|(_, s)| s.irregular).map(|(slot, _)| slot));
        out.positions(&self.positions, self.slots.len());

        // Neighbouring slots mostly have neighbouring records, which are copied as one run.
        let (mut start, mut end) = (0, 0);
        for summary in summaries().filter(|summary| summary.bits > 0) {
            if summary.start != end {
                out.splice(&chain.records, start as usize, (end - start) as usize);
                start = summary.start;
            }
            end = summary.start + summary.bits;
        }
        out.splice(&chain.records, start as usize, (end - start) as usize);
    }

    /// Writes entries for the candidates not yet held. Returns whether the budget ran out first.
    fn admit(
        &mut self,
        chain: &Chain,
        layouts: &[Layout],
        candidates: impl Iterator<Item = u32>,
        out: &mut BitWriter,
    ) -> bool {
        self.held.resize(chain.summaries.len().div_ceil(64), 0);
        let budget_end = out.len() + 8 * self.entry_budget;
        let mut more = false;
        for track in candidates {
            let (held, bit) = (&mut self.held[track as usize / 64], 1 << (track % 64));
            if *held & bit != 0 {
                continue;
            }
            more = out.len() >= budget_end;
            if more {
                break;
            }
            *held |= bit;
            self.slots.push(track);
            out.flag(true);
            chain.write_entry(track, layouts, out);
        }
        out.flag(false);
        more
    }
}
