//! The sockets of the rooms and their players.

use std::net::SocketAddr;

use anyhow::{Context, Result};
use futures_util::{SinkExt, StreamExt};
use tickwire::client::Join;
use tickwire::engine::Intent;
use tickwire::testing::raw::{self, Heard};
use tokio::net::{TcpListener, TcpStream};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};

pub(super) const GAME: &str = "relayed";
pub(super) const ROOMS: usize = 50;
pub(super) const PLAYERS: usize = 8;
const FRAME_BYTES: usize = 200;
const INPUT_BYTES: usize = 16;

pub(super) type Socket = WebSocketStream<TcpStream>;

/// Sends a datagram of that size on each of its lines, in each frame.
pub(super) struct Link {
    pub socket: Socket,
    pub lines: Vec<u32>,
    pub bytes: usize,
}

/// As many links, with as many bytes, joined in pairs. Each packet is one datagram.
pub(super) async fn open_pairs() -> Result<Vec<Link>> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let mut links = Vec::new();
    while links.len() < ROOMS * (PLAYERS + 1) {
        let near = TcpStream::connect(listener.local_addr()?).await?;
        let (far, _) = listener.accept().await?;
        for (tcp, role) in [(near, Role::Client), (far, Role::Server)] {
            tcp.set_nodelay(true)?;
            let socket = Socket::from_raw_socket(tcp, role, Some(config())).await;
            let is_room = links.len() % (PLAYERS + 1) == PLAYERS;
            let bytes = if is_room { PLAYERS * FRAME_BYTES } else { INPUT_BYTES };
            links.push(Link { socket, lines: vec![0], bytes });
        }
    }
    Ok(links)
}

pub(super) async fn open_rooms(server: SocketAddr) -> Result<Vec<Link>> {
    let mut links = Vec::new();
    for _ in 0..ROOMS {
        links.extend(open_room(server).await?);
    }
    Ok(links)
}

async fn open_room(server: SocketAddr) -> Result<Vec<Link>> {
    let as_ticket = |it| if let Heard::Appointed(ticket) = it { Some(ticket) } else { None };
    let as_code = |it| if let Heard::Roster { code, .. } = it { Some(code) } else { None };
    let as_line = |it| if let Heard::Line(line) = it { Some(line) } else { None };
    let mut host = open(server, raw::hello(Intent::Host(Join::new(GAME)))).await?;
    let ticket = expect(&mut host, as_ticket).await?;
    let mut room = open(server, raw::hello(Intent::Resume(ticket, None))).await?;
    let code = expect(&mut room, as_code).await?;
    let mut players = vec![host];
    for _ in 1..PLAYERS {
        players.push(open(server, raw::knock(GAME, &code)).await?);
    }
    let (mut links, mut lines) = (Vec::new(), Vec::new());
    for mut player in players {
        let line = expect(&mut player, as_line).await?;
        lines.push(line);
        links.push(Link { socket: player, lines: vec![line], bytes: INPUT_BYTES });
    }
    links.push(Link { socket: room, lines, bytes: FRAME_BYTES });
    Ok(links)
}

async fn open(server: SocketAddr, hello: Vec<u8>) -> Result<Socket> {
    let tcp = TcpStream::connect(server).await?;
    tcp.set_nodelay(true)?;
    let url = format!("ws://{server}/tickwire/connect");
    let (mut socket, _) =
        tokio_tungstenite::client_async_with_config(url, tcp, Some(config())).await?;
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

fn config() -> WebSocketConfig {
    WebSocketConfig::default().read_buffer_size(4096)
}
