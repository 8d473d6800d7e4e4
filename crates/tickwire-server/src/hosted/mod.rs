//! The sessions of the rooms that players host: how they are found, and how long they last.
//!
//! Each is a [`Relay`] under a lock of its own. Its links stay on the runtime, since a relay must pass a
//! packet on as it comes, where a room would wait for its tick.

mod attachment;
mod registry;

use std::net::IpAddr;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

use tickwire::client::Ticket;
use tickwire::engine::{Hello, JoinParts, Label, Newcomer, Relay};
use tickwire::{Code, Reason};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

pub(crate) use self::attachment::Attachment;
use self::attachment::Outlet;
pub(crate) use self::registry::FIRST_ID;
use self::registry::Registry;
use crate::cluster::Deed;
use crate::directory::Listing;
use crate::limits::{HOSTED_CODE_LIFE, LINGER, RELAY_POLL};
use crate::lock;
use crate::meters::Meters;
use crate::secrets;

#[derive(Clone)]
pub(crate) struct Sessions {
    registry: Arc<Mutex<Registry>>,
    /// Each link holds one of its receivers.
    links: watch::Sender<()>,
    pub stun_ports: Arc<[u16]>,
    meters: Arc<Meters>,
}

#[derive(Clone)]
struct Session {
    relay: Arc<Mutex<Relay<Outlet>>>,
    began: Instant,
}

impl Session {
    fn new(game: &str, label: Label, stun_port: Option<u16>) -> Self {
        let relay = Relay::new(game, label, stun_port, secrets::secret);
        Self { relay: Mutex::new(relay).into(), began: Instant::now() }
    }

    fn lock(&self) -> MutexGuard<'_, Relay<Outlet>> {
        lock(&self.relay)
    }
}

impl Sessions {
    pub fn new(stun_ports: Vec<u16>, meters: Arc<Meters>) -> Self {
        Self {
            registry: Mutex::new(Registry::new()).into(),
            links: watch::Sender::new(()),
            stun_ports: stun_ports.into(),
            meters,
        }
    }

    /// A session's lock may be taken under this one, and never the other way.
    fn lock(&self) -> MutexGuard<'_, Registry> {
        lock(&self.registry)
    }

    pub fn has_issued(ticket: Ticket) -> bool {
        ticket.room() >= FIRST_ID
    }

    /// Opens a session for its host.
    pub fn open(
        &self,
        hello: &Hello,
        join: &JoinParts,
        who: Newcomer,
        (address, deed): (IpAddr, Option<Deed>),
    ) -> Result<Attachment, Reason> {
        let mut registry = self.lock();
        let mut label = registry.make_label(join, address)?;
        if let Some(deed) = &deed {
            (label.id, label.code) = (deed.id, deed.code.clone());
        }
        let session = Session::new(&join.game, label.clone(), self.stun_ports.first().copied());
        let attachment =
            self.attach(&session, |relay, outlet, now| relay.join(outlet, hello, who, now));
        tracing::info!(game = join.game, room = label.id, "hosted room opened");
        tokio::spawn(self.clone().tend(label.id, session.clone(), deed));
        registry.insert(&join.game, label, address, session);
        Ok(attachment)
    }

    pub fn join(
        &self,
        hello: &Hello,
        join: &JoinParts,
        who: Newcomer,
        address: IpAddr,
    ) -> Result<Attachment, Reason> {
        let session = self.lock().choose(join, address)?;
        Ok(self.attach(&session, |relay, outlet, now| relay.join(outlet, hello, who, now)))
    }

    /// How many players have the room that a join leads to, if that is here.
    pub fn peek(&self, join: &JoinParts) -> Option<u32> {
        let session = self.lock().find(join).ok()?;
        Some(session.lock().vacancies().map_or(0, |vacancies| vacancies.players.into()))
    }

    pub fn check_guesses(&self, join: &JoinParts, address: IpAddr) -> Result<(), Reason> {
        self.lock().check_guesses(join, address)
    }

    pub fn links(&self) -> usize {
        self.links.receiver_count()
    }

    pub fn has(&self, id: u64) -> bool {
        self.lock().get(id).is_some()
    }

    /// Private ones too, each with its game and its players.
    pub fn all(&self) -> Vec<(String, Label, u16)> {
        self.lock()
            .all()
            .map(|(game, label, players)| (game.into(), label.clone(), players))
            .collect()
    }

    pub fn resume(
        &self,
        hello: &Hello,
        ticket: Ticket,
        instance: Option<u64>,
    ) -> Result<Attachment, Reason> {
        let session = self.lock().get(ticket.room()).ok_or(Code::SeatExpired)?;
        Ok(self.attach(&session, |relay, outlet, now| {
            relay.resume(outlet, hello, ticket, instance, now)
        }))
    }

    pub fn forfeit(&self, ticket: Ticket) {
        if let Some(session) = self.lock().get(ticket.room()) {
            session.lock().forfeit(ticket);
        }
    }

    pub fn list(&self, game: Option<&str>) -> Vec<Listing> {
        self.lock().list(game)
    }

    pub fn close_all(&self) {
        let reason = Code::ServerStopping.into();
        self.lock().sessions().for_each(|session| session.lock().close(&reason));
    }

    /// Sends everyone away, and waits a moment for them to hear of it.
    pub async fn stop(self) {
        self.close_all();
        let _ = timeout(LINGER, self.links.closed()).await;
    }

    async fn tend(self, id: u64, session: Session, deed: Option<Deed>) {
        let mut code_expires = HOSTED_CODE_LIFE;
        while !session.lock().is_closed() {
            sleep(RELAY_POLL).await;
            let now = session.began.elapsed();
            if now >= code_expires {
                code_expires = now + HOSTED_CODE_LIFE;
                let code = self.lock().new_code().ok();
                let code = match (code, &deed) {
                    (Some(code), Some(deed)) => deed.change_code(code).await,
                    (code, _) => code,
                };
                if let Some(code) = code.and_then(|code| self.lock().set_code(id, code)) {
                    session.lock().set_code(&code, now);
                }
            }
            session.lock().poll(now);
        }
        self.lock().remove(id);
        tracing::info!(room = id, "hosted room closed");
    }
}
