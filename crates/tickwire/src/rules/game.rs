//! The traits that a Rust game implements.

use super::{Reply, Room, Setup, Step};
use crate::{Entity, Net, PlayerId, Reason};

/// A game's rules. The struct that implements this is the room-wide state, and replicates like any
/// entity.
///
/// A room must be a function of its seed and of what its players did. So keep all state in `self`
/// and in entities, and take time and chance from the [`Room`].
/// [`check_determinism`](crate::testing::check_determinism) finds slips.
///
/// Within a tick, joins, departures, commands and inputs come first, with the players taking turns
/// to lead. Timers that are due follow, and then [`tick`](Self::tick).
#[allow(unused_variables, reason = "the names document the hooks")]
pub trait Game: Entity + Default {
    /// The name that clients ask for.
    const NAME: &'static str;

    /// What each player sends on every tick, or `()`.
    type Input: Net;
    /// An enum of what a player can ask for, or `()`.
    type Command: Net;
    /// An enum of what the room can tell players, or `()`.
    type Event: Net;
    /// What [`Room::after`] can schedule, or `()`.
    type Timer: Net;

    /// Declares the kinds of entity, and any settings.
    fn setup(setup: &mut Setup<Self>);

    /// The room's first tick begins.
    fn opened(&mut self, room: &mut Room<Self>) {}

    /// The host pressed start, in a game with [`Setup::host_starts`].
    fn started(&mut self, room: &mut Room<Self>) {}

    /// A player took a seat.
    fn joined(&mut self, room: &mut Room<Self>, player: PlayerId) {}

    /// A player's connection closed or fell silent. `returned` or `left` follows.
    fn dropped(&mut self, room: &mut Room<Self>, player: PlayerId) {}

    /// A dropped player is back.
    fn returned(&mut self, room: &mut Room<Self>, player: PlayerId) {}

    /// A player is gone for good, though still among [`Room::players`] during this call. What they
    /// own afterwards despawns, or returns to the server.
    fn left(&mut self, room: &mut Room<Self>, player: PlayerId) {}

    /// A player asked for something. Its ranges, rate and targets have been checked.
    fn command(
        &mut self,
        room: &mut Room<Self>,
        player: PlayerId,
        command: Self::Command,
    ) -> Result<(), Reason> {
        Err("this game takes no commands".into())
    }

    /// A player's input has just been applied to what they control. This runs on the server alone, so
    /// it is the place for what an input does to others, such as a shot.
    fn input(&mut self, room: &mut Room<Self>, player: PlayerId, input: Self::Input) {}

    /// A service has answered a [`Room::call`]. Replies come in the order of their calls.
    fn replied(&mut self, room: &mut Room<Self>, reply: Reply) {}

    /// A timer is due.
    fn timer(&mut self, room: &mut Room<Self>, timer: Self::Timer) {}

    /// Once a tick, after everything else.
    fn tick(&mut self, room: &mut Room<Self>) {}

    /// The room is closing, and every player has left.
    fn closed(&mut self, room: &mut Room<Self>) {}
}

/// How a kind of entity follows its owner's input. Declare the kind with [`Setup::controlled`].
///
/// This runs on the server and, to predict, on the owner's client, which may run the same input
/// many times. Both round the entity to its wire precision before and after, so they agree exactly
/// unless something else touched it. On the client, server-only fields are blank.
pub trait Control<G: Game>: Entity {
    /// Applies one input.
    fn control(&mut self, input: &G::Input, step: &mut Step<G>);
}
