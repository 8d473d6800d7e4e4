//! The room as one frame left it.

use std::ops::Range;

use crate::codec::{Audience, Mirror};
use crate::data::RowRef;
use crate::protocol::{Frame, QUIET_FRAME};
use crate::schema::Layout;
use crate::{Code, EntityId, Tick};

/// Rows in order of id, packed into two buffers.
#[derive(Clone, Default)]
pub(super) struct Snapshot {
    pub tick: Tick,
    /// Whether entities were still to enter.
    pub partial: bool,
    places: Vec<Place>,
    words: Vec<i32>,
    bytes: Vec<u8>,
}

#[derive(Clone)]
struct Place {
    id: EntityId,
    kind: usize,
    words: Range<usize>,
    bytes: Range<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Item<'a> {
    pub id: EntityId,
    pub kind: usize,
    pub row: RowRef<'a>,
}

impl Snapshot {
    pub fn clear(&mut self) {
        self.places.clear();
        self.words.clear();
        self.bytes.clear();
    }

    /// Call `sort` after the last.
    pub fn push(&mut self, Item { id, kind, row }: Item) {
        let (words, bytes) = (self.words.len(), self.bytes.len());
        self.words.extend_from_slice(row.words);
        self.bytes.extend_from_slice(row.bytes);
        let (words, bytes) = (words..self.words.len(), bytes..self.bytes.len());
        self.places.push(Place { id, kind, words, bytes });
    }

    pub fn sort(&mut self) {
        self.places.sort_by_key(|place| place.id);
    }

    pub fn iter(&self) -> impl Iterator<Item = Item<'_>> {
        self.places.iter().map(|place| self.item(place))
    }

    pub fn get(&self, id: EntityId) -> Option<Item<'_>> {
        let index = self.places.binary_search_by_key(&id, |place| place.id).ok()?;
        Some(self.item(&self.places[index]))
    }

    fn item(&self, place: &Place) -> Item<'_> {
        let (words, bytes) = (&self.words[place.words.clone()], &self.bytes[place.bytes.clone()]);
        Item { id: place.id, kind: place.kind, row: RowRef { words, bytes } }
    }
}

/// Turns a link's frames into snapshots.
pub(super) struct Decoder {
    public: Mirror,
    private: Mirror,
    /// `None` until the link has begun afresh.
    tick: Option<Tick>,
    /// What has come for the next frame.
    pub partial: bool,
    pub private_frame: Option<Vec<u8>>,
}

impl Decoder {
    pub fn new(tick: Option<Tick>) -> Self {
        let (public, private) = (Mirror::new(Audience::Everyone), Mirror::new(Audience::Owner));
        Self { public, private, tick, partial: false, private_frame: None }
    }

    pub fn decode(
        &mut self,
        frame: &Frame,
        layouts: &[Layout],
        into: &mut Snapshot,
    ) -> Result<(), Code> {
        let last = self.tick.ok_or(Code::Malformed)?;
        into.tick = last + u64::from(frame.tick.wrapping_sub(last.0 as u8));
        into.partial = std::mem::take(&mut self.partial);
        self.tick = Some(into.tick);
        self.public.apply(frame.entities, layouts)?;
        self.private.apply(self.private_frame.take().as_deref().unwrap_or(QUIET_FRAME), layouts)?;
        self.fill(layouts, into);
        let repeats = into.places.windows(2).any(|pair| pair[0].id == pair[1].id);
        if repeats || into.get(EntityId::ROOM).is_none() { Err(Code::Malformed) } else { Ok(()) }
    }

    fn fill(&self, layouts: &[Layout], into: &mut Snapshot) {
        let mut secrets: Vec<_> = self.private.slots.iter().collect();
        secrets.sort_by_key(|secret| (secret.id, secret.kind));
        into.clear();
        for entity in &self.public.slots {
            let layout = &layouts[entity.kind];
            let words = into.words.len()..into.words.len() + layout.words;
            into.words.resize(words.end, 0);
            let (row, first_byte) = (&mut into.words[words.clone()], into.bytes.len());
            self.public.scatter(entity, layout, row);
            let secret =
                secrets.binary_search_by_key(&(entity.id, entity.kind), |s| (s.id, s.kind));
            let secret = secret.ok().map(|index| secrets[index]);
            secret.inspect(|secret| self.private.scatter(secret, layout, row));

            let mut public = entity.blobs.iter();
            let mut private = secret.into_iter().flat_map(|secret| &secret.blobs);
            for slot in layout.slots.iter().filter(|slot| slot.is_blob) {
                let blob = if slot.field.is_owner_only() { private.next() } else { public.next() };
                let blob = blob.map_or(&[][..], Vec::as_slice);
                row[slot.words.start] = blob.len() as i32;
                into.bytes.extend_from_slice(blob);
            }
            let bytes = first_byte..into.bytes.len();
            into.places.push(Place { id: entity.id, kind: entity.kind, words, bytes });
        }
        into.sort();
    }
}
