//! A room that this process hosts, under a handle of its own.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value as Json, json};
use tickwire::Reason;
use tickwire::client::{Hosting, SavedWorld};
use tickwire::engine::{HostedRoom, Node};

use super::calls::Mode;

/// Only `tickwire_host` makes one. So a module with no games, which never can, leaves out all of a room's code.
pub(super) trait Hosted: Node {
    fn perform(&mut self, call: RoomCall, now: Duration) -> Result<Json, Reason>;
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum RoomCall {
    Update,
    Resign,
    Save,
}

impl Hosted for HostedRoom {
    fn perform(&mut self, call: RoomCall, now: Duration) -> Result<Json, Reason> {
        Ok(match call {
            RoomCall::Update => {
                let wait = self.update(now).map(|wait| wait.as_secs_f64() * 1000.0);
                json!({ "wait": wait, "warnings": self.warnings() })
            }
            RoomCall::Resign => json!(self.resign(now)),
            RoomCall::Save => json!(self.save()?),
        })
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Choices {
    input_delay_ms: Option<f32>,
    pub netcode: Option<Mode>,
    persistent: bool,
    world: Option<SavedWorld>,
    migrate: Option<bool>,
    pub alone: bool,
}

impl From<Choices> for Hosting {
    fn from(choices: Choices) -> Self {
        let mut hosting = Self::new();
        if let Some(delay) = choices.input_delay_ms {
            // One that is negative is refused with those that are too long.
            hosting = hosting
                .input_delay(Duration::try_from_secs_f32(delay / 1000.0).unwrap_or(Duration::MAX));
        }
        if let Some(mode) = choices.netcode {
            hosting = hosting.netcode(mode.into());
        }
        if let Some(world) = choices.world {
            hosting = hosting.world(world);
        }
        let hosting = if choices.persistent { hosting.persistent() } else { hosting };
        if choices.migrate == Some(false) { hosting.without_migration() } else { hosting }
    }
}
