//! Lag compensation.

use std::time::Duration;

use tickwire::client::{Interpolation, Transport};
use tickwire::testing::{Conditions, Harness, Peer, check_determinism};
use tickwire::{Blueprint, Entity, EntityId, Game, Net, PlayerId, Reason, Room, Setup};

use crate::support::TRANSPORTS;

const SPEED: f32 = 300.0;

#[derive(Clone, Default, Entity)]
struct Gallery {
    /// For each shot, how far the duck was from where its shooter aimed: as they saw it, and in truth.
    #[net(server_only)]
    misses: Vec<Miss>,
}

#[derive(Clone, Copy, Debug, Net)]
struct Miss {
    seen: f32,
    actual: f32,
}

#[derive(Clone, Default, Entity)]
#[net(rewinds)]
struct Duck {
    #[net(step = 1.0 / 64.0, smooth)]
    x: f32,
    label: String,
}

#[derive(Clone, Net)]
struct Trigger {
    pulled: bool,
    aim: f32,
}

#[derive(Clone, Net)]
enum Shot {
    At(f32),
}

impl Gallery {
    fn shoot(&mut self, room: &Room<Self>, player: PlayerId, aim: f32) {
        for (id, seen) in room.as_seen_by::<Duck>(player) {
            assert_eq!(seen.label, "quack");
            let actual = room.get::<Duck>(id).unwrap().x - aim;
            self.misses.push(Miss { seen: seen.x - aim, actual });
        }
    }
}

impl Game for Gallery {
    const NAME: &str = "gallery";
    type Input = Trigger;
    type Command = Shot;
    type Event = ();
    type Timer = ();

    fn setup(setup: &mut Setup<Self>) {
        setup.tick_rate(60).send_rate(20).entity::<Duck>();
    }

    fn opened(&mut self, room: &mut Room<Self>) {
        room.spawn(Duck { x: 0.0, label: "quack".into() });
    }

    fn input(&mut self, room: &mut Room<Self>, player: PlayerId, trigger: Trigger) {
        if trigger.pulled {
            self.shoot(room, player, trigger.aim);
        }
    }

    fn command(
        &mut self,
        room: &mut Room<Self>,
        player: PlayerId,
        Shot::At(aim): Shot,
    ) -> Result<(), Reason> {
        self.shoot(room, player, aim);
        Ok(())
    }

    fn tick(&mut self, room: &mut Room<Self>) {
        room.iter_mut::<Duck>().for_each(|(_, duck)| duck.x += SPEED / 60.0);
    }
}

fn gallery(transport: Transport, conditions: Conditions) -> (Harness, Peer) {
    let mut net = Harness::new::<Gallery>();
    net.set_transport(transport);
    net.set_conditions(conditions);
    let ann = net.join("Ann");
    net.run(3.0);
    (net, ann)
}

fn drawn_duck(net: &mut Harness, peer: Peer) -> (EntityId, f32) {
    net.client(peer).iter::<Duck>().next().map(|(id, duck)| (id, duck.x)).unwrap()
}

/// Shoots by input and by command at the duck as it is drawn.
fn volley(net: &mut Harness, peer: Peer) -> Vec<Miss> {
    for _ in 0..20 {
        let (_, aim) = drawn_duck(net, peer);
        net.client(peer).set_input(Trigger { pulled: true, aim }).unwrap();
        net.client(peer).set_input(Trigger { pulled: false, aim }).unwrap();
        net.client(peer).send(Shot::At(aim)).unwrap();
        net.run(7.0 / 60.0);
    }
    net.run(1.0);
    let misses = net.room().game::<Gallery>().misses.clone();
    assert_eq!(misses.len(), 40);
    misses
}

#[test]
fn the_rules_see_a_target_just_where_its_shooter_did() {
    for transport in TRANSPORTS {
        let (mut net, ann) = gallery(transport, Conditions::round_trip_ms(200).jitter_ms(20));
        for miss in volley(&mut net, ann) {
            assert!(miss.seen.abs() < 0.05 && miss.actual > 0.2 * SPEED, "{miss:?}");
        }
    }
}

#[test]
fn no_claim_reaches_back_past_the_limit() {
    let (mut net, ann) = gallery(Transport::WebSocket, Conditions::round_trip_ms(200));
    net.client(ann).set_interpolation(Interpolation::Fixed(Duration::from_millis(900)));
    net.run(6.0);
    for miss in volley(&mut net, ann) {
        let rewound = (miss.actual - miss.seen) / SPEED;
        assert!((0.37..=0.4).contains(&rewound) && miss.seen > 0.5 * SPEED, "{miss:?}");
    }
}

#[test]
fn a_client_cannot_pick_an_older_moment_for_one_shot() {
    let (mut net, ann) = gallery(Transport::WebSocket, Conditions::default());
    // View, 380 ms back and so within the limit; and the command `At(0.0)`.
    let [low, high] = (net.room().tick().0 as u16 - 22).to_le_bytes();
    net.inject(ann, &[5, low, high, 0, 1, 0, 2, 0, 0]);
    net.run(0.5);
    let [miss] = net.room().game::<Gallery>().misses[..] else { panic!() };
    assert!((miss.actual - miss.seen) / SPEED < 0.2, "{miss:?}");
}

#[test]
fn a_claim_to_see_the_future_gets_the_last_frame() {
    let (mut net, ann) = gallery(Transport::WebSocket, Conditions::default());
    // View, 4,096 ticks on; and the command `At(0.0)`.
    net.inject(ann, &[5, 0, 16, 0, 1, 0, 2, 0, 0]);
    net.run(0.5);
    let [miss] = net.room().game::<Gallery>().misses[..] else { panic!() };
    assert!((0.0..=SPEED / 20.0).contains(&(miss.actual - miss.seen)), "{miss:?}");
}

#[test]
fn what_has_despawned_cannot_be_hit() {
    let (mut net, ann) = gallery(Transport::WebSocket, Conditions::round_trip_ms(200));
    let (duck, aim) = drawn_duck(&mut net, ann);
    net.client(ann).send(Shot::At(aim)).unwrap();
    net.edit(|_: &mut Gallery, room| room.despawn(duck));
    net.run(1.0);
    assert!(net.room().game::<Gallery>().misses.is_empty());
}

#[test]
fn it_is_deterministic() {
    check_determinism(&Blueprint::of::<Gallery>().unwrap(), 1, 200).unwrap();
}
