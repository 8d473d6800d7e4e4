//! A simulated connection between one client and the host.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use crate::Code;
use crate::host::Link;
use crate::netem::{Conditions, Lane};

/// About what a socket's buffers hold.
const CONGESTED_BYTES: usize = 256 * 1024;

pub(super) struct Wire {
    up: Lane,
    down: Lane,
    pub conditions: Conditions,
    /// Whether it swallows everything, as a path does that has failed without a word.
    pub is_dead: bool,
    unread_bytes: usize,
    clock: Rc<Cell<Duration>>,
}

impl Wire {
    pub fn new(seed: u64, conditions: Conditions, clock: Rc<Cell<Duration>>) -> Self {
        Self {
            up: Lane::new(seed),
            down: Lane::new(!seed),
            conditions,
            is_dead: false,
            unread_bytes: 0,
            clock,
        }
    }

    pub fn send_up(&mut self, packet: Option<Vec<u8>>) {
        if !self.is_dead {
            self.up.push(packet, self.clock.get(), &self.conditions);
        }
    }

    pub fn send_down(&mut self, packet: Option<Vec<u8>>) {
        if !self.is_dead {
            self.unread_bytes += packet.as_ref().map_or(0, Vec::len);
            self.down.push(packet, self.clock.get(), &self.conditions);
        }
    }

    pub fn read_up(&mut self) -> Option<Option<Vec<u8>>> {
        self.up.pop(self.clock.get()).map(|(_, packet)| packet)
    }

    pub fn read_down(&mut self) -> Option<(Duration, Option<Vec<u8>>)> {
        let (arrival, packet) = self.down.pop(self.clock.get())?;
        self.unread_bytes -= packet.as_ref().map_or(0, Vec::len);
        Some((arrival, packet))
    }

    pub fn stall_until(&mut self, time: Duration) {
        self.up.stall_until(time);
        self.down.stall_until(time);
    }

    /// Loses what is in flight, and tells both ends.
    pub fn cut(&mut self) {
        self.up.clear();
        self.down.clear();
        self.unread_bytes = 0;
        self.send_up(None);
        self.send_down(None);
        self.is_dead = true;
    }
}

/// The host's end.
pub(crate) struct HostEnd {
    pub(super) wire: Rc<RefCell<Wire>>,
    pub(super) packet: Vec<u8>,
}

impl Link for HostEnd {
    fn receive(&mut self) -> Result<Option<&[u8]>, Code> {
        let Some(packet) = self.wire.borrow_mut().read_up() else { return Ok(None) };
        self.packet = packet.ok_or(Code::LinkLost)?;
        Ok(Some(&self.packet))
    }

    fn send(&mut self, packet: &[u8]) {
        self.wire.borrow_mut().send_down(Some(packet.into()));
    }

    fn is_congested(&mut self) -> bool {
        self.wire.borrow().unread_bytes > CONGESTED_BYTES
    }
}

impl Drop for HostEnd {
    fn drop(&mut self) {
        self.wire.borrow_mut().send_down(None);
    }
}
