//! The one client: decoding, clock sync, prediction, interpolation and reconnection.
//!
//! It has no socket. The `tickwire-client` crate and the web client wrap it in one, and the
//! [`Harness`](crate::testing::Harness) in a simulated network.

mod api;
mod arrivals;
mod connection;
mod decoder;
mod hosted;
mod input_clock;
mod itinerary;
mod local;
pub(crate) mod node;
mod notice;
mod outgoing;
mod playback;
mod prediction;
mod receive;
mod scene;
mod stats;
mod tunnel;
mod update;
mod view;
mod waiting;

#[cfg(test)]
mod tests;

use std::time::Duration;

pub(crate) use connection::Connection;
pub use hosted::RoomPath;
pub use local::{Run, Viewer};
pub(crate) use node::{Action, Node};
pub use notice::{Notice, RequestId};
pub use playback::Interpolation;
pub use stats::Stats;
pub use view::EntityView;

use self::decoder::Decoder;
use self::input_clock::InputClock;
use self::local::Local;
use self::outgoing::{Inputs, Requests};
use self::playback::Playback;
use self::prediction::Prediction;
use self::scene::Scene;
use self::stats::Meter;
use self::tunnel::Tunnel;
use self::view::KindCache;
use self::waiting::Waiting;
use crate::data::{Precision, Snapshot, Value};
use crate::hosted::Founding;
pub use crate::hosted::{Hosting, SavedWorld};
pub use crate::netem::Conditions;
use crate::protocol::Intent;
pub use crate::protocol::{Join, Lobby, Member, Ticket};
use crate::schema::{Layout, Schema};
use crate::{Blueprint, PlayerId, Reason};

/// Where a client stands.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Status {
    /// It is waiting for a seat and the room's state.
    Joining,
    /// It is in the room.
    Joined,
    /// Its link died, and it is trying new ones. Requests wait, and go out when it is back.
    Reconnecting,
    /// It is out of the room for good.
    Closed(Reason),
}

/// What carries a client's packets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Transport {
    /// A stream over TCP. It gets through anywhere, but a lost packet holds up those behind it.
    WebSocket,
    /// Datagrams over QUIC, each of which repeats what the last few carried.
    WebTransport,
}

/// One player's or spectator's end of a room.
pub struct Client {
    /// `None` for a client with no server.
    intent: Option<Intent>,
    rules: Vec<Blueprint>,
    /// Run-time rules whose `control` predicts a game that is not among those.
    stand_in: Option<Blueprint>,
    status: Status,
    /// To its room, wherever that runs.
    connection: Connection,
    /// What carries that, in a room that a player hosts.
    tunnel: Option<Box<Tunnel>>,
    /// The room that it is to open, until the relay has answered.
    founding: Option<Box<Founding>>,
    seat: Option<Seat>,
    /// If it runs the room itself.
    local: Option<Local>,
    lobby: Lobby,
    predicts: bool,
    /// False for a bot, which decodes its frames but keeps no scene.
    draws: bool,
    interpolation: Interpolation,
    meter: Meter,
    /// The bytes of state that frames have had it go through in this update.
    effort: usize,
    /// For the next `update` to return.
    notices: Vec<Notice>,
    /// The time of the last call that gave one, and of the last `update`.
    now: Duration,
    updated_at: Option<Duration>,
    kinds: KindCache,
}

/// What a client has once it has been welcomed. It carries over to new links.
struct Seat {
    player: PlayerId,
    ticket: Option<Ticket>,
    schema: Schema,
    layouts: Vec<Layout>,
    /// Reliable messages received, and how many of them the server has been told of.
    received: u64,
    acknowledged: u64,
    requests: Requests,
    inputs: Inputs,
    clock: InputClock,
    decoder: Decoder,
    playback: Playback,
    /// In place of those three, for a client that runs the room: the tick that it last showed.
    rows: Snapshot,
    prediction: Prediction,
    scene: Scene,
    waiting: Waiting,
    /// The weight of the notices that frames have made since the game last took them.
    told: usize,
    /// Whether it has moved to a zone whose state has yet to be shown.
    is_arriving: bool,
    /// Whether the room has gone back to a checkpoint, from which the client has yet to begin again.
    is_migrating: bool,
}

impl Seat {
    /// It predicts by `rules`, if they are given.
    fn new(player: PlayerId, schema: Schema, rules: Option<&Blueprint>) -> Self {
        let blank = Value::blank(&schema.input).to_bytes(&schema.input, Precision::Wire);
        Self {
            player,
            ticket: None,
            layouts: Layout::of_all(&schema),
            schema,
            received: 0,
            acknowledged: 0,
            requests: Requests::new(0),
            inputs: Inputs::new(blank),
            clock: Default::default(),
            decoder: Decoder::new(None),
            playback: Default::default(),
            rows: Snapshot::default(),
            prediction: Prediction::new(player, rules),
            scene: Default::default(),
            waiting: Waiting::default(),
            told: 0,
            is_arriving: false,
            is_migrating: false,
        }
    }
}

#[doc(hidden)]
impl Client {
    pub fn new(join: Join, rules: Vec<Blueprint>) -> Self {
        Self::with_intent(Some(Intent::Join(join)), rules)
    }

    pub fn resume(ticket: Ticket, rules: Vec<Blueprint>) -> Self {
        Self::with_intent(Some(Intent::Resume(ticket, None)), rules)
    }

    fn with_intent(intent: Option<Intent>, rules: Vec<Blueprint>) -> Self {
        Self {
            intent,
            rules,
            stand_in: None,
            status: Status::Joining,
            connection: Connection::new(),
            tunnel: None,
            founding: None,
            seat: None,
            local: None,
            lobby: Lobby::default(),
            predicts: true,
            draws: true,
            interpolation: Interpolation::Adaptive,
            meter: Meter::default(),
            effort: 0,
            notices: Vec::new(),
            now: Duration::ZERO,
            updated_at: None,
            kinds: KindCache::default(),
        }
    }

    /// Has it predict by these rules' `control`, over whatever schema the server sends. Call it before the first update.
    pub fn predict_by(&mut self, rules: Blueprint) {
        self.stand_in = Some(rules);
    }

    /// For a driver that has caught a panic of the rules.
    pub fn fail(&mut self, reason: Reason) -> Vec<Notice> {
        // Neither may run again.
        self.local = None;
        if let Some(seat) = &mut self.seat {
            seat.prediction = Prediction::new(seat.player, None);
        }
        self.close(reason);
        std::mem::take(&mut self.notices)
    }

    pub fn set_drawing(&mut self, draws: bool) {
        self.draws = draws;
    }

    pub(crate) fn inject(&mut self, packet: &[u8], now: Duration) {
        self.connection.send(packet.into(), now);
    }

    fn say_hello(&mut self, transport: Transport, now: Duration) {
        let known =
            self.rules.iter().map(|rules| (rules.schema().name().into(), rules.fingerprint()));
        let held = self.seat.as_ref().and_then(|seat| Some((seat.ticket?, seat.received)));
        let resume = held.map(|(ticket, received)| Intent::Resume(ticket, Some(received)));
        let Some(intent) = resume.or_else(|| self.intent.clone()) else { return };
        self.connection.opened(transport, known.collect(), intent, now);
    }
}

#[doc(hidden)]
impl Node for Client {
    fn next_action(&mut self) -> Option<Action> {
        match &mut self.tunnel {
            Some(tunnel) => tunnel.next_action(),
            None => self.connection.actions.pop_front(),
        }
    }

    fn link_opened(&mut self, transport: Transport, now: Duration) {
        match self.uplink() {
            Some(uplink) => uplink.opened(transport, now),
            None => self.say_hello(transport, now),
        }
    }

    fn link_received(&mut self, packet: Option<Vec<u8>>, now: Duration) {
        match self.uplink() {
            Some(uplink) => uplink.connection.arrived(packet, now),
            None => self.connection.arrived(packet, now),
        }
    }

    fn path_described(&mut self, path: u32, description: &str, now: Duration) {
        if let Some(tunnel) = &mut self.tunnel {
            tunnel.path_described(path, description, now);
        }
    }

    fn path_received(&mut self, path: u32, datagram: &[u8], now: Duration) {
        if let Some(tunnel) = &mut self.tunnel {
            tunnel.path_received(path, datagram, &mut self.connection, now);
        }
    }
}
