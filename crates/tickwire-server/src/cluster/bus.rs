//! Letters between nodes, by Redis's channels. Redis stores nothing, so its restart loses only what was on its way.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use futures_util::StreamExt;
use redis::aio::{MultiplexedConnection, PubSub};
use redis::{AsyncConnectionConfig, Client, ConnectionAddr};
use tickwire::AccountId;
use tickwire_backend::transport::{NodeId, Nodes, Tiding};
use tokio::sync::{Mutex, mpsc, watch};
use tokio::time::{sleep, timeout};

use super::Node;
use super::letters::Letter;
use crate::door::Door;
use crate::limits::{BEAT, MAX_UNSENT_LETTERS, REDIS_TIMEOUT};
use crate::secrets;

/// A node ignores letters of any other.
const FORMAT: u8 = 1;
const LETTERS_AT_ONCE: usize = 256;

/// Each for one node, or for all.
pub(super) type Outbox = mpsc::Receiver<(Option<NodeId>, Vec<u8>)>;

pub(super) struct Post {
    pub own: watch::Sender<NodeId>,
    process: String,
    letters: mpsc::Sender<(Option<NodeId>, Vec<u8>)>,
}

pub(super) struct Bus {
    client: Client,
    /// Begins each channel's name, so that clusters can share a Redis.
    prefix: String,
    outbox: Mutex<Outbox>,
    pub is_up: AtomicBool,
}

impl Post {
    pub fn new() -> (Self, Outbox) {
        let (letters, outbox) = mpsc::channel(MAX_UNSENT_LETTERS);
        let process = format!("tickwire {:016x}", secrets::random());
        (Self { own: watch::Sender::new(0), process, letters }, outbox)
    }

    pub fn send_letter(&self, to: Option<NodeId>, letter: &Letter) {
        let bytes =
            postcard::to_stdvec(&(FORMAT, self.own(), letter)).expect("every length is known");
        // With Redis away or behind, it is lost.
        let _ = self.letters.try_send((to, bytes));
    }
}

impl Nodes for Post {
    fn own(&self) -> NodeId {
        *self.own.borrow()
    }

    fn application_name(&self) -> &str {
        &self.process
    }

    fn send(&self, node: NodeId, tidings: Vec<(AccountId, Tiding)>) {
        self.send_letter(Some(node), &Letter::Tidings(tidings));
    }
}

impl Bus {
    /// A mistake in the URL should show at the start.
    pub async fn check(client: Client, cluster: &str, outbox: Outbox) -> Result<Self, String> {
        let address = client.get_connection_info().addr().clone();
        if let ConnectionAddr::TcpTls { .. } = address {
            // The library takes the process's provider, and finds none where a program has two. One that is set stays.
            #[allow(deprecated, reason = "the rest of the server uses it")]
            let _ = rustls::crypto::ring::default_provider().install_default();
        }
        let bus = Self {
            client,
            prefix: format!("tickwire:{cluster}"),
            outbox: outbox.into(),
            is_up: true.into(),
        };
        bus.connect(0).await.map_err(|why| format!("cannot use Redis at {address}: {why}"))?;
        Ok(bus)
    }

    fn channel(&self, node: Option<NodeId>) -> String {
        node.map_or(format!("{}:all", self.prefix), |node| format!("{}:{node}", self.prefix))
    }

    async fn connect(&self, own: NodeId) -> Result<(PubSub, MultiplexedConnection), String> {
        let connect = async {
            let mut ear = self.client.get_async_pubsub().await?;
            ear.subscribe(&[self.channel(None), self.channel(Some(own))]).await?;
            let config = AsyncConnectionConfig::new()
                .set_connection_timeout(None)
                .set_response_timeout(Some(REDIS_TIMEOUT));
            Ok((ear, self.client.get_multiplexed_async_connection_with_config(&config).await?))
        };
        let connected: redis::RedisResult<_> =
            timeout(REDIS_TIMEOUT, connect).await.map_err(silent)?;
        connected.map_err(|error| error.to_string())
    }

    async fn publish(&self, mut connection: MultiplexedConnection) -> Result<Infallible, String> {
        let (mut outbox, mut letters) = (self.outbox.lock().await, Vec::new());
        loop {
            outbox.recv_many(&mut letters, LETTERS_AT_ONCE).await;
            let mut pipeline = redis::pipe();
            letters
                .drain(..)
                .for_each(|(to, bytes)| _ = pipeline.publish(self.channel(to), bytes).ignore());
            pipeline.exec_async(&mut connection).await.map_err(|error| error.to_string())?;
        }
    }
}

fn silent(_: impl Sized) -> String {
    "it did not answer in time".into()
}

impl Node {
    pub(super) async fn listen(self: Arc<Self>, door: Arc<Door>) {
        let mut own = self.post.own.subscribe();
        loop {
            let id = *own.borrow_and_update();
            tokio::select! {
                Err(why) = self.converse(id, &door) => {
                    if self.bus.is_up.swap(false, Relaxed) {
                        tracing::error!("Redis is away, and the rooms go on: {why}");
                    }
                    sleep(BEAT).await;
                    // They would be stale by the time that it is back.
                    let mut outbox = self.bus.outbox.lock().await;
                    while outbox.try_recv().is_ok() {}
                }
                _ = own.changed() => {}
            }
        }
    }

    async fn converse(
        self: &Arc<Self>,
        own: NodeId,
        door: &Arc<Door>,
    ) -> Result<Infallible, String> {
        let (ear, mouth) = self.bus.connect(own).await?;
        if !self.bus.is_up.swap(true, Relaxed) {
            tracing::info!("Redis is back");
        }
        let read = async {
            let (mut letters, mut has_warned) = (ear.into_on_message(), false);
            // It hears its own bulletins, so silence means that the link is dead.
            while let Some(letter) = timeout(REDIS_TIMEOUT, letters.next()).await.map_err(silent)? {
                match postcard::from_bytes(letter.get_payload_bytes()) {
                    Ok((FORMAT, from, _)) if from == own => {}
                    Ok((FORMAT, from, letter)) => self.read(from, letter, door),
                    _ if std::mem::replace(&mut has_warned, true) => {}
                    _ => tracing::warn!("another node says what this version cannot read"),
                }
            }
            Err("it closed the connection".to_owned())
        };
        tokio::select! {
            ended = read => ended,
            ended = self.bus.publish(mouth) => ended,
        }
    }
}
