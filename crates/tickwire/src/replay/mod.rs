//! A room's whole log as a file, with states to seek to and checksums to hold the rules to.

mod cursor;
mod format;
mod read;
mod recorder;

#[cfg(test)]
mod tests;

use std::fmt;
use std::time::{Duration, SystemTime};

pub(crate) use cursor::Cursor;
pub(crate) use recorder::Recorder;

use self::format::VERSION;
use crate::limits::MAX_REPLAY_BYTES;
use crate::schema::Schema;
use crate::sim::Desync;
use crate::{Blueprint, Code, Reason, Simulation, Tick};

/// A recording of one room, as `tickwire serve --record` writes it. [`Viewer`](crate::client::Viewer)
/// shows one.
pub struct Replay {
    /// Up to the end of the last whole record.
    bytes: Vec<u8>,
    schema: Schema,
    code: String,
    zone: String,
    began: u64,
    /// Never empty.
    states: Vec<Place>,
    last_tick: Tick,
    players: Vec<String>,
    ending: Option<String>,
}

#[derive(Clone, Copy)]
struct Place {
    tick: Tick,
    offset: usize,
}

/// Why a replay could not be read, or did not play as it was recorded.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ReplayError {
    /// It does not begin as one does.
    #[error("this is not a Tickwire replay")]
    NotAReplay,
    /// A later version of Tickwire wrote it.
    #[error("the replay has format {0}, and this version of Tickwire reads format {VERSION}")]
    NewerFormat(u8),
    /// It is longer than any that is written.
    #[error("a replay has {} MiB at most", MAX_REPLAY_BYTES >> 20)]
    TooLarge,
    /// It ends before the room's first state.
    #[error("the replay was cut off before its first tick")]
    Empty,
    /// Its bytes have been changed, somewhere after this tick.
    #[error("the replay is damaged after tick {0}")]
    Damaged(Tick),
    /// Its game or version is another, or has other kinds, fields or messages.
    #[error("the replay was made by other rules: {0}")]
    OtherRules(String),
    /// The rules do not do what they did.
    #[error("the rules do not play the replay as it was recorded: {}", differences(.first, .named))]
    #[non_exhaustive]
    Differs {
        /// The first checksum that differs. There is one for each second.
        first: Desync,
        /// What differs in the next whole state, if that is a later one.
        named: Option<Box<Desync>>,
    },
}

fn differences(first: &Desync, named: &Option<Box<Desync>>) -> String {
    named.as_ref().map_or_else(|| first.to_string(), |named| format!("{first}, and {named}"))
}

impl From<ReplayError> for Reason {
    fn from(error: ReplayError) -> Self {
        let is_other = matches!(error, ReplayError::OtherRules(_));
        Self::new(if is_other { Code::SchemaMismatch } else { Code::BadReplay }, error.to_string())
    }
}

impl Replay {
    /// Checks a file's bytes. One that was cut off is read up to its last whole tick.
    pub fn read(bytes: Vec<u8>) -> Result<Self, ReplayError> {
        read::read(bytes)
    }

    /// The game that it was recorded from.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The room's join code.
    pub fn code(&self) -> &str {
        &self.code
    }

    /// In a world of zones, which of them it is.
    pub fn zone(&self) -> Option<&str> {
        Some(self.zone.as_str()).filter(|zone| !zone.is_empty())
    }

    /// When the recording began, by the server's clock.
    pub fn began(&self) -> SystemTime {
        let time = SystemTime::UNIX_EPOCH.checked_add(Duration::from_millis(self.began));
        time.unwrap_or(SystemTime::UNIX_EPOCH)
    }

    /// The tick of its first state, which is 0 for a room that was recorded from its opening.
    pub fn first_tick(&self) -> Tick {
        self.states[0].tick
    }

    /// Its last whole tick.
    pub fn last_tick(&self) -> Tick {
        self.last_tick
    }

    /// The name of each player who joined, in that order.
    pub fn players(&self) -> impl ExactSizeIterator<Item = &str> {
        self.players.iter().map(String::as_str)
    }

    /// Why the recording ended. `None` if it was cut off, or is still being written.
    pub fn ending(&self) -> Option<&str> {
        self.ending.as_deref()
    }

    /// The room after a tick, or after the nearest that the replay has. It runs from the last state before.
    pub fn room_at(&self, blueprint: &Blueprint, tick: Tick) -> Result<Simulation, ReplayError> {
        Cursor::at(self, blueprint, tick).map(|cursor| cursor.room)
    }

    /// Runs every tick again, and compares each checksum. Returns the room as it ended.
    pub fn verify(&self, blueprint: &Blueprint) -> Result<Simulation, ReplayError> {
        let mut cursor = Cursor::at(self, blueprint, self.first_tick())?;
        while cursor.step(self) {
            let Err(first) = cursor.check(self) else { continue };
            let state = self.states.iter().find(|state| state.tick >= first.tick);
            let later = state.filter(|state| state.tick > first.tick).and_then(|state| {
                while cursor.room.tick() < state.tick && cursor.step(self) {}
                cursor.check(self).err()
            });
            return Err(ReplayError::Differs { first, named: later.map(Box::new) });
        }
        Ok(cursor.room)
    }
}

impl fmt::Debug for Replay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Replay of {} up to tick {}", self.schema.name(), self.last_tick)
    }
}
