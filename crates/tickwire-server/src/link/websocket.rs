//! A WebSocket, with TLS or without. A steady tick costs one read and one write, and no allocation.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};

use rustls::ServerConnection;
use tickwire::Code;
use tickwire::engine::{Link, MAX_CLIENT_PACKET_BYTES};
use tungstenite::error::ProtocolError;
use tungstenite::protocol::frame::FrameHeader;
use tungstenite::protocol::frame::coding::{Data, OpCode};
use tungstenite::protocol::{Role, WebSocketConfig};
use tungstenite::{Bytes, Error, Message, WebSocket};

use crate::limits::{READ_BYTES_PER_TICK, SEND_BUFFER_BYTES};

pub(crate) fn config(max_packet_bytes: usize) -> WebSocketConfig {
    // The library clears this much before every read, and a tick's inputs are a few dozen bytes.
    let config = WebSocketConfig::default().read_buffer_size(256).write_buffer_size(0);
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

pub(crate) struct Stream {
    stream: WebSocket<Carrier>,
    packet: Bytes,
}

/// Takes every write whole. It stands in for rustls's own stream, which would stop reading while its
/// writes are held up.
struct Carrier {
    plain: Rationed,
    tls: Option<Box<ServerConnection>>,
    /// What the system has yet to take.
    backlog: VecDeque<u8>,
}

/// A stream that stops reading for this tick once it has been emptied, or has given its share.
struct Rationed {
    tcp: TcpStream,
    ration: usize,
    /// Bytes read that no packet accounts for yet. The host's limits see only whole packets, so
    /// this is what stops an endless run of empty fragments.
    unexplained: usize,
}

impl Stream {
    /// Takes over a non-blocking stream that is between two WebSocket frames.
    pub fn new(tcp: TcpStream, mut tls: Option<ServerConnection>) -> io::Result<Self> {
        socket2::SockRef::from(&tcp).set_send_buffer_size(SEND_BUFFER_BYTES)?;
        let plain = Rationed { tcp, ration: READ_BYTES_PER_TICK, unexplained: 0 };
        tls.iter_mut().for_each(|tls| tls.set_buffer_limit(None));
        let stream = Carrier { plain, tls: tls.map(Box::new), backlog: VecDeque::new() };
        let stream =
            WebSocket::from_raw_socket(stream, Role::Server, Some(config(MAX_CLIENT_PACKET_BYTES)));
        Ok(Self { stream, packet: Bytes::new() })
    }

    pub fn close(&mut self) {
        // A failure to write shows again when the socket is drained.
        let _ = self.stream.close(None);
    }

    /// After `close`, sends what is left and discards what comes. Returns whether it is still open.
    pub fn drain(&mut self) -> bool {
        let is_sent = !self.is_congested();
        let tcp = &self.stream.get_ref().plain.tcp;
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

thread_local! {
    /// Every link of a thread builds its frames here, where the memory is warm. The library would copy
    /// each through two buffers of that link's own.
    static FRAME: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

impl Link for Stream {
    fn receive(&mut self) -> Result<Option<&[u8]>, Code> {
        // Letting go of the last packet lets the library use its buffer again.
        self.packet = Bytes::new();
        let result = self.stream.read();
        let source = &mut self.stream.get_mut().plain;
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
        let header = FrameHeader { opcode: OpCode::Data(Data::Binary), ..FrameHeader::default() };
        FRAME.with_borrow_mut(|frame| {
            frame.clear();
            header.format(packet.len() as u64, frame).expect("a Vec takes any bytes");
            frame.extend_from_slice(packet);
            // A failure shows on the next read.
            let _ = self.stream.get_mut().write(frame);
        });
    }

    fn is_congested(&mut self) -> bool {
        self.stream.get_mut().push().is_err_and(|error| error.kind() == ErrorKind::WouldBlock)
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

impl Read for Carrier {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(tls) = &mut self.tls else { return self.plain.read(buffer) };
        while tls.wants_read() && tls.read_tls(&mut self.plain)? > 0 {
            tls.process_new_packets().map_err(io::Error::other)?;
        }
        tls.reader().read(buffer)
    }
}

impl Carrier {
    /// Offers the system what it has yet to take.
    fn push(&mut self) -> io::Result<()> {
        while let Some(tls) = self.tls.as_mut().filter(|tls| tls.wants_write()) {
            tls.write_tls(&mut self.plain.tcp)?;
        }
        while !self.backlog.is_empty() {
            let taken = self.plain.tcp.write(self.backlog.as_slices().0)?;
            self.backlog.drain(..taken);
        }
        Ok(())
    }
}

impl Write for Carrier {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.tls {
            Some(tls) => tls.writer().write_all(bytes)?,
            None if self.backlog.is_empty() => {
                let taken = self.plain.tcp.write(bytes).unwrap_or(0);
                self.backlog.extend(&bytes[taken..]);
            }
            None => self.backlog.extend(bytes),
        }
        self.flush().map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.push().or_else(
            |error| if error.kind() == ErrorKind::WouldBlock { Ok(()) } else { Err(error) },
        )
    }
}
