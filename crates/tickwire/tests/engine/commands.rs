//! Commands, and the checks that come before the rules.

use tickwire::client::{Join, Notice};
use tickwire::dynamic::Value;
use tickwire::{Code, Reason, Vec2};

use crate::field::{Crate, Door, Field, News, Order};
use crate::support::{Shortcuts, code, two_runners};

#[test]
fn a_command_is_answered_once_its_effect_shows() {
    let (mut net, ann, _) = two_runners();
    assert_eq!(net.ask(ann, Order::Note(7)), Ok(None));
    assert_eq!(net.client(ann).game::<Field>().unwrap().notes, [7]);
    assert_eq!(net.ask(ann, Order::Double(21)), Ok(Some(News::Number(42).into())));
}

#[test]
fn a_refusal_carries_the_games_own_words() {
    let (mut net, ann, _) = two_runners();
    let expected = Reason::new(Code::Refused, "the field is wet");
    assert_eq!(net.ask(ann, Order::Complain), Err(expected));
}

#[test]
fn a_command_that_does_not_fit_is_refused_before_it_is_sent() {
    let (mut net, ann, _) = two_runners();
    let mut problem = |command: Value| net.client(ann).send(command).unwrap_err().to_string();
    assert_eq!(problem(Order::Note(1_000_001).into()), "Note.0: 1000001 is outside 0 to 1000000");
    assert_eq!(problem("Note".into()), "Note.0: is missing");
    assert!(problem("Sing".into()).starts_with("there is no variant `Sing` (declared: Note, "));
}

#[test]
fn a_command_can_require_ownership_of_its_target() {
    let (mut net, ann, bob) = two_runners();
    let owner = net.player(ann);
    let target = net.in_field(|room| room.spawn_owned(owner, Crate::default()));
    assert_eq!(code(net.ask(bob, Order::Fill(target))), Some(Code::NotOwner));
    assert_eq!(code(net.ask(ann, Order::Fill(target))), None);
    assert_eq!(net.room().get::<Crate>(target).unwrap().weight, 1);
}

#[test]
fn each_command_has_its_own_rate_for_each_player() {
    let (mut net, ann, bob) = two_runners();
    for _ in 0..5 {
        net.client(ann).send(Order::Shout).unwrap();
    }
    net.client(ann).send(Order::Note(1)).unwrap();
    assert_eq!(code(net.ask(bob, Order::Shout)), None);
    net.run(0.5);
    let outcome = |notice| match notice {
        Notice::Answered { result, .. } => Some(code(result)),
        _ => None,
    };
    let (outcomes, limited): (Vec<_>, _) =
        (net.notices(ann).into_iter().filter_map(outcome).collect(), Some(Code::RateLimited));
    assert_eq!(outcomes, [None, None, limited, limited, limited, None]);
    assert_eq!(code(net.ask(ann, Order::Shout)), None);
}

#[test]
fn no_seat_wins_every_race_within_a_tick() {
    let (mut net, ann, bob) = two_runners();
    for _ in 0..10 {
        net.client(ann).send(Order::Note(1)).unwrap();
        net.client(bob).send(Order::Note(2)).unwrap();
        net.run(0.5);
    }
    let winners: Vec<_> = net.room().game::<Field>().notes.iter().step_by(2).collect();
    assert!(winners.contains(&&1) && winners.contains(&&2), "{winners:?}");
}

#[test]
fn a_spectator_can_give_no_command() {
    let (mut net, ..) = two_runners();
    let watcher = net.enter(Join::new("field").spectate()).unwrap();
    assert_eq!(code(net.ask(watcher, Order::Note(1))), Some(Code::Spectating));
}

#[test]
fn a_command_for_a_destroyed_crate_does_not_hit_the_door_that_took_its_place() {
    let (mut net, ann, _) = two_runners();
    let target = net.in_field(|room| room.spawn(Crate::default()));
    net.run(1.0);
    let request = net.client(ann).send(Order::Smash(target)).unwrap();
    net.step();
    let position = Vec2::splat(900.0);
    let door = net.in_field(|room| {
        room.despawn(target);
        room.spawn(Door { position })
    });
    let mut drawn = Vec::new();
    for _ in 0..60 {
        net.step();
        drawn.extend(net.client(ann).get::<Door>(door).map(|door| door.position));
    }
    assert_eq!(code(net.answer(ann, request)), Some(Code::Gone));
    assert!(drawn.len() > 40 && drawn.iter().all(|&at| at == position));
    assert!(net.room().get::<Door>(door).is_some());
}
