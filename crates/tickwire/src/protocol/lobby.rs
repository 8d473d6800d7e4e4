//! Who is in a room.

use serde::{Deserialize, Serialize};

use crate::PlayerId;

/// A room as a lobby screen shows it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Lobby {
    /// The short code by which others can join.
    pub code: String,
    /// The room's name, if it was given one.
    pub name: Option<String>,
    /// Whether it is kept out of lists and quick joins.
    pub private: bool,
    /// False while the room waits for its host to press start.
    pub started: bool,
    /// The player who may start and kick.
    pub host: Option<PlayerId>,
    /// Players and spectators, in order of joining.
    pub members: Vec<Member>,
    /// In a world of zones, the one that the client is in. The members and the host are that zone's.
    pub zone: Option<String>,
}

/// A player or spectator.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Member {
    /// Their seat.
    pub id: PlayerId,
    /// Their name. Show it as text: it can hold `<` and quotes.
    pub name: String,
    /// Whether they are ready to start.
    pub ready: bool,
    /// False while their seat is held for them.
    pub connected: bool,
    /// Whether they only watch.
    pub spectator: bool,
}

impl Member {
    pub(crate) fn as_player(&self) -> Option<PlayerId> {
        Some(self.id).filter(|_| !self.spectator)
    }
}

impl Lobby {
    /// The member in this seat.
    pub fn member(&self, id: PlayerId) -> Option<&Member> {
        self.members.iter().find(|member| member.id == id)
    }

    pub(crate) fn put(&mut self, member: Member) {
        match self.members.iter_mut().find(|known| known.id == member.id) {
            Some(known) => *known = member,
            None => self.members.push(member),
        }
    }
}
