//! Links that close, fall silent or go unread, and the seats that outlive them.

use tickwire::client::{Notice, Status};
use tickwire::testing::{Conditions, Harness};
use tickwire::{Code, Rng, Vec2};

use crate::field::{Field, News, Order, Runner};
use crate::support::{Shortcuts, TRANSPORTS, code, two_runners, two_runners_on};

#[test]
fn a_silent_link_is_noticed_within_three_seconds() {
    let (mut net, ann, _) = two_runners();
    net.silence(ann, 10.0);
    net.run(3.0);
    assert_eq!(*net.client(ann).status(), Status::Reconnecting);
    net.run(0.2);
    assert_eq!(net.hooks().last().unwrap(), "dropped 1");
}

#[test]
fn a_player_back_before_the_server_noticed_keeps_everything_and_is_not_corrected() {
    let (mut net, ann, bob) = two_runners();
    let (player, (runner, _)) = (net.player(ann), net.actual::<Runner>(ann));
    net.steer(ann, Vec2::X);
    net.run(1.0);
    net.silence(ann, 0.0);
    net.run(10.0);
    let notices = net.notices(ann);
    assert!(notices.contains(&Notice::Reconnecting) && notices.contains(&Notice::Reconnected));
    assert_eq!((net.player(ann), net.actual::<Runner>(ann).0), (player, runner));
    assert_eq!(net.hooks(), ["opened", "joined 1", "joined 2"]);
    assert_eq!(net.client(ann).stats().corrections, 0);
    assert!(net.position(ann).x > 1500.0);
    assert_eq!(net.notices(bob), []);
}

#[test]
fn a_seat_is_held_while_its_player_is_away() {
    let (mut net, ann, bob) = two_runners();
    let player = net.player(ann);
    net.cut(ann, 25.0);
    net.run(1.0);
    assert!(!net.client(bob).lobby().member(player).unwrap().connected);
    net.run(28.0);
    assert_eq!(net.hooks()[3..], ["dropped 1", "returned 1"]);
    assert_eq!(*net.client(ann).status(), Status::Joined);
    assert!(net.client(bob).lobby().member(player).unwrap().connected);
    let reborn =
        |notice: &Notice| matches!(notice, Notice::Spawned { .. } | Notice::Despawned { .. });
    assert!(!net.notices(ann).iter().any(reborn), "entities last through a reconnection");
}

#[test]
fn a_seat_is_given_up_after_thirty_seconds() {
    let (mut net, ann, bob) = two_runners();
    net.cut(ann, 31.0);
    let request = net.client(ann).send(Order::Shout).unwrap();
    net.run(29.9);
    assert_eq!(net.hooks()[3..], ["dropped 1"]);
    net.run(0.5);
    assert_eq!(net.hooks()[3..], ["dropped 1", "left 1"]);
    assert_eq!(net.client(bob).iter::<Runner>().count(), 1);
    assert_eq!(code(net.answer(ann, request)), Some(Code::SeatExpired));
    assert_eq!(net.closure(ann), Some(Code::SeatExpired));
}

#[test]
fn a_client_that_never_gets_through_again_gives_up() {
    let (mut net, ann, _) = two_runners();
    net.cut(ann, f32::INFINITY);
    net.run(40.0);
    assert_eq!(net.closure(ann), Some(Code::LinkLost));
}

#[test]
fn reliable_messages_are_neither_lost_nor_doubled_through_any_faults() {
    for transport in TRANSPORTS {
        for seed in 0..20 {
            let mut net = Harness::of(&tickwire::Blueprint::of::<Field>().unwrap(), seed);
            net.set_transport(transport);
            net.set_conditions(Conditions::round_trip_ms(150).jitter_ms(30).loss(0.05));
            let (ann, mut rng) = (net.join("Ann"), Rng::new(seed));
            net.run(1.0);
            for number in 0..100 {
                net.client(ann).send(Order::Note(number)).unwrap();
                net.steer(ann, Vec2::new(rng.between(-1.0..1.0), 0.0));
                net.run(rng.between(0.1..0.5));
                match rng.below(40) {
                    0..4 => net.cut(ann, rng.between(0.0..1.0)),
                    4 => net.silence(ann, 0.0),
                    5 => net.stall(ann, rng.between(0.0..3.0)),
                    _ => {}
                }
            }
            net.steer(ann, Vec2::ZERO);
            net.run(15.0);

            // A backlog can pass the command's rate. What was refused for that must have had no effect.
            let (mut answers, mut heard) = (Vec::new(), Vec::new());
            for notice in net.notices(ann) {
                match notice {
                    Notice::Answered { result, .. } => answers.push(code(result)),
                    Notice::Event(event) => heard.push(event.to::<News>().unwrap()),
                    _ => {}
                }
            }
            assert_eq!(answers.len(), 100, "seed {seed}");
            assert!(answers.iter().flatten().all(|&code| code == Code::RateLimited), "seed {seed}");
            let accepted: Vec<u32> = (0..100).filter(|&n| answers[n as usize].is_none()).collect();
            assert_eq!(net.room().game::<Field>().notes, accepted, "seed {seed}");
            assert_eq!(heard, accepted.into_iter().map(News::Number).collect::<Vec<_>>());
            assert_eq!(net.drawn::<Runner>(ann).position, net.position(ann), "seed {seed}");
        }
    }
}

#[test]
fn a_client_that_draws_nothing_for_two_minutes_keeps_its_seat_and_jumps_to_the_present() {
    for transport in TRANSPORTS {
        let (mut net, ann, bob) = two_runners_on(transport);
        let (runner, _) = net.actual::<Runner>(bob);
        net.steer(bob, Vec2::X);
        net.hide(ann, 120.0);
        net.run(120.0);
        net.run(2.0 / 60.0);
        assert_eq!(net.hooks(), ["opened", "joined 1", "joined 2"]);
        assert!(net.room().tick() - net.client(ann).tick() <= 5);
        let drawn = net.client(ann).get::<Runner>(runner).unwrap().position;
        assert!(drawn.distance(net.position(bob)) < 40.0 && drawn.x > 20_000.0);
    }
}

#[test]
fn a_client_that_wakes_after_another_has_used_its_seat_can_move_at_once() {
    let (mut net, laptop, _) = two_runners();
    net.freeze(laptop, 60.0);
    net.silence(laptop, 0.0);
    let ticket = net.client(laptop).ticket().unwrap();
    let phone = net.resume(ticket);
    net.run(64.0);
    assert_eq!(net.closure(phone), Some(Code::Replaced));
    net.steer(laptop, Vec2::X);
    net.run(1.0);
    assert!(net.position(laptop).x > 150.0);
}

#[test]
fn a_ticket_moves_the_seat_to_a_new_client() {
    let (mut net, ann, _) = two_runners();
    net.ask(ann, Order::Note(1)).unwrap();
    let ticket = net.client(ann).ticket().unwrap().to_string();
    let reloaded = net.resume(ticket.parse().unwrap());
    net.run(1.0);
    assert_eq!(net.closure(ann), Some(Code::Replaced));
    assert_eq!(net.player(reloaded), net.player(ann));
    net.steer(reloaded, Vec2::X);
    net.ask(reloaded, Order::Note(2)).unwrap();
    net.run(1.0);
    assert_eq!(net.room().game::<Field>().notes, [1, 2]);
    assert!(net.position(reloaded).x > 150.0);

    let (room, _) = ticket.split_once('-').unwrap();
    let forger = net.resume(format!("{room}-1").parse().unwrap());
    net.run(1.0);
    assert_eq!((net.closure(forger), net.closure(reloaded)), (Some(Code::SeatExpired), None));
}
