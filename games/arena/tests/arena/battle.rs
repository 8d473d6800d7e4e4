use std::collections::BTreeSet;
use std::time::Duration;

use tickwire::client::Interpolation;
use tickwire::testing::{Conditions, Harness, check_determinism};
use tickwire::{Blueprint, Vec2};
use tickwire_arena::Stick;
use tickwire_arena::battle::{Battle, Captain, Soldier};

fn centre_of(side: u8, net: &Harness) -> Vec2 {
    let army = net.room().iter::<Soldier>().filter(|(_, soldier)| soldier.side == side);
    army.map(|(_, soldier)| soldier.position / 1000.0).sum()
}

#[test]
fn each_army_follows_its_player_and_they_fight_where_they_meet() {
    let mut net = Harness::new::<Battle>();
    let (ann, bob) = (net.join("Ann"), net.join("Bob"));
    assert_eq!([ann, bob].map(|peer| net.client(peer).mine::<Captain>().unwrap().1.side), [0, 1]);
    net.run(2.0);
    assert_eq!(net.room().game::<Battle>().scores, [0, 0]);
    net.client(ann).set_input(Stick { direction: Vec2::X * 0.6, ..Stick::default() }).unwrap();
    net.run(3.0);
    assert!(centre_of(0, &net).x > 380.0 && centre_of(1, &net).x > 940.0);
    net.run(6.0);
    assert!(net.room().game::<Battle>().scores.iter().all(|&score| score > 10));
    assert_eq!(net.client(bob).iter::<Soldier>().count(), 2000);
}

#[test]
fn clients_get_every_tick_in_thirty_packets_and_hold_three_to_five() {
    let mut net = Harness::new::<Battle>();
    net.set_conditions(Conditions::round_trip_ms(100));
    let ann = net.join("Ann");
    net.client(ann).set_interpolation(Interpolation::Fixed(Duration::from_millis(75)));
    net.run(4.0);
    let (mut arrivals, mut held, mut shown) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
    for _ in 0..60 {
        let before = net.client(ann).stats().frames;
        net.step();
        let client = net.client(ann);
        arrivals.push(client.stats().frames - before);
        held.insert(client.stats().buffered);
        shown.insert(client.tick());
    }
    arrivals.retain(|&frames| frames > 0);
    assert_eq!((arrivals, shown.len()), (vec![2; 30], 60));
    assert!(held.iter().all(|frames| (3..=5).contains(frames)), "{held:?}");
}

#[test]
fn it_is_deterministic() {
    check_determinism(&Blueprint::of::<Battle>().unwrap(), 1, 60).unwrap();
}
