//! A room's state: plain data that can be cloned, saved and checksummed.

mod entities;
mod rows;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub(crate) use entities::{Entities, Tag};
pub(crate) use rows::{Records, Rows};

use crate::bucket::Bucket;
use crate::{PlayerId, Rng, Tick, TimerId};

/// Everything in a room but its entities.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Facts {
    pub tick: Tick,
    pub rng: Rng,
    pub opened: bool,
    pub started: bool,
    pub closed: bool,
    /// In order of joining.
    pub players: Vec<Player>,
    /// Encoded timers, in the order in which they fire.
    pub timers: BTreeMap<TimerId, Vec<u8>>,
    pub timers_set: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Player {
    pub id: PlayerId,
    pub name: String,
    pub connected: bool,
    /// The latest input, encoded. Empty stands for blank.
    pub input: Vec<u8>,
    /// How far their steps are behind the room's ticks, in tenths of a tick.
    pub arrears: u16,
    /// One for each variant of the game's command.
    pub command_rates: Vec<Bucket>,
}

impl Facts {
    pub fn new(seed: u64, started: bool) -> Self {
        Self {
            tick: Tick(0),
            rng: Rng::new(seed),
            opened: false,
            started,
            closed: false,
            players: Vec::new(),
            timers: BTreeMap::new(),
            timers_set: 0,
        }
    }

    pub fn player(&self, id: PlayerId) -> Option<&Player> {
        self.players.iter().find(|player| player.id == id)
    }

    pub fn player_mut(&mut self, id: PlayerId) -> Option<&mut Player> {
        self.players.iter_mut().find(|player| player.id == id)
    }

    /// The longest-seated player who is connected.
    pub fn host(&self) -> Option<PlayerId> {
        self.players.iter().find(|player| player.connected).map(|player| player.id)
    }
}
