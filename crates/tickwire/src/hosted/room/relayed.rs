//! What a room and its relay tell each other.

use std::time::Duration;

use super::guests::Stage;
use super::{Authority, HostedRoom, Phase};
use crate::hosted::messages::Report;
use crate::hosted::{FromRelay, ToRelay, Uplink};
use crate::limits::{GOODBYE_LIMIT, HOST_LEASE, MAX_HANDOVER_BYTES, MAX_MESH_PLAYERS};
use crate::protocol::messages;
use crate::{Code, Reason};

impl HostedRoom {
    pub(super) fn read_uplink(&mut self, now: Duration) -> Result<(), Reason> {
        while let Some(uplink) = &mut self.uplink
            && let Some((_, packet)) = uplink.next_packet(now)?
        {
            messages(&packet).try_for_each(|message| self.obey(message?, now))?;
        }
        Ok(())
    }

    fn obey(&mut self, message: FromRelay, now: Duration) -> Result<(), Reason> {
        match message {
            FromRelay::Goodbye(reason) => return Err(reason),
            FromRelay::Data { line, datagram } => self.receive_on(line, datagram, now),
            FromRelay::Pong(None) => {}
            FromRelay::Pong(Some(stamp)) => {
                let age =
                    Duration::from_millis((now.as_millis() as u32).wrapping_sub(stamp).into());
                self.lease_until = self.lease_until.max((now + HOST_LEASE).saturating_sub(age));
            }
            FromRelay::Signal { from, attempt, description } => {
                let stun = self.uplink.as_ref().and_then(Uplink::stun_port);
                self.paths.signal(from, attempt, description, stun, now);
            }
            FromRelay::Roster(roster) => self.follow_roster(roster, now),
            FromRelay::Handover { .. } if self.authority.is_some() => {}
            FromRelay::Handover { is_first, is_last, piece } => {
                if is_first {
                    self.download.clear();
                }
                self.download.extend_from_slice(piece);
                if self.download.len() > MAX_HANDOVER_BYTES {
                    return Err(Code::TooLarge.into());
                } else if is_last {
                    self.take_over(now);
                }
            }
            FromRelay::Stored(bytes) => {
                self.upload.stored = bytes as usize;
                if let Phase::Parting { give_up_at, .. } = &mut self.phase {
                    *give_up_at = now + GOODBYE_LIMIT;
                }
            }
            FromRelay::Route(_) => return Err(Code::Malformed.into()),
        }
        Ok(())
    }

    fn take_over(&mut self, now: Duration) {
        let handover = std::mem::take(&mut self.download);
        match Authority::inherit(&self.rules, &handover, self.commission.epoch) {
            Ok(authority) => self.authority = Some(authority),
            // Another member may be able to.
            Err(_) => self.resign(now),
        }
    }

    pub(super) fn write_uplink(&mut self, now: Duration) {
        let (is_running, is_done) = (self.is_running(now), self.has_said_all(now));
        let report = self.authority.as_ref().map(|authority| self.report(authority));
        let Some(uplink) = &mut self.uplink else { return };
        if let (Some(authority), Some(report)) = (&self.authority, report)
            && uplink.connection.is_live()
        {
            let last = self.reported.replace((uplink.links, report.clone()));
            if last.as_ref().is_some_and(|(link, _)| *link != uplink.links) {
                self.upload.restart();
            }
            if last != self.reported {
                uplink.send(&ToRelay::Report(report), now);
            }
            let heirs: Vec<_> = authority.players().map(|(member, ..)| member).collect();
            if is_running && authority.can_pass_on() && self.upload.is_due(&heirs, now) {
                self.upload.begin(&authority.handover(), now);
            }
            self.upload.send(uplink, now);
        }
        if is_done {
            uplink.send(&ToRelay::Resign, now);
        }
        uplink.flush(now);
    }

    fn report(&self, authority: &Authority) -> Report {
        let players: Vec<_> = authority.players().map(|(member, seat, _)| (member, seat)).collect();
        let is_meshed = authority.terms.netcode.is_some() && players.len() <= MAX_MESH_PLAYERS;
        let dismissed = self.guests.iter().filter(|(_, guest)| guest.stage == Stage::Dismissed);
        Report {
            vacancies: authority.vacancies(),
            dismissed: dismissed.map(|(number, _)| *number).collect(),
            mesh: if is_meshed { players } else { Vec::new() },
            is_closed: authority.host.is_closed(),
        }
    }
}
