//! Cloud saves. A write names the version that it grew from, so no device's clock decides anything, and a
//! write that comes second is kept beside the first.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::raw;
use super::wallet::{Items, Wallet};
use crate::handler::Handler;
use crate::limits::{
    HEAVIEST, HEAVY, MAX_ALL_SAVES_BYTES, MAX_LABEL_BYTES, MAX_SAVE_BYTES, MAX_SLOTS, MAX_VERSIONS,
};
use crate::store::params;
use crate::{Access, AccountId, Call, Player, Refusal, check_name};

/// The greatest version that was ever deleted. Numbers go on from there, so that none comes to mean another save.
const FLOOR: &str = "$saves";

#[derive(Clone, Serialize, JsonSchema)]
#[schemars(rename = "SaveVersion")]
struct Version {
    slot: String,
    version: i64,
    /// The version that it grew from, or 0.
    base: i64,
    /// Whether it came second, and so is not the slot's save.
    conflict: bool,
    /// When the server took it, in milliseconds since 1970.
    at: i64,
    bytes: i64,
    label: String,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Save {
    #[serde(flatten)]
    version: Version,
    data: Box<RawValue>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SaveWrite {
    slot: String,
    /// The version that this device last read or wrote, or 0 if it never has.
    base: i64,
    /// Any JSON.
    data: Box<RawValue>,
    /// For a person who must choose between two saves, such as the chapter and the time played.
    #[serde(default)]
    label: String,
    /// Copies in conflict that this write settles. They become part of the history.
    #[serde(default)]
    resolves: Vec<i64>,
}

#[derive(Serialize, JsonSchema)]
struct SaveWritten {
    /// Under which the data was kept.
    version: i64,
    /// The slot's save, if that is another than this write.
    conflict: Option<Version>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SaveRead {
    slot: String,
    /// The slot's save, without.
    version: Option<i64>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SaveSlot {
    slot: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SaveDeletion {
    slot: String,
    /// The slot's version, so that a device cannot delete what it has not seen.
    base: i64,
}

#[derive(Serialize, JsonSchema)]
struct SaveVersions {
    saves: Vec<Version>,
}

#[derive(Serialize, JsonSchema)]
struct SaveExport {
    format: u32,
    uid: AccountId,
    /// Each slot's data.
    saves: BTreeMap<String, Box<RawValue>>,
    items: Items,
    entitlements: Vec<String>,
}

pub(crate) fn handlers() -> [Handler; 6] {
    [
        Handler::new(60, "saves.write", Access::PLAYER, write).costing(HEAVY / 5),
        Handler::new(61, "saves.read", Access::PLAYER, read).costing(HEAVY / 5),
        Handler::new(62, "saves.list", Access::PLAYER, list).costing(5),
        Handler::new(63, "saves.history", Access::PLAYER, history).costing(5),
        Handler::new(64, "saves.delete", Access::PLAYER, delete).costing(5),
        Handler::new(65, "saves.export", Access::PLAYER, export).costing(HEAVIEST),
    ]
}

/// What the `conflict` column says of a version.
#[derive(Clone, Copy, PartialEq)]
enum Standing {
    InLine = 0,
    InConflict = 1,
    Settled = 2,
}

/// All of an account's versions without their data, newest first within a slot.
struct Shelf(Vec<(Version, Standing)>);

impl Shelf {
    fn of(me: &mut Player) -> Result<Self, Refusal> {
        let query =
            "SELECT slot, version, base, conflict, at, bytes, label FROM saves WHERE uid = $1";
        let read = |(slot, version, base, standing, at, bytes, label): (_, _, _, i64, _, _, _)| {
            let standing = [Standing::InLine, Standing::InConflict, Standing::Settled]
                [standing.clamp(0, 2) as usize];
            (
                Version {
                    slot,
                    version,
                    base,
                    conflict: standing == Standing::InConflict,
                    at,
                    bytes,
                    label,
                },
                standing,
            )
        };
        let mut all: Vec<_> =
            me.world.store.sql.fetch(query, params![me.uid])?.into_iter().map(read).collect();
        all.sort_by(|(a, _), (b, _)| (&a.slot, b.version).cmp(&(&b.slot, a.version)));
        Ok(Self(all))
    }

    fn versions(&self, slot: &str) -> impl Iterator<Item = &Version> {
        self.0.iter().map(|(version, _)| version).filter(move |version| version.slot == slot)
    }

    fn current(&self, slot: &str) -> Option<&Version> {
        self.0
            .iter()
            .find(|(version, standing)| version.slot == slot && *standing == Standing::InLine)
            .map(|(v, _)| v)
    }

    /// Each slot's save and its copies in conflict, which are never dropped for room, and the rest.
    fn split(&self) -> (Vec<&Version>, Vec<&Version>) {
        let mut slots = BTreeSet::new();
        let (live, past): (Vec<_>, Vec<_>) = self.0.iter().partition(|(version, standing)| {
            version.conflict || *standing == Standing::InLine && slots.insert(&version.slot)
        });
        (live.into_iter().map(|(v, _)| v).collect(), past.into_iter().map(|(v, _)| v).collect())
    }
}

fn with_data(me: &mut Player, version: &Version) -> Result<Save, Refusal> {
    let query = "SELECT data FROM saves WHERE uid = $1 AND slot = $2 AND version = $3";
    let data = me.world.store.sql.one(query, params![me.uid, &version.slot, version.version])?;
    Ok(Save { version: version.clone(), data: raw(data.map(|(data,)| data).unwrap_or_default())? })
}

fn no_such(slot: &str) -> Refusal {
    Refusal::new(
        "not_found",
        format!("there is no such save in the slot {}", crate::wire::shown(slot)),
    )
}

fn write(
    call: &mut Call,
    SaveWrite { slot, base, data, label, resolves }: SaveWrite,
) -> Result<SaveWritten, Refusal> {
    check_name("a slot", &slot)?;
    if label.len() > MAX_LABEL_BYTES || label.contains('\0') {
        return Err(Refusal::new(
            "bad_argument",
            format!("a label is text of {MAX_LABEL_BYTES} bytes at most"),
        ));
    } else if data.get().len() > MAX_SAVE_BYTES {
        return Err(Refusal::new(
            "too_large",
            format!("a save may have {} MiB at most", MAX_SAVE_BYTES >> 20),
        ));
    }
    let mut me = call.me()?;
    let (shelf, uid, now) = (Shelf::of(&mut me)?, me.uid, me.world.now.wall);
    let newest = shelf.versions(&slot).next().map(|newest| newest.version);
    let version = newest.map_or_else(|| me.fact(FLOOR).map(Option::unwrap_or_default), Ok)? + 1;
    let conflict = shelf.current(&slot).filter(|current| current.version != base).cloned();
    let standing = if conflict.is_some() { Standing::InConflict } else { Standing::InLine };
    for settled in shelf
        .versions(&slot)
        .filter(|v| v.conflict && conflict.is_none() && resolves.contains(&v.version))
    {
        let update = "UPDATE saves SET conflict = $1 WHERE uid = $2 AND slot = $3 AND version = $4";
        me.sql().execute(update, params![Standing::Settled as i64, uid, &slot, settled.version])?;
    }
    me.sql().execute(
        "INSERT INTO saves VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)",
        params![
            uid,
            &slot,
            version,
            base,
            standing as i64,
            now,
            data.get().len() as i64,
            label,
            data.get()
        ],
    )?;
    make_room(&mut me, &slot)?;
    Ok(SaveWritten { version, conflict })
}

/// Drops the oldest history until the limits hold, or refuses if that is not enough.
fn make_room(me: &mut Player, slot: &str) -> Result<(), Refusal> {
    let shelf = Shelf::of(me)?;
    let (live, mut past) = shelf.split();
    let mut bytes: i64 = live.iter().map(|version| version.bytes).sum();
    if live.iter().filter(|version| version.conflict && version.slot == slot).count() > MAX_VERSIONS
    {
        let message =
            format!("{slot:?} has {MAX_VERSIONS} copies in conflict; settle them with `resolves`");
        return Err(Refusal::new("limit_reached", message));
    } else if bytes > MAX_ALL_SAVES_BYTES
        || live.iter().filter(|version| !version.conflict).count() > MAX_SLOTS
    {
        let message = format!(
            "a player has {MAX_SLOTS} slots and {} MiB of saves at most",
            MAX_ALL_SAVES_BYTES >> 20
        );
        return Err(Refusal::new("limit_reached", message));
    }
    past.sort_by_key(|version| (-version.at, -version.version));
    let mut kept = BTreeMap::new();
    for version in past {
        let count = kept.entry(&version.slot).or_insert(1);
        if *count < MAX_VERSIONS && bytes + version.bytes <= MAX_ALL_SAVES_BYTES {
            (*count, bytes) = (*count + 1, bytes + version.bytes);
        } else {
            let key = params![me.uid, &version.slot, version.version];
            me.sql()
                .execute("DELETE FROM saves WHERE uid = $1 AND slot = $2 AND version = $3", key)?;
        }
    }
    Ok(())
}

fn read(call: &mut Call, SaveRead { slot, version }: SaveRead) -> Result<Save, Refusal> {
    let mut me = call.me()?;
    let shelf = Shelf::of(&mut me)?;
    let found = match version {
        Some(number) => shelf.versions(&slot).find(|version| version.version == number),
        None => shelf.current(&slot),
    };
    with_data(&mut me, found.ok_or_else(|| no_such(&slot))?)
}

fn list(call: &mut Call, (): ()) -> Result<SaveVersions, Refusal> {
    Ok(SaveVersions { saves: Shelf::of(&mut call.me()?)?.split().0.into_iter().cloned().collect() })
}

fn history(call: &mut Call, SaveSlot { slot }: SaveSlot) -> Result<SaveVersions, Refusal> {
    Ok(SaveVersions { saves: Shelf::of(&mut call.me()?)?.versions(&slot).cloned().collect() })
}

fn delete(call: &mut Call, SaveDeletion { slot, base }: SaveDeletion) -> Result<(), Refusal> {
    let mut me = call.me()?;
    let shelf = Shelf::of(&mut me)?;
    let current = shelf.current(&slot).ok_or_else(|| no_such(&slot))?.version;
    if current != base || shelf.versions(&slot).any(|version| version.conflict) {
        let message =
            format!("{slot:?} is at version {current}, and must have no copy in conflict");
        return Err(Refusal::new("conflict", message));
    }
    let floor = shelf.versions(&slot).map(|version| version.version).chain(me.fact(FLOOR)?).max();
    me.set_fact(FLOOR, &floor)?;
    let key = params![me.uid, slot];
    me.sql().execute("DELETE FROM saves WHERE uid = $1 AND slot = $2", key).map(drop)
}

fn export(call: &mut Call, (): ()) -> Result<SaveExport, Refusal> {
    let mut me = call.me()?;
    let (shelf, Wallet { items, entitlements, .. }) = (Shelf::of(&mut me)?, me.wallet()?);
    let current = shelf.split().0.into_iter().filter(|version| !version.conflict);
    let saves =
        current.map(|version| Ok((version.slot.clone(), with_data(&mut me, version)?.data)));
    Ok(SaveExport {
        format: 1,
        saves: saves.collect::<Result<_, Refusal>>()?,
        uid: me.uid,
        items,
        entitlements,
    })
}

pub(crate) fn all(me: &mut Player) -> Result<Vec<Save>, Refusal> {
    Shelf::of(me)?.0.iter().map(|(version, _)| with_data(me, version)).collect()
}
