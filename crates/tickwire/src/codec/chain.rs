//! The encoder's state for every entity, and each entity's record for the present frame.

use rustc_hash::FxHashMap;

use super::predictor::{Mode, Predictor};
use super::tuner::Tuner;
use super::{Audience, BitWriter, bits_for, patch};
use crate::data::{RowRef, zigzag};
use crate::schema::Layout;
use crate::{EntityId, PlayerId};

/// A column's mode is reviewed whenever it misses, and otherwise once in this many frames.
const REVIEW_INTERVAL: u64 = 16;

pub(crate) struct Chain {
    audience: Audience,
    frame: u64,
    /// An entity keeps its track for life. A view refers to it by its index here.
    tracks: Vec<Track>,
    pub(super) summaries: Vec<Summary>,
    pub(super) records: BitWriter,
    by_id: FxHashMap<EntityId, u32>,
    free: Vec<u32>,
    /// The track of each entity in the order of the last frame's updates, which rarely changes.
    pub(super) order: Vec<u32>,
    updated: usize,
}

#[derive(Default)]
struct Track {
    kind: usize,
    columns: Vec<Coder>,
    blobs: Vec<Vec<u8>>,
}

#[derive(Clone, Copy, Default)]
struct Coder {
    predictor: Predictor,
    tuner: Tuner,
    /// This frame's code, and the mode to switch to after it.
    code: u32,
    next_mode: Option<Mode>,
}

/// What a view needs of a track, kept apart so that splicing reads little memory.
#[derive(Clone, Copy)]
pub(super) struct Summary {
    pub id: EntityId,
    /// The frame on which it was last updated.
    frame: u64,
    pub owner: Option<PlayerId>,
    pub start: u32,
    pub bits: u32,
    pub irregular: bool,
    pub alive: bool,
}

impl Chain {
    pub fn new(audience: Audience) -> Self {
        Self {
            audience,
            frame: 0,
            tracks: Vec::new(),
            summaries: Vec::new(),
            records: BitWriter::default(),
            by_id: FxHashMap::default(),
            free: Vec::new(),
            order: Vec::new(),
            updated: 0,
        }
    }

    pub fn begin_frame(&mut self) {
        self.frame += 1;
        self.records.clear();
        self.updated = 0;
    }

    /// Gives an entity's row for this frame.
    #[inline]
    pub fn update(&mut self, id: EntityId, kind: usize, layout: &Layout, row: RowRef) {
        let is_its = |&track: &u32| {
            let summary = &self.summaries[track as usize];
            summary.alive && summary.id == id
        };
        let guess = self.order.get(self.updated).copied().filter(is_its);
        let known = guess.or_else(|| self.by_id.get(&id).copied());
        let start = self.records.len();
        let (track, irregular) = match known {
            Some(track) if self.tracks[track as usize].kind == kind => {
                (track, self.encode(track, layout, row))
            }
            _ => (self.begin_track(id, kind, layout, row), false),
        };
        let summary = Summary {
            id,
            frame: self.frame,
            owner: row.stamp().owner,
            start: start as u32,
            bits: (self.records.len() - start) as u32,
            irregular,
            alive: true,
        };
        set_or_push(&mut self.summaries, track as usize, summary);
        set_or_push(&mut self.order, self.updated, track);
        self.updated += 1;
    }

    /// Ends the tracks of entities that were not updated. They can be reused from the next frame,
    /// by when every view has dropped them.
    pub fn end_frame(&mut self) {
        self.order.truncate(self.updated);
        if self.updated + self.free.len() == self.tracks.len() {
            return;
        }
        for (track, summary) in (0..).zip(&mut self.summaries) {
            if summary.alive && summary.frame != self.frame {
                summary.alive = false;
                self.free.push(track);
                if self.by_id.get(&summary.id) == Some(&track) {
                    self.by_id.remove(&summary.id);
                }
            }
        }
    }

    pub fn track(&self, id: EntityId) -> Option<u32> {
        self.by_id.get(&id).copied()
    }

    fn begin_track(&mut self, id: EntityId, kind: usize, layout: &Layout, row: RowRef) -> u32 {
        let index = self.free.pop().unwrap_or_else(|| {
            self.tracks.push(Track::default());
            self.tracks.len() as u32 - 1
        });
        self.by_id.insert(id, index);
        let track = &mut self.tracks[index as usize];
        let columns = &self.audience.section(layout).columns;
        let coder = |word| Coder { predictor: Predictor::at(word), ..Coder::default() };
        track.kind = kind;
        track.columns.clear();
        track.columns.extend(columns.iter().map(|column| coder(row.words[column.word])));
        track.blobs.clear();
        track.blobs.extend(blobs(self.audience, layout, row).map(<[u8]>::to_vec));
        index
    }

    /// Writes a record, and returns whether it is irregular: whether anything missed its code.
    #[inline]
    fn encode(&mut self, index: u32, layout: &Layout, row: RowRef) -> bool {
        let (track, out) = (&mut self.tracks[index as usize], &mut self.records);
        let columns = &self.audience.section(layout).columns;
        let review = (self.frame + u64::from(index)).is_multiple_of(REVIEW_INTERVAL);
        let mut irregular = !track.blobs.is_empty()
            && !blobs(self.audience, layout, row).eq(track.blobs.iter().map(Vec::as_slice));

        for (coder, column) in track.columns.iter_mut().zip(columns) {
            let Coder { predictor, tuner, .. } = coder;
            let change = column.wrap(row.words[column.word].wrapping_sub(predictor.value));
            let moving_code = predictor.moving_code(column, change);
            predictor.advance(column, change, moving_code);
            tuner.observe(change, moving_code);
            let mode = predictor.mode;
            coder.code = if mode == Mode::STILL { zigzag(change) } else { moving_code };
            let missed = !mode.fits(coder.code);
            if missed || review {
                coder.next_mode = tuner.better_than(mode);
                irregular |= missed || coder.next_mode.is_some();
            }
        }
        if !irregular {
            track.columns.iter().for_each(|coder| coder.predictor.mode.write_code(coder.code, out));
            return false;
        }

        for (Coder { predictor, code, next_mode, .. }, column) in
            track.columns.iter_mut().zip(columns)
        {
            let usual = next_mode.is_none() && predictor.mode.fits(*code);
            out.flag(!usual);
            if usual {
                predictor.mode.write_code(*code, out);
                continue;
            }
            column.write_wide(*code, out);
            out.flag(next_mode.is_some());
            if let Some(mode) = next_mode.take() {
                mode.write(out);
                predictor.switch(mode);
            }
        }
        for (old, new) in track.blobs.iter_mut().zip(blobs(self.audience, layout, row)) {
            out.flag(old != new);
            if old != new {
                patch::write(old, new, out);
                new.clone_into(old);
            }
        }
        true
    }

    /// Writes an entity's whole state as of this frame, predictors included.
    pub(super) fn write_entry(&self, index: u32, layouts: &[Layout], out: &mut BitWriter) {
        let track = &self.tracks[index as usize];
        out.number(self.summaries[index as usize].id.0, 8);
        out.bits(track.kind as u64, bits_for(layouts.len()));
        let columns = &self.audience.section(&layouts[track.kind]).columns;
        for (coder, column) in track.columns.iter().zip(columns) {
            coder.predictor.write_entry(column, out);
        }
        track.blobs.iter().for_each(|blob| out.bytes(blob));
    }
}

fn blobs<'a>(
    audience: Audience,
    layout: &Layout,
    row: RowRef<'a>,
) -> impl Iterator<Item = &'a [u8]> {
    let ours = &audience.section(layout).blobs;
    let numbered = row.fields(layout).enumerate();
    numbered.filter(|(slot, _)| ours.contains(slot)).map(|(_, (_, part))| part.bytes)
}

#[inline]
fn set_or_push<T>(items: &mut Vec<T>, index: usize, item: T) {
    match items.get_mut(index) {
        Some(place) => *place = item,
        None => items.push(item),
    }
}
