//! The encoder's state for every entity, and each entity's record for the present frame.

use std::collections::BTreeMap;
use std::ops::Range;

use super::coders::{Coders, Codes, Drafts};
use super::predictor::Mode;
use super::{Audience, BitWriter, bits_for, patch};
use crate::data::{LANES, Sheet, Track, block_and_lane, lanes_of};
use crate::schema::{Layout, Section};

/// A column's mode is reviewed whenever it misses, and otherwise once in this many frames.
const REVIEW_INTERVAL: usize = 16;

/// Bits, by kind and by word of its rows.
pub(crate) type Tally = BTreeMap<(usize, usize), u64>;

pub(crate) struct Chain {
    /// While someone wants to know. It makes encoding several times slower.
    pub tally: Option<Tally>,
    audience: Audience,
    frame: usize,
    /// For each block of the sheet, the coders of its columns.
    blocks: Vec<Vec<Coders>>,
    /// For each track, its blobs as they were last sent, and its record.
    blobs: Vec<Vec<Vec<u8>>>,
    pub(super) records: Vec<Record>,
    /// The bits of the records that are too long to stand in a [`Record`].
    long: BitWriter,
    spans: Vec<Range<usize>>,
    /// For the block at hand.
    codes: Vec<Codes>,
    switches: Vec<Option<Mode>>,
}

/// One entity's bits for this frame. Nearly all are a few bits, and stand here with their length, so
/// that a view reads one word an entity.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Record(u64);

impl Record {
    const MAX_BITS: u32 = 56;
    /// In place of a length: the payload is an index into the chain's spans.
    const LONG: u32 = 63;
    const IRREGULAR: u64 = 1 << 62;
    /// The track holds no entity.
    pub const GONE: Self = Self(1 << 63);

    #[inline]
    fn new(payload: u64, length: u32) -> Self {
        Self(payload | u64::from(length) << Self::MAX_BITS)
    }

    #[inline]
    fn parts(self) -> (u64, u32) {
        (self.0 & ((1 << Self::MAX_BITS) - 1), (self.0 >> Self::MAX_BITS) as u32 & Self::LONG)
    }

    /// Whether anything in it missed its code.
    #[inline]
    pub fn is_irregular(self) -> bool {
        self.0 & Self::IRREGULAR != 0
    }
}

impl Chain {
    pub fn new(audience: Audience) -> Self {
        let (blocks, blobs, records, long, spans, codes, switches) = Default::default();
        Self {
            tally: None,
            audience,
            frame: 0,
            blocks,
            blobs,
            records,
            long,
            spans,
            codes,
            switches,
        }
    }

    /// Takes note of the tracks that have begun or ended. It must be called for every frame of the
    /// sheet, though the chain may encode only some.
    pub fn follow(&mut self, sheet: &Sheet, layouts: &[Layout]) {
        for block in &sheet.blocks[self.blocks.len()..] {
            let columns = self.audience.section(&layouts[block.kind]).columns.len();
            self.blocks.push(vec![Coders::default(); columns]);
        }
        self.blobs.resize_with(sheet.ids.len(), Vec::new);
        self.records.resize(sheet.ids.len(), Record::GONE);
        for &track in &sheet.turned {
            let (number, lane) = block_and_lane(track);
            let (block, blobs) = (&sheet.blocks[number], &mut self.blobs[track as usize]);
            let (layout, words) = (&layouts[block.kind], sheet.words_of(block));
            let section = self.audience.section(layout);
            for (coders, column) in self.blocks[number].iter_mut().zip(&section.columns) {
                coders.reset(lane, words[column.word][lane]);
            }
            blobs.resize_with(section.blobs.len(), Vec::new);
            for (old, new) in blobs.iter_mut().zip(sheet.blobs(track, layout, &section.blobs)) {
                new.clone_into(old);
            }
            self.records[track as usize] = Record::GONE;
        }
    }

    /// Makes every entity's record.
    pub fn encode(&mut self, sheet: &Sheet, layouts: &[Layout]) {
        self.frame = self.frame.wrapping_add(1);
        self.long.clear();
        self.spans.clear();
        for (number, block) in sheet.blocks.iter().enumerate() {
            let layout = &layouts[block.kind];
            if block.living != 0 && !self.audience.section(layout).is_empty() {
                self.encode_block(number, sheet, layout);
            }
        }
    }

    fn encode_block(&mut self, number: usize, sheet: &Sheet, layout: &Layout) {
        let (block, section) = (&sheet.blocks[number], self.audience.section(layout));
        let (words, first) = (sheet.words_of(block), number * LANES);
        let review = self.frame.wrapping_add(number).is_multiple_of(REVIEW_INTERVAL);
        self.codes.resize(section.columns.len(), [0; LANES]);

        let (mut missed, mut drafts, mut unusual) = ([0; LANES], Drafts::default(), 0);
        let columns = self.blocks[number].iter_mut().zip(&section.columns);
        for ((coders, column), codes) in columns.zip(&mut self.codes) {
            coders.advance(column, &words[column.word], codes, &mut missed);
            coders.spell(codes, &mut drafts);
            if review {
                let switching =
                    lanes_of(coders.moving).filter(|&l| coders.better_mode(l).is_some());
                unusual = switching.fold(unusual, |mask, lane| mask | 1 << lane);
            }
        }
        let Drafts { bits, lengths } = drafts;
        for (lane, record) in self.records[first..][..LANES].iter_mut().enumerate() {
            *record = Record::new(bits[lane], lengths[lane]);
            missed[lane] |= Record::MAX_BITS.wrapping_sub(lengths[lane]) as i32;
        }
        unusual |= (0..LANES).fold(0, |mask, lane| mask | u16::from(missed[lane] < 0) << lane);
        lanes_of(!block.living).for_each(|lane| self.records[first + lane] = Record::GONE);

        let careful =
            if section.blobs.is_empty() && self.tally.is_none() { unusual } else { u16::MAX };
        for track in lanes_of(careful & block.living).map(|lane| first + lane) {
            let start = self.long.len();
            let is_irregular = self.write_record(track as Track, review, sheet, layout, section);
            let Record(record) = self.keep(start..self.long.len());
            self.records[track] = Record(record | if is_irregular { Record::IRREGULAR } else { 0 });
        }
    }

    /// Writes one record to `long`, and returns whether it is irregular.
    fn write_record(
        &mut self,
        track: Track,
        review: bool,
        sheet: &Sheet,
        layout: &Layout,
        section: &Section,
    ) -> bool {
        let (number, lane) = block_and_lane(track);
        let (coders, out) = (&mut self.blocks[number], &mut self.long);
        let old_blobs = &mut self.blobs[track as usize];
        let new_blobs = || sheet.blobs(track, layout, &section.blobs);
        let mut is_irregular =
            !section.blobs.is_empty() && !new_blobs().eq(old_blobs.iter().map(Vec::as_slice));
        // The first public column is the stamp.
        let has_jumped = self.audience == Audience::Everyone && self.codes[0][lane] != 0;
        self.switches.clear();
        for (coders, codes) in coders.iter().zip(&self.codes) {
            let mode = coders.mode(lane);
            let missed = codes[lane] > mode.limit();
            let is_due = missed || review && mode != Mode::STILL;
            let switch = match is_due {
                // An entry would give the jump away as the column's velocity, and with it where the
                // entity was hiding.
                true if missed && has_jumped => Some(Mode::STILL).filter(|&still| mode != still),
                true => coders.better_mode(lane),
                false => None,
            };
            is_irregular |= missed || switch.is_some();
            self.switches.push(switch);
        }

        let mut count = |word: usize, bits: usize| {
            if let Some(tally) = &mut self.tally {
                *tally.entry((sheet.kind(track), word)).or_default() += bits as u64;
            }
        };
        let columns = coders.iter_mut().zip(&section.columns).zip(&self.codes);
        for (((coders, column), codes), switch) in columns.zip(&self.switches) {
            let (mode, code) = (coders.mode(lane), codes[lane]);
            if switch.is_none() && code <= mode.limit() {
                let (bits, length) = mode.spell(code);
                let flag = u32::from(is_irregular);
                out.bits(u64::from(bits) << flag, length + flag);
                count(column.word, (length + flag) as usize);
                continue;
            }
            let start = out.len();
            out.flag(true);
            column.write_wide(code, out);
            out.flag(switch.is_some());
            if let &Some(mode) = switch {
                mode.write(out);
                coders.switch(lane, mode);
            }
            count(column.word, out.len() - start);
        }
        if is_irregular && !section.blobs.is_empty() {
            for ((old, new), &slot) in old_blobs.iter_mut().zip(new_blobs()).zip(&section.blobs) {
                let start = out.len();
                out.flag(old != new);
                if old != new {
                    patch::write(old, new, out);
                    new.clone_into(old);
                }
                count(layout.slots[slot].words.start, out.len() - start);
            }
        }
        is_irregular
    }

    fn keep(&mut self, span: Range<usize>) -> Record {
        if span.len() <= Record::MAX_BITS as usize {
            return Record::new(self.long.peek(span.start, span.len()), span.len() as u32);
        }
        self.spans.push(span);
        Record::new(self.spans.len() as u64 - 1, Record::LONG)
    }

    pub(super) fn length(&self, track: Track) -> usize {
        match self.records[track as usize].parts() {
            (index, Record::LONG) => self.spans[index as usize].len(),
            (_, length) => length as usize,
        }
    }

    pub(super) fn write(&self, mut records: &[Record], out: &mut BitWriter) {
        loop {
            let parts = records.iter().map(|record| record.parts());
            let short = out.extend(parts.take_while(|&(_, length)| length != Record::LONG));
            let [long, rest @ ..] = &records[short..] else { return };
            out.splice(&self.long, self.spans[long.parts().0 as usize].clone());
            records = rest;
        }
    }

    /// Writes an entity's whole state as of this frame, predictors included.
    pub(super) fn write_entry(
        &self,
        track: Track,
        sheet: &Sheet,
        layouts: &[Layout],
        out: &mut BitWriter,
    ) {
        let ((number, lane), kind) = (block_and_lane(track), sheet.kind(track));
        out.number(sheet.ids[track as usize].0, 8);
        out.bits(kind as u64, bits_for(layouts.len()));
        let section = self.audience.section(&layouts[kind]);
        for (coders, column) in self.blocks[number].iter().zip(&section.columns) {
            coders.predictor(lane).write_entry(column, out);
        }
        if !section.blobs.is_empty() {
            self.blobs[track as usize].iter().for_each(|blob| out.bytes(blob));
        }
    }
}
