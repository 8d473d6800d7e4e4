//! An old room as `OldRoom` in `rules.d.ts` has it, and back.

use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;
use serde_json::{Map, Value as Json, json};
use tickwire::dynamic::{Kind, OldRoom, Value};
use tickwire::engine::shape::{event, to_value, value};
use tickwire::{EntityId, Reason};

use super::director;
use crate::read;

type Fields = Map<String, Json>;

#[derive(Deserialize)]
struct Room {
    state: Fields,
    entities: Vec<Entity>,
    timers: Vec<Timer>,
}

#[derive(Deserialize)]
struct Entity {
    id: Option<EntityId>,
    kind: String,
    #[serde(flatten)]
    fields: Fields,
}

#[derive(Deserialize)]
struct Timer {
    id: Option<usize>,
    value: Json,
}

/// `migrate` takes the room in JSON, and gives it back changed. `has_director` is of the present rules.
pub fn run(
    old: &mut OldRoom,
    has_director: bool,
    migrate: impl FnOnce(String) -> Result<String, String>,
) -> Result<(), Reason> {
    let director = old.state.remove_entry(director::FIELD).filter(|_| has_director);
    let changed = serde_json::from_str(&migrate(to_json(old).to_string())?);
    let Room { state, entities, timers } = read(changed.map_err(|why| why.to_string())?)?;
    old.state = values(state);
    old.state.extend(director);
    let mut known: HashMap<_, _> = old.entities.drain(..).map(|it| (it.id(), it)).collect();
    for Entity { id, kind, mut fields } in entities {
        let mut entity = id
            .and_then(|id| known.remove(&id))
            .ok_or("a migration cannot add an entity, or change an id")?;
        fields.remove("owner");
        (entity.kind, entity.fields) = (kind, values(fields));
        old.entities.push(entity);
    }
    let mut known: HashMap<_, _> = old.timers.drain(..).enumerate().collect();
    for Timer { id, value } in timers {
        let mut timer = id
            .and_then(|id| known.remove(&id))
            .ok_or("a migration cannot add a timer, or change an id")?;
        timer.value = to_value::<Json>(value);
        old.timers.push(timer);
    }
    Ok(())
}

fn values(fields: Fields) -> BTreeMap<String, Value> {
    fields.into_iter().map(|(name, json)| (name, to_value::<Json>(json))).collect()
}

fn to_json(old: &OldRoom) -> Json {
    let (kinds, timer_type) = (old.schema().kinds(), old.schema().timer());
    let shown = |kind: &Kind, held: &BTreeMap<String, Value>| -> Fields {
        let fields = kind.fields().iter().filter_map(|it| Some((it, held.get(it.name())?)));
        fields.map(|(field, held)| (field.name().into(), value(held, field.ty()))).collect()
    };
    let entities = old.entities.iter().filter_map(|entity| {
        let mut fields = shown(kinds.iter().find(|it| it.name() == entity.kind)?, &entity.fields);
        let identity = [
            ("id", json!(entity.id())),
            ("kind", json!(entity.kind)),
            ("owner", json!(entity.owner())),
        ];
        fields.extend(identity.map(|(name, json)| (name.into(), json)));
        Some(fields)
    });
    let timers = old.timers.iter().enumerate();
    let timers =
        timers.map(|(id, it)| json!({ "id": id, "value": event::<Json>(&it.value, timer_type) }));
    json!({
        "version": old.version(),
        "zone": old.zone(),
        "state": shown(&kinds[0], &old.state),
        "entities": entities.collect::<Vec<_>>(),
        "timers": timers.collect::<Json>(),
    })
}
