//! `tickwire bench wallet`: players who each change their wallet as soon as the last change is on disk.

use std::path::Path;
use std::sync::Barrier;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use serde_json::{Value, json};
use tickwire_backend::{Access, Backend};
use tickwire_client::Endpoint;
use tickwire_server::Server;

const PLAYERS: usize = 200;

pub(super) fn run(seconds: u16, data: Option<&Path>, database: Option<&str>) -> Result<Value> {
    let time = Duration::from_secs(seconds.into());
    let measure = |backend: Backend| {
        // The system's temporary folder may be in memory, where a flush costs nothing.
        let folder = tempfile::Builder::new()
            .prefix("tickwire-bench")
            .tempdir_in(data.unwrap_or(".".as_ref()))?;
        let backend = database.into_iter().fold(backend, Backend::database);
        let backend =
            backend.handler(100, "earn", Access::PLAYER, |call, ()| call.me()?.add("gold", 1));
        let server = Server::new().backend(backend).data(folder.path()).start("127.0.0.1:0")?;
        play(&Endpoint::new(&server.url())?, time)
    };
    let ((rate, median), (singly, _)) =
        (measure(Backend::new())?, measure(Backend::new().max_batch(1))?);
    Ok(json!({
        "workload": "wallet",
        "database": if database.is_some() { "postgres" } else { "sqlite" },
        "players": PLAYERS,
        "changes_per_second": rate.round(),
        "median_wait_ms": (median.as_secs_f64() * 1e4).round() / 10.0,
        "changes_per_second_singly": singly.round(),
        "times_faster": (10.0 * rate / singly).round() / 10.0,
    }))
}

/// The changes a second, and the median wait for one.
fn play(server: &Endpoint, time: Duration) -> Result<(f64, Duration)> {
    let ready = Barrier::new(PLAYERS);
    let player = || {
        let mut services = server.services();
        let signed_in = services.call::<Value>("auth.guest", ());
        ready.wait();
        signed_in?;
        let (start, mut waits) = (Instant::now(), Vec::new());
        while start.elapsed() < time {
            let asked = Instant::now();
            let gold: usize = services.call("earn", ())?;
            waits.push(asked.elapsed());
            ensure!(gold == waits.len(), "a change was lost or doubled");
        }
        Ok((waits, start.elapsed()))
    };
    let played = thread::scope(|scope| {
        let players: Vec<_> = (0..PLAYERS).map(|_| scope.spawn(player)).collect();
        players
            .into_iter()
            .map(|player| player.join().map_err(|_| anyhow!("a player failed"))?)
            .collect::<Result<Vec<_>>>()
    })?;
    let elapsed = played.iter().map(|(_, elapsed)| *elapsed).max().unwrap_or(time);
    let mut waits: Vec<_> = played.into_iter().flat_map(|(waits, _)| waits).collect();
    waits.sort();
    Ok((waits.len() as f64 / elapsed.as_secs_f64(), waits[waits.len() / 2]))
}
