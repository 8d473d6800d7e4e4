//! A room that runs on its peers. The host seals each tick's log and sends that, in place of a frame.
//!
//! It runs the room too, as referee: its checksums say which peer is wrong, and its checkpoints are the
//! ones that newcomers can trust.

use std::collections::VecDeque;
use std::sync::Arc;

use super::{Host, Link};
use crate::bucket::Bucket;
use crate::limits::{
    CHECKPOINT_PIECE_BYTES, KEPT_STATE_BYTES, KEPT_STATE_TIME, LOG_HOLD, MAX_PEER_CHECKPOINT_BYTES,
    MAX_REPAIRS, MAX_TURN_LEAD, PEER_COMMAND_BURST, PEER_COMMAND_BYTES_PER_SECOND, REPAIR_INTERVAL,
    SLOW_PEER_LIMIT, TURN_WAIT_LIMIT,
};
use crate::protocol::{Down, Low16, clean_chat, encoded};
use crate::schema::Kind;
use crate::sim::{Entry, Move, checkpoint_of, tick_checksum, turn_order};
use crate::{Code, Reason, Tick};

#[derive(Default)]
pub(super) struct Referee {
    /// The tick that the clock has reached. The room is behind it while it waits for a turn.
    pub due: Tick,
    /// The states after the last ticks, newest last, to show a peer where it went wrong.
    states: VecDeque<(Tick, Vec<u8>)>,
    state_bytes: usize,
}

impl Referee {
    pub fn at(due: Tick) -> Self {
        Self { due, ..Self::default() }
    }
}

/// How one seat follows the log.
#[derive(Default)]
pub(super) struct Following {
    /// Whether it has been sent a checkpoint, and every log since.
    pub is_unbroken: bool,
    /// The count of reliable messages at which it has its latest checkpoint.
    loaded_at: u64,
    repairs: Bucket,
    command_bytes: Bucket,
    /// What it last said of a desync.
    report: Option<String>,
}

impl<L: Link> Host<L> {
    /// One beat of the clock: seals every tick that is due, unless a peer is worth waiting for.
    pub(super) fn seal_what_is_due(&mut self) {
        self.referee.due = self.referee.due + 1;
        self.greet_newcomers();
        while self.sim.tick() < self.referee.due && !self.is_closed() && !self.must_wait() {
            self.log_turns();
            self.step();
            self.send_log();
        }
    }

    fn must_wait(&mut self) -> bool {
        let next = self.sim.tick() + 1;
        let is_overdue =
            self.referee.due - next >= self.blueprint.schema().ticks_in(TURN_WAIT_LIMIT);
        let linked = self.sessions.iter_mut().filter(|session| session.connection.is_some());
        // Each who is late pays for the wait, so none may be skipped.
        let late = linked.map(|session| session.turns.holds_up(next)).filter(|&late| late).count();
        late > 0 && !is_overdue && self.closing.is_none()
    }

    fn log_turns(&mut self) {
        let (tick, blueprint) = (self.sim.tick() + 1, self.blueprint.clone());
        let schema = blueprint.schema();
        let seats = 0..self.sessions.len();
        let players: Vec<_> = seats.filter(|&seat| !self.sessions[seat].member.spectator).collect();
        for index in turn_order(players.len(), tick).map(|place| players[place]) {
            let session = &mut self.sessions[index];
            session.turns.take(session.member.id, tick, schema, &mut self.log);
            if session.connection.is_none() || session.outbox.first < session.following.loaded_at {
                session.turns.missed = 0;
                continue;
            }
            let (missed, limit) = (session.turns.missed, schema.ticks_in(SLOW_PEER_LIMIT));
            if missed > limit + schema.ticks_in(schema.seat_hold()) {
                session.dismiss(Code::TooSlow);
            } else if session.member.connected && missed > limit {
                self.set_connected(index, false);
            } else if !session.member.connected && missed == 0 {
                self.set_connected(index, true);
            }
        }
    }

    fn send_log(&mut self) {
        let (schema, tick) = (self.blueprint.schema(), self.sim.tick());
        let Referee { states, state_bytes, .. } = &mut self.referee;
        let mut state = Vec::new();
        while let Some((_, spare)) = states.pop_front_if(|(kept, _)| {
            tick - *kept > schema.ticks_in(KEPT_STATE_TIME) || *state_bytes > KEPT_STATE_BYTES
        }) {
            *state_bytes -= spare.len();
            state = spare;
        }
        self.sim.save(&mut state);
        let sealed =
            Down::Sealed { tick, log: self.last_log.bytes(), checksum: tick_checksum(&state) };
        let sealed: Arc<[u8]> = encoded(&sealed).into();
        *state_bytes += state.len();
        states.push_back((tick, state));
        for session in &mut self.sessions {
            let is_away = session.absent_ticks > schema.ticks_in(LOG_HOLD);
            session.following.is_unbroken &= session.connection.is_some() || !is_away;
            if session.following.is_unbroken {
                session.outbox.push(sealed.clone());
            }
        }
    }

    fn greet_newcomers(&mut self) {
        let mut checkpoint = None;
        for index in 0..self.sessions.len() {
            let session = &mut self.sessions[index];
            if session.connection.is_some() && !session.following.is_unbroken {
                session.following.is_unbroken = true;
                self.send_checkpoint(
                    index,
                    checkpoint.get_or_insert_with(|| self.sim.checkpoint()),
                );
            }
        }
    }

    fn send_checkpoint(&mut self, index: usize, checkpoint: &[u8]) {
        let session = &mut self.sessions[index];
        if checkpoint.len() > MAX_PEER_CHECKPOINT_BYTES {
            let limit = MAX_PEER_CHECKPOINT_BYTES >> 20;
            let message = format!("the room's state is over the {limit} MiB that a peer is sent");
            return session.dismiss(Reason::new(Code::TooLarge, message));
        }
        for (number, piece) in checkpoint.chunks(CHECKPOINT_PIECE_BYTES).enumerate() {
            let (start, length) =
                ((number * CHECKPOINT_PIECE_BYTES) as u32, checkpoint.len() as u32);
            session.outbox.push(encoded(&Down::Checkpoint { start, length, piece }).into());
        }
        session.following.loaded_at = session.outbox.end();
    }

    pub(super) fn queue_command(
        &mut self,
        index: usize,
        request: u64,
        command: &[u8],
    ) -> Result<(), Reason> {
        let (session, schema) = (&mut self.sessions[index], self.blueprint.schema());
        schema.check_command(command)?;
        let (per_tick, bytes) = (PEER_COMMAND_BYTES_PER_SECOND * schema.dt(), command.len() as f32);
        if !session.following.command_bytes.admit(
            bytes,
            self.sim.tick(),
            per_tick,
            PEER_COMMAND_BURST,
        ) {
            let message = format!(
                "a peer's commands are limited to {PEER_COMMAND_BYTES_PER_SECOND} bytes a second"
            );
            return Err(Reason::new(Code::RateLimited, message));
        }
        session.turns.order(Entry::Command { player: session.member.id, request, command });
        Ok(())
    }

    pub(super) fn queue_turn(
        &mut self,
        index: usize,
        tick: Low16,
        input: &[u8],
        moves: &[Move],
    ) -> Result<(), Code> {
        let (session, due) = (&mut self.sessions[index], self.referee.due);
        let tick = Tick(tick.near(due.0));
        if tick - due > self.blueprint.schema().ticks_in(MAX_TURN_LEAD) {
            return Err(Code::Malformed);
        }
        let has_moves = self.blueprint.schema().kinds.iter().any(Kind::is_owner_moved);
        session.turns.end_turn(session.member.id, tick, input, if has_moves { moves } else { &[] });
        Ok(())
    }

    /// Sends a peer the state after the tick that it got wrong, or failing that the present one.
    pub(super) fn repair(&mut self, index: usize, tick: Tick) -> Result<(), Reason> {
        let (schema, now) = (self.blueprint.schema(), self.sim.tick());
        let following = &mut self.sessions[index].following;
        let per_tick = 1.0 / schema.ticks_in(REPAIR_INTERVAL) as f32;
        if !following.repairs.admit(1.0, now, per_tick, MAX_REPAIRS) {
            let last = following
                .report
                .as_ref()
                .map(|report| format!("; it was last repaired because {report}"));
            let message = format!(
                "this peer keeps coming apart from the room, now on tick {tick}{}",
                last.unwrap_or_default()
            );
            let peer = self.sessions[index].member.id;
            self.replicator
                .warnings
                .waiting
                .push(format!("peer {peer} has lost its seat: {message:?}"));
            return Err(Reason::new(Code::Desync, message));
        }
        let kept = self.referee.states.iter().find(|(kept, _)| *kept == tick);
        let checkpoint = kept.map(|(_, state)| checkpoint_of(schema, state));
        self.send_checkpoint(index, &checkpoint.unwrap_or_else(|| self.sim.checkpoint()));
        Ok(())
    }

    pub(super) fn take_report(&mut self, index: usize, report: &str) -> Result<(), Reason> {
        let (session, report) = (&mut self.sessions[index], clean_chat(report)?);
        if session.following.report.is_none() {
            self.replicator.warnings.of_desync(session.member.id, &report);
        }
        session.following.report = Some(report);
        Ok(())
    }

    /// Peers have no backend, and every one of them would make the call.
    pub(super) fn refuse_call(&mut self, service: &str) {
        let game = self.blueprint.schema().name();
        let message = format!(
            "`{game}` calls the service {service}, so it cannot run in lockstep or rollback"
        );
        if self.closing.as_ref().is_none_or(|reason| reason.code() != Code::Unsuitable) {
            self.replicator.warnings.waiting.push(message.clone());
        }
        let reason = Reason::new(Code::Unsuitable, message);
        self.close(reason.clone());
        self.closing = Some(reason);
    }
}
