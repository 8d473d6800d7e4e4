use std::io::{BufRead, BufReader};
use std::process::Stdio;

use tickwire_client::Endpoint;

use crate::support::{failure, json, serve, tickwire};

#[test]
fn bots_join_start_and_play_any_game_on_a_bad_network() {
    let server = serve("");
    for (game, transport) in [
        ("arena", "websocket"),
        ("arena", "webtransport"),
        ("battle", "websocket"),
        ("duel", "websocket"),
    ] {
        let flags = "--count 3 --seconds 2 --round-trip 100 --jitter 10 --loss 5% --json";
        let line = json(&mut tickwire(&format!(
            "bots --url {} --game {game} --transport {transport} {flags}",
            server.url
        )));
        assert!(
            line["joined"] == 3 && line["dropped"] == 0 && line["frames"].as_u64() > Some(30),
            "{line}"
        );
        assert!(line["round_trip_ms"]["p50"].as_u64() >= Some(100), "{line}");
        assert!(
            line["frame_gap_ms"]["max"].as_u64()
                >= line["frame_gap_ms"]["p50"].as_u64().or(Some(u64::MAX))
        );
    }
}

#[test]
fn bots_start_their_rooms_and_fail_when_they_lose_their_seats() {
    let server = serve("");
    let mut command = tickwire(&format!(
        "bots --url {} --game arena --count 11 --seconds 120 --json",
        server.url
    ));
    let mut bots = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut progress = BufReader::new(bots.stderr.take().unwrap()).lines().map(Result::unwrap);
    let endpoint = Endpoint::new(&server.url).unwrap();
    let rooms = || {
        endpoint.list_rooms("arena").unwrap().into_iter().map(|room| (room.players, room.started))
    };
    assert!(progress.any(|line| line.contains("11 playing") && rooms().eq([(3, true), (8, true)])));

    #[cfg(unix)]
    {
        let id = nix::unistd::Pid::from_raw(server.process.id() as i32);
        nix::sys::signal::kill(id, nix::sys::signal::SIGTERM).unwrap();
    }
    #[cfg(not(unix))]
    drop(server);
    assert!(progress.last().unwrap().starts_with("error: not every bot kept its seat: "));
    let output = bots.wait_with_output().unwrap();
    let line: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(!output.status.success() && line["dropped"] == 11);
}

#[test]
fn bots_fail_if_the_server_vanishes_without_a_word() {
    let server = serve("");
    let mut command =
        tickwire(&format!("bots --url {} --game arena --count 2 --seconds 4", server.url));
    let mut bots = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut progress = BufReader::new(bots.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(progress.any(|line| line.contains("2 playing")));
    drop(server);
    assert!(progress.last().unwrap().ends_with("the server had stopped answering (2)"));
    assert!(!bots.wait().unwrap().success());
}

#[test]
fn a_wrong_game_or_flag_is_named() {
    let server = serve("");
    let problem = failure(&format!("bots --url {} --game chess --count 500", server.url));
    assert!(
        problem.ends_with(
            "the server has no game \"chess\" (it has: arena, battle, duel, raid) (1)\n"
        ),
        "{problem}"
    );
    assert!(failure("bots --game arena --url localhost:99999").contains("is not an address"));
    assert!(failure("bots --game arena --loss 101").contains("from 0 to 100"));
}
