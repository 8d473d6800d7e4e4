//! What a player chooses on pressing Host.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{MemberId, SavedWorld};
use crate::limits::MAX_HOST_INPUT_DELAY;
use crate::protocol::{JoinParts, Ticket};
use crate::{Blueprint, Code, Netcode, Reason};

/// How to host a room. The choices hold for whoever takes it over.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Hosting {
    terms: Terms,
    world: Option<SavedWorld>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Terms {
    pub input_delay: Option<Duration>,
    pub netcode: Option<Netcode>,
    pub is_persistent: bool,
    pub ends_with_host: bool,
}

/// All that a room needs to start, besides the rules and a seed. It crosses to another thread as bytes.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Commission {
    pub game: String,
    /// The hosting player's number among the members.
    pub member: MemberId,
    pub epoch: u16,
    /// `None` with no server.
    pub ticket: Option<Ticket>,
    pub relay_only: bool,
    /// `None` for a successor, whom the relay sends a handover.
    pub founding: Option<Founding>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Founding {
    pub terms: Terms,
    pub world: Option<SavedWorld>,
    /// The hosting player's.
    pub join: JoinParts,
}

impl Hosting {
    /// A new room, which passes to a guest if its host goes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Holds the hosting player's inputs and commands back, by up to 500 ms, so that they have no edge over
    /// guests. About the guests' round trip is fair.
    pub fn input_delay(mut self, delay: Duration) -> Self {
        self.terms.input_delay = Some(delay);
        self
    }

    /// Runs the room in lockstep or rollback.
    pub fn netcode(mut self, netcode: Netcode) -> Self {
        self.terms.netcode = Some(netcode);
        self
    }

    /// Keeps the seat of a player who leaves, with all that they own, until they return or are kicked. The
    /// rules see them drop, and not leave.
    pub fn persistent(mut self) -> Self {
        self.terms.is_persistent = true;
        self
    }

    /// Goes on from a saved world. The room is persistent. The world does not hold the other choices.
    pub fn world(self, world: SavedWorld) -> Self {
        Self { world: Some(world), ..self.persistent() }
    }

    /// Closes the room when its host goes. Its state then never leaves this machine.
    pub fn without_migration(mut self) -> Self {
        self.terms.ends_with_host = true;
        self
    }

    /// Finds what is wrong before anyone is invited.
    pub(crate) fn check(self, join: &JoinParts, rules: &[Blueprint]) -> Result<Founding, Reason> {
        let Self { mut terms, world } = self;
        let blueprint = Blueprint::find(rules, &join.game)?;
        terms.netcode = terms.netcode.or(blueprint.schema().settings.netcode);
        let blueprint = terms.apply(blueprint)?;
        if join.code.is_some() || join.spectate {
            return Err(Reason::new(Code::Malformed, "a host gives no code, and cannot spectate"));
        }
        if let Some(world) = &world {
            world.read()?.simulation(&blueprint)?;
        }
        Ok(Founding { terms, world, join: join.clone().cleaned()? })
    }
}

impl Terms {
    /// The game as these have it run.
    pub fn apply(&self, blueprint: &Blueprint) -> Result<Blueprint, Reason> {
        let game = blueprint.schema().name();
        if blueprint.schema().zones.is_some() {
            let message = format!("`{game}` has zones, so it needs a server to run it");
            Err(Reason::new(Code::Unsuitable, message))
        } else if self.input_delay > Some(MAX_HOST_INPUT_DELAY) {
            let message = format!("a host's input delay is {MAX_HOST_INPUT_DELAY:?} at most");
            Err(Reason::new(Code::OutOfRange, message))
        } else {
            let changed = blueprint.with_netcode(self.netcode);
            changed.map_err(|error| Reason::new(Code::Unsuitable, error.to_string()))
        }
    }
}
