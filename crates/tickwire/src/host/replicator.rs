//! Encodes a room once a frame, and gives each client its share.

use std::collections::BTreeSet;

use crate::codec::{Audience, BitWriter, Chain, View};
use crate::data::Row;
use crate::limits::{ENTRY_BYTES_PER_FRAME, MIN_ENTRY_BYTES_PER_FRAME};
use crate::protocol::{Down, QUIET_FRAME, append};
use crate::world::Entities;
use crate::{Blueprint, PlayerId, Simulation};

pub(super) struct Replicator {
    public: Chain,
    private: Chain,
    has_secrets: bool,
    /// The view of every client that has caught up, and its frame.
    shared: View,
    shared_frame: Vec<u8>,
    shared_is_partial: bool,
    row: Row,
    bits: BitWriter,
    own_frame: Vec<u8>,
    /// The kinds and words that a warning has named. `None` stands for events.
    warned: BTreeSet<Option<(usize, usize)>>,
    pub warnings: Vec<String>,
}

/// What one client holds.
pub(super) struct Feed {
    public: Progress,
    private: View,
    entry_budget: usize,
}

enum Progress {
    Empty,
    Entering(View),
    CaughtUp,
}

impl Feed {
    pub fn new() -> Self {
        Self::with_budget(ENTRY_BYTES_PER_FRAME)
    }

    fn with_budget(entry_budget: usize) -> Self {
        Self { public: Progress::Empty, private: View::new(entry_budget), entry_budget }
    }

    /// Starts again from nothing. If the link backed up while entities entered, they will enter at
    /// half the pace, or a slow link would go round in circles.
    pub fn restart(&mut self) {
        *self = match self.public {
            Progress::Empty => return,
            Progress::Entering(_) => {
                Self::with_budget((self.entry_budget / 2).max(MIN_ENTRY_BYTES_PER_FRAME))
            }
            Progress::CaughtUp => Self::new(),
        };
    }

    pub fn is_caught_up(&self) -> bool {
        matches!(self.public, Progress::CaughtUp)
    }
}

impl Replicator {
    pub fn new() -> Self {
        Self {
            public: Chain::new(Audience::Everyone),
            private: Chain::new(Audience::Owner),
            has_secrets: false,
            shared: View::default(),
            shared_frame: Vec::new(),
            shared_is_partial: false,
            row: Row::default(),
            bits: BitWriter::default(),
            own_frame: Vec::new(),
            warned: BTreeSet::new(),
            warnings: Vec::new(),
        }
    }

    pub fn encode(&mut self, blueprint: &Blueprint, entities: &Entities) {
        let layouts = blueprint.layouts();
        self.public.begin_frame();
        self.private.begin_frame();
        for (kind, (table, layout)) in entities.tables.iter().zip(layouts).enumerate() {
            let has_secrets = !layout.private.is_empty();
            self.has_secrets |= has_secrets;
            for (index, tag) in table.tags.iter().enumerate() {
                table.write_row(index, &mut self.row);
                self.public.update(tag.id, kind, layout, self.row.as_ref());
                if has_secrets && tag.stamp.owner.is_some() {
                    self.private.update(tag.id, kind, layout, self.row.as_ref());
                }
                if let Some(word) = self.row.clamped_word {
                    self.warn_of_field(blueprint, kind, word);
                }
            }
        }
        self.public.end_frame();
        self.private.end_frame();
        self.bits.clear();
        self.shared_is_partial = self.shared.write_all(&self.public, layouts, &mut self.bits);
        self.bits.finish(&mut self.shared_frame);
    }

    /// Returns a client's frame, having added to `packet` the messages that go before it.
    pub fn frame_for(
        &mut self,
        feed: &mut Feed,
        player: PlayerId,
        sim: &Simulation,
        packet: &mut Vec<u8>,
    ) -> &[u8] {
        let layouts = sim.stage.blueprint.layouts();
        if let Progress::Empty = feed.public {
            feed.public = Progress::Entering(View::new(feed.entry_budget));
            append(packet, &Down::Fresh(sim.tick()));
        }
        let mut partial = self.shared_is_partial;
        if self.has_secrets {
            let owned = sim.stage.entities.owned_by(player).filter_map(|id| self.private.track(id));
            self.bits.clear();
            partial |=
                feed.private.write_owned(player, owned, &self.private, layouts, &mut self.bits);
            self.bits.finish(&mut self.own_frame);
            if self.own_frame != QUIET_FRAME {
                append(packet, &Down::Private(&self.own_frame));
            }
        }
        let mut frame = &self.shared_frame;
        if let Progress::Entering(view) = &mut feed.public {
            self.bits.clear();
            partial |= view.write_following(&self.shared, &self.public, layouts, &mut self.bits);
            self.bits.finish(&mut self.own_frame);
            frame = &self.own_frame;
            if view.matches(&self.shared) {
                feed.public = Progress::CaughtUp;
            }
        }
        if partial {
            append(packet, &Down::Partial);
        }
        frame
    }

    #[cold]
    fn warn_of_field(&mut self, blueprint: &Blueprint, kind: usize, word: usize) {
        let slots = &blueprint.layouts()[kind].slots;
        let Some(slot) = slots.iter().find(|slot| slot.words.contains(&word)) else { return };
        if self.warned.insert(Some((kind, slot.words.start))) {
            self.warn(&format!("{}.{}", blueprint.schema().kinds[kind].name, slot.field.name));
        }
    }

    pub fn warn_of_event(&mut self) {
        if self.warned.insert(None) {
            self.warn("a field of an event");
        }
    }

    fn warn(&mut self, place: &str) {
        self.warnings
            .push(format!("{place} left its declared range or length; clients see it clamped"));
    }
}
