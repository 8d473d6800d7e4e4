//! Plays a run by the clock.

use std::time::Duration;

use super::{Frame, Screen};
use crate::limits::MAX_MOVE_BYTES;
use crate::rules::Effect;
use crate::run::Solo;
use crate::{Code, Reason, Tick};

pub(in crate::client) struct Runner {
    pub solo: Solo,
    /// For the next tick, with the numbers of their requests.
    pub commands: Vec<(u64, Vec<u8>)>,
    /// 1, or 0 while it is paused.
    pub speed: f32,
    /// In ticks.
    time: f64,
}

impl Runner {
    /// The first tick runs at once, so that there is something to show.
    pub fn new(solo: Solo) -> Self {
        Self { time: solo.room.tick().0.max(1) as f64, solo, commands: Vec::new(), speed: 1.0 }
    }

    /// Returns how long it is until the next tick.
    pub fn advance(&mut self, frame: Frame, screen: &mut Screen) -> Result<Duration, Reason> {
        self.time += f64::from(self.speed) * frame.ticks_alone(&self.solo.room);
        let goal = Tick(self.time as u64);
        while self.solo.room.tick() < goal && self.solo.ending().is_none() {
            self.step(screen);
            screen.pass(&self.solo.room, self.solo.room.tick(), goal);
        }
        let room = &self.solo.room;
        if screen.seat.rows.tick != room.tick() || screen.is_behind(room.tick()) {
            screen.show(room, room.tick());
        }
        match self.solo.ending() {
            Some(why) => Err(Reason::new(Code::RoomClosed, why)),
            None => {
                Ok(Duration::from_secs_f64(1.0 - self.time.fract())
                    / screen.seat.schema.tick_rate())
            }
        }
    }

    fn step(&mut self, screen: &mut Screen) {
        let seat = &mut *screen.seat;
        let (input, moves) = (seat.inputs.take(), seat.prediction.take_moves(MAX_MOVE_BYTES));
        let commands = std::mem::take(&mut self.commands);
        let commands: Vec<_> =
            commands.iter().map(|(request, bytes)| (*request, &bytes[..])).collect();
        let tick = self.solo.room.tick() + 1;
        let refused = self.solo.play(&input, &moves.list(), &commands);
        if self.solo.room.tick() < tick {
            return;
        }
        screen.hear(&self.solo.room);
        for effect in &self.solo.room.stage.effects {
            if let Effect::Reply { request, result: Ok(answer), .. } = effect {
                screen.answer(tick, *request, Ok(answer.as_deref()));
            }
        }
        refused.into_iter().for_each(|(request, reason)| screen.answer(tick, request, Err(reason)));
    }
}
