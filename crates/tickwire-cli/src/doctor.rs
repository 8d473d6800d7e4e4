//! `tickwire doctor`.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Result, ensure};
use tickwire_client::{Endpoint, Survey};

#[derive(clap::Args)]
pub struct Options {
    /// The server's address
    #[arg(long, default_value = "localhost:9000")]
    url: String,
}

pub fn run(options: &Options) -> Result<()> {
    let Survey { websocket, webtransport, local, seen } = Endpoint::new(&options.url)?.survey()?;
    let opened = |result: &Result<Duration, String>| match result {
        Ok(time) => format!("opens in {} ms", time.as_millis()),
        Err(why) => format!("does not open: {why}"),
    };
    println!("WebSocket     {}", opened(&websocket));
    println!("WebTransport  {}", opened(&webtransport));
    let answers: Vec<_> = seen.iter().filter_map(|(_, address)| *address).collect();
    let silent =
        seen.iter().filter(|(_, address)| address.is_none()).map(|(port, _)| port.to_string());
    let silent = silent.collect::<Vec<_>>().join(" or ");
    let udp = match (webtransport.is_ok() || !answers.is_empty(), &*silent) {
        (true, "") => "passes".into(),
        (true, ports) => {
            format!("passes, but STUN does not answer on port {ports}; see the server's firewall")
        }
        (false, "") => "is not known to pass".into(),
        (false, ports) => {
            format!("is blocked, here or at the server: STUN does not answer on port {ports}")
        }
    };
    let (nat, path) = if seen.is_empty() {
        ("not tested, since this server lets nobody host (see --hosted)".into(), "to the server")
    } else {
        mapping(local, &answers)
    };
    println!("UDP           {udp}\nNAT           {nat}\nPath          {path}");
    ensure!(
        websocket.is_ok() || webtransport.is_ok(),
        "no game can be played on this server from here"
    );
    Ok(())
}

/// How the NAT maps, and the path to expect in a room that a player hosts.
fn mapping(local: SocketAddr, answers: &[SocketAddr]) -> (String, &'static str) {
    match *answers {
        [] => ("unknown".into(), "relay, but for players on this network"),
        [first, ..] if first == local => {
            (format!("none: the server sees {local}"), "direct, unless a firewall forbids it")
        }
        [first, second] if first != second => (
            format!(
                "symmetric: {local} appears as {first} to one port, and as {second} to another"
            ),
            "relay, but for players with no NAT or on this network",
        ),
        [first, _] => (
            format!("ordinary: {local} appears as {first} to both of the server's ports"),
            "direct, but for players behind a symmetric NAT",
        ),
        [first, ..] => {
            (format!("of an unknown kind: {local} appears as {first}"), "direct or relay")
        }
    }
}
