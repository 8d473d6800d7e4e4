//! Clients that are sent only part of their room.

use std::collections::BTreeSet;

use tickwire::client::{Interpolation, Join, Notice, Status, Transport};
use tickwire::testing::{Conditions, Harness, Peer, check_determinism};
use tickwire::{
    Blueprint, Entity, EntityId, Game, Interest, Net, PlayerId, Rng, Room, Setup, Sight, Vec2, Vec3,
};

use crate::support::{Shortcuts, TRANSPORTS};

#[derive(Clone, Debug, Default, PartialEq, Entity)]
pub struct Unit {
    #[net(step = 1.0 / 16.0, smooth, position)]
    pub position: Vec3,
    pub team: u8,
    pub hidden: bool,
    pub health: u32,
    #[net(server_only)]
    pub velocity: Vec3,
}

/// It has no position.
#[derive(Clone, Default, Entity)]
struct Quest;

#[derive(Clone, Debug, PartialEq, Net)]
pub enum Noise {
    Bang,
}

fn is_unhidden<G: Game>(unit: &Unit, sight: &Sight<G>) -> bool {
    !unit.hidden || sight.mine::<Unit>().is_some_and(|mine| mine.team == unit.team)
}

macro_rules! game {
    ($game:ident, |$setup:ident| $settings:expr) => {
        #[derive(Clone, Default, Entity)]
        pub struct $game;

        impl Game for $game {
            const NAME: &str = "plain";
            type Input = ();
            type Command = ();
            type Event = Noise;
            type Timer = ();

            fn setup($setup: &mut Setup<Self>) {
                $setup.max_players(64).entity::<Unit>().entity::<Quest>();
                $settings;
            }

            fn joined(&mut self, room: &mut Room<Self>, player: PlayerId) {
                room.spawn_owned(player, Unit { team: player.get() as u8 % 2, ..Unit::default() });
            }

            fn tick(&mut self, room: &mut Room<Self>) {
                room.iter_mut::<Unit>().for_each(|(_, unit)| unit.position += unit.velocity / 30.0);
            }
        }
    };
}

const BUDGET: u32 = 6000;

game!(Round, |setup| setup.interest(Interest::radius(100.0).margin(20.0)));
game!(Screen, |setup| setup.interest(Interest::rectangle(Vec2::new(200.0, 100.0)).margin(0.0)));
game!(Boxed, |setup| setup.interest(Interest::cuboid(Vec3::new(200.0, 40.0, 100.0)).margin(0.0)));
game!(Foggy, |setup| setup.interest(Interest::radius(100.0)).visible_if::<Unit>(is_unhidden));
game!(Cloaks, |setup| setup.visible_if::<Unit>(is_unhidden));
game!(Thrifty, |setup| setup.interest(Interest::radius(500.0).bytes_per_second(BUDGET)));

fn alone_in<G: Game>(transport: Transport) -> (Harness, Peer) {
    let mut net = Harness::new::<G>();
    net.set_transport(transport);
    net.set_conditions(Conditions::round_trip_ms(100));
    let ann = net.join("Ann");
    net.run(1.0);
    net.notices(ann);
    (net, ann)
}

fn at(x: f32) -> Unit {
    Unit { position: Vec3::X * x, ..Unit::default() }
}

fn spawn<G: Game>(net: &mut Harness, unit: Unit) -> EntityId {
    net.edit(|_: &mut G, room| room.spawn(unit))
}

/// Changes a unit, and lets the news arrive.
fn change<G: Game>(net: &mut Harness, id: EntityId, edit: impl FnOnce(&mut Unit)) {
    net.edit(|_: &mut G, room| edit(room.get_mut(id).unwrap()));
    net.run(0.5);
}

fn sees(net: &mut Harness, peer: Peer, id: EntityId) -> bool {
    net.client(peer).entity(id).is_some()
}

fn seen(net: &mut Harness, peer: Peer) -> BTreeSet<EntityId> {
    net.client(peer).iter::<Unit>().map(|(id, _)| id).collect()
}

fn scatter<G: Game>(net: &mut Harness, count: u32, reach: Vec3, speed: f32) {
    net.edit(|_: &mut G, room| {
        let mut rng = room.rng().fork();
        let mut random = || Vec3::from_array([(); 3].map(|()| rng.between(-1.0..1.0)));
        for _ in 0..count {
            let (position, velocity) = (random() * reach, random() * speed);
            room.spawn(Unit { position, velocity, ..Unit::default() });
        }
    });
}

/// Players and a thousand others move about, die and are born. After every tick each client must hold
/// all that is `inside` and nothing that is `outside`, exactly as the server has it.
fn holds_just_its_view<G: Game>(inside: fn(Vec3) -> bool, outside: fn(Vec3) -> bool) {
    let mut net = Harness::new::<G>();
    let peers = [(); 3].map(|()| net.join(""));
    peers.into_iter().for_each(|peer| net.client(peer).set_interpolation(Interpolation::Off));
    scatter::<G>(&mut net, 1000, Vec3::splat(250.0), 60.0);
    let (mut rng, mut total) = (Rng::new(1), 0);
    for _ in 0..120 {
        scatter::<G>(&mut net, 2, Vec3::splat(250.0), 60.0);
        net.edit(|_: &mut G, room| {
            room.each(|room, id, unit: &mut Unit| match room.owner(id) {
                Some(_) => unit.position.x += rng.between(-9.0..12.0),
                None if rng.chance(0.002) => _ = room.despawn(id),
                None => unit.health += u32::from(rng.chance(0.1)),
            });
        });
        net.run(1.0 / 30.0);
        while net.client(peers[0]).tick() != net.room().tick() {
            net.step();
        }
        let rounded = |unit: &Unit| (unit.position * 16.0).map(f32::round_ties_even) / 16.0;
        let units: Vec<_> =
            net.room().iter::<Unit>().map(|(id, u)| (id, rounded(u), u.health)).collect();
        for peer in peers {
            let centre = rounded(&net.actual::<Unit>(peer).1);
            let mut held = 0;
            for &(id, position, health) in &units {
                match net.client(peer).get::<Unit>(id) {
                    Some(unit) => {
                        assert!(!outside(position - centre));
                        assert_eq!((unit.position, unit.health), (position, health));
                        held += 1;
                    }
                    None => assert!(!inside(position - centre)),
                }
            }
            assert_eq!(seen(&mut net, peer).len(), held);
            total += held;
        }
    }
    assert!(total > 3 * 120 * 3, "{total}");
}

#[test]
fn a_client_holds_just_what_is_in_its_sphere_rectangle_or_box() {
    holds_just_its_view::<Round>(|to| to.length() < 99.9, |to| to.length() > 120.1);
    let on_screen = |to: Vec3| to.x.abs() <= 100.0 && to.y.abs() <= 50.0;
    holds_just_its_view::<Screen>(on_screen, |to| to.x.abs() > 100.0 || to.y.abs() > 50.0);
    const HALF: Vec3 = Vec3::new(100.0, 20.0, 50.0);
    holds_just_its_view::<Boxed>(|to| to.abs().cmple(HALF).all(), |to| to.abs().cmpgt(HALF).any());
}

#[test]
fn nothing_flickers_at_the_edge() {
    let (mut net, ann) = alone_in::<Round>(Transport::WebSocket);
    let pacer = spawn::<Round>(&mut net, at(101.0));
    let course = [110.0, 99.0, 101.0, 119.0, 99.0, 121.0, 119.0, 101.0, 99.0].map(|x| {
        change::<Round>(&mut net, pacer, |unit| *unit = at(x));
        sees(&mut net, ann, pacer)
    });
    assert_eq!(course, [false, true, true, true, true, false, false, false, true]);
}

#[test]
fn an_enemy_that_leaves_changes_and_returns_is_a_leave_silence_and_an_entry() {
    for transport in TRANSPORTS {
        let (mut net, ann) = alone_in::<Round>(transport);
        let enemy = spawn::<Round>(&mut net, at(50.0));
        net.run(0.5);
        net.notices(ann);
        change::<Round>(&mut net, enemy, |unit| *unit = at(500.0));
        assert!(
            matches!(net.notices(ann)[..], [Notice::Despawned { entity, .. }] if entity == enemy)
        );
        change::<Round>(&mut net, enemy, |unit| unit.health = 7);
        assert_eq!(net.notices(ann), []);
        change::<Round>(&mut net, enemy, |unit| unit.position.x = -50.0);
        let [Notice::Spawned { entity, fields, .. }] = &net.notices(ann)[..] else { panic!() };
        assert_eq!((*entity, fields.to()), (enemy, Ok(Unit { health: 7, ..at(-50.0) })));
    }
}

#[test]
fn what_a_client_may_not_see_costs_it_not_one_byte() {
    let bytes = [false, true].map(|is_busy| {
        let (mut net, ann) = alone_in::<Foggy>(Transport::WebSocket);
        let spy = spawn::<Foggy>(&mut net, Unit { hidden: true, ..at(5.0) });
        let stranger = spawn::<Foggy>(&mut net, at(300.0));
        for (id, health) in [spy, stranger].into_iter().cycle().zip(0..10) {
            change::<Foggy>(&mut net, id, |unit| unit.health = health * u32::from(is_busy));
            if is_busy {
                net.edit(|_: &mut Foggy, room| room.send_about(id, Noise::Bang));
            }
        }
        assert_eq!(net.notices(ann), []);
        net.client(ann).stats().bytes
    });
    assert_eq!(bytes[0], bytes[1]);
}

#[test]
fn the_games_filter_hides_from_enemies_and_spectators_with_or_without_a_radius() {
    fn check<G: Game>() {
        let (mut net, ann) = alone_in::<G>(Transport::WebSocket);
        let (enemy, friend) = (net.join("Bob"), net.join("Cy"));
        let watcher = net.enter(Join::new("plain").spectate()).unwrap();
        let (spy, _) = net.actual::<Unit>(ann);
        net.edit(|_: &mut G, room| room.set_always_visible(spy, true));
        let onlookers = [true, false].map(|hidden| {
            change::<G>(&mut net, spy, |unit| unit.hidden = hidden);
            [ann, friend, enemy, watcher].map(|peer| sees(&mut net, peer, spy))
        });
        assert_eq!(onlookers, [[true, true, false, false], [true; 4]]);
    }
    check::<Foggy>();
    check::<Cloaks>();
}

#[test]
fn landmarks_own_entities_and_those_without_a_position_are_seen_from_anywhere() {
    let (mut net, ann) = alone_in::<Round>(Transport::WebSocket);
    let player = net.player(ann);
    let [tower, scout, quest, stranger] = net.edit(|_: &mut Round, room| {
        let tower = room.spawn(at(5000.0));
        room.set_always_visible(tower, true);
        [tower, room.spawn_owned(player, at(-5000.0)), room.spawn(Quest), room.spawn(at(-5010.0))]
    });
    let view = |net: &mut Harness| {
        net.run(0.5);
        [tower, scout, quest, stranger].map(|id| sees(net, ann, id))
    };
    assert_eq!(view(&mut net), [true, true, true, false]);
    net.edit(|_: &mut Round, room| {
        room.set_always_visible(tower, false);
        room.set_viewpoint(player, Some(scout));
    });
    assert_eq!(view(&mut net), [false, true, true, true]);
    // With nothing left to see from, the view stays where it was.
    net.edit(|_: &mut Round, room| {
        room.owned_by(player).collect::<Vec<_>>().into_iter().for_each(|id| _ = room.despawn(id));
    });
    assert_eq!(view(&mut net), [false, false, true, true]);
}

#[test]
fn an_event_about_an_entity_reaches_those_who_see_it_even_as_it_dies_or_is_born() {
    let (mut net, ann) = alone_in::<Round>(Transport::WebSocket);
    let bob = net.join("Bob");
    let (bomb, (far_off, _)) = (spawn::<Round>(&mut net, at(10.0)), net.actual::<Unit>(bob));
    change::<Round>(&mut net, far_off, |unit| *unit = at(900.0));
    net.edit(|_: &mut Round, room| {
        room.despawn(bomb);
        room.send_about(bomb, Noise::Bang);
    });
    net.run(0.5);
    assert_eq!([ann, bob].map(|peer| net.events::<Noise>(peer).len()), [1, 0]);
    net.edit(|_: &mut Round, room| {
        let newborn = room.spawn(at(890.0));
        room.send_about(newborn, Noise::Bang);
    });
    net.run(0.5);
    assert_eq!([ann, bob].map(|peer| net.events::<Noise>(peer).len()), [0, 1]);
}

#[test]
fn a_budget_slows_the_far_and_draws_them_smoothly() {
    let (mut net, ann) = alone_in::<Thrifty>(Transport::WebSocket);
    let walker = |x| Unit { velocity: Vec3::new(0.0, 7.3, 3.1), ..at(x) };
    let ids: Vec<_> = (1..=400).map(|x| spawn::<Thrifty>(&mut net, walker(x as f32))).collect();
    net.run(12.0);
    assert_eq!(seen(&mut net, ann).len(), 401, "each is in one tier or the other");
    net.notices(ann);
    let ends = [ids[0], ids[399]];
    let drawn =
        |net: &mut Harness| ends.map(|id| net.client(ann).get::<Unit>(id).unwrap().position.y);
    for _ in 0..120 {
        let before = drawn(&mut net);
        net.step();
        let after = drawn(&mut net);
        assert!((0..2).all(|end| (5.0..10.0).contains(&((after[end] - before[end]) * 60.0))));
        let ticks_behind = (after[0] - after[1]) / 7.3 * 30.0;
        assert!((2.0..5.0).contains(&ticks_behind), "{ticks_behind}");
    }
    assert_eq!(net.notices(ann), []);

    // The player walks to the far end, and the tiers change places with no entity leaving the scene.
    let (own, _) = net.actual::<Unit>(ann);
    change::<Thrifty>(&mut net, own, |unit| unit.velocity = Vec3::new(40.0, 10.0, 3.0));
    net.run(10.0);
    assert_eq!(net.notices(ann), []);
    let [first, last] = drawn(&mut net);
    assert!(last > first);
}

#[test]
fn when_a_whole_zone_crowds_into_one_spot_the_budget_holds_and_the_nearest_are_seen() {
    for transport in TRANSPORTS {
        let (mut net, ann) = alone_in::<Thrifty>(transport);
        scatter::<Thrifty>(&mut net, 10_000, Vec3::new(4000.0, 4000.0, 0.0), 0.0);
        net.run(1.0);
        let mut rng = Rng::new(2);
        for second in 0..12 {
            let before = net.client(ann).stats();
            for _ in 0..30 {
                net.edit(|_: &mut Thrifty, room| {
                    for (_, unit) in room.iter_mut::<Unit>().skip(1) {
                        let pull = if unit.position.length() > 60.0 {
                            unit.position * -2.0
                        } else {
                            Vec3::ZERO
                        };
                        unit.velocity =
                            pull + Vec3::new(rng.between(-9.0..9.0), rng.between(-9.0..9.0), 0.0);
                        unit.position *= if second == 4 { rng.between(0.9..1.0) } else { 1.0 };
                    }
                });
                net.run(1.0 / 30.0);
            }
            let after = net.client(ann).stats();
            assert_eq!(after.frames - before.frames, 30);
            assert!(
                after.bytes - before.bytes <= u64::from(BUDGET),
                "{}",
                after.bytes - before.bytes
            );
        }
        let mut by_distance: Vec<_> =
            net.room().iter::<Unit>().map(|(id, u)| (u.position.length(), id)).collect();
        by_distance.sort_by(|a, b| a.0.total_cmp(&b.0));
        assert!(by_distance[9999].0 < 100.0, "they are all in view");
        let seen = seen(&mut net, ann);
        let ranks: Vec<_> =
            (0..10_000).filter(|&rank| seen.contains(&by_distance[rank].1)).collect();
        assert!(ranks.len() > 60 && ranks.starts_with(&Vec::from_iter(0..20)), "{ranks:?}");
        assert!(ranks.last().unwrap() < &(5 * ranks.len()), "{ranks:?}");

        let late = net.connect(Join::new("plain"), None);
        net.run(2.0);
        assert_eq!(*net.client(late).status(), Status::Joined);
    }
}

#[test]
fn the_budget_holds_when_everything_at_rest_stirs_at_once() {
    let (mut net, ann) = alone_in::<Thrifty>(Transport::WebSocket);
    scatter::<Thrifty>(&mut net, 3000, Vec3::splat(200.0), 0.0);
    net.run(20.0);
    let mut rng = Rng::new(3);
    let seconds = [(); 4].map(|()| {
        let before = net.client(ann).stats().bytes;
        for _ in 0..30 {
            net.edit(|_: &mut Thrifty, room| {
                room.iter_mut::<Unit>().for_each(|(_, unit)| unit.health = rng.below(u32::MAX));
            });
            net.run(1.0 / 30.0);
        }
        (net.client(ann).stats().bytes - before) as u32
    });
    assert!(seconds.iter().all(|&bytes| bytes <= BUDGET * 11 / 10), "{seconds:?}");
    assert!(seen(&mut net, ann).len() > 10);
}

#[test]
fn a_stream_of_own_spawns_keeps_no_neighbour_out() {
    let (mut net, ann) = alone_in::<Thrifty>(Transport::WebSocket);
    let (player, neighbour) = (net.player(ann), spawn::<Thrifty>(&mut net, at(3.0)));
    for _ in 0..15 {
        net.edit(|_: &mut Thrifty, room| room.spawn_owned(player, at(0.0)));
        net.run(1.0 / 30.0);
    }
    assert!(sees(&mut net, ann, neighbour));
}

#[test]
fn an_entry_does_not_tell_where_an_entity_teleported_from() {
    let bytes = [200.0, 200_000.0].map(|hideout| {
        let (mut net, ann) = alone_in::<Round>(Transport::WebSocket);
        let spy = spawn::<Round>(&mut net, Unit { velocity: Vec3::X * 30.0, ..at(hideout) });
        net.run(2.0);
        net.edit(|_: &mut Round, room| {
            room.get_mut::<Unit>(spy).unwrap().position.x = 5.0;
            room.teleport(spy);
        });
        net.run(0.2);
        assert!(sees(&mut net, ann, spy));
        net.client(ann).stats().bytes
    });
    assert_eq!(bytes[0], bytes[1]);
}

#[test]
fn it_is_deterministic() {
    check_determinism(&Blueprint::of::<Foggy>().unwrap(), 1, 200).unwrap();
}
