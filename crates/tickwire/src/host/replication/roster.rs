//! Keeps a sheet up to date with a room's entities.

use rustc_hash::FxHashMap;

use crate::EntityId;
use crate::data::{Sheet, Track};
use crate::schema::Layout;
use crate::world::Entities;

#[derive(Default)]
pub(super) struct Roster {
    pub sheet: Sheet,
    /// For each kind, the id and the track of each row of its table. These seldom change.
    rows: Vec<Vec<(EntityId, Track)>>,
    by_id: FxHashMap<EntityId, Track>,
    /// The tracks that lost their row on this frame, to a despawn or to a change of order.
    displaced: Vec<Track>,
}

impl Roster {
    pub fn track(&self, id: EntityId) -> Option<Track> {
        self.by_id.get(&id).copied()
    }

    /// `clamped` is given the kind and word of each field that left its range.
    pub fn update(
        &mut self,
        entities: &Entities,
        layouts: &[Layout],
        mut clamped: impl FnMut(usize, usize),
    ) {
        let Self { sheet, rows, by_id, displaced } = self;
        sheet.begin_frame();
        rows.resize_with(layouts.len(), Vec::new);
        for (kind, (table, rows)) in entities.tables.iter().zip(rows).enumerate() {
            displaced
                .extend(rows.drain(table.tags.len().min(rows.len())..).map(|(_, track)| track));
            for (index, tag) in table.tags.iter().enumerate() {
                if rows.get(index).is_some_and(|(id, _)| *id == tag.id) {
                    continue;
                }
                let known = by_id.get(&tag.id).copied().filter(|&track| sheet.kind(track) == kind);
                let track =
                    known.unwrap_or_else(|| sheet.begin_track(tag.id, kind, &layouts[kind]));
                by_id.insert(tag.id, track);
                match rows.get_mut(index) {
                    Some(row) => displaced.push(std::mem::replace(row, (tag.id, track)).1),
                    None => rows.push((tag.id, track)),
                }
            }
            table.rows.write_sheet(&table.tags, rows, sheet, &mut |word| clamped(kind, word));
        }
        for track in displaced.drain(..) {
            let id = sheet.ids[track as usize];
            if entities.place(id).is_none_or(|(kind, _)| kind != sheet.kind(track)) {
                sheet.end_track(track);
                if by_id.get(&id) == Some(&track) {
                    by_id.remove(&id);
                }
            }
        }
    }
}
