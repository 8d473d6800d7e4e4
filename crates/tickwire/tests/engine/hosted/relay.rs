//! The relay's limits, against members and rooms that do not keep them.

use tickwire::client::{Hosting, Status};
use tickwire::testing::raw;
use tickwire::{Code, Rng};

use super::camp::*;

#[test]
fn a_member_cannot_speak_on_anothers_line() {
    let mut party = party();
    let [ann, bob, cy] = three(&mut party, Hosting::new());
    let mut reached = 0;
    for line in 0..40 {
        let words = format!("words for line {line}.");
        party.inject(bob, false, &raw::data(line, words.as_bytes()));
        party.run(0.05);
        assert!(!party.has_heard(cy, &words));
        reached += u32::from(party.has_heard(ann, &words));
    }
    assert_eq!(reached, 1);
    assert_eq!(party.ask(cy, Deed::Dig), Ok(Some(1)));
}

#[test]
fn no_description_passes_to_or_from_a_player_who_keeps_to_the_relay() {
    let mut party = party();
    let ann = party.host(named("Ann"), Hosting::new()).unwrap();
    let [bob, shy] = [named("Bob"), named("Shy").relay_only()].map(|join| party.join(join));
    for line in 0..25 {
        party.inject(ann, true, &raw::signal(line, "the room's offer"));
        party.inject(bob, false, &raw::signal(line, "Bob's offer"));
        party.inject(shy, false, &raw::signal(line, "Shy's offer"));
    }
    party.run(0.5);
    assert!(party.has_heard(bob, "the room's offer") && party.has_heard(ann, "Bob's offer"));
    assert!(!party.has_heard(shy, "offer"));
    assert!(!party.has_heard(ann, "Shy's offer") && !party.has_heard(bob, "Shy's offer"));
}

#[test]
fn a_handover_that_is_no_room_closes_the_session_by_name() {
    let mut party = party();
    let [ann, bob, cy] = three(&mut party, Hosting::new());
    party.inject(ann, true, &raw::handover(&[1; 300]));
    party.kill(ann);
    party.run(40.0);
    assert_eq!([party.closure(bob), party.closure(cy)], [Some(Code::HostLeft); 2]);
}

#[test]
fn a_member_past_a_limit_is_sent_away_and_the_rest_play_on() {
    let cases = [
        (raw::data(0, &[0; 1025]), 1, Code::TooLarge),
        (raw::data(0, &[0; 1000]), 2000, Code::Flooding),
        (vec![99], 1, Code::Malformed),
    ];
    for (packet, count, cause) in cases {
        let mut party = party();
        let [_, bob, cy] = three(&mut party, Hosting::new());
        (0..count).for_each(|_| party.inject(bob, false, &packet));
        party.run(1.0);
        assert_eq!(party.closure(bob), Some(cause));
        assert_eq!(party.camp(cy).journal.last().unwrap(), "left 2");
    }
}

#[test]
fn a_room_cannot_flood_a_guest() {
    let mut party = party();
    let [ann, bob, _] = three(&mut party, Hosting::new());
    let (before, packet) = (
        party.heard(bob).len(),
        (0..40).flat_map(|line| raw::data(line, &[0; 1000])).collect::<Vec<_>>(),
    );
    for _ in 0..10 {
        (0..300).for_each(|_| party.inject(ann, true, &packet));
        party.run(0.1);
    }
    // Of 3 MB. A second's rate and the burst are 1.3 MB.
    assert!((100_000..1_400_000).contains(&(party.heard(bob).len() - before)));
}

#[test]
fn a_room_that_breaks_the_protocol_is_replaced() {
    let mut party = party();
    let [ann, bob, cy] = three(&mut party, Hosting::new());
    party.inject(ann, true, &[99]);
    party.run(5.0);
    assert_eq!(party.authorities(), [ann, bob]);
    assert_eq!(party.ask(cy, Deed::Dig), Ok(Some(1)));
}

#[test]
fn no_packet_from_a_member_disturbs_another_and_none_from_a_room_panics_anyone() {
    let mut rng = Rng::new(1);
    for case in 0..300 {
        let mut party = party();
        let all = [
            party.host(named("Ann"), Hosting::new()).unwrap(),
            party.join(named("Bob")),
            party.join(named("Cy")),
        ];
        let is_from_room = case % 2 == 0;
        // Small numbers are tags, lines and lengths, so these get further than other bytes would.
        let packet: Vec<_> = (0..=rng.below(24))
            .map(|_| rng.below(if case % 4 < 2 { 4 } else { 12 }) as u8)
            .collect();
        party.inject(all[usize::from(!is_from_room)], is_from_room, &packet);
        party.run(if is_from_room { 3.0 } else { 0.5 });
        assert!(is_from_room || *party.client(all[2]).status() == Status::Joined, "{packet:?}");
    }
}
