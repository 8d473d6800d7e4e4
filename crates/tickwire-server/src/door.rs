//! A new link's way to its room: the hello, admission, a seat, and the hand-over to a worker.

use std::net::SocketAddr;
use std::sync::Arc;

use tickwire::client::Ticket;
use tickwire::engine::{Hello, Intent, JoinParts, Tenancy, clean_name, goodbye};
use tickwire::{AccountId, Blueprint, Code, Reason};
use tokio::sync::{Semaphore, watch};
use tokio::time::timeout;

use crate::Applicant;
use crate::config::Config;
use crate::directory::{Directory, Reservation};
use crate::limits::{ADMISSION_TIMEOUT, HELLO_TIMEOUT, LINGER};
use crate::quic::Offer;
use crate::services::{Guest, Tenants};
use crate::visitor::Visitor;
use crate::worker::Claim;

pub(crate) struct Door {
    pub config: Config,
    pub directory: Directory,
    /// A permit for each connection that has not reached a room.
    pub visitors: Arc<Semaphore>,
    pub tenants: Tenants,
    /// Unless WebTransport is off.
    pub offer: Option<watch::Receiver<Offer>>,
}

enum Seat {
    New(Box<Reservation>, String, Option<Tenancy>),
    Old(Ticket, Option<u64>),
}

impl Door {
    pub async fn enter(&self, mut visitor: impl Visitor, address: SocketAddr) {
        let seat = match self.find_seat(&mut visitor, address).await {
            Ok(seat) => seat,
            Err(reason) => return drop(timeout(LINGER, visitor.dismiss(goodbye(reason))).await),
        };
        let Ok(socket) = visitor.into_socket() else { return };
        match seat {
            Seat::New(reservation, name, tenancy) => {
                self.directory.join(socket, *reservation, name, tenancy)
            }
            Seat::Old(ticket, received) => {
                self.directory.claim(ticket, Claim::Resume { socket, received })
            }
        }
    }

    async fn find_seat(
        &self,
        visitor: &mut impl Visitor,
        address: SocketAddr,
    ) -> Result<Seat, Reason> {
        let packet =
            timeout(HELLO_TIMEOUT, visitor.next_packet()).await.map_err(|_| Code::TooSlow)??;
        let hello = Hello::read(&packet)?;
        match hello.intent.clone() {
            Intent::Resume(ticket, received) => {
                hello.check(&self.directory.game_of(ticket.room()).ok_or(Code::SeatExpired)?)?;
                Ok(Seat::Old(ticket, received))
            }
            Intent::Join(join) => {
                let join = cleaned(join.0)?;
                let game = self.game(&join.game)?;
                hello.check(game)?;
                tokio::select! {
                    seat = self.new_seat(game, join, address) => seat,
                    early = visitor.next_packet() => Err(early.err().unwrap_or(Code::Malformed).into()),
                }
            }
        }
    }

    async fn new_seat(
        &self,
        game: &Blueprint,
        join: JoinParts,
        address: SocketAddr,
    ) -> Result<Seat, Reason> {
        let mut guest = match &self.config.services {
            _ if join.secret.is_empty() => None,
            Some(services) => Some(Guest::sign_in(services, &join.secret, address.ip()).await?),
            None => return Err(Reason::new(Code::BadCredentials, "this server has no accounts")),
        };
        self.admit(&join, guest.as_ref().map(|guest| guest.account), address).await?;
        // The new seat comes first, so that a join that is refused costs nobody their old one.
        let reservation = self.directory.reserve(game, &join)?;
        if let Some(guest) = guest.as_mut().filter(|_| !join.spectate) {
            guest.take_over(&self.tenants).await?;
        }
        let ticket = Ticket::new(reservation.label.id, reservation.secret);
        let tenancy = guest.map(|guest| guest.seat(self.directory.clone(), ticket));
        Ok(Seat::New(reservation.into(), join.name, tenancy))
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

    async fn admit(
        &self,
        join: &JoinParts,
        account: Option<AccountId>,
        address: SocketAddr,
    ) -> Result<(), Reason> {
        let Some(hook) = &self.config.admit else { return Ok(()) };
        let JoinParts { game, name, token, spectate, .. } = join.clone();
        let verdict = hook(Applicant { game, name, token, account, spectator: spectate, address });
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
