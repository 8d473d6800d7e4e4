//! Peers that come apart, and those that only seem to.

use tickwire::client::Status;
use tickwire::testing::Conditions;
use tickwire::{Code, Netcode, Tick};

use crate::melee::*;
use crate::support::Shortcuts;

#[test]
fn a_use_of_outside_state_is_named_by_its_first_tick_entity_and_field() {
    for netcode in modes() {
        let (mut net, [ann, bob]) = peers(netcode);
        let (fighter, _) = net.actual::<Fighter>(ann);
        net.ask(ann, Ask::Leak).unwrap();
        let tick = Tick(net.room().game::<Melee>().leaks_from);
        net.run(4.0);
        for peer in [ann, bob] {
            let first = desyncs(net.notices(peer)).remove(0);
            assert_eq!(
                (first.tick, first.entity, first.field.as_deref()),
                (tick, Some(fighter), Some("Fighter.mood"))
            );
            let Status::Closed(reason) = net.client(peer).status() else {
                panic!("it is repaired for ever")
            };
            assert_eq!(reason.code(), Code::Desync);
            assert!(reason.message().contains("differs in Fighter.mood of entity 1"), "{reason}");
        }
        let warnings = net.warnings();
        assert_eq!(
            warnings.iter().map(|it| it.contains("has lost its seat")).collect::<Vec<_>>(),
            [false, false, true, true]
        );
        assert!(
            warnings[0].contains(&format!("tick {tick} differs in Fighter.mood")),
            "{warnings:?}"
        );
    }
}

#[test]
fn a_peer_that_comes_apart_once_goes_on_from_the_servers_state() {
    for netcode in modes() {
        let (mut net, [ann]) = peers(netcode);
        push(net.client(ann), 1);
        let barrel = net.edit(|_: &mut Melee, room| room.spawn(Barrel { number: 5 }));
        let tick = net.room().tick() + 1;
        net.run(3.0);
        let reports: Vec<_> = desyncs(net.notices(ann)).iter().map(ToString::to_string).collect();
        assert_eq!(reports, [format!("tick {tick} differs in whether Barrel {barrel} exists")]);
        assert_eq!(net.client(ann).get::<Barrel>(barrel).unwrap().number, 5);
        assert_eq!(net.warnings().len(), 1);
        assert_all_agree(&mut net, &[ann]);
    }
}

#[test]
fn a_desync_that_is_found_too_late_names_its_tick_alone() {
    let (mut net, [ann]) = peers(Netcode::lockstep());
    net.hide(ann, 4.0);
    net.edit(|game: &mut Melee, _| game.gold = 9);
    let tick = net.room().tick() + 1;
    net.run(6.0);
    let [desync] = &desyncs(net.notices(ann))[..] else { panic!("one report was due") };
    assert_eq!((desync.tick, desync.entity), (tick, None));
    assert_eq!(net.client(ann).game::<Melee>().unwrap().gold, 9);
}

#[test]
fn checksums_that_fall_due_while_every_guess_is_wrong_raise_no_alarm() {
    let (mut net, [ann, bob]) = peers(Netcode::rollback());
    net.set_conditions(Conditions::round_trip_ms(250));
    net.run(5.0);
    let before = net.client(ann).stats();
    for frame in 0..600 {
        push(net.client(bob), [1, 0, -1][frame % 3]);
        net.step();
        assert!(net.client(ann).stats().guessed > 10);
    }
    let after = net.client(ann).stats();
    assert!(after.rollbacks - before.rollbacks > 550 && after.frames - before.frames > 590);
    assert_eq!(desyncs(net.notices(ann)), []);
    assert_all_agree(&mut net, &[ann, bob]);
}
