//! The room as `control` sees it, which is all that a predicting client has too.

use super::{Control, Game, Rules};
use crate::data::{Payload, Precision};
use crate::schema::Schema;
use crate::world::Entities;
use crate::{Entity, EntityId, PlayerId, Tick};

/// One input of one player.
pub(crate) struct Turn {
    pub(super) player: Option<PlayerId>,
    tick: Tick,
    /// The input's number, unless the server made the input up.
    number: Option<u64>,
    spawned: u32,
}

impl Turn {
    pub fn new(player: Option<PlayerId>, tick: Tick, number: Option<u64>) -> Self {
        Self { player, tick, number, spawned: 0 }
    }

    pub(super) fn next_predicted_id(&mut self) -> Option<EntityId> {
        self.spawned += 1;
        Some(EntityId::predicted(self.player?, self.number?, (self.spawned - 1).try_into().ok()?))
    }

    /// Steps everything that the player controls. The server and prediction both come through here,
    /// which is why they agree.
    pub fn play(
        mut self,
        rules: &mut dyn Rules,
        schema: &Schema,
        entities: &mut Entities,
        input: &[u8],
        spare_ids: &mut Vec<EntityId>,
    ) {
        let Some(player) = self.player else { return };
        let input = Payload::new(&schema.input, input, Precision::Wire);
        let controlled = |id: &EntityId| {
            entities.place(*id).is_some_and(|(kind, _)| schema.kinds[kind].controlled)
        };
        spare_ids.extend(entities.owned_by(player).filter(controlled));
        for id in spare_ids.drain(..) {
            entities.round_to_wire(id);
            rules.control(&mut Step::new(schema, entities, &mut self, id), input);
            entities.round_to_wire(id);
        }
    }
}

/// What `control` may see and do besides changing its own entity.
///
/// A predicting client sees the other entities as its latest frame has them. For something that
/// must match the server exactly while it moves, such as a platform, compute it from [`tick`].
///
/// [`tick`]: Self::tick
pub struct Step<'a, G> {
    pub(super) schema: &'a Schema,
    pub(super) entities: &'a mut Entities,
    pub(super) turn: &'a mut Turn,
    pub(super) entity: EntityId,
    /// The room-wide state, when a hook that holds it drives an entity.
    pub(super) lent_game: Option<&'a G>,
}

impl<'a, G> Step<'a, G> {
    pub(crate) fn new(
        schema: &'a Schema,
        entities: &'a mut Entities,
        turn: &'a mut Turn,
        entity: EntityId,
    ) -> Self {
        Self { schema, entities, turn, entity, lent_game: None }
    }

    pub(super) fn typed<H>(&mut self) -> Step<'_, H> {
        Step::new(self.schema, self.entities, self.turn, self.entity)
    }

    /// The length of a tick in seconds.
    pub fn dt(&self) -> f32 {
        self.schema.dt()
    }

    /// The tick on which the server applies this input. A client's figure is right whenever its
    /// inputs arrive in time, so count cooldowns down in a field, not up to a tick.
    pub fn tick(&self) -> Tick {
        self.turn.tick
    }

    /// The entity that is being stepped.
    pub fn entity(&self) -> EntityId {
        self.entity
    }

    /// Its owner, or `None` for the server.
    pub fn player(&self) -> Option<PlayerId> {
        self.turn.player
    }

    /// Any entity's owner.
    pub fn owner(&self, entity: EntityId) -> Option<PlayerId> {
        self.entities.owner(entity)
    }

    /// Removes the entity that is being stepped, at once on its owner's screen.
    pub fn despawn(&mut self) {
        self.entities.despawn(self.entity);
    }

    /// Declares that the entity jumped, so that it is not drawn gliding there.
    pub fn teleport(&mut self) {
        self.entities.teleport(self.entity);
    }
}

impl<G: Game> Step<'_, G> {
    /// The room-wide state.
    pub fn game(&self) -> &G {
        let game = self.lent_game.or_else(|| self.entities.get(EntityId::ROOM));
        game.expect("the room-wide state is in its table unless a hook lent it here")
    }

    /// Another entity, if it exists and is a `T`.
    pub fn get<T: Entity>(&self, entity: EntityId) -> Option<&T> {
        self.entities.get(entity)
    }

    /// Every `T` but the one that is being stepped. Their order differs between client and server.
    #[track_caller]
    pub fn iter<T: Entity>(&self) -> impl Iterator<Item = (EntityId, &T)> {
        self.entities.iter()
    }

    /// Adds an entity with the same owner, at once on their screen. If its kind is controlled, the
    /// owner goes on predicting it from the next input.
    #[track_caller]
    pub fn spawn<T: Entity>(&mut self, entity: T) -> EntityId {
        let id = self.entities.new_id(self.turn.next_predicted_id());
        self.entities.spawn(id, self.turn.player, entity);
        id
    }

    pub(super) fn control<T: Control<G>>(&mut self, input: &G::Input) {
        if let Some(mut entity) = self.entities.lend::<T>(self.entity) {
            entity.control(input, self);
            self.entities.give_back(self.entity, entity);
        }
    }
}
