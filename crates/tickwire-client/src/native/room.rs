//! The thread of a room that this process hosts.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use tickwire::client::SavedWorld;
use tickwire::engine::{Action, HostedRoom, LOCAL_PATH, Node};
use tickwire::{Blueprint, Code, Reason};

use super::driver::{Destination, Driver};
use super::lan::Listener;
use super::random;

/// Datagrams that can wait for the game to read them. More are lost, and sent again.
const MAX_WAITING: usize = 1024;

/// Dropping it waits for the room to end, which it does once it has passed on, or has made no progress for 2 seconds.
pub(super) struct RoomThread {
    orders: Sender<Order>,
    reports: Receiver<Report>,
    thread: Option<JoinHandle<Result<SavedWorld, Reason>>>,
    /// The room as it ended, once the thread has been joined.
    last: Result<SavedWorld, Reason>,
}

pub(super) enum Order {
    Datagram(Vec<u8>),
    Listen(Listener),
    Save(Sender<Result<SavedWorld, Reason>>),
    Resign,
}

pub(super) enum Report {
    Datagram(Vec<u8>, Instant),
    Failed(String),
}

impl RoomThread {
    pub fn start(
        commission: Vec<u8>,
        rules: Vec<Blueprint>,
        destination: Option<Destination>,
    ) -> Self {
        let ((orders, queue), (outbox, reports)) =
            (mpsc::channel(), mpsc::sync_channel(MAX_WAITING));
        let work = move || {
            let run = || {
                run(
                    HostedRoom::new(&commission, &rules, random())?,
                    Driver::new(destination),
                    &queue,
                    &outbox,
                )
            };
            let outcome = catch_unwind(AssertUnwindSafe(run));
            let failure = match outcome {
                Ok(Ok(room)) => return room.save(),
                Ok(Err(reason)) => reason,
                Err(_) => Reason::new(Code::GameFailed, "its rules panicked"),
            };
            let _ = outbox.try_send(Report::Failed(failure.message().into()));
            Err(failure)
        };
        let thread = thread::Builder::new()
            .name("tickwire-room".into())
            .spawn(work)
            .expect("the system gives a thread");
        Self { orders, reports, thread: Some(thread), last: Err(Code::RoomClosed.into()) }
    }

    /// A room that has ended takes none.
    pub fn order(&self, order: Order) {
        let _ = self.orders.send(order);
    }

    pub fn reports(&self) -> impl Iterator<Item = Report> {
        self.reports.try_iter().take(MAX_WAITING)
    }

    pub fn save(&mut self) -> Result<SavedWorld, Reason> {
        let (answer, answered) = mpsc::channel();
        self.order(Order::Save(answer));
        answered.recv().unwrap_or_else(|_| {
            self.join();
            self.last.clone()
        })
    }

    fn join(&mut self) {
        if let Some(Ok(last)) = self.thread.take().map(JoinHandle::join) {
            self.last = last;
        }
    }
}

impl Drop for RoomThread {
    fn drop(&mut self) {
        self.order(Order::Resign);
        self.join();
    }
}

/// Returns the room once it has ended.
fn run(
    mut room: HostedRoom,
    mut driver: Driver,
    orders: &Receiver<Order>,
    reports: &SyncSender<Report>,
) -> Result<HostedRoom, Reason> {
    let (mut listeners, mut wait) = (Vec::<Listener>::new(), Some(Duration::ZERO));
    while let Some(longest) = wait {
        let first = match orders.recv_timeout(longest) {
            Err(RecvTimeoutError::Disconnected) => Some(Order::Resign),
            received => received.ok(),
        };
        let now = driver.read(&mut room);
        for order in first.into_iter().chain(orders.try_iter()) {
            match order {
                Order::Datagram(datagram) => room.path_received(LOCAL_PATH, &datagram, now),
                Order::Listen(listener) => listeners.push(listener),
                Order::Save(answer) => drop(answer.send(room.save())),
                Order::Resign => room.resign(now),
            }
        }
        for (hello, link) in listeners.iter_mut().filter_map(Listener::next_caller) {
            room.accept(Box::new(link), &hello, u128::from(random()) << 64 | u128::from(random()));
        }
        let next = room.update(now);
        while let Some(Action::Direct(_, datagram)) = driver.write(&mut room, next.is_none()) {
            let _ = reports.try_send(Report::Datagram(datagram, Instant::now()));
        }
        room.warnings().iter().for_each(|warning| tracing::warn!("{warning}"));
        wait = next.map(|next| (now + next).saturating_sub(driver.time_of(Instant::now())));
    }
    listeners.into_iter().for_each(Listener::close);
    Ok(room)
}
