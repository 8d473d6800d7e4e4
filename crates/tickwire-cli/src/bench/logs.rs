//! The workloads that run a room from its log: `verify`, `rollback` and `seek`.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use tickwire::client::{Run, Viewer};
use tickwire::engine::random_value;
use tickwire::testing::{Conditions, Harness};
use tickwire::{Blueprint, Netcode, Replay, Rng, RunTicket, Tick};
use tickwire_arena::Arena;
use tickwire_towers::{Defence, Design, Enemy, Order, Tower, Wave};
use tickwire_workloads::{Course, Melee, random_heading};

use super::{milliseconds, spread};

/// Judges ten minutes of tower defence. The enemies are too tough to die and too slow to leave, so all 500 are on
/// the road from the 17th second to the last.
pub(super) fn verify() -> Result<Value> {
    let game = Blueprint::of::<Defence>()?;
    let design = Design { name: "Bow".into(), cost: 30, range: 280.0, damage: 6, reload: 15 };
    let wave =
        Wave { name: "Imps".into(), count: 500, gap: 0.0, health: u32::MAX, speed: 3.0, bounty: 1 };
    let start = Defence {
        designs: vec![design],
        waves: vec![wave],
        gold: 10_000,
        lives: 1,
        ..Defence::default()
    };
    let ticket = RunTicket::new(&game, &start, 1)?;
    let mut run = Run::new(&game, &ticket)?;
    for tower in 0..20 {
        run.send(Order::Build {
            design: 0,
            column: [5, 7, 11, 13][tower % 4],
            row: 5 + tower as u8 / 4,
        })?;
    }
    for quarter in 0..4 * 600 {
        run.update(Duration::from_millis(250));
        if quarter % 4 == 0 {
            let is_near = |(_, tower): &(_, Tower), enemy: &Enemy| {
                tower.position.distance(enemy.position) < 250.0
            };
            let near = |(enemy, it): (_, Enemy)| {
                Some((run.iter().find(|tower| is_near(tower, &it))?.0, enemy))
            };
            let pair = run.iter().find_map(near);
            pair.map(|(tower, enemy)| run.send(Order::Zap { tower, enemy })).transpose()?;
        }
    }
    let log = run.log();
    let room = log.verify(&game, &ticket)?;
    let times = (0..21).map(|_| timed(|| log.verify(&game, &ticket))).collect();
    Ok(json!({
        "workload": "verify",
        "ticks": room.tick(),
        "enemies": room.iter::<Enemy>().count(),
        "towers": room.iter::<Tower>().count(),
        "log_bytes": log.as_str().len(),
        "ms": spread(times),
    }))
}

/// A real peer among 1,000 walkers, whose rival turns on every tick. It times each of that peer's drawn frames
/// in which 8 or more ticks were run again.
pub(super) fn rollback() -> Result<Value> {
    let mut net = Harness::of(&Blueprint::of::<Melee>()?.on_peers(Netcode::rollback())?, 1);
    net.set_conditions(Conditions::round_trip_ms(120));
    let (ann, bob) = (net.join("Ann"), net.join("Bob"));
    net.run(5.0);
    let (mut rng, mut times, mut depths) = (Rng::new(1), Vec::new(), 0);
    for _ in 0..6000 {
        net.client(bob).set_input(Course { heading: random_heading(&mut rng) })?;
        let (before, mut took) = (net.client(ann).stats(), Duration::ZERO);
        net.step_watching(ann, |draw| took = timed(draw));
        let after = net.client(ann).stats();
        let depth = u64::from(before.guessed).saturating_sub(after.frames - before.frames);
        if after.rollbacks > before.rollbacks && depth >= 8 {
            times.push(took);
            depths += depth;
        }
    }
    ensure!(
        times.len() > 1000 && net.warnings().is_empty(),
        "the peers did not roll back as they should"
    );
    Ok(json!({
        "workload": "rollback",
        "entities": net.client(ann).entities().count(),
        "mean_ticks": (10.0 * depths as f64 / times.len() as f64).round() / 10.0,
        "ms": spread(times),
    }))
}

/// Seeks to random ticks of an hour of the arena, in which 8 players press anything.
pub(super) fn seek() -> Result<Value> {
    let game = Blueprint::of::<Arena>()?;
    let (mut net, mut rng) = (Harness::of(&game, 1), Rng::new(1));
    net.record();
    let players: Vec<_> = (0..8).map(|_| net.join("")).collect();
    for _ in 0..4 * 3600 {
        for &player in &players {
            net.notices(player);
            let client = net.client(player);
            client.set_input(random_value(game.schema().input(), &[], &mut rng))?;
            if !client.lobby().started {
                if player == players[0] { client.start() } else { client.set_ready(true) }?;
            }
        }
        net.run(0.25);
    }
    let (file, start) = (net.replay(), Instant::now());
    let (bytes, replay) = (file.len(), Replay::read(file)?);
    let (last, mut viewer) = (replay.last_tick(), Viewer::new(&game, replay)?);
    let (opening, mut times) = (start.elapsed(), Vec::new());
    for _ in 0..200 {
        let (tick, start) = (Tick(1 + rng.bits() % last.0), Instant::now());
        viewer.seek(tick)?;
        viewer.update(Duration::ZERO);
        times.push(start.elapsed());
        ensure!(viewer.tick() == tick, "a seek went astray");
    }
    let start = Instant::now();
    viewer.replay().verify(&game).context("the recording is wrong")?;
    Ok(json!({
        "workload": "seek",
        "ticks": last,
        "file_bytes": bytes,
        "open_ms": milliseconds(opening),
        "verify_ms": milliseconds(start.elapsed()),
        "ms": spread(times),
    }))
}

fn timed<R>(work: impl FnOnce() -> R) -> Duration {
    let start = Instant::now();
    std::hint::black_box(work());
    start.elapsed()
}
