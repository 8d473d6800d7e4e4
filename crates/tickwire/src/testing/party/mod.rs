//! A hosted room, its relay and its players' machines, on virtual time.

mod machine;
mod server;

use std::time::Duration;

use self::machine::{Direct, Machine};
use self::server::Server;
use super::Conditions;
use super::wire::Clock;
use crate::client::{Client, Hosting, Join, Notice, SavedWorld, Status, Ticket, Transport};
use crate::{Blueprint, Reason};

/// Rooms run on every step, and clients draw on every fourth.
const STEP: Duration = Duration::from_nanos(1_000_000_000 / 240);

/// The real relay, rooms and clients, with a stand-in for WebRTC. Machines are numbered from 0, in order of adding.
#[allow(missing_docs, reason = "`Harness` describes the like")]
pub struct Party {
    blueprint: Blueprint,
    server: Server,
    machines: Vec<Machine>,
    direct: Direct,
    clock: Clock,
    steps: u64,
}

#[allow(missing_docs, reason = "`Harness` describes the like")]
impl Party {
    /// The conditions are those of each link to the server, and of each direct path.
    pub fn new(
        blueprint: &Blueprint,
        transport: Transport,
        to_server: Conditions,
        direct: Conditions,
    ) -> Self {
        let clock = Clock::default();
        let server = Server::new(blueprint.schema().name(), transport, to_server, clock.clone());
        Self {
            blueprint: blueprint.clone(),
            server,
            machines: Vec::new(),
            direct: Direct::new(direct),
            clock,
            steps: 0,
        }
    }

    pub fn host(&mut self, join: Join, hosting: Hosting) -> Result<usize, Reason> {
        Ok(self.add(Client::host(join, hosting, vec![self.blueprint.clone()], true)?))
    }

    pub fn join(&mut self, join: Join) -> usize {
        self.add(Client::new(join, vec![self.blueprint.clone()]))
    }

    pub fn resume(&mut self, ticket: Ticket) -> usize {
        self.add(Client::resume(ticket, vec![self.blueprint.clone()]))
    }

    /// Runs until the client has joined, or has been refused.
    pub fn add(&mut self, client: Client) -> usize {
        let index = self.machines.len();
        self.machines.push(Machine::new(client, index));
        while *self.client(index).status() == Status::Joining {
            self.step();
        }
        index
    }

    pub fn client(&mut self, machine: usize) -> &mut Client {
        &mut self.machines[machine].client
    }

    pub fn notices(&mut self, machine: usize) -> Vec<Notice> {
        std::mem::take(&mut self.machines[machine].notices)
    }

    pub fn save(&self, machine: usize) -> Result<SavedWorld, Reason> {
        self.machines[machine].room().expect("this machine has hosted no room").save()
    }

    /// Every byte that has reached a machine, from the server or directly.
    pub fn heard(&self, machine: usize) -> &[u8] {
        &self.machines[machine].heard
    }

    /// For each tick that a room has run: when, and on which machine.
    pub fn ticks(&self) -> Vec<(Duration, usize)> {
        let each = self.machines.iter().enumerate();
        let mut ticks: Vec<_> = each
            .flat_map(|(index, it)| it.ticked_at.iter().map(move |&time| (time, index)))
            .collect();
        ticks.sort();
        ticks
    }

    /// The bytes that the relay has sent.
    pub fn relayed_bytes(&self) -> usize {
        self.server.sent_bytes
    }

    pub fn is_over(&self) -> bool {
        self.server.relay.is_closed()
    }

    /// Lets a machine's direct datagrams through, or silently drops them.
    pub fn allow_direct(&mut self, machine: usize, allows: bool) {
        self.direct.blocked.retain(|&blocked| blocked != machine);
        self.direct.blocked.extend((!allows).then_some(machine));
    }

    /// The same for its links to the server.
    pub fn allow_server(&mut self, machine: usize, allows: bool) {
        self.machines[machine].set_online(allows);
    }

    /// Stops updating its client, or goes on. Any room of its own still runs.
    pub fn set_busy(&mut self, machine: usize, is_busy: bool) {
        self.machines[machine].is_busy = is_busy;
    }

    /// For the links to the server that open from now on.
    pub fn set_conditions(&mut self, to_server: Conditions) {
        self.server.conditions = to_server;
    }

    /// Stops its process for good, with no word to anyone.
    pub fn kill(&mut self, machine: usize) {
        self.machines[machine].is_dead = true;
    }

    /// Sends any bytes to the relay on a machine's own link, or on its room's.
    pub fn inject(&mut self, machine: usize, from_room: bool, packet: &[u8]) {
        self.machines[machine].inject(from_room, packet);
    }

    /// The same, to the room on a client's line.
    pub fn inject_on_line(&mut self, machine: usize, packet: &[u8]) {
        let now = self.now();
        self.client(machine).inject(packet, now);
    }

    pub fn now(&self) -> Duration {
        self.clock.get()
    }

    pub fn run(&mut self, seconds: f32) {
        (0..(seconds * 240.0).round() as u64).for_each(|_| self.step());
    }

    fn step(&mut self) {
        self.steps += 1;
        self.clock.set(self.now() + STEP);
        self.server.step();
        for machine in self.machines.iter_mut().filter(|machine| !machine.is_dead) {
            machine.step(
                self.steps.is_multiple_of(4),
                &self.blueprint,
                &mut self.server,
                &mut self.direct,
            );
        }
    }
}
