//! Short ways to say what many tests say.

use tickwire::client::{Join, Notice, RequestId, Status, Transport};
use tickwire::dynamic::Value;
use tickwire::testing::{Conditions, Harness, Peer};
use tickwire::{Code, Entity, EntityId, Game, Net, Reason, Room, Vec2};

use crate::field::{Field, Runner, Stick};

pub const TRANSPORTS: [Transport; 2] = [Transport::WebSocket, Transport::WebTransport];

/// A game over a steady network with a round trip of 100 ms.
pub fn harness<G: Game>() -> Harness {
    harness_on::<G>(Transport::WebSocket)
}

pub fn harness_on<G: Game>(transport: Transport) -> Harness {
    let mut net = Harness::new::<G>();
    net.set_transport(transport);
    net.set_conditions(Conditions::round_trip_ms(100));
    net
}

/// Ann and Bob in the field, once their clocks have settled.
pub fn two_runners() -> (Harness, Peer, Peer) {
    two_runners_on(Transport::WebSocket)
}

pub fn two_runners_on(transport: Transport) -> (Harness, Peer, Peer) {
    let mut net = harness_on::<Field>(transport);
    let (ann, bob) = (net.join("Ann"), net.join("Bob"));
    net.run(2.0);
    net.notices(ann);
    net.notices(bob);
    (net, ann, bob)
}

pub trait Shortcuts {
    /// Joins without rules, or is refused.
    fn enter(&mut self, join: Join) -> Result<Peer, Code>;
    /// The `T` that a peer owns, as the server has it.
    fn actual<T: Entity>(&self, peer: Peer) -> (EntityId, T);
    /// The same as its owner draws it.
    fn drawn<T: Entity>(&mut self, peer: Peer) -> T;
    fn closure(&mut self, peer: Peer) -> Option<Code>;
    fn events<E: Net>(&mut self, peer: Peer) -> Vec<E>;
    /// Runs until a request is answered. The peer's other notices are lost.
    fn answer(&mut self, peer: Peer, request: RequestId) -> Result<Option<Value>, Reason>;
    /// Sends a command, and runs until it is answered.
    fn ask(&mut self, peer: Peer, command: impl Into<Value>) -> Result<Option<Value>, Reason>;
    fn steer(&mut self, peer: Peer, direction: Vec2);
    fn in_field<R>(&mut self, edit: impl FnOnce(&mut Room<Field>) -> R) -> R;
    fn hooks(&self) -> &[String];
    fn position(&self, peer: Peer) -> Vec2;
}

impl Shortcuts for Harness {
    fn enter(&mut self, join: Join) -> Result<Peer, Code> {
        let peer = self.connect(join, None);
        while *self.client(peer).status() == Status::Joining {
            self.step();
        }
        self.closure(peer).map_or(Ok(peer), Err)
    }

    fn actual<T: Entity>(&self, peer: Peer) -> (EntityId, T) {
        let is_theirs = |(id, _): &(_, &T)| self.room().owner(*id) == Some(self.player(peer));
        let (id, entity) = self.room().iter().find(is_theirs).expect("the player owns one");
        (id, entity.clone())
    }

    fn drawn<T: Entity>(&mut self, peer: Peer) -> T {
        self.client(peer).mine().expect("the player sees one of their own").1
    }

    fn closure(&mut self, peer: Peer) -> Option<Code> {
        match self.client(peer).status() {
            Status::Closed(reason) => Some(reason.code()),
            _ => None,
        }
    }

    fn events<E: Net>(&mut self, peer: Peer) -> Vec<E> {
        let event = |notice| match notice {
            Notice::Event(event) => Some(event.to().unwrap()),
            _ => None,
        };
        self.notices(peer).into_iter().filter_map(event).collect()
    }

    fn answer(&mut self, peer: Peer, wanted: RequestId) -> Result<Option<Value>, Reason> {
        for _ in 0..600 {
            for notice in self.notices(peer) {
                match notice {
                    Notice::Answered { request, result, .. } if request == wanted => return result,
                    _ => {}
                }
            }
            self.step();
        }
        panic!("no answer came in ten seconds");
    }

    fn ask(&mut self, peer: Peer, command: impl Into<Value>) -> Result<Option<Value>, Reason> {
        let request = self.client(peer).send(command).unwrap();
        self.answer(peer, request)
    }

    fn steer(&mut self, peer: Peer, direction: Vec2) {
        self.client(peer).set_input(Stick { direction }).unwrap();
    }

    fn in_field<R>(&mut self, edit: impl FnOnce(&mut Room<Field>) -> R) -> R {
        self.edit(|_, room| edit(room))
    }

    fn hooks(&self) -> &[String] {
        &self.room().game::<Field>().hooks
    }

    fn position(&self, peer: Peer) -> Vec2 {
        self.actual::<Runner>(peer).1.position
    }
}

pub fn code<T>(result: Result<T, Reason>) -> Option<Code> {
    result.err().map(|reason| reason.code())
}
