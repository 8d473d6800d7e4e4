//! The clients' part in a run, over either kind of network.

use anyhow::{Result, bail, ensure};
use tickwire::Rng;
use tickwire::client::{Client, Interpolation, Notice, Status};
use tickwire_workloads::{Course, Order, Report, digest, random_heading};

use super::{Received, Shape, WARM_UP};

/// Drawn frames a second.
pub const FRAME_RATE: f32 = 60.0;

/// Clients in rooms, numbered room by room.
pub trait Network {
    fn client(&mut self, index: usize) -> &mut Client;
    /// Lets one drawn frame pass, and gives each client's notices.
    fn frame(&mut self, notice: &mut dyn FnMut(usize, Notice));
    /// Called as the measured time begins, and as it ends.
    fn mark(&mut self);
}

pub fn play(network: &mut impl Network, shape: &Shape, seconds: f32) -> Result<Received> {
    let mut crowd = Crowd {
        network,
        count: shape.rooms * shape.clients,
        rng: Rng::new(1),
        digests: Vec::new(),
    };
    for index in 0..crowd.count {
        let client = crowd.network.client(index);
        client.set_interpolation(Interpolation::Off);
        client.set_input(Course { heading: random_heading(&mut crowd.rng) })?;
        if index % shape.clients == 0 {
            client.send(Order::Populate { count: shape.movers, steering: shape.steering })?;
        }
    }
    crowd.run(WARM_UP)?;
    let before = crowd.received();
    crowd.network.mark();
    crowd.run(seconds)?;
    crowd.network.mark();
    let after = crowd.received();
    crowd.verify(shape)?;
    Ok(Received { frames: after.frames - before.frames, bytes: after.bytes - before.bytes })
}

struct Crowd<'a, N> {
    network: &'a mut N,
    count: usize,
    rng: Rng,
    /// Each client that has been told the server's digest, and that digest.
    digests: Vec<(usize, u64)>,
}

impl<N: Network> Crowd<'_, N> {
    fn run(&mut self, seconds: f32) -> Result<()> {
        for _ in 0..(seconds * FRAME_RATE) as u32 {
            for index in 0..self.count {
                let client = self.network.client(index);
                if let Status::Closed(reason) = client.status() {
                    bail!("a client lost its seat: {reason}");
                }
                // Once in 30 ticks.
                if self.rng.chance(1.0 / FRAME_RATE) {
                    client.set_input(Course { heading: random_heading(&mut self.rng) })?;
                }
            }
            self.network.frame(&mut |index, notice| {
                if let Notice::Answered { result: Ok(Some(answer)), .. } = notice
                    && let Ok(Report::Digest(digest)) = answer.to()
                {
                    self.digests.push((index, digest));
                }
            });
        }
        Ok(())
    }

    fn received(&mut self) -> Received {
        (0..self.count).fold(Received::default(), |sum, index| {
            let stats = self.network.client(index).stats();
            Received { frames: sum.frames + stats.frames, bytes: sum.bytes + stats.bytes }
        })
    }

    /// Each frame builds on all those before it, so the last state vouches for the whole run.
    fn verify(&mut self, shape: &Shape) -> Result<()> {
        for index in 0..self.count {
            self.network.client(index).send(Order::Freeze)?;
        }
        self.run(1.0)?;
        ensure!(self.digests.len() == self.count, "the server did not answer every client");
        for &(index, expected) in &self.digests {
            let client = self.network.client(index);
            let is_whole = client.entities().count() == shape.clients + shape.movers as usize;
            ensure!(
                is_whole && digest(client) == expected,
                "client {index} does not hold the server's state"
            );
        }
        Ok(())
    }
}
