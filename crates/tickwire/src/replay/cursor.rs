//! A room that is being played from a replay.

use super::format::Record;
use super::{Place, Replay, ReplayError};
use crate::sim::Desync;
use crate::{Blueprint, Simulation, Tick, TickLog};

pub(crate) struct Cursor {
    pub room: Simulation,
    /// Of the next record.
    pub(super) offset: usize,
    pub(super) log: TickLog,
}

impl Cursor {
    /// The room after a tick, or after the nearest that the replay has.
    pub fn at(replay: &Replay, blueprint: &Blueprint, tick: Tick) -> Result<Self, ReplayError> {
        if let Some(difference) = blueprint.schema().differs_from(&replay.schema) {
            return Err(ReplayError::OtherRules(difference));
        }
        let later = replay.states.partition_point(|state| state.tick <= tick);
        let Place { tick: saved, offset } = replay.states[later.saturating_sub(1)];
        let Some((Record::State(state), offset)) = record_at(replay, offset) else {
            unreachable!("reading found a state here");
        };
        let room = Simulation::load(blueprint, state).filter(|room| room.tick() == saved);
        let room = room.ok_or(ReplayError::Damaged(saved))?;
        let mut cursor = Self { room, offset, log: TickLog::default() };
        while cursor.room.tick() < tick && cursor.step(replay) {}
        Ok(cursor)
    }

    /// Runs the next tick, if there is one.
    pub fn step(&mut self, replay: &Replay) -> bool {
        while let Some((record, next)) = record_at(replay, self.offset) {
            self.offset = next;
            if let Record::Tick(log) = record {
                self.log.read(log).expect("reading checked every log");
                self.room.step(&self.log);
                return true;
            }
        }
        false
    }

    /// Compares the room with whatever the replay says of the tick that has just run.
    pub fn check(&self, replay: &Replay) -> Result<(), Desync> {
        let (state, next) = match record_at(replay, self.offset) {
            Some((Record::State(state), next)) => (Some(state), record_at(replay, next)),
            other => (None, other),
        };
        let Some((Record::Seal { checksum, .. }, _)) = next else { return Ok(()) };
        if checksum == self.room.checksum().to_le_bytes() {
            return Ok(());
        }
        let theirs = state.and_then(|state| Simulation::load(&self.room.stage.blueprint, state));
        Err(theirs
            .map_or(Desync::on(self.room.tick()), |theirs| self.room.first_difference(&theirs)))
    }
}

fn record_at(replay: &Replay, offset: usize) -> Option<(Record<'_>, usize)> {
    let (record, rest) = postcard::take_from_bytes(&replay.bytes[offset..]).ok()?;
    Some((record, replay.bytes.len() - rest.len()))
}
