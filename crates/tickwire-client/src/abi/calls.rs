//! The calls that travel as JSON.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value as Json, json};
use tickwire::client::{Client, Conditions, Interpolation, Join, RequestId, Status, Transport};
use tickwire::{Code, EntityId, PlayerId, Reason};

use super::{Rules, json};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
enum Call {
    Join(Join),
    Resume(String),
    Free,
    LinkOpened { datagrams: bool },
    LinkClosed,
    KeepAlive,
    Update { attended: bool },
    Seat,
    Stats,
    Input(Json),
    Move { entity: EntityId, fields: Json },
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
    clients: &mut BTreeMap<u32, Client>,
    handle: u32,
    now: Duration,
    rules: Rules,
) -> Result<Json, Reason> {
    let call = serde_json::from_slice(request).map_err(malformed)?;
    let rules = || rules.iter().map(|of| of().map_err(malformed)).collect::<Result<_, _>>();
    match call {
        Call::Join(join) => clients.insert(handle, Client::new(join, rules()?)),
        Call::Resume(ticket) => clients.insert(handle, Client::resume(ticket.parse()?, rules()?)),
        Call::Free => clients.remove(&handle),
        call => return on_client(call, clients.get_mut(&handle).ok_or(Code::NotConnected)?, now),
    };
    Ok(Json::Null)
}

fn on_client(call: Call, client: &mut Client, now: Duration) -> Result<Json, Reason> {
    let numbered = |request: Result<RequestId, Reason>| Ok(request?.get().into());
    match call {
        Call::Join(_) | Call::Resume(_) | Call::Free => unreachable!("`perform` took these"),
        Call::LinkOpened { datagrams: true } => client.link_opened(Transport::WebTransport, now),
        Call::LinkOpened { datagrams: false } => client.link_opened(Transport::WebSocket, now),
        Call::LinkClosed => client.link_closed(now),
        Call::KeepAlive => client.keep_alive(now),
        Call::Update { attended } => {
            let notices =
                if attended { client.update_at(now) } else { client.update_unattended_at(now) };
            return Ok(notices.iter().map(|notice| json::notice(notice, client)).collect());
        }
        Call::Seat => return Ok(seat(client)),
        Call::Stats => return Ok(stats(client)),
        Call::Input(input) => client.set_input(json::to_value(input))?,
        Call::Move { entity, fields } => client.move_entity(entity, json::to_value(fields))?,
        Call::Send(command) => return numbered(client.send(json::to_value(command))),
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
        Call::Simulate(Network { round_trip, jitter, loss, burst }) => {
            if !(0.0..=1.0).contains(&loss) {
                return Err(Reason::new(Code::OutOfRange, "loss is a share from 0 to 1"));
            }
            let conditions = Conditions::round_trip_ms(round_trip as u32).jitter_ms(jitter as u32);
            client.simulate(conditions.loss(loss).burst(burst));
        }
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
        "tickRate": client.schema().map(|schema| schema.tick_rate()),
        "smooth": client.schema().map(json::smooth_fields),
    })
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
        "bytes": stats.bytes,
        "correctionsPerSecond": stats.corrections_per_second,
        "bytesPerSecond": stats.bytes_per_second,
    })
}

fn malformed(error: impl ToString) -> Reason {
    let message = error.to_string();
    // The place in a text that the caller never saw would only puzzle them.
    Reason::new(Code::Malformed, message.split(" at line ").next().unwrap_or(&message))
}
