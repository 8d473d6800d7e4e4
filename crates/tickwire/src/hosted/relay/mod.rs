//! The server's part in a hosted room: who is in its session, and who hosts it.

mod end;
mod forward;
mod succession;

use std::collections::BTreeMap;
use std::time::Duration;

pub use end::{LinkId, Port};

use self::end::{End, Meter};
use self::succession::Term;
use super::messages::{Report, Roster};
use super::{FromRelay, LineId, MemberId, Newcomer, Route, Vacancies};
use crate::host::Label;
use crate::limits::{MAX_HOSTED_MEMBERS, MAX_SHORT_TERMS, RELAY_CHANGES, SERVER_SILENCE_LIMIT};
use crate::protocol::{Hello, Relayed, Ticket, goodbye};
use crate::{Code, Reason};

/// One session. Its driver numbers nothing: each link gets a number when it is attached. Times count from any
/// fixed moment.
pub struct Relay<P> {
    label: Label,
    game: String,
    /// Of the first host's rules.
    fingerprint: Option<u64>,
    stun_port: Option<u16>,
    random: fn() -> u128,
    members: BTreeMap<MemberId, Member<P>>,
    /// From the first member's joining until the session closes.
    term: Option<Term<P>>,
    /// The last that was sealed, with the members that could take it up.
    handover: Option<(Vec<u8>, Vec<MemberId>)>,
    report: Option<Report>,
    /// Whether a report has come since everyone was last told how things stand.
    has_news: bool,
    /// Whether the host has gone, and nobody who could take over is there yet.
    is_hostless: bool,
    /// Members, lines, instances and links all draw on it, so that none is ever taken for an older one.
    last_number: u32,
    is_closed: bool,
}

struct Member<P> {
    who: Newcomer,
    end: End<P>,
    line: LineId,
    /// As it was last worked out. It says to whom the member may signal.
    route: Route,
    /// Whether its present client has the first host's rules.
    has_rules: bool,
    /// How many more times it may be named host.
    terms_left: u8,
    /// Whether it has said that it will not be back once its link ends.
    is_forfeit: bool,
    /// What the room sends it.
    bytes_down: Meter,
}

impl<P: Port> Relay<P> {
    /// A session whose first member will be its host. `random` gives unguessable bits.
    pub fn new(game: &str, label: Label, stun_port: Option<u16>, random: fn() -> u128) -> Self {
        Self {
            label,
            game: game.into(),
            fingerprint: None,
            stun_port,
            random,
            members: BTreeMap::new(),
            term: None,
            handover: None,
            report: None,
            has_news: false,
            is_hostless: false,
            last_number: 0,
            is_closed: false,
        }
    }

    /// Whether it is over, and everyone has been told.
    pub fn is_closed(&self) -> bool {
        self.is_closed
    }

    /// For a list of rooms, once its host has said.
    pub fn vacancies(&self) -> Option<Vacancies> {
        let report = self.report.as_ref().filter(|report| !report.is_closed && !self.is_closed)?;
        let has_host = self.term.as_ref().is_some_and(|term| term.end.link().is_some());
        let joinable =
            report.vacancies.joinable && has_host && self.members.len() < MAX_HOSTED_MEMBERS;
        Some(Vacancies { joinable, ..report.vacancies })
    }

    /// Takes the place of a code that has expired.
    pub fn set_code(&mut self, code: &str, now: Duration) {
        self.label.code = code.into();
        self.publish(now);
    }

    /// Adds a member and returns its link's number, or tells it why not.
    pub fn join(&mut self, port: P, hello: &Hello, who: Newcomer, now: Duration) -> Option<LinkId> {
        if self.is_closed {
            return refuse(port, Code::RoomClosed.into());
        } else if self.members.len() >= MAX_HOSTED_MEMBERS {
            return refuse(port, Code::RoomFull.into());
        } else if self.is_hostless {
            return refuse(port, Code::HostLeft.into());
        } else if self.term.is_none() {
            self.fingerprint = hello.fingerprint_of(&self.game);
        }
        let (number, link) = (MemberId(self.number()), LinkId(self.number()));
        let mut member = Member {
            who,
            end: self.new_end(now),
            line: LineId(self.number()),
            route: Route::default(),
            has_rules: self.has_rules(hello),
            terms_left: MAX_SHORT_TERMS,
            is_forfeit: false,
            bytes_down: Meter::default(),
        };
        member.end.attach(link, port, now);
        self.members.insert(number, member);
        if self.term.is_none() {
            self.appoint(number, now);
        }
        self.publish(now);
        Some(link)
    }

    /// Gives a member or the room a new link. With no `instance`, the ticket's holder has restarted. One
    /// that comes too often is dropped with no word, so that it tries again.
    pub fn resume(
        &mut self,
        port: P,
        hello: &Hello,
        ticket: Ticket,
        instance: Option<u64>,
        now: Duration,
    ) -> Option<LinkId> {
        let link = LinkId(self.number());
        if let Some(term) = self.term.as_mut().filter(|term| term.end.greeting.ticket == ticket) {
            if !term.end.changes.admit(1, RELAY_CHANGES, now) {
                return None;
            }
            term.attach(link, port, self.handover.as_ref().map(|(bytes, _)| &bytes[..]), now);
        } else {
            let (fresh, has_rules) = (self.number(), self.has_rules(hello));
            let Some((&number, member)) =
                self.members.iter_mut().find(|(_, it)| it.end.greeting.ticket == ticket)
            else {
                return refuse(port, Code::SeatExpired.into());
            };
            if instance.is_some_and(|instance| instance != u64::from(member.end.greeting.instance))
            {
                return refuse(port, Code::Replaced.into());
            } else if !member.end.changes.admit(1, RELAY_CHANGES, now) {
                return None;
            } else if instance.is_none() {
                if let Some(term) = self.term.as_mut().filter(|term| term.member == number) {
                    if !has_rules {
                        let message = "a room's host must resume with the rules that it ran";
                        return refuse(port, Reason::new(Code::NeedsRules, message));
                    }
                    // A host may reload as often as it likes.
                    (term.is_abandoned, member.terms_left) = (true, member.terms_left.max(1));
                }
                member.end.send_away(Code::Replaced);
                (member.line, member.end.greeting.instance) = (LineId(fresh), fresh);
                member.has_rules = has_rules;
            }
            member.end.attach(link, port, now);
        }
        self.publish(now);
        Some(link)
    }

    /// Removes a member as soon as it has no link.
    pub fn forfeit(&mut self, ticket: Ticket) {
        let held = self.members.values_mut().filter(|member| member.end.greeting.ticket == ticket);
        held.for_each(|member| member.is_forfeit = true);
    }

    /// A link has ended, with `LinkLost` or through a fault of its client's, which is told so.
    pub fn detach(&mut self, link: LinkId, cause: Code) {
        for end in self.ends().filter(|end| end.link() == Some(link)) {
            if cause == Code::LinkLost { end.detach() } else { end.send_away(cause) }
        }
    }

    /// Call it ten times a second.
    pub fn poll(&mut self, now: Duration) {
        for end in self.ends() {
            if now >= end.heard_at + SERVER_SILENCE_LIMIT {
                end.detach();
            }
            end.keep_awake(now);
        }
        let count = self.members.len();
        self.members.retain(|_, member| !member.is_forfeit || member.end.link().is_some());
        self.credit_long_term();
        if self.term.as_ref().is_some_and(|term| term.is_too_slow(now)) {
            self.depose(Code::TooSlow, now);
        }
        if self.watch_host(now) || self.has_news || self.members.len() < count {
            self.publish(now);
        }
        self.flush(now);
    }

    /// Sends everyone away.
    pub fn close(&mut self, reason: &Reason) {
        self.ends().for_each(|end| end.send_away(reason.clone()));
        self.members.clear();
        (self.term, self.handover, self.is_closed) = (None, None, true);
    }

    fn has_rules(&self, hello: &Hello) -> bool {
        self.fingerprint.is_some() && hello.fingerprint_of(&self.game) == self.fingerprint
    }

    fn number(&mut self) -> u32 {
        self.last_number += 1;
        self.last_number
    }

    fn new_end(&mut self, now: Duration) -> End<P> {
        let (ticket, instance) = (Ticket::new(self.label.id, (self.random)()), self.number());
        End::new(Relayed { ticket, instance, stun_port: self.stun_port }, now)
    }

    fn ends(&mut self) -> impl Iterator<Item = &mut End<P>> {
        let room = self.term.iter_mut().map(|term| &mut term.end);
        room.chain(self.members.values_mut().map(|member| &mut member.end))
    }

    fn flush(&mut self, now: Duration) {
        self.ends().for_each(|end| end.flush(now));
    }

    /// Tells everyone how things stand. The room hears of a line before its member does.
    fn publish(&mut self, now: Duration) {
        self.has_news = false;
        let Some(term) = &mut self.term else { return };
        let members =
            self.members.iter().map(|(&number, it)| (number, it.line, it.who.clone())).collect();
        let Label { code, name, private, .. } = self.label.clone();
        term.end.tell(&FromRelay::Roster(Roster { code, name, private, members }));

        let is_open = |number| self.members.get(number).filter(|member| !member.who.relay_only);
        let seats = self.report.iter().flat_map(|report| &report.mesh);
        let mesh: Vec<_> =
            seats.filter_map(|(number, seat)| Some((is_open(number)?.line, *seat))).collect();
        let is_room_open = is_open(&term.member).is_some();
        for (&number, member) in &mut self.members {
            let is_meshed = mesh.iter().any(|(line, _)| *line == member.line);
            let route = Route {
                game: self.game.clone(),
                epoch: term.epoch,
                line: term.has_begun.then_some(member.line),
                appointment: (number == term.member).then_some((number, term.end.greeting.ticket)),
                is_direct: is_room_open && !member.who.relay_only && number != term.member,
                mesh: mesh
                    .iter()
                    .filter(|(line, _)| is_meshed && *line != member.line)
                    .copied()
                    .collect(),
            };
            member.route = route.clone();
            member.end.tell(&FromRelay::Route(route));
        }
        self.flush(now);
    }
}

fn refuse(mut port: impl Port, reason: Reason) -> Option<LinkId> {
    port.send(goodbye(reason));
    None
}
