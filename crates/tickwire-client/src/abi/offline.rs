//! Makes the clients that have no server.

use std::time::SystemTime;

use serde_json::{Value as Json, json};
use tickwire::client::Client;
use tickwire::{Blueprint, Reason, Refusal, Replay, RunLog, RunTicket};

use super::Rules;
use super::calls::blueprints;

pub(super) fn play(
    ticket: &RunTicket,
    log: Option<&RunLog>,
    rules: Rules,
) -> Result<Client, Refusal> {
    Client::running(&find(ticket.game(), rules)?, ticket, log)
}

/// The client, and a description of its replay.
pub(super) fn watch(file: Vec<u8>, rules: Rules) -> Result<(Client, Json), Refusal> {
    let replay = Replay::read(file).map_err(Reason::from)?;
    let began = replay.began().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    let about = json!({
        "game": replay.schema().name(),
        "firstTick": replay.first_tick(),
        "lastTick": replay.last_tick(),
        "ending": replay.ending(),
        "began": began.as_millis() as u64,
    });
    let blueprint = find(replay.schema().name(), rules)?;
    Ok((Client::watching(&blueprint, replay).map_err(Reason::from)?, about))
}

fn find(game: &str, rules: Rules) -> Result<Blueprint, Reason> {
    Blueprint::find(&blueprints(rules)?, game).cloned()
}
