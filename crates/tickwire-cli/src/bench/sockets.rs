//! A run of the real server in this process, with its clients in a child. The child prints a line as
//! the measured time begins, one as it ends, and then what it received.

use std::io::{BufRead, BufReader};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, Result, ensure};
use tickwire_client::{Client, Connection, Endpoint, Join, Notice, Status, Transport};
use tickwire_server::Server;

use super::crowd::{self, FRAME_RATE, Network};
use super::{Measurement, Shape, usage};

pub(super) fn measure(shape: &Shape, through: Option<IpAddr>) -> Result<Measurement> {
    let host = if through.is_some() { Ipv4Addr::UNSPECIFIED } else { Ipv4Addr::LOCALHOST };
    let server = Server::new().blueprint(shape.game.clone()).start((host, 0))?;
    let address = SocketAddr::new(through.unwrap_or(host.into()), server.address().port());
    let mut clients = Command::new(env::current_exe()?);
    clients.args(env::args_os().skip(1)).arg(format!("--clients-of={address}"));
    let mut clients = clients.stdout(Stdio::piped()).spawn()?;
    let mut marks = Vec::new();
    for line in BufReader::new(clients.stdout.take().context("no output")?).lines() {
        marks.push((line?, Instant::now(), usage::so_far()?.cpu));
    }
    ensure!(clients.wait()?.success(), "the benchmark's clients failed");
    let [(_, began, cpu_before), (_, ended, cpu_after), (received, ..)] =
        marks.last_chunk().context("the benchmark's clients said too little")?;
    let received = serde_json::from_str(received)?;
    Ok(Measurement { received, cpu: *cpu_after - *cpu_before, elapsed: *ended - *began })
}

struct Sockets {
    connections: Vec<Connection>,
    next_frame: Instant,
}

pub(super) fn be_the_clients(
    address: &str,
    transport: Transport,
    shape: &Shape,
    seconds: f32,
) -> Result<()> {
    let (endpoint, game) =
        (Endpoint::new(address)?.transport(transport), shape.game.schema().name());
    let join =
        |index: usize| endpoint.join(Join::new(game).room(&(index / shape.clients).to_string()));
    let mut connections: Vec<_> = (0..shape.rooms * shape.clients).map(join).collect();
    while connections.iter().any(|connection| *connection.status() == Status::Joining) {
        connections.iter_mut().for_each(|connection| drop(connection.update()));
        thread::sleep(Duration::from_millis(10));
    }
    connections.iter_mut().try_for_each(Connection::wait_until_joined)?;
    let received =
        crowd::play(&mut Sockets { connections, next_frame: Instant::now() }, shape, seconds)?;
    println!("{}", serde_json::to_string(&received)?);
    Ok(())
}

impl Network for Sockets {
    fn client(&mut self, index: usize) -> &mut Client {
        &mut self.connections[index]
    }

    fn frame(&mut self, notice: &mut dyn FnMut(usize, Notice)) {
        self.next_frame += Duration::from_secs_f32(1.0 / FRAME_RATE);
        thread::sleep(self.next_frame.saturating_duration_since(Instant::now()));
        for (index, connection) in self.connections.iter_mut().enumerate() {
            connection.update().into_iter().for_each(|news| notice(index, news));
        }
    }

    fn mark(&mut self) {
        println!("mark");
    }
}
