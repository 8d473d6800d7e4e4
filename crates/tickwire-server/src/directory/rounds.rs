//! Saving a room whose zones are on several workers, with none of them waiting for another.
//!
//! A round begins with a marker in every worker's queue, put there under the lock that mail is sent under. Each worker saves its
//! zones as it comes to the marker. Mail from before the markers has reached its zone by then. Mail that a worker sends after
//! them, but before it has saved, would be in neither zone, so the round keeps a copy. This is Chandy and Lamport's snapshot.

use std::collections::BTreeSet;
use std::sync::mpsc::Sender;
use std::sync::{Arc, mpsc};
use std::time::Instant;

use serde::{Deserialize, Serialize};
use tickwire::engine::{Mail, SavedRoom, SavedZone};
use tickwire_backend::transport::RoomChange;

use super::{Directory, Entry, Rooms, Term};
use crate::keeper::{Errand, Snapshot};
use crate::limits::SAVE_INTERVAL;
use crate::link::Socket;
use crate::worker::Order;

#[derive(Serialize, Deserialize)]
pub(crate) struct Marker {
    pub number: u64,
    pub rooms: Vec<u64>,
    /// Whether they are to go on in another process.
    pub is_last: bool,
    /// Dropped when every worker has been through.
    #[serde(skip)]
    _unseen: Option<Sender<()>>,
}

/// How a listed room stands with the store.
pub(super) struct Keeping {
    pub term: Term,
    pub row: Row,
    /// When it is next to be saved, if its game asks for that.
    pub due: Instant,
    round: Option<Round>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Row {
    None,
    /// That of a cluster, with no save in it.
    Blank,
    /// The one that it was restored from, which stays while so many of its zones are on trial under the present rules.
    Inherited(usize),
    Own,
}

struct Round {
    /// Its marker's.
    number: u64,
    is_last: bool,
    /// The workers that have yet to save their zones.
    awaited: BTreeSet<usize>,
    room: SavedRoom,
}

impl Keeping {
    pub fn new(term: Term, row: Row, due: Instant) -> Self {
        Self { term, row, due, round: None }
    }

    pub fn awaits(&self, worker: usize) -> bool {
        self.round.as_ref().is_some_and(|round| round.awaited.contains(&worker))
    }

    pub fn note_mail(&mut self, sender: usize, mail: &Mail<Socket>) {
        if let Some(round) = self.round.as_mut().filter(|round| round.awaited.contains(&sender)) {
            round.room.mail.push(mail.save(round.is_last));
        }
    }
}

impl Directory {
    /// Begins a round for each room that is due.
    pub fn save_what_is_due(&self, now: Instant) {
        let mut rooms = self.lock();
        let Rooms { by_id, keeper: Some(keeper), is_stopping: false, .. } = &mut *rooms else {
            return;
        };
        let mut due = Vec::new();
        for (&id, Entry { game, keeping, is_leaving, .. }) in by_id {
            if keeping.due > now
                || *is_leaving
                || keeping.round.is_some()
                || matches!(keeping.row, Row::Inherited(1..))
            {
                continue;
            } else if game.schema().survives_crashes() {
                // Rooms that were restored together are spread out, or all would be saved at one moment ever after.
                let sixteenths = if keeping.row == Row::Own { 16 } else { 16 - id as u32 % 12 };
                keeping.due = now + SAVE_INTERVAL / 16 * sixteenths;
                due.push(id);
            } else if matches!(keeping.row, Row::Inherited(_) | Row::Own) {
                keeping.row = if keeping.term.node == 0 { Row::None } else { Row::Blank };
                keeper.send(Errand::Change(id, RoomChange::Outdated));
            }
        }
        if !due.is_empty() {
            rooms.begin_rounds(due, false);
        }
    }

    /// Stops admitting, has every room stand still, and begins their last rounds. What it gives is disconnected once the
    /// keeper has been given them.
    pub fn save_for_the_last_time(&self) -> mpsc::Receiver<()> {
        let mut rooms = self.lock();
        rooms.is_stopping = true;
        let all = rooms.by_id.keys().copied().collect();
        rooms.begin_rounds(all, true)
    }

    /// Takes a worker's zones of each of a marker's rooms.
    pub fn saved(&self, worker: usize, marker: u64, saved: Vec<(u64, Vec<SavedZone>)>) {
        let mut rooms = self.lock();
        let Rooms { by_id, keeper: Some(keeper), .. } = &mut *rooms else { return };
        for (id, zones) in saved {
            let Some(Entry { game, keeping, .. }) = by_id.get_mut(&id) else { continue };
            let round = keeping.round.as_mut().filter(|round| round.number == marker);
            let Some(round) = round.filter(|round| round.awaited.contains(&worker)) else {
                continue;
            };
            round.awaited.remove(&worker);
            round.room.zones.extend(zones);
            let whole = keeping.round.take_if(|round| round.awaited.is_empty());
            // A room whose first player is still at the door has no zone.
            if let Some(Round { room, is_last, .. }) = whole.filter(|it| !it.room.zones.is_empty())
            {
                keeping.row = Row::Own;
                let (game, epoch) = (game.schema().name().into(), keeping.term.epoch);
                keeper.send(Errand::Put(Snapshot { room, game, epoch, is_last }));
            }
        }
    }
}

impl Rooms {
    /// What it gives is disconnected once every worker has saved.
    pub(super) fn begin_rounds(&mut self, rooms: Vec<u64>, is_last: bool) -> mpsc::Receiver<()> {
        self.markers += 1;
        let (number, mut annexes) = (self.markers, BTreeSet::new());
        for id in &rooms {
            let entry = self.by_id.get_mut(id).expect("the room was found under this lock");
            let zones = entry.world.zones.values().map(|zone| zone.worker);
            let awaited = zones.chain([entry.worker]).collect();
            let room =
                SavedRoom { label: entry.label.clone(), zones: Vec::new(), mail: Vec::new() };
            annexes.extend(&entry.world.annexes);
            entry.is_leaving |= is_last;
            entry.keeping.round = Some(Round { number, is_last, awaited, room });
        }
        let (unseen, seen) = mpsc::channel();
        let marker = Arc::new(Marker { number, rooms, is_last, _unseen: Some(unseen) });
        self.tell(&annexes, || Order::Save(marker.clone()));
        seen
    }
}
