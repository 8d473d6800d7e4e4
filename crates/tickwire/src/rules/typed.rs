//! The adapter from a typed [`Game`] to the object-safe [`Rules`].

use std::marker::PhantomData;
use std::sync::Arc;

use super::{Control, Dynamic, Game, Room, Rules, Setup, Stage, Step};
use crate::data::{Hints, Payload};
use crate::schema::{Kind, Schema};
use crate::world::Rows;
use crate::{Entity, EntityId, Net, PlayerId, Reason};

type MoveCheck = dyn Fn(&mut Step<Dynamic>, Payload) -> bool + Send + Sync;

#[derive(Clone)]
pub(super) struct TypedKind {
    pub rows: fn() -> Box<dyn Rows>,
    control: Option<fn(&mut Step<Dynamic>, Payload)>,
    allows_move: Option<Arc<MoveCheck>>,
}

impl TypedKind {
    fn of<T: Entity>() -> Self {
        Self { rows: || Box::new(Vec::<T>::new()), control: None, allows_move: None }
    }
}

impl<G: Game> Setup<G> {
    /// Declares a kind of entity.
    pub fn entity<T: Entity>(&mut self) -> &mut Self {
        self.add(T::describe_kind(), TypedKind::of::<T>())
    }

    /// Declares a kind of entity that follows its owner's input, and that its owner predicts.
    pub fn controlled<T: Control<G>>(&mut self) -> &mut Self {
        let control: fn(&mut Step<Dynamic>, Payload) =
            |step, input| step.typed::<G>().control::<T>(&input.read());
        self.add(
            T::describe_kind().controlled(),
            TypedKind { control: Some(control), ..TypedKind::of::<T>() },
        )
    }

    /// Declares a kind with owner-moved fields, and a check of each move against the level.
    ///
    /// `allows` gets the entity before and after a move whose speed was legal. If it returns false,
    /// the entity stays, and its owner is put back. For no such check, use [`entity`](Self::entity).
    pub fn owner_moved<T: Entity>(&mut self, allows: fn(&T, &T, &Step<G>) -> bool) -> &mut Self {
        let check = move |step: &mut Step<Dynamic>, moved: Payload| {
            let step = step.typed::<G>();
            step.get::<T>(step.entity()).is_some_and(|before| {
                let mut after = before.clone();
                after.read_move(&mut moved.source());
                allows(before, &after, &step)
            })
        };
        self.add(
            T::describe_kind(),
            TypedKind { allows_move: Some(Arc::new(check)), ..TypedKind::of::<T>() },
        )
    }

    fn add(&mut self, kind: Kind, typed: TypedKind) -> &mut Self {
        self.schema.kinds.push(kind);
        self.typed.push(typed);
        self
    }
}

pub(super) fn declare<G: Game>() -> (Schema, Arc<[TypedKind]>) {
    let mut setup = Setup::<G>::new(G::NAME);
    setup.schema.kinds[0] = G::describe_kind();
    setup.typed.push(TypedKind { rows: || Box::new(vec![G::default()]), ..TypedKind::of::<G>() });
    setup.schema.input = G::Input::describe(&Hints::NONE, 0);
    setup.schema.command = G::Command::describe(&Hints::NONE, 0);
    setup.schema.event = G::Event::describe(&Hints::NONE, 0);
    setup.schema.timer = G::Timer::describe(&Hints::NONE, 0);
    G::setup(&mut setup);
    (setup.schema, setup.typed.into())
}

pub(super) fn rules<G: Game>(kinds: &Arc<[TypedKind]>) -> Box<dyn Rules> {
    Box::new(Adapter::<G> { kinds: kinds.clone(), game: PhantomData })
}

impl Stage {
    /// Runs a hook with the room-wide state taken out as its `self`.
    pub fn with_game<G: Game, R>(&mut self, hook: impl FnOnce(&mut G, &mut Room<G>) -> R) -> R {
        let mut game = self.entities.lend(EntityId::ROOM).expect("the room runs this game");
        let result = hook(&mut game, &mut self.room());
        self.entities.give_back(EntityId::ROOM, game);
        result
    }
}

struct Adapter<G> {
    kinds: Arc<[TypedKind]>,
    game: PhantomData<G>,
}

impl<G> Adapter<G> {
    fn kind(&self, step: &Step<Dynamic>) -> Option<&TypedKind> {
        step.entities.place(step.entity).map(|(kind, _)| &self.kinds[kind])
    }
}

impl<G: Game> Rules for Adapter<G> {
    fn opened(&mut self, room: &mut Room<Dynamic>) {
        room.stage.with_game(G::opened);
    }

    fn started(&mut self, room: &mut Room<Dynamic>) {
        room.stage.with_game(G::started);
    }

    fn joined(&mut self, room: &mut Room<Dynamic>, player: PlayerId) {
        room.stage.with_game(|game: &mut G, room| game.joined(room, player));
    }

    fn dropped(&mut self, room: &mut Room<Dynamic>, player: PlayerId) {
        room.stage.with_game(|game: &mut G, room| game.dropped(room, player));
    }

    fn returned(&mut self, room: &mut Room<Dynamic>, player: PlayerId) {
        room.stage.with_game(|game: &mut G, room| game.returned(room, player));
    }

    fn left(&mut self, room: &mut Room<Dynamic>, player: PlayerId) {
        room.stage.with_game(|game: &mut G, room| game.left(room, player));
    }

    fn command(
        &mut self,
        room: &mut Room<Dynamic>,
        player: PlayerId,
        command: Payload,
    ) -> Result<(), Reason> {
        room.stage.with_game(|game: &mut G, room| game.command(room, player, command.read()))
    }

    fn timer(&mut self, room: &mut Room<Dynamic>, timer: Payload) {
        room.stage.with_game(|game: &mut G, room| game.timer(room, timer.read()));
    }

    fn tick(&mut self, room: &mut Room<Dynamic>) {
        room.stage.with_game(G::tick);
    }

    fn closed(&mut self, room: &mut Room<Dynamic>) {
        room.stage.with_game(G::closed);
    }

    fn control(&mut self, step: &mut Step<Dynamic>, input: Payload) {
        if let Some(control) = self.kind(step).and_then(|kind| kind.control) {
            control(step, input);
        }
    }

    fn allows_move(&mut self, step: &mut Step<Dynamic>, moved: Payload) -> bool {
        let check = self.kind(step).and_then(|kind| kind.allows_move.as_ref());
        check.is_none_or(|allows| allows(step, moved))
    }
}
