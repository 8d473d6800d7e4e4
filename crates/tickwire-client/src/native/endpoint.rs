//! A server's address, and the ways to enter its rooms.

use std::fmt::Display;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tickwire::client::{Client, Hosting, Join, Ticket, Transport};
use tickwire::dynamic::Schema;
use tickwire::engine::read_reply;
use tickwire::{Blueprint, Code, Reason, Refusal};

use super::address::Address;
use super::driver::Destination;
use super::{Connection, Services, Survey};

/// A server, and the rules that this program can predict by.
#[derive(Clone, Debug)]
pub struct Endpoint {
    destination: Destination,
    rules: Vec<Blueprint>,
}

/// A public room.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Listing {
    /// The name of its game.
    pub game: String,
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
    /// Whether a player hosts it. Its figures are then that player's word.
    pub hosted: bool,
}

impl Endpoint {
    /// The server at an address such as `localhost:9000`, `http://localhost:9000` or, with TLS,
    /// `https://play.example.com`.
    pub fn new(address: &str) -> Result<Self, Reason> {
        Ok(Self {
            destination: Destination { address: Address::parse(address)?, transport: None },
            rules: Vec::new(),
        })
    }

    /// Uses this transport alone. By default a link is WebTransport if that opens within 750 ms, and
    /// otherwise a WebSocket.
    pub fn transport(mut self, transport: Transport) -> Self {
        self.destination.transport = Some(transport);
        self
    }

    /// Adds a game's rules, so that what the player controls in that game is predicted, and the player can host it.
    pub fn rules(mut self, blueprint: Blueprint) -> Self {
        self.rules.push(blueprint);
        self
    }

    /// Begins to join a room, without blocking.
    pub fn join(&self, join: Join) -> Connection {
        self.connect(Client::new(join, self.rules.clone()))
    }

    /// Begins to open a room that runs in this process, and to join it, without blocking. Guests find it by the
    /// code in its lobby. It needs the game's [`rules`](Self::rules).
    pub fn host(&self, join: Join, hosting: Hosting) -> Result<Connection, Reason> {
        Ok(self.connect(Client::host(join, hosting, self.rules.clone(), true)?))
    }

    /// Begins to take over the seat of an earlier client, without blocking.
    pub fn resume(&self, ticket: Ticket) -> Connection {
        self.connect(Client::resume(ticket, self.rules.clone()))
    }

    /// A client of the server's backend, which has yet to connect.
    pub fn services(&self) -> Services {
        Services::new(self.destination.address.clone())
    }

    /// Tries every way to the server. It blocks for a few seconds.
    #[doc(hidden)]
    pub fn survey(&self) -> Result<Survey, Reason> {
        super::survey::run(&self.destination.address)
    }

    fn connect(&self, client: Client) -> Connection {
        Connection::new(client, Some(self.destination.clone()), self.rules.clone())
    }

    /// Up to 200 of a game's public rooms, those with a free seat first. It blocks for up to 10 seconds.
    pub fn list_rooms(&self, game: &str) -> Result<Vec<Listing>, Reason> {
        match self.get("tickwire/rooms", &[("game", game)])? {
            (404, why) => Err(Reason::new(Code::UnknownGame, why)),
            (_, body) => serde_json::from_str(&body).map_err(malformed),
        }
    }

    /// A game's schema, as its clients are sent it. It blocks for up to 10 seconds.
    #[doc(hidden)]
    pub fn schema(&self, game: &str) -> Result<Schema, Reason> {
        match self.get(&format!("tickwire/schema/{}", segment(game)), &[])? {
            (404, why) => Err(Reason::new(Code::UnknownGame, why)),
            (_, body) => Schema::from_json(&body).map_err(malformed),
        }
    }

    /// The rows of one of the server's tables, without their server-only fields. It blocks for up to 10 seconds.
    pub fn load_table<Row: DeserializeOwned>(&self, name: &str) -> Result<Vec<Row>, Refusal> {
        #[derive(Deserialize)]
        struct Refused {
            error: Refusal,
        }
        match self.get(&format!("v1/tables/{}", segment(name)), &[])? {
            (200, body) => read_reply(&body),
            (_, body) => Err(serde_json::from_str::<Refused>(&body).map_or_else(
                |_| Refusal::new("not_found", "the server has no tables"),
                |it| it.error,
            )),
        }
    }

    fn get(&self, path: &str, query: &[(&str, &str)]) -> Result<(u16, String), Reason> {
        let address = &self.destination.address;
        address
            .get(path, query)
            .map_err(|error| Reason::new(Code::Unreachable, format!("{address}: {error}")))
    }
}

fn segment(name: &str) -> impl Display {
    utf8_percent_encode(name, NON_ALPHANUMERIC)
}

fn malformed(error: impl ToString) -> Reason {
    Reason::new(Code::Malformed, error.to_string())
}
