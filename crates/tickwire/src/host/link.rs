//! What a host needs of a client's connection.

use crate::Code;

/// Carries packets to and from one client, reliably and in order. Nothing here may block.
pub trait Link {
    /// The next packet that has arrived. An error ends the link: `LinkLost` keeps the seat for a
    /// return, and any other code is the client's fault.
    fn receive(&mut self) -> Result<Option<&[u8]>, Code>;
    /// Queues a packet.
    fn send(&mut self, packet: &[u8]);
    /// Whether earlier packets are still waiting to leave.
    fn is_congested(&mut self) -> bool;
    /// Called at the end of every tick, for a link that has timers of its own.
    fn flush(&mut self) {}
}

impl<L: Link + ?Sized> Link for Box<L> {
    fn receive(&mut self) -> Result<Option<&[u8]>, Code> {
        (**self).receive()
    }

    fn send(&mut self, packet: &[u8]) {
        (**self).send(packet);
    }

    fn is_congested(&mut self) -> bool {
        (**self).is_congested()
    }

    fn flush(&mut self) {
        (**self).flush();
    }
}
