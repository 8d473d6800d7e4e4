//! A new WebSocket's way to its room: the hello, admission, a seat, and the hand-over to a worker.

use std::net::SocketAddr;
use std::sync::mpsc::Sender;

use futures_util::{SinkExt, StreamExt};
use tickwire::client::Ticket;
use tickwire::engine::{Hello, Intent, JoinParts, MAX_HELLO_BYTES, clean_name, goodbye};
use tickwire::{Blueprint, Code, Reason};
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_tungstenite::WebSocketStream;
use tungstenite::Message;
use tungstenite::protocol::Role;

use crate::Applicant;
use crate::config::Config;
use crate::directory::{Directory, Reservation};
use crate::limits::{ADMISSION_TIMEOUT, HELLO_TIMEOUT, LINGER};
use crate::socket::{self, Socket};
use crate::worker::Order;

type Stream = WebSocketStream<TcpStream>;

pub(crate) struct Door {
    pub config: Config,
    pub directory: Directory,
    pub workers: Vec<Sender<Order>>,
}

enum Seat {
    New(Reservation, JoinParts),
    Old { worker: usize, ticket: Ticket, received: Option<u64> },
}

impl Door {
    /// `unread` is what the HTTP server had read past the request.
    pub async fn enter(&self, tcp: TcpStream, unread: Vec<u8>, address: SocketAddr) {
        let config = Some(socket::config(MAX_HELLO_BYTES));
        let mut stream = Stream::from_partially_read(tcp, unread, Role::Server, config).await;
        let seat = match self.find_seat(&mut stream, address).await {
            Ok(seat) => seat,
            Err(reason) => return drop(timeout(LINGER, refuse(stream, reason)).await),
        };
        // The client sends nothing more until it is welcomed, so the stream has nothing buffered.
        let Ok(socket) = stream.into_inner().into_std().and_then(Socket::new) else { return };
        let (worker, order) = match seat {
            Seat::New(reservation, JoinParts { name, spectate, .. }) => {
                (reservation.worker, Order::Join { socket, reservation, name, spectator: spectate })
            }
            Seat::Old { worker, ticket, received } => {
                (worker, Order::Resume { socket, ticket, received })
            }
        };
        // This fails only once the server has stopped, and dropping the order closes the socket.
        let _ = self.workers[worker].send(order);
    }

    async fn find_seat(&self, stream: &mut Stream, address: SocketAddr) -> Result<Seat, Reason> {
        let packet =
            timeout(HELLO_TIMEOUT, next_packet(stream)).await.map_err(|_| Code::TooSlow)??;
        let hello = Hello::read(&packet)?;
        match hello.intent.clone() {
            Intent::Resume(ticket, received) => {
                hello.check(&self.directory.game_of(ticket.room()).ok_or(Code::SeatExpired)?)?;
                let worker = self.directory.worker_of(ticket.room()).ok_or(Code::SeatExpired)?;
                Ok(Seat::Old { worker, ticket, received })
            }
            Intent::Join(join) => {
                let join = cleaned(join.0)?;
                let game = self.game(&join.game)?;
                hello.check(game)?;
                tokio::select! {
                    verdict = self.admit(&join, address) => verdict?,
                    early = next_packet(stream) => return Err(early.err().unwrap_or(Code::Malformed.into())),
                }
                Ok(Seat::New(self.directory.reserve(game, &join)?, join))
            }
        }
    }

    pub fn game(&self, name: &str) -> Result<&Blueprint, Reason> {
        let games = &self.config.games;
        games.iter().find(|game| game.schema().name() == name).ok_or_else(|| {
            let known =
                games.iter().map(|game| game.schema().name()).collect::<Vec<_>>().join(", ");
            Reason::new(
                Code::UnknownGame,
                format!("the server has no game {name:?} (it has: {known})"),
            )
        })
    }

    async fn admit(&self, join: &JoinParts, address: SocketAddr) -> Result<(), Reason> {
        let Some(hook) = &self.config.admit else { return Ok(()) };
        let JoinParts { game, name, token, spectate, .. } = join.clone();
        let verdict = hook(Applicant { game, name, token, spectator: spectate, address });
        match timeout(ADMISSION_TIMEOUT, verdict).await {
            Ok(Err(reason)) if reason.code() == Code::Refused => {
                Err(Reason::new(Code::NotAdmitted, reason.message()))
            }
            Ok(verdict) => verdict,
            Err(_) => Err(Reason::new(Code::NotAdmitted, "admission took too long")),
        }
    }
}

fn cleaned(join: JoinParts) -> Result<JoinParts, Reason> {
    let room = join.room.as_deref().map(clean_name).transpose()?;
    if room.as_deref() == Some("") {
        return Err(Reason::new(Code::BadName, "the room's name is empty"));
    }
    if join.code.is_some() && (join.create || room.is_some()) {
        return Err(Reason::new(
            Code::Malformed,
            "a code cannot be combined with `create` or `room`",
        ));
    }
    Ok(JoinParts { name: clean_name(&join.name)?, room, ..join })
}

async fn next_packet(stream: &mut Stream) -> Result<Vec<u8>, Reason> {
    loop {
        match stream.next().await {
            Some(Ok(Message::Ping(_) | Message::Pong(_))) => {}
            Some(Ok(Message::Close(_))) | None => return Err(Code::LinkLost.into()),
            Some(Ok(message)) => return Ok(message.into_data().into()),
            Some(Err(error)) => return Err(socket::cause(&error).into()),
        }
    }
}

/// Reads on after the goodbye, for the reason that [`closer`](crate::closer) gives.
async fn refuse(mut stream: Stream, reason: Reason) -> Result<u64, tungstenite::Error> {
    stream.send(goodbye(reason).into()).await?;
    stream.close(None).await?;
    let mut tcp = stream.into_inner();
    tcp.shutdown().await?;
    Ok(tokio::io::copy(&mut tcp, &mut tokio::io::sink()).await?)
}
