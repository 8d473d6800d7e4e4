//! Recording rooms, and playing them again.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use tickwire::client::{Notice, Viewer};
use tickwire::dynamic::{Dynamic, Field, Kind, Rules, Type};
use tickwire::testing::{Conditions, Harness};
use tickwire::{Blueprint, Code, Netcode, Replay, ReplayError, Setup, Tick};

use crate::melee::*;
use crate::support::{Shortcuts, code};

const FRAME: Duration = Duration::from_millis(20);

/// 70 seconds of play, with the checksum after each tick.
fn played(game: &Blueprint) -> (Harness, Vec<u64>) {
    let mut net = Harness::of(game, 4);
    net.set_conditions(Conditions::round_trip_ms(60));
    net.record();
    net.logs();
    let (ann, bob) = (net.join("Ann"), net.join("Bob"));
    for second in 0..70 {
        net.client(ann).set_input(Pad { push: 1, fire: second == 40 }).unwrap();
        net.client(bob).send(Ask::Roll(second)).unwrap();
        net.run(1.0);
    }
    net.ask(ann, Ask::End).unwrap();
    let mut room = tickwire::Simulation::new(game, 4);
    let mut checksums = vec![room.checksum()];
    for log in net.logs() {
        room.step(&log);
        checksums.push(room.checksum());
    }
    checksums.dedup();
    (net, checksums)
}

#[test]
fn a_room_of_any_mode_verifies_and_can_be_entered_at_any_tick() {
    for game in [melee(), melee().on_peers(Netcode::rollback()).unwrap()] {
        let (mut net, checksums) = played(&game);
        let replay = Replay::read(net.replay()).unwrap();
        assert_eq!(
            (replay.ending(), replay.last_tick()),
            (Some("the room has closed"), net.room().tick())
        );
        assert_eq!(replay.players().collect::<Vec<_>>(), ["Ann", "Bob"]);
        assert_eq!(replay.verify(&melee()).unwrap().checksum(), net.room().checksum());
        for tick in [0, 1, 1799, 1800, 1801, 4000, 99_999] {
            let expected = checksums.get(tick).or(checksums.last()).copied();
            assert_eq!(
                Some(replay.room_at(&melee(), Tick(tick as u64)).unwrap().checksum()),
                expected
            );
        }
    }
}

#[test]
fn a_file_that_was_cut_off_plays_up_to_its_last_whole_tick() {
    let (mut net, checksums) = played(&melee());
    let whole = net.replay();
    let mut reached = Vec::new();
    for length in (whole.len() / 2..).take(60) {
        let replay = Replay::read(whole[..length].into()).unwrap();
        assert_eq!(replay.ending(), None);
        assert_eq!(
            replay.verify(&melee()).unwrap().checksum(),
            checksums[replay.last_tick().0 as usize]
        );
        reached.push(replay.last_tick().0);
    }
    reached.dedup();
    assert!(reached.len() > 2 && reached.windows(2).all(|pair| pair[1] == pair[0] + 1));
}

#[test]
fn a_room_that_ran_otherwise_is_told_by_its_second_and_then_by_its_field() {
    let mut net = Harness::new::<Melee>();
    net.record();
    net.join("Ann");
    net.run(2.5);
    net.edit(|game: &mut Melee, _| game.gold = 3);
    net.run(30.0);
    let replay = Replay::read(net.replay()).unwrap();
    assert_eq!(
        replay.verify(&melee()).err().unwrap().to_string(),
        "the rules do not play the replay as it was recorded: tick 180 differs in its checksum, and tick \
         1800 differs in Melee.gold of entity 0 (Int(0) against Int(3))"
    );
    let mut viewer = Viewer::new(&melee(), replay).unwrap();
    let notices = (0..500).flat_map(|_| viewer.update(FRAME)).collect();
    assert_eq!(desyncs(notices).iter().map(|desync| desync.tick).collect::<Vec<_>>(), [Tick(180)]);
}

#[test]
fn the_replay_of_a_panic_has_the_tick_that_caused_it() {
    let mut net = Harness::new::<Melee>();
    net.record();
    let ann = net.join("Ann");
    net.client(ann).send(Ask::Panic).unwrap();
    catch_unwind(AssertUnwindSafe(|| net.run(1.0))).unwrap_err();
    let replay = Replay::read(net.replay()).unwrap();
    let panic = catch_unwind(AssertUnwindSafe(|| drop(replay.verify(&melee())))).unwrap_err();
    assert_eq!(panic.downcast_ref(), Some(&"as asked"));
}

#[test]
fn other_rules_and_newer_formats_are_named() {
    struct Idle;
    impl Rules for Idle {}
    let game =
        |name, change: fn(&mut Setup<Dynamic>)| Blueprint::dynamic(name, change, || Idle).unwrap();
    let mut net = Harness::of(&game("idle", |_| {}), 1);
    net.record();
    net.run(2.0);
    let mut bytes = net.replay();
    let replay = Replay::read(bytes.clone()).unwrap();
    replay.verify(&game("idle", |setup| _ = setup.max_players(2))).unwrap();
    for (other, difference) in [
        (game("busy", |_| {}), "its game is `idle`, not `busy`"),
        (game("idle", |setup| _ = setup.version(2)), "it is of version 0 of `idle`, not 2"),
        (game("idle", |setup| _ = setup.tick_rate(60)), "it has 30 ticks a second, not 60"),
        (game("idle", |setup| _ = setup.input(Type::Bool)), "`idle` has changed its input"),
        (
            game("idle", |setup| _ = setup.kind(Kind::new("Cat", [Field::new("fed", Type::Bool)]))),
            "`idle` has changed its kind `Cat`",
        ),
    ] {
        assert_eq!(replay.verify(&other).err(), Some(ReplayError::OtherRules(difference.into())));
    }
    bytes[4] = 2;
    let message = "the replay has format 2, and this version of Tickwire reads format 1";
    assert_eq!(Replay::read(bytes).unwrap_err().to_string(), message);
    assert_eq!(Replay::read(b"PK\x03\x04".into()).err(), Some(ReplayError::NotAReplay));
}

#[test]
fn a_viewer_plays_pauses_hurries_and_seeks() {
    let (mut net, _) = played(&melee());
    let mut viewer = Viewer::new(&melee(), Replay::read(net.replay()).unwrap()).unwrap();
    assert!(viewer.update(Duration::ZERO).contains(&Notice::Joined));
    let second = |viewer: &mut Viewer| {
        let start = viewer.tick();
        let notices: Vec<_> = (0..50).flat_map(|_| viewer.update(FRAME)).collect();
        (
            viewer.tick() - start,
            notices.iter().filter(|notice| matches!(notice, Notice::Event(_))).count(),
        )
    };
    assert!(matches!(second(&mut viewer), (59..=60, 1)));
    assert_eq!(viewer.lobby().members[1].name, "Bob");
    viewer.set_speed(0.0).unwrap();
    assert_eq!(second(&mut viewer), (0, 0));
    viewer.set_speed(16.0).unwrap();
    assert!(matches!(second(&mut viewer), (959..=961, 16)));

    viewer.set_speed(0.0).unwrap();
    for tick in [3000, 600].map(Tick) {
        viewer.seek(tick).unwrap();
        assert_eq!((second(&mut viewer).1, viewer.tick()), (0, tick));
        let room = viewer.replay().room_at(&melee(), tick).unwrap();
        let (id, fighter) = room.iter::<Fighter>().next().unwrap();
        assert_eq!(viewer.get(id).as_ref(), Some(fighter));
        assert_eq!(viewer.iter::<Barrel>().count(), room.iter::<Barrel>().count());
    }
    viewer.set_speed(64.0).unwrap();
    (0..3).for_each(|_| _ = second(&mut viewer));
    assert_eq!(viewer.tick(), viewer.replay().last_tick());
    assert_eq!(code(viewer.set_speed(f32::NAN)), Some(Code::OutOfRange));
    assert_eq!(code(viewer.send(Ask::Buy)), Some(Code::Spectating));
}
