//! A player's inputs between their arrival and their tick.

use std::collections::VecDeque;

use crate::limits::{INPUT_PATIENCE, MAX_INPUTS_PER_TICK, MAX_QUEUED_INPUT};
use crate::protocol::ViewTime;
use crate::schema::Schema;
use crate::sim::{Entry, Move};
use crate::{PlayerId, TickLog};

/// Hands out one input a tick. A tick that finds none is owed, and made up when the late inputs
/// arrive. So a player never takes more steps than the room has had ticks.
#[derive(Default)]
pub(super) struct InputQueue {
    entries: TickLog,
    /// The number of each waiting input, and the length of its entries.
    waiting: VecDeque<(u64, usize)>,
    owed: u64,
    starved: bool,
    /// The number after the last one received, and after the last one applied.
    pub next_received: u64,
    pub next_applied: u64,
}

impl InputQueue {
    pub fn push(
        &mut self,
        schema: &Schema,
        player: PlayerId,
        number: u64,
        input: &[u8],
        moves: &[Move],
        view: Option<ViewTime>,
    ) {
        if number < self.next_received {
            return;
        }
        self.next_received = number + 1;
        if self.waiting.len() as u64 > schema.ticks_in(MAX_QUEUED_INPUT) {
            self.take(None);
        }
        let start = self.entries.len();
        moves.iter().for_each(|&moved| self.entries.push(Entry::Move { player, moved }));
        view.into_iter().for_each(|time| self.entries.push(Entry::View { player, time }));
        self.entries.push(Entry::Input { player, number, input });
        self.waiting.push_back((number, self.entries.len() - start));
    }

    pub fn apply(&mut self, schema: &Schema, log: &mut TickLog) {
        self.starved = self.waiting.is_empty();
        if self.starved {
            let has_begun = self.next_received > 0;
            self.owed = (self.owed + u64::from(has_begun)).min(schema.ticks_in(INPUT_PATIENCE));
            return;
        }
        let count = self.waiting.len().min(MAX_INPUTS_PER_TICK).min(1 + self.owed as usize);
        (0..count).for_each(|_| self.take(Some(log)));
        // Once the client has caught up, what is still owed would only drain its safety margin.
        self.owed = if self.waiting.is_empty() { 0 } else { self.owed + 1 - count as u64 };
    }

    pub fn discard(&mut self) {
        while !self.waiting.is_empty() {
            self.take(None);
        }
    }

    fn take(&mut self, log: Option<&mut TickLog>) {
        if let Some((number, length)) = self.waiting.pop_front() {
            self.entries.pass_front(length, log);
            self.next_applied = number + 1;
        }
    }

    /// What the client steers its clock by.
    pub fn buffered(&self) -> i8 {
        let spare = (self.waiting.len() as u64).saturating_sub(self.owed);
        if self.starved { -1 } else { spare.try_into().unwrap_or(i8::MAX) }
    }
}
