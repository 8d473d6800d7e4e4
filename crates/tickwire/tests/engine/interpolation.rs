//! How other players' and the server's entities are drawn.

use std::collections::BTreeMap;
use std::f32::consts::{PI, TAU};
use std::time::Duration;

use tickwire::client::{Interpolation, Notice};
use tickwire::testing::{Conditions, Harness};
use tickwire::{Angle, Entity, Game, Quat, Room, Setup, Vec2, Vec3};

use crate::field::{Ball, COURT, Field, News, Runner, SPEED};
use crate::support::{Shortcuts, harness, two_runners};

fn distance_from_segment(point: Vec2, from: Vec2, to: Vec2) -> f32 {
    let along = (point - from).dot(to - from) / from.distance_squared(to).max(1e-9);
    point.distance(from.lerp(to, along.clamp(0.0, 1.0)))
}

#[test]
fn a_bouncing_ball_never_leaves_the_path_between_two_received_positions() {
    let mut net = Harness::new::<Field>();
    net.set_conditions(Conditions::round_trip_ms(150).jitter_ms(30).loss(0.05));
    let velocity = Vec2::new(470.0, 310.0);
    let ball = net.in_field(|room| room.spawn(Ball { velocity, ..Ball::default() }));
    let ann = net.join("Ann");
    let (mut sent, mut between, mut bounces) = (BTreeMap::new(), 0, 0);
    for _ in 0..10 * 60 * 60 {
        net.step();
        let actual = net.room().get::<Ball>(ball).unwrap().position;
        sent.insert(net.room().tick(), actual.map(|part| (part * 16.0).round_ties_even() / 16.0));
        let (tick, drawn) = (net.client(ann).tick(), net.client(ann).get::<Ball>(ball).unwrap());
        if let Some((&from, &to)) = sent.get(&tick).zip(sent.get(&(tick + 1))) {
            assert!(distance_from_segment(drawn.position, from, to) < 1e-3, "on tick {tick}");
            between += u32::from(drawn.position != from && drawn.position != to);
            bounces += u32::from(from.x == COURT);
        }
    }
    assert!(between > 34_000 && bounces > 1000, "{between} frames, {bounces} at a bounce");
}

#[test]
fn others_move_evenly_through_jitter() {
    let (mut net, ann, _) = two_runners();
    net.set_conditions(Conditions::round_trip_ms(100).jitter_ms(40));
    let ball = net.in_field(|room| room.spawn(Ball { velocity: Vec2::X * 6.0, ..Ball::default() }));
    net.run(4.0);
    for _ in 0..600 {
        let before = net.client(ann).get::<Ball>(ball).unwrap().position.x;
        net.step();
        let speed = (net.client(ann).get::<Ball>(ball).unwrap().position.x - before) * 60.0;
        assert!((4.5..8.5).contains(&speed), "{speed} units a second");
    }
}

#[test]
fn the_delay_grows_with_jitter_and_shrinks_after_it() {
    let (mut net, ann, _) = two_runners();
    let delays = [0, 100, 0].map(|jitter| {
        net.set_conditions(Conditions::round_trip_ms(100).jitter_ms(jitter));
        net.run(17.0);
        net.client(ann).stats().delay.as_millis()
    });
    assert!(delays[0] < 50 && delays[1] > 100 && delays[2] < 50, "{delays:?}");
}

#[test]
fn a_fixed_delay_draws_that_far_behind_and_none_draws_the_newest_frame() {
    let (mut net, ann, bob) = two_runners();
    let (runner, _) = net.actual::<Runner>(bob);
    net.steer(bob, Vec2::X);
    let modes = [Interpolation::Off, Interpolation::Fixed(Duration::from_millis(300))];
    let [none, fixed] = modes.map(|mode| {
        net.client(ann).set_interpolation(mode);
        net.run(4.0);
        (net.position(bob).x - net.client(ann).get::<Runner>(runner).unwrap().position.x) / SPEED
    });
    assert!((0.03..0.1).contains(&none), "{none} seconds");
    assert!((0.26..0.34).contains(&(fixed - none)), "{fixed} seconds");
}

#[test]
fn a_delay_longer_than_the_frames_kept_is_shortened() {
    let (mut net, ann, _) = two_runners();
    net.client(ann).set_interpolation(Interpolation::Fixed(Duration::from_secs(60)));
    net.run(30.0);
    assert!((60..66).contains(&(net.room().tick() - net.client(ann).tick())));
}

#[test]
fn an_event_fires_when_the_drawn_time_reaches_its_tick() {
    let (mut net, ann, _) = two_runners();
    net.client(ann).set_interpolation(Interpolation::Fixed(Duration::from_millis(300)));
    net.run(3.0);
    net.in_field(|room| room.broadcast(News::Number(1)));
    let tick = net.room().tick() + 1;
    let mut fired = Vec::new();
    for _ in 0..60 {
        let before = net.client(ann).tick();
        net.step();
        if net.notices(ann).iter().any(|notice| matches!(notice, Notice::Event(_))) {
            fired.push((before + 1, net.client(ann).tick()));
        }
    }
    assert_eq!(fired, [(tick, tick)]);
}

/// Simulated at 60 and sent at 20.
#[derive(Clone, Default, Entity)]
struct Carousel {
    #[net(steps = 4096, smooth)]
    heading: Angle,
    #[net(smooth)]
    attitude: Quat,
    #[net(step = 0.001, smooth)]
    place: Vec3,
}

impl Game for Carousel {
    const NAME: &str = "carousel";
    type Input = ();
    type Command = ();
    type Event = ();
    type Timer = ();

    fn setup(setup: &mut Setup<Self>) {
        setup.tick_rate(60).send_rate(20);
    }

    fn tick(&mut self, room: &mut Room<Self>) {
        self.heading += PI * room.dt();
        self.attitude = Quat::from_rotation_y(self.heading.radians() % TAU);
        self.place += Vec3::new(1.0, 2.0, 3.0) * room.dt();
    }
}

#[test]
fn angles_and_rotations_turn_the_short_way_between_frames_that_skip_ticks() {
    let mut net = harness::<Carousel>();
    let ann = net.join("Ann");
    net.run(3.0);
    let frames = net.client(ann).stats().frames;
    for _ in 0..600 {
        let before: Carousel = net.client(ann).game().unwrap();
        net.step();
        let after: Carousel = net.client(ann).game().unwrap();
        let rates = [
            before.heading.turn_to(after.heading) / PI,
            before.attitude.angle_between(after.attitude) / PI,
            (after.place.z - before.place.z) / 3.0,
        ];
        assert!(rates.iter().all(|rate| (rate * 60.0 - 1.0).abs() < 0.1), "{rates:?}");
    }
    assert_eq!(net.client(ann).stats().frames - frames, 200);
}
