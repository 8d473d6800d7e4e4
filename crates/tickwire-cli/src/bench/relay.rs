//! `tickwire bench relay`: how long a datagram takes from one player's socket, through the relay, to another's.

use std::cell::RefCell;
use std::net::SocketAddr;
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tickwire::client::Join;
use tickwire::engine::Intent;
use tickwire::testing::raw::{self, Heard};
use tickwire_server::Server;
use tokio::net::TcpStream;
use tokio::task::{JoinSet, LocalSet};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;

use super::{WARM_UP, spread};

const GAME: &str = "relayed";
const ROOMS: u32 = 50;
const PLAYERS: u32 = 8;
const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 30);
const FRAME_BYTES: usize = 200;
const INPUT_BYTES: usize = 16;

type Socket = WebSocketStream<TcpStream>;

/// Each datagram begins with the time at which it was sent.
#[derive(Clone)]
struct Stopwatch {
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
    let server = Server::new().hosted(GAME).start("127.0.0.1:0")?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let begin = Duration::from_secs_f32(WARM_UP);
    let measured = begin..begin + Duration::from_secs(seconds.into());
    let stopwatch = Stopwatch { epoch: Instant::now(), measured, tally: Rc::default() };
    LocalSet::new().block_on(&runtime, play(server.address(), &stopwatch))?;
    let Tally { sent, times } = stopwatch.tally.take();
    ensure!(times.len() == sent, "{sent} datagrams were sent, and {} arrived", times.len());
    Ok(json!({
        "workload": "relay",
        "players": ROOMS * PLAYERS,
        "datagrams_per_second": sent / usize::from(seconds),
        "ms": spread(times),
    }))
}

async fn play(server: SocketAddr, stopwatch: &Stopwatch) -> Result<()> {
    let (mut links, mut count) = (JoinSet::new(), 0);
    let mut start = |socket, lines, bytes| {
        // Players' clocks have nothing to do with one another, so their frames are spread evenly.
        count += 1;
        let phase = FRAME * (count * 7 % (ROOMS * (PLAYERS + 1))) / (ROOMS * (PLAYERS + 1));
        links.spawn_local(stopwatch.clone().keep_sending(socket, lines, bytes, phase));
    };
    for _ in 0..ROOMS {
        let mut host = open(server, raw::hello(Intent::Host(Join::new(GAME)))).await?;
        let ticket =
            expect(
                &mut host,
                |it| if let Heard::Appointed(ticket) = it { Some(ticket) } else { None },
            )
            .await?;
        let mut room = open(server, raw::hello(Intent::Resume(ticket, None))).await?;
        let code =
            expect(
                &mut room,
                |it| if let Heard::Roster { code, .. } = it { Some(code) } else { None },
            )
            .await?;
        let (mut players, mut lines) = (vec![host], Vec::new());
        for _ in 1..PLAYERS {
            players.push(open(server, raw::knock(GAME, &code)).await?);
        }
        for mut player in players {
            let line =
                expect(
                    &mut player,
                    |it| if let Heard::Line(line) = it { Some(line) } else { None },
                )
                .await?;
            lines.push(line);
            start(player, vec![line], INPUT_BYTES);
        }
        start(room, lines, FRAME_BYTES);
    }
    links.join_all().await.into_iter().collect()
}

async fn open(server: SocketAddr, hello: Vec<u8>) -> Result<Socket> {
    let tcp = TcpStream::connect(server).await?;
    tcp.set_nodelay(true)?;
    let (url, config) = (
        format!("ws://{server}/tickwire/connect"),
        WebSocketConfig::default().read_buffer_size(1024),
    );
    let (mut socket, _) =
        tokio_tungstenite::client_async_with_config(url, tcp, Some(config)).await?;
    socket.send(hello.into()).await?;
    socket.next().await.context("no greeting came")??;
    Ok(socket)
}

async fn expect<T>(socket: &mut Socket, wanted: impl Fn(Heard) -> Option<T>) -> Result<T> {
    loop {
        let packet = socket.next().await.context("the relay closed a link")??.into_data();
        if let Some(found) = raw::hear(&packet).find_map(&wanted) {
            return Ok(found);
        }
    }
}

impl Stopwatch {
    /// Sends a datagram on each line in each frame, and times those that come.
    async fn keep_sending(
        self,
        mut socket: Socket,
        lines: Vec<u32>,
        bytes: usize,
        phase: Duration,
    ) -> Result<()> {
        let mut frames = tokio::time::interval_at((self.epoch + phase).into(), FRAME);
        frames.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Skip);
        while self.epoch.elapsed() < self.measured.end + Duration::from_millis(500) {
            tokio::select! {
                _ = frames.tick() => socket.send(self.stamp(&lines, bytes).into()).await?,
                packet = socket.next() => self.time(&packet.context("the relay closed a link")??.into_data()),
            }
        }
        Ok(())
    }

    fn stamp(&self, lines: &[u32], bytes: usize) -> Vec<u8> {
        let now = self.epoch.elapsed();
        let mut datagram = (now.as_nanos() as u64).to_le_bytes().to_vec();
        datagram.resize(bytes, 0);
        self.tally.borrow_mut().sent += if self.measured.contains(&now) { lines.len() } else { 0 };
        lines.iter().flat_map(|&line| raw::data(line, &datagram)).collect()
    }

    fn time(&self, packet: &[u8]) {
        let now = self.epoch.elapsed();
        let stamps = raw::hear(packet).filter_map(|heard| match heard {
            Heard::Data(datagram) => {
                Some(Duration::from_nanos(u64::from_le_bytes(*datagram.first_chunk()?)))
            }
            _ => None,
        });
        let measured = stamps.filter(|sent| self.measured.contains(sent));
        self.tally.borrow_mut().times.extend(measured.map(|sent| now - sent));
    }
}
