//! A run's room. The player's client and the judge both step it through here, which is why they agree.

use super::log::{Action, Head, MAX_ACTION_BYTES, bad_log};
use super::{RunLog, RunTicket};
use crate::data::{Payload, Precision, Value};
use crate::limits::{MAX_INPUT_BYTES, MAX_MOVE_BYTES};
use crate::protocol::{append, messages};
use crate::rules::Effect;
use crate::sim::{Entry, Move};
use crate::{Blueprint, PlayerId, Reason, Refusal, Simulation, TickLog};

pub(crate) const PLAYER: PlayerId = PlayerId::FIRST;

/// A command, with the number of its request.
type Command<'a> = (u64, &'a [u8]);

pub(crate) struct Solo {
    pub room: Simulation,
    ticket: RunTicket,
    seed: u64,
    input: Vec<u8>,
    /// The actions so far, and the ticks that have run since the last of them.
    actions: Vec<u8>,
    quiet_ticks: u64,
    is_full: bool,
    log: TickLog,
}

impl Solo {
    pub fn new(blueprint: &Blueprint, ticket: &RunTicket) -> Result<Self, Refusal> {
        let (room, seed) = (ticket.room(blueprint)?, ticket.seed()?);
        let (input, actions, quiet_ticks, is_full, log) = Default::default();
        Ok(Self { room, ticket: ticket.clone(), seed, input, actions, quiet_ticks, is_full, log })
    }

    /// The run as a log left it. Any step that an honest client would not have taken is refused.
    pub fn replay(
        blueprint: &Blueprint,
        ticket: &RunTicket,
        log: &RunLog,
        mut go_on: impl FnMut() -> Result<(), Refusal>,
    ) -> Result<Self, Refusal> {
        let (head, actions) = log.read()?;
        head.check(ticket)?;
        let mut solo = Self::new(blueprint, ticket)?;
        let (mut moves, mut commands, mut moved) = (Vec::new(), Vec::new(), 0);
        for action in messages(&actions) {
            match action.map_err(|_| bad_log("is damaged"))? {
                Action::Input(input) => {
                    let verified = blueprint.schema().input.verify(input);
                    if verified.is_err() || input.len() > MAX_INPUT_BYTES {
                        return Err(solo.illegal("an input", "it does not fit the game's type"));
                    }
                    input.clone_into(&mut solo.input);
                }
                Action::Move(one) if moved + Move::weight_of(one.fields) <= MAX_MOVE_BYTES => {
                    moved += Move::weight_of(one.fields);
                    moves.push(one);
                }
                Action::Move(_) => return Err(bad_log("has too many moves on one tick")),
                Action::Command(command) => commands.push((commands.len() as u64, command)),
                Action::Run(ticks) => {
                    for _ in 0..ticks {
                        if solo.room.tick().0 == head.ticks || solo.ending().is_some() {
                            return Err(bad_log("goes on after the end of its run"));
                        }
                        go_on()?;
                        solo.step(&moves, &commands);
                        if let Some((index, reason)) = solo.first_refusal() {
                            let what = solo.describe(commands[index as usize].1);
                            return Err(solo.illegal(&what, reason.message()));
                        }
                        moves.clear();
                        commands.clear();
                        moved = 0;
                    }
                }
            }
        }
        if !moves.is_empty() || !commands.is_empty() || solo.room.tick().0 != head.ticks {
            return Err(bad_log("is cut short"));
        } else if solo.room.checksum().to_le_bytes() != head.checksum {
            let message = "the log does not lead to the state that its player saw: the run was played \
                           from another start, or by other rules";
            return Err(Refusal::new("diverged", message));
        }
        Ok(Self { actions, ..solo })
    }

    /// Runs a tick and records it. Returns the commands that the rules refused: the tick is run again without
    /// those, so that they leave no trace, and a log with one in it must be forged.
    pub fn play(
        &mut self,
        input: &[u8],
        moves: &[Move],
        commands: &[Command],
    ) -> Vec<(u64, Reason)> {
        let (mut commands, mut refused) = (commands.to_vec(), Vec::new());
        if self.actions.len() + self.write(input, moves, &commands).len() > MAX_ACTION_BYTES {
            self.is_full = true;
            return refused;
        }
        let held = std::mem::replace(&mut self.input, input.into());
        loop {
            let before = (!commands.is_empty()).then(|| self.room.clone());
            self.step(moves, &commands);
            let Some(((request, reason), before)) = self.first_refusal().zip(before) else { break };
            commands.retain(|(number, _)| *number != request);
            refused.push((request, reason));
            self.room = before;
        }
        let input = std::mem::replace(&mut self.input, held);
        let written = self.write(&input, moves, &commands);
        self.quiet_ticks = if written.is_empty() { self.quiet_ticks + 1 } else { 1 };
        self.actions.extend(written);
        self.input = input;
        refused
    }

    /// The actions for a tick, after the ticks that have run since the last. Most ticks have none.
    fn write(&self, input: &[u8], moves: &[Move], commands: &[Command]) -> Vec<u8> {
        let change = Some(Action::Input(input)).filter(|_| input != self.input);
        let commands = commands.iter().map(|(_, command)| Action::Command(command));
        let moves = moves.iter().map(|&one| Action::Move(one));
        let mut actions = change.into_iter().chain(commands).chain(moves).peekable();
        let before = actions.peek().and_then(|_| self.quiet_run());
        let mut bytes = Vec::new();
        before.into_iter().chain(actions).for_each(|action| append(&mut bytes, &action));
        bytes
    }

    fn quiet_run(&self) -> Option<Action<'static>> {
        Some(Action::Run(self.quiet_ticks)).filter(|_| self.quiet_ticks > 0)
    }

    pub fn log(&self) -> RunLog {
        let RunTicket { account, number, .. } = self.ticket;
        let (ticks, checksum) = (self.room.tick().0, self.room.checksum().to_le_bytes());
        let mut actions = self.actions.clone();
        self.quiet_run().into_iter().for_each(|run| append(&mut actions, &run));
        RunLog::write(Head { account, number, seed: self.seed, ticks, checksum }, &actions)
    }

    /// Why the run can go no further, if it cannot.
    pub fn ending(&self) -> Option<&str> {
        let kick = self.room.stage.effects.iter().find_map(|effect| match effect {
            Effect::Kick { player: PLAYER, message } => Some(message.as_str()),
            _ => None,
        });
        if self.room.tick().0 >= self.ticket.max_ticks || self.is_full {
            Some("the run has reached its greatest length")
        } else if self.room.is_closed() {
            Some("the run is over")
        } else {
            kick
        }
    }

    fn step(&mut self, moves: &[Move], commands: &[Command]) {
        let (room, log, player) = (&mut self.room, &mut self.log, PLAYER);
        log.clear();
        if !room.stage.facts.opened {
            log.push(Entry::Join { player, name: "Player 1", account: self.ticket.account });
            log.push(Entry::Start);
        }
        for effect in &room.stage.effects {
            if let Effect::Call(call) = effect {
                let refusal = Refusal::new("unavailable", "a run is played with no backend");
                log.push(Entry::Reply(call.reply(Err(&refusal))));
            }
        }
        for &(request, command) in commands {
            log.push(Entry::Command { player, request, command });
        }
        moves.iter().for_each(|&moved| log.push(Entry::Move { player, moved }));
        log.push_turn(player, room.tick() + 1, &self.input, room.stage.blueprint.schema());
        if room.tick().0 + 1 == self.ticket.max_ticks {
            log.push(Entry::Close);
        }
        room.step(log);
    }

    fn first_refusal(&self) -> Option<(u64, Reason)> {
        self.room.stage.effects.iter().find_map(|effect| match effect {
            Effect::Reply { request, result: Err(reason), .. } => Some((*request, reason.clone())),
            _ => None,
        })
    }

    fn describe(&self, command: &[u8]) -> String {
        let ty = &self.room.stage.blueprint.schema().command;
        match ty.verify(command).map(|()| Payload::new(ty, command, Precision::Wire).value()) {
            Ok(Value::Variant(name, _)) => name.to_string(),
            _ => "a command".into(),
        }
    }

    fn illegal(&self, what: &str, why: &str) -> Refusal {
        let tick = self.room.tick();
        Refusal::new("illegal_action", format!("the rules refuse {what} on tick {tick}: {why}"))
    }
}
