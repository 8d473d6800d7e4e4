//! A thread that runs rooms and owns their sockets. It wakes for ticks and arrivals alone.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use tickwire::client::Ticket;
use tickwire::engine::{Arrival, Host, Link, goodbye};
use tickwire::{Code, Reason};

use crate::directory::{Directory, Reservation, random};
use crate::limits::MAX_CATCH_UP_TICKS;
use crate::socket::Socket;

const NANOS: u128 = 1_000_000_000;

pub(crate) enum Order {
    Join { socket: Socket, reservation: Reservation, name: String, spectator: bool },
    Resume { socket: Socket, ticket: Ticket, received: Option<u64> },
    Stop,
}

pub(crate) struct Worker {
    directory: Directory,
    /// Ticks fall on whole periods from here, so rooms with one rate share their wake-ups.
    epoch: Instant,
    rooms: BTreeMap<u64, Room>,
    /// It outlives the workers, so sending cannot fail.
    closer: Sender<Socket>,
}

struct Room {
    host: Host<Socket>,
    /// The period, counted from the epoch, at whose start the next tick is due.
    next_beat: u64,
    listed_as_started: bool,
    has_lagged: bool,
}

impl Worker {
    pub fn run(directory: Directory, orders: &Receiver<Order>, closer: Sender<Socket>) {
        let mut worker = Self { directory, epoch: Instant::now(), rooms: BTreeMap::new(), closer };
        loop {
            match orders.recv_timeout(worker.time_to_spare()) {
                Ok(Order::Join { socket, reservation, name, spectator }) => {
                    worker.join(socket, reservation, name, spectator);
                }
                Ok(Order::Resume { socket, ticket, received }) => {
                    match worker.rooms.get_mut(&ticket.room()) {
                        Some(room) => room.host.resume(socket, ticket, received),
                        None => worker.refuse(socket, Code::SeatExpired),
                    }
                }
                Ok(Order::Stop) | Err(RecvTimeoutError::Disconnected) => return worker.stop(),
                Err(RecvTimeoutError::Timeout) => {}
            }
            worker.tick_what_is_due();
        }
    }

    fn time_to_spare(&self) -> Duration {
        let next_tick = self.rooms.values().map(Room::due).min().unwrap_or(Duration::MAX);
        next_tick.saturating_sub(self.epoch.elapsed())
    }

    fn join(&mut self, socket: Socket, reservation: Reservation, name: String, spectator: bool) {
        let Reservation { game, label, .. } = &reservation;
        let room = match self.rooms.entry(label.id) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(_) if self.directory.worker_of(label.id).is_none() => {
                return self.refuse(socket, Code::RoomClosed);
            }
            Entry::Vacant(entry) => {
                let Ok(host) =
                    catch_unwind(AssertUnwindSafe(|| Host::new(game, random(), label.clone())))
                else {
                    return self.refuse(socket, Code::GameFailed);
                };
                tracing::info!(game = game.schema().name(), room = label.id, "room opened");
                let mut room =
                    Room { host, next_beat: 0, listed_as_started: false, has_lagged: false };
                room.next_beat = room.beat_at(self.epoch.elapsed()) + 1;
                entry.insert(room)
            }
        };
        let secret = u128::from(random()) << 64 | u128::from(random());
        room.host
            .join(socket, Arrival { name, spectator, secret, reservation: Box::new(reservation) });
    }

    fn refuse(&mut self, mut socket: Socket, code: Code) {
        socket.send(&goodbye(code.into()));
        drop(self.closer.send(socket));
    }

    fn tick_what_is_due(&mut self) {
        let now = self.epoch.elapsed();
        self.rooms.retain(|&id, room| {
            if room.due() <= now {
                room.keep_time(id, now);
                room.tick(id, &self.directory, &self.closer);
            }
            !room.host.is_closed()
        });
    }

    fn stop(self) {
        for (id, mut room) in self.rooms {
            room.host.close(Code::ServerStopping.into());
            room.tick(id, &self.directory, &self.closer);
        }
    }
}

impl Room {
    fn rate(&self) -> u128 {
        self.host.blueprint().schema().tick_rate().into()
    }

    fn due(&self) -> Duration {
        Duration::from_nanos((u128::from(self.next_beat) * NANOS).div_ceil(self.rate()) as u64)
    }

    fn beat_at(&self, time: Duration) -> u64 {
        (time.as_nanos() * self.rate() / NANOS) as u64
    }

    fn keep_time(&mut self, id: u64, now: Duration) {
        let behind = self.beat_at(now).saturating_sub(self.next_beat);
        if behind > MAX_CATCH_UP_TICKS {
            self.next_beat += behind;
            if !std::mem::replace(&mut self.has_lagged, true) {
                tracing::warn!(
                    room = id,
                    "the room fell {behind} ticks behind, and skipped that time"
                );
            }
        }
        self.next_beat += 1;
    }

    fn tick(&mut self, id: u64, directory: &Directory, closer: &Sender<Socket>) {
        // A room that is empty but still listed has someone on their way to it.
        if self.host.is_empty() && directory.worker_of(id).is_none() {
            self.host.close(Code::RoomClosed.into());
        }
        let panicked = catch_unwind(AssertUnwindSafe(|| self.host.tick())).is_err();
        if panicked {
            self.host.abandon(&Reason::from(Code::GameFailed));
        }
        self.host.ended_links().for_each(|socket| drop(closer.send(socket)));
        let blueprint = self.host.blueprint().clone();
        let game = blueprint.schema().name();
        self.host.warnings().for_each(|warning| tracing::warn!(game, room = id, "{warning}"));
        if self.listed_as_started != self.host.has_started() {
            self.listed_as_started = self.host.has_started();
            directory.set_started(id, self.listed_as_started);
        }
        if self.host.is_closed() {
            directory.remove(id);
            if panicked {
                tracing::error!(game, room = id, "room closed, because its rules panicked");
            } else {
                tracing::info!(game, room = id, "room closed");
            }
        }
    }
}
