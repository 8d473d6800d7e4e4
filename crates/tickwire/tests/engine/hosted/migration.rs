//! The room outlives its host.

use tickwire::client::{Client, Hosting, Notice, RoomPath, Status};
use tickwire::testing::{Conditions, Party};
use tickwire::{Blueprint, Code, Tick};

use super::camp::*;
use crate::support::TRANSPORTS;

/// Runs until a machine is playing under a new host, and returns the seconds that this took.
fn await_migration(party: &mut Party, machine: usize) -> f32 {
    let mut seen = Vec::new();
    let seconds = party.run_until(|party| {
        let is_news = |it: &Notice| {
            matches!(
                it,
                Notice::Reconnecting | Notice::Migrated | Notice::Reconnected | Notice::Closed(_)
            )
        };
        seen.extend(party.notices(machine).into_iter().filter(is_news));
        seen.last().is_some_and(|last| matches!(last, Notice::Reconnected | Notice::Closed(_)))
    });
    assert_eq!(seen, [Notice::Reconnecting, Notice::Migrated, Notice::Reconnected]);
    seconds
}

#[test]
fn a_killed_hosts_room_resumes_within_5_seconds_having_lost_at_most_2() {
    for (transport, phase) in
        TRANSPORTS.into_iter().flat_map(|it| (0..5).map(move |phase| (it, phase)))
    {
        let mut party = party_on(transport);
        let [ann, bob, cy] = three(&mut party, Hosting::new());
        party.ask(cy, Deed::Write("mine".into())).unwrap();
        party.run(1.5 + 0.2 * phase as f32);
        let seat = (
            party.client(cy).player(),
            party.client(cy).mine::<Camper>(),
            party.client(cy).ticket(),
        );
        let last = party.client(ann).tick();
        party.kill(ann);

        let seconds = await_migration(&mut party, cy);
        let lost = last.0.saturating_sub(party.client(cy).tick().0);
        assert!(seconds < 5.0 && lost <= 2 * TICK_RATE, "{seconds} s, {lost} ticks");
        party.run(1.0);
        assert_eq!(
            seat,
            (
                party.client(cy).player(),
                party.client(cy).mine::<Camper>(),
                party.client(cy).ticket()
            )
        );
        let host = party.client(bob).player();
        assert_eq!(
            (&*party.client(cy).lobby().code.clone(), party.client(cy).lobby().host),
            ("TESTCODE", host)
        );
        assert_eq!(
            [party.client(bob).path(), party.client(cy).path()],
            [RoomPath::Local, RoomPath::Direct]
        );
        assert_eq!(party.ask(cy, Deed::Dig), Ok(Some(1)));

        party.client(cy).set_input(true).unwrap();
        party.run(40.0);
        assert!(party.camper(cy).x > 2300.0);
        assert_eq!(party.camp(cy).journal[3..], ["dropped 1", "left 1"]);
    }
}

#[test]
fn a_host_who_leaves_hands_over_at_once_and_nothing_is_lost() {
    let mut party = party();
    let [ann, bob, cy] = three(&mut party, Hosting::new());
    party.ask(cy, Deed::Note(1)).unwrap();
    party.client(ann).send(Deed::Note(2)).unwrap();
    party.client(ann).leave();
    assert!(await_migration(&mut party, cy) < 0.6);
    party.run(0.5);
    assert_eq!(party.camp(cy).notes, [1, 2]);
    assert_eq!(party.camp(cy).journal[3..], ["left 1"]);

    party.client(bob).leave();
    await_migration(&mut party, cy);
    assert_eq!(
        (party.client(cy).path(), party.authorities()),
        (RoomPath::Local, vec![ann, bob, cy])
    );
    party.client(cy).leave();
    party.run(1.0);
    assert!(party.is_over());
}

#[test]
fn a_hosts_last_events_reach_every_guest_before_the_room_passes_on() {
    let camp = Blueprint::of::<Camp>().unwrap();
    // The direct paths are slower than the relay, which brings the news.
    let (to_server, direct) =
        (Conditions::round_trip_ms(20), Conditions::round_trip_ms(200).loss(0.2));
    for phase in 0..6 {
        let mut party = Party::new(&camp, TRANSPORTS[0], to_server, direct);
        let [ann, bob, cy] = three(&mut party, Hosting::new());
        party.run(phase as f32 / 60.0);
        party.set_busy(cy, true);
        party.client(ann).send(Deed::Note(7)).unwrap();
        party.client(ann).leave();
        party.run(1.5);
        party.set_busy(cy, false);
        party.run(3.0);
        let events = party.notices(bob).into_iter().filter_map(|notice| match notice {
            Notice::Event(event) => Some(number(&event)),
            _ => None,
        });
        assert_eq!((events.collect(), party.camp(cy).notes), (vec![7], vec![7]));
    }
}

#[test]
fn a_large_room_is_handed_over_whole_on_slow_links() {
    let camp = Blueprint::of::<Camp>().unwrap();
    let slow = Conditions::round_trip_ms(100).kilobytes_per_second(200);
    let mut party = Party::new(&camp, TRANSPORTS[0], slow, Conditions::default());
    let [ann, bob, cy] = three(&mut party, Hosting::new());
    party.ask(ann, Deed::Hoard(18)).unwrap();
    party.run(1.5);
    party.ask(ann, Deed::Note(1)).unwrap();
    party.client(ann).leave();
    party.run(15.0);
    assert_eq!(party.ask(cy, Deed::Note(2)), Ok(None));
    assert_eq!((party.authorities(), party.camp(cy).notes), (vec![ann, bob], vec![1, 2]));
}

#[test]
fn a_successor_who_cannot_fetch_the_room_in_time_is_passed_over() {
    let mut party = party();
    let [ann, _, cy] = three(&mut party, Hosting::new());
    party.ask(ann, Deed::Hoard(10)).unwrap();
    party.run(5.0);
    party.set_conditions(Conditions::default().kilobytes_per_second(10));
    party.kill(ann);
    party.run(4.0);
    party.set_conditions(Conditions::default());
    party.run(24.0);
    assert_eq!((party.authorities(), party.ask(cy, Deed::Dig)), (vec![ann, cy], Ok(Some(1))));
}

#[test]
fn a_client_that_takes_a_running_hosts_ticket_keeps_the_seat() {
    for has_guest in [false, true] {
        let mut party = party();
        let ann = party.host(named("Ann"), Hosting::new()).unwrap();
        let bob = has_guest.then(|| party.join(named("Bob")));
        party.ask(ann, Deed::Write("mine".into())).unwrap();
        let ticket = party.client(ann).ticket().unwrap();
        let again = party.resume(ticket);
        party.run(1.0);
        assert_eq!((party.closure(ann), party.closure(again)), (Some(Code::Replaced), None));
        assert_eq!(party.camper(again).diary, "mine");
        assert_eq!(party.authorities(), [ann, bob.unwrap_or(again)]);
    }
}

#[test]
fn a_busy_hosts_seat_never_expires() {
    let mut party = party();
    let [ann, bob, _] = three(&mut party, Hosting::new());
    party.set_busy(ann, true);
    party.run(45.0);
    party.set_busy(ann, false);
    party.run(2.0);
    assert_eq!(party.ask(ann, Deed::Dig), Ok(Some(1)));
    assert_eq!(party.camp(bob).journal[3..], ["dropped 1", "returned 1"]);
}

#[test]
fn a_host_who_is_cut_off_and_let_back_is_a_guest_and_never_a_second_authority() {
    for (keeps_direct, tenths) in
        [false, true].into_iter().flat_map(|it| (10..40).step_by(2).map(move |n| (it, n)))
    {
        let mut party = party();
        let [ann, bob, cy] = three(&mut party, Hosting::new());
        party.allow_server(ann, false);
        party.allow_direct(ann, keeps_direct);
        party.run(tenths as f32 / 10.0);
        party.allow_server(ann, true);
        party.run(8.0);
        assert_eq!(party.authorities(), [ann, bob]);
        assert_ne!(party.client(ann).path(), RoomPath::Local);
        party.ask(ann, Deed::Note(7)).unwrap();
        party.run(0.5);
        assert_eq!([ann, bob, cy].map(|machine| party.camp(machine).notes), [[7], [7], [7]]);
        assert_eq!(party.client(bob).player(), party.client(ann).lobby().host);
    }
}

#[test]
fn only_a_successor_receives_hidden_fields() {
    let mut party = party();
    let [ann, bob, cy] = three(&mut party, Hosting::new());
    party.ask(ann, Deed::Write("Ann's own words".into())).unwrap();
    party.ask(cy, Deed::Write("Cy's own words".into())).unwrap();
    party.run(3.0);
    let knows = |party: &Party, machine| {
        [TREASURE, "Ann's own", "Cy's own"].map(|text| party.has_heard(machine, text))
    };
    assert_eq!([knows(&party, bob), knows(&party, cy)], [[false; 3], [false, false, true]]);
    party.kill(ann);
    party.run(6.0);
    assert_eq!([knows(&party, bob), knows(&party, cy)], [[true; 3], [false, false, true]]);
}

#[test]
fn a_request_that_the_old_host_never_answered_fails_by_name() {
    let mut party = party();
    let [ann, _, cy] = three(&mut party, Hosting::new());
    party.kill(ann);
    assert_eq!(party.ask(cy, Deed::Note(1)), Err(Code::HostChanged));
    party.run(2.0);
    assert_eq!(party.ask(cy, Deed::Note(2)), Ok(None));
    assert_eq!(party.camp(cy).notes, [2]);
}

#[test]
fn the_successor_is_a_player_who_is_there_and_has_the_rules() {
    let mut party = party();
    let ann = party.host(named("Ann"), Hosting::new()).unwrap();
    let watcher = party.join(named("Watcher").spectate());
    let bare = party.add(Client::new(named("Bare"), Vec::new()));
    let [gone, di] = ["Gone", "Di"].map(|name| party.join(named(name)));
    party.run(2.0);
    party.kill(gone);
    party.kill(ann);
    party.run(12.0);
    assert_eq!(party.authorities(), [ann, di]);
    for machine in [watcher, bare] {
        assert_eq!(*party.client(machine).status(), Status::Joined);
        assert!(party.client(machine).tick() > Tick(5 * TICK_RATE));
    }
    party.client(di).leave();
    party.run(31.0);
    assert_eq!([party.closure(watcher), party.closure(bare)], [Some(Code::HostLeft); 2]);
}

#[test]
fn a_lone_host_who_reloads_has_their_room_back_each_time() {
    let mut party = party();
    let mut ann = party.host(named("Ann"), Hosting::new()).unwrap();
    party.ask(ann, Deed::Note(1)).unwrap();
    for _ in 0..12 {
        party.run(2.0);
        let ticket = party.client(ann).ticket().unwrap();
        party.kill(ann);
        ann = party.resume(ticket);
        assert_eq!((party.client(ann).path(), party.camp(ann).notes), (RoomPath::Local, vec![1]));
    }
}

#[test]
fn a_member_has_eight_short_terms_in_a_row() {
    for (long_term, terms) in [(None, 16), (Some(3), 17)] {
        let mut party = party();
        party.host(named("Ann"), Hosting::new()).unwrap();
        party.join(named("Bob"));
        for term in 1..=20 {
            party.run(if long_term == Some(term) { 61.0 } else { 5.0 });
            let host = party.authorities().pop().unwrap();
            party.allow_server(host, false);
            party.run(3.0);
            party.allow_server(host, true);
        }
        assert_eq!(party.authorities().len(), terms);
    }
}

#[test]
fn a_successor_whose_room_fails_stays_as_a_guest_and_is_not_asked_again() {
    let mut party = party();
    let [ann, bob, cy] = three(&mut party, Hosting::new());
    party.client(ann).leave();
    party.run_until(|party| party.client(bob).path() == RoomPath::Local);
    party.client(bob).room_failed("the Worker did not load");
    party.run(1.5);
    assert_eq!(party.client(cy).path(), RoomPath::Local);
    assert_eq!(party.ask(bob, Deed::Dig), Ok(Some(1)));
    party.client(cy).leave();
    party.run(2.0);
    assert_eq!(party.closure(bob), Some(Code::HostLeft));
}

#[test]
fn without_migration_the_room_ends_with_its_host() {
    for is_killed in [false, true] {
        let mut party = party();
        let [ann, bob, _] = three(&mut party, Hosting::new().without_migration());
        if is_killed {
            party.kill(ann)
        } else {
            party.client(ann).leave()
        }
        party.run_until(|party| party.closure(bob).is_some());
        assert_eq!(
            (party.closure(bob), party.has_heard(bob, TREASURE)),
            (Some(Code::HostLeft), false)
        );
    }
}

#[test]
fn a_large_room_passes_on_and_one_past_the_limit_closes() {
    for (hoards, closure) in [(4, None), (22, Some(Code::HostLeft))] {
        let mut party = party();
        let [ann, bob, _] = three(&mut party, Hosting::new());
        party.ask(ann, Deed::Hoard(hoards)).unwrap();
        party.ask(ann, Deed::Note(1)).unwrap();
        party.run(4.0);
        party.kill(ann);
        party.run(35.0);
        assert_eq!((party.closure(bob), party.camp(bob).notes), (closure, vec![1]));
    }
}

#[test]
fn a_newcomer_to_a_room_whose_host_has_gone_is_told_so() {
    // One who comes before the server has noticed waits, in case there is a successor.
    for (absence, longest_wait) in [(0.5, 16), (3.0, 1)] {
        let mut party = party();
        party.host(named("Ann"), Hosting::new()).map(|ann| party.kill(ann)).unwrap();
        party.run(absence);
        let began = party.now();
        let bob = party.join(named("Bob"));
        assert_eq!(party.closure(bob), Some(Code::HostLeft));
        assert!((party.now() - began).as_secs() < longest_wait);
    }
}

#[test]
fn a_host_who_reloads_with_no_checkpoint_to_go_on_from_is_soon_told() {
    let mut party = party();
    let ann = party.host(named("Ann"), Hosting::new().without_migration()).unwrap();
    let (ticket, began) = (party.client(ann).ticket().unwrap(), party.now());
    party.kill(ann);
    let ann = party.resume(ticket);
    assert_eq!(party.closure(ann), Some(Code::HostLeft));
    assert!((party.now() - began).as_secs() < 3);
}

#[test]
fn a_host_who_resumes_with_no_rules_is_refused_and_may_try_again() {
    let mut party = party();
    let ann = party.host(named("Ann"), Hosting::new()).unwrap();
    party.ask(ann, Deed::Note(1)).unwrap();
    party.run(2.0);
    let ticket = party.client(ann).ticket().unwrap();
    party.kill(ann);
    let bare = party.add(Client::resume(ticket, Vec::new()));
    assert_eq!(party.closure(bare), Some(Code::NeedsRules));
    let ann = party.resume(ticket);
    assert_eq!(party.camp(ann).notes, [1]);
}

#[test]
fn a_guest_who_keeps_to_the_relay_or_resumed_with_no_rules_is_passed_over() {
    let mut party = party();
    let ann = party.host(named("Ann"), Hosting::new()).unwrap();
    let [bob, _, di] =
        [named("Bob"), named("Cy").relay_only(), named("Di")].map(|join| party.join(join));
    let ticket = party.client(bob).ticket().unwrap();
    party.add(Client::resume(ticket, Vec::new()));
    party.client(ann).leave();
    party.run(1.5);
    assert_eq!(party.authorities(), [ann, di]);
}
