//! The decoder.

use super::bits::BitReader;
use super::predictor::{Mode, Predictor};
use super::{Audience, bits_for, patch};
use crate::limits::{MAX_ENTITIES, MAX_MIRROR_BYTES};
use crate::schema::{Column, Layout, Slot};
use crate::{Code, EntityId};

/// A client's copy of the entities in its view. After an error it must be cleared.
pub(crate) struct Mirror {
    audience: Audience,
    pub slots: Vec<Mirrored>,
    /// Every slot's, one slot after another.
    columns: Vec<Predictor>,
    positions: Vec<usize>,
    /// About the bytes that the last frame had it go through.
    pub effort: usize,
}

pub(crate) struct Mirrored {
    pub id: EntityId,
    pub kind: usize,
    first_column: usize,
    pub blobs: Box<[Blob]>,
}

pub(crate) struct Blob {
    pub bytes: Vec<u8>,
    weight: usize,
}

impl Blob {
    /// Takes its weight from what the mirror has to `spare`.
    fn new(bytes: Vec<u8>, slot: &Slot, spare: &mut usize) -> Result<Self, Code> {
        let weight = slot.field.ty.weigh(&bytes, *spare);
        take(spare, weight)?;
        Ok(Self { bytes, weight })
    }
}

fn take(spare: &mut usize, weight: usize) -> Result<(), Code> {
    *spare = spare.checked_sub(weight).ok_or(Code::TooLarge)?;
    Ok(())
}

impl Mirror {
    pub fn new(audience: Audience) -> Self {
        Self { audience, slots: Vec::new(), columns: Vec::new(), positions: Vec::new(), effort: 0 }
    }

    pub fn apply(&mut self, frame: &[u8], layouts: &[Layout]) -> Result<(), Code> {
        let input = &mut BitReader::new(frame);
        input.positions(self.slots.len(), &mut self.positions)?;
        if !self.positions.is_empty() {
            self.remove_leavers(layouts);
        }

        input.positions(self.slots.len(), &mut self.positions)?;
        let mut irregular = self.positions.iter().peekable();
        let mut spare = MAX_MIRROR_BYTES;
        for (slot, entity) in self.slots.iter_mut().enumerate() {
            let layout = &layouts[entity.kind];
            let section = self.audience.section(layout);
            let predictors = self.columns[entity.first_column..].iter_mut().zip(&section.columns);
            if irregular.next_if_eq(&&slot).is_some() {
                read_irregular(predictors, input)?;
                for (blob, &slot) in entity.blobs.iter_mut().zip(&section.blobs) {
                    if input.flag() {
                        let bytes = patch::apply(&blob.bytes, input)?;
                        *blob = Blob::new(bytes, &layout.slots[slot], &mut spare)?;
                    } else {
                        take(&mut spare, blob.weight)?;
                    }
                }
            } else {
                for (predictor, column) in predictors {
                    predictor.read_usual(column, input)?;
                }
                entity.blobs.iter().try_for_each(|blob| take(&mut spare, blob.weight))?;
            }
            take(&mut spare, layout.weight)?;
        }

        while input.flag() {
            self.read_entry(layouts, input, &mut spare)?;
            if self.slots.len() > MAX_ENTITIES {
                return Err(Code::TooLarge);
            }
        }
        self.effort = MAX_MIRROR_BYTES - spare + self.slots.len() * size_of::<Mirrored>();
        input.finish()
    }

    fn remove_leavers(&mut self, layouts: &[Layout]) {
        let (mut leaving, mut slot, mut end) = (self.positions.iter().peekable(), 0, 0);
        self.slots.retain_mut(|entity| {
            slot += 1;
            let stays = leaving.next_if_eq(&&(slot - 1)).is_none();
            if stays {
                let width = self.audience.section(&layouts[entity.kind]).columns.len();
                let first = std::mem::replace(&mut entity.first_column, end);
                self.columns.copy_within(first..first + width, end);
                end += width;
            }
            stays
        });
        self.columns.truncate(end);
    }

    fn read_entry(
        &mut self,
        layouts: &[Layout],
        input: &mut BitReader,
        spare: &mut usize,
    ) -> Result<(), Code> {
        let id = EntityId::new(input.number(8)?).ok_or(Code::Malformed)?;
        let kind = input.bits(bits_for(layouts.len())) as usize;
        let layout = layouts.get(kind).filter(|_| (kind == 0) == (id == EntityId::ROOM));
        let layout = layout.ok_or(Code::Malformed)?;
        let (section, first_column) = (self.audience.section(layout), self.columns.len());
        for column in &section.columns {
            self.columns.push(Predictor::read_entry(column, input)?);
        }
        let read_blob = |&slot: &usize| {
            let mut bytes = Vec::new();
            input.bytes(&mut bytes)?;
            Blob::new(bytes, &layout.slots[slot], spare)
        };
        let blobs = section.blobs.iter().map(read_blob).collect::<Result<_, _>>()?;
        self.slots.push(Mirrored { id, kind, first_column, blobs });
        take(spare, layout.weight)
    }

    /// Writes an entity's columns into their places in its row.
    #[inline]
    pub fn scatter(&self, entity: &Mirrored, layout: &Layout, words: &mut [i32]) {
        let columns = &self.audience.section(layout).columns;
        for (predictor, column) in self.columns[entity.first_column..].iter().zip(columns) {
            words[column.word] = predictor.value;
        }
    }
}

fn read_irregular<'a>(
    predictors: impl Iterator<Item = (&'a mut Predictor, &'a Column)>,
    input: &mut BitReader,
) -> Result<(), Code> {
    for (predictor, column) in predictors {
        if input.flag() {
            predictor.decode(column, column.read_wide(input)?);
            if input.flag() {
                predictor.switch(Mode::read(input));
            }
        } else {
            predictor.read_usual(column, input)?;
        }
    }
    Ok(())
}
