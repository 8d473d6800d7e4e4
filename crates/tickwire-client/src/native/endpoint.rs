//! A server's address, and the ways to enter its rooms.

use serde::Deserialize;
use tickwire::client::{Client, Hosting, Join, Ticket, Transport};
use tickwire::{Blueprint, Code, Reason};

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
    pub fn rooms(&self, game: &str) -> Result<Vec<Listing>, Reason> {
        let address = &self.destination.address;
        let failed = |error| Reason::new(Code::Unreachable, format!("{address}: {error}"));
        let (status, body) = address.get("rooms", &[("game", game)]).map_err(failed)?;
        if status == 404 {
            return Err(Reason::new(Code::UnknownGame, body));
        }
        serde_json::from_str(&body).map_err(|error| Reason::new(Code::Malformed, error.to_string()))
    }
}
