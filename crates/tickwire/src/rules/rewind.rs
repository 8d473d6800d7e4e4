//! Lag compensation: entities as a player saw them.

use super::{Dynamic, Game, Room, Stage};
use crate::data::{Item, Row, RowReader, Value, smooth};
use crate::protocol::ViewTime;
use crate::{Entity, EntityId, PlayerId, Tick};

impl Stage {
    fn oldest_viewable(&self) -> Tick {
        let schema = self.blueprint.schema();
        Tick(self.facts.tick.0.saturating_sub(schema.ticks_within(schema.rewind_limit())))
    }

    /// Keeps the rows that clients are sent for this tick, and so will draw from.
    pub fn remember(&mut self, row: &mut Row) {
        let schema = self.blueprint.schema();
        if !schema.rewinds() || !schema.has_frame_on(self.facts.tick) {
            return;
        }
        let oldest = self.oldest_viewable();
        let (history, mut spare) = (&mut self.facts.history, None);
        while history.get(1).is_some_and(|second| second.tick <= oldest) {
            spare = history.pop_front();
        }
        let snapshot = history.push_back_mut(spare.unwrap_or_default());
        snapshot.clear();
        snapshot.tick = self.facts.tick;
        let tables = self.entities.tables.iter().enumerate();
        for (kind, table) in tables.filter(|(kind, _)| schema.kinds[*kind].rewinds) {
            for (index, tag) in table.tags.iter().enumerate() {
                table.write_row(index, row);
                snapshot.push(Item { id: tag.id, kind, is_far: false, row: row.as_ref() });
            }
        }
        snapshot.sort();
    }

    /// The entities of a kind that others own, each made by `read` from the row and the smooth parts
    /// that a player's client drew.
    #[track_caller]
    fn rewound<'a, T>(
        &'a self,
        player: PlayerId,
        kind: usize,
        read: impl Fn(Item, &[f32]) -> T + 'a,
    ) -> impl Iterator<Item = (EntityId, T)> + 'a {
        let (declared, layout) =
            (&self.blueprint.schema().kinds[kind], &self.blueprint.layouts()[kind]);
        assert!(
            declared.rewinds,
            "mark `{}` with #[net(rewinds)] to look at its past",
            declared.name
        );
        let claimed = self.facts.player(player).and_then(|player| player.view);
        let time = claimed
            .unwrap_or(ViewTime::at(self.facts.tick))
            .max(ViewTime::at(self.oldest_viewable()));
        let history = &self.facts.history;
        let index =
            history.partition_point(|past| ViewTime::at(past.tick) <= time).saturating_sub(1);
        let from = history.get(index);
        let mut next = from
            .zip(history.get(index + 1))
            .map(|(from, to)| (to.walk(), time.share_between(from.tick, to.tick)));
        let mut floats = vec![0.0; 2 * layout.parts.len()];
        let items = from.into_iter().flat_map(|from| from.iter()).filter(move |item| {
            let is_there = self.entities.place(item.id).is_some_and(|(now, _)| now == kind);
            item.kind == kind && is_there && self.entities.owner(item.id) != Some(player)
        });
        items.map(move |item| {
            let (parts, spare) = floats.split_at_mut(layout.parts.len());
            smooth::read(item.row, layout, parts);
            if let Some((find, share)) = &mut next
                && let Some(to) = find(item.id).filter(|to| smooth::glides(kind, item.row, to))
            {
                smooth::approach(parts, to.row, *share, layout, spare);
            }
            smooth::normalise(parts, layout);
            (item.id, read(item, parts))
        })
    }
}

impl<G: Game> Room<'_, G> {
    /// Every `T` as a player's screen showed it, when they gave their latest input or command. Call it
    /// in [`Game::input`] or [`Game::command`].
    ///
    /// It leaves out what the player owns and what has despawned since. Server-only fields are blank.
    /// What interest or a filter hid from the player is there too, where they would have seen it.
    /// Whatever a client claims, it goes back no further than
    /// [`Setup::rewind_limit`](crate::Setup::rewind_limit).
    ///
    /// # Panics
    /// If `T` is not marked `#[net(rewinds)]`.
    #[track_caller]
    pub fn as_seen_by<T: Entity>(&self, player: PlayerId) -> impl Iterator<Item = (EntityId, T)> {
        let read =
            |item: Item, parts: &[f32]| T::read_row(&mut RowReader::new(item.row, Some(parts)));
        self.stage.rewound(player, self.stage.entities.kind_of::<T>(), read)
    }
}

impl Room<'_, Dynamic> {
    /// The replicated fields of each entity of a kind, as [`Room::as_seen_by`] gives them. There are
    /// none unless the kind is [`Kind::rewinds`](crate::dynamic::Kind::rewinds).
    pub fn values_as_seen_by(
        &self,
        player: PlayerId,
        kind: &str,
    ) -> impl Iterator<Item = (EntityId, Value)> {
        let (stage, kinds) = (&*self.stage, &self.stage.blueprint.schema().kinds);
        let kind = kinds.iter().position(|known| known.name() == kind && known.rewinds);
        kind.into_iter().flat_map(move |kind| {
            stage.rewound(player, kind, move |item, parts| {
                let fields = item.row.drawn_values(&stage.blueprint.layouts()[kind], parts);
                Value::Struct(fields.map(|(field, value)| (field.name.clone(), value)).collect())
            })
        })
    }
}
