//! `tickwire bench`. `docs/benchmarks.md` gives the method.

mod crowd;
mod in_process;
mod sockets;
mod usage;

use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

/// Seconds for the rooms to fill, and the codec to settle on its modes.
const WARM_UP: f32 = 3.0;

#[derive(clap::Args)]
pub struct Options {
    workload: Workload,
    /// How long to measure
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..))]
    seconds: u16,
    /// Use no sockets, and time the server's share alone
    #[arg(long)]
    in_process: bool,
    /// Be the clients of the benchmark at this address
    #[arg(long, hide = true)]
    clients_of: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
enum Workload {
    /// 25 rooms of 8 clients and 24 walkers
    Arena,
    /// One room of 32 clients and 2,000 walkers
    Horde,
    /// One room of 32 clients and 2,000 steerers
    Swarm,
}

struct Shape {
    rooms: usize,
    clients: usize,
    movers: u32,
    steering: bool,
}

impl Workload {
    fn shape(self) -> Shape {
        match self {
            Self::Arena => Shape { rooms: 25, clients: 8, movers: 24, steering: false },
            Self::Horde => Shape { rooms: 1, clients: 32, movers: 2000, steering: false },
            Self::Swarm => Shape { rooms: 1, clients: 32, movers: 2000, steering: true },
        }
    }
}

/// What all the clients together received while they were measured.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Received {
    frames: u64,
    bytes: u64,
}

struct Measurement {
    received: Received,
    cpu: Duration,
    elapsed: Duration,
}

pub fn run(options: &Options) -> Result<()> {
    let shape = options.workload.shape();
    let seconds = f32::from(options.seconds);
    let Measurement { received, cpu, elapsed } = match &options.clients_of {
        Some(address) => return sockets::be_the_clients(address, &shape, seconds),
        None if options.in_process => in_process::measure(&shape, seconds)?,
        None => sockets::measure()?,
    };
    let (clients, frames) = (shape.rooms * shape.clients, received.frames as f64);
    let rounded = |figure: f64| (figure * 100.0).round() / 100.0;
    let line = serde_json::json!({
        "system": "tickwire",
        "workload": options.workload,
        "in_process": options.in_process,
        "clients": clients,
        "cpu_us_per_client_tick": rounded(cpu.as_secs_f64() * 1e6 / frames),
        "bytes_per_client_tick": rounded(received.bytes as f64 / frames),
        "ticks_per_second": rounded(frames / clients as f64 / elapsed.as_secs_f64()),
        "peak_rss_mb": rounded(usage::so_far()?.peak_bytes as f64 / 1e6),
    });
    println!("{line}");
    Ok(())
}
