//! Direct paths: when to try one, and whether it works.
//!
//! The driver's WebRTC makes them, but is slow to admit that one has died. So every datagram begins with a byte
//! that says whether its sender hears the other end, and a path counts only while that keeps coming.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use super::{LineId, ToRelay, Uplink};
use crate::client::Action;
use crate::limits::{
    DIAL_PATIENCE, DIRECT_PROBE_INTERVAL, DIRECT_SILENCE_LIMIT, LONGEST_REDIAL,
    MAX_DESCRIPTION_BYTES,
};

/// The path between a hosting player's client and their room, which the driver has from the start.
pub const LOCAL_PATH: u32 = 0;

#[derive(Default)]
pub(crate) struct Paths {
    /// By the other end's line.
    ends: BTreeMap<LineId, End>,
    last_path: u32,
    pub actions: VecDeque<Action>,
}

#[derive(Default)]
struct End {
    /// Whether this side makes the offers.
    dials: bool,
    attempt: Option<Attempt>,
    dial_at: Duration,
    /// The wait after the next failure.
    pause: Duration,
}

struct Attempt {
    path: u32,
    /// What both ends call it: the dialler's number for the path.
    name: u32,
    has_description: bool,
    give_up_at: Duration,
    /// When the last datagram came, and whether its sender was hearing this end.
    heard: Option<(Duration, bool)>,
    sent_at: Duration,
}

impl Paths {
    /// Names the ends that are wanted, each with whether to dial it, and hangs up on the rest.
    pub fn keep(&mut self, wanted: impl IntoIterator<Item = (LineId, bool)>) {
        let mut old = std::mem::take(&mut self.ends);
        for (line, dials) in wanted {
            self.ends.insert(line, old.remove(&line).unwrap_or(End { dials, ..End::default() }));
        }
        let attempts = old.into_values().filter_map(|end| end.attempt);
        self.actions.extend(attempts.map(|attempt| Action::HangUp(attempt.path)));
    }

    /// Takes another end's description.
    pub fn signal(
        &mut self,
        from: LineId,
        name: u32,
        text: &str,
        stun: Option<u16>,
        now: Duration,
    ) {
        let Some(end) = self.ends.get_mut(&from) else { return };
        if !end.dials {
            self.last_path += 1;
            let old = end.attempt.replace(Attempt::new(self.last_path, name, now));
            self.actions.extend(old.map(|old| Action::HangUp(old.path)));
            self.actions.push_back(Action::Prepare { path: self.last_path, stun, offers: false });
        }
        if let Some(attempt) =
            end.attempt.as_mut().filter(|it| it.name == name && !it.has_description)
        {
            attempt.has_description = true;
            self.actions.push_back(Action::Accept(attempt.path, text.into()));
        }
    }

    /// Sends this end's description to the other, by the relay.
    pub fn described(
        &mut self,
        path: u32,
        description: &str,
        uplink: Option<&mut Uplink>,
        now: Duration,
    ) {
        if let (Some((to, attempt)), Some(uplink)) = (self.find(path), uplink)
            && description.len() <= MAX_DESCRIPTION_BYTES
        {
            uplink.send(&ToRelay::Signal { to, attempt: attempt.name, description }, now);
        }
    }

    /// The next for a node's driver, with those of its link first.
    pub fn next_action(&mut self, uplink: Option<&mut Uplink>) -> Option<Action> {
        let first = uplink.and_then(|uplink| uplink.connection.actions.pop_front());
        first.or_else(|| self.actions.pop_front())
    }

    /// The line that a datagram is from, and its content, unless it is only a probe.
    pub fn received<'a>(
        &mut self,
        path: u32,
        datagram: &'a [u8],
        now: Duration,
    ) -> Option<(LineId, &'a [u8])> {
        let ((line, attempt), (hears, content)) = self.find(path).zip(datagram.split_first())?;
        attempt.heard = Some((now, *hears == 1));
        Some((line, content)).filter(|_| !content.is_empty())
    }

    fn find(&mut self, path: u32) -> Option<(LineId, &mut Attempt)> {
        let mut attempts =
            self.ends.iter_mut().filter_map(|(line, end)| Some((*line, end.attempt.as_mut()?)));
        attempts.find(|(_, attempt)| attempt.path == path)
    }

    pub fn works(&self, line: LineId, now: Duration) -> bool {
        self.ends.get(&line).and_then(|end| end.attempt.as_ref()).is_some_and(|it| it.works(now))
    }

    pub fn send(&mut self, line: LineId, content: &[u8], now: Duration) {
        let attempt = self.ends.get_mut(&line).and_then(|end| end.attempt.as_mut());
        self.actions.extend(attempt.map(|attempt| attempt.send(content, now)));
    }

    /// Dials, probes and gives up, as each falls due.
    pub fn poll(&mut self, stun: Option<u16>, now: Duration) {
        for end in self.ends.values_mut() {
            match &mut end.attempt {
                None if end.dials && now >= end.dial_at => {
                    self.last_path += 1;
                    end.attempt = Some(Attempt::new(self.last_path, self.last_path, now));
                    self.actions.push_back(Action::Prepare {
                        path: self.last_path,
                        stun,
                        offers: true,
                    });
                }
                None => {}
                Some(attempt) if now >= attempt.give_up_at => {
                    self.actions.push_back(Action::HangUp(attempt.path));
                    (end.attempt, end.dial_at) = (None, now + end.pause);
                    end.pause = (end.pause * 2).clamp(DIAL_PATIENCE, LONGEST_REDIAL);
                }
                Some(attempt) => {
                    if attempt.works(now) {
                        (attempt.give_up_at, end.pause) = (now + DIAL_PATIENCE, Duration::ZERO);
                    }
                    if attempt.has_description && now >= attempt.sent_at + DIRECT_PROBE_INTERVAL {
                        self.actions.push_back(attempt.send(&[], now));
                    }
                }
            }
        }
    }
}

impl Attempt {
    fn new(path: u32, name: u32, now: Duration) -> Self {
        let give_up_at = now + DIAL_PATIENCE;
        Self { path, name, has_description: false, give_up_at, heard: None, sent_at: now }
    }

    fn lately_heard(&self, now: Duration) -> Option<bool> {
        self.heard.filter(|(time, _)| now < *time + DIRECT_SILENCE_LIMIT).map(|(_, hears)| hears)
    }

    fn works(&self, now: Duration) -> bool {
        self.lately_heard(now) == Some(true)
    }

    fn send(&mut self, content: &[u8], now: Duration) -> Action {
        self.sent_at = now;
        let hears = self.lately_heard(now).is_some();
        Action::Direct(self.path, [&[hears.into()], content].concat())
    }
}
