//! A run of the real server in this process, with its clients in a child. The child prints a line as
//! the measured time begins, one as it ends, and then what it received.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, Result, ensure};
use tickwire::Game;
use tickwire_client::{Client, Connection, Endpoint, Join, Notice};
use tickwire_server::Server;
use tickwire_workloads::Workload;

use super::crowd::{self, FRAME_RATE, Network};
use super::{Measurement, Shape, usage};

pub(super) fn measure() -> Result<Measurement> {
    let server = Server::new().game::<Workload>().start("127.0.0.1:0")?;
    let mut clients = Command::new(env::current_exe()?);
    clients.args(env::args_os().skip(1)).arg(format!("--clients-of={}", server.address()));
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

pub(super) fn be_the_clients(address: &str, shape: &Shape, seconds: f32) -> Result<()> {
    let endpoint = Endpoint::new(address)?;
    let join = |index| {
        endpoint.join(Join::new(Workload::NAME).room(&format!("{}", index / shape.clients)))
    };
    let mut connections: Vec<_> = (0..shape.rooms * shape.clients).map(join).collect();
    for index in 0..connections.len() {
        connections.iter_mut().for_each(Connection::keep_alive);
        connections[index].wait_until_joined()?;
    }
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
