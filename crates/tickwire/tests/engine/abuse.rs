//! Clients that break the protocol or fall behind. The packets here are written by hand from
//! `docs/protocol.md`.

use tickwire::client::{Join, Status, Transport};
use tickwire::testing::{Conditions, Harness, Peer};
use tickwire::{Blueprint, Code, Entity, Game, Netcode, Rng, Setup, Vec2};

use crate::field::{Crate, Field, News, Runner};
use crate::melee;
use crate::support::{Shortcuts, TRANSPORTS, harness, harness_on, two_runners, two_runners_on};

const PING: &[u8] = &[3, 0];

/// Runs for whole seconds, and checks that the bystander gets every frame on time.
fn run_beside(
    net: &mut Harness,
    bystander: Peer,
    seconds: u32,
    mut each: impl FnMut(&mut Harness),
) {
    for _ in 0..30 * seconds {
        let frames = net.client(bystander).stats().frames;
        each(net);
        net.run(1.0 / 30.0);
        assert_eq!(net.client(bystander).stats().frames, frames + 1);
    }
}

/// It must be the same on both transports.
fn fate_of_sending(packets: impl AsRef<[Vec<u8>]>) -> Option<Code> {
    let [by_stream, by_datagrams] = TRANSPORTS.map(|transport| {
        let (mut net, ann, bob) = two_runners_on(transport);
        packets.as_ref().iter().for_each(|packet| net.inject(bob, packet));
        run_beside(&mut net, ann, 6, |_| {});
        assert!(net.room().iter::<Runner>().all(|(_, runner)| runner.position == Vec2::ZERO));
        net.closure(bob)
    });
    assert_eq!(by_stream, by_datagrams);
    by_stream
}

#[test]
fn a_bad_packet_costs_its_sender_the_seat_with_a_reason() {
    let input = |x: &[u8]| [&[0, 0, 0, x.len() as u8 + 1], x, &[0, 0]].concat();
    assert_eq!(fate_of_sending([input(&[0])]), None);
    assert_eq!(fate_of_sending([input(&[0x82, 0x01])]), Some(Code::OutOfRange));
    assert_eq!(fate_of_sending([input(&[0, 0])]), Some(Code::Malformed));
    assert_eq!(fate_of_sending([vec![0, 0, 9, 2, 0, 0, 0]]), Some(Code::Malformed), "skips inputs");
    assert_eq!(fate_of_sending([vec![99]]), Some(Code::Malformed));
    assert_eq!(fate_of_sending([vec![2, 50]]), Some(Code::Malformed), "acknowledges the unsent");
    assert_eq!(fate_of_sending([PING.repeat(70_000)]), Some(Code::TooLarge));
}

#[test]
fn floods_of_every_kind_are_cut_off() {
    let line = b"\x01\x04\x02hi";
    assert_eq!(fate_of_sending(vec![line.repeat(1000); 200]), Some(Code::Flooding));
    assert_eq!(fate_of_sending(vec![PING.repeat(1000); 10]), Some(Code::Flooding));
    assert_eq!(fate_of_sending(vec![vec![]; 10_000]), Some(Code::Flooding));
}

#[test]
fn random_packets_harm_nobody_else() {
    let (mut net, ann, _) = two_runners();
    let (mut rng, mut mallory) = (Rng::new(3), net.connect(Join::new("field"), None));
    let mut dismissed = 0;
    run_beside(&mut net, ann, 120, |net| match net.client(mallory).status() {
        Status::Closed(_) => {
            mallory = net.connect(Join::new("field"), None);
            dismissed += 1;
        }
        Status::Joined => {
            let byte = |rng: &mut Rng| if rng.chance(0.8) { rng.below(5) } else { rng.below(256) };
            let packet: Vec<u8> = (0..rng.below(12)).map(|_| byte(&mut rng) as u8).collect();
            net.inject(mallory, &packet);
        }
        _ => {}
    });
    assert!(dismissed > 100, "{dismissed}");
}

#[test]
fn a_peers_random_turns_and_complaints_do_not_part_the_others() {
    let (mut net, honest) = melee::peers::<2>(Netcode::rollback());
    let enter = |net: &mut Harness| net.connect(Join::new("melee"), Some(&melee::melee()));
    let (mut rng, mut mallory, mut dismissed) = (Rng::new(4), enter(&mut net), 0);
    for _ in 0..3000 {
        net.step();
        if net.closure(mallory).is_some() {
            (mallory, dismissed) = (enter(&mut net), dismissed + 1);
        } else if *net.client(mallory).status() == Status::Joined && rng.chance(0.2) {
            let tick = (net.room().tick().0 as u16 + rng.below(120) as u16 - 20).to_le_bytes();
            let noise: Vec<u8> = (0..rng.below(4)).map(|_| rng.below(4) as u8).collect();
            let bytes = [&[noise.len() as u8][..], &noise].concat();
            let packet = match rng.below(5) {
                0 => [&[0][..], &tick, &bytes, &[0]].concat(),
                1 => [&[0][..], &tick, &[2, 2, 2, 1, rng.below(40) as u8, 0], &bytes].concat(),
                2 => vec![1, 0, 2, 0, rng.below(256) as u8],
                3 => vec![6, tick[0] | 0x80, rng.below(30) as u8],
                _ => [&[7][..], &bytes].concat(),
            };
            net.inject(mallory, &packet);
        }
    }
    assert!(dismissed > 20 && net.room().iter::<melee::Barrel>().count() > 20, "{dismissed}");
    net.warnings();
    melee::assert_all_agree(&mut net, &honest);
    assert!(honest.iter().all(|&peer| melee::desyncs(net.notices(peer)).is_empty()));
}

/// Changes about 20 kB of state.
fn churn(net: &mut Harness) {
    net.in_field(|room| {
        let mut rng = room.rng().fork();
        room.iter_mut::<Crate>().for_each(|(_, item)| item.weight = rng.below(u32::MAX));
    });
}

fn busy_field(transport: Transport) -> (Harness, Peer, Peer) {
    let (mut net, ann, bob) = two_runners_on(transport);
    net.in_field(|room| (0..4000).for_each(|_| _ = room.spawn(Crate::default())));
    net.run(1.0);
    (net, ann, bob)
}

#[test]
fn a_client_that_stops_reading_for_a_while_is_skipped_and_then_catches_up() {
    for transport in TRANSPORTS {
        let (mut net, ann, bob) = busy_field(transport);
        let before = [ann, bob].map(|peer| net.client(peer).stats().bytes);
        net.freeze(bob, 5.0);
        net.in_field(|room| room.broadcast(News::Number(1)));
        run_beside(&mut net, ann, 5, |net| {
            net.inject(bob, PING);
            churn(net);
        });
        net.run(2.0);
        assert!(net.client(ann).stats().bytes - before[0] > 2_000_000);
        assert!(net.client(bob).stats().bytes - before[1] < 400_000, "little was queued");
        let crates: Vec<_> = net.client(bob).iter::<Crate>().collect();
        assert!(crates.iter().map(|(id, item)| (*id, item)).eq(net.room().iter()));
        assert_eq!(net.events::<News>(bob), [News::Number(1)]);
    }
}

#[test]
fn a_client_that_only_sends_heartbeats_is_dropped_with_a_reason() {
    for transport in TRANSPORTS {
        let (mut net, ann, bob) = busy_field(transport);
        net.freeze(bob, 12.0);
        run_beside(&mut net, ann, 13, |net| {
            net.inject(bob, PING);
            churn(net);
        });
        assert_eq!(net.closure(bob), Some(Code::TooSlow));
    }
}

fn on_a_thin_line(transport: Transport, kilobytes_per_second: u32) -> (Harness, Peer) {
    let mut net = harness_on::<Field>(transport);
    net.in_field(|room| (0..30_000).for_each(|_| _ = room.spawn(Crate::default())));
    net.run(2.0);
    net.set_conditions(Conditions::round_trip_ms(100).kilobytes_per_second(kilobytes_per_second));
    let joiner = net.connect(Join::new("field"), None);
    (net, joiner)
}

#[test]
fn a_world_that_outgrows_the_sockets_buffer_still_arrives_over_a_thin_line() {
    for transport in TRANSPORTS {
        let (mut net, joiner) = on_a_thin_line(transport, 125);
        net.run(20.0);
        assert_eq!(*net.client(joiner).status(), Status::Joined);
        assert_eq!(net.client(joiner).iter::<Crate>().count(), 30_000);
        assert!(net.room().tick() - net.client(joiner).tick() < 10);
    }
}

#[test]
fn a_line_too_thin_for_the_game_ends_with_a_reason() {
    for transport in TRANSPORTS {
        let (mut net, joiner) = on_a_thin_line(transport, 125);
        for _ in 0..30 * 30 {
            churn(&mut net);
            net.run(1.0 / 30.0);
        }
        assert_eq!(net.closure(joiner), Some(Code::TooSlow));
    }
}

#[test]
fn unacknowledged_events_have_a_limit() {
    let (mut net, ann, bob) = two_runners();
    let deaf = net.player(bob);
    net.freeze(bob, 2.0);
    run_beside(&mut net, ann, 1, |net| {
        let speech = News::Speech("a".repeat(50_000));
        net.in_field(|room| (0..6).for_each(|_| room.send([deaf], speech.clone())));
    });
    assert_eq!(net.hooks().last().unwrap(), "left 2");
    net.run(2.0);
    assert_eq!(net.closure(bob), Some(Code::TooSlow));
}

#[derive(Clone, Default, Entity)]
struct OlderField;

impl Game for OlderField {
    const NAME: &str = "field";
    type Input = ();
    type Command = ();
    type Event = ();
    type Timer = ();

    fn setup(_: &mut Setup<Self>) {}
}

#[test]
fn a_client_with_other_rules_is_told_so() {
    let mut net = harness::<Field>();
    let stale = net.connect(Join::new("field"), Some(&Blueprint::of::<OlderField>().unwrap()));
    net.run(1.0);
    assert_eq!(net.closure(stale), Some(Code::SchemaMismatch));
    assert_eq!(net.hooks(), ["opened"]);
}
