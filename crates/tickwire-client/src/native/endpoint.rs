//! A server's address, and the ways to enter its rooms.

use std::time::Duration;

use serde::Deserialize;
use tickwire::client::{Client, Join, Ticket};
use tickwire::{Blueprint, Code, Reason};
use tungstenite::http::Uri;

use super::Connection;

const LIST_TIMEOUT: Duration = Duration::from_secs(10);

/// A server, and the rules that this program can predict by.
#[derive(Clone, Debug)]
pub struct Endpoint {
    /// The host, port and any path, with no scheme and no slash at the end.
    base: String,
    rules: Vec<Blueprint>,
}

/// A public room.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Listing {
    /// The code to join it by.
    pub code: String,
    /// Its name, if it was given one.
    pub name: Option<String>,
    /// Seats taken by players.
    pub players: u32,
    /// Seats for players.
    pub max_players: u32,
    /// Seats taken by spectators.
    pub spectators: u32,
    /// False while it waits for its host.
    pub started: bool,
    /// Whether a player could join now.
    pub joinable: bool,
}

impl Endpoint {
    /// The server at `localhost:9000`, `http://localhost:9000` or `ws://localhost:9000`.
    pub fn new(address: &str) -> Result<Self, Reason> {
        let refuse = |why| Reason::new(Code::Unreachable, format!("{address:?} {why}"));
        let base = match address.trim().split_once("://").unwrap_or(("ws", address.trim())) {
            ("ws" | "http", base) => base.trim_end_matches('/'),
            ("wss" | "https", _) => return Err(refuse("needs TLS, which the native client lacks")),
            _ => "",
        };
        match format!("ws://{base}").parse::<Uri>() {
            Ok(uri) if uri.query().is_none() => Ok(Self { base: base.into(), rules: Vec::new() }),
            _ => Err(refuse("is not an address such as localhost:9000")),
        }
    }

    /// Adds a game's rules, so that what the player controls in that game is predicted.
    pub fn rules(mut self, blueprint: Blueprint) -> Self {
        self.rules.push(blueprint);
        self
    }

    /// Begins to join a room, without blocking.
    pub fn join(&self, join: Join) -> Connection {
        self.connect(Client::new(join, self.rules.clone()))
    }

    /// Begins to take over the seat of an earlier client, without blocking.
    pub fn resume(&self, ticket: Ticket) -> Connection {
        self.connect(Client::resume(ticket, self.rules.clone()))
    }

    fn connect(&self, client: Client) -> Connection {
        Connection::new(client, format!("ws://{}/tickwire/connect", self.base))
    }

    /// Up to 200 of a game's public rooms, those with a free seat first. It blocks for up to 10 seconds.
    pub fn rooms(&self, game: &str) -> Result<Vec<Listing>, Reason> {
        let failed =
            |error: ureq::Error| Reason::new(Code::Unreachable, format!("{}: {error}", self.base));
        let request = ureq::get(format!("http://{}/tickwire/rooms", self.base)).query("game", game);
        // The WebSocket goes by no proxy either.
        let config = request.config().proxy(None).http_status_as_error(false);
        let mut response =
            config.timeout_global(Some(LIST_TIMEOUT)).build().call().map_err(failed)?;
        let body = response.body_mut().read_to_string().map_err(failed)?;
        if response.status() == 404 {
            return Err(Reason::new(Code::UnknownGame, body));
        }
        serde_json::from_str(&body).map_err(|error| Reason::new(Code::Malformed, error.to_string()))
    }
}
