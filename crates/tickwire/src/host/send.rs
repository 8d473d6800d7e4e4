//! Turns a tick's outcome into one packet for each client.

use std::sync::Arc;

use super::session::Session;
use super::{Host, Link};
use crate::limits::{CONGESTION_LIMIT, PEER_PACKET_BYTES};
use crate::protocol::{Down, Frame, Lobby, Low16, Welcome, append, encoded};
use crate::rules::{Effect, Recipients};
use crate::{Code, Reason, Tick};

impl<L: Link> Host<L> {
    pub(super) fn post_effects(&mut self, tick: Tick) {
        let mut effects = std::mem::take(&mut self.sim.stage.effects);
        let on_peers = self.blueprint.schema().runs_on_peers();
        for effect in effects.drain(..) {
            match effect {
                // Each peer's own room has them.
                Effect::Event { .. } if on_peers => {}
                Effect::Call(call) if on_peers => self.refuse_call(&call.service),
                Effect::Event { to, data } => {
                    self.post(&to, encoded(&Down::Event { tick, event: &data }).into());
                }
                Effect::Reply { player, request, result } => {
                    let result = result.as_ref().map(Option::as_deref).map_err(Reason::clone);
                    if let Some(index) = self.index_of(player) {
                        let reply = encoded(&Down::Reply { tick, request, result });
                        self.sessions[index].outbox.push(reply.into());
                    }
                }
                Effect::Kick { player, message } => {
                    if let Some(index) = self.index_of(player) {
                        self.sessions[index].dismiss(Reason::new(Code::Kicked, message));
                    }
                }
                Effect::EventClamped => self.replicator.warnings.of_event(),
                Effect::Call(call) => self.post_call(*call),
                Effect::Mail { to, log } => self.mail_entries(to, log),
                Effect::Departure { player, to, traveller } => self.see_off(player, to, traveller),
            }
        }
        self.sim.stage.effects = effects;
    }

    /// Queues a reliable message.
    pub(super) fn post(&mut self, to: &Recipients, message: Arc<[u8]>) {
        let sees = match *to {
            Recipients::Witnesses(entity, _) => {
                Some(self.replicator.witness_test(entity, &self.sim))
            }
            _ => None,
        };
        let awake = self.sessions.iter_mut().filter(|session| !session.is_dormant);
        for Session { member, connection, outbox, viewpoint, .. } in awake {
            let is_addressed = match to {
                Recipients::Everyone => true,
                Recipients::These(players) => players.contains(&member.id),
                Recipients::Witnesses(_, owner) => {
                    let link = connection.as_ref().zip(sees.as_ref());
                    *owner == Some(member.id)
                        || link.is_some_and(|(c, sees)| sees(&c.feed, member, *viewpoint))
                }
            };
            if is_addressed {
                outbox.push(message.clone());
            }
        }
    }

    pub(super) fn send(&mut self) {
        let schema = self.blueprint.schema();
        if !schema.runs_on_peers() {
            if !schema.has_frame_on(self.sim.tick()) {
                return;
            }
            self.replicator.encode(&self.sim);
        }
        for index in 0..self.sessions.len() {
            if self.can_take_packet(index) {
                self.send_packet(index);
            }
        }
        self.news.clear();
    }

    /// A client that has fallen behind is skipped, and enters afresh when its link has drained. So
    /// nothing piles up for it but reliable messages, and those have a limit.
    fn can_take_packet(&mut self, index: usize) -> bool {
        let (session, now) = (&mut self.sessions[index], self.sim.tick());
        if session.outbox.is_overfull() {
            session.dismiss(Code::TooSlow);
            return false;
        }
        let Some(connection) = &mut session.connection else { return false };
        if !connection.link.is_congested() {
            let on_peers = self.blueprint.schema().runs_on_peers();
            connection.behind_since.take_if(|_| on_peers || connection.feed.is_caught_up());
            return true;
        }
        connection.feed.restart();
        connection.knows_lobby = false;
        let since = *connection.behind_since.get_or_insert(now);
        if now - since > self.blueprint.schema().ticks_in(CONGESTION_LIMIT) {
            session.dismiss(Code::TooSlow);
        }
        false
    }

    fn send_packet(&mut self, index: usize) {
        let knows_lobby = self.sessions[index].connection.as_ref().is_some_and(|c| c.knows_lobby);
        let lobby = (!knows_lobby).then(|| self.lobby());
        let (session, packet, tick) =
            (&mut self.sessions[index], &mut self.packet, self.sim.tick());
        let Some(connection) = &mut session.connection else { return };
        packet.clear();
        packet.append(&mut connection.held);
        if !std::mem::replace(&mut connection.welcomed, true) {
            let welcome = Welcome {
                player: session.member.id,
                ticket: session.ticket,
                schema: self.blueprint.public_json(),
                next_reliable: session.outbox.first,
                next_request: session.next_request,
                next_input: session.inputs.next_received,
            };
            append(packet, &Down::Welcome(welcome));
        }
        match lobby {
            Some(lobby) => append(packet, &Down::Lobby(lobby)),
            None => packet.extend_from_slice(&self.news),
        }
        connection.knows_lobby = true;
        let on_peers = self.blueprint.schema().runs_on_peers();
        session.outbox.write_unsent(packet, if on_peers { PEER_PACKET_BYTES } else { usize::MAX });
        if let Some(stamp) = connection.ping.take() {
            append(packet, &Down::Pong(stamp));
        }
        if on_peers {
            append(packet, &Down::Beat { due: self.referee.due, heard: session.turns.heard });
            return connection.link.send(packet);
        }
        let (feed, inputs) = (&mut connection.feed, &session.inputs);
        let seat = (&session.member, &mut session.viewpoint);
        let frame = Frame {
            entities: self.replicator.frame_for(feed, seat, &self.sim, packet),
            tick: tick.0 as u8,
            next_input: Low16::of(inputs.next_applied),
            buffered: inputs.buffered(),
        };
        append(packet, &Down::Frame(frame));
        if self.blueprint.schema().sends_on(tick) {
            connection.link.send(packet);
        } else {
            connection.held.extend_from_slice(packet);
        }
    }

    /// Sends what would wait for a later tick, since there will be none.
    pub(crate) fn send_the_rest(&mut self) {
        for Session { connection, outbox, .. } in &mut self.sessions {
            let Some(connection) = connection.as_mut().filter(|it| it.welcomed) else { continue };
            let mut packet = std::mem::take(&mut connection.held);
            outbox.write_unsent(&mut packet, usize::MAX);
            if !packet.is_empty() {
                connection.link.send(&packet);
            }
        }
    }

    /// Ends a seat. Its client is owed the events up to now, such as the final score.
    pub(super) fn send_away(&mut self, mut session: Session<L>, reason: Reason) {
        self.calls.leaving.extend(session.tenancy);
        let Some(mut connection) = session.connection else { return };
        self.packet.clone_from(&connection.held);
        if connection.welcomed && reason.code() != Code::TooSlow {
            session.outbox.write_unsent(&mut self.packet, usize::MAX);
        }
        append(&mut self.packet, &Down::Goodbye(reason));
        connection.link.send(&self.packet);
        self.ended_links.push(connection.link);
    }

    fn lobby(&self) -> Lobby {
        Lobby {
            code: self.label.code.clone(),
            name: self.label.name.clone(),
            private: self.label.private,
            started: self.phase.0,
            host: self.phase.1,
            members: self.sessions.iter().map(|session| session.member.clone()).collect(),
            zone: Some(self.sim.stage.facts.zone.clone()).filter(|zone| !zone.is_empty()),
        }
    }
}
