//! A client's WebSocket, on its room's thread. Nothing here blocks or waits for a wake-up: a steady
//! tick costs one read and one write.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::time::Instant;

use tickwire::Code;
use tickwire::engine::{Link, MAX_CLIENT_PACKET_BYTES};
use tungstenite::error::ProtocolError;
use tungstenite::protocol::{Role, WebSocketConfig};
use tungstenite::{Bytes, Error, Message, WebSocket};

use crate::limits::{LINGER, READ_BYTES_PER_TICK, SEND_BUFFER_BYTES};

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
}

impl Socket {
    /// Takes over a non-blocking stream that is between two WebSocket frames.
    pub fn new(tcp: TcpStream) -> io::Result<Self> {
        socket2::SockRef::from(&tcp).set_send_buffer_size(SEND_BUFFER_BYTES)?;
        let stream = Rationed { tcp, ration: READ_BYTES_PER_TICK };
        let stream =
            WebSocket::from_raw_socket(stream, Role::Server, Some(config(MAX_CLIENT_PACKET_BYTES)));
        Ok(Self { stream, packet: Bytes::new(), has_backlog: false })
    }

    pub fn close(mut self) -> Closing {
        // A failure to write shows again when the socket is next polled.
        let _ = self.stream.close(None);
        Closing { socket: self, deadline: Instant::now() + LINGER }
    }
}

fn would_block(result: &Result<(), Error>) -> bool {
    matches!(result, Err(Error::Io(error)) if error.kind() == ErrorKind::WouldBlock)
}

impl Link for Socket {
    fn receive(&mut self) -> Result<Option<&[u8]>, Code> {
        // Letting go of the last packet lets the library use its buffer again.
        self.packet = Bytes::new();
        match self.stream.read() {
            Ok(Message::Binary(packet)) => self.packet = packet,
            // As empty packets they count against the sender's rate.
            Ok(Message::Ping(_) | Message::Pong(_)) => {}
            Ok(Message::Close(_)) => return Err(Code::LinkLost),
            Ok(_) => return Err(Code::Malformed),
            Err(Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => {
                self.stream.get_mut().ration = READ_BYTES_PER_TICK;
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

/// A socket on its way out. Closing it with unread bytes would reset the connection, and the client
/// could lose the packet that tells it why.
pub(crate) struct Closing {
    socket: Socket,
    deadline: Instant,
}

impl Closing {
    /// Returns whether it is still open.
    pub fn poll(&mut self, now: Instant) -> bool {
        let is_sent = !would_block(&self.socket.stream.flush());
        let tcp = &self.socket.stream.get_ref().tcp;
        if is_sent {
            let _ = tcp.shutdown(Shutdown::Write);
        }
        let share = READ_BYTES_PER_TICK as u64;
        let is_open = match io::copy(&mut tcp.take(share), &mut io::sink()) {
            Ok(discarded) => discarded == share,
            Err(error) => error.kind() == ErrorKind::WouldBlock,
        };
        is_open && now < self.deadline
    }
}
