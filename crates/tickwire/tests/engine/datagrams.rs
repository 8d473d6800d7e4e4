//! How play feels over datagrams, beside a stream on the same path.

use std::time::Duration;

use tickwire::client::{Interpolation, Join, Transport};
use tickwire::testing::Conditions;
use tickwire::{Code, Vec2};

use crate::field::{Crate, Field, News};
use crate::support::{Shortcuts, TRANSPORTS, harness_on, two_runners_on};

/// The percentage of drawn frames that lack data in five minutes, with this many restless entities.
fn starved_percent(transport: Transport, crates: usize) -> f32 {
    let (mut net, ann, _) = two_runners_on(transport);
    net.set_conditions(Conditions::round_trip_ms(100).loss(0.05).burst(3));
    net.client(ann).set_interpolation(Interpolation::AtMost(Duration::from_millis(150)));
    net.steer(ann, Vec2::X);
    net.in_field(|room| (0..crates).for_each(|_| _ = room.spawn(Crate::default())));
    for _ in 0..5 * 60 * 30 {
        net.in_field(|room| {
            let mut rng = room.rng().fork();
            room.iter_mut::<Crate>().for_each(|(_, item)| item.weight = rng.below(u32::MAX));
        });
        net.run(1.0 / 30.0);
        assert!(net.client(ann).stats().delay <= Duration::from_millis(150));
    }
    let stats = net.client(ann).stats();
    assert!(stats.frames > 8990 && stats.corrections == 0);
    100.0 * stats.starved_updates as f32 / stats.updates as f32
}

#[test]
fn bursts_of_loss_hardly_starve_small_frames_or_large() {
    let [small, large] = [0, 500].map(|crates| starved_percent(Transport::WebTransport, crates));
    assert!(small < 0.5 && large < 2.0, "{small}% and {large}%");
}

#[test]
fn large_messages_cross_a_path_that_drops_packets_above_1280_bytes() {
    let (mut net, ann, _) = two_runners_on(Transport::WebTransport);
    net.set_conditions(Conditions::round_trip_ms(100).loss(0.05).max_packet_bytes(1280));
    let speech = News::Speech("é".repeat(30_000));
    net.in_field(|room| room.broadcast(speech.clone()));
    let line = net.client(ann).chat(&"汉".repeat(500)).unwrap();
    net.run(3.0);
    assert_eq!(net.events::<News>(ann), [speech]);
    assert!(net.client(ann).chat("and on").unwrap() > line && net.closure(ann).is_none());
}

#[test]
fn a_refusal_and_a_goodbye_get_through_heavy_loss() {
    for transport in TRANSPORTS {
        let mut net = harness_on::<Field>(transport);
        net.set_conditions(Conditions::round_trip_ms(100).loss(0.3));
        let peers: Vec<_> = (0..8).map(|_| net.join("")).collect();
        (0..10).for_each(|_| assert_eq!(net.enter(Join::new("field")), Err(Code::RoomFull)));
        net.in_field(|room| room.close());
        net.run(3.0);
        assert!(peers.into_iter().all(|peer| net.closure(peer) == Some(Code::RoomClosed)));
    }
}

#[test]
fn leaving_frees_the_seat_at_once() {
    let (mut net, ann, _) = two_runners_on(Transport::WebTransport);
    net.set_conditions(Conditions::round_trip_ms(100).loss(0.2));
    net.client(ann).leave();
    net.run(0.5);
    assert_eq!(net.hooks().last().unwrap(), "left 1");
}
