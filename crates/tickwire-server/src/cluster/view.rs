//! What a node knows of the others: from the database that they live, and from their bulletins what they have.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tickwire::engine::MAX_KNOWN_NODES;
use tickwire_backend::transport::NodeId;

use super::register::NodeRow;
use crate::directory::Listing;
use crate::limits::{BEAT, NODE_SILENCE_LIMIT, SPILL};
use crate::{lock, secrets};

#[derive(Default)]
pub(crate) struct View(Mutex<Peers>);

#[derive(Default)]
struct Peers {
    by_id: BTreeMap<NodeId, Peer>,
    /// When the database was last asked, if it answered.
    observed: Option<Instant>,
    /// Since when there have been rooms that wait for a node.
    orphans: Option<Instant>,
}

struct Peer {
    row: NodeRow,
    /// When its beat was last seen to rise, or the watch on it began.
    stirred: Instant,
    bulletin: Option<(Bulletin, Instant)>,
    has_warned: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Bulletin {
    pub load: Load,
    pub is_draining: bool,
    pub is_full: bool,
    pub games: Vec<Offered>,
    pub hosted: Vec<String>,
    pub rooms: Vec<Listing>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Offered {
    pub name: String,
    pub version: u32,
    pub fingerprint: u64,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Load {
    pub busy: f32,
    pub seats: u32,
    pub workers: u32,
}

impl Load {
    /// The time that its workers are busy is the truer measure, but seats are known sooner.
    pub fn rank(self) -> impl Ord + use<> {
        ((self.busy * 5.0) as u32, u64::from(self.seats) * 1024 / u64::from(self.workers.max(1)))
    }
}

impl Peer {
    fn is_beating(&self) -> bool {
        self.stirred.elapsed() < NODE_SILENCE_LIMIT
    }

    fn is_draining(&self) -> bool {
        self.bulletin.as_ref().is_some_and(|(bulletin, _)| bulletin.is_draining)
    }

    /// Its bulletin and its URL, if it is fit to be sent anyone.
    fn open(&mut self) -> Option<(&mut Bulletin, &str)> {
        let (bulletin, heard) = self.bulletin.as_mut()?;
        (heard.elapsed() < NODE_SILENCE_LIMIT && !bulletin.is_draining)
            .then_some((bulletin, &self.row.url))
    }
}

impl View {
    /// Takes the other nodes' rows, and gives the id and the beat of each whose lease has run out.
    pub(super) fn observe(
        &self,
        rows: Vec<NodeRow>,
        has_orphans: bool,
        asked: Instant,
        own_url: &str,
    ) -> Vec<(NodeId, i64)> {
        let (mut peers, now) = (lock(&self.0), Instant::now());
        let was_watching = peers.observed.replace(asked).is_some_and(|last| now - last < 3 * BEAT);
        peers.orphans = peers.orphans.or(Some(now)).filter(|_| has_orphans);
        let mut before = std::mem::take(&mut peers.by_id);
        for row in rows {
            let mut peer = match before.remove(&row.id) {
                Some(peer) if peer.row.beat == row.beat && was_watching => peer,
                Some(peer) => {
                    let is_twin = peer.row.beat != row.beat && row.url == own_url;
                    if is_twin && !peer.has_warned {
                        tracing::error!(
                            "another node has the public URL {own_url}, and each needs its own"
                        );
                    }
                    Peer { row, stirred: now, has_warned: peer.has_warned || is_twin, ..peer }
                }
                None => Peer { row, stirred: now, bulletin: None, has_warned: false },
            };
            peer.bulletin
                .take_if(|(it, heard)| !it.is_draining && heard.elapsed() > NODE_SILENCE_LIMIT);
            peers.by_id.insert(peer.row.id, peer);
        }
        let dead = peers
            .by_id
            .values()
            .filter(|peer| asked.saturating_duration_since(peer.stirred) > peer.row.lease);
        dead.map(|peer| (peer.row.id, peer.row.beat)).collect()
    }

    pub(super) fn hear(&self, node: NodeId, bulletin: Bulletin) {
        if let Some(peer) = lock(&self.0).by_id.get_mut(&node) {
            peer.bulletin = Some((bulletin, Instant::now()));
        }
    }

    pub fn has(&self, node: NodeId) -> bool {
        lock(&self.0).by_id.contains_key(&node)
    }

    /// The others, each with its URL.
    pub fn nodes(&self) -> Vec<(NodeId, String)> {
        lock(&self.0).by_id.values().map(|peer| (peer.row.id, peer.row.url.clone())).collect()
    }

    /// Whether a client could expect an answer there. One that is not known yet has only just come.
    pub(super) fn is_answering(&self, node: NodeId) -> bool {
        lock(&self.0).by_id.get(&node).is_none_or(|peer| peer.is_beating() && !peer.is_draining())
    }

    /// A few of the others, and other ones each time.
    pub fn some_urls(&self) -> Vec<String> {
        let peers = lock(&self.0);
        let mut fit: Vec<_> = peers.by_id.values().filter(|it| !it.is_draining()).collect();
        let turn = secrets::random() as usize % fit.len().max(1);
        fit.rotate_left(turn);
        fit.sort_by_key(|peer| !peer.is_beating());
        fit.iter().take(MAX_KNOWN_NODES).map(|peer| peer.row.url.clone()).collect()
    }

    /// The others' public rooms.
    pub fn list(&self, game: Option<&str>) -> Vec<Listing> {
        let mut peers = lock(&self.0);
        let rooms = peers.by_id.values_mut().filter_map(Peer::open).flat_map(|(it, _)| &it.rooms);
        rooms.filter(|room| game.is_none_or(|game| room.game == game)).cloned().collect()
    }

    /// The URL for the fullest of the rooms that `suits`. The player is counted in until its node's next bulletin.
    pub(super) fn send_to_room(
        &self,
        node_suits: impl Fn(&Bulletin) -> bool,
        suits: impl Fn(&Listing) -> bool,
    ) -> Option<String> {
        let mut peers = lock(&self.0);
        let open = peers.by_id.values_mut().filter_map(Peer::open).filter(|(it, _)| node_suits(it));
        let rooms = open.flat_map(|(it, url)| it.rooms.iter_mut().map(move |room| (room, url)));
        let (room, url) =
            rooms.filter(|(room, _)| suits(room)).max_by_key(|(room, _)| room.players)?;
        room.players += 1;
        room.joinable &= room.players < room.max_players;
        Some(url.into())
    }

    /// The URL of the least loaded node that `suits`, if that is less so than `own`.
    pub(super) fn send_to_node(
        &self,
        own: Option<Load>,
        suits: impl Fn(&Bulletin) -> bool,
    ) -> Option<String> {
        let mut peers = lock(&self.0);
        let open = peers
            .by_id
            .values_mut()
            .filter_map(Peer::open)
            .filter(|(it, _)| !it.is_full && suits(it));
        let (best, url) = open.min_by_key(|(bulletin, _)| bulletin.load.rank())?;
        own.is_none_or(|own| best.load.rank() < own.rank()).then(|| {
            best.load.seats += 1;
            url.into()
        })
    }

    /// The node that should run new zones, if not this one: its id, URL, workers and rules.
    pub(super) fn relief(&self, own: Load) -> Option<(NodeId, String, u32, Vec<u64>)> {
        let (mut peers, (threshold, margin)) = (lock(&self.0), SPILL);
        let open = peers.by_id.iter_mut().filter_map(|(id, peer)| Some((*id, peer.open()?)));
        let (id, (best, url)) = open.min_by_key(|(_, (bulletin, _))| bulletin.load.rank())?;
        (own.busy >= threshold && best.load.busy + margin <= own.busy).then(|| {
            (
                id,
                url.into(),
                best.load.workers,
                best.games.iter().map(|it| it.fingerprint).collect(),
            )
        })
    }

    /// The latest version of a game, before `own`, that another node still runs.
    pub(super) fn older_version(&self, game: &str, own: i64) -> Option<i64> {
        let mut peers = lock(&self.0);
        let games = peers.by_id.values_mut().filter_map(Peer::open).flat_map(|(it, _)| &it.games);
        games.filter(|it| it.name == game).map(|it| it.version.into()).filter(|&it| it < own).max()
    }

    /// Whether a node keeps its lease, and yet has not been heard.
    pub(super) fn has_unheard(&self) -> bool {
        lock(&self.0).by_id.values().any(|peer| peer.is_beating() && peer.bulletin.is_none())
    }

    /// If rooms wait for a node: this one's place among those that can take them, their number, and how long it has been.
    pub(super) fn share_of_orphans(&self, own: NodeId) -> Option<(usize, usize, Duration)> {
        let peers = lock(&self.0);
        let waited = peers.orphans?.elapsed();
        let able = || peers.by_id.values().filter(|it| it.is_beating() && !it.is_draining());
        Some((able().filter(|peer| peer.row.id < own).count(), able().count() + 1, waited))
    }
}
