//! The inputs that peers send one another directly, ahead of the sealed log that settles them.
//!
//! They are only ever guesses. A peer that lies, or whose turn misses its tick, causes a correction.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::limits::{HINT_REPEATS, MAX_DATAGRAM_BYTES, MAX_TURN_LEAD};
use crate::protocol::encoded;
use crate::schema::Schema;
use crate::{PlayerId, Tick};

/// A player's last turns, the newest last. One with commands or moves is `None`, since only the log has those.
#[derive(Default, Serialize, Deserialize)]
struct Hint {
    last: Tick,
    inputs: VecDeque<Option<ByteBuf>>,
}

#[derive(Default)]
pub(super) struct Hints {
    own: Hint,
    is_unsent: bool,
    heard: BTreeMap<(Tick, PlayerId), ByteBuf>,
}

impl Hints {
    pub fn add_own(&mut self, tick: Tick, input: Option<&[u8]>) {
        if std::mem::replace(&mut self.own.last, tick) + 1 != tick {
            self.own.inputs.clear();
        }
        self.own.inputs.push_back(input.map(|input| input.to_vec().into()));
        self.own.inputs.drain(..self.own.inputs.len().saturating_sub(HINT_REPEATS));
        self.is_unsent = true;
    }

    /// The datagram for the others, if there is anything new.
    pub fn take_own(&mut self) -> Option<Vec<u8>> {
        let datagram = std::mem::take(&mut self.is_unsent).then(|| encoded(&self.own));
        datagram.filter(|datagram| datagram.len() <= MAX_DATAGRAM_BYTES)
    }

    /// Returns the ticks that it has learnt of.
    pub fn take(
        &mut self,
        player: PlayerId,
        datagram: &[u8],
        certain: Tick,
        schema: &Schema,
    ) -> Vec<Tick> {
        let Ok(Hint { last, inputs }) = postcard::from_bytes(datagram) else { return Vec::new() };
        let ticks = (certain.0 + 1..=last.0).rev().map(Tick);
        let mut learnt = Vec::new();
        for (tick, input) in ticks.zip(inputs.into_iter().rev().take(HINT_REPEATS)) {
            let is_near = tick - certain <= schema.ticks_in(2 * MAX_TURN_LEAD);
            let is_sound = |input: &ByteBuf| {
                input.len() <= MAX_DATAGRAM_BYTES && schema.input.verify(input).is_ok()
            };
            if let Some(input) = input.filter(|input| is_near && is_sound(input)) {
                self.heard.entry((tick, player)).or_insert_with(|| {
                    learnt.push(tick);
                    input
                });
            }
        }
        learnt
    }

    pub fn get(&self, tick: Tick, player: PlayerId) -> Option<&[u8]> {
        self.heard.get(&(tick, player)).map(|input| &input[..])
    }

    pub fn forget_up_to(&mut self, tick: Tick) {
        self.heard.retain(|(heard_for, _), _| *heard_for > tick);
    }
}
