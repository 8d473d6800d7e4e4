//! Traffic moves between the relay and a direct path, and the game does not notice.

use tickwire::client::{Hosting, Notice, RoomPath, Transport};
use tickwire::testing::{Conditions, Party};
use tickwire::{Blueprint, Rng};

use super::camp::*;
use crate::support::TRANSPORTS;

fn relayed_in_a_second(party: &mut Party) -> usize {
    let before = party.relayed_bytes();
    party.run(1.0);
    party.relayed_bytes() - before
}

#[test]
fn play_starts_on_the_relay_and_moves_to_a_direct_path() {
    let mut party = party();
    let ann = party.host(named("Ann"), Hosting::new()).unwrap();
    party.allow_direct(1, false);
    let began = party.now();
    let bob = party.join(named("Bob"));
    assert!((party.now() - began).as_millis() < 400);
    party.run(2.0);
    assert_eq!(
        [party.client(ann).path(), party.client(bob).path()],
        [RoomPath::Local, RoomPath::Relay]
    );
    let (slow, busy) = (party.client(bob).stats().round_trip, relayed_in_a_second(&mut party));

    party.notices(bob);
    party.allow_direct(bob, true);
    assert!(party.run_until(|party| party.client(bob).path() == RoomPath::Direct) < 0.5);
    party.run(5.0);
    assert!(relayed_in_a_second(&mut party) < busy / 5);
    assert!(party.client(bob).stats().round_trip < slow * 3 / 4);
    assert_eq!(party.notices(bob), []);
}

#[test]
fn a_relay_only_player_has_no_direct_path_and_a_relay_only_host_gives_none() {
    for is_the_host in [false, true] {
        let mut party = party();
        let shy = |name, is_shy| if is_shy { named(name).relay_only() } else { named(name) };
        let ann = party.host(shy("Ann", is_the_host), Hosting::new()).unwrap();
        let [bob, cy] = [shy("Bob", !is_the_host), named("Cy")].map(|join| party.join(join));
        party.run(3.0);
        let expected =
            [RoomPath::Relay, if is_the_host { RoomPath::Relay } else { RoomPath::Direct }];
        assert_eq!([party.client(bob).path(), party.client(cy).path()], expected);
        // In a party, that is what an address looks like.
        assert_eq!(
            [ann, bob, cy].map(|it| party.has_heard(it, "socket")),
            [!is_the_host, false, !is_the_host]
        );
    }
}

#[test]
fn a_cut_path_costs_under_a_second() {
    for transport in TRANSPORTS {
        let mut party = party_on(transport);
        let [_, bob, _] = three(&mut party, Hosting::new());
        assert_eq!(party.client(bob).path(), RoomPath::Direct);
        party.allow_direct(bob, false);
        let began = party.now();
        party.ask(bob, Deed::Note(1)).unwrap();
        assert!((party.now() - began).as_millis() < 1000, "{:?}", party.now() - began);
        assert_eq!(party.client(bob).path(), RoomPath::Relay);

        // By now that attempt has been given up, so this takes a new one.
        party.run(15.0);
        party.allow_direct(bob, true);
        party.run_until(|party| party.client(bob).path() == RoomPath::Direct);
    }
}

#[test]
fn no_reliable_message_is_lost_or_doubled_however_the_paths_come_and_go() {
    for seed in 0..6 {
        let bad = |round_trip| Conditions::round_trip_ms(round_trip).jitter_ms(30).loss(0.05);
        let transport = [Transport::WebSocket, Transport::WebTransport][seed % 2];
        let mut party = Party::new(&Blueprint::of::<Camp>().unwrap(), transport, bad(60), bad(20));
        let [ann, bob, cy] = three(&mut party, Hosting::new());
        let (mut rng, mut paths) = (Rng::new(seed as u64), Vec::new());
        for number in 0..300 {
            party.client(bob).send(Deed::Note(number)).unwrap();
            if rng.chance(0.15) {
                party.allow_direct([bob, cy][rng.below(2) as usize], rng.chance(0.5));
            }
            party.run(0.1);
            paths.push(party.client(bob).path());
        }
        party.run(3.0);
        paths.dedup();
        assert!(paths.len() > 3, "{paths:?}");
        for machine in [ann, bob, cy] {
            let notices = party.notices(machine);
            assert!(!notices.contains(&Notice::Reconnecting));
            let events = notices
                .iter()
                .filter_map(|it| if let Notice::Event(it) = it { Some(number(it)) } else { None });
            assert!(events.eq(0..300) && party.camp(machine).notes.into_iter().eq(0..300));
        }
    }
}
