//! A room's whole state as bytes.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh64::xxh64;

use super::Simulation;
use crate::EntityId;
use crate::data::{ByteSink, ByteSource, Precision, Value, read_fields};
use crate::ids::MAX_SAFE_INTEGER;
use crate::limits::MAX_ENTITIES;
use crate::protocol::append;
use crate::rules::{Blueprint, Stage};
use crate::schema::Schema;
use crate::world::{Entities, Facts, Tag};

const MAGIC: &[u8] = b"TWCP";
const VERSION: u8 = 1;

/// Why a checkpoint could not be restored.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CheckpointError {
    /// It does not begin as one does.
    #[error("this is not a Tickwire checkpoint")]
    NotACheckpoint,
    /// A later version of Tickwire wrote it.
    #[error("the checkpoint has format {0}, and this version of Tickwire reads format {VERSION}")]
    NewerFormat(u8),
    /// It was cut short or changed.
    #[error("the checkpoint is damaged")]
    Damaged,
    /// Its game has other kinds, fields or messages.
    #[error("the checkpoint was made by other rules, for the game {0:?}")]
    OtherRules(String),
}

#[derive(Serialize, Deserialize)]
struct SavedTable<'a> {
    tags: Vec<Tag>,
    #[serde(with = "serde_bytes")]
    rows: &'a [u8],
}

impl Simulation {
    /// The whole state, hidden fields included, with the schema that describes it.
    pub fn checkpoint(&self) -> Vec<u8> {
        let mut bytes = [MAGIC, &[VERSION]].concat();
        append(&mut bytes, &self.blueprint.schema().to_json());
        self.save(&mut bytes);
        let hash = xxh64(&bytes, 0);
        bytes.extend(hash.to_le_bytes());
        bytes
    }

    /// A hash of the whole state, equal on every platform.
    pub fn checksum(&self) -> u64 {
        let mut bytes = Vec::new();
        self.save(&mut bytes);
        xxh64(&bytes, 0)
    }

    fn save(&self, bytes: &mut Vec<u8>) {
        append(bytes, &(&self.stage.facts, self.stage.entities.next_id));
        let mut rows = Vec::new();
        for table in &self.stage.entities.tables {
            rows.clear();
            let mut sink = ByteSink::new(&mut rows, Precision::Exact);
            (0..table.tags.len()).for_each(|index| table.rows.save(index, &mut sink));
            append(bytes, &SavedTable { tags: table.tags.clone(), rows: &rows });
        }
    }

    /// The room that `checkpoint` was taken of. Given the same logs, it goes on identically.
    pub fn restore(blueprint: &Blueprint, checkpoint: &[u8]) -> Result<Self, CheckpointError> {
        use CheckpointError::{Damaged, NewerFormat, NotACheckpoint, OtherRules};
        match checkpoint.strip_prefix(MAGIC).ok_or(NotACheckpoint)?.first() {
            Some(&VERSION) => {}
            Some(&version) if version > VERSION => return Err(NewerFormat(version)),
            _ => return Err(Damaged),
        }
        let (hashed, hash) = checkpoint.split_last_chunk().ok_or(Damaged)?;
        if xxh64(hashed, 0) != u64::from_le_bytes(*hash) {
            return Err(Damaged);
        }
        let body = hashed.get(MAGIC.len() + 1..).ok_or(Damaged)?;
        let (json, state) = postcard::take_from_bytes(body).map_err(|_| Damaged)?;
        let saved = Schema::from_json(json).map_err(|_| Damaged)?;
        let ours = blueprint.schema();
        if (Schema { settings: ours.settings.clone(), ..saved.clone() }) != *ours
            || saved.tick_rate() != ours.tick_rate()
        {
            return Err(OtherRules(saved.name().into()));
        }
        load(blueprint, state).map(Self::on).ok_or(Damaged)
    }

    /// Names the first thing in which two rooms of one game differ.
    pub(crate) fn first_difference(&self, other: &Self) -> String {
        let tables = self.stage.entities.tables.iter().zip(&other.stage.entities.tables);
        for (kind, (ours, theirs)) in self.blueprint.schema().kinds.iter().zip(tables) {
            if ours.tags != theirs.tags {
                return format!("the {} entities or their owners", kind.name);
            }
            for (index, tag) in ours.tags.iter().enumerate() {
                let [left, right] = [ours, theirs].map(|table| {
                    let mut bytes = Vec::new();
                    table.rows.save(index, &mut ByteSink::new(&mut bytes, Precision::Exact));
                    read_fields(&kind.fields, &mut ByteSource::new(&bytes, Precision::Exact))
                });
                for (field, ((_, left), (_, right))) in
                    kind.fields.iter().zip(left.iter().zip(&right))
                {
                    let exact = |value: &Value| value.to_bytes(&field.ty, Precision::Exact);
                    if exact(left) != exact(right) {
                        let place = format!("{}.{} of entity {}", kind.name, field.name, tag.id);
                        return format!("{place} ({left:?} against {right:?})");
                    }
                }
            }
        }
        let (ours, theirs) = (&self.stage.facts, &other.stage.facts);
        let what = if ours.rng != theirs.rng {
            "its use of the random generator"
        } else if ours.timers != theirs.timers {
            "its timers"
        } else {
            "its players, ids or phase"
        };
        what.into()
    }
}

/// The hash guards against accidents. These checks keep a forged checkpoint from causing a panic.
fn load(blueprint: &Blueprint, state: &[u8]) -> Option<Stage> {
    let ((facts, next_id), mut rest): ((Facts, u64), _) = postcard::take_from_bytes(state).ok()?;
    let mut entities: Entities = blueprint.new_entities();
    entities.clear();
    entities.next_id = next_id;
    for kind in 0..entities.tables.len() {
        let saved: SavedTable;
        (saved, rest) = postcard::take_from_bytes(rest).ok()?;
        let mut source = ByteSource::new(saved.rows, Precision::Exact);
        for tag in saved.tags {
            let ahead = tag.id.0 >= next_id && !tag.id.is_predicted();
            let misplaced = (kind == 0) != (tag.id == EntityId::ROOM);
            if ahead || misplaced || entities.contains(tag.id) || entities.len() >= MAX_ENTITIES {
                return None;
            }
            entities.tables[kind].rows.push_saved(&mut source);
            entities.adopt(kind, tag);
        }
        source.finish().ok()?;
    }
    let commands = blueprint.schema().commands().len();
    let sound = rest.is_empty()
        && entities.contains(EntityId::ROOM)
        && !EntityId(next_id).is_predicted()
        && facts.tick.0.max(facts.timers_set) <= MAX_SAFE_INTEGER
        && facts.history.iter().all(|past| past.fits(blueprint.layouts()))
        && facts.players.iter().all(|player| player.command_rates.len() == commands);
    sound.then(|| Stage::new(blueprint.clone(), facts, entities))
}
