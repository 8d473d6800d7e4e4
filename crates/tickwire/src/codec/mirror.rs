//! The decoder.

use super::bits::BitReader;
use super::predictor::{Mode, Predictor};
use super::{Audience, bits_for, patch};
use crate::limits::{MAX_ENTITIES, MAX_MIRROR_BYTES};
use crate::schema::{Layout, Section};
use crate::{Code, EntityId};

/// A client's copy of the entities in its view. After an error it must be cleared.
pub(crate) struct Mirror {
    audience: Audience,
    pub slots: Vec<Mirrored>,
    positions: Vec<usize>,
}

pub(crate) struct Mirrored {
    pub id: EntityId,
    pub kind: usize,
    columns: Vec<Predictor>,
    pub blobs: Vec<Vec<u8>>,
}

impl Mirror {
    pub fn new(audience: Audience) -> Self {
        Self { audience, slots: Vec::new(), positions: Vec::new() }
    }

    pub fn apply(&mut self, frame: &[u8], layouts: &[Layout]) -> Result<(), Code> {
        let input = &mut BitReader::new(frame);

        input.positions(self.slots.len(), &mut self.positions)?;
        let (mut leaving, mut slot) = (self.positions.iter().peekable(), 0);
        self.slots.retain(|_| {
            slot += 1;
            leaving.next_if_eq(&&(slot - 1)).is_none()
        });

        input.positions(self.slots.len(), &mut self.positions)?;
        let mut irregular = self.positions.iter().peekable();
        let mut weight = 0;
        for (slot, entity) in self.slots.iter_mut().enumerate() {
            let layout = &layouts[entity.kind];
            let section = self.audience.section(layout);
            entity.read_record(section, irregular.next_if_eq(&&slot).is_some(), input)?;
            weight += entity.weight(layout);
        }

        while weight <= MAX_MIRROR_BYTES && input.flag() {
            let entity = Mirrored::read_entry(self.audience, layouts, input)?;
            weight += entity.weight(&layouts[entity.kind]);
            self.slots.push(entity);
            if self.slots.len() > MAX_ENTITIES {
                return Err(Code::TooLarge);
            }
        }
        if weight > MAX_MIRROR_BYTES { Err(Code::TooLarge) } else { input.finish() }
    }

    /// Writes an entity's columns into their places in its row.
    #[inline]
    pub fn scatter(&self, entity: &Mirrored, layout: &Layout, words: &mut [i32]) {
        for (predictor, column) in entity.columns.iter().zip(&self.audience.section(layout).columns)
        {
            words[column.word] = predictor.value;
        }
    }
}

impl Mirrored {
    fn weight(&self, layout: &Layout) -> usize {
        4 * layout.words + self.blobs.iter().map(Vec::len).sum::<usize>()
    }

    #[inline]
    fn read_record(
        &mut self,
        section: &Section,
        irregular: bool,
        input: &mut BitReader,
    ) -> Result<(), Code> {
        for (predictor, column) in self.columns.iter_mut().zip(&section.columns) {
            if irregular && input.flag() {
                predictor.decode(column, column.read_wide(input)?);
                if input.flag() {
                    predictor.switch(Mode::read(input));
                }
            } else if predictor.mode != Mode::STILL {
                predictor.decode(column, predictor.mode.read_code(input)?);
            }
        }
        for blob in &mut self.blobs {
            if irregular && input.flag() {
                *blob = patch::apply(blob, input)?;
            }
        }
        Ok(())
    }

    fn read_entry(
        audience: Audience,
        layouts: &[Layout],
        input: &mut BitReader,
    ) -> Result<Self, Code> {
        let id = EntityId::new(input.number(8)?).ok_or(Code::Malformed)?;
        let kind = input.bits(bits_for(layouts.len())) as usize;
        let layout = layouts.get(kind).filter(|_| (kind == 0) == (id == EntityId::ROOM));
        let section = audience.section(layout.ok_or(Code::Malformed)?);
        let columns = section.columns.iter().map(|column| Predictor::read_entry(column, input));
        let columns = columns.collect::<Result<_, _>>()?;
        let mut blobs = vec![Vec::new(); section.blobs.len()];
        blobs.iter_mut().try_for_each(|blob| input.bytes(blob))?;
        Ok(Self { id, kind, columns, blobs })
    }
}
