//! A thread that runs rooms and owns their links. It wakes for ticks and orders alone.

mod office;
mod room;

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use tickwire::client::Ticket;
use tickwire::engine::{Arrival, Host, Label, Link, Mail, ServiceCall, Tenancy, goodbye};
use tickwire::{Blueprint, Code, Reason, Refusal};

pub(crate) use self::office::{HomeOffice, Office, Report};
pub(crate) use self::room::Room;
use crate::archive::Archive;
use crate::directory::{Marker, Reservation, Term};
use crate::limits::{MAX_CATCH_UP_TICKS, MAX_ORDERS_BETWEEN_TICKS};
use crate::link::Socket;
use crate::meters::Meters;
use crate::secrets::random;

pub(crate) enum Order {
    Join {
        socket: Socket,
        reservation: Reservation,
        name: String,
        tenancy: Option<Tenancy>,
    },
    Claim(Ticket, Claim),
    Mail {
        label: Label,
        mail: Mail<Socket>,
    },
    /// From the backend, for the run of a room that has this number.
    Reply {
        to: (Address, u64),
        call: ServiceCall,
        result: Result<String, Refusal>,
    },
    /// For the rooms of the game that has this name.
    Reload(Blueprint),
    /// A zone that an earlier process saved.
    Adopt(Box<Host<Socket>>, Term),
    Save(Arc<Marker>),
    /// Ends a room's zones with no further hook, since it has been set aside.
    Abandon(u64),
    /// Lets go of a room's zones and links without a word, since it goes on from its save.
    Release(u64),
    /// The room is no longer listed. Only a worker on another node needs telling.
    Unlist(u64),
    Visit(Visit),
    /// It closes its rooms, but for those with these ids, which are safely stored.
    Stop(BTreeSet<u64>),
}

/// Something to do with all of a worker's rooms, between two ticks.
pub(crate) type Visit = Box<dyn FnOnce(&mut dyn Iterator<Item = &mut Room>) + Send>;

/// What the holder of a ticket wants with its seat.
pub(crate) enum Claim {
    Resume {
        socket: Socket,
        received: Option<u64>,
    },
    Forfeit,
    /// The server itself wants it ended.
    Evict(Reason),
}

/// A listed room's id, and which of its zones this is. `None` is the entrance, or the only one.
pub(crate) type Address = (u64, Option<String>);

pub(crate) struct Worker {
    around: Surroundings,
    office: Box<dyn Office>,
    orders: Receiver<Order>,
    /// When the first of its rooms is next due.
    next_tick: Duration,
    rooms: BTreeMap<Address, Room>,
    /// Those that have been saved for the last time, after which none may tick but to close.
    still: BTreeSet<u64>,
    /// What it has added to the meters' rooms and seats.
    counted: (i64, i64),
}

/// What a worker's rooms reach.
#[derive(Clone)]
pub(crate) struct Surroundings {
    /// Ticks fall on whole periods from here on every worker. So rooms with one rate share their
    /// wake-ups, and the zones of a world keep step.
    pub start: Instant,
    pub closer: Sender<Socket>,
    pub archive: Option<Archive>,
    pub meters: Arc<Meters>,
}

impl Surroundings {
    pub fn close(&self, socket: Socket) {
        // The closer outlives the workers.
        drop(self.closer.send(socket));
    }
}

impl Worker {
    pub fn new(
        orders: Receiver<Order>,
        office: impl Office + 'static,
        around: Surroundings,
    ) -> Self {
        let (next_tick, rooms) = (Duration::MAX, BTreeMap::new());
        Self {
            around,
            office: Box::new(office),
            orders,
            next_tick,
            rooms,
            still: BTreeSet::new(),
            counted: (0, 0),
        }
    }

    /// Until it is told to stop.
    pub fn run(mut self) {
        while self.pass(self.next_tick.saturating_sub(self.around.start.elapsed()), false) {}
    }

    /// Does all that is due, with no wait, for a worker that has no thread of its own.
    pub fn poll(&mut self) {
        self.pass(Duration::ZERO, true);
        // A caller who comes less often than the rooms tick must not slow them down.
        for _ in 0..MAX_CATCH_UP_TICKS {
            if self.next_tick <= self.around.start.elapsed() {
                self.tick_what_is_due();
            }
        }
    }

    /// Returns whether to go on.
    fn pass(&mut self, patience: Duration, is_rare: bool) -> bool {
        let mut first = match self.orders.recv_timeout(patience) {
            Err(RecvTimeoutError::Disconnected) => Some(Order::Stop(BTreeSet::new())),
            received => received.ok(),
        };
        // Ticks come first, so that mail from one tick is not seen by another zone's same tick.
        if self.next_tick <= self.around.start.elapsed() {
            self.tick_what_is_due();
        }
        // A worker whose ticks are always due must still get through its orders.
        let is_pressed = is_rare || self.next_tick <= self.around.start.elapsed();
        let count =
            usize::from(first.is_some()) + usize::from(is_pressed) * MAX_ORDERS_BETWEEN_TICKS;
        for _ in 0..count {
            let Some(order) = first.take().or_else(|| self.orders.try_recv().ok()) else { break };
            if let Some(saved) = self.obey(order) {
                self.stop(&saved);
                return false;
            }
        }
        true
    }

    /// Gives back what an order to stop holds.
    fn obey(&mut self, order: Order) -> Option<BTreeSet<u64>> {
        match order {
            Order::Join { socket, reservation, .. }
                if self.still.contains(&reservation.label.id) =>
            {
                self.refuse(socket, Code::ServerStopping)
            }
            Order::Join { socket, reservation, name, tenancy } => {
                match self.open(&reservation.label) {
                    Ok(room) => {
                        let Reservation { secret, spectator, .. } = reservation;
                        let reservation = Box::new(reservation);
                        room.host.join(
                            socket,
                            Arrival { name, spectator, secret, reservation, tenancy },
                        );
                    }
                    Err(code) => self.refuse(socket, code),
                }
            }
            Order::Claim(ticket, claim) => self.claim(ticket, claim),
            Order::Mail { label, mail } => self.deliver(&label, mail),
            Order::Reply { to: (address, run), call, result } => {
                let room = self.rooms.get_mut(&address).filter(|room| room.host.run == run);
                room.into_iter().for_each(|room| room.host.reply(&call, result.as_deref()));
            }
            Order::Reload(game) => {
                let hosts = self.rooms.values_mut().map(|room| &mut room.host);
                hosts
                    .filter(|host| host.blueprint().schema().name() == game.schema().name())
                    .for_each(|host| host.reload(&game));
            }
            Order::Adopt(host, term) => self.adopt(*host, term),
            Order::Abandon(id) => {
                let zones = self.rooms.range_mut((id, None)..(id + 1, None));
                zones.for_each(|(_, room)| room.host.abandon(&Code::GameFailed.into()));
            }
            Order::Release(id) => {
                let zones = self.rooms.extract_if((id, None)..(id + 1, None), |_, _| true);
                zones.for_each(|(_, mut room)| room.hang_up(&self.around));
                self.still.remove(&id);
                self.count();
            }
            Order::Unlist(_) => {}
            Order::Visit(visit) => visit(&mut self.rooms.values_mut()),
            Order::Save(marker) => self.save(&marker),
            Order::Stop(saved) => return Some(saved),
        }
        None
    }

    fn open(&mut self, label: &Label) -> Result<&mut Room, Code> {
        match self.rooms.entry((label.id, label.zone.clone())) {
            Entry::Occupied(entry) => Ok(entry.into_mut()),
            Entry::Vacant(entry) => {
                let (game, term) = self.office.run_of(label.id).ok_or(Code::RoomClosed)?;
                let host =
                    catch_unwind(AssertUnwindSafe(|| Host::new(&game, random(), label.clone())));
                let mut host = host.map_err(|_| Code::GameFailed)?;
                host.run = random();
                let (game, zone) = (game.schema().name(), &label.zone);
                tracing::info!(game, room = label.id, zone, "room opened");
                let room = Room::new(host, term, self.around.start.elapsed(), &self.around);
                self.next_tick = self.next_tick.min(room.due());
                Ok(entry.insert(room))
            }
        }
    }

    fn adopt(&mut self, host: Host<Socket>, term: Term) {
        let address = (host.label().id, host.label().zone.clone());
        let room = Room::new(host, term, self.around.start.elapsed(), &self.around).on_trial();
        self.next_tick = self.next_tick.min(room.due());
        self.rooms.insert(address, room);
    }

    fn save(&mut self, marker: &Marker) {
        self.still.extend(marker.rooms.iter().filter(|_| marker.is_last));
        let zones_of = |&id: &u64| {
            let zones = self.rooms.range((id, None)..(id + 1, None));
            (id, zones.map(|(_, room)| room.host.save(marker.is_last)).collect())
        };
        self.office
            .report(Report::Saved(marker.number, marker.rooms.iter().map(zones_of).collect()));
    }

    fn deliver(&mut self, label: &Label, mail: Mail<Socket>) {
        let opened = self.open(label);
        let is_open = opened.is_ok();
        match opened {
            Ok(room) => room.host.deliver(mail),
            Err(code) => {
                mail.abandon(code.into()).into_iter().for_each(|link| self.around.close(link))
            }
        }
        self.office.report(Report::Delivered(label.clone(), is_open));
    }

    fn claim(&mut self, ticket: Ticket, claim: Claim) {
        let room = self.rooms.get_mut(&(ticket.room(), self.office.zone_of(ticket)));
        match (room.filter(|room| room.host.holds(ticket)), claim) {
            (Some(room), Claim::Resume { socket, received }) => {
                room.host.resume(socket, ticket, received)
            }
            (Some(room), Claim::Forfeit) => room.host.forfeit(ticket),
            (Some(room), Claim::Evict(why)) => room.host.evict(ticket, why),
            // The seat may have moved on since the door looked.
            (None, claim) => {
                if let Some(Claim::Resume { socket, .. }) = self.office.pursue(ticket, claim) {
                    self.refuse(socket, Code::SeatExpired);
                }
            }
        }
    }

    fn refuse(&mut self, mut socket: Socket, code: Code) {
        socket.send(&goodbye(code.into()));
        self.around.close(socket);
    }

    fn tick_what_is_due(&mut self) {
        let (now, mut next) = (self.around.start.elapsed(), Duration::MAX);
        self.rooms.retain(|address, room| {
            if self.still.contains(&address.0) {
                return true;
            } else if room.due() <= now {
                room.keep_time(address, now, &self.around.meters);
                room.tick(address, &*self.office, &self.around);
            }
            next = next.min(room.due());
            !room.host.is_closed()
        });
        self.next_tick = next;
        self.count();
    }

    fn count(&mut self) {
        let seats = self.rooms.values().map(|room| room.host.occupancy() as i64).sum();
        let before = std::mem::replace(&mut self.counted, (self.rooms.len() as i64, seats));
        self.around.meters.rooms.inc_by(self.counted.0 - before.0);
        self.around.meters.seats.inc_by(self.counted.1 - before.1);
    }

    fn stop(&mut self, saved: &BTreeSet<u64>) {
        // Travellers who are on their way here get their hooks and their goodbye.
        let late: Vec<_> = self.orders.try_iter().take(MAX_ORDERS_BETWEEN_TICKS).collect();
        late.into_iter().for_each(|order| _ = self.obey(order));
        for (address, mut room) in std::mem::take(&mut self.rooms) {
            if saved.contains(&address.0) {
                room.hang_up(&self.around);
            } else {
                room.host.close(Code::ServerStopping.into());
                room.tick(&address, &*self.office, &self.around);
            }
        }
        self.count();
    }
}
