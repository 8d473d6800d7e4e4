//! Runs a game's `*.test.js` on the harness, and then checks its determinism. `js/testing.js` is the other side.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use scoped_tls_hkt::scoped_thread_local;
use serde::Deserialize;
use serde_json::{Value as Json, json};
use tickwire::client::{Client, Join};
use tickwire::dynamic::{Kind, Schema, Value};
use tickwire::engine::shape::fields;
use tickwire::testing::{Conditions, Harness, Peer, check_determinism, play_out, random_play};
use tickwire::{EntityId, PlayerId};
use tickwire_backend::{Device, transport};
use tickwire_client::abi::shared::{notice, on_client_json};
use tickwire_script::javascript;

use crate::limits::{DETERMINISM_TICKS, PLAY_OUT_TICKS, TOOL};
use crate::machine::{Machine, call, import};
use crate::scrutiny::Scrutiny;
use crate::sources::GAME;
use crate::{Game, Live, backend};

const TESTING: &str = "/tickwire/testing.js";
/// The declarations of that module.
pub const TESTING_TYPES: &str = include_str!("../js/testing.d.ts");

scoped_thread_local!(static mut BENCH: for<'a> &'a mut (dyn FnMut(Request) -> Result<Json> + 'a));

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Request {
    /// With the number of an account, or none.
    Join(String, Option<usize>),
    SignUp,
    Call(usize, String, Json),
    Run(f32),
    Restart(f32),
    #[serde(rename_all = "camelCase")]
    Conditions {
        round_trip: u32,
        jitter: u32,
        loss: f32,
    },
    /// The entities of a zone, or of the only room.
    Room(Option<String>),
    /// Those that a client draws.
    Scene(usize),
    Notices(usize),
    Cut(usize, f32),
    /// A call of the C ABI.
    Client(usize, Json),
}

/// Reports each test by its name, with why it failed if it did. `files` are paths within the game's folder.
pub fn run_tests(
    live: &Live,
    files: &[String],
    mut report: impl FnMut(&str, Option<String>),
) -> Result<()> {
    let game = live.game();
    drop(backend::of(live)?);
    for file in files {
        let (module, mut names) = (format!("{GAME}{file}"), Vec::<String>::new());
        let machine = Machine::new(&game.sources, TOOL, |ctx| {
            import::<rquickjs::Value>(ctx, &module, "default")?;
            call(ctx, TESTING, "names", ()).map(|found| names = found)
        });
        let Ok(machine) = machine.map_err(|why| report(file, Some(why))) else { continue };
        for (number, name) in names.iter().enumerate() {
            let mut bench = Bench::new(live);
            machine.refill();
            let test = || machine.run(|ctx| call::<()>(ctx, TESTING, "perform", (number,)));
            let failure = BENCH.set(&mut |request| bench.perform(request), test).err();
            report(name, failure.map(|why| why + &String::from_iter(bench.refusals)));
        }
    }
    let checked = Scrutiny::RandomPlay.over(|| {
        play_out(random_play(&game.served, 0, DETERMINISM_TICKS), PLAY_OUT_TICKS);
        check_determinism(&game.served, 0, DETERMINISM_TICKS).err()
    });
    let hint = "Keep state only in entities, in `room.state` and in timers, and never in a module's variables.";
    let failure =
        checked.map_or_else(|why| Some(why.to_string()), |it| it.map(|it| format!("{it}\n{hint}")));
    report("the rules are deterministic, with random players", failure);
    Ok(())
}

pub(crate) fn answer(request: &str) -> Result<String> {
    let request = tickwire_script::read(serde_json::from_str(request)?)?;
    anyhow::ensure!(BENCH.is_set(), "a network can be used only while its test runs");
    Ok(BENCH.with(|perform| Scrutiny::Test.over(|| perform(request)))??.to_string())
}

struct Bench<'a> {
    live: &'a Live,
    game: Arc<Game>,
    net: Harness,
    peers: Vec<Peer>,
    /// It is started for the first account.
    backend: Option<tickwire_backend::Harness>,
    devices: Vec<Device>,
    /// A line for each way in which a call of the room was refused.
    refusals: BTreeSet<String>,
}

impl<'a> Bench<'a> {
    fn new(live: &'a Live) -> Self {
        let (game, (peers, backend, devices, refusals)) = (live.game(), Default::default());
        Self { live, net: Harness::of(&game.served, 0), game, peers, backend, devices, refusals }
    }

    /// Lets time pass for the room and the backend, and carries calls between them.
    fn run(&mut self, seconds: f32) {
        let Self { net, backend: Some(backend), refusals, .. } = self else {
            return self.net.run(seconds);
        };
        for _ in 0..(seconds * 60.0).round() as u64 {
            net.step();
            for call in net.calls() {
                let request =
                    transport::Request::new(&call.service, &call.args, call.key.as_deref());
                let result = backend.submit(call.account, request);
                if let Err(why) = &result {
                    refusals.insert(format!(
                        "\nthe room's call of {} was refused: {why}",
                        call.service
                    ));
                }
                net.reply(&call, result);
            }
        }
        backend.run(Duration::try_from_secs_f32(seconds).unwrap_or_default());
    }

    fn perform(&mut self, request: Request) -> Result<Json> {
        let Self { live, game, net, peers, backend, devices, .. } = self;
        Ok(match request {
            Request::SignUp => {
                let settings = backend::of(live)?;
                let backend =
                    backend.get_or_insert_with(|| tickwire_backend::Harness::new(settings));
                let device = backend.guest();
                devices.push(device);
                json!({ "number": devices.len() - 1, "uid": backend.account(device) })
            }
            Request::Call(account, service, args) => {
                json!(backend.as_mut().map(|backend| backend.call(devices[account], service, args)))
            }
            Request::Join(name, account) => {
                // The harness takes an account's id as its secret.
                let uid =
                    account.zip(backend.as_mut()).map(|(it, backend)| backend.account(devices[it]));
                let secret = uid.map_or(String::new(), |uid| uid.to_string());
                let join = Join::new(game.served.schema().name()).name(&name).secret(&secret);
                peers.push(net.connect(join, Some(&game.shared)));
                json!(peers.len() - 1)
            }
            Request::Run(seconds) => json!(self.run(seconds)),
            Request::Restart(seconds) => json!(net.restart(&game.served, seconds)?),
            Request::Conditions { round_trip, jitter, loss } => {
                json!(net.set_conditions(
                    Conditions::round_trip_ms(round_trip).jitter_ms(jitter).loss(loss)
                ))
            }
            Request::Room(zone) => {
                let found = net.zones().find(|(name, _)| zone.as_ref().is_none_or(|it| it == name));
                let registry = found.context("no such zone is open")?.1.registry();
                let kinds = registry.schema.kinds().iter().enumerate().skip(1);
                let entities = kinds.flat_map(|(number, kind)| {
                    let records = registry.of_kind(number);
                    records.map(move |it| {
                        entity(kind, it.id, it.owner, &Value::Struct(it.fields.into()))
                    })
                });
                json!({ "state": javascript::state(registry), "kinds": names(registry.schema.kinds()), "entities": entities.collect::<Json>() })
            }
            Request::Scene(peer) => scene(net.client(peers[peer])),
            Request::Notices(peer) => {
                let notices = net.notices(peers[peer]);
                notices.iter().map(|it| notice::<Json>(it, net.client(peers[peer]))).collect()
            }
            Request::Cut(peer, seconds) => json!(net.cut(peers[peer], seconds)),
            Request::Client(peer, call) => {
                on_client_json::<Json>(call, net.client(peers[peer]), Duration::ZERO)?
            }
        })
    }
}

fn names(kinds: &[Kind]) -> Json {
    kinds.iter().skip(1).map(Kind::name).collect()
}

fn entity(kind: &Kind, id: EntityId, owner: Option<PlayerId>, held: &Value) -> Json {
    let mut entity: Json = fields(held, kind.fields());
    (entity["id"], entity["kind"], entity["owner"]) = (json!(id), json!(kind.name()), json!(owner));
    entity
}

fn scene(client: &Client) -> Json {
    let kinds = client.schema().map_or(&[][..], Schema::kinds);
    let state =
        client.entity(EntityId::ROOM).map(|it| fields::<Json>(&it.fields(), kinds[0].fields()));
    let entities = client.entities().filter_map(|it| {
        let kind = kinds.iter().find(|kind| kind.name() == it.kind())?;
        Some(entity(kind, it.id(), it.owner(), &it.fields()))
    });
    json!({ "state": state, "kinds": names(kinds), "entities": entities.collect::<Json>() })
}
