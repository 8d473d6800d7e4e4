//! Entities and events on their way from the server to clients.

use tickwire::client::{Join, Notice, Status};
use tickwire::dynamic::Value;
use tickwire::testing::{Conditions, Harness};
use tickwire::{EntityId, Rng, Vec2};

use crate::field::{Ball, Crate, Door, Field, News, Runner};
use crate::support::{Shortcuts, TRANSPORTS, harness, two_runners, two_runners_on};

/// The notices about one entity, in a word each.
fn story(notices: Vec<Notice>, subject: EntityId) -> Vec<&'static str> {
    let word = |notice| match notice {
        Notice::Spawned { entity, .. } if entity == subject => Some("spawned"),
        Notice::Despawned { entity, .. } if entity == subject => Some("despawned"),
        Notice::Event(event) if event.to() == Ok(News::About(subject)) => Some("event"),
        _ => None,
    };
    notices.into_iter().filter_map(word).collect()
}

fn scatter_crates(net: &mut Harness, count: u32) -> Vec<EntityId> {
    let mut rng = Rng::new(7);
    let mut random = move || Crate {
        position: Vec2::new(rng.between(0.0..8000.0), rng.between(0.0..8000.0)).round(),
        weight: rng.below(u32::MAX),
    };
    net.in_field(|room| (0..count).map(|_| room.spawn(random())).collect())
}

#[test]
fn a_change_is_told_with_its_old_and_new_value() {
    let (mut net, ann, bob) = two_runners();
    let (runner, _) = net.actual::<Runner>(ann);
    for health in [70, 40] {
        net.in_field(|room| room.get_mut::<Runner>(runner).unwrap().health = health);
        net.run(0.1);
    }
    net.run(1.0);
    for peer in [ann, bob] {
        let change = |notice| match notice {
            Notice::Changed { entity, field, old, new, .. } => (entity, field, old, new),
            other => panic!("{other:?}"),
        };
        let expected = [(100, 70), (70, 40)]
            .map(|(old, new)| (runner, "health".into(), Value::Int(old), Value::Int(new)));
        assert_eq!(net.notices(peer).into_iter().map(change).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn hidden_fields_cost_those_who_may_not_see_them_not_one_byte() {
    let bytes_received = |secrets_change: bool| {
        let (mut net, ann, bob) = two_runners();
        let (runner, _) = net.actual::<Runner>(ann);
        for step in (0..100).map(|step| step * u8::from(secrets_change)) {
            net.in_field(|room| {
                let runner = room.get_mut::<Runner>(runner).unwrap();
                (runner.ammo, runner.threat) = (step.wrapping_mul(37), step.into());
            });
            net.run(0.1);
        }
        let [own, other] = [ann, bob].map(|peer| net.client(peer).entity(runner).unwrap().fields());
        assert!(own.get("ammo").is_some() && own.get("threat").is_none());
        assert!(other.get("ammo").is_none() && other.get("health").is_some());
        [ann, bob].map(|peer| net.client(peer).stats().bytes)
    };
    let (still, changing) = (bytes_received(false), bytes_received(true));
    assert!(changing[0] > still[0]);
    assert_eq!(changing[1], still[1]);
}

#[test]
fn owner_only_fields_follow_the_ownership() {
    let (mut net, ann, bob) = two_runners();
    let (runner, heir) = (net.actual::<Runner>(ann).0, net.player(bob));
    net.in_field(|room| room.set_owner(runner, Some(heir)));
    net.run(1.0);
    let ammo = [ann, bob].map(|peer| net.client(peer).entity(runner).unwrap().field("ammo"));
    assert_eq!(ammo, [None, Some(Value::Int(6))]);
    let told =
        |notice: &Notice| matches!(notice, Notice::OwnerChanged { new, .. } if *new == Some(heir));
    assert!(net.notices(ann).iter().any(told) && net.notices(bob).iter().any(told));
}

#[test]
fn a_field_out_of_range_is_clamped_and_named_once() {
    let (mut net, ann, _) = two_runners();
    let door = net.in_field(|room| room.spawn(Door { position: Vec2::new(1e9, f32::NAN) }));
    net.run(1.0);
    assert_eq!(net.client(ann).get::<Door>(door).unwrap().position, Vec2::new(8_388_608.0, 0.0));
    let expected = "Door.position left its declared range or length; clients see it clamped";
    assert_eq!(net.warnings(), [expected]);
}

#[test]
fn an_event_reaches_just_those_it_is_sent_to() {
    let (mut net, ann, bob) = two_runners();
    let cat = net.join("Cat");
    let watcher = net.enter(Join::new("field").spectate()).unwrap();
    let (runner, chosen) = (net.actual::<Runner>(bob).0, [ann, cat].map(|peer| net.player(peer)));
    net.in_field(|room| {
        room.broadcast(News::Number(1));
        room.send(room.owner(runner), News::Number(2));
        room.send(chosen, News::Number(3));
    });
    net.run(1.0);
    let heard = [ann, bob, cat, watcher].map(|peer| net.events::<News>(peer));
    let expected: [&[u32]; 4] = [&[1, 3], &[1, 2], &[1, 3], &[1]];
    assert_eq!(
        heard,
        expected.map(|numbers| numbers.iter().map(|&n| News::Number(n)).collect::<Vec<_>>())
    );
}

#[test]
fn a_client_that_loads_for_fifteen_seconds_gets_the_spawn_and_then_the_event_once() {
    let mut net = harness::<Field>();
    let slow = net.connect(Join::new("field"), None);
    net.hide(slow, 15.0);
    net.run(1.0);
    let door = net.in_field(|room| {
        let door = room.spawn(Door::default());
        room.broadcast(News::About(door));
        door
    });
    net.run(16.0);
    assert_eq!(story(net.notices(slow), door), ["spawned", "event"]);
    assert_eq!(net.hooks(), ["opened", "joined 1"]);
}

#[test]
fn an_event_waits_for_an_entity_that_is_still_to_enter() {
    let (mut net, ann, _) = two_runners();
    let last = *scatter_crates(&mut net, 10_000).last().unwrap();
    net.in_field(|room| room.broadcast(News::About(last)));
    net.run(2.0);
    assert_eq!(story(net.notices(ann), last), ["spawned", "event"]);
}

#[test]
fn an_event_about_a_dying_entity_comes_before_its_despawn() {
    let (mut net, ann, _) = two_runners();
    let door = net.in_field(|room| room.spawn(Door::default()));
    net.run(1.0);
    net.in_field(|room| {
        room.broadcast(News::About(door));
        room.despawn(door);
    });
    net.run(1.0);
    assert_eq!(story(net.notices(ann), door), ["spawned", "event", "despawned"]);
}

#[test]
fn a_list_that_changes_while_the_first_state_travels_arrives_with_each_change_once() {
    let mut net = Harness::new::<Field>();
    net.set_conditions(Conditions::round_trip_ms(1000));
    let joiner = net.connect(Join::new("field"), None);
    let mut sizes = Vec::new();
    for number in 0..180 {
        net.edit(|field: &mut Field, _| field.notes.push(number));
        net.step();
        if let Some(Field { notes, .. }) = net.client(joiner).game() {
            assert!(notes.iter().copied().eq(0..notes.len() as u32), "{notes:?}");
            sizes.push(notes.len());
        }
    }
    assert!(sizes.len() > 100 && sizes.is_sorted());
    net.run(1.0);
    assert_eq!(net.client(joiner).game::<Field>().unwrap().notes.len(), 180);
}

#[test]
fn five_thousand_entities_arrive_in_paced_pieces_and_nobody_else_stalls() {
    for transport in TRANSPORTS {
        let (mut net, ann, _) = two_runners_on(transport);
        scatter_crates(&mut net, 5000);
        let ball =
            net.in_field(|room| room.spawn(Ball { velocity: Vec2::X * 9.0, ..Ball::default() }));
        net.run(1.0);
        let (joiner, mut pieces) = (net.connect(Join::new("field"), None), Vec::new());
        while *net.client(joiner).status() == Status::Joining {
            let before = [ann, joiner].map(|peer| net.client(peer).stats());
            net.run(1.0 / 30.0);
            assert_eq!(net.client(ann).stats().frames, before[0].frames + 1);
            assert!(net.client(ann).stats().bytes < before[0].bytes + 100);
            pieces.push(net.client(joiner).stats().bytes - before[1].bytes);
        }
        assert!(pieces.iter().filter(|&&bytes| bytes > 10_000).count() >= 4, "{pieces:?}");
        assert!(pieces.iter().all(|&bytes| bytes < 20_000), "{pieces:?}");
        let crates: Vec<_> = net.client(joiner).iter::<Crate>().collect();
        assert!(crates.iter().map(|(id, item)| (*id, item)).eq(net.room().iter()));
        net.run(3.0);
        let [old, new] =
            [ann, joiner].map(|peer| net.client(peer).get::<Ball>(ball).unwrap().position);
        assert!(old.distance(new) < 0.1 && new.x > 30.0);
    }
}

#[test]
fn entities_at_rest_cost_next_to_nothing() {
    let (mut net, ann, _) = two_runners();
    scatter_crates(&mut net, 2000);
    net.run(3.0);
    assert!(net.client(ann).stats().bytes_per_second < 30.0 * 8.0);
}
