//! Lockstep and rollback among players, who send their inputs straight to one another.

use tickwire::client::{Hosting, Join, Status, Transport};
use tickwire::testing::{Conditions, Party};
use tickwire::{Netcode, Rng};

use super::camp::Shortcuts;
use crate::melee::{Ask, desyncs, melee, modes, push};

/// Two players are 160 ms apart and back, by the relay as well as directly.
fn peers(netcode: Netcode, join: fn(Join) -> Join) -> (Party, [usize; 3]) {
    let [to_server, direct] =
        [80, 160].map(|round_trip| Conditions::round_trip_ms(round_trip).loss(0.01));
    let mut party = Party::new(&melee(), Transport::WebTransport, to_server, direct);
    let host = party.host(Join::new("melee"), Hosting::new().netcode(netcode)).unwrap();
    let all = [host, party.join(join(Join::new("melee"))), party.join(Join::new("melee"))];
    party.run(5.0);
    (party, all)
}

fn play(party: &mut Party, machines: &[usize], seconds: u32) {
    let mut rng = Rng::new(1);
    for _ in 0..10 * seconds {
        machines.iter().for_each(|&machine| push(party.client(machine), rng.below(3) as i8 - 1));
        party.run(0.1);
    }
}

#[track_caller]
fn assert_all_agree(party: &mut Party, machines: &[usize]) {
    party.client(machines[0]).send(Ask::End).unwrap();
    party.run(3.0);
    let mut ends = Vec::new();
    for &machine in machines {
        assert_eq!(desyncs(party.notices(machine)), []);
        let room = party.client(machine).room().unwrap();
        ends.push((room.is_closed(), room.tick(), room.checksum()));
    }
    assert!(ends[0].0 && ends.iter().all(|end| *end == ends[0]), "{ends:?}");
}

#[test]
fn peers_exchange_inputs_directly_and_agree() {
    for netcode in modes() {
        let (mut party, all) = peers(netcode, |join| join);
        assert_eq!(all.map(|machine| party.client(machine).direct_peers().count()), [2; 3]);
        play(&mut party, &all, 10);
        party.allow_direct(all[1], false);
        play(&mut party, &all, 10);
        assert_eq!(all.map(|machine| party.client(machine).direct_peers().count()), [1, 0, 1]);
        assert_all_agree(&mut party, &all);
    }
}

#[test]
fn a_relay_only_peer_is_in_nobodys_mesh() {
    let (mut party, all) = peers(Netcode::lockstep(), Join::relay_only);
    assert_eq!(all.map(|machine| party.client(machine).direct_peers().count()), [1, 0, 1]);
    assert!(!party.has_heard(all[1], "socket"));
}

#[test]
fn in_lockstep_a_guest_waits_for_one_trip_and_not_for_two() {
    let delay = |join| {
        let (mut party, all) = peers(Netcode::lockstep(), join);
        play(&mut party, &all, 10);
        party.client(all[1]).stats().delay.as_millis()
    };
    let (meshed, unmeshed) = (delay(|join| join), delay(Join::relay_only));
    assert!(meshed + 50 < unmeshed, "{meshed} ms against {unmeshed}");
}

#[test]
fn a_room_of_peers_changes_hosts() {
    for netcode in modes() {
        let (mut party, all @ [host, rest @ ..]) = peers(netcode, |join| join);
        play(&mut party, &all, 3);
        party.kill(host);
        party.run(5.0);
        assert_eq!(
            rest.map(|machine| party.client(machine).status().clone()),
            [Status::Joined, Status::Joined]
        );
        play(&mut party, &rest, 8);
        assert_eq!(rest.map(|machine| party.client(machine).direct_peers().count()), [1, 1]);
        assert_all_agree(&mut party, &rest);
    }
}
