//! A client's link, on its room's thread. Nothing here blocks or waits for a wake-up.

pub(crate) mod websocket;
pub(crate) mod webtransport;

use tickwire::Code;
use tickwire::engine::Link;

use self::websocket::Stream;
use self::webtransport::Session;

pub(crate) enum Socket {
    Stream(Box<Stream>),
    Datagrams(Box<Session>),
}

impl Socket {
    pub fn close(&mut self) {
        if let Self::Stream(stream) = self {
            stream.close();
        }
    }

    /// After `close`, sends what is left and discards what comes. Returns whether to go on.
    pub fn drain(&mut self) -> bool {
        match self {
            Self::Stream(stream) => stream.drain(),
            Self::Datagrams(session) => session.drain(),
        }
    }

    fn link(&mut self) -> &mut dyn Link {
        match self {
            Self::Stream(stream) => &mut **stream,
            Self::Datagrams(session) => &mut **session,
        }
    }
}

impl Link for Socket {
    fn receive(&mut self) -> Result<Option<&[u8]>, Code> {
        self.link().receive()
    }

    fn send(&mut self, packet: &[u8]) {
        self.link().send(packet);
    }

    fn is_congested(&mut self) -> bool {
        self.link().is_congested()
    }

    fn flush(&mut self) {
        if let Self::Datagrams(session) = self {
            session.flush();
        }
    }
}
