//! What a player did in a run. `docs/runs.md` specifies the bytes.
//!
//! It is not a list of [`TickLog`](crate::TickLog)s, which could hold a second player or ten inputs on a tick.
//! It can say only what one honest client could do, and the logs are made from it.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use super::{RunTicket, Solo};
use crate::limits::MAX_RUN_LOG_BYTES;
use crate::protocol::append;
use crate::sim::Move;
use crate::{AccountId, Blueprint, Refusal, Simulation};

const MAGIC: &[u8] = b"TWRN";
const VERSION: u8 = 1;
/// What the actions may fill, once base64 and the longest head have had their share.
pub(super) const MAX_ACTION_BYTES: usize = MAX_RUN_LOG_BYTES / 4 * 3 - 128;

/// The record of a run, to submit or to go on from. It travels as a string.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(transparent)]
pub struct RunLog(String);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the ticket's fields describe them")]
pub struct Head {
    pub account: Option<AccountId>,
    pub number: u64,
    pub seed: u64,
    pub ticks: u64,
    /// Of the room after its last tick.
    pub checksum: [u8; 8],
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Action<'a> {
    /// Runs this many ticks. The commands and moves since the last such action go on the first.
    Run(u64),
    /// It holds until the next.
    Input(#[serde(with = "serde_bytes")] &'a [u8]),
    Move(#[serde(borrow)] Move<'a>),
    Command(#[serde(with = "serde_bytes")] &'a [u8]),
}

impl RunLog {
    pub(super) fn write(head: Head, actions: &[u8]) -> Self {
        let mut bytes = [MAGIC, &[VERSION]].concat();
        append(&mut bytes, &head);
        bytes.extend_from_slice(actions);
        Self(BASE64_STANDARD.encode(bytes))
    }

    /// Its head, and its actions.
    #[doc(hidden)]
    pub fn read(&self) -> Result<(Head, Vec<u8>), Refusal> {
        if self.0.len() > MAX_RUN_LOG_BYTES {
            let message = format!("a run's log has {} KiB at most", MAX_RUN_LOG_BYTES >> 10);
            return Err(Refusal::new("too_long", message));
        }
        let bytes = BASE64_STANDARD.decode(self.0.trim()).map_err(|_| bad_log("is not base64"))?;
        match bytes.strip_prefix(MAGIC) {
            Some([VERSION, body @ ..]) => match postcard::take_from_bytes(body) {
                Ok((head, actions)) => Ok((head, actions.into())),
                Err(_) => Err(bad_log("is damaged")),
            },
            Some([version, ..]) => Err(bad_log(&format!("has format {version}, not {VERSION}"))),
            _ => Err(bad_log("is not that of a run")),
        }
    }

    /// Its text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Plays it from its ticket, and returns the room as it ended. A backend's `Call::finish_run` does this, and
    /// also checks the account and the time.
    pub fn verify(&self, blueprint: &Blueprint, ticket: &RunTicket) -> Result<Simulation, Refusal> {
        self.verify_while(blueprint, ticket, || Ok(()))
    }

    /// The same, asking before each tick whether to go on.
    #[doc(hidden)]
    pub fn verify_while(
        &self,
        blueprint: &Blueprint,
        ticket: &RunTicket,
        go_on: impl FnMut() -> Result<(), Refusal>,
    ) -> Result<Simulation, Refusal> {
        Solo::replay(blueprint, ticket, self, go_on).map(|solo| solo.room)
    }
}

impl From<String> for RunLog {
    fn from(text: String) -> Self {
        Self(text)
    }
}

impl Head {
    /// Refuses a log that cannot be of this ticket, without playing it.
    pub fn check(&self, ticket: &RunTicket) -> Result<(), Refusal> {
        let (ticks, limit) = (self.ticks, ticket.max_ticks);
        if (self.account, self.number) != (ticket.account, ticket.number) {
            Err(Refusal::new("wrong_ticket", "the run was played on another ticket"))
        } else if self.seed != ticket.seed()? {
            Err(Refusal::new(
                "wrong_seed",
                "the run was played with another seed than its ticket's",
            ))
        } else if ticks > limit {
            Err(Refusal::new(
                "too_long",
                format!("the run has {ticks} ticks, and the limit is {limit}"),
            ))
        } else {
            Ok(())
        }
    }
}

pub(super) fn bad_log(why: &str) -> Refusal {
    Refusal::new("bad_log", format!("the log {why}"))
}
