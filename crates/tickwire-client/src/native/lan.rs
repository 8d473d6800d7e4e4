//! WebSockets that come straight to a player who hosts with no server.

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use futures_util::{SinkExt, StreamExt};
use tickwire::Code;
use tickwire::engine::{DATAGRAM_BACKLOG_BYTES, Link, MAX_CLIENT_PACKET_BYTES};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc::error::TryRecvError;
use tokio::sync::{Semaphore, mpsc};
use tokio::task::AbortHandle;
use tokio::time::{sleep, timeout};
use tungstenite::protocol::WebSocketConfig;
use tungstenite::{Bytes, Error, Message};

use super::Failure;
use super::runtime::RUNTIME;

const MAX_CONNECTIONS: usize = 128;
const HELLO_TIMEOUT: Duration = Duration::from_secs(5);
/// How long an ended link has to deliver its last packet.
const LINGER: Duration = Duration::from_secs(2);
/// The same, when the process may be waiting to end.
const LAST_LINGER: Duration = Duration::from_millis(250);
/// Past this many packets, a link is not read until the room has caught up.
const MAX_WAITING: usize = 64;

pub(super) struct Listener {
    callers: mpsc::UnboundedReceiver<(Bytes, Caller)>,
    places: Arc<Semaphore>,
    task: AbortHandle,
}

pub(super) struct Caller {
    arrivals: mpsc::Receiver<Result<Bytes, Code>>,
    packet: Bytes,
    outgoing: mpsc::UnboundedSender<Bytes>,
    backlog: Arc<AtomicUsize>,
}

impl Listener {
    pub fn new(socket: std::net::TcpListener) -> io::Result<Self> {
        let _context = RUNTIME.enter();
        socket.set_nonblocking(true)?;
        let (socket, (door, callers)) = (TcpListener::from_std(socket)?, mpsc::unbounded_channel());
        let places = Arc::new(Semaphore::new(MAX_CONNECTIONS));
        let task = tokio::spawn(accept(socket, places.clone(), door)).abort_handle();
        Ok(Self { callers, places, task })
    }

    /// With its first packet.
    pub fn next_caller(&mut self) -> Option<(Bytes, Caller)> {
        self.callers.try_recv().ok()
    }

    /// Blocks while the goodbyes go out.
    pub fn close(self) {
        let began = Instant::now();
        while self.places.available_permits() < MAX_CONNECTIONS && began.elapsed() < LAST_LINGER {
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn accept(
    socket: TcpListener,
    places: Arc<Semaphore>,
    door: mpsc::UnboundedSender<(Bytes, Caller)>,
) {
    loop {
        match (socket.accept().await, places.clone().try_acquire_owned(), door.clone()) {
            (Ok((tcp, _)), Ok(place), door) => {
                _ = tokio::spawn(async move { (serve(tcp, &door).await, place).0 })
            }
            (Ok(_), ..) => {}
            (Err(_), ..) => sleep(Duration::from_millis(200)).await,
        }
    }
}

async fn serve(
    tcp: TcpStream,
    door: &mpsc::UnboundedSender<(Bytes, Caller)>,
) -> Result<(), Failure> {
    tcp.set_nodelay(true)?;
    let limit = Some(MAX_CLIENT_PACKET_BYTES);
    let config = WebSocketConfig::default()
        .read_buffer_size(4096)
        .max_message_size(limit)
        .max_frame_size(limit);
    let mut socket =
        timeout(HELLO_TIMEOUT, tokio_tungstenite::accept_async_with_config(tcp, Some(config)))
            .await??;
    let hello = timeout(HELLO_TIMEOUT, socket.next()).await?.ok_or("no hello")??.into_data();
    let ((inbox, arrivals), (outgoing, mut outbox)) =
        (mpsc::channel(MAX_WAITING), mpsc::unbounded_channel());
    let backlog = Arc::<AtomicUsize>::default();
    let caller = Caller { arrivals, packet: Bytes::new(), outgoing, backlog: backlog.clone() };
    door.send((hello, caller)).map_err(|_| "the room has ended")?;

    let (mut sink, mut stream) = socket.split();
    // It reads to the end, since dropping a socket with unread bytes can lose what it last sent.
    let reading = async {
        while let Some(message) = stream.next().await {
            let _ = inbox.send(content(message)).await;
        }
        let _ = inbox.send(Err(Code::LinkLost)).await;
    };
    let writing = async {
        while let Some(packet) = outbox.recv().await {
            let length = packet.len();
            sink.send(Message::Binary(packet)).await?;
            backlog.fetch_sub(length, Relaxed);
        }
        sink.close().await
    };
    let overdue = async {
        inbox.closed().await;
        sleep(LINGER).await;
    };
    tokio::select! {
        _ = async { tokio::join!(reading, writing) } => Ok(()),
        () = overdue => Ok(()),
    }
}

fn content(message: Result<Message, Error>) -> Result<Bytes, Code> {
    match message {
        Ok(Message::Binary(packet)) => Ok(packet),
        // As empty packets they count against the sender's rate.
        Ok(Message::Ping(_) | Message::Pong(_)) => Ok(Bytes::new()),
        Ok(Message::Text(_)) => Err(Code::Malformed),
        Err(Error::Capacity(_)) => Err(Code::TooLarge),
        _ => Err(Code::LinkLost),
    }
}

impl Link for Caller {
    fn receive(&mut self) -> Result<Option<&[u8]>, Code> {
        self.packet = match self.arrivals.try_recv() {
            Ok(arrival) => arrival?,
            Err(TryRecvError::Empty) => return Ok(None),
            Err(TryRecvError::Disconnected) => return Err(Code::LinkLost),
        };
        Ok(Some(&self.packet))
    }

    fn send(&mut self, packet: &[u8]) {
        self.backlog.fetch_add(packet.len(), Relaxed);
        // A failure shows on the next read.
        let _ = self.outgoing.send(Bytes::copy_from_slice(packet));
    }

    fn is_congested(&mut self) -> bool {
        self.backlog.load(Relaxed) > DATAGRAM_BACKLOG_BYTES
    }
}
