//! What a client tells its game.

use std::sync::Arc;

use crate::dynamic::Value;
use crate::limits::VALUE_WEIGHT;
use crate::{Desync, EntityId, PlayerId, Reason};

/// Matches a request with its [`Notice::Answered`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RequestId(pub(crate) u64);

impl RequestId {
    #[doc(hidden)]
    pub fn get(self) -> u64 {
        self.0
    }
}

/// Something that happened since the last update.
///
/// Those about entities, events and answers come when the drawn time reaches their tick. Within a
/// frame the order is spawns and changes, then events and answers, then despawns.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum Notice {
    /// The client has a seat, and the room's state.
    Joined,
    /// The link died, and the client is trying new ones.
    Reconnecting,
    /// The client is back in its seat.
    Reconnected,
    /// The room has passed to another host, or the server has restored it after a crash. It may have gone back by a
    /// few seconds. This comes between `Reconnecting` and `Reconnected`.
    Migrated,
    /// The player has moved to this zone, and its state is here. The last zone's entities have
    /// despawned, and [`Client::player`](super::Client::player) has changed.
    #[non_exhaustive]
    Arrived { zone: String },
    /// A server that watches its game's files now runs this revision of the rules. A client that joins later
    /// is told too.
    #[non_exhaustive]
    Reloaded { revision: u32 },
    /// The client is out of the room for good. No notice follows this one.
    Closed(Reason),
    /// Something in [`Client::lobby`](super::Client::lobby) changed.
    LobbyChanged,
    /// A line of chat, with its sender's name at the time.
    #[non_exhaustive]
    Chat { from: PlayerId, name: String, text: String },
    /// An entity appeared or came into view, with these fields.
    #[non_exhaustive]
    Spawned { entity: EntityId, kind: Arc<str>, owner: Option<PlayerId>, fields: Value },
    /// A field changed. Smooth fields change all the time, and give no notice. An owner-only field
    /// is [`Value::None`] while it is hidden.
    #[non_exhaustive]
    Changed { entity: EntityId, kind: Arc<str>, field: Arc<str>, old: Value, new: Value },
    /// An entity passed to another owner. `None` is the server.
    #[non_exhaustive]
    OwnerChanged { entity: EntityId, old: Option<PlayerId>, new: Option<PlayerId> },
    /// An entity went or left the view, last having these fields.
    #[non_exhaustive]
    Despawned { entity: EntityId, kind: Arc<str>, fields: Value },
    /// The server refused a move of an owner-moved entity, or teleported it. Move on from where it
    /// now is.
    #[non_exhaustive]
    PutBack { entity: EntityId },
    /// The room that this client runs has come apart from the server's, or from its replay. A peer goes on
    /// from the server's state.
    Desync(Desync),
    /// One of the game's events. [`Value::to`] gives it its Rust type.
    Event(Value),
    /// A request was carried out, perhaps with an event as its answer, or was refused.
    #[non_exhaustive]
    Answered { request: RequestId, result: Result<Option<Value>, Reason> },
}

impl Notice {
    /// That of the fields which it tells of.
    pub(super) fn weight(&self) -> usize {
        match self {
            Self::Spawned { fields, .. } | Self::Despawned { fields, .. } => fields.weight(),
            Self::Changed { old, new, .. } => old.weight() + new.weight(),
            Self::OwnerChanged { .. } => 2 * VALUE_WEIGHT,
            _ => 0,
        }
    }
}
