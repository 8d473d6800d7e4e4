//! One drawn frame: reconcile, make inputs, move the drawn time on, and draw.

use std::time::Duration;

use super::local::Frame;
use super::outgoing::with_view;
use super::scene::{Context, Moment, Source};
use super::{Client, Interpolation, Notice, Seat, Status};
use crate::limits::{INPUT_BLIND_LIMIT, MAX_MOVE_BYTES, MAX_TOLD_BYTES, MAX_UNAPPLIED_INPUT};
use crate::protocol::{Low16, Up, ViewTime};

impl Client {
    /// Does one drawn frame's work, and returns what happened since the last.
    #[doc(hidden)]
    pub fn update_at(&mut self, now: Duration) -> Vec<Notice> {
        self.advance(now, true)
    }

    /// The same while nobody is looking, as in a hidden tab. No inputs are made.
    #[doc(hidden)]
    pub fn update_unattended_at(&mut self, now: Duration) -> Vec<Notice> {
        self.advance(now, false)
    }

    fn advance(&mut self, now: Duration, attended: bool) -> Vec<Notice> {
        self.read_link(now);
        let elapsed = now.saturating_sub(self.updated_at.replace(now).unwrap_or(now));
        let frame = Frame { now, elapsed, attended };
        match self.status {
            Status::Closed(_) => {}
            _ if self.local.is_some() => self.advance_locally(frame),
            _ => self.follow_frames(frame),
        }
        self.meter.roll(now);
        self.write_link(now);
        if let Some(seat) = &mut self.seat {
            seat.waiting.forget_released();
            seat.told = 0;
        }
        std::mem::take(&mut self.notices)
    }

    fn follow_frames(&mut self, Frame { now, elapsed, attended }: Frame) {
        let Some(seat) = &mut self.seat else { return };
        let corrected = seat.reconcile(self.predicts, &mut self.notices);
        self.meter.stats.corrections += u64::from(corrected);

        let plays = self.lobby.member(seat.player).is_some_and(|member| !member.spectator);
        let blind =
            now.saturating_sub(self.connection.heard_at) > INPUT_BLIND_LIMIT + seat.frame_time();
        if attended && plays && self.connection.is_live() && !blind && seat.schema.takes_input() {
            while seat.make_input(now, &mut self.connection.outgoing) {
                if self.connection.outgoing.len() > MAX_MOVE_BYTES {
                    self.connection.flush(now);
                }
            }
        } else {
            seat.clock.rest(now);
        }

        seat.playback.advance(now, elapsed, self.interpolation, &seat.schema);
        seat.show(self.draws, &mut self.notices);
        let context = Context { schema: &seat.schema, layouts: &seat.layouts, player: seat.player };
        let moment = Moment {
            next: seat.playback.heading_for(),
            elapsed,
            until_input: seat.clock.until_next(now),
            until_far: seat.playback.until_far(&seat.schema),
        };
        seat.scene.draw(moment, context);
        let stats = &mut self.meter.stats;
        (stats.delay, stats.buffered) = (seat.playback.delay, seat.playback.ahead.len() as u32);
        stats.updates += 1;
        stats.starved_updates += u64::from(seat.playback.is_starved);

        if seat.playback.current.as_ref().is_some_and(|shown| !shown.partial) {
            let has_moved = std::mem::take(&mut seat.is_arriving);
            if self.status == Status::Joining {
                self.status = Status::Joined;
                self.notices.push(Notice::Joined);
            } else if has_moved {
                let zone = self.lobby.zone.clone().unwrap_or_default();
                self.notices.push(Notice::Arrived { zone });
            }
        }
    }

    /// Shows a room's last frames, and delivers their events.
    pub(super) fn show_the_rest(&mut self) {
        self.finish_locally();
        let Some(seat) = &mut self.seat else { return };
        seat.reconcile(self.predicts, &mut self.notices);
        seat.playback.advance(self.now, Duration::ZERO, Interpolation::Off, &seat.schema);
        seat.show(self.draws, &mut self.notices);
        seat.waiting.release(&mut self.notices, |_, _| true);
    }
}

impl Seat {
    pub(super) fn context(&self) -> Context<'_> {
        Context { schema: &self.schema, layouts: &self.layouts, player: self.player }
    }

    /// The moment that was last drawn, in a game that has a use for it.
    pub(super) fn view_time(&self) -> Option<ViewTime> {
        let shown = self.playback.current.as_ref().filter(|_| self.schema.rewinds())?;
        Some(ViewTime::of_ticks(self.playback.time?).max(ViewTime::at(shown.rows.tick)))
    }

    fn frame_time(&self) -> Duration {
        Duration::from_secs(1) / self.schema.send_rate()
    }

    /// Returns whether the newest frame corrected the prediction.
    fn reconcile(&mut self, predicts: bool, notices: &mut Vec<Notice>) -> bool {
        let Some(newest) = self.playback.newest().filter(|_| self.prediction.is_stale) else {
            return false;
        };
        self.prediction.reconcile(newest, &self.inputs, predicts, notices);
        self.prediction.collect(
            newest,
            self.playback.current.as_ref().map(|shown| &shown.rows),
            &self.schema,
            &self.layouts,
        );
        let context = Context { schema: &self.schema, layouts: &self.layouts, player: self.player };
        self.scene.correct(&self.prediction.rows, context)
    }

    /// Sends and predicts an input, if one is due.
    fn make_input(&mut self, now: Duration, outgoing: &mut Vec<u8>) -> bool {
        if self.inputs.pending.len() as u64 >= self.schema.ticks_in(MAX_UNAPPLIED_INPUT) {
            self.clock.rest(now);
            return false;
        }
        if !self.clock.take(now, self.schema.dt(), self.inputs.is_fresh_change()) {
            return false;
        }
        let moves = self.prediction.take_moves(MAX_MOVE_BYTES);
        let view = self.inputs.changed_at.take().or_else(|| self.view_time());
        let (number, input) = (self.inputs.next, &self.inputs.current);
        let message =
            with_view(view, &Up::Input { number: Low16::of(number), input, moves: moves.list() });
        outgoing.extend_from_slice(&message);
        self.prediction.play(number, input);
        self.inputs.push(message);
        true
    }

    /// Brings the scene up to the drawn time, frame by frame, so that no change is skipped. Once
    /// those have made many notices, the rest wait until the game has taken them.
    fn show(&mut self, draws: bool, notices: &mut Vec<Notice>) {
        while self.told < MAX_TOLD_BYTES
            && (self.playback.pass_frame() || self.prediction.is_changed)
        {
            let earlier = notices.len();
            self.prediction.is_changed = false;
            let Some((shown, newest)) = self.playback.current.as_ref().zip(self.playback.newest())
            else {
                return;
            };
            let context =
                Context { schema: &self.schema, layouts: &self.layouts, player: self.player };
            let prediction = &mut self.prediction;
            if draws {
                prediction.collect(newest, Some(&shown.rows), &self.schema, &self.layouts);
                self.scene.begin_pass();
                let mut local = prediction.rows.walk();
                for item in shown.rows.iter().filter(|item| local(item.id).is_none()) {
                    if !prediction.has_removed(&item, newest, &self.schema) {
                        let source = if item.is_far { Source::Far } else { Source::Near };
                        self.scene.show(item, source, context, notices);
                    }
                }
                for item in prediction.rows.iter() {
                    self.scene.show(item, Source::Local, context, notices);
                }
                self.scene.settle_pass();
            }

            self.waiting.release(notices, |tick, notice| {
                let mut awaits_entry = false;
                if let Notice::Event(event) | Notice::Answered { result: Ok(Some(event)), .. } =
                    notice
                {
                    event.each_entity(&mut |id| {
                        awaits_entry |= shown.partial && shown.rows.get(id).is_none()
                    });
                }
                tick <= shown.rows.tick && !awaits_entry
            });
            if !shown.refilling {
                self.scene.end_pass(context, notices);
            }
            self.told += notices[earlier..].iter().map(Notice::weight).sum::<usize>();
        }
    }
}
