//! A seat in a room: on a server, hosted by a player, or in a verified run.

use std::time::Instant;

use serde::Deserialize;
use serde_json::{Value as Json, json};
use tickwire::client::{Client, Join};
use tickwire::dynamic::{Field, Kind, Schema};
use tickwire::{Blueprint, Code, Reason, Refusal, RunLog, RunTicket};
use tickwire_client::abi::shared::{Choices, malformed, notice, on_client_json};
use tickwire_client::{Connection, Endpoint};
use tickwire_script::Scripted;

use crate::Binding;
use crate::options::Options;
use crate::script::Script;

const HOSTING: &[&str] = &["inputDelayMs", "netcode", "persistent", "world", "migrate", "alone"];

pub(crate) enum Room {
    Connected(Box<Connection>),
    Offline(Box<Client>, Instant),
}

/// The calls that the web module does not have, or has otherwise.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Call {
    Update,
    KeepAlive,
    Fields,
    Save,
    Listen(String),
}

pub(crate) fn needs_determinism(what: &str) -> Reason {
    Reason::new(
        Code::Unsuitable,
        format!("{what} needs rules that are deterministic, and so in Rust"),
    )
}

impl Room {
    pub fn join<B: Binding>(options: Options) -> Result<Self, Reason> {
        Self::connect::<B>(options, |endpoint, _, options| Ok(endpoint.join(options.rest()?)))
    }

    pub fn resume<B: Binding>(options: Options) -> Result<Self, Reason> {
        Self::connect::<B>(options, |endpoint, _, mut options| {
            let ticket = options.need::<String>("ticket")?.parse()?;
            options.finish().map(|()| endpoint.resume(ticket))
        })
    }

    pub fn host<B: Binding>(options: Options) -> Result<Self, Reason> {
        Self::connect::<B>(options, |endpoint, games, mut options| {
            let (choices, join): (Choices, Join) = (options.part(HOSTING)?, options.rest()?);
            let game = Blueprint::find(games, &join.0.game)?;
            if choices.netcode.is_some() && game.is_thread_bound() {
                Err(needs_determinism("a room in lockstep or rollback"))
            } else if choices.alone {
                Connection::host_alone(game.clone(), join, choices.into())
            } else {
                endpoint.host(join, choices.into())
            }
        })
    }

    fn connect<B: Binding>(
        mut options: Options,
        enter: impl FnOnce(Endpoint, &[Blueprint], Options) -> Result<Connection, Reason>,
    ) -> Result<Self, Reason> {
        let (games, control) = (options.games::<B>()?, options.take::<u64>("control")?);
        let endpoint = games.iter().cloned().fold(options.endpoint()?, Endpoint::rules);
        let mut connection = enter(endpoint, &games, options)?;
        if let Some(script) = control {
            let rules =
                Blueprint::dynamic("control", |_| {}, move || Scripted(Script::<B>::new(script)));
            connection.predict_by(rules.map_err(malformed)?);
        }
        Ok(Self::Connected(connection.into()))
    }

    pub fn play<B: Binding>(mut options: Options) -> Result<Self, Refusal> {
        let (games, ticket) = (options.games::<B>()?, options.need::<RunTicket>("ticket")?);
        let (game, log) = (Blueprint::find(&games, ticket.game())?, options.take::<RunLog>("log")?);
        options.finish()?;
        if game.is_thread_bound() {
            return Err(needs_determinism("a verified run").into());
        }
        Ok(Self::Offline(Client::running(game, &ticket, log.as_ref())?.into(), Instant::now()))
    }

    pub fn client(&mut self) -> &mut Client {
        match self {
            Self::Connected(connection) => connection,
            Self::Offline(client, _) => client,
        }
    }

    pub fn perform<B: Binding>(&mut self, call: Json) -> Result<B, Reason> {
        let Ok(own) = Call::deserialize(&call) else {
            // None of the calls that are left to it needs the time.
            return on_client_json::<B>(call, self.client(), Default::default()).map(B::json);
        };
        let notices = match (own, &mut *self) {
            (Call::Update, Self::Connected(connection)) => connection.update(),
            (Call::Update, Self::Offline(client, epoch)) => client.update_at(epoch.elapsed()),
            (Call::Fields, room) => {
                let kinds = room.client().schema().map_or(&[][..], Schema::kinds);
                let names = |kind: &Kind| kind.fields().iter().map(Field::name).collect::<Json>();
                return Ok(B::json(kinds.iter().map(|kind| (kind.name(), names(kind))).collect()));
            }
            (Call::KeepAlive, Self::Connected(connection)) => {
                connection.keep_alive();
                Vec::new()
            }
            (Call::KeepAlive, Self::Offline(..)) => Vec::new(),
            (Call::Save, Self::Connected(connection)) => {
                return Ok(B::json(json!(connection.save()?)));
            }
            (Call::Listen(address), Self::Connected(connection)) => {
                let refuse = |error| {
                    Reason::new(Code::Unreachable, format!("cannot listen on {address}: {error}"))
                };
                return Ok(B::json(connection.listen(&address).map_err(refuse)?.port().into()));
            }
            (Call::Save | Call::Listen(_), Self::Offline(..)) => return Err(Code::NotHost.into()),
        };
        let client = self.client();
        Ok(B::list(notices.iter().map(|it| notice(it, client)).collect()))
    }
}
