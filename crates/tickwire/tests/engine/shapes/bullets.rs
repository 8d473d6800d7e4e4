//! Spawns from `control` appear at once.

use tickwire::client::Notice;
use tickwire::testing::{Conditions, Harness, Peer};
use tickwire::{Control, Entity, EntityId, Game, Net, PlayerId, Room, Setup, Step};

use crate::support::harness;

#[derive(Clone, Default, Entity)]
struct Range;

#[derive(Clone, Net)]
struct Trigger(bool);

#[derive(Clone, Default, Entity)]
struct Gun {
    #[net(owner_only)]
    rounds: u8,
    cooldown: u8,
}

#[derive(Clone, Default, Entity)]
struct Bullet {
    #[net(step = 1.0, smooth)]
    x: f32,
}

/// A spawn that its owner does not go on predicting.
#[derive(Clone, Default, Entity)]
struct Casing;

impl Control<Range> for Gun {
    fn control(&mut self, trigger: &Trigger, step: &mut Step<Range>) {
        self.cooldown = self.cooldown.saturating_sub(1);
        if trigger.0 && self.cooldown == 0 && self.rounds > 0 {
            (self.rounds, self.cooldown) = (self.rounds - 1, 10);
            step.spawn(Bullet::default());
            step.spawn(Casing);
        }
    }
}

impl Control<Range> for Bullet {
    fn control(&mut self, _: &Trigger, step: &mut Step<Range>) {
        self.x += 600.0 * step.dt();
        if self.x > 400.0 {
            step.despawn();
        }
    }
}

impl Game for Range {
    const NAME: &str = "range";
    type Input = Trigger;
    type Command = ();
    type Event = ();
    type Timer = ();

    fn setup(setup: &mut Setup<Self>) {
        setup.controlled::<Gun>().controlled::<Bullet>().entity::<Casing>();
    }

    fn joined(&mut self, room: &mut Room<Self>, player: PlayerId) {
        room.spawn_owned(player, Gun { rounds: 30, cooldown: 0 });
    }
}

/// The entities that a client has seen come, and those that it has seen go.
fn comings_and_goings(net: &mut Harness, peer: Peer) -> [Vec<EntityId>; 2] {
    let [mut came, mut went] = [Vec::new(), Vec::new()];
    for notice in net.notices(peer) {
        match notice {
            Notice::Spawned { entity, .. } => came.push(entity),
            Notice::Despawned { entity, .. } => went.push(entity),
            _ => {}
        }
    }
    [came, went]
}

#[test]
fn each_bullet_appears_at_once_and_only_once_with_the_id_that_others_see() {
    let mut net = Harness::new::<Range>();
    net.set_conditions(Conditions::round_trip_ms(150).jitter_ms(30).loss(0.05));
    let (ann, bob) = (net.join("Ann"), net.join("Bob"));
    net.run(2.0);
    [ann, bob].into_iter().for_each(|peer| drop(net.notices(peer)));
    net.client(ann).set_input(Trigger(true)).unwrap();
    net.step();
    assert_eq!(net.client(ann).iter::<Bullet>().count(), 1);
    assert_eq!(net.client(ann).iter::<Casing>().count(), 1);
    assert_eq!(net.room().iter::<Bullet>().count(), 0);
    net.run(15.0);
    let [hers, his] = [ann, bob].map(|peer| comings_and_goings(&mut net, peer));
    assert_eq!((hers[0].len(), hers[1].len()), (60, 30));
    assert_eq!(hers, his);
    assert_eq!(net.client(ann).stats().corrections, 0);
}

#[test]
fn a_tap_between_two_ticks_fires_once() {
    let mut net = harness::<Range>();
    let ann = net.join("Ann");
    for _ in 0..5 {
        net.client(ann).set_input(Trigger(true)).unwrap();
        net.client(ann).set_input(Trigger(false)).unwrap();
        net.run(1.25);
    }
    assert_eq!(net.room().iter::<Casing>().count(), 5);
}

#[test]
fn a_bullet_that_the_server_never_fired_goes_again() {
    let mut net = harness::<Range>();
    let (ann, bob) = (net.join("Ann"), net.join("Bob"));
    net.run(2.0);
    [ann, bob].into_iter().for_each(|peer| drop(net.notices(peer)));
    net.edit(|_: &mut Range, room| room.iter_mut::<Gun>().for_each(|(_, gun)| gun.rounds = 0));
    net.client(ann).set_input(Trigger(true)).unwrap();
    net.run(0.3);
    let [came, went] = comings_and_goings(&mut net, ann);
    assert_eq!((came.len(), &came), (2, &went));
    assert_eq!(comings_and_goings(&mut net, bob), [[], []]);
}

#[test]
fn it_is_deterministic() {
    super::assert_deterministic::<Range>();
}
