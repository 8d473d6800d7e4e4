//! Who hosts, and who comes next.
//!
//! A room ticks only under a lease, which runs from the sending of a ping that the relay has answered. The
//! relay waits longer than that after the last thing that it heard. So two rooms never tick at once.

use std::time::Duration;

use super::{End, LinkId, Port, Relay};
use crate::hosted::{FromRelay, LineId, MemberId};
use crate::limits::{
    HANDOVER_PIECE_BYTES, HOST_SILENCE_LIMIT, HOST_START_LIMIT, HOSTLESS_LIMIT, MAX_HANDOVER_BYTES,
    MAX_SHORT_TERMS, PING_INTERVAL, SHORT_TERM, TAKEOVER_LIMIT,
};
use crate::{Code, Reason};

/// One member's time as host.
pub(super) struct Term<P> {
    pub epoch: u16,
    pub member: MemberId,
    appointed_at: Duration,
    /// Of its room.
    pub end: End<P>,
    /// Whether that has had a link, has sent a report, and has resigned.
    pub has_begun: bool,
    pub is_running: bool,
    is_over: bool,
    /// Whether its member has restarted, so that a room that falls silent will not be back.
    pub is_abandoned: bool,
    /// The handover that is arriving.
    pub pieces: Vec<u8>,
}

impl<P: Port> Term<P> {
    /// A room that has yet to run is sent the handover in small packets, each of which shows that its link is alive.
    pub fn attach(&mut self, link: LinkId, port: P, handover: Option<&[u8]>, now: Duration) {
        self.end.attach(link, port, now);
        self.has_begun = true;
        let handover = handover.filter(|_| !self.is_running).unwrap_or_default();
        let count = handover.len().div_ceil(HANDOVER_PIECE_BYTES);
        for (number, piece) in (1..).zip(handover.chunks(HANDOVER_PIECE_BYTES)) {
            let (is_first, is_last) = (number == 1, number == count);
            self.end.send(&FromRelay::Handover { is_first, is_last, piece });
            self.end.flush(now);
        }
    }

    /// Whether its room keeps its link alive, but still does not run.
    pub fn is_too_slow(&self, now: Duration) -> bool {
        !self.is_running && self.end.link().is_some() && now >= self.appointed_at + TAKEOVER_LIMIT
    }

    pub fn store(&mut self, start: u32, piece: &[u8]) -> Result<(), Code> {
        if start == 0 {
            self.pieces.clear();
        }
        if start as usize != self.pieces.len() {
            return Err(Code::Malformed);
        } else if self.pieces.len() + piece.len() > MAX_HANDOVER_BYTES {
            return Err(Code::TooLarge);
        }
        self.pieces.extend_from_slice(piece);
        self.end.send(&FromRelay::Stored(self.pieces.len() as u32));
        Ok(())
    }
}

impl<P: Port> Relay<P> {
    pub(super) fn term(&mut self) -> Result<&mut Term<P>, Code> {
        self.term.as_mut().ok_or(Code::RoomClosed)
    }

    pub(super) fn appoint(&mut self, member: MemberId, now: Duration) {
        let epoch = self.term.take().map_or(0, |mut old| {
            old.end.send_away(Code::Replaced);
            old.epoch
        });
        let (end, pieces) = (self.new_end(now), Vec::new());
        self.term = Some(Term {
            epoch: epoch + 1,
            member,
            appointed_at: now,
            end,
            has_begun: false,
            is_running: false,
            is_over: false,
            is_abandoned: false,
            pieces,
        });
        if let Some(report) = &mut self.report {
            report.mesh.clear();
        }
        for (&number, each) in &mut self.members {
            self.last_number += 1;
            each.line = LineId(self.last_number);
            each.terms_left = each.terms_left.saturating_sub((number == member).into());
        }
    }

    /// A member whose room keeps hanging is not asked for ever, but one whose room has lasted starts afresh.
    pub(super) fn credit_long_term(&mut self) {
        if let Some(term) = &self.term
            && term.end.link().is_some()
            && term.end.heard_at >= term.appointed_at + SHORT_TERM
            && let Some(member) = self.members.get_mut(&term.member)
        {
            member.terms_left = MAX_SHORT_TERMS;
        }
    }

    /// Ends the term of a room that has resigned, with `Left`, or has failed. Only a member whose room ran, and
    /// resigned, may be asked again.
    pub(super) fn depose(&mut self, cause: Code, now: Duration) {
        let ticket = self.new_end(now).greeting.ticket;
        let Some(term) = &mut self.term else { return };
        term.end.send_away(cause);
        (term.end.greeting.ticket, term.is_over) = (ticket, cause == Code::Left);
        if !(term.is_over && term.is_running)
            && let Some(member) = self.members.get_mut(&term.member)
        {
            member.terms_left = 0;
        }
        if self.watch_host(now) {
            self.publish(now);
        }
    }

    /// Names a successor or closes, if the time has come. Returns whether there is a new host.
    pub(super) fn watch_host(&mut self, now: Duration) -> bool {
        self.is_hostless = false;
        let Some(term) = &self.term else { return false };
        let silence = now.saturating_sub(term.end.heard_at);
        if !term.is_over
            && silence < if term.has_begun { HOST_SILENCE_LIMIT } else { HOST_START_LIMIT }
        {
            return false;
        }
        let mut heirs = self.handover.as_ref().map_or(Vec::new(), |(_, heirs)| heirs.clone());
        heirs.retain(|number| {
            self.members.get(number).is_some_and(|it| it.has_rules && it.terms_left > 0)
        });
        // The host's own player comes last. It is the one after a reload, if nobody else can be. One who keeps
        // to the relay would put everyone on it.
        heirs.sort_by_key(|number| (*number == term.member, self.members[number].who.relay_only));
        let is_present = |number: &&MemberId| {
            let end = &self.members[number].end;
            end.link().is_some() && now < end.heard_at + 2 * PING_INTERVAL
        };
        let may_return =
            !term.is_over && !term.is_abandoned && self.members.contains_key(&term.member);
        if self.report.as_ref().is_some_and(|report| report.is_closed) {
            self.close(&Code::RoomClosed.into());
        } else if let Some(&heir) = heirs.iter().find(is_present).filter(|_| term.epoch < u16::MAX)
        {
            self.appoint(heir, now);
            return true;
        } else if silence >= HOSTLESS_LIMIT || heirs.is_empty() && !may_return {
            self.close(&Reason::from(Code::HostLeft));
        } else {
            self.is_hostless = true;
        }
        false
    }
}
