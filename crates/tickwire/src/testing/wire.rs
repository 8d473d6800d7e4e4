//! A simulated connection between one client and the host.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use crate::Code;
use crate::channel::Channel;
use crate::client::Transport;
use crate::host::Link;
use crate::limits::{DATAGRAM_BACKLOG_BYTES, MAX_CLIENT_PACKET_BYTES};
use crate::netem::{Conditions, Lane};

/// About what a socket's buffers hold.
const CONGESTED_BYTES: usize = 256 * 1024;

pub(super) type Clock = Rc<Cell<Duration>>;

pub(super) struct Wire {
    transport: Transport,
    up: Lane,
    down: Lane,
    pub conditions: Conditions,
    /// Whether it swallows everything, as a path does that has failed without a word.
    pub is_dead: bool,
    unread_bytes: usize,
    clock: Clock,
}

impl Wire {
    /// The client's end, and the host's.
    pub fn open(
        transport: Transport,
        seed: u64,
        conditions: Conditions,
        clock: Clock,
    ) -> (Rc<RefCell<Self>>, HostEnd) {
        let (up, down) = (Lane::new(seed), Lane::new(!seed));
        let wire = Self { transport, up, down, conditions, is_dead: false, unread_bytes: 0, clock };
        let wire = Rc::new(RefCell::new(wire));
        let channel =
            (transport == Transport::WebTransport).then(|| Channel::new(MAX_CLIENT_PACKET_BYTES));
        (wire.clone(), HostEnd { wire, channel, packet: Vec::new() })
    }

    pub fn send_up(&mut self, packet: Option<Vec<u8>>) {
        if !self.is_dead {
            carry(self.transport, &mut self.up, packet, self.clock.get(), &self.conditions);
        }
    }

    fn send_down(&mut self, packet: Option<Vec<u8>>) {
        if !self.is_dead {
            self.unread_bytes += packet.as_ref().map_or(0, Vec::len);
            carry(self.transport, &mut self.down, packet, self.clock.get(), &self.conditions);
        }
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

fn carry(
    transport: Transport,
    lane: &mut Lane,
    packet: Option<Vec<u8>>,
    now: Duration,
    conditions: &Conditions,
) {
    match (transport, packet) {
        (Transport::WebTransport, Some(datagram)) => lane.push_datagram(datagram, now, conditions),
        (_, packet) => lane.push(packet, now, conditions),
    }
}

/// The end of a client that is not the harness's own.
pub struct Plug(pub(super) Rc<RefCell<Wire>>);

impl Plug {
    /// Sends a packet, or a datagram.
    pub fn send(&self, packet: Vec<u8>) {
        self.0.borrow_mut().send_up(Some(packet));
    }

    /// The next that has arrived, with its time of arrival.
    pub fn receive(&self) -> Option<(Duration, Vec<u8>)> {
        let (arrival, packet) = self.0.borrow_mut().read_down()?;
        Some((arrival, packet?))
    }
}

/// The host's end.
pub(crate) struct HostEnd {
    wire: Rc<RefCell<Wire>>,
    channel: Option<Channel>,
    packet: Vec<u8>,
}

impl HostEnd {
    /// On a link that has ended, goes on delivering. Returns whether anything is still to deliver.
    pub(super) fn linger(&mut self) -> bool {
        while let Ok(Some(_)) = self.receive() {}
        self.flush();
        self.channel.as_ref().is_some_and(|channel| !channel.is_delivered())
    }
}

impl Link for HostEnd {
    fn receive(&mut self) -> Result<Option<&[u8]>, Code> {
        let wire = &mut *self.wire.borrow_mut();
        let Some(channel) = &mut self.channel else {
            let Some((_, packet)) = wire.up.pop(wire.clock.get()) else { return Ok(None) };
            self.packet = packet.ok_or(Code::LinkLost)?;
            return Ok(Some(&self.packet));
        };
        while !channel.assemble()? {
            let Some((_, datagram)) = wire.up.pop(wire.clock.get()) else { return Ok(None) };
            channel.receive(&datagram.ok_or(Code::LinkLost)?, wire.clock.get())?;
        }
        Ok(Some(channel.packet()))
    }

    fn send(&mut self, packet: &[u8]) {
        match &mut self.channel {
            Some(channel) => channel.send(packet),
            None => self.wire.borrow_mut().send_down(Some(packet.into())),
        }
    }

    fn is_congested(&mut self) -> bool {
        match &self.channel {
            Some(channel) => channel.is_congested(),
            None => self.wire.borrow().unread_bytes > CONGESTED_BYTES,
        }
    }

    fn flush(&mut self) {
        let Some(channel) = &mut self.channel else { return };
        let wire = &mut *self.wire.borrow_mut();
        let now = wire.clock.get();
        let allowance =
            DATAGRAM_BACKLOG_BYTES.saturating_sub(wire.down.backlog(now, &wire.conditions));
        channel.transmit(now, allowance, |datagram| wire.send_down(Some(datagram.into())));
    }
}

impl Drop for HostEnd {
    fn drop(&mut self) {
        self.wire.borrow_mut().send_down(None);
    }
}
