//! `tickwire bench relay`: how long a datagram takes from one player's socket to another's, with and without the relay.

mod links;

use std::cell::RefCell;
use std::net::SocketAddr;
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use futures_util::stream::{SplitSink, SplitStream};
use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tickwire::Rng;
use tickwire::testing::raw::{self, Heard};
use tickwire_server::Server;
use tokio::task::{LocalSet, spawn_local, yield_now};
use tokio_tungstenite::tungstenite::Message;

use self::links::{GAME, Link, PLAYERS, ROOMS, Socket, open_pairs, open_rooms};
use super::{WARM_UP, spread};

const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 30);

#[derive(Clone, Copy)]
enum Path {
    /// What the players' own sockets and thread take.
    Direct,
    Relay(SocketAddr),
}

/// A link that sends this far into each frame.
struct Sender {
    sink: SplitSink<Socket, Message>,
    lines: Vec<u32>,
    bytes: usize,
    phase: Duration,
}

/// Each datagram begins with the time at which it was sent.
#[derive(Clone)]
struct Stopwatch {
    path: Path,
    epoch: Instant,
    measured: std::ops::Range<Duration>,
    tally: Rc<RefCell<Tally>>,
}

#[derive(Default)]
struct Tally {
    sent: usize,
    times: Vec<Duration>,
}

pub(super) fn run(seconds: u16) -> Result<Value> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let direct = LocalSet::new().block_on(&runtime, play(Path::Direct, seconds))?;
    let server = Server::new().hosted(GAME).start("127.0.0.1:0")?;
    let relayed =
        LocalSet::new().block_on(&runtime, play(Path::Relay(server.address()), seconds))?;
    Ok(json!({
        "workload": "relay",
        "players": ROOMS * PLAYERS,
        "datagrams_per_second": relayed.len() / usize::from(seconds),
        "direct_ms": spread(direct),
        "relayed_ms": spread(relayed),
    }))
}

async fn play(path: Path, seconds: u16) -> Result<Vec<Duration>> {
    let links = match path {
        Path::Direct => open_pairs().await?,
        Path::Relay(server) => open_rooms(server).await?,
    };
    let begin = Duration::from_secs_f32(WARM_UP);
    let measured = begin..begin + Duration::from_secs(seconds.into());
    let stopwatch = Stopwatch { path, epoch: Instant::now(), measured, tally: Rc::default() };
    let (mut senders, mut rng) = (Vec::new(), Rng::new(1));
    for Link { socket, lines, bytes } in links {
        let (sink, stream) = socket.split();
        spawn_local(stopwatch.clone().keep_timing(stream));
        // Players' clocks have nothing to do with one another.
        senders.push(Sender { sink, lines, bytes, phase: FRAME.mul_f32(rng.between(0.0..1.0)) });
    }
    senders.sort_by_key(|sender| sender.phase);
    stopwatch.keep_sending(&mut senders).await?;
    let Tally { sent, times } = stopwatch.tally.take();
    ensure!(times.len() == sent, "{sent} datagrams were sent, and {} arrived", times.len());
    Ok(times)
}

impl Stopwatch {
    /// Never sleeps: Tokio's timers fire on whole milliseconds, and would send a dozen players' packets in one
    /// burst, with nothing read meanwhile.
    async fn keep_sending(&self, senders: &mut [Sender]) -> Result<()> {
        let mut frame = Duration::ZERO;
        while frame < self.measured.end + Duration::from_millis(500) {
            for Sender { sink, lines, bytes, phase } in &mut *senders {
                yield_now().await;
                while self.epoch.elapsed() < frame + *phase {
                    yield_now().await;
                }
                sink.send(self.stamp(lines, *bytes).into()).await?;
            }
            frame += FRAME;
        }
        Ok(())
    }

    /// A link that ends shows as datagrams that never arrived.
    async fn keep_timing(self, mut stream: SplitStream<Socket>) {
        while let Some(Ok(packet)) = stream.next().await {
            self.time(&packet.into_data());
        }
    }

    fn stamp(&self, lines: &[u32], bytes: usize) -> Vec<u8> {
        let now = self.epoch.elapsed();
        let mut datagram = (now.as_nanos() as u64).to_le_bytes().to_vec();
        datagram.resize(bytes, 0);
        self.tally.borrow_mut().sent += if self.measured.contains(&now) { lines.len() } else { 0 };
        match self.path {
            Path::Direct => datagram,
            Path::Relay(_) => lines.iter().flat_map(|&line| raw::data(line, &datagram)).collect(),
        }
    }

    fn time(&self, packet: &[u8]) {
        let now = self.epoch.elapsed();
        let time = |datagram: &[u8]| {
            let sent =
                datagram.first_chunk().map(|&it| Duration::from_nanos(u64::from_le_bytes(it)));
            let measured = sent.filter(|sent| self.measured.contains(sent));
            self.tally.borrow_mut().times.extend(measured.map(|sent| now - sent));
        };
        match self.path {
            Path::Direct => time(packet),
            Path::Relay(_) => {
                for heard in raw::hear(packet) {
                    if let Heard::Data(datagram) = heard {
                        time(&datagram);
                    }
                }
            }
        }
    }
}
