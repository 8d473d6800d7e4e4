//! The game as its own dedicated server.

use std::path::PathBuf;
use std::sync::mpsc::Receiver;

use serde::Deserialize;
use serde_json::Value as Json;
use tickwire::{Blueprint, Netcode, Refusal};
use tickwire_backend::Backend;
use tickwire_script::read;
use tickwire_server::{Running, Server};

use crate::Binding;
use crate::options::Options;
use crate::room::needs_determinism;

/// They share one thread, and any player can open one.
const DEFAULT_SCRIPTED_ROOMS: usize = 100;

#[derive(Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct Settings {
    host: String,
    port: u16,
    files: Option<PathBuf>,
    allow_origins: Vec<String>,
    tls: Option<(PathBuf, PathBuf)>,
    max_rooms: Option<usize>,
    hosted: Vec<String>,
    lockstep: Vec<String>,
    rollback: Vec<String>,
    /// With this, it has accounts, wallets and saves.
    data: Option<PathBuf>,
    tables: Option<PathBuf>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Call {
    Update,
    Url,
    CatchSignals,
    Suspend,
}

pub(crate) struct Serving {
    running: Option<Running>,
    signals: Option<Receiver<bool>>,
}

impl Default for Settings {
    fn default() -> Self {
        let (allow_origins, hosted, lockstep, rollback) = Default::default();
        let (files, tls, max_rooms, data, tables) = Default::default();
        let (host, port) = ("127.0.0.1".into(), 9000);
        Self {
            host,
            port,
            files,
            allow_origins,
            tls,
            max_rooms,
            hosted,
            lockstep,
            rollback,
            data,
            tables,
        }
    }
}

pub(crate) fn start<B: Binding>(mut options: Options) -> Result<Serving, Refusal> {
    let (games, settings): (_, Settings) = (options.games::<B>()?, options.rest()?);
    let refuse = |error: &dyn ToString| Refusal::new("cannot_serve", error.to_string());
    if games.is_empty() && settings.hosted.is_empty() && settings.data.is_none() {
        return Err(refuse(
            &"there is no game to serve: give it rules, or build this library with yours",
        ));
    }
    let lockstep = settings.lockstep.iter().map(|game| (game, Netcode::lockstep()));
    let peers: Vec<_> =
        lockstep.chain(settings.rollback.iter().map(|game| (game, Netcode::rollback()))).collect();
    let is_scripted = games.iter().any(Blueprint::is_thread_bound);
    if is_scripted && !peers.is_empty() {
        return Err(needs_determinism("a room in lockstep or rollback").into());
    }

    let mut server = games.into_iter().fold(Server::new(), Server::blueprint);
    for (game, netcode) in peers {
        server = server.put_on_peers(game, netcode).map_err(|error| refuse(&error))?;
    }
    server = settings.hosted.iter().map(String::as_str).fold(server, Server::hosted);
    server = settings.allow_origins.iter().map(String::as_str).fold(server, Server::allow_origin);
    if let Some(folder) = settings.files {
        server = server.files(folder);
    }
    if let Some((chain, key)) = settings.tls {
        server = server.tls(chain, key);
    }
    if let Some(count) = settings.max_rooms.or(is_scripted.then_some(DEFAULT_SCRIPTED_ROOMS)) {
        server = server.max_rooms(count);
    }
    match (settings.data, settings.tables) {
        (Some(data), None) => server = server.data(data).backend(Backend::new().saves()),
        (Some(data), Some(tables)) => {
            server = server.data(data).backend(Backend::new().saves().tables(tables))
        }
        (None, Some(_)) => {
            return Err(refuse(&"`tables` needs `data`, for the backend that serves them"));
        }
        (None, None) => {}
    }
    let running = server.start((settings.host, settings.port)).map_err(|error| refuse(&error))?;
    Ok(Serving { running: Some(running), signals: None })
}

impl Serving {
    pub fn perform(&mut self, call: Json) -> Result<Json, Refusal> {
        match read(call)? {
            Call::Update => return self.update().map(Json::from),
            Call::Url => return Ok(self.running.as_ref().map(Running::url).into()),
            Call::CatchSignals => self.signals = self.running.as_ref().map(Running::catch_signals),
            Call::Suspend => self.suspend()?,
        }
        Ok(Json::Null)
    }

    fn suspend(&mut self) -> Result<(), Refusal> {
        let suspended = self.running.take().map_or(Ok(()), Running::suspend);
        suspended.map_err(|error| Refusal::new("cannot_serve", error.to_string()))
    }

    /// Returns whether it has stopped.
    fn update(&mut self) -> Result<bool, Refusal> {
        match self.signals.as_ref().and_then(|signals| signals.try_recv().ok()) {
            Some(true) => self.suspend()?,
            Some(false) => self.running = None,
            None => self.running.iter_mut().for_each(Running::poll),
        }
        Ok(self.running.is_none())
    }
}
