//! Reads what one client has sent, within its limits.

use super::{Host, Link};
use crate::limits::{
    BYTE_BURST, BYTES_PER_SECOND, MAX_CLIENT_PACKET_BYTES, MAX_INPUT_BYTES, MAX_MOVE_BYTES,
    MESSAGE_BURST, MESSAGES_PER_SECOND, PACKET_OVERHEAD_BYTES, VIEW_SLACK,
};
use crate::protocol::{Low16, Up, ViewTime, messages};
use crate::sim::Move;
use crate::{Code, Reason};

impl<L: Link> Host<L> {
    pub(super) fn receive(&mut self, index: usize) {
        let mut packet = std::mem::take(&mut self.packet);
        let result = self.read_link(index, &mut packet);
        self.packet = packet;
        match result {
            Ok(()) => {}
            Err(reason) if reason.code() == Code::LinkLost => self.drop_link(index),
            Err(reason) => self.sessions[index].dismiss(reason),
        }
    }

    fn read_link(&mut self, index: usize, packet: &mut Vec<u8>) -> Result<(), Reason> {
        let (now, dt) = (self.sim.tick(), self.blueprint.schema().dt());
        loop {
            let session = &mut self.sessions[index];
            let Some(connection) = &mut session.connection else { return Ok(()) };
            let Some(bytes) = connection.link.receive()? else { return Ok(()) };
            let cost = (bytes.len() + PACKET_OVERHEAD_BYTES) as f32;
            if bytes.len() > MAX_CLIENT_PACKET_BYTES {
                return Err(Code::TooLarge.into());
            } else if !session.rates.bytes.admit(cost, now, BYTES_PER_SECOND * dt, BYTE_BURST) {
                return Err(Code::Flooding.into());
            }
            bytes.clone_into(packet);
            connection.heard_at = now;
            session.has_spoken = true;
            for message in messages(packet) {
                let rate = &mut self.sessions[index].rates.messages;
                if !rate.admit(1.0, now, MESSAGES_PER_SECOND * dt, MESSAGE_BURST) {
                    return Err(Code::Flooding.into());
                }
                self.handle(index, message?)?;
            }
        }
    }

    fn handle(&mut self, index: usize, message: Up) -> Result<(), Reason> {
        let session = &mut self.sessions[index];
        match message {
            Up::Input { number, input, moves } => self.queue_input(index, number, input, &moves)?,
            Up::Request(request) => self.request(index, request)?,
            Up::Received(count) => session.outbox.acknowledge(count)?,
            Up::Ping(stamp) => session.connection.iter_mut().for_each(|c| c.ping = Some(stamp)),
            Up::Leave => return Err(Code::Left.into()),
            // A screen's time never runs back, so a client cannot pick a moment for each shot.
            Up::View { tick, fraction } if session.has_settled() => {
                let now = self.sim.tick();
                let time = ViewTime::from_message(tick, fraction, now).min(ViewTime::at(now));
                session.latest_view = session.latest_view.max(time);
                let slack = self.blueprint.schema().ticks_in(VIEW_SLACK) + 1;
                session.view = Some(time.max(session.latest_view.earlier_by(slack)));
            }
            Up::View { .. } => {}
            Up::Differs(_) | Up::Report(_) if !self.blueprint.schema().runs_on_peers() => {
                return Err(Code::Malformed.into());
            }
            Up::Differs(tick) => self.repair(index, tick)?,
            Up::Report(report) => self.take_report(index, report)?,
        }
        Ok(())
    }

    fn queue_input(
        &mut self,
        index: usize,
        number: Low16,
        input: &[u8],
        moves: &[Move],
    ) -> Result<(), Code> {
        let (session, schema) = (&mut self.sessions[index], self.blueprint.schema());
        if session.member.spectator {
            return Err(Code::Spectating);
        }
        if input.len() > MAX_INPUT_BYTES
            || moves.iter().map(|moved| Move::weight_of(moved.fields)).sum::<usize>()
                > MAX_MOVE_BYTES
        {
            return Err(Code::TooLarge);
        }
        schema.input.verify(input)?;
        if schema.runs_on_peers() {
            return self.queue_turn(index, number, input, moves);
        }
        let number = number.near(session.inputs.next_received);
        if number > session.inputs.next_received {
            return Err(Code::Malformed);
        }
        let moves = if session.has_settled() { moves } else { &[] };
        session.inputs.push(schema, session.member.id, number, input, moves, session.view.take());
        Ok(())
    }
}
