//! What a peer has sent for ticks that are still to be sealed.

use std::collections::VecDeque;

use crate::limits::{PATIENCE_REGAINED, TURN_BYTES, TURN_WAIT_LIMIT};
use crate::schema::Schema;
use crate::sim::{Entry, Move};
use crate::{PlayerId, Tick, TickLog};

/// A peer sends one turn for each tick: the commands and moves since its last, and then an input.
#[derive(Default)]
pub(super) struct Turns {
    /// An input that is late is dropped, but these take the next tick.
    orders: VecDeque<(Tick, TickLog)>,
    inputs: VecDeque<(Tick, Vec<u8>)>,
    /// The tick of the latest turn, in time or not.
    pub heard: Tick,
    /// For how many more beats the others would wait. Only turns that come in time earn it.
    patience: f32,
    /// Turns missed in a row.
    pub missed: u64,
}

impl Turns {
    /// Adds a command or a move to the turn that the peer has yet to end.
    pub fn order(&mut self, entry: Entry) {
        let tick = self.heard + 1;
        match self.orders.back_mut() {
            Some((last, entries)) if *last == tick => entries.push(entry),
            _ => self.orders.push_back_mut((tick, TickLog::default())).1.push(entry),
        }
    }

    pub fn end_turn(&mut self, player: PlayerId, tick: Tick, input: &[u8], moves: &[Move]) {
        if tick > self.heard {
            moves.iter().for_each(|&moved| self.order(Entry::Move { player, moved }));
            self.heard = tick;
            self.inputs.push_back((tick, input.into()));
        }
    }

    /// Logs what a peer asked for before it left.
    pub fn flush(&mut self, log: &mut TickLog) {
        self.orders.drain(..).for_each(|(_, entries)| log.append(&entries));
    }

    /// Whether the room must wait another beat for this peer's turn.
    pub fn holds_up(&mut self, tick: Tick) -> bool {
        let holds = self.heard < tick && self.patience >= 1.0;
        self.patience -= f32::from(holds);
        holds
    }

    /// Logs the turn for a tick, with a blank input if it has not come.
    pub fn take(&mut self, player: PlayerId, tick: Tick, schema: &Schema, log: &mut TickLog) {
        let full = log.len() + TURN_BYTES;
        while let Some((_, entries)) =
            self.orders.pop_front_if(|(due, _)| *due <= tick && log.len() < full)
        {
            log.append(&entries);
        }
        while self.inputs.pop_front_if(|(due, _)| *due < tick).is_some() {}
        let input = self.inputs.pop_front_if(|(due, _)| *due == tick).map(|(_, input)| input);
        if input.is_some() {
            let limit = schema.ticks_in(TURN_WAIT_LIMIT) as f32;
            (self.patience, self.missed) = ((self.patience + PATIENCE_REGAINED).min(limit), 0);
        } else {
            (self.patience, self.missed) = (0.0, self.missed + 1);
        }
        log.push_turn(player, tick, &input.unwrap_or_default(), schema);
    }
}
