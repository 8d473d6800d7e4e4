//! The open rooms and their seats. Choosing a room and taking a seat in it are one step under one
//! lock, so no race can overfill a room or open two with one name.

mod handover;
mod restore;
mod rounds;
mod zones;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

use serde::{Deserialize, Serialize};
use tickwire::engine::{JoinParts, Label, Tenancy};
use tickwire::{Blueprint, Code, Reason};
use tickwire_backend::transport::{NodeId, RoomChange};

pub(crate) use self::restore::Restored;
pub(crate) use self::rounds::Marker;
use self::rounds::{Keeping, Row};
pub(crate) use self::zones::Overflow;
use self::zones::World;
use crate::cluster::Deed;
use crate::codes::{self, SERVED_LENGTH, name_key};
use crate::keeper::{Errand, Errands};
use crate::link::Socket;
use crate::meters::Meters;
use crate::secrets;
use crate::worker::Order;

#[derive(Clone)]
pub(crate) struct Directory(Arc<Mutex<Rooms>>);

struct Rooms {
    /// The latest rules of each game that the server runs.
    games: Vec<Blueprint>,
    capacity: Capacity,
    meters: Arc<Meters>,
    seats: usize,
    by_id: BTreeMap<u64, Entry>,
    by_code: HashMap<String, u64>,
    by_name: HashMap<(String, String), u64>,
    /// Its own, and then those of other nodes.
    workers: Vec<Worker>,
    overflow: Overflow,
    node: NodeId,
    next_id: u64,
    /// Unless this server keeps no rooms.
    keeper: Option<Errands>,
    /// How many rounds of saving it has begun.
    markers: u64,
    set_aside: HashSet<u64>,
    is_stopping: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Capacity {
    pub rooms: usize,
    pub players: usize,
}

/// One node's time with a room.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Term {
    pub epoch: u32,
    pub node: NodeId,
}

struct Worker {
    orders: Sender<Order>,
    /// The number of its rooms and zones.
    load: usize,
}

struct Entry {
    game: Blueprint,
    label: Label,
    worker: usize,
    started: bool,
    players: u32,
    spectators: u32,
    world: World,
    keeping: Keeping,
    /// Whether it is being saved for another node.
    is_leaving: bool,
}

/// A seat, until it is dropped. A room is listed for as long as anyone holds one.
pub(crate) struct Reservation {
    directory: Directory,
    pub spectator: bool,
    pub label: Label,
    /// For its ticket.
    pub secret: u128,
    pub term: Term,
    worker: usize,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Listing {
    pub game: String,
    pub code: String,
    pub name: Option<String>,
    pub players: u32,
    pub max_players: u32,
    pub spectators: u32,
    pub started: bool,
    pub joinable: bool,
    pub hosted: bool,
}

impl Listing {
    /// The least come first in a list.
    pub fn rank(&self) -> impl Ord + use<> {
        (!self.joinable, Reverse(self.players))
    }
}

impl Directory {
    pub fn new(
        games: Vec<Blueprint>,
        workers: &[Sender<Order>],
        (capacity, meters): (Capacity, Arc<Meters>),
        keeper: Option<Errands>,
    ) -> Self {
        let (by_id, by_code, by_name, markers, set_aside, is_stopping) = Default::default();
        let workers =
            workers.iter().map(|orders| Worker { orders: orders.clone(), load: 0 }).collect();
        let rooms = Rooms {
            games,
            capacity,
            meters,
            seats: 0,
            by_id,
            by_code,
            by_name,
            workers,
            overflow: Overflow::default(),
            node: 0,
            next_id: 1,
            keeper,
            markers,
            set_aside,
            is_stopping,
        };
        Self(Arc::new(Mutex::new(rooms)))
    }

    fn lock(&self) -> MutexGuard<'_, Rooms> {
        crate::lock(&self.0)
    }

    pub fn games(&self) -> Vec<Blueprint> {
        self.lock().games.clone()
    }

    pub fn game(&self, name: &str) -> Option<Blueprint> {
        self.lock().game(name).cloned()
    }

    /// Puts new rules in the place of a game's, for the rooms that are open and those to come.
    pub fn reload(&self, game: &Blueprint) -> Result<(), Reason> {
        let (mut rooms, name) = (self.lock(), game.schema().name());
        let old = rooms.games.iter_mut().find(|old| old.schema().name() == name);
        let old = old.ok_or(Code::UnknownGame)?;
        *old = game.succeeding(old).map_err(|error| error.to_string())?;
        let game = old.clone();
        let entries = rooms.by_id.values_mut().filter(|entry| entry.runs(name));
        entries.for_each(|entry| entry.game = game.clone());
        rooms.tell(&BTreeSet::new(), || Order::Reload(game.clone()));
        Ok(())
    }

    /// How many players have the room that a join leads to, if that is here to stay.
    pub fn peek(&self, join: &JoinParts) -> Option<u32> {
        let rooms = self.lock();
        let id = rooms.choose(rooms.game(&join.game)?, join).ok().flatten();
        id.map(|id| &rooms.by_id[&id]).filter(|it| !it.is_leaving).map(|entry| entry.players)
    }

    /// A node gives `None` if the room is leaving, or would be a new one for which it has no deed.
    pub fn reserve(
        &self,
        join: &JoinParts,
        deed: Option<Deed>,
    ) -> Result<Option<Reservation>, Reason> {
        let mut rooms = self.lock();
        if rooms.is_stopping {
            return Err(Code::ServerStopping.into());
        } else if rooms.seats >= rooms.capacity.players {
            return Err(Code::ServerFull.into());
        }
        let game = &rooms.game(&join.game).ok_or(Code::UnknownGame)?.clone();
        let id = match rooms.choose(game, join)? {
            None if join.spectate => {
                return Err(Reason::new(Code::NoSuchRoom, "there is no such room to watch"));
            }
            None => rooms.open(game, join, deed)?,
            found => found,
        };
        let entry = id.and_then(|id| rooms.by_id.get_mut(&id)).filter(|it| !it.is_leaving);
        let Some(entry) = entry else { return Ok(None) };
        entry.check_seat(join.spectate)?;
        let reservation = self.seat(entry, join.spectate, secrets::secret());
        rooms.seats += 1;
        Ok(Some(reservation))
    }

    fn seat(&self, entry: &mut Entry, spectator: bool, secret: u128) -> Reservation {
        *entry.seats(spectator) += 1;
        let (label, term, worker) = (entry.label.clone(), entry.keeping.term, entry.worker);
        Reservation { directory: self.clone(), spectator, label, secret, term, worker }
    }

    /// Passes a new client to the worker that runs its room.
    pub fn join(
        &self,
        socket: Socket,
        reservation: Reservation,
        name: String,
        tenancy: Option<Tenancy>,
    ) {
        let orders = self.lock().workers[reservation.worker].orders.clone();
        // This fails only once the server has stopped, and dropping the order closes the link.
        drop(orders.send(Order::Join { socket, reservation, name, tenancy }));
    }

    pub fn run_of(&self, room: u64) -> Option<(Blueprint, Term)> {
        self.lock().by_id.get(&room).map(|entry| (entry.game.clone(), entry.keeping.term))
    }

    pub fn is_stopping(&self) -> bool {
        self.lock().is_stopping
    }

    pub fn seats(&self) -> usize {
        self.lock().seats
    }

    pub fn is_full(&self) -> bool {
        let rooms = self.lock();
        rooms.seats >= rooms.capacity.players || rooms.check_room().is_err()
    }

    /// Its own and those of other nodes.
    pub fn tell_every_worker(&self, order: impl Fn() -> Order) {
        self.lock().workers.iter().for_each(|worker| drop(worker.orders.send(order())));
    }

    pub fn set_started(&self, room: u64, started: bool) {
        self.lock().by_id.entry(room).and_modify(|entry| entry.started = started);
    }

    /// Public rooms.
    pub fn list(&self, game: Option<&str>) -> Vec<Listing> {
        let rooms = self.lock();
        let wanted =
            |entry: &&Entry| !entry.label.private && game.is_none_or(|game| entry.runs(game));
        rooms.by_id.values().filter(wanted).map(Entry::listing).collect()
    }
}

impl Rooms {
    fn game(&self, name: &str) -> Option<&Blueprint> {
        self.games.iter().find(|game| game.schema().name() == name)
    }

    /// The room that a join leads to, or `None` for a new one.
    fn choose(&self, game: &Blueprint, join: &JoinParts) -> Result<Option<u64>, Reason> {
        let game = game.schema().name();
        if let Some(typed) = &join.code {
            let found =
                self.by_code.get(&codes::plain(typed)).filter(|id| self.by_id[id].runs(game));
            let missing = || Reason::new(Code::NoSuchRoom, "no room has that code");
            return found.map(|&id| Some(id)).ok_or_else(missing);
        }
        if let Some(name) = &join.room {
            return match self.by_name.get(&name_key(game, name)) {
                Some(_) if join.create => Err(Code::NameTaken.into()),
                found => Ok(found.copied()),
            };
        }
        if join.create || join.private {
            return Ok(None);
        }
        let public = self
            .by_id
            .values()
            .filter(|entry| entry.runs(game) && !entry.label.private && !entry.is_leaving);
        let open = public.filter(|entry| entry.check_seat(join.spectate).is_ok());
        Ok(open.min_by_key(|entry| Reverse(entry.players)).map(|entry| entry.label.id))
    }

    fn check_room(&self) -> Result<(), Reason> {
        if self.meters.is_overloaded() {
            return Err(Reason::new(
                Code::ServerFull,
                "the server is too busy to open another room",
            ));
        }
        (self.by_id.len() < self.capacity.rooms).then_some(()).ok_or(Code::ServerFull.into())
    }

    fn open(
        &mut self,
        game: &Blueprint,
        join: &JoinParts,
        deed: Option<Deed>,
    ) -> Result<Option<u64>, Reason> {
        self.check_room()?;
        let (id, code, row) = match deed {
            Some(deed) if deed.node == self.node => (deed.id, deed.keep(), Row::Blank),
            _ if self.node != 0 => return Ok(None),
            _ => {
                let code = codes::unused(SERVED_LENGTH, |code| self.by_code.contains_key(code))?;
                self.next_id += 1;
                (self.next_id - 1, code, Row::None)
            }
        };
        let label = Label { id, code, name: join.room.clone(), private: join.private, zone: None };
        let term = Term { epoch: 1, node: self.node };
        self.list(game.clone(), label, Keeping::new(term, row, Instant::now()));
        Ok(Some(id))
    }

    fn list(&mut self, game: Blueprint, label: Label, keeping: Keeping) {
        let (id, worker, world) = (label.id, self.idlest_worker(), World::default());
        self.workers[worker].load += 1;
        self.by_code.insert(label.code.clone(), id);
        self.by_name
            .extend(label.name.as_ref().map(|name| (name_key(game.schema().name(), name), id)));
        let (started, players, spectators) = Default::default();
        self.by_id.insert(
            id,
            Entry {
                game,
                label,
                worker,
                started,
                players,
                spectators,
                world,
                keeping,
                is_leaving: false,
            },
        );
    }

    /// Tells its own workers, and these of other nodes.
    fn tell(&self, annexes: &BTreeSet<usize>, order: impl Fn() -> Order) {
        for worker in (0..self.meters.workers).chain(annexes.iter().copied()) {
            // One that cannot be told has stopped.
            drop(self.workers[worker].orders.send(order()));
        }
    }

    fn idlest_worker(&self) -> usize {
        (0..self.meters.workers).min_by_key(|&worker| self.workers[worker].load).unwrap_or(0)
    }

    fn ask_keeper(&self, errand: Errand) {
        if let Some(keeper) = &self.keeper {
            keeper.send(errand);
        }
    }

    /// For a room that has ended.
    fn remove(&mut self, id: u64) {
        if self.unlist(id).is_some_and(|entry| entry.keeping.row != Row::None) {
            self.ask_keeper(Errand::Change(id, RoomChange::Delete));
        }
    }

    fn unlist(&mut self, id: u64) -> Option<Entry> {
        let entry = self.by_id.remove(&id)?;
        let Entry { game, label, worker, world, .. } = &entry;
        let workers = world.zones.values().map(|zone| zone.worker).chain([*worker]);
        workers.for_each(|worker| self.workers[worker].load -= 1);
        world.annexes.iter().for_each(|&it| drop(self.workers[it].orders.send(Order::Unlist(id))));
        self.seats -= (entry.players + entry.spectators) as usize;
        self.by_code.remove(&label.code);
        if let Some(name) = &label.name {
            self.by_name.remove(&name_key(game.schema().name(), name));
        }
        Some(entry)
    }
}

impl Entry {
    fn runs(&self, game: &str) -> bool {
        self.game.schema().name() == game
    }

    fn seats(&mut self, spectator: bool) -> &mut u32 {
        if spectator { &mut self.spectators } else { &mut self.players }
    }

    fn check_seat(&self, spectator: bool) -> Result<(), Code> {
        let taken = if spectator { self.spectators } else { self.players };
        self.game.schema().check_seat(spectator, taken, self.started)
    }

    fn listing(&self) -> Listing {
        Listing {
            game: self.game.schema().name().into(),
            code: self.label.code.clone(),
            name: self.label.name.clone(),
            players: self.players,
            max_players: self.game.schema().max_players(),
            spectators: self.spectators,
            started: self.started,
            joinable: self.check_seat(false).is_ok(),
            hosted: false,
        }
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        let mut rooms = self.directory.lock();
        let Rooms { by_id, seats, .. } = &mut *rooms;
        // The room may have gone, and come back.
        let entry = by_id.get_mut(&self.label.id).filter(|it| it.keeping.term == self.term);
        let Some(entry) = entry else { return };
        *seats -= 1;
        *entry.seats(self.spectator) -= 1;
        entry.world.travellers.remove(&self.secret);
        if entry.players + entry.spectators == 0 {
            rooms.remove(self.label.id);
        }
    }
}
