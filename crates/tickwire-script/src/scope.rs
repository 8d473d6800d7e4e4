//! What a running hook may ask of its room, its step or its sight.

use scoped_tls_hkt::scoped_thread_local;
use serde::Deserialize;
use serde_json::{Value as Json, json};
use tickwire::dynamic::{Dynamic, Kind, Mismatch, Schema, Value};
use tickwire::engine::Registry;
use tickwire::engine::shape::{Shape, fields, to_value, value};
use tickwire::{Code, EntityId, PlayerId, Reason, Room, Sight, Step, TimerId};
use tickwire_client::abi::shared::malformed;

use crate::read;

const IS_PREDICTED: &str = "`control` cannot do that, since a predicting client runs it too";
const ONLY_LOOKS: &str = "a filter can only look";

scoped_thread_local!(static mut SCOPE: for<'a> &'a mut (dyn Scope + 'a));

/// A room, a step or a sight.
pub trait Scope {
    fn lend(&mut self, borrow: &mut dyn FnMut(Lent));
}

pub enum Lent<'a, 'b> {
    Room(&'a mut Room<'b, Dynamic>),
    Step(&'a mut Step<'b, Dynamic>),
    Sight(&'a Sight<'b, Dynamic>),
}

impl Scope for Room<'_, Dynamic> {
    fn lend(&mut self, borrow: &mut dyn FnMut(Lent)) {
        borrow(Lent::Room(self));
    }
}

impl Scope for Step<'_, Dynamic> {
    fn lend(&mut self, borrow: &mut dyn FnMut(Lent)) {
        borrow(Lent::Step(self));
    }
}

impl Scope for &Sight<'_, Dynamic> {
    fn lend(&mut self, borrow: &mut dyn FnMut(Lent)) {
        borrow(Lent::Sight(self));
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
enum Call {
    Tick,
    Dt,
    Ids(String),
    Kind(EntityId),
    Owner(EntityId),
    Get(EntityId, String),
    Set(EntityId, String, Json),
    Spawn(String, Option<PlayerId>, Json),
    Despawn(EntityId),
    Teleport(EntityId),
    // A step has only those above.
    SetOwner(EntityId, Option<PlayerId>),
    OwnedBy(PlayerId),
    SetViewpoint(PlayerId, Option<EntityId>),
    SetAlwaysVisible(EntityId, bool),
    SeenBy(PlayerId, String),
    Players,
    Player(PlayerId),
    Host,
    Input(PlayerId),
    Inputs,
    Kick(PlayerId, String),
    HasStarted,
    ReturnToLobby,
    Close,
    Random,
    Send(Option<Vec<PlayerId>>, Json),
    SendAbout(EntityId, Json),
    Answer(Json),
    After(f32, Json),
    Cancel(TimerId),
    Zone,
    Travel(PlayerId, String),
    Post(String, Json),
    #[serde(rename = "call")]
    Service {
        player: PlayerId,
        service: String,
        args: Option<Json>,
        key: Option<String>,
    },
}

/// Runs a hook, whose calls then reach this scope.
pub fn enter<R>(scope: &mut dyn Scope, hook: impl FnOnce() -> R) -> R {
    SCOPE.set(scope, hook)
}

pub fn perform<S: Shape>(call: Json) -> Result<S, Reason> {
    let call = read(call)?;
    with(|mut lent| lent.perform(call))
}

pub(crate) fn with<R>(work: impl FnOnce(Lent) -> Result<R, Reason>) -> Result<R, Reason> {
    let (mut work, mut result) = (Some(work), None);
    if SCOPE.is_set() {
        SCOPE.with(|scope| scope.lend(&mut |lent| result = work.take().map(|work| work(lent))));
    }
    result
        .unwrap_or_else(|| Err(unsuitable("the room can be used only while one of its hooks runs")))
}

fn unsuitable(why: &str) -> Reason {
    Reason::new(Code::Unsuitable, why)
}

fn done<S: Shape>(result: Result<(), Mismatch>) -> Result<S, Reason> {
    Ok(result.map(|()| S::json(Json::Null))?)
}

/// Calls the method that a room and a step both have.
macro_rules! either {
    ($lent:expr, $it:ident => $call:expr) => {
        match $lent {
            Lent::Room($it) => $call,
            Lent::Step($it) => $call,
            Lent::Sight(_) => return Err(unsuitable(ONLY_LOOKS)),
        }
    };
}

fn find<'a>(schema: &'a Schema, name: &str) -> Result<&'a Kind, Reason> {
    schema.kinds().iter().find(|kind| kind.name() == name).ok_or_else(|| {
        let known: Vec<_> = schema.kinds()[1..].iter().map(Kind::name).collect();
        malformed(format!("there is no kind `{name}` (declared: {})", known.join(", ")))
    })
}

impl<'b> Lent<'_, 'b> {
    pub(crate) fn registry(&self) -> Registry<'_> {
        match self {
            Self::Room(room) => room.registry(),
            Self::Step(step) => step.registry(),
            Self::Sight(sight) => sight.registry(),
        }
    }

    pub(crate) fn room(&mut self) -> Result<&mut Room<'b, Dynamic>, Reason> {
        match self {
            Self::Room(room) => Ok(room),
            Self::Step(_) => Err(unsuitable(IS_PREDICTED)),
            Self::Sight(_) => Err(unsuitable(ONLY_LOOKS)),
        }
    }

    fn perform<S: Shape>(&mut self, call: Call) -> Result<S, Reason> {
        let json = match call {
            Call::Tick => json!(either!(self, it => it.tick())),
            Call::Dt => return Ok(S::float(either!(self, it => it.dt()))),
            Call::Ids(kind) => {
                either!(self, it => it.ids(find(it.schema(), &kind)?.name()).map(EntityId::get).collect())
            }
            Call::Kind(id) => json!(either!(self, it => it.kind_of(id).map(Kind::name))),
            Call::Owner(id) => json!(either!(self, it => it.owner(id))),
            Call::Get(id, name) => {
                return either!(self, it => get(id, it.kind_of(id), it.field(id, &name), &name));
            }
            call => {
                return match self {
                    Self::Step(step) => on_step(step, call),
                    _ => on_room(self.room()?, call),
                };
            }
        };
        Ok(S::json(json))
    }
}

fn get<S: Shape>(
    id: EntityId,
    kind: Option<&Kind>,
    found: Option<&Value>,
    name: &str,
) -> Result<S, Reason> {
    let kind = kind.ok_or_else(|| Reason::new(Code::Gone, format!("there is no entity {id}")))?;
    let declared = kind.fields().iter().find(|field| field.name() == name);
    let shaped = declared.zip(found).map(|(declared, found)| value(found, declared.ty()));
    shaped.ok_or_else(|| {
        let known: Vec<_> = kind.fields().iter().map(|field| field.name()).collect();
        malformed(format!(
            "{}: there is no field `{name}` (declared: {})",
            kind.name(),
            known.join(", ")
        ))
    })
}

fn on_step<S: Shape>(step: &mut Step<Dynamic>, call: Call) -> Result<S, Reason> {
    match call {
        Call::Set(id, ..) | Call::Despawn(id) | Call::Teleport(id) if id != step.entity() => {
            return Err(unsuitable("`control` changes only its own entity"));
        }
        Call::Set(_, name, to) => step.set(&name, to_value::<S>(to))?,
        Call::Despawn(_) => step.despawn(),
        Call::Teleport(_) => step.teleport(),
        Call::Spawn(kind, _, fields) => {
            return Ok(S::json(json!(step.spawn_kind(&kind, &to_value::<S>(fields))?)));
        }
        _ => return Err(unsuitable(IS_PREDICTED)),
    }
    Ok(S::json(Json::Null))
}

fn on_room<S: Shape>(room: &mut Room<Dynamic>, call: Call) -> Result<S, Reason> {
    let loose = to_value::<S>;
    let json = match call {
        Call::Set(id, name, to) => return done(room.set(id, &name, loose(to))),
        Call::Spawn(kind, owner, fields) => json!(room.spawn_kind(&kind, owner, &loose(fields))?),
        Call::Despawn(id) => json!(room.despawn(id)),
        Call::Teleport(id) => json!(room.teleport(id)),
        Call::SetOwner(id, owner) => json!(room.set_owner(id, owner)),
        Call::OwnedBy(player) => room.owned_by(player).map(EntityId::get).collect(),
        Call::SetViewpoint(player, id) => json!(room.set_viewpoint(player, id)),
        Call::SetAlwaysVisible(id, always) => json!(room.set_always_visible(id, always)),
        Call::SeenBy(player, kind) => {
            let declared = find(room.schema(), &kind)?.fields();
            let seen = room.values_as_seen_by(player, &kind);
            return Ok(S::map(
                seen.map(|(id, it)| (S::json(json!(id)), fields(&it, declared))).collect(),
            ));
        }
        Call::Players => room.players().map(PlayerId::get).collect(),
        Call::Player(id) => {
            json!({ "name": room.name(id), "account": room.account(id), "connected": room.is_connected(id) })
        }
        Call::Host => json!(room.host()),
        Call::Input(player) => return Ok(value(&room.input_value(player), room.schema().input())),
        Call::Inputs => {
            let pair = |(player, input): (PlayerId, Value)| {
                S::list(vec![S::json(json!(player)), value(&input, room.schema().input())])
            };
            return Ok(S::list(room.input_values().map(pair).collect()));
        }
        Call::Kick(player, message) => json!(room.kick(player, message)),
        Call::HasStarted => json!(room.has_started()),
        Call::ReturnToLobby => json!(room.return_to_lobby()),
        Call::Close => json!(room.close()),
        Call::Random => return Ok(S::float(room.rng().between(0.0..1.0))),
        Call::Send(to, event) => return done(room.send_value(to.as_deref(), &loose(event))),
        Call::SendAbout(id, event) => return done(room.send_value_about(id, &loose(event))),
        Call::Answer(event) => return done(room.answer_value(&loose(event))),
        Call::After(seconds, timer) => json!(room.after_value(seconds, &loose(timer))?),
        Call::Cancel(timer) => json!(room.cancel(timer)),
        Call::Zone => json!(room.zone()),
        Call::Travel(..) | Call::Post(..) if room.schema().entrance().is_none() => {
            return Err(unsuitable("the game declares no `zones`"));
        }
        Call::Travel(player, zone) => json!(room.travel(player, &zone)),
        Call::Post(zone, message) => json!(room.post_value(&zone, &loose(message))?),
        Call::Service { player, service, args, key: Some(key) } => {
            json!(room.call_once(player, &key, &service, args))
        }
        Call::Service { player, service, args, key: None } => {
            json!(room.call(player, &service, args))
        }
        Call::Tick | Call::Dt | Call::Ids(_) | Call::Kind(_) | Call::Owner(_) | Call::Get(..) => {
            unreachable!("a room and a step share these")
        }
    };
    Ok(S::json(json))
}
