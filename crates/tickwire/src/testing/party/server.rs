//! The server's side of a party: a door, and one session.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use crate::AccountId;
use crate::client::{Join, Transport};
use crate::host::{Label, Link};
use crate::hosted::{LinkId, Newcomer, Port, Relay};
use crate::protocol::{Hello, Intent};
use crate::testing::Conditions;
use crate::testing::wire::{Clock, HostEnd, Wire};

pub(super) struct Server {
    pub relay: Relay<Queue>,
    links: Vec<(HostEnd, Option<Attached>)>,
    pub transport: Transport,
    /// Of each new link.
    pub conditions: Conditions,
    pub clock: Clock,
    opened: u64,
    pub sent_bytes: usize,
}

/// What a link has once it has said hello. One that was refused has no id.
type Attached = (Option<LinkId>, Queue);

#[derive(Clone, Default)]
pub(super) struct Queue(Rc<RefCell<Vec<Vec<u8>>>>);

impl Port for Queue {
    fn send(&mut self, packet: Vec<u8>) {
        self.0.borrow_mut().push(packet);
    }

    fn backlog(&self) -> usize {
        self.0.borrow().iter().map(Vec::len).sum()
    }
}

fn next_secret() -> u128 {
    thread_local!(static LAST: Cell<u128> = const { Cell::new(0x5EC2_E75E_C2E7_5EC2_E75E_C2E7_0000_0000) });
    LAST.replace(LAST.get() + 1)
}

impl Server {
    pub fn new(game: &str, transport: Transport, conditions: Conditions, clock: Clock) -> Self {
        let relay = Relay::new(
            game,
            Label { code: "TESTCODE".into(), ..Label::default() },
            None,
            next_secret,
        );
        Self { relay, links: Vec::new(), transport, conditions, clock, opened: 0, sent_bytes: 0 }
    }

    pub fn open(&mut self) -> Rc<RefCell<Wire>> {
        self.opened += 1;
        let (wire, end) =
            Wire::open(self.transport, self.opened, self.conditions, self.clock.clone());
        self.links.push((end, None));
        wire
    }

    pub fn step(&mut self) {
        let (relay, now) = (&mut self.relay, self.clock.get());
        self.links.retain_mut(|(end, attached)| {
            loop {
                match (end.receive(), &attached) {
                    (Ok(None), _) => break true,
                    (Ok(Some(packet)), Some((Some(link), _))) => relay.receive(*link, packet, now),
                    (Ok(Some(_)), Some((None, _))) => {}
                    (Ok(Some(packet)), None) => {
                        let (hello, queue) =
                            (Hello::read(packet).expect("a client says hello"), Queue::default());
                        let link = match hello.intent.clone() {
                            Intent::Resume(ticket, instance) => {
                                relay.resume(queue.clone(), &hello, ticket, instance, now)
                            }
                            Intent::Join(Join(join)) | Intent::Host(Join(join)) => {
                                let account = join.secret.parse().ok().and_then(AccountId::new);
                                relay.join(queue.clone(), &hello, Newcomer::new(join, account), now)
                            }
                        };
                        *attached = Some((link, queue));
                    }
                    (Err(cause), _) => {
                        if let Some((Some(link), _)) = attached {
                            relay.detach(*link, cause);
                        }
                        break false;
                    }
                }
            }
        });
        relay.poll(now);
        self.links.retain_mut(|(end, attached)| {
            let Some((_, Queue(queue))) = attached else { return true };
            for packet in queue.take() {
                self.sent_bytes += packet.len();
                end.send(&packet);
            }
            end.flush();
            Rc::strong_count(queue) > 1 || end.linger()
        });
    }
}
