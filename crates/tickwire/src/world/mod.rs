//! A room's state: plain data that can be cloned, saved and checksummed.

mod entities;
mod rows;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde::{Deserialize, Serialize};

pub(crate) use entities::{Entities, Table, Tag};
pub(crate) use rows::{Records, Rows};

use crate::bucket::Bucket;
use crate::data::Snapshot;
use crate::protocol::ViewTime;
use crate::{AccountId, EntityId, PlayerId, Rng, Tick, TimerId};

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
    /// The entities that are seen from any distance.
    pub landmarks: BTreeSet<EntityId>,
    /// The recent frames of the kinds that rewind, oldest first.
    pub history: VecDeque<Snapshot>,
    /// Empty in a game without zones.
    pub zone: String,
    /// When each seat that is kept for a traveller was promised.
    pub promises: VecDeque<Tick>,
    /// For how long the zone has had no players, and expected none.
    pub empty_ticks: u64,
    /// The player whose machine runs the room, if one's does.
    pub lead: Option<PlayerId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Player {
    pub id: PlayerId,
    pub name: String,
    pub account: Option<AccountId>,
    pub connected: bool,
    /// The latest input, encoded. Empty stands for blank.
    pub input: Vec<u8>,
    /// How far their steps are behind the room's ticks, in tenths of a tick.
    pub arrears: u16,
    /// One for each variant of the game's command.
    pub command_rates: Vec<Bucket>,
    /// What they see from, in place of what they own.
    pub viewpoint: Option<EntityId>,
    /// What they claim to have been drawing, at their latest input or command.
    pub view: Option<ViewTime>,
    pub journey: Option<Journey>,
}

/// A player's way to another zone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Journey {
    pub to: String,
    pub leg: Leg,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Leg {
    Wanted,
    Asked(Tick),
    Cleared,
    Gone,
}

impl Facts {
    pub fn new(seed: u64, started: bool, zone: &str) -> Self {
        Self {
            tick: Tick(0),
            rng: Rng::new(seed),
            opened: false,
            started,
            closed: false,
            players: Vec::new(),
            timers: BTreeMap::new(),
            timers_set: 0,
            landmarks: BTreeSet::new(),
            history: VecDeque::new(),
            zone: zone.into(),
            promises: VecDeque::new(),
            empty_ticks: 0,
            lead: None,
        }
    }

    /// Ids rise in order of joining, until they come round after 16 million joins.
    fn index_of(&self, id: PlayerId) -> Option<usize> {
        let sorted = self.players.binary_search_by_key(&id, |player| player.id);
        sorted.ok().or_else(|| self.players.iter().position(|player| player.id == id))
    }

    pub fn player(&self, id: PlayerId) -> Option<&Player> {
        self.index_of(id).map(|index| &self.players[index])
    }

    pub fn player_mut(&mut self, id: PlayerId) -> Option<&mut Player> {
        self.index_of(id).map(|index| &mut self.players[index])
    }

    /// That player or else the longest-seated, of those who are connected.
    pub fn host(&self) -> Option<PlayerId> {
        let players = self.lead.and_then(|lead| self.player(lead)).into_iter();
        players.chain(&self.players).find(|player| player.connected).map(|player| player.id)
    }
}
