//! A room's replicated state as integer columns, in blocks that suit vector instructions.

use std::collections::VecDeque;
use std::ops::Range;

use super::{ByteSink, Precision, RowSink, Sink, Stamp};
use crate::EntityId;
use crate::limits::FAR_INTERVAL;
use crate::schema::Layout;

pub(crate) const LANES: usize = 16;
/// One word of each entity of a block.
pub(crate) type Lanes = [i32; LANES];

/// An entity's place in a sheet, which it keeps for life: its block times [`LANES`], plus its lane.
pub(crate) type Track = u32;

#[inline]
pub(crate) fn block_and_lane(track: Track) -> (usize, usize) {
    (track as usize / LANES, track as usize % LANES)
}

#[derive(Default)]
pub(crate) struct Sheet {
    pub blocks: Vec<Block>,
    words: Vec<Lanes>,
    /// For each track, its entity and the bytes of its fields that vary in length.
    pub ids: Vec<EntityId>,
    bytes: Vec<Vec<u8>>,
    pub frame: u64,
    pub living: usize,
    /// The tracks that have begun or ended on this frame.
    pub turned: Vec<Track>,
    /// Ended tracks with their frames, until even the slowest view has dropped them.
    resting: VecDeque<(u64, Track)>,
    /// For each kind.
    free: Vec<Vec<Track>>,
}

/// Entities of one kind.
pub(crate) struct Block {
    pub kind: usize,
    /// One bit for each lane that holds an entity.
    pub living: u16,
    words: Range<usize>,
}

impl Sheet {
    pub fn begin_frame(&mut self) {
        self.frame += 1;
        self.turned.clear();
        let frame = self.frame;
        while let Some((_, track)) =
            self.resting.pop_front_if(|(at, _)| *at + FAR_INTERVAL <= frame)
        {
            let kind = self.kind(track);
            self.free[kind].push(track);
        }
    }

    pub fn begin_track(&mut self, id: EntityId, kind: usize, layout: &Layout) -> Track {
        if self.free.len() <= kind {
            self.free.resize_with(kind + 1, Vec::new);
        }
        let track = self.free[kind].pop().unwrap_or_else(|| self.add_block(kind, layout));
        let (block, lane) = block_and_lane(track);
        self.blocks[block].living |= 1 << lane;
        self.ids[track as usize] = id;
        self.living += 1;
        self.turned.push(track);
        track
    }

    /// Returns its first track, and leaves the others free.
    fn add_block(&mut self, kind: usize, layout: &Layout) -> Track {
        let (first, end) = (self.ids.len(), self.ids.len() + LANES);
        let words = self.words.len()..self.words.len() + layout.words;
        self.words.resize(words.end, [0; LANES]);
        self.blocks.push(Block { kind, living: 0, words });
        self.ids.resize(end, EntityId::ROOM);
        self.bytes.resize_with(end, Vec::new);
        self.free[kind].extend((first as Track + 1..end as Track).rev());
        first as Track
    }

    pub fn end_track(&mut self, track: Track) {
        let (block, lane) = block_and_lane(track);
        self.blocks[block].living &= !(1 << lane);
        self.living -= 1;
        self.turned.push(track);
        self.resting.push_back((self.frame, track));
    }

    /// Every track that holds an entity. The room-wide state is the first.
    pub fn tracks(&self) -> impl Iterator<Item = Track> {
        (0..).zip(&self.blocks).flat_map(|(number, block): (Track, _)| {
            lanes_of(block.living).map(move |lane| number * LANES as Track + lane as Track)
        })
    }

    pub fn kind(&self, track: Track) -> usize {
        self.blocks[block_and_lane(track).0].kind
    }

    pub fn is_living(&self, track: Track) -> bool {
        let (block, lane) = block_and_lane(track);
        self.blocks[block].living >> lane & 1 == 1
    }

    pub fn stamp(&self, track: Track) -> Stamp {
        let (block, lane) = block_and_lane(track);
        Stamp::from_word(self.words_of(&self.blocks[block])[0][lane])
    }

    #[inline]
    pub fn words_of(&self, block: &Block) -> &[Lanes] {
        &self.words[block.words.clone()]
    }

    /// The bytes of those fields of a track that are among `slots`.
    pub fn blobs(
        &self,
        track: Track,
        layout: &Layout,
        slots: &[usize],
    ) -> impl Iterator<Item = &[u8]> {
        let (block, lane) = block_and_lane(track);
        let (words, mut rest) =
            (self.words_of(&self.blocks[block]), &self.bytes[track as usize][..]);
        let blobs = layout.slots.iter().enumerate().filter(|(_, slot)| slot.is_blob);
        blobs.filter_map(move |(index, slot)| {
            let blob;
            (blob, rest) = rest.split_at(words[slot.words.start][lane] as usize);
            slots.contains(&index).then_some(blob)
        })
    }

    /// Begins to write a track's row.
    #[inline]
    pub fn cells(&mut self, track: Track, stamp: Stamp) -> Cells<'_> {
        let (block, lane) = block_and_lane(track);
        let words = &mut self.words[self.blocks[block].words.clone()];
        words[0][lane] = stamp.to_word();
        let bytes = &mut self.bytes[track as usize];
        Cells { words, lane, next: 1, bytes, written: 0, clamped_word: None }
    }
}

/// The lanes whose bits are set.
#[inline]
pub(crate) fn lanes_of(mut mask: u16) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = mask.trailing_zeros() as usize;
        mask &= mask.checked_sub(1)?;
        Some(lane % LANES)
    })
}

/// Writes one entity's fields straight into its lane.
pub(crate) struct Cells<'a> {
    words: &'a mut [Lanes],
    lane: usize,
    next: usize,
    bytes: &'a mut Vec<u8>,
    written: usize,
    /// A word of the first field that did not fit its declared range or length.
    pub clamped_word: Option<usize>,
}

impl Sink for Cells<'_> {
    #[inline]
    fn precision(&self) -> Precision {
        Precision::Wire
    }

    #[inline]
    fn word(&mut self, word: i32) {
        self.words[self.next][self.lane] = word;
        self.next += 1;
    }

    fn raw_text(&mut self, _: &str) {
        unreachable!("text goes into a blob");
    }

    #[inline]
    fn clamped(&mut self) {
        std::hint::cold_path();
        self.clamped_word.get_or_insert(self.next);
    }
}

impl RowSink for Cells<'_> {
    #[inline]
    fn blob(&mut self, write: impl FnOnce(&mut ByteSink)) {
        self.bytes.truncate(self.written);
        let mut sink = ByteSink::new(self.bytes, Precision::Wire);
        write(&mut sink);
        if sink.clamped {
            self.clamped();
        }
        let start = std::mem::replace(&mut self.written, self.bytes.len());
        self.word((self.written - start) as i32);
    }
}
