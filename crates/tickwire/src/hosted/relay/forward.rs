//! Reads what a link has sent, within its limits, and passes it on within the session.

use std::time::Duration;

use super::{LinkId, Member, Port, Relay};
use crate::Code;
use crate::hosted::{FromRelay, HOST, LineId, MemberId, ToRelay};
use crate::limits::{
    BYTE_BURST, BYTES_PER_SECOND, MAX_DATAGRAM_BYTES, MAX_DESCRIPTION_BYTES, MAX_HOSTED_MEMBERS,
    MAX_MESH_PLAYERS, RELAY_CHANGES, RELAY_LINE_BYTES, RELAY_PACKET_OVERHEAD_BYTES,
    RELAY_ROOM_BYTES,
};
use crate::protocol::messages;

impl<P: Port> Relay<P> {
    /// Takes a packet. One from a link that has been replaced is ignored.
    pub fn receive(&mut self, link: LinkId, packet: &[u8], now: Duration) {
        let member = self.members.iter().find(|(_, member)| member.end.link() == Some(link));
        if let Some(number) = member.map(|(number, _)| *number) {
            if let Err(code) = self.read_member(number, packet, now) {
                self.dismiss(number, code);
                self.publish(now);
            }
        } else if self.term.as_ref().is_some_and(|term| term.end.link() == Some(link))
            && let Err(code) = self.read_room(packet, now)
        {
            self.depose(code, now);
        }
        self.flush(now);
    }

    fn read_member(&mut self, number: MemberId, packet: &[u8], now: Duration) -> Result<(), Code> {
        // The room keeps a player to half of this. The rest allows for datagrams that are sent again.
        let rate = (2.0 * BYTES_PER_SECOND, 2.0 * BYTE_BURST);
        self.member(number)?.end.hear(packet, rate, now)?;
        messages(packet).try_for_each(|message| {
            self.member(number)?.end.charge(0, rate, now)?;
            self.obey_member(number, message?, now)
        })
    }

    fn obey_member(
        &mut self,
        number: MemberId,
        message: ToRelay,
        now: Duration,
    ) -> Result<(), Code> {
        let member = self.members.get_mut(&number).ok_or(Code::Gone)?;
        let term = self.term.as_mut().ok_or(Code::RoomClosed)?;
        let room = &mut term.end;
        match message {
            ToRelay::Data { line, datagram } => {
                check_size(datagram, MAX_DATAGRAM_BYTES)?;
                if line == member.line {
                    room.offer(&FromRelay::Data { line, datagram });
                }
            }
            ToRelay::Ping(stamp) => member.end.offer(&FromRelay::Pong(Some(stamp))),
            ToRelay::Signal { to, attempt, description } => {
                check_size(description.as_bytes(), MAX_DESCRIPTION_BYTES)?;
                let signal = FromRelay::Signal { from: member.line, attempt, description };
                let may = member.end.changes.admit(1, RELAY_CHANGES, now);
                if may && to == HOST && member.route.is_direct {
                    room.offer(&signal);
                } else if may
                    && member.route.mesh.iter().any(|(line, _)| *line == to)
                    && let Some(other) = self.on_line(to)
                {
                    other.end.offer(&signal);
                }
            }
            ToRelay::Renew(line) if line != member.line => {}
            ToRelay::Renew(_) if !member.end.changes.admit(1, RELAY_CHANGES, now) => {
                return Err(Code::Flooding);
            }
            ToRelay::Renew(_) => {
                self.member(number)?.line = LineId(self.number());
                self.publish(now);
            }
            ToRelay::Leave => return Err(Code::Left),
            ToRelay::Decline(epoch) if (epoch, number) == (term.epoch, term.member) => {
                member.terms_left = 0;
                self.depose(Code::Left, now);
            }
            ToRelay::Decline(_) => {}
            _ => return Err(Code::Malformed),
        }
        Ok(())
    }

    fn read_room(&mut self, packet: &[u8], now: Duration) -> Result<(), Code> {
        self.term()?.end.hear(packet, RELAY_ROOM_BYTES, now)?;
        messages(packet).try_for_each(|message| {
            self.term()?.end.charge(0, RELAY_ROOM_BYTES, now)?;
            self.obey_room(message?, now)
        })
    }

    fn obey_room(&mut self, message: ToRelay, now: Duration) -> Result<(), Code> {
        match message {
            ToRelay::Data { line, datagram } => {
                check_size(datagram, MAX_DATAGRAM_BYTES)?;
                if let Some(member) = self.on_line(line) {
                    member.pass(&FromRelay::Data { line, datagram }, datagram, now);
                }
            }
            ToRelay::Signal { to, attempt, description } => {
                check_size(description.as_bytes(), MAX_DESCRIPTION_BYTES)?;
                let signal = FromRelay::Signal { from: HOST, attempt, description };
                if let Some(member) = self.on_line(to).filter(|member| member.route.is_direct) {
                    member.pass(&signal, description.as_bytes(), now);
                }
            }
            ToRelay::Ping(stamp) => self.term()?.end.send(&FromRelay::Pong(Some(stamp))),
            ToRelay::Report(report) => {
                check_size(&report.dismissed, MAX_HOSTED_MEMBERS)?;
                check_size(&report.mesh, MAX_MESH_PLAYERS)?;
                report.dismissed.iter().for_each(|&number| self.dismiss(number, Code::SeatExpired));
                self.term()?.is_running = true;
                // To tell every member is much work, so it waits for the next poll however many of these come.
                (self.report, self.has_news) = (Some(report), true);
            }
            ToRelay::Store { start, piece } => self.term()?.store(start, piece)?,
            ToRelay::Seal(heirs) => {
                check_size(&heirs, MAX_HOSTED_MEMBERS)?;
                self.handover = Some((std::mem::take(&mut self.term()?.pieces), heirs));
            }
            ToRelay::Resign => return Err(Code::Left),
            ToRelay::Renew(_) | ToRelay::Leave | ToRelay::Decline(_) => {
                return Err(Code::Malformed);
            }
        }
        Ok(())
    }

    fn dismiss(&mut self, number: MemberId, cause: Code) {
        if let Some(mut member) = self.members.remove(&number) {
            member.end.send_away(cause);
        }
    }

    fn member(&mut self, number: MemberId) -> Result<&mut Member<P>, Code> {
        self.members.get_mut(&number).ok_or(Code::Gone)
    }

    fn on_line(&mut self, line: LineId) -> Option<&mut Member<P>> {
        self.members.values_mut().find(|member| member.line == line)
    }
}

impl<P: Port> Member<P> {
    /// Past the line's rate this is lost, as on a slow network, and the room finds the guest congested.
    fn pass(&mut self, message: &FromRelay, content: &[u8], now: Duration) {
        if self.bytes_down.admit(content.len() + RELAY_PACKET_OVERHEAD_BYTES, RELAY_LINE_BYTES, now)
        {
            self.end.offer(message);
        }
    }
}

fn check_size<T>(items: &[T], limit: usize) -> Result<(), Code> {
    if items.len() > limit { Err(Code::TooLarge) } else { Ok(()) }
}
