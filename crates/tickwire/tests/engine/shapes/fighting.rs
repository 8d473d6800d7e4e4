//! Nothing is controlled: `tick` sees every player's input and decides between them.

use std::collections::BTreeMap;

use tickwire::testing::{Conditions, Harness};
use tickwire::{Entity, Game, Net, PlayerId, Room, Setup};

use crate::support::Shortcuts;

#[derive(Clone, Copy, PartialEq, Net)]
enum Stance {
    Idle,
    Punch,
    Block,
}

#[derive(Clone, Default, Entity)]
struct Ring {
    landed: BTreeMap<PlayerId, u32>,
    blocked: u32,
}

impl Game for Ring {
    const NAME: &str = "ring";
    type Input = Stance;
    type Command = ();
    type Event = ();
    type Timer = ();

    fn setup(setup: &mut Setup<Self>) {
        setup.tick_rate(60).send_rate(30).max_players(2);
    }

    fn tick(&mut self, room: &mut Room<Self>) {
        for (puncher, _) in room.inputs().filter(|(_, stance)| *stance == Stance::Punch) {
            if room.players().any(|other| other != puncher && room.input(other) == Stance::Block) {
                self.blocked += 1;
            } else {
                *self.landed.entry(puncher).or_default() += 1;
            }
        }
    }
}

#[test]
fn no_punch_is_missed_and_each_meets_the_other_players_stance() {
    let mut net = Harness::new::<Ring>();
    net.set_conditions(Conditions::round_trip_ms(100).jitter_ms(30).loss(0.05));
    let (ann, bob) = (net.join("Ann"), net.join("Bob"));
    for defence in [Stance::Idle, Stance::Block] {
        net.client(bob).set_input(defence).unwrap();
        net.run(2.0);
        for _ in 0..20 {
            net.client(ann).set_input(Stance::Punch).unwrap();
            net.step();
            net.client(ann).set_input(Stance::Idle).unwrap();
            net.run(0.25);
        }
        net.run(1.0);
    }
    let ring: Ring = net.client(bob).game().unwrap();
    let landed = ring.landed[&net.player(ann)];
    // A press that lasts one drawn frame can span two ticks.
    assert!((20..25).contains(&landed) && (20..25).contains(&ring.blocked), "{landed}");
    assert_eq!((ring.landed.len(), net.closure(ann)), (1, None));
}

#[test]
fn it_is_deterministic() {
    super::assert_deterministic::<Ring>();
}
