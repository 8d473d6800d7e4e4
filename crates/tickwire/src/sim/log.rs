//! What reaches a room from outside.

use serde::{Deserialize, Serialize};

use super::Move;
use crate::protocol::{ViewTime, append, messages};
use crate::schema::Schema;
use crate::{AccountId, Code, PlayerId, Reply, Tick};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Entry<'a> {
    Join {
        player: PlayerId,
        name: &'a str,
        account: Option<AccountId>,
    },
    Drop(PlayerId),
    Return(PlayerId),
    Leave(PlayerId),
    Input {
        player: PlayerId,
        number: u64,
        #[serde(with = "serde_bytes")]
        input: &'a [u8],
    },
    Move {
        player: PlayerId,
        moved: Move<'a>,
    },
    Command {
        player: PlayerId,
        request: u64,
        #[serde(with = "serde_bytes")]
        command: &'a [u8],
    },
    Start,
    Close,
    Rename {
        player: PlayerId,
        name: &'a str,
    },
    View {
        player: PlayerId,
        time: ViewTime,
    },
    // From other zones. A journey is known by its player's id in the zone that they leave, and the
    // tick on which that asked.
    Knock {
        from: &'a str,
        player: PlayerId,
        asked: Tick,
        #[serde(with = "serde_bytes")]
        traveller: &'a [u8],
    },
    Verdict {
        player: PlayerId,
        asked: Tick,
        refusal: Option<(Code, &'a str)>,
    },
    Arrive {
        player: PlayerId,
        name: &'a str,
        account: Option<AccountId>,
        from: &'a str,
        #[serde(with = "serde_bytes")]
        traveller: &'a [u8],
    },
    Message {
        from: &'a str,
        #[serde(with = "serde_bytes")]
        message: &'a [u8],
    },
    Reply(#[serde(borrow)] Reply<'a>),
    /// This player's machine now runs the room.
    Lead(PlayerId),
    /// A kept seat that had no account now has one.
    Claim {
        player: PlayerId,
        account: AccountId,
    },
}

/// Everything that reached a room for one tick, in order: joins, departures, inputs, commands and
/// services' replies.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TickLog(Vec<u8>);

impl TickLog {
    pub(crate) fn push(&mut self, entry: Entry) {
        append(&mut self.0, &entry);
    }

    /// Adds a player's input for a tick, in a room where every player has exactly one.
    pub(crate) fn push_turn(
        &mut self,
        player: PlayerId,
        tick: Tick,
        input: &[u8],
        schema: &Schema,
    ) {
        if schema.takes_input() {
            self.push(Entry::Input { player, number: tick.0, input });
        }
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.0
    }

    /// Becomes the log that gave these `bytes`, if they are whole entries.
    pub(crate) fn read(&mut self, bytes: &[u8]) -> Result<(), Code> {
        messages::<Entry>(bytes).try_for_each(|entry| entry.map(drop))?;
        bytes.clone_into(&mut self.0);
        Ok(())
    }

    pub(crate) fn append(&mut self, other: &Self) {
        self.0.extend_from_slice(&other.0);
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// Removes whole entries of this length from the front, to the end of `to` if that is given.
    pub(crate) fn pass_front(&mut self, length: usize, to: Option<&mut Self>) {
        let front = self.0.drain(..length);
        if let Some(to) = to {
            to.0.extend_from_slice(front.as_slice());
        }
    }

    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        messages(&self.0).map(|entry| entry.expect("a log holds only whole entries"))
    }
}

/// The places of so many seats, in the order in which they act on a tick. They take turns to go first, so
/// that none wins every race.
pub(crate) fn turn_order(seats: usize, tick: Tick) -> impl Iterator<Item = usize> {
    let first = (tick.0 % seats.max(1) as u64) as usize;
    (first..seats).chain(0..first)
}
