//! What a client has sent and may have to send, or replay, again.

use std::collections::VecDeque;
use std::time::Duration;

use super::Connection;
use super::RequestId;
use crate::data::{Payload, Precision, Value};
use crate::limits::{MAX_CLIENT_PACKET_BYTES, MAX_UNANSWERED_BYTES, MAX_UNANSWERED_REQUESTS};
use crate::protocol::{Low16, Request, Up, ViewTime, append, encoded};
use crate::schema::Type;
use crate::{Code, Reason};

/// A message, after the moment that was drawn when it was made.
pub(super) fn with_view(view: Option<ViewTime>, message: &Up) -> Vec<u8> {
    let mut bytes = view.map(|view| encoded(&view.message())).unwrap_or_default();
    append(&mut bytes, message);
    bytes
}

/// Requests, until they are answered.
pub(super) struct Requests {
    /// The number of each, its message, and whether it names things in the present zone.
    unanswered: VecDeque<(u64, Vec<u8>, bool)>,
    next: u64,
    /// The first that the present link has not carried.
    next_unsent: u64,
}

impl Requests {
    pub fn new(next: u64) -> Self {
        Self { unanswered: VecDeque::new(), next, next_unsent: next }
    }

    pub fn push(&mut self, request: Request, view: Option<ViewTime>) -> Result<RequestId, Reason> {
        let message = with_view(view, &Up::Request(request));
        let bytes: usize = self.unanswered.iter().map(|(_, message, _)| message.len()).sum();
        if self.unanswered.len() >= MAX_UNANSWERED_REQUESTS
            || bytes + message.len() > MAX_UNANSWERED_BYTES
        {
            return Err(Reason::new(
                Code::RateLimited,
                "too many requests are waiting for answers",
            ));
        }
        let is_local = matches!(request, Request::Command(_));
        self.unanswered.push_back((self.next, message, is_local));
        self.next += 1;
        Ok(RequestId(self.next - 1))
    }

    /// Sees to it that nothing meant for the zone that has been left is sent to the next.
    pub fn void_local(&mut self) {
        let local = self.unanswered.iter_mut().filter(|(.., is_local)| *is_local);
        local.for_each(|(_, message, _)| *message = encoded(&Up::Request(Request::Void)));
    }

    pub fn resend_from(&mut self, number: u64) {
        self.next_unsent = number;
    }

    pub fn write_unsent(&mut self, link: &mut Connection, now: Duration) {
        let first = std::mem::replace(&mut self.next_unsent, self.next);
        for (_, message, _) in self.unanswered.iter().filter(|(number, ..)| *number >= first) {
            if link.outgoing.len() + message.len() > MAX_CLIENT_PACKET_BYTES / 2 {
                link.flush(now);
            }
            link.outgoing.extend_from_slice(message);
        }
    }

    /// Returns false for the answer to a request that an earlier client in this seat made.
    pub fn answered(&mut self, number: u64) -> bool {
        let position = self.unanswered.iter().position(|(waiting, ..)| *waiting == number);
        position.and_then(|position| self.unanswered.remove(position)).is_some()
    }

    pub fn abandon(&mut self) -> impl Iterator<Item = RequestId> {
        self.unanswered.drain(..).map(|(number, ..)| RequestId(number))
    }
}

/// Inputs, until a frame reflects them.
pub(super) struct Inputs {
    pub blank: Vec<u8>,
    /// What the game last set, encoded.
    held: Vec<u8>,
    /// The next input to send: the same, with any presses that have yet to go out.
    pub current: Vec<u8>,
    /// What was drawn when the game last changed it, until it has gone out.
    pub changed_at: Option<ViewTime>,
    pub pending: VecDeque<SentInput>,
    pub next: u64,
    last_sent: Vec<u8>,
    /// Whether the last two inputs were equal.
    was_steady: bool,
}

pub(super) struct SentInput {
    pub number: u64,
    pub input: Vec<u8>,
    pub message: Vec<u8>,
}

impl Inputs {
    pub fn new(blank: Vec<u8>) -> Self {
        Self {
            held: blank.clone(),
            current: blank.clone(),
            changed_at: None,
            pending: VecDeque::new(),
            next: 0,
            last_sent: blank.clone(),
            blank,
            was_steady: true,
        }
    }

    pub fn set(&mut self, ty: &Type, input: Vec<u8>, view: Option<ViewTime>) {
        let read = |bytes| Payload::new(ty, bytes, Precision::Wire).value();
        let mut next = read(&input);
        keep_presses(&mut next, &read(&self.current), &read(&self.last_sent));
        let next = next.to_bytes(ty, Precision::Wire);
        if next != self.current {
            self.changed_at = view;
        }
        (self.current, self.held) = (next, input);
    }

    /// A key going down or up, as against a mouse that is always moving.
    pub fn is_fresh_change(&self) -> bool {
        self.was_steady && self.current != self.last_sent
    }

    /// The input for one tick.
    pub fn take(&mut self) -> Vec<u8> {
        self.was_steady = self.current == self.last_sent;
        self.last_sent.clone_from(&self.current);
        std::mem::replace(&mut self.current, self.held.clone())
    }

    /// The same, kept with its message until a frame reflects it.
    pub fn push(&mut self, message: Vec<u8>) {
        let input = self.take();
        self.pending.push_back(SentInput { number: self.next, input, message });
        self.next += 1;
    }

    /// Drops the moves and views that were meant for the zone that has been left.
    pub fn void_local(&mut self) {
        self.changed_at = None;
        for SentInput { number, input, message } in &mut self.pending {
            *message = encoded(&Up::Input { number: Low16::of(*number), input, moves: Vec::new() });
        }
    }

    pub fn forget_before(&mut self, number: u64) {
        while self.pending.pop_front_if(|sent| sent.number < number).is_some() {}
    }
}

/// Sets each flag of `next` that has turned true in `unsent`, so that a tap between two ticks counts.
fn keep_presses(next: &mut Value, unsent: &Value, sent: &Value) {
    match (next, unsent, sent) {
        (Value::Bool(flag), Value::Bool(true), Value::Bool(false)) => *flag = true,
        (Value::Struct(next), Value::Struct(unsent), Value::Struct(sent)) => {
            for ((next, unsent), sent) in next.iter_mut().zip(unsent).zip(sent) {
                keep_presses(&mut next.1, &unsent.1, &sent.1);
            }
        }
        _ => {}
    }
}
