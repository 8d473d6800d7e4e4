//! Events and answers, until the drawn time reaches their tick.

use std::collections::VecDeque;

use super::Notice;
use crate::Tick;

#[derive(Default)]
pub(super) struct Waiting {
    held: VecDeque<Held>,
    /// The weight of those, and of those that were let out and have yet to be taken.
    bytes: usize,
    released_bytes: usize,
}

struct Held {
    tick: Tick,
    notice: Notice,
    bytes: usize,
}

impl Waiting {
    pub fn len(&self) -> usize {
        self.held.len()
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The game has taken all that was let out.
    pub fn forget_released(&mut self) {
        self.bytes -= std::mem::take(&mut self.released_bytes);
    }

    /// Takes what a room has sent, in its order.
    pub fn push(&mut self, tick: Tick, notice: Notice, bytes: usize) {
        self.bytes += bytes;
        self.held.push_back(Held { tick, notice, bytes });
    }

    /// Takes what the client's own room has made. A peer's answers come from the server, ahead of its own events.
    pub fn insert(&mut self, tick: Tick, notice: Notice) {
        let is_event = |notice: &Notice| matches!(notice, Notice::Event(_));
        let comes_later = |other: &&Held| {
            other.tick > tick || other.tick == tick && is_event(&notice) && !is_event(&other.notice)
        };
        let later = self.held.iter().rev().take_while(comes_later).count();
        self.held.insert(self.held.len() - later, Held { tick, notice, bytes: 0 });
    }

    pub fn has_any_by(&self, tick: Tick) -> bool {
        self.held.front().is_some_and(|first| first.tick <= tick)
    }

    /// Lets them out in order, up to the first that is not due.
    pub fn release(&mut self, notices: &mut Vec<Notice>, is_due: impl Fn(Tick, &Notice) -> bool) {
        while let Some(held) = self.held.pop_front_if(|first| is_due(first.tick, &first.notice)) {
            self.released_bytes += held.bytes;
            notices.push(held.notice);
        }
    }
}
