//! A WebSocket that never blocks its caller. Opening and closing each borrow a thread.

use std::error::Error;
use std::io::ErrorKind;
use std::net::TcpStream;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use tickwire::engine::MAX_SERVER_PACKET_BYTES;
use tungstenite::http::Uri;
use tungstenite::protocol::WebSocketConfig;
use tungstenite::{Message, WebSocket};

/// Bounds the life of those threads. The client has its own, shorter, patience.
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(20);

type Stream = WebSocket<TcpStream>;

pub(super) enum Socket {
    Opening(Receiver<Result<Stream, String>>),
    Open(Box<Stream>),
}

pub(super) enum Arrival {
    Opened,
    Packet(Vec<u8>),
    Failed(String),
}

impl Socket {
    pub fn open(url: &str) -> Self {
        let ((sender, opened), url) = (mpsc::channel(), url.to_owned());
        thread::spawn(move || drop(sender.send(connect(&url).map_err(|error| error.to_string()))));
        Self::Opening(opened)
    }

    pub fn poll(&mut self) -> Option<Arrival> {
        match self {
            Self::Opening(opened) => {
                Some(opened.try_recv().ok()?.map_or_else(Arrival::Failed, |stream| {
                    *self = Self::Open(stream.into());
                    Arrival::Opened
                }))
            }
            Self::Open(stream) => loop {
                match stream.read() {
                    Ok(Message::Binary(packet)) => return Some(Arrival::Packet(packet.into())),
                    Ok(Message::Close(_)) => {
                        return Some(Arrival::Failed("the server closed".into()));
                    }
                    Ok(_) => {}
                    Err(tungstenite::Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => {
                        return None;
                    }
                    Err(error) => return Some(Arrival::Failed(error.to_string())),
                }
            },
        }
    }

    /// What the system will not take now goes with the next packet. A failure shows on the next poll.
    pub fn send(&mut self, packet: &[u8]) {
        if let Self::Open(stream) = self {
            let _ = stream.send(Message::binary(packet.to_vec()));
        }
    }

    /// Reads to the end, since dropping a socket with unread bytes can lose what it last sent.
    pub fn close(self) {
        let Self::Open(mut stream) = self else { return };
        thread::spawn(move || {
            let _ = stream.get_ref().set_nonblocking(false);
            let _ = stream.close(None);
            while stream.read().is_ok() {}
        });
    }
}

fn connect(url: &str) -> Result<Stream, Box<dyn Error>> {
    let uri: Uri = url.parse()?;
    let host = uri.host().unwrap_or_default();
    let tcp = TcpStream::connect(format!("{host}:{}", uri.port_u16().unwrap_or(80)))?;
    tcp.set_nodelay(true)?;
    tcp.set_read_timeout(Some(HANDSHAKE_TIMEOUT))?;
    tcp.set_write_timeout(Some(HANDSHAKE_TIMEOUT))?;
    let config = WebSocketConfig::default().read_buffer_size(8192);
    let config = config.max_message_size(Some(MAX_SERVER_PACKET_BYTES));
    let (stream, _) = tungstenite::client::client_with_config(uri, tcp, Some(config))?;
    stream.get_ref().set_nonblocking(true)?;
    Ok(stream)
}
