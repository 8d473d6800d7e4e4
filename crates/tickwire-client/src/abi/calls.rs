//! The calls that travel as JSON.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value as Json, json};
use tickwire::client::{
    Client, Conditions, Interpolation, Join, RequestId, RoomPath, Status, Transport,
};
use tickwire::engine::shape::{self, Shape};
use tickwire::{
    Blueprint, Code, EntityId, Netcode, PlayerId, Reason, Refusal, RunLog, RunTicket, Simulation,
    Tick,
};

use super::room::{Choices, RoomCall};
use super::{Handle, Rules, notices, offline};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
enum Call {
    Join(Join),
    Resume(String),
    Host {
        join: Join,
        hosting: Choices,
    },
    Play {
        ticket: RunTicket,
        log: Option<RunLog>,
    },
    Free,
    LinkOpened {
        datagrams: bool,
    },
    LinkClosed,
    PathDescribed {
        path: u32,
        description: String,
    },
    Room(RoomCall),
    RoomFailed(String),
    Paths,
    KeepAlive,
    Update {
        attended: bool,
    },
    Seat,
    Stats,
    Input(Json),
    Move {
        entity: EntityId,
        fields: Json,
    },
    Send(Json),
    Ready(bool),
    Start,
    Kick(PlayerId),
    Chat(String),
    Rename(String),
    Leave,
    Prediction(bool),
    Interpolation(Delay),
    Simulate(Network),
    #[serde(rename_all = "camelCase")]
    Netcode {
        mode: Mode,
        input_delay: Option<f64>,
    },
    Certain,
    Log,
    Seek(Tick),
    Speed(f32),
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Lockstep,
    Rollback,
}

impl From<Mode> for Netcode {
    fn from(mode: Mode) -> Self {
        match mode {
            Mode::Lockstep => Self::lockstep(),
            Mode::Rollback => Self::rollback(),
        }
    }
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected true, false, a delay in milliseconds, or { atMost }")]
enum Delay {
    Adaptive(bool),
    Milliseconds(f32),
    #[serde(rename_all = "camelCase")]
    Bounded {
        at_most: f32,
    },
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct Network {
    round_trip: f32,
    jitter: f32,
    loss: f32,
    burst: u32,
}

pub(super) fn perform(
    request: &[u8],
    handles: &mut BTreeMap<u32, Handle>,
    number: u32,
    now: Duration,
    rules: Rules,
) -> Result<Json, Refusal> {
    let client = match serde_json::from_slice(request).map_err(malformed)? {
        Call::Join(join) => Client::new(join, blueprints(rules)?),
        Call::Resume(ticket) => Client::resume(ticket.parse()?, blueprints(rules)?),
        Call::Host { join, hosting } => {
            let has_server = !hosting.alone;
            Client::host(join, hosting.into(), blueprints(rules)?, has_server)?
        }
        Call::Play { ticket, log } => offline::play(&ticket, log.as_ref(), rules)?,
        Call::Free => {
            handles.remove(&number);
            return Ok(Json::Null);
        }
        call => {
            let handle = handles.get_mut(&number).ok_or(Reason::from(Code::NotConnected))?;
            return Ok(on_handle(call, handle, now)?);
        }
    };
    handles.insert(number, Handle::Client(client.into()));
    Ok(Json::Null)
}

fn on_handle(call: Call, handle: &mut Handle, now: Duration) -> Result<Json, Reason> {
    match (call, handle) {
        (Call::LinkOpened { datagrams: true }, it) => {
            it.node().link_opened(Transport::WebTransport, now)
        }
        (Call::LinkOpened { datagrams: false }, it) => {
            it.node().link_opened(Transport::WebSocket, now)
        }
        (Call::LinkClosed, it) => it.node().link_received(None, now),
        (Call::PathDescribed { path, description }, it) => {
            it.node().path_described(path, &description, now)
        }
        (Call::Room(call), Handle::Room(room)) => return room.perform(call, now),
        (_, Handle::Room(_)) => return Err(malformed("this handle is a room's")),
        (call, Handle::Client(client)) => return on_client::<Json>(call, client, now),
    }
    Ok(Json::Null)
}

pub fn blueprints(rules: Rules) -> Result<Vec<Blueprint>, Reason> {
    rules.iter().map(|of| of().map_err(malformed)).collect()
}

/// Performs a call that a binding with this shape has made.
pub fn on_client_json<S: Shape>(
    call: Json,
    client: &mut Client,
    now: Duration,
) -> Result<Json, Reason> {
    on_client::<S>(Call::deserialize(call).map_err(malformed)?, client, now)
}

fn on_client<S: Shape>(call: Call, client: &mut Client, now: Duration) -> Result<Json, Reason> {
    let numbered = |request: Result<RequestId, Reason>| Ok(request?.get().into());
    match call {
        Call::RoomFailed(message) => client.room_failed(&message),
        Call::Paths => return Ok(paths(client)),
        Call::KeepAlive => client.keep_alive(now),
        Call::Update { attended } => {
            let notices =
                if attended { client.update_at(now) } else { client.update_unattended_at(now) };
            return Ok(notices
                .iter()
                .map(|notice| notices::notice::<Json>(notice, client))
                .collect());
        }
        Call::Seat => return Ok(seat(client)),
        Call::Stats => return Ok(stats(client)),
        Call::Input(input) => client.set_input(shape::to_value::<S>(input))?,
        Call::Move { entity, fields } => {
            client.move_entity(entity, shape::to_value::<S>(fields))?
        }
        Call::Send(command) => return numbered(client.send(shape::to_value::<S>(command))),
        Call::Ready(ready) => return numbered(client.set_ready(ready)),
        Call::Start => return numbered(client.start()),
        Call::Kick(member) => return numbered(client.kick(member)),
        Call::Chat(text) => return numbered(client.chat(&text)),
        Call::Rename(name) => return numbered(client.rename(&name)),
        Call::Leave => client.leave(),
        Call::Prediction(on) => client.set_prediction(on),
        Call::Interpolation(delay) => client.set_interpolation(match delay {
            Delay::Adaptive(true) => Interpolation::Adaptive,
            Delay::Adaptive(false) => Interpolation::Off,
            Delay::Milliseconds(delay) => Interpolation::Fixed(Duration::from_millis(delay as u64)),
            Delay::Bounded { at_most } => {
                Interpolation::AtMost(Duration::from_millis(at_most as u64))
            }
        }),
        Call::Netcode { mode, input_delay } => {
            if input_delay.is_some_and(|ticks| f64::from(ticks as u8) != ticks) {
                return Err(Reason::new(
                    Code::OutOfRange,
                    "inputDelay is a whole number of ticks, up to 255",
                ));
            }
            client.set_netcode(
                input_delay
                    .map(|ticks| ticks as u8)
                    .into_iter()
                    .fold(mode.into(), Netcode::input_delay),
            )?;
        }
        Call::Certain => {
            let checksum = |room: &Simulation| format!("{:016x}", room.checksum());
            return Ok(client
                .room()
                .map(|room| json!({ "tick": room.tick(), "checksum": checksum(room) }))
                .into());
        }
        Call::Log => return Ok(json!(client.run_log())),
        Call::Seek(tick) => client.seek_replay(tick)?,
        Call::Speed(speed) => client.set_offline_speed(speed)?,
        Call::Simulate(Network { round_trip, jitter, loss, burst }) => {
            if !(0.0..=1.0).contains(&loss) {
                return Err(Reason::new(Code::OutOfRange, "loss is a share from 0 to 1"));
            }
            let conditions = Conditions::round_trip_ms(round_trip as u32).jitter_ms(jitter as u32);
            client.simulate(conditions.loss(loss).burst(burst));
        }
        _ => return Err(malformed("this handle is a client's")),
    }
    Ok(Json::Null)
}

fn seat(client: &Client) -> Json {
    let status = match client.status() {
        Status::Joining => "joining",
        Status::Joined => "joined",
        Status::Reconnecting => "reconnecting",
        _ => "closed",
    };
    json!({
        "status": status,
        "player": client.player(),
        "ticket": client.ticket().map(|ticket| ticket.to_string()),
        "lobby": client.lobby(),
        "transport": client.transport().map(|transport| match transport {
            Transport::WebSocket => "websocket",
            _ => "webtransport",
        }),
        "predicting": client.is_predicting(),
        "netcode": client.netcode().map(|netcode| if netcode.is_rollback() { "rollback" } else { "lockstep" }),
        "tickRate": client.schema().map(|schema| schema.tick_rate()),
        "smooth": client.schema().map(notices::smooth_fields),
    })
}

fn paths(client: &Client) -> Json {
    let path = match client.path() {
        RoomPath::Relay => "relay",
        RoomPath::Direct => "direct",
        RoomPath::Local => "local",
        _ => "server",
    };
    json!({ "path": path, "directPeers": client.direct_peers().collect::<Vec<_>>() })
}

fn stats(client: &Client) -> Json {
    let stats = client.stats();
    json!({
        "tick": client.tick(),
        "roundTrip": stats.round_trip.as_secs_f64() * 1000.0,
        "delay": stats.delay.as_secs_f64() * 1000.0,
        "frames": stats.frames,
        "buffered": stats.buffered,
        "updates": stats.updates,
        "starvedUpdates": stats.starved_updates,
        "corrections": stats.corrections,
        "rollbacks": stats.rollbacks,
        "guessed": stats.guessed,
        "bytes": stats.bytes,
        "correctionsPerSecond": stats.corrections_per_second,
        "bytesPerSecond": stats.bytes_per_second,
    })
}

pub fn malformed(error: impl ToString) -> Reason {
    let message = error.to_string();
    // The place in a text that the caller never saw would only puzzle them.
    Reason::new(Code::Malformed, message.split(" at line ").next().unwrap_or(&message))
}
