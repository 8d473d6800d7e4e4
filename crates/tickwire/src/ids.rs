//! The identities of ticks, players, accounts, entities and timers.

use std::fmt;
use std::num::{NonZeroU32, NonZeroU64};
use std::ops::{Add, Sub};

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

/// The greatest integer that every client language holds exactly.
pub(crate) const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

/// A count of simulation steps since the room opened. It never wraps.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Tick(pub u64);

impl Add<u64> for Tick {
    type Output = Self;

    fn add(self, ticks: u64) -> Self {
        Self(self.0.saturating_add(ticks))
    }
}

/// The ticks from `earlier` to `self`, or 0 if `earlier` is later.
impl Sub for Tick {
    type Output = u64;

    fn sub(self, earlier: Self) -> u64 {
        self.0.saturating_sub(earlier.0)
    }
}

/// A seat in one room. It stays the same when its player reconnects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct PlayerId(NonZeroU32);

impl PlayerId {
    pub(crate) const FIRST: Self = Self(NonZeroU32::MIN);
    pub(crate) const MAX: u32 = (1 << 24) - 1;

    /// The id with this number, which counts from 1.
    pub fn new(number: u32) -> Option<Self> {
        NonZeroU32::new(number).filter(|_| number <= Self::MAX).map(Self)
    }

    /// The number by which other languages know this player.
    pub fn get(self) -> u32 {
        self.0.get()
    }

    pub(crate) fn next(self) -> Self {
        Self::new(self.get() + 1).unwrap_or(Self::FIRST)
    }
}

/// A player's account, which JSON calls `uid`. It lasts, and is never given to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct AccountId(NonZeroU64);

impl AccountId {
    /// The id with this number, which counts from 1 and is below 2^53.
    pub fn new(number: u64) -> Option<Self> {
        NonZeroU64::new(number).filter(|_| number <= MAX_SAFE_INTEGER).map(Self)
    }

    /// Its number.
    pub fn get(self) -> u64 {
        self.0.get()
    }
}

/// An entity in one room. An id that outlives its entity refers to nothing, never to a newer one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct EntityId(pub(crate) u64);

impl EntityId {
    /// The entity that holds the room-wide state.
    pub const ROOM: Self = Self(0);

    /// The id with this number, which is below 2^53.
    pub fn new(number: u64) -> Option<Self> {
        (number <= MAX_SAFE_INTEGER).then_some(Self(number))
    }

    /// The number by which other languages know this entity.
    pub fn get(self) -> u64 {
        self.0
    }

    /// The id of a spawn from `control`. Client and server each work it out, so a predicted entity
    /// has its final id from the start and nothing needs matching afterwards.
    pub(crate) fn predicted(player: PlayerId, input: u64, count: u8) -> Self {
        let player = u64::from(player.get() & 0xffff);
        Self(1 << 52 | player << 36 | (input & 0xfff_ffff) << 8 | u64::from(count))
    }

    pub(crate) fn is_predicted(self) -> bool {
        self.0 >= 1 << 52
    }
}

/// A timer that has been set, by which it can be cancelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TimerId {
    pub(crate) due: Tick,
    pub(crate) serial: u64,
}

impl TimerId {
    /// The tick on which it fires.
    pub fn due(self) -> Tick {
        self.due
    }
}

impl<'de> Deserialize<'de> for PlayerId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::new(u32::deserialize(deserializer)?)
            .ok_or_else(|| D::Error::custom("not a player's id"))
    }
}

impl<'de> Deserialize<'de> for AccountId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::new(u64::deserialize(deserializer)?)
            .ok_or_else(|| D::Error::custom("not an account's id"))
    }
}

impl<'de> Deserialize<'de> for EntityId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::new(u64::deserialize(deserializer)?)
            .ok_or_else(|| D::Error::custom("not an entity's id"))
    }
}

impl fmt::Display for Tick {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Display for PlayerId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Display for EntityId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Display for AccountId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[cfg(feature = "schemars")]
impl schemars::JsonSchema for AccountId {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "AccountId".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "type": "integer", "minimum": 1, "maximum": MAX_SAFE_INTEGER })
    }
}
