//! Writes a replay as its room runs.

use xxhash_rust::xxh64::Xxh64;

use super::format::{Header, LAST_WORD, MAGIC, Record, VERSION};
use crate::limits::{MAX_REPLAY_BYTES, REPLAY_SEAL_INTERVAL, REPLAY_STATE_INTERVAL};
use crate::protocol::append;
use crate::sim::checksum_of;
use crate::{Simulation, TickLog};

/// Room for what an ending adds besides a state.
const ENDING_BYTES: usize = 4096;

pub(crate) struct Recorder {
    /// What has yet to be taken. Its first `sealed` bytes are in the hash.
    bytes: Vec<u8>,
    sealed: usize,
    taken: usize,
    limit: usize,
    hash: Xxh64,
    state: Vec<u8>,
    has_ended: bool,
}

impl Recorder {
    pub fn new(room: &Simulation, code: &str, began: u64) -> Self {
        let (schema, zone) = (&room.stage.blueprint.schema().to_json(), &room.stage.facts.zone);
        let mut bytes = [MAGIC, &[VERSION]].concat();
        append(&mut bytes, &Header { schema, code, zone, began, first_tick: room.tick().0 });
        let mut recorder = Self {
            bytes,
            sealed: 0,
            taken: 0,
            limit: MAX_REPLAY_BYTES,
            hash: Xxh64::new(0),
            state: Vec::new(),
            has_ended: false,
        };
        recorder.seal(room, true);
        recorder
    }

    /// A log is written before it runs, so that the replay of a panic has its cause.
    pub fn before_tick(&mut self, room: &Simulation, log: &TickLog) {
        let length = self.taken + self.bytes.len() + log.len();
        if length + 4 * self.state.len() + ENDING_BYTES > self.limit {
            let why = format!("the replay reached its limit of {} MiB", self.limit >> 20);
            self.end(Some(room), &why);
        }
        if !self.has_ended {
            append(&mut self.bytes, &Record::Tick(log.bytes()));
        }
    }

    pub fn after_tick(&mut self, room: &Simulation) {
        let schema = room.stage.blueprint.schema();
        let is_due = |interval| room.tick().0.is_multiple_of(schema.ticks_in(interval));
        if !self.has_ended && is_due(REPLAY_SEAL_INTERVAL) {
            self.seal(room, is_due(REPLAY_STATE_INTERVAL));
        }
    }

    /// Finishes the file, with the last state unless the rules have left that half changed.
    pub fn end(&mut self, room: Option<&Simulation>, why: &str) {
        if std::mem::replace(&mut self.has_ended, true) {
            return;
        }
        room.into_iter().for_each(|room| self.seal(room, true));
        append(&mut self.bytes, &Record::End(why));
        let hash = self.hash_so_far();
        self.bytes.extend(hash.iter().chain(LAST_WORD));
        self.sealed = self.bytes.len();
    }

    /// The next bytes of the file: up to the last seal, or with `all` up to the last tick.
    pub fn take(&mut self, all: bool) -> Vec<u8> {
        if all {
            self.hash_so_far();
        }
        self.taken += self.sealed;
        self.bytes.drain(..std::mem::take(&mut self.sealed)).collect()
    }

    fn seal(&mut self, room: &Simulation, with_state: bool) {
        room.save(&mut self.state);
        if with_state {
            append(&mut self.bytes, &Record::State(&self.state));
        }
        let (checksum, hash) = (checksum_of(&self.state).to_le_bytes(), self.hash_so_far());
        let offset = ((self.taken + self.bytes.len()) as u32).to_le_bytes();
        append(&mut self.bytes, &Record::Seal { offset, checksum, hash });
        self.hash_so_far();
    }

    fn hash_so_far(&mut self) -> [u8; 8] {
        self.hash.update(&self.bytes[self.sealed..]);
        self.sealed = self.bytes.len();
        self.hash.digest().to_le_bytes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dynamic::Rules;
    use crate::{Blueprint, Replay};

    #[test]
    fn a_recording_ends_whole_before_its_limit() {
        struct Idle;
        impl Rules for Idle {}
        let game = Blueprint::dynamic("idle", |_| {}, || Idle).unwrap();
        let (mut room, log) = (Simulation::new(&game, 1), TickLog::default());
        let mut recorder = Recorder::new(&room, "", 0);
        recorder.limit = 10_000;
        for _ in 0..10_000 {
            recorder.before_tick(&room, &log);
            room.step(&log);
            recorder.after_tick(&room);
        }
        let bytes = recorder.take(true);
        assert!((5000..=10_000).contains(&bytes.len()));
        let replay = Replay::read(bytes).unwrap();
        assert!(replay.ending().unwrap().starts_with("the replay reached its limit"));
        replay.verify(&game).unwrap();
    }
}
