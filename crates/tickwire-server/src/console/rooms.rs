//! What one node tells the console of its rooms. A worker only copies; the rest is done off the tick.

use std::cmp::Reverse;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tickwire::dynamic::{Kind, OldRoom, Value as Field};
use tickwire::engine::{Inspection, Label, shape};
use tickwire::{Code, PlayerId, Reason};
use tokio::sync::mpsc;
use tokio::time::{Instant, timeout_at};

use crate::door::Door;
use crate::limits::{CONSOLE_TIMEOUT, MAX_CONSOLE_ROWS, MAX_SHOWN_ENTITIES};
use crate::worker::{Order, Room};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Place {
    /// In digits, since JavaScript's numbers would round it.
    room: String,
    /// Empty for the entrance.
    #[serde(default)]
    zone: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Kick {
    place: Place,
    player: PlayerId,
    #[serde(default)]
    message: String,
}

impl Place {
    fn of(label: &Label) -> Self {
        Self { room: label.id.to_string(), zone: label.zone.clone().unwrap_or_default() }
    }

    fn is(&self, label: &Label) -> bool {
        self.room.parse() == Ok(label.id) && self.zone == label.zone.as_deref().unwrap_or_default()
    }
}

type Rooms<'a, 'b> = &'a mut dyn Iterator<Item = &'b mut Room>;

/// What `look` finds on each worker that is not stuck.
async fn visit<T: Send + 'static>(
    door: &Door,
    look: impl Fn(Rooms) -> Vec<T> + Send + Sync + 'static,
) -> Vec<T> {
    let (look, (sender, mut answers)) = (Arc::new(look), mpsc::unbounded_channel());
    let order = move || {
        let (look, sender) = (look.clone(), sender.clone());
        Order::Visit(Box::new(move |rooms| drop(sender.send(look(rooms)))))
    };
    door.directory.tell_every_worker(&order);
    door.node.iter().for_each(|node| node.annexes.tell_every_worker(&order));
    drop(order);
    let (deadline, mut found) = (Instant::now() + CONSOLE_TIMEOUT / 2, Vec::new());
    while let Ok(Some(answer)) = timeout_at(deadline, answers.recv()).await {
        found.extend(answer);
    }
    found
}

fn is_found<'a>(search: &str, texts: impl IntoIterator<Item = &'a str>) -> bool {
    search.is_empty() || texts.into_iter().any(|text| text.to_lowercase().contains(search))
}

fn names<'a>(game: &'a str, label: &'a Label) -> impl Iterator<Item = &'a str> {
    [game, &label.code].into_iter().chain(label.name.as_deref()).chain(label.zone.as_deref())
}

fn describe(game: &str, label: &Label, seats: usize) -> Value {
    let Label { code, name, private, .. } = label;
    json!({ "place": Place::of(label), "game": game, "code": code, "name": name, "private": private, "seats": seats })
}

fn describe_running(room: &Room) -> Value {
    let (host, schema) = (&room.host, room.host.blueprint().schema());
    let mut row = describe(schema.name(), host.label(), host.occupancy());
    row["tick"] = json!(host.last_tick());
    row["tickMs"] = json!(room.tick_seconds * 1e3);
    row["bytesPerSecond"] = json!(room.tick_bytes * schema.tick_rate() as f32);
    row
}

/// The fullest.
pub(super) async fn list(door: &Door, search: &str) -> Vec<Value> {
    let (search, copy) = (search.trim().to_lowercase(), search.trim().to_lowercase());
    let mut rows = visit(door, move |rooms| {
        let is_wanted = |room: &&mut Room| {
            is_found(&copy, names(room.host.blueprint().schema().name(), room.host.label()))
        };
        let mut wanted: Vec<_> = rooms.filter(is_wanted).collect();
        wanted.sort_by_key(|room| Reverse(room.host.occupancy()));
        wanted.iter().take(MAX_CONSOLE_ROWS).map(|room| describe_running(room)).collect()
    })
    .await;
    let hosted = door
        .sessions
        .all()
        .into_iter()
        .filter(|(game, label, _)| is_found(&search, names(game, label)));
    rows.extend(hosted.map(|(game, label, seats)| describe(&game, &label, seats.into())));
    rows.sort_by_key(|row| Reverse(row["seats"].as_u64()));
    rows.truncate(MAX_CONSOLE_ROWS);
    rows
}

fn members<'a>(room: &'a Room, search: &'a str) -> impl Iterator<Item = Value> {
    let (game, label) = (room.host.blueprint().schema().name(), room.host.label());
    let wanted_account = search.parse().ok();
    let wanted = room.host.members().filter(move |(member, account)| {
        account.is_some_and(|it| Some(it.get()) == wanted_account)
            || is_found(search, [&*member.name])
    });
    wanted.map(move |(member, account)| {
        json!({ "place": Place::of(label), "game": game, "code": label.code, "member": member, "account": account })
    })
}

pub(super) async fn players(door: &Door, search: &str) -> Vec<Value> {
    let search = search.trim().to_lowercase();
    let look = move |rooms: Rooms| {
        rooms.flat_map(|room| members(room, &search)).take(MAX_CONSOLE_ROWS).collect()
    };
    let mut rows = visit(door, look).await;
    rows.truncate(MAX_CONSOLE_ROWS);
    rows
}

pub(super) async fn kick(door: &Door, Kick { place, player, mut message }: Kick) -> Vec<Value> {
    message.truncate(message.floor_char_boundary(256));
    let why =
        if message.is_empty() { Code::Kicked.into() } else { Reason::new(Code::Kicked, message) };
    visit(door, move |rooms| {
        let kick = |room: &mut Room| {
            let kicked = members(room, "").find(|it| it["member"]["id"] == player.get());
            kicked.filter(|_| room.host.dismiss(player, why.clone()))
        };
        rooms.filter(|room| place.is(room.host.label())).filter_map(kick).collect()
    })
    .await
}

pub(super) async fn inspect(door: &Door, place: Place) -> Option<Value> {
    let found = visit(door, move |rooms| {
        let inspect = |room: &mut Room| {
            (describe_running(room), Vec::from_iter(members(room, "")), room.host.inspect())
        };
        rooms.filter(|room| place.is(room.host.label())).map(inspect).collect()
    });
    let (mut room, members, Inspection { checkpoint, costs }) = found.await.pop()?;
    let kinds =
        tokio::task::spawn_blocking(move || OldRoom::read(&checkpoint).map(|it| kinds(&it)));
    (room["members"], room["costs"], room["kinds"]) =
        (members.into(), json!(costs), kinds.await.ok()?.ok()?);
    Some(room)
}

/// The room-wide state comes first, as a kind with one entity. Each entity's values are in the order of its kind's fields.
fn kinds(room: &OldRoom) -> Value {
    let describe = |(number, kind): (usize, &Kind)| {
        let row = |id: u64,
                   owner: Option<PlayerId>,
                   fields: &std::collections::BTreeMap<String, Field>| {
            let values =
                kind.fields().iter().map(|it| shape::value::<Value>(&fields[it.name()], it.ty()));
            json!({ "id": id, "owner": owner, "values": Value::from_iter(values) })
        };
        let entities = || room.entities.iter().filter(|entity| entity.kind == kind.name());
        let shown = entities()
            .take(MAX_SHOWN_ENTITIES)
            .map(|it| row(it.id().get(), it.owner(), &it.fields));
        let (count, rows) = match number {
            0 => (1, vec![row(0, None, &room.state)]),
            _ => (entities().count(), shown.collect()),
        };
        let fields = Value::from_iter(kind.fields().iter().map(|field| field.name()));
        json!({ "name": kind.name(), "fields": fields, "count": count, "entities": rows })
    };
    room.schema().kinds().iter().enumerate().map(describe).collect()
}
