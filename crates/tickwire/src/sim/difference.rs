//! Names the place in which two rooms of one game have come apart.

use std::fmt;

use super::Simulation;
use crate::data::{ByteSink, ByteSource, Precision, Value, read_fields};
use crate::schema::Kind;
use crate::world::Table;
use crate::{EntityId, Tick};

/// Where a run of a room came apart from the server's. The rules depend on something outside the room,
/// or are not the same rules.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Desync {
    /// For a peer, the first tick that differs. In a replay, the first that is known to.
    pub tick: Tick,
    /// The first entity that differs, if one does and the server's state was at hand.
    pub entity: Option<EntityId>,
    /// Its first field that differs, such as `Hero.position`.
    pub field: Option<String>,
    what: String,
}

impl Desync {
    /// When there is only a checksum to go by.
    pub(crate) fn on(tick: Tick) -> Self {
        Self { tick, entity: None, field: None, what: "its checksum".into() }
    }

    pub(crate) fn what(&self) -> &str {
        &self.what
    }
}

impl fmt::Display for Desync {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "tick {} differs in {}", self.tick, self.what)
    }
}

impl Simulation {
    /// The first thing in which this room differs from another on the same tick.
    pub(crate) fn first_difference(&self, other: &Self) -> Desync {
        let tables = self.stage.entities.tables.iter().zip(&other.stage.entities.tables);
        let mut kinds = self.blueprint.schema().kinds.iter().zip(tables);
        let found = kinds.find_map(|(kind, (ours, theirs))| compare(kind, [ours, theirs]));
        let (ours, theirs) = (&self.stage.facts, &other.stage.facts);
        let (entity, field, what) = match found {
            Some((entity, field, what)) => (Some(entity), field, what),
            None if ours.rng != theirs.rng => {
                (None, None, "its use of the random generator".into())
            }
            None if ours.timers != theirs.timers => (None, None, "its timers".into()),
            None => (None, None, "its players, ids or phase".into()),
        };
        Desync { tick: self.tick(), entity, field, what }
    }
}

fn compare(kind: &Kind, tables: [&Table; 2]) -> Option<(EntityId, Option<String>, String)> {
    for (one, other) in [(tables[0], tables[1]), (tables[1], tables[0])] {
        let mut others: Vec<_> = other.tags.iter().map(|tag| tag.id).collect();
        others.sort_unstable();
        if let Some(tag) = one.tags.iter().find(|tag| others.binary_search(&tag.id).is_err()) {
            return Some((tag.id, None, format!("whether {} {} exists", kind.name, tag.id)));
        }
    }
    for (index, (ours, theirs)) in tables[0].tags.iter().zip(&tables[1].tags).enumerate() {
        let id = ours.id;
        if ours != theirs {
            return Some((id, None, format!("the order, owner or moves of {} {id}", kind.name)));
        }
        let [left, right] = tables.map(|table| {
            let mut bytes = Vec::new();
            table.rows.save(index, &mut ByteSink::new(&mut bytes, Precision::Exact));
            read_fields(&kind.fields, &mut ByteSource::new(&bytes, Precision::Exact))
        });
        for (field, ((_, left), (_, right))) in kind.fields.iter().zip(left.iter().zip(&right)) {
            let exact = |value: &Value| value.to_bytes(&field.ty, Precision::Exact);
            if exact(left) != exact(right) {
                let name = format!("{}.{}", kind.name, field.name);
                let what =
                    format!("{name} of entity {id} ({} against {})", brief(left), brief(right));
                return Some((id, Some(name), what));
            }
        }
    }
    None
}

fn brief(value: &Value) -> String {
    let text = format!("{value:?}");
    match text.char_indices().nth(80) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}
