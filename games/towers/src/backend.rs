//! The server's side: a ticket before the run, and the pay after it.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tickwire_backend::{Access, Backend, Board, Call, Refusal, RunLog, RunTicket, Runs};

use crate::tables::{DefenceRow, EnemiesRow, TowersRow, WavesRow};
use crate::{Defence, Design, Wave};

const BOARD: &str = "towers";
/// The game's tick rate.
const TICKS: f64 = 30.0;

#[derive(Deserialize, JsonSchema)]
struct Submission {
    log: RunLog,
    /// What the player saw. It is only compared, so that a mismatch is not paid in silence.
    score: u32,
}

#[derive(Serialize, JsonSchema)]
struct Reward {
    score: u32,
    best: i64,
    earned: i64,
    gems: i64,
}

/// Adds the game's handlers, tables and leaderboard to a backend.
pub fn add_to(backend: Backend) -> Backend {
    let rules = |rows: &[DefenceRow]| match rows {
        [rules] if rules.score_per_gem > 0 => Ok(()),
        _ => Err("it needs exactly one row, with a score_per_gem above 0".into()),
    };
    backend
        .embed_tables(&[("towers.xlsx", include_bytes!("../tables/towers.xlsx"))])
        .table::<TowersRow>("towers")
        .table::<EnemiesRow>("enemies")
        .table::<WavesRow>("waves")
        .checked_table("defence", rules)
        .runs(Runs::of::<Defence>().longest(Duration::from_secs(15 * 60)))
        .board(Board::new(BOARD))
        .handler(800, "towers.start", Access::PLAYER, start)
        .handler(801, "towers.finish", Access::PLAYER, finish)
}

/// The ticket holds the tables as they are now, so a reload spoils no run that has begun.
fn start(call: &mut Call, (): ()) -> Result<RunTicket, Refusal> {
    let (enemies, rules) =
        (call.table::<EnemiesRow>("enemies")?, call.table::<DefenceRow>("defence")?);
    let design = |row: &TowersRow| Design {
        name: row.name.clone(),
        cost: row.cost as u32,
        range: row.range as f32,
        damage: row.damage as u32,
        reload: (row.reload_seconds * TICKS).round() as u16,
    };
    let wave = |row: &WavesRow| {
        let enemy = enemies.find(row.enemy.as_str())?;
        Some(Wave {
            name: enemy.name.clone(),
            count: row.count as u16,
            gap: row.gap_seconds as f32,
            health: (enemy.health as f64 * row.toughness) as u32,
            speed: enemy.speed as f32,
            bounty: enemy.bounty as u32,
        })
    };
    call.start_run(&Defence {
        designs: call.table("towers")?.iter().map(design).collect(),
        waves: call.table("waves")?.iter().filter_map(wave).collect(),
        gold: rules[0].gold as u32,
        lives: rules[0].lives as u32,
        ..Defence::default()
    })
}

fn finish(
    call: &mut Call,
    Submission { log, score: claimed }: Submission,
) -> Result<Reward, Refusal> {
    let score = call.finish_run::<Defence>(&log)?.game::<Defence>().score;
    if claimed != score {
        return Err(Refusal::new(
            "wrong_score",
            format!("the log gives a score of {score}, not {claimed}"),
        ));
    }
    let earned = i64::from(score) / call.table::<DefenceRow>("defence")?[0].score_per_gem;
    let mut me = call.me()?;
    Ok(Reward {
        score,
        best: me.submit_score(BOARD, score.into())?,
        earned,
        gems: me.add("gems", earned)?,
    })
}
