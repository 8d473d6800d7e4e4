//! Plays a replay by the clock.

use std::time::Duration;

use super::{Frame, Screen};
use crate::client::Notice;
use crate::replay::Cursor;
use crate::{Blueprint, Replay, ReplayError, Tick};

pub(in crate::client) struct Projector {
    pub replay: Replay,
    pub cursor: Cursor,
    pub speed: f32,
    /// In ticks.
    time: f64,
    has_jumped: bool,
    /// Whether the viewer has been told that the room differs from the recording, since the last seek.
    has_warned: bool,
}

impl Projector {
    pub fn new(replay: Replay, blueprint: &Blueprint) -> Result<Self, ReplayError> {
        let cursor = Cursor::at(&replay, blueprint, Tick(1))?;
        let time = cursor.room.tick().0 as f64;
        Ok(Self { replay, cursor, speed: 1.0, time, has_jumped: true, has_warned: false })
    }

    /// Before its first tick a room has not opened, and has nothing to show.
    pub fn seek(&mut self, tick: Tick) -> Result<(), ReplayError> {
        let blueprint = self.cursor.room.stage.blueprint.clone();
        self.cursor = Cursor::at(&self.replay, &blueprint, tick.max(Tick(1)))?;
        (self.time, self.has_jumped, self.has_warned) =
            (self.cursor.room.tick().0 as f64, true, false);
        Ok(())
    }

    /// Returns how long it is until the next tick.
    pub fn advance(&mut self, frame: Frame, screen: &mut Screen) -> Duration {
        if std::mem::take(&mut self.has_jumped) {
            screen.cut_to(&self.cursor.room);
            return Duration::ZERO;
        }
        let (speed, end) = (f64::from(self.speed), self.replay.last_tick().0 as f64);
        self.time = (self.time + speed * frame.ticks_alone(&self.cursor.room)).min(end);
        let goal = Tick(self.time as u64);
        while self.cursor.room.tick() < goal
            && !self.cursor.room.is_closed()
            && self.cursor.step(&self.replay)
        {
            screen.hear(&self.cursor.room);
            screen.pass(&self.cursor.room, self.cursor.room.tick(), goal);
            if !self.has_warned
                && let Err(desync) = self.cursor.check(&self.replay)
            {
                self.has_warned = true;
                screen.notices.push(Notice::Desync(desync));
            }
        }
        let left = (1.0 - self.time.fract()) / speed / f64::from(screen.seat.schema.tick_rate());
        Duration::try_from_secs_f64(left).ok().filter(|_| self.time < end).unwrap_or_default()
    }
}
