//! A client's WebSocket, on its room's thread. Nothing here blocks or waits for a wake-up: a steady
//! tick costs one read and one write.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};

use tickwire::Code;
use tickwire::engine::{Link, MAX_CLIENT_PACKET_BYTES};
use tungstenite::error::ProtocolError;
use tungstenite::protocol::{Role, WebSocketConfig};
use tungstenite::{Bytes, Error, Message, WebSocket};

use crate::limits::{READ_BYTES_PER_TICK, SEND_BUFFER_BYTES};

pub(crate) fn config(max_packet_bytes: usize) -> WebSocketConfig {
    // The library clears this much before every read, and a tick's inputs are a few dozen bytes.
    let config = WebSocketConfig::default().read_buffer_size(1024).write_buffer_size(0);
    config.max_message_size(Some(max_packet_bytes)).max_frame_size(Some(max_packet_bytes))
}

/// Whose fault a failed read is.
pub(crate) fn cause(error: &Error) -> Code {
    match error {
        Error::Capacity(_) => Code::TooLarge,
        Error::Protocol(ProtocolError::ResetWithoutClosingHandshake) => Code::LinkLost,
        Error::Protocol(_) | Error::Utf8(_) => Code::Malformed,
        _ => Code::LinkLost,
    }
}

pub(crate) struct Socket {
    stream: WebSocket<Rationed>,
    packet: Bytes,
    has_backlog: bool,
}

/// A stream that stops reading for this tick once it has been emptied, or has given its share.
struct Rationed {
    tcp: TcpStream,
    ration: usize,
    /// Bytes read that no packet accounts for yet. The host's limits see only whole packets, so
    /// this is what stops an endless run of empty fragments.
    unexplained: usize,
}

impl Socket {
    /// Takes over a non-blocking stream that is between two WebSocket frames.
    pub fn new(tcp: TcpStream) -> io::Result<Self> {
        socket2::SockRef::from(&tcp).set_send_buffer_size(SEND_BUFFER_BYTES)?;
        let stream = Rationed { tcp, ration: READ_BYTES_PER_TICK, unexplained: 0 };
        let stream =
            WebSocket::from_raw_socket(stream, Role::Server, Some(config(MAX_CLIENT_PACKET_BYTES)));
        Ok(Self { stream, packet: Bytes::new(), has_backlog: false })
    }

    pub fn close(&mut self) {
        // A failure to write shows again when the socket is drained.
        let _ = self.stream.close(None);
    }

    /// After `close`, sends what is left and discards what comes. Returns whether it is still open.
    pub fn drain(&mut self) -> bool {
        let is_sent = !would_block(&self.stream.flush());
        let tcp = &self.stream.get_ref().tcp;
        if is_sent {
            let _ = tcp.shutdown(Shutdown::Write);
        }
        let share = READ_BYTES_PER_TICK as u64;
        match io::copy(&mut tcp.take(share), &mut io::sink()) {
            Ok(discarded) => discarded == share,
            Err(error) => error.kind() == ErrorKind::WouldBlock,
        }
    }
}

fn would_block(result: &Result<(), Error>) -> bool {
    matches!(result, Err(Error::Io(error)) if error.kind() == ErrorKind::WouldBlock)
}

impl Link for Socket {
    fn receive(&mut self) -> Result<Option<&[u8]>, Code> {
        // Letting go of the last packet lets the library use its buffer again.
        self.packet = Bytes::new();
        let result = self.stream.read();
        let source = self.stream.get_mut();
        if let Ok(message) = &result {
            // A proxy may cut a packet into fragments, each with its header.
            let explained = message.len() + message.len() / 16 + 64;
            source.unexplained = source.unexplained.saturating_sub(explained);
        }
        match result {
            _ if source.unexplained > READ_BYTES_PER_TICK + MAX_CLIENT_PACKET_BYTES => {
                return Err(Code::Flooding);
            }
            Ok(Message::Binary(packet)) => self.packet = packet,
            // As empty packets they count against the sender's rate.
            Ok(Message::Ping(_) | Message::Pong(_)) => {}
            Ok(Message::Close(_)) => return Err(Code::LinkLost),
            Ok(_) => return Err(Code::Malformed),
            Err(Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => {
                source.ration = READ_BYTES_PER_TICK;
                return Ok(None);
            }
            Err(error) => return Err(cause(&error)),
        }
        Ok(Some(&self.packet))
    }

    fn send(&mut self, packet: &[u8]) {
        // Any other failure shows on the next read.
        self.has_backlog = would_block(&self.stream.send(Bytes::copy_from_slice(packet).into()));
    }

    fn is_congested(&mut self) -> bool {
        self.has_backlog = self.has_backlog && would_block(&self.stream.flush());
        self.has_backlog
    }
}

impl Read for Rationed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.ration == 0 {
            return Err(ErrorKind::WouldBlock.into());
        }
        let length = self.tcp.read(buffer)?;
        self.unexplained += length;
        self.ration = if length < buffer.len() { 0 } else { self.ration.saturating_sub(length) };
        Ok(length)
    }
}

impl Write for Rationed {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.tcp.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
