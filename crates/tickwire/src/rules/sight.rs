//! The room as a game's filter sees it.

use std::marker::PhantomData;

use glam::Vec3;

use super::{Game, Stage};
use crate::{Entity, EntityId, PlayerId};

/// One client looking at one entity, for [`Setup::visible_if`](crate::Setup::visible_if).
pub struct Sight<'a, G> {
    pub(super) stage: &'a Stage,
    player: Option<PlayerId>,
    viewpoint: Option<Vec3>,
    entity: EntityId,
    game: PhantomData<G>,
}

impl<'a, G> Sight<'a, G> {
    pub(crate) fn new(
        stage: &'a Stage,
        player: Option<PlayerId>,
        viewpoint: Option<Vec3>,
        entity: EntityId,
    ) -> Self {
        Self { stage, player, viewpoint, entity, game: PhantomData }
    }

    pub(super) fn typed<H>(&self) -> Sight<'a, H> {
        Sight::new(self.stage, self.player, self.viewpoint, self.entity)
    }

    /// The player who is looking, or `None` for a spectator.
    pub fn player(&self) -> Option<PlayerId> {
        self.player
    }

    /// The point that they see from, if they have ever had one. In a flat game its z is 0.
    pub fn viewpoint(&self) -> Option<Vec3> {
        self.viewpoint
    }

    /// The entity that they would see.
    pub fn entity(&self) -> EntityId {
        self.entity
    }

    /// Any entity's owner.
    pub fn owner(&self, entity: EntityId) -> Option<PlayerId> {
        self.stage.entities.owner(entity)
    }

    /// The entities that the player who is looking owns.
    pub fn owned_ids(&self) -> impl Iterator<Item = EntityId> {
        self.player.into_iter().flat_map(|player| self.stage.entities.owned_by(player))
    }
}

impl<G: Game> Sight<'_, G> {
    /// The room-wide state.
    pub fn game(&self) -> &G {
        self.get(EntityId::ROOM).expect("no hook holds the room-wide state between ticks")
    }

    /// An entity, if it exists and is a `T`.
    pub fn get<T: Entity>(&self, entity: EntityId) -> Option<&T> {
        self.stage.entities.get(entity)
    }

    /// Every `T`.
    #[track_caller]
    pub fn iter<T: Entity>(&self) -> impl Iterator<Item = (EntityId, &T)> {
        self.stage.entities.iter()
    }

    /// The first `T` that the player who is looking owns, such as their avatar.
    pub fn mine<T: Entity>(&self) -> Option<&T> {
        self.owned_ids().find_map(|id| self.get(id))
    }
}
