//! The sessions of the rooms that players host: how they are found, and how long they last.
//!
//! Each is a [`Relay`] under a lock of its own. Its links stay on the runtime, since a relay must pass a
//! packet on as it comes, where a room would wait for its tick.

mod attachment;
mod registry;

use std::net::IpAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use tickwire::client::Ticket;
use tickwire::engine::{Hello, JoinParts, Label, Newcomer, Relay};
use tickwire::{Code, Reason};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

pub(crate) use self::attachment::Attachment;
use self::attachment::Outlet;
use self::registry::Registry;
use crate::codes;
use crate::directory::Listing;
use crate::limits::{HOSTED_CODE_LIFE, LINGER, RELAY_POLL};

#[derive(Clone)]
pub(crate) struct Sessions {
    registry: Arc<Mutex<Registry>>,
    /// Each link holds one of its receivers.
    links: watch::Sender<()>,
    pub stun_ports: Arc<[u16]>,
}

#[derive(Clone)]
struct Session {
    relay: Arc<Mutex<Relay<Outlet>>>,
    began: Instant,
}

impl Session {
    fn new(game: &str, label: Label, stun_port: Option<u16>) -> Self {
        let relay = Relay::new(game, label, stun_port, codes::secret);
        Self { relay: Mutex::new(relay).into(), began: Instant::now() }
    }

    fn lock(&self) -> MutexGuard<'_, Relay<Outlet>> {
        self.relay.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Sessions {
    pub fn new(stun_ports: Vec<u16>) -> Self {
        Self {
            registry: Mutex::new(Registry::new()).into(),
            links: watch::Sender::new(()),
            stun_ports: stun_ports.into(),
        }
    }

    /// A session's lock may be taken under this one, and never the other way.
    fn lock(&self) -> MutexGuard<'_, Registry> {
        self.registry.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn has_issued(ticket: Ticket) -> bool {
        ticket.room() >= registry::FIRST_ID
    }

    /// Opens a session for its host.
    pub fn open(
        &self,
        hello: &Hello,
        join: &JoinParts,
        who: Newcomer,
        address: IpAddr,
    ) -> Result<Attachment, Reason> {
        let mut registry = self.lock();
        let label = registry.make_label(join, address)?;
        let session = Session::new(&join.game, label.clone(), self.stun_ports.first().copied());
        let attachment =
            self.attach(&session, |relay, outlet, now| relay.join(outlet, hello, who, now));
        tracing::info!(game = join.game, room = label.id, "hosted room opened");
        tokio::spawn(self.clone().tend(label.id, session.clone()));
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

    /// Sends everyone away, and waits a moment for them to hear of it.
    pub async fn stop(self) {
        let reason = Code::ServerStopping.into();
        self.lock().sessions().for_each(|session| session.lock().close(&reason));
        let _ = timeout(LINGER, self.links.closed()).await;
    }

    async fn tend(self, id: u64, session: Session) {
        let mut code_expires = HOSTED_CODE_LIFE;
        while !session.lock().is_closed() {
            sleep(RELAY_POLL).await;
            let now = session.began.elapsed();
            if now >= code_expires {
                code_expires = now + HOSTED_CODE_LIFE;
                if let Some(code) = self.lock().renew_code(id) {
                    session.lock().set_code(&code, now);
                }
            }
            session.lock().poll(now);
        }
        self.lock().remove(id);
        tracing::info!(room = id, "hosted room closed");
    }
}
