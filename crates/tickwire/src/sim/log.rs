//! What reaches a room from outside.

use serde::{Deserialize, Serialize};

use super::Move;
use crate::protocol::{ViewTime, append, messages};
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
}

/// Everything that reached a room for one tick, in order: joins, departures, inputs, commands and
/// services' replies.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TickLog(Vec<u8>);

impl TickLog {
    pub(crate) fn push(&mut self, entry: Entry) {
        append(&mut self.0, &entry);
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
        messages(&self.0).map(|entry| entry.expect("only `push` writes a log"))
    }
}
