//! Handles what the server sends, and what becomes of the link.

use std::time::Duration;

use super::decoder::Decoder;
use super::local::{Local, Peer};
use super::outgoing::Requests;
use super::scene::Context;
use super::{Client, Notice, RequestId, Seat, Status};
use crate::data::{ByteSource, Precision, Value};
use crate::limits::{
    HOSTLESS_LIMIT, JOIN_TIMEOUT, MAX_LINE_BYTES, MAX_SEATS, MAX_UPDATE_EFFORT,
    MAX_WAITING_EVENT_BYTES, MAX_WAITING_NOTICES, PING_INTERVAL, SERVER_SILENCE_LIMIT,
};
use crate::protocol::{Down, Frame, Up, Welcome, append, messages};
use crate::schema::Schema;
use crate::{Blueprint, Code, PlayerId, Reason};

impl Client {
    /// Reads what has arrived and keeps the seat, without drawing or making inputs. Events wait for
    /// the next `update`.
    #[doc(hidden)]
    pub fn keep_alive(&mut self, now: Duration) {
        self.read_link(now);
        self.write_link(now);
    }

    pub(super) fn read_link(&mut self, now: Duration) {
        (self.now, self.effort) = (now, 0);
        // What the room said before the relay sent this client away comes first.
        let relayed = self.read_relay(now);
        self.read_packets(now);
        if let Err(reason) = relayed {
            self.close(reason);
        } else if self.connection.poll(now) {
            self.lose_link();
        }
    }

    pub(super) fn read_packets(&mut self, now: Duration) {
        while let Some((arrival, packet)) = self.connection.next_arrival(now) {
            let Some(packet) = packet else { return self.lose_link() };
            if self.take_up_relay(&packet) {
                return self.read_link(now);
            }
            self.meter.stats.bytes += packet.len() as u64;
            let handled = messages(&packet).try_for_each(|message| self.handle(message?, arrival));
            if let Err(reason) = handled {
                return self.close(reason);
            }
        }
    }

    pub(super) fn write_link(&mut self, now: Duration) {
        let connection = &mut self.connection;
        if let Some(seat) = self.seat.as_mut().filter(|_| connection.is_live()) {
            seat.requests.write_unsent(connection, now);
            if std::mem::replace(&mut seat.acknowledged, seat.received) != seat.received {
                append(&mut connection.outgoing, &Up::Received(seat.received));
            }
            if connection.pinged_at.is_none_or(|last| now >= last + PING_INTERVAL) {
                connection.pinged_at = Some(now);
                append(&mut connection.outgoing, &Up::Ping(now.as_millis() as u32));
            }
        }
        connection.flush(now);
        self.write_relay(now);
    }

    fn lose_link(&mut self) {
        // A first join is not retried: the player is at hand, and should hear of it at once. But a node may have named one that
        // had only just died.
        let Some(seat) = &self.seat else {
            if self.connection.is_referred() && self.connection.retry(self.now) < JOIN_TIMEOUT {
                return;
            }
            let hears_relay = self.uplink().is_some_and(|uplink| uplink.connection.is_live());
            return self.close(if hears_relay {
                Reason::new(Code::HostLeft, "the room's host does not answer")
            } else {
                Code::Unreachable.into()
            });
        };
        // A seat's hold does not run down while its room has no host.
        let hostless = if self.tunnel.is_some() { HOSTLESS_LIMIT } else { Duration::ZERO };
        if self.connection.retry(self.now)
            > seat.schema.seat_hold().max(hostless) + SERVER_SILENCE_LIMIT
        {
            self.close(Code::LinkLost.into());
        } else {
            self.begin_reconnecting();
        }
    }

    pub(super) fn begin_reconnecting(&mut self) {
        if self.status == Status::Joined {
            self.status = Status::Reconnecting;
            self.notices.push(Notice::Reconnecting);
        }
    }

    pub(super) fn close(&mut self, reason: Reason) {
        if matches!(self.status, Status::Closed(_)) {
            return;
        }
        self.connection.end();
        if let Some(tunnel) = &mut self.tunnel {
            tunnel.leave(&mut self.connection, reason.code(), self.now);
        }
        self.wind_up(&reason);
        self.status = Status::Closed(reason.clone());
        self.notices.push(Notice::Closed(reason));
    }

    /// Shows all that the room has sent, and fails the requests that it will never answer.
    pub(super) fn wind_up(&mut self, reason: &Reason) {
        self.show_the_rest();
        let failed = |request| Notice::Answered { request, result: Err(reason.clone()) };
        self.notices
            .extend(self.seat.iter_mut().flat_map(|seat| seat.requests.abandon()).map(failed));
    }

    fn handle(&mut self, message: Down, arrival: Duration) -> Result<(), Reason> {
        let seat = match (&mut self.seat, &message) {
            (_, Down::Goodbye(reason)) => return Err(reason.clone()),
            (_, Down::Welcome(welcome)) if !self.connection.is_live() => {
                return self.welcome(welcome);
            }
            (Some(seat), _) if self.connection.is_live() => seat,
            _ => return Err(Code::Malformed.into()),
        };
        seat.received = seat.received.wrapping_add(message.is_reliable().into());
        let is_frame = matches!(message, Down::Frame(_) | Down::Private(_) | Down::Far(_));
        match message {
            Down::Goodbye(_) | Down::Welcome(_) => return Err(Code::Malformed.into()),
            Down::Sealed { .. } | Down::Checkpoint { .. } | Down::Beat { .. } => {
                let Some(Local::Peer(peer)) = &mut self.local else {
                    return Err(Code::Malformed.into());
                };
                let watches = self.lobby.member(seat.player).is_none_or(|member| member.spectator);
                peer.receive(message, watches, arrival)?;
            }
            Down::Frame(_) | Down::Moved(_) if self.local.is_some() => {
                return Err(Code::Malformed.into());
            }
            Down::Fresh(tick) => seat.decoder = Decoder::new(Some(tick)),
            Down::Partial => seat.decoder.partial = true,
            Down::Private(frame) => seat.decoder.take_private(frame, &seat.layouts)?,
            Down::Far(frame) => seat.decoder.take_far(frame, &seat.layouts)?,
            Down::Moved(player) => self.enter_zone(player),
            Down::Frame(frame) => {
                seat.take_frame(&frame, arrival)?;
                self.meter.stats.frames += 1;
            }
            Down::Event { tick, event } => {
                let (bytes, event) = seat.read_event(event)?;
                seat.waiting.push(tick, Notice::Event(event), bytes);
            }
            Down::Reply { tick, request, result } if seat.requests.answered(request) => {
                let (bytes, result) = match result {
                    Ok(None) => (0, Ok(None)),
                    Ok(Some(event)) => {
                        seat.read_event(event).map(|(bytes, it)| (bytes, Ok(Some(it))))?
                    }
                    Err(reason) => (reason.message().len(), Err(reason)),
                };
                seat.waiting.push(
                    tick,
                    Notice::Answered { request: RequestId(request), result },
                    bytes,
                );
            }
            Down::Reply { .. } => {}
            Down::Chat { from, name, text } => {
                check_lines([name, text])?;
                self.notices.push(Notice::Chat { from, name: name.into(), text: text.into() });
            }
            Down::Reloaded(revision) => self.notices.push(Notice::Reloaded { revision }),
            Down::Pong(stamp) => {
                let sample = (arrival.as_millis() as u32).wrapping_sub(stamp);
                self.meter.observe_round_trip(Duration::from_millis(sample.into()));
            }
            news => self.update_lobby(news)?,
        }
        if let Some(seat) = self.seat.as_ref().filter(|_| is_frame) {
            self.effort += seat.decoder.effort();
        }
        if self.is_overwhelmed() { Err(Code::TooSlow.into()) } else { Ok(()) }
    }

    fn is_overwhelmed(&self) -> bool {
        self.seat.as_ref().is_some_and(|Seat { waiting, .. }| {
            waiting.len() + self.notices.len() > MAX_WAITING_NOTICES
                || waiting.bytes() > MAX_WAITING_EVENT_BYTES
                || self.effort > MAX_UPDATE_EFFORT
        })
    }

    /// Shows the last of one zone, and empties the scene for the next.
    fn enter_zone(&mut self, player: PlayerId) {
        self.show_the_rest();
        let Some(seat) = &mut self.seat else { return };
        seat.empty_scene(&mut self.notices);
        seat.restart(player);
        seat.is_arriving = true;
        seat.requests.void_local();
        seat.inputs.void_local();
    }

    fn update_lobby(&mut self, news: Down) -> Result<(), Code> {
        match news {
            Down::Lobby(lobby) => self.lobby = lobby,
            Down::Member(member) => {
                check_lines([&*member.name])?;
                self.lobby.put(member);
            }
            Down::MemberLeft(id) => self.lobby.members.retain(|member| member.id != id),
            Down::Phase { started, host } => {
                (self.lobby.started, self.lobby.host) = (started, host)
            }
            _ => return Err(Code::Malformed),
        }
        if self.notices.last() != Some(&Notice::LobbyChanged) {
            self.notices.push(Notice::LobbyChanged);
        }
        if self.lobby.members.len() > 2 * MAX_SEATS as usize { Err(Code::TooLarge) } else { Ok(()) }
    }

    fn welcome(&mut self, welcome: &Welcome) -> Result<(), Reason> {
        if welcome.next_input.max(welcome.next_request) > u64::MAX / 2 {
            return Err(Code::Malformed.into());
        }
        match &self.seat {
            None => self.take_seat(welcome)?,
            Some(_) if self.tunnel.is_some() => {}
            Some(_) => self.notice_restart(welcome)?,
        }
        self.finish_migrating(welcome.player);
        let seat = self.seat.as_mut().expect("the seat was just taken");
        if let Some(Local::Peer(peer)) = &mut self.local {
            peer.welcomed(&mut self.connection.outgoing);
            seat.prediction.resend_moves();
        }
        self.connection.welcomed();
        (seat.received, seat.acknowledged) = (welcome.next_reliable, welcome.next_reliable);
        seat.decoder = Decoder::new(None);
        seat.playback.forget_timing();
        seat.requests.resend_from(welcome.next_request);
        // Another client may have had the seat meanwhile.
        seat.inputs.next = seat.inputs.next.max(welcome.next_input);
        for sent in seat.inputs.pending.iter().filter(|sent| sent.number >= welcome.next_input) {
            self.connection.outgoing.extend_from_slice(&sent.message);
            self.connection.flush(self.now);
        }
        if self.status == Status::Reconnecting {
            self.status = Status::Joined;
            self.notices.push(Notice::Reconnected);
        }
        Ok(())
    }

    /// The server may have restarted since the last welcome: with other rules, or from a checkpoint that is behind this client.
    fn notice_restart(&mut self, welcome: &Welcome) -> Result<(), Reason> {
        let (Some(seat), schema) = (&mut self.seat, schema_of(welcome)?) else { return Ok(()) };
        if schema.fingerprint() != seat.schema.fingerprint()
            || schema.runs_on_peers() != seat.schema.runs_on_peers()
        {
            let message = "the room goes on under other rules; return to it with its ticket";
            return Err(Reason::new(Code::SchemaMismatch, message));
        }
        seat.schema.settings = schema.settings;
        if welcome.next_reliable != seat.received {
            let message =
                "the server restarted before it answered, and may or may not have done this";
            self.go_back(&Reason::new(Code::HostChanged, message), welcome.next_request);
        }
        Ok(())
    }

    /// Forgets what it has asked of a room that has gone back to a checkpoint.
    pub(super) fn go_back(&mut self, reason: &Reason, next_request: u64) {
        self.wind_up(reason);
        if let Some(seat) = &mut self.seat {
            (seat.requests, seat.received, seat.is_migrating) =
                (Requests::new(next_request), 0, true);
        }
    }

    fn take_seat(&mut self, welcome: &Welcome) -> Result<(), Reason> {
        let schema = schema_of(welcome)?;
        let rules = self.rules.iter().find(|rules| rules.schema().name == schema.name);
        // Not by fingerprint, since a host could forge another schema with the same.
        let differs =
            |rules: &Blueprint| rules.schema().for_clients().differs_from(&schema.for_clients());
        if rules.and_then(differs).is_some() {
            return Err(Code::SchemaMismatch.into());
        }
        if let Some(netcode) = schema.settings.netcode {
            if rules.is_some_and(Blueprint::is_thread_bound) {
                return Err(Reason::new(Code::Unsuitable, "a room of peers needs rules in Rust"));
            }
            let peer = Peer::new(rules.ok_or(Code::NeedsRules)?, netcode, welcome.player);
            self.local = Some(Local::Peer(peer.into()));
        }
        let stand_in = self.stand_in.as_ref().and_then(|rules| rules.over(schema.clone()).ok());
        let seat = self.seat.insert(Seat::new(
            welcome.player,
            schema,
            stand_in.as_ref().or(rules).filter(|_| self.local.is_none()),
        ));
        (seat.ticket, seat.requests) = (Some(welcome.ticket), Requests::new(welcome.next_request));
        Ok(())
    }
}

fn check_lines<const N: usize>(lines: [&str; N]) -> Result<(), Code> {
    if lines.iter().all(|line| line.len() <= MAX_LINE_BYTES) { Ok(()) } else { Err(Code::TooLarge) }
}

fn schema_of(welcome: &Welcome) -> Result<Schema, Reason> {
    Schema::from_json(welcome.schema)
        .map_err(|error| Reason::new(Code::Malformed, error.to_string()))
}

impl Seat {
    pub(super) fn empty_scene(&mut self, notices: &mut Vec<Notice>) {
        let context = Context { schema: &self.schema, layouts: &self.layouts, player: self.player };
        self.scene.begin_pass();
        self.scene.end_pass(context, notices);
    }

    /// Prepares for frames whose ticks do not follow from the last.
    pub(super) fn restart(&mut self, player: PlayerId) {
        (self.player, self.decoder, self.playback) =
            (player, Decoder::new(None), Default::default());
        self.prediction.restart(player);
    }

    fn take_frame(&mut self, frame: &Frame, arrival: Duration) -> Result<(), Code> {
        let mut snapshot = self.playback.spare();
        self.decoder.decode(frame, &self.layouts, &mut snapshot)?;
        self.playback.push(snapshot, arrival, &self.schema);
        self.inputs.forget_before(frame.next_input.near(self.inputs.next));
        self.clock.observe(frame.buffered);
        self.prediction.is_stale = true;
        Ok(())
    }

    /// Gives its weight too. That is known before any memory goes on it.
    fn read_event(&self, bytes: &[u8]) -> Result<(usize, Value), Code> {
        let room = MAX_WAITING_EVENT_BYTES.saturating_sub(self.waiting.bytes());
        let weight = self.schema.event.weigh(bytes, room);
        if weight > room {
            return Err(Code::TooSlow);
        }
        let mut source = ByteSource::new(bytes, Precision::Wire);
        let event = Value::read(&self.schema.event, &mut source);
        source.finish().map(|()| (weight, event))
    }
}
