//! The lobby's rules: ready, start, kick, chat and names. Commands pass through to the log.

use super::{Host, Link};
use crate::limits::{
    CHAT_BURST, CHAT_PER_SECOND, LOBBY_BURST, LOBBY_CHANGES_PER_SECOND, MAX_COMMAND_BYTES,
    REQUEST_BURST, REQUESTS_PER_SECOND,
};
use crate::protocol::{Down, Request, append, clean_chat, clean_name, encoded};
use crate::rules::Recipients;
use crate::sim::Entry;
use crate::{Code, PlayerId, Reason};

impl<L: Link> Host<L> {
    /// Answers a request, or logs it for the simulation to answer. An error costs the seat.
    pub(super) fn request(&mut self, index: usize, request: Request) -> Result<(), Code> {
        let (now, dt) = (self.sim.tick(), self.blueprint.schema().dt());
        let session = &mut self.sessions[index];
        if !session.rates.requests.admit(1.0, now, REQUESTS_PER_SECOND * dt, REQUEST_BURST) {
            return Err(Code::Flooding);
        }
        let (player, number) = (session.member.id, session.next_request);
        session.next_request += 1;
        let (has_settled, view) = (session.has_settled(), session.view.take());
        let rates = &mut session.rates;
        let stale = || Err(Reason::new(Code::Gone, "the player has moved to another zone"));
        let result = match request {
            Request::Void => stale(),
            Request::Command(_) if !has_settled => stale(),
            Request::Command(command) if command.len() > MAX_COMMAND_BYTES => {
                Err(Code::TooLarge.into())
            }
            Request::Command(_) | Request::Ready(_) if session.member.spectator => {
                Err(Code::Spectating.into())
            }
            Request::Command(command) if self.blueprint.schema().runs_on_peers() => {
                match self.queue_command(index, number, command) {
                    Ok(()) => return Ok(()),
                    refused => refused,
                }
            }
            Request::Command(command) => {
                view.into_iter().for_each(|time| self.log.push(Entry::View { player, time }));
                self.log.push(Entry::Command { player, request: number, command });
                return Ok(());
            }
            Request::Chat(_) if !rates.chat.admit(1.0, now, CHAT_PER_SECOND * dt, CHAT_BURST) => {
                Err(Code::RateLimited.into())
            }
            Request::Chat(text) => self.chat(index, text),
            _ if !rates.lobby.admit(1.0, now, LOBBY_CHANGES_PER_SECOND * dt, LOBBY_BURST) => {
                Err(Code::RateLimited.into())
            }
            Request::Ready(ready) => {
                session.member.ready = ready;
                self.announce(index);
                Ok(())
            }
            Request::Rename(name) => self.rename(index, name),
            Request::Start => self.start(player),
            Request::Kick(target) => self.kick(player, target),
        };
        let reply = Down::Reply { tick: now + 1, request: number, result: result.map(|()| None) };
        self.sessions[index].outbox.push(encoded(&reply).into());
        Ok(())
    }

    fn chat(&mut self, index: usize, text: &str) -> Result<(), Reason> {
        let (text, member) = (&clean_chat(text)?, &self.sessions[index].member);
        let line = encoded(&Down::Chat { from: member.id, name: &member.name, text });
        self.post(&Recipients::Everyone, line.into());
        Ok(())
    }

    fn rename(&mut self, index: usize, name: &str) -> Result<(), Reason> {
        let name = clean_name(name)?;
        if name.is_empty() {
            return Err(Reason::new(Code::BadName, "the name is empty"));
        }
        let member = &mut self.sessions[index].member;
        self.log.push(Entry::Rename { player: member.id, name: &name });
        member.name = name;
        self.announce(index);
        Ok(())
    }

    fn start(&mut self, sender: PlayerId) -> Result<(), Reason> {
        let members = self.sessions.iter().map(|session| &session.member);
        let players = members.filter(|member| member.connected && !member.spectator);
        let needed = self.blueprint.schema().settings.min_players;
        if self.phase.1 != Some(sender) {
            Err(Code::NotHost.into())
        } else if self.has_started() {
            Err(Code::AlreadyStarted.into())
        } else if players.clone().count() < needed as usize {
            Err(Reason::new(Code::NotReady, format!("the game needs {needed} players")))
        } else if let Some(slow) = players.clone().find(|m| !m.ready && m.id != sender) {
            Err(Reason::new(Code::NotReady, format!("{} is not ready", slow.name)))
        } else {
            self.log.push(Entry::Start);
            Ok(())
        }
    }

    fn kick(&mut self, sender: PlayerId, target: PlayerId) -> Result<(), Reason> {
        if self.blueprint.schema().zones.is_some() {
            return Err(Reason::new(Code::NotHost, "in a world of zones, only the game can kick"));
        } else if self.phase.1 != Some(sender) {
            return Err(Code::NotHost.into());
        }
        let index = self.index_of(target).ok_or(Code::Gone)?;
        self.sessions[index]
            .dismiss(Reason::new(Code::Kicked, "the host removed you from the room"));
        Ok(())
    }

    /// Tells clients of a start, a return to the lobby or a new host.
    pub(super) fn update_phase(&mut self) {
        let facts = &self.sim.stage.facts;
        let (started, host) = (facts.started, facts.host());
        let before = std::mem::replace(&mut self.phase, (started, host));
        if before != self.phase {
            append(&mut self.news, &Down::Phase { started, host });
        }
        if before.0 && !started {
            for index in 0..self.sessions.len() {
                if std::mem::take(&mut self.sessions[index].member.ready) {
                    self.announce(index);
                }
            }
        }
    }
}
