//! What reaches a room from outside.

use serde::{Deserialize, Serialize};

use super::Move;
use crate::PlayerId;
use crate::protocol::{append, messages};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Entry<'a> {
    Join { player: PlayerId, name: &'a str },
    Drop(PlayerId),
    Return(PlayerId),
    Leave(PlayerId),
    Input { player: PlayerId, number: u64, input: &'a [u8] },
    Move { player: PlayerId, moved: Move<'a> },
    Command { player: PlayerId, request: u64, command: &'a [u8] },
    Start,
    Close,
    Rename { player: PlayerId, name: &'a str },
}

/// Everything that reached a room for one tick, in order: joins, departures, inputs and commands.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TickLog(Vec<u8>);

impl TickLog {
    pub(crate) fn push(&mut self, entry: Entry) {
        append(&mut self.0, &entry);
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
