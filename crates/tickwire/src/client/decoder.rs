//! Turns a link's frames into snapshots.

use crate::codec::{Audience, Mirror};
use crate::data::{Item, Row, Snapshot};
use crate::protocol::{Frame, QUIET_FRAME};
use crate::schema::Layout;
use crate::{Code, EntityId, Tick};

/// The room as one frame left it.
#[derive(Default)]
pub(super) struct Decoded {
    pub rows: Snapshot,
    /// Whether entities were still to enter.
    pub partial: bool,
    /// Whether that has been so since the link began afresh. An entity that is missing has then not
    /// gone.
    pub refilling: bool,
    /// Frames since the far tier's last.
    pub far_age: u8,
}

pub(super) struct Decoder {
    public: Mirror,
    far: Mirror,
    private: Mirror,
    /// `None` until the link has begun afresh.
    tick: Option<Tick>,
    refilling: bool,
    far_age: u8,
    /// What has come for the next frame.
    pub partial: bool,
    has_private: bool,
    row: Row,
    /// The slots of `private`, in order of id.
    secrets: Vec<usize>,
}

impl Decoder {
    pub fn new(tick: Option<Tick>) -> Self {
        Self {
            public: Mirror::new(Audience::Everyone),
            far: Mirror::new(Audience::Everyone),
            private: Mirror::new(Audience::Owner),
            tick,
            refilling: true,
            far_age: 0,
            partial: false,
            has_private: false,
            row: Row::default(),
            secrets: Vec::new(),
        }
    }

    /// About the bytes that a frame has it go through.
    pub fn effort(&self) -> usize {
        self.public.effort + self.far.effort + self.private.effort
    }

    pub fn take_private(&mut self, frame: &[u8], layouts: &[Layout]) -> Result<(), Code> {
        self.has_private = true;
        self.private.apply(frame, layouts)
    }

    pub fn take_far(&mut self, frame: &[u8], layouts: &[Layout]) -> Result<(), Code> {
        self.far_age = 0;
        self.far.apply(frame, layouts)
    }

    pub fn decode(
        &mut self,
        frame: &Frame,
        layouts: &[Layout],
        into: &mut Decoded,
    ) -> Result<(), Code> {
        let last = self.tick.ok_or(Code::Malformed)?;
        into.rows.tick = last + u64::from(frame.tick.wrapping_sub(last.0 as u8));
        self.tick = Some(into.rows.tick);
        into.partial = std::mem::take(&mut self.partial);
        self.refilling &= into.partial;
        (into.refilling, into.far_age) = (self.refilling, self.far_age);
        self.far_age = self.far_age.saturating_add(1);
        self.public.apply(frame.entities, layouts)?;
        if !std::mem::take(&mut self.has_private) {
            self.private.apply(QUIET_FRAME, layouts)?;
        }
        self.fill(layouts, &mut into.rows);
        let is_sound = into.rows.sort() && into.rows.get(EntityId::ROOM).is_some();
        if is_sound { Ok(()) } else { Err(Code::Malformed) }
    }

    fn fill(&mut self, layouts: &[Layout], into: &mut Snapshot) {
        let Self { public, far, private, row, secrets, .. } = self;
        let key = |&slot: &usize| (private.slots[slot].id, private.slots[slot].kind);
        secrets.clear();
        secrets.extend(0..private.slots.len());
        secrets.sort_unstable_by_key(key);
        into.clear();
        for (mirror, is_far) in [(&*public, false), (&*far, true)] {
            for entity in &mirror.slots {
                let (id, kind, layout) = (entity.id, entity.kind, &layouts[entity.kind]);
                row.words.resize(layout.words, 0);
                row.bytes.clear();
                mirror.scatter(entity, layout, &mut row.words);
                let mut secret = None;
                if !layout.private.is_empty() {
                    layout.private.columns.iter().for_each(|column| row.words[column.word] = 0);
                    let found = secrets.binary_search_by_key(&(id, kind), key);
                    secret = found.ok().map(|index| &private.slots[secrets[index]]);
                    secret.inspect(|secret| private.scatter(secret, layout, &mut row.words));
                }
                if layout.public.blobs.len() + layout.private.blobs.len() > 0 {
                    let mut open = entity.blobs.iter();
                    let mut hidden = secret.into_iter().flat_map(|secret| &secret.blobs);
                    for slot in layout.slots.iter().filter(|slot| slot.is_blob) {
                        let blob =
                            if slot.field.is_owner_only() { hidden.next() } else { open.next() };
                        let blob = blob.map_or(&[][..], |blob| &blob.bytes);
                        row.words[slot.words.start] = blob.len() as i32;
                        row.bytes.extend_from_slice(blob);
                    }
                }
                into.push(Item { id, kind, is_far, row: row.as_ref() });
            }
        }
    }
}
