//! Clients with no server: one plays a run, and the other shows a replay.

use std::ops::{Deref, DerefMut};
use std::time::Duration;

use super::{Local, Projector, Runner};
use crate::client::{Client, Member, Notice, Seat};
use crate::limits::MAX_REPLAY_SPEED;
use crate::protocol::Request;
use crate::run::{PLAYER, Solo};
use crate::{
    Blueprint, Code, PlayerId, Reason, Refusal, Replay, ReplayError, RunLog, RunTicket, Tick,
};

/// A game for one, played with no network. It dereferences to a [`Client`], which takes inputs and
/// commands and shows entities as in any room.
///
/// It closes when the room does, or at its ticket's greatest length. Its [`log`](Self::log) can be submitted then, or
/// at any time before.
pub struct Run(Client);

/// Shows a [`Replay`]. It dereferences to a [`Client`] that watches, and it rests at the last tick.
pub struct Viewer(Client);

impl Run {
    /// Begins a ticket's run.
    pub fn new(blueprint: &Blueprint, ticket: &RunTicket) -> Result<Self, Refusal> {
        Client::running(blueprint, ticket, None).map(Self)
    }

    /// Goes on from a log of it, as after a restart.
    pub fn resume(
        blueprint: &Blueprint,
        ticket: &RunTicket,
        log: &RunLog,
    ) -> Result<Self, Refusal> {
        Client::running(blueprint, ticket, Some(log)).map(Self)
    }

    /// Lets time pass, up to 250 ms, and returns what happened. To pause, do not call it.
    pub fn update(&mut self, elapsed: Duration) -> Vec<Notice> {
        self.0.update_after(elapsed)
    }

    /// All that the player has done so far.
    pub fn log(&self) -> RunLog {
        self.0.run_log().expect("this client plays a run")
    }
}

impl Viewer {
    /// Shows a replay from its beginning, at its own speed.
    pub fn new(blueprint: &Blueprint, replay: Replay) -> Result<Self, ReplayError> {
        Client::watching(blueprint, replay).map(Self)
    }

    /// Lets time pass, up to 250 ms, and returns what happened.
    pub fn update(&mut self, elapsed: Duration) -> Vec<Notice> {
        self.0.update_after(elapsed)
    }

    /// What it shows.
    pub fn replay(&self) -> &Replay {
        self.0.shown_replay().expect("this client shows a replay")
    }

    /// Has the next update show this tick, or the nearest. The events between do not fire.
    pub fn seek(&mut self, tick: Tick) -> Result<(), ReplayError> {
        self.0.projector().expect("this client shows a replay").seek(tick)
    }

    /// Plays this many times as fast, up to 64. 0 pauses.
    pub fn set_speed(&mut self, speed: f32) -> Result<(), Reason> {
        self.0.set_offline_speed(speed)
    }
}

macro_rules! deref_to_client {
    ($($wrapper:ty),*) => {$(
        impl Deref for $wrapper {
            type Target = Client;

            fn deref(&self) -> &Client {
                &self.0
            }
        }

        impl DerefMut for $wrapper {
            fn deref_mut(&mut self) -> &mut Client {
                &mut self.0
            }
        }
    )*};
}

deref_to_client!(Run, Viewer);

/// For the C ABI, which holds every client as one type.
#[doc(hidden)]
impl Client {
    pub fn running(
        blueprint: &Blueprint,
        ticket: &RunTicket,
        log: Option<&RunLog>,
    ) -> Result<Self, Refusal> {
        let solo = match log {
            Some(log) => Solo::replay(blueprint, ticket, log, || Ok(()))?,
            None => Solo::new(blueprint, ticket)?,
        };
        Ok(Self::offline(blueprint, PLAYER, Local::Run(Runner::new(solo).into())))
    }

    pub fn watching(blueprint: &Blueprint, replay: Replay) -> Result<Self, ReplayError> {
        let (code, zone) = (replay.code().into(), replay.zone().map(String::from));
        let nobody = PlayerId::new(PlayerId::MAX).expect("the greatest id is one");
        let mut client = Self::offline(
            blueprint,
            nobody,
            Local::Replay(Projector::new(replay, blueprint)?.into()),
        );
        (client.lobby.code, client.lobby.zone) = (code, zone);
        Ok(client)
    }

    pub fn run_log(&self) -> Option<RunLog> {
        if let Some(Local::Run(runner)) = &self.local { Some(runner.solo.log()) } else { None }
    }

    pub fn shown_replay(&self) -> Option<&Replay> {
        if let Some(Local::Replay(projector)) = &self.local {
            Some(&projector.replay)
        } else {
            None
        }
    }

    pub fn seek_replay(&mut self, tick: Tick) -> Result<(), Reason> {
        Ok(self.projector()?.seek(tick)?)
    }

    pub fn set_offline_speed(&mut self, wanted: f32) -> Result<(), Reason> {
        let (speed, limit) = match &mut self.local {
            Some(Local::Run(runner)) => (&mut runner.speed, 1.0),
            _ => (&mut self.projector()?.speed, MAX_REPLAY_SPEED),
        };
        if !(0.0..=limit).contains(&wanted) {
            let message = format!("the speed is from 0 to {limit}, not {wanted}");
            return Err(Reason::new(Code::OutOfRange, message));
        }
        *speed = wanted;
        Ok(())
    }
}

impl Client {
    fn offline(blueprint: &Blueprint, player: PlayerId, local: Local) -> Self {
        let mut client = Self::with_intent(None, Vec::new());
        client.connection.end();
        client.seat = Some(Seat::new(player, blueprint.schema().for_clients(), None));
        client.local = Some(local);
        client
    }

    fn update_after(&mut self, elapsed: Duration) -> Vec<Notice> {
        self.updated_at = Some(self.now);
        self.update_at(self.now.saturating_add(elapsed))
    }

    fn projector(&mut self) -> Result<&mut Projector, Reason> {
        match &mut self.local {
            Some(Local::Replay(projector)) => Ok(projector),
            _ => Err(Reason::new(Code::Unsuitable, "the client is not showing a replay")),
        }
    }

    /// With no server to tell of them, the lobby's members are the room's players.
    pub(super) fn list_players(&mut self) {
        let Some(facts) = self.room().map(|room| &room.stage.facts) else { return };
        let members = facts.players.iter().map(|player| Member {
            id: player.id,
            name: player.name.clone(),
            ready: false,
            connected: player.connected,
            spectator: false,
        });
        let listed = (members.collect(), facts.started, facts.host());
        let lobby = &mut self.lobby;
        if (&lobby.members, lobby.started, lobby.host) != (&listed.0, listed.1, listed.2) {
            (lobby.members, lobby.started, lobby.host) = listed;
            self.notices.push(Notice::LobbyChanged);
        }
    }
}

impl Local {
    pub fn check(&self, request: Request) -> Result<(), Reason> {
        match (self, request) {
            (Self::Peer(_), _) | (Self::Run(_), Request::Command(_)) => Ok(()),
            (Self::Run(_), _) => Err(Reason::new(Code::Unsuitable, "a run has no lobby")),
            (Self::Replay(_), _) => Err(Code::Spectating.into()),
        }
    }

    pub fn command(&mut self, request: u64, command: &[u8]) {
        match self {
            Self::Peer(peer) => peer.command(request, command),
            Self::Run(runner) => runner.commands.push((request, command.into())),
            Self::Replay(_) => {}
        }
    }
}
