//! Drives the client from a socket and the system's clock.

use std::ops::{Deref, DerefMut};
use std::time::{Duration, Instant};

use tickwire::client::{Action, Client, Notice, Status, Transport};
use tickwire::{Code, Reason};

use super::address::Address;
use super::socket::{Arrival, Socket};

/// A [`Client`] on a real network. It dereferences to that client, and leaves the room when dropped.
///
/// Only [`wait_until_joined`](Self::wait_until_joined) blocks, and dropping it for up to 50 ms.
pub struct Connection {
    client: Client,
    address: Address,
    transport: Option<Transport>,
    epoch: Instant,
    socket: Option<Socket>,
    /// Why the last socket failed.
    failure: Option<String>,
    held: Vec<Notice>,
}

impl Connection {
    pub(super) fn new(client: Client, address: Address, transport: Option<Transport>) -> Self {
        let mut connection = Self {
            client,
            address,
            transport,
            epoch: Instant::now(),
            socket: None,
            failure: None,
            held: Vec::new(),
        };
        connection.keep_alive();
        connection
    }

    /// Does one drawn frame's work, and returns what has happened since the last. Call it after
    /// setting the input, and before reading entities.
    pub fn update(&mut self) -> Vec<Notice> {
        let now = self.read();
        let mut notices = std::mem::take(&mut self.held);
        notices.extend(self.client.update_at(now));
        self.write(false);
        if let Some(Notice::Closed(reason)) = notices.last_mut() {
            *reason = self.explain(reason);
        }
        notices
    }

    /// Keeps the link up while the game is not drawing, as while it loads. Notices wait.
    pub fn keep_alive(&mut self) {
        let now = self.read();
        self.client.keep_alive(now);
        self.write(false);
    }

    /// Blocks until the room's state has arrived, or the join has failed. The next `update` returns
    /// the notices of this time.
    pub fn wait_until_joined(&mut self) -> Result<(), Reason> {
        loop {
            self.held = self.update();
            match self.client.status() {
                Status::Joining => std::thread::sleep(Duration::from_millis(2)),
                Status::Closed(reason) => return Err(self.explain(reason)),
                _ => return Ok(()),
            }
        }
    }

    fn explain(&self, reason: &Reason) -> Reason {
        match &self.failure {
            Some(failure) if reason.code() == Code::Unreachable => {
                Reason::new(Code::Unreachable, format!("cannot reach {}: {failure}", self.address))
            }
            _ => reason.clone(),
        }
    }

    fn read(&mut self) -> Duration {
        let now = self.epoch.elapsed();
        while let Some(arrival) = self.socket.as_mut().and_then(Socket::poll) {
            match arrival {
                Arrival::Opened(transport) => self.client.link_opened(transport, now),
                Arrival::Packet(packet, time) => {
                    let time = time.map_or(now, |time| now.min(time - self.epoch));
                    self.client.link_received(packet, time);
                }
                Arrival::Failed(failure) => {
                    (self.socket, self.failure) = (None, Some(failure));
                    self.client.link_closed(now);
                }
            }
        }
        now
    }

    fn write(&mut self, is_last: bool) {
        while let Some(action) = self.client.next_action() {
            match action {
                Action::Open => self.socket = Some(Socket::open(&self.address, self.transport)),
                Action::Send(packet) => {
                    if let Some(socket) = &mut self.socket {
                        socket.send(packet);
                    }
                }
                Action::Close => {
                    self.socket.take().into_iter().for_each(|socket| socket.close(is_last))
                }
            }
        }
    }
}

impl Deref for Connection {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl DerefMut for Connection {
    fn deref_mut(&mut self) -> &mut Client {
        &mut self.client
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.client.leave();
        self.write(true);
    }
}
