//! A WebTransport session. QUIC runs on the Tokio runtime, since it must answer its packets at once,
//! and a task there queues datagrams for the room's thread.

use std::time::{Duration, Instant};

use tickwire::Code;
use tickwire::engine::{
    Channel, DATAGRAM_BACKLOG_BYTES, Link, MAX_CLIENT_PACKET_BYTES, MAX_HELLO_BYTES,
};
use tokio::sync::mpsc::error::TryRecvError;
use tokio::sync::mpsc::{self, Receiver, Sender};
use wtransport::Connection;
use wtransport::datagram::Datagram;

use crate::limits::{DATAGRAM_BUFFER_BYTES, MAX_DATAGRAMS_PER_SECOND, MAX_WAITING_DATAGRAMS};

type Arrival = Result<(Instant, Datagram), Code>;

pub(crate) struct Session {
    connection: Connection,
    arrivals: Receiver<Arrival>,
    channel: Channel,
    epoch: Instant,
}

impl Session {
    /// Call it on the runtime.
    pub fn new(connection: Connection) -> Self {
        let (sender, arrivals) = mpsc::channel(MAX_WAITING_DATAGRAMS);
        tokio::spawn(listen(connection.clone(), sender));
        Self { connection, arrivals, channel: Channel::new(MAX_HELLO_BYTES), epoch: Instant::now() }
    }

    /// Waits for a packet, while the session is on the runtime.
    pub async fn next_packet(&mut self) -> Result<Vec<u8>, Code> {
        while !self.channel.assemble()? {
            let arrival = self.arrivals.recv().await.ok_or(Code::LinkLost)?;
            self.take(arrival)?;
            self.flush();
        }
        Ok(self.channel.packet().into())
    }

    /// Lifts the limit on the size of a hello.
    pub fn admit(&mut self) {
        self.channel.allow(MAX_CLIENT_PACKET_BYTES);
    }

    fn take(&mut self, arrival: Arrival) -> Result<(), Code> {
        let (time, datagram) = arrival?;
        self.channel.receive(&datagram, time.saturating_duration_since(self.epoch))
    }

    /// Returns whether the client may still lack something.
    pub fn drain(&mut self) -> bool {
        for _ in 0..MAX_WAITING_DATAGRAMS {
            match self.arrivals.try_recv() {
                // Only its acknowledgements matter now.
                Ok(arrival) => drop(self.take(arrival)),
                Err(TryRecvError::Empty) => break,
                Err(TryRecvError::Disconnected) => return false,
            }
        }
        self.flush();
        !self.channel.is_delivered()
    }
}

async fn listen(connection: Connection, arrivals: Sender<Arrival>) {
    let (mut second_began, mut count) = (Instant::now(), 0);
    while let Ok(datagram) = connection.receive_datagram().await {
        let now = Instant::now();
        if now - second_began >= Duration::from_secs(1) {
            (second_began, count) = (now, 0);
        }
        count += 1;
        if count == MAX_DATAGRAMS_PER_SECOND {
            drop(arrivals.send(Err(Code::Flooding)).await);
        }
        // A full queue loses the datagram, as a network would.
        drop(arrivals.try_send(Ok((now, datagram))));
    }
}

impl Link for Session {
    fn receive(&mut self) -> Result<Option<&[u8]>, Code> {
        while !self.channel.assemble()? {
            match self.arrivals.try_recv() {
                Ok(arrival) => self.take(arrival)?,
                Err(TryRecvError::Empty) => return Ok(None),
                Err(TryRecvError::Disconnected) => return Err(Code::LinkLost),
            }
        }
        Ok(Some(self.channel.packet()))
    }

    fn send(&mut self, packet: &[u8]) {
        self.channel.send(packet);
    }

    fn is_congested(&mut self) -> bool {
        self.channel.is_congested()
    }

    fn flush(&mut self) {
        let space = self.connection.quic_connection().datagram_send_buffer_space();
        let allowance = (space + DATAGRAM_BACKLOG_BYTES).saturating_sub(DATAGRAM_BUFFER_BYTES);
        // A failure shows on the next read.
        let send = |datagram: &[u8]| drop(self.connection.send_datagram(datagram));
        self.channel.transmit(self.epoch.elapsed(), allowance, send);
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.connection.close(0u32.into(), b"");
    }
}
