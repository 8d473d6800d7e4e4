//! A hosted room is the same game as a server's.

use std::time::Duration;

use tickwire::client::{Client, Hosting, Join, RoomPath, Status};
use tickwire::{Blueprint, Code, Netcode};

use super::camp::*;
use crate::support::{TRANSPORTS, code};

#[test]
fn everyone_plays_one_game_whose_host_is_the_lobbys() {
    for transport in TRANSPORTS {
        let mut party = party_on(transport);
        let all @ [ann, ..] = three(&mut party, Hosting::new());
        all.iter().for_each(|&machine| party.client(machine).set_input(true).unwrap());
        party.run(1.0);
        all.iter().for_each(|&machine| party.client(machine).set_input(false).unwrap());
        party.run(1.0);
        let host = party.client(ann).player();
        for machine in all {
            let client = party.client(machine);
            assert_eq!((&*client.lobby().code, client.lobby().host), ("TESTCODE", host));
            assert_eq!(
                client.iter::<Camper>().filter(|(_, it)| (58.0..=64.0).contains(&it.x)).count(),
                3
            );
            assert_eq!(client.stats().corrections, 0);
        }
    }
}

#[test]
fn the_host_is_held_to_the_same_checks_as_a_guest() {
    let mut party = party();
    let [ann, bob, _] = three(&mut party, Hosting::new());
    party.ask(bob, Deed::Write("Bob's own words".into())).unwrap();
    party.run(0.5);
    assert!(party.client(ann).iter::<Camper>().all(|(_, camper)| camper.diary.is_empty()));
    for machine in [ann, bob] {
        // What no client would send.
        party.inject_on_line(machine, &[0xff; 8]);
    }
    party.run(1.0);
    assert_eq!([party.closure(ann), party.closure(bob)], [Some(Code::Malformed); 2]);
}

#[test]
fn an_input_delay_holds_the_host_back() {
    let wait = |delay| {
        let mut party = party();
        let [ann, ..] = three(&mut party, Hosting::new().input_delay(Duration::from_millis(delay)));
        let began = party.now();
        party.ask(ann, Deed::Note(1)).unwrap();
        (party.now() - began).as_millis()
    };
    let (prompt, delayed) = (wait(0), wait(200));
    assert!((160..=240).contains(&(delayed - prompt)), "{prompt} ms against {delayed}");
}

#[test]
fn a_hosted_room_cannot_call_the_backend() {
    let mut party = party();
    let ann = party.host(named("Ann").secret("7"), Hosting::new()).unwrap();
    party.ask(ann, Deed::Pay).unwrap();
    party.run(0.5);
    assert_eq!(party.camp(ann).journal, ["joined 1", "hosted"]);
}

#[test]
fn no_host_sees_a_guests_token_secret_or_ticket() {
    let mut party = party();
    let ann = party.host(named("Ann"), Hosting::new()).unwrap();
    let bob = party.join(named("Robert").token("a guest's token").secret("a guest's secret"));
    party.run(2.0);
    let ticket = party.client(bob).ticket().unwrap();
    assert!(party.has_heard(ann, "Robert") && !party.has_heard(ann, "a guest's"));
    assert_ne!(party.client(ann).ticket(), Some(ticket));
}

#[test]
fn seats_are_limited_kicked_and_given_up() {
    let mut party = party();
    let [ann, bob, cy] = three(&mut party, Hosting::new());
    let [di, ed] = ["Di", "Ed"].map(|name| party.join(named(name)));
    assert_eq!([party.closure(di), party.closure(ed)], [None, Some(Code::RoomFull)]);
    let watcher = party.add(Client::new(named("Flo").spectate(), Vec::new()));
    let kicked = party.client(bob).player().unwrap();
    party.client(ann).kick(kicked).unwrap();
    party.run(0.5);
    party.client(cy).send(Deed::Note(5)).unwrap();
    party.client(cy).leave();
    party.run(1.0);
    assert_eq!(party.closure(bob), Some(Code::Kicked));
    assert_eq!(party.camp(watcher).journal[4..], ["left 2", "left 3"]);
    assert_eq!(party.camp(watcher).notes, [5]);
}

#[test]
fn a_guest_keeps_their_seat_through_an_outage_and_a_reload() {
    let mut party = party();
    let [ann, bob, _] = three(&mut party, Hosting::new());
    let (player, ticket) = (party.client(bob).player(), party.client(bob).ticket().unwrap());
    party.allow_direct(bob, false);
    party.allow_server(bob, false);
    party.client(bob).send(Deed::Note(1)).unwrap();
    party.run(8.0);
    assert_eq!(*party.client(bob).status(), Status::Reconnecting);
    party.allow_server(bob, true);
    party.run_until(|party| *party.client(bob).status() == Status::Joined);
    party.run(1.0);
    assert_eq!(party.camp(ann).notes, [1]);

    let again = party.resume(ticket);
    party.run(1.0);
    assert_eq!((party.client(again).player(), party.closure(bob)), (player, Some(Code::Replaced)));
    assert_eq!(party.ask(again, Deed::Dig), Ok(Some(1)));
}

#[test]
fn a_game_that_ends_closes_the_session() {
    let mut party = party();
    let all @ [_, bob, _] = three(&mut party, Hosting::new());
    party.client(bob).send(Deed::End).unwrap();
    party.run(3.0);
    assert_eq!(all.map(|machine| party.closure(machine)), [Some(Code::RoomClosed); 3]);
    assert!(party.is_over());
    assert_eq!(party.authorities(), [0]);
}

#[test]
fn a_player_hosts_alone_with_no_server() {
    let mut party = party();
    let rules = vec![Blueprint::of::<Camp>().unwrap()];
    let ann = party.add(Client::host(named("Ann"), Hosting::new(), rules, false).unwrap());
    assert_eq!(party.ask(ann, Deed::Dig), Ok(Some(1)));
    party.run(20.0);
    assert_eq!((party.client(ann).path(), party.closure(ann)), (RoomPath::Local, None));
    assert_eq!(party.relayed_bytes(), 0);
}

#[test]
fn what_cannot_be_hosted_is_refused_at_once() {
    let mut party = party();
    let slow = Hosting::new().input_delay(Duration::from_secs(1));
    assert_eq!(code(party.host(named("Ann"), slow)), Some(Code::OutOfRange));
    assert_eq!(code(party.host(named("Ann").spectate(), Hosting::new())), Some(Code::Malformed));
    assert_eq!(code(party.host(Join::new("other"), Hosting::new())), Some(Code::NeedsRules));
    let refusal =
        party.host(named("Ann"), Hosting::new().netcode(Netcode::lockstep())).unwrap_err();
    assert!(
        refusal.code() == Code::Unsuitable && refusal.message().contains("treasure"),
        "{refusal}"
    );
}
