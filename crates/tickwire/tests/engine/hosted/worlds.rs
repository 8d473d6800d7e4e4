//! Saved worlds.

use tickwire::client::{Client, Hosting, SavedWorld, Status};
use tickwire::testing::{Conditions, Party};
use tickwire::{Blueprint, Code, Reason};

use super::camp::*;
use crate::melee::melee;
use crate::support::TRANSPORTS;

/// Ann and Cy have accounts. Each diary has its writer's name, and Bob had left before it was saved.
fn world() -> SavedWorld {
    let mut party = party();
    let ann = party.host(named("Ann").secret("1"), Hosting::new().persistent()).unwrap();
    let [bob, cy] = [named("Bob"), named("Cy").secret("3")].map(|join| party.join(join));
    for (machine, name) in [(ann, "Ann"), (bob, "Bob"), (cy, "Cy")] {
        party.ask(machine, Deed::Write(name.into())).unwrap();
    }
    party.client(bob).leave();
    party.run(40.0);
    assert_eq!(party.camp(ann).journal[3..], ["dropped 2"]);
    party.save(ann).unwrap()
}

#[test]
fn returning_players_get_their_own_characters_whoever_hosts() {
    let mut party = party();
    let cy = party.host(named("Cyril").secret("3"), Hosting::new().world(world())).unwrap();
    let [impostor, bob, ann] =
        [named("Ann"), named("BOB"), named("").secret("1")].map(|join| party.join(join));
    party.run(0.5);
    assert_eq!(
        [cy, impostor, bob, ann].map(|machine| party.camper(machine).diary),
        ["Cy", "", "Bob", "Ann"]
    );
    let names: Vec<_> =
        party.client(ann).lobby().members.iter().map(|member| member.name.clone()).collect();
    assert_eq!(names, ["Ann", "BOB", "Cyril", "Ann"]);
    assert_eq!(party.client(cy).player(), party.client(ann).lobby().host);
    assert_eq!(party.ask(bob, Deed::Dig), Ok(Some(1)));
    party.client(bob).set_input(true).unwrap();
    party.run(1.0);
    assert!(party.client(cy).iter::<Camper>().any(|(_, camper)| camper.x > 30.0));
}

#[test]
fn a_kept_seat_survives_a_change_of_host_and_is_freed_by_a_kick() {
    let mut party = party();
    let ann = party.host(named("Ann").secret("1"), Hosting::new().world(world())).unwrap();
    let di = party.join(named("Di"));
    let ed = party.join(named("Ed"));
    let full = Reason::new(Code::RoomFull, "the world's seats are all kept, for Ann, Bob, Cy, Di");
    assert_eq!(*party.client(ed).status(), Status::Closed(full));
    party.client(ann).leave();
    party.run(2.0);
    let bob = party.join(named("Bob"));
    assert_eq!(party.camper(bob).diary, "Bob");
    let absent = party.client(di).lobby().members[2].id;
    party.client(di).kick(absent).unwrap();
    party.run(1.0);
    let ed = party.join(named("Ed"));
    assert_eq!(party.closure(ed), None);
}

#[test]
fn a_host_who_has_left_saves_the_room_with_their_character_in_it() {
    let mut first = party();
    let ann = first.host(named("Ann"), Hosting::new()).unwrap();
    first.client(ann).send(Deed::Write("last words".into())).unwrap();
    first.client(ann).leave();
    first.run(3.0);
    let mut second = party();
    let ann = second.host(named("Ann"), Hosting::new().world(first.save(ann).unwrap())).unwrap();
    assert_eq!(second.camper(ann).diary, "last words");
}

#[test]
fn a_seat_becomes_the_account_of_whoever_signs_in_to_it_and_follows_that_to_another_device() {
    let mut party = party();
    party.host(named("Ann").secret("1"), Hosting::new().world(world())).unwrap();
    let phone = party.join(named("Bob").secret("2"));
    assert_eq!(party.ask(phone, Deed::Sign), Ok(Some(2)));
    let tablet = party.join(named("Robert").secret("2"));
    party.run(0.5);
    assert_eq!(
        (party.closure(phone), party.camper(tablet).diary),
        (Some(Code::Replaced), "Bob".into())
    );
    assert_eq!(party.client(tablet).lobby().members.len(), 3);
}

#[test]
fn a_world_opens_as_editors_and_mail_leave_it() {
    let text = world().as_str().to_owned();
    let lines: Vec<_> = text.as_bytes().chunks(76).map(String::from_utf8_lossy).collect();
    let mut party = party();
    let world = SavedWorld::from(format!("\u{feff}{}\r\n", lines.join("\r\n")));
    let bob = party.host(named("Bob"), Hosting::new().world(world)).unwrap();
    assert_eq!(party.camper(bob).diary, "Bob");
}

#[test]
fn a_bad_world_is_refused_with_its_cause() {
    let refusal = |rules: &Blueprint, text: &str| {
        let mut party =
            Party::new(rules, TRANSPORTS[0], Conditions::default(), Conditions::default());
        let join = tickwire::client::Join::new(rules.schema().name());
        let reason = party.host(join, Hosting::new().world(text.to_owned().into())).unwrap_err();
        (reason.code(), reason.message().to_owned())
    };
    let (camp, world) = (Blueprint::of::<Camp>().unwrap(), world());
    let text = world.as_str();
    for other in ["", "{\"world\": 1}"] {
        assert_eq!(refusal(&camp, other), (Code::BadWorld, "this is not a saved world".into()));
    }
    for end in (4..text.len()).step_by(7) {
        assert_eq!(
            refusal(&camp, &text[..end]),
            (Code::BadWorld, "the saved world is damaged".into())
        );
    }
    let newer = refusal(&camp, &text.replacen("VFdXRAE", "VFdXRAI", 1));
    assert!(newer.1.contains("format 2"), "{newer:?}");
    assert_eq!(refusal(&melee(), text).0, Code::SchemaMismatch);
    assert_eq!(refusal(&camp, &"A".repeat(33 << 20)).0, Code::TooLarge);
}

#[test]
fn a_player_who_is_back_before_they_are_missed_gets_no_second_seat() {
    let mut party = party();
    party.host(named("Ann").secret("1"), Hosting::new().world(world())).unwrap();
    let bob = party.join(named("Bob"));
    party.kill(bob);
    let early = party.join(named("bob"));
    assert_eq!(party.closure(early), Some(Code::NameTaken));
    party.run(10.0);
    let bob = party.join(named("Bob"));
    assert_eq!(party.camper(bob).diary, "Bob");
    assert_eq!(party.client(bob).lobby().members.len(), 3);
}

#[test]
fn a_host_with_no_server_gets_the_seat_of_their_account_by_its_name() {
    let (mut party, rules) = (party(), vec![Blueprint::of::<Camp>().unwrap()]);
    let cy = Client::host(named("Cy"), Hosting::new().world(world()), rules, false).unwrap();
    let cy = party.add(cy);
    assert_eq!(party.camper(cy).diary, "Cy");
    assert_eq!(party.ask(cy, Deed::Sign), Ok(Some(3)));
}
