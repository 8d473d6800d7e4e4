//! A client that runs the room itself: as a peer, in a run, or from a replay. Each puts its own
//! [`Simulation`](crate::Simulation) into the scene, where a server's client puts frames.

mod forecast;
mod hints;
mod offline;
mod pace;
mod peer;
mod run;
mod screen;
mod viewer;

use std::time::Duration;

pub use offline::{Run, Viewer};
pub(super) use peer::Peer;

use self::run::Runner;
use self::screen::Screen;
use self::viewer::Projector;
use super::{Client, Notice, Status};
use crate::limits::MAX_OFFLINE_FRAME;
use crate::{Code, Netcode, Reason, Simulation};

pub(super) enum Local {
    Peer(Box<Peer>),
    Run(Box<Runner>),
    Replay(Box<Projector>),
}

/// The times of one drawn frame.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub now: Duration,
    pub elapsed: Duration,
    /// Whether anyone is looking.
    pub attended: bool,
}

impl Frame {
    /// The ticks' worth of time that has passed for a room with nobody else in it. It waits for its player.
    fn ticks_alone(self, room: &Simulation) -> f64 {
        let elapsed =
            if self.attended { self.elapsed.min(MAX_OFFLINE_FRAME) } else { Duration::ZERO };
        elapsed.as_secs_f64() * f64::from(room.stage.blueprint.schema().tick_rate())
    }
}

impl Client {
    pub(super) fn advance_locally(&mut self, frame: Frame) {
        let (Some(seat), Some(local)) = (&mut self.seat, &mut self.local) else { return };
        let (notices, stats, draws) = (&mut self.notices, &mut self.meter.stats, self.draws);
        let screen = &mut Screen { seat, notices, stats, draws };
        let until_tick = match local {
            Local::Peer(peer) => Ok(peer.advance(frame, &mut self.connection, screen)),
            Local::Run(runner) => runner.advance(frame, screen),
            Local::Replay(projector) => Ok(projector.advance(frame, screen)),
        };
        screen.draw(frame.elapsed, *until_tick.as_ref().unwrap_or(&Duration::ZERO));
        if !matches!(local, Local::Peer(_)) {
            self.list_players();
        }
        let has_shown = self.seat.as_ref().is_some_and(|seat| !seat.scene.entities.is_empty());
        if has_shown && self.status == Status::Joining {
            self.status = Status::Joined;
            self.notices.push(Notice::Joined);
        }
        if let Err(reason) = until_tick {
            self.close(reason);
        }
    }

    /// Shows the last ticks that the server has sent.
    pub(super) fn finish_locally(&mut self) {
        if let (Some(seat), Some(Local::Peer(peer))) = (&mut self.seat, &mut self.local) {
            let (notices, stats, draws) = (&mut self.notices, &mut self.meter.stats, self.draws);
            peer.finish(&mut Screen { seat, notices, stats, draws });
        }
    }

    /// The room that this client runs itself, after the last tick that is certain. It has one in lockstep,
    /// rollback, a run and a replay. Take results from here, since rollback's entities show guesses.
    pub fn room(&self) -> Option<&Simulation> {
        match self.local.as_ref()? {
            Local::Peer(peer) => peer.confirmed.as_ref(),
            Local::Run(runner) => Some(&runner.solo.room),
            Local::Replay(projector) => Some(&projector.cursor.room),
        }
    }

    /// How this client runs a room of peers, if it is in one.
    pub fn netcode(&self) -> Option<Netcode> {
        if let Some(Local::Peer(peer)) = &self.local { Some(peer.netcode) } else { None }
    }

    /// Changes that, for this client alone.
    pub fn set_netcode(&mut self, netcode: Netcode) -> Result<(), Reason> {
        let Some(Local::Peer(peer)) = &mut self.local else {
            return Err(Reason::new(
                Code::Unsuitable,
                "the room is not one of lockstep or rollback",
            ));
        };
        peer.netcode = netcode;
        Ok(())
    }
}
