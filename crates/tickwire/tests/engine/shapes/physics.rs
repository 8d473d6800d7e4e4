//! A 3D game whose engine moves the bodies, within the server's checks of speed and level.

use tickwire::client::{Join, Notice};
use tickwire::testing::{Conditions, Harness, Peer};
use tickwire::{Code, Entity, Game, PlayerId, Quat, Room, Setup, Vec3};

use crate::support::{Shortcuts, code, harness};

const TOP_SPEED: f32 = 10.0;

#[derive(Clone, Default, Entity)]
struct Park;

#[derive(Clone, Default, Entity)]
struct Body {
    #[net(step = 0.25, smooth, max_speed = TOP_SPEED)]
    position: Vec3,
    #[net(smooth, owner_moved)]
    rotation: Quat,
    coins: u8,
}

impl Game for Park {
    const NAME: &str = "park";
    type Input = ();
    type Command = ();
    type Event = ();
    type Timer = ();

    fn setup(setup: &mut Setup<Self>) {
        setup.owner_moved::<Body>(|_, after, _| after.position.y >= 0.0);
    }

    fn joined(&mut self, room: &mut Room<Self>, player: PlayerId) {
        room.spawn_owned(player, Body::default());
    }
}

/// Moves on from where the body is drawn, as an engine would. Returns how often it was put back.
fn travel(net: &mut Harness, peer: Peer, velocity: Vec3, frames: u32) -> usize {
    let mut position = net.drawn::<Body>(peer).position;
    let mut put_back = 0;
    for _ in 0..frames {
        let (id, body) = net.client(peer).mine::<Body>().unwrap();
        if net.notices(peer).iter().any(|notice| matches!(notice, Notice::PutBack { .. })) {
            (position, put_back) = (body.position, put_back + 1);
        }
        position += velocity / 60.0;
        let rotation = Quat::from_rotation_y(1.0);
        net.client(peer).move_entity(id, Body { position, rotation, coins: 99 }).unwrap();
        net.step();
    }
    put_back
}

#[test]
fn an_honest_owner_is_never_put_back_even_on_a_bad_network() {
    let mut net = Harness::new::<Park>();
    net.set_conditions(Conditions::round_trip_ms(150).jitter_ms(30).loss(0.05));
    let (ann, bob) = (net.join("Ann"), net.join("Bob"));
    assert_eq!(travel(&mut net, ann, Vec3::new(0.6, 0.0, 0.8) * TOP_SPEED, 60 * 60), 0);
    net.run(2.0);
    let (id, _) = net.actual::<Body>(ann);
    let seen = net.client(bob).get::<Body>(id).unwrap();
    assert!(seen.position.distance(Vec3::new(360.0, 0.0, 480.0)) < 0.3, "{}", seen.position);
    assert!(seen.rotation.angle_between(Quat::from_rotation_y(1.0)) < 0.01);
    assert_eq!(seen.coins, 0, "only owner-moved fields can be set");
}

#[test]
fn a_speeder_gets_no_farther_than_the_limit_allows() {
    for (pace, excess) in [(1.0, 1.4), (1.0, 3.0), (2.0, 3.0)] {
        let mut net = harness::<Park>();
        let ann = net.join("Ann");
        net.set_pace(ann, pace);
        assert!(travel(&mut net, ann, Vec3::X * excess * TOP_SPEED, 20 * 60) > 0);
        // A step that is so coarse beside a tick's stride forgives a fifth more speed.
        assert!(net.actual::<Body>(ann).1.position.x < 1.2 * 21.0 * TOP_SPEED);
    }
}

#[test]
fn a_move_through_the_floor_is_put_back() {
    let mut net = harness::<Park>();
    let ann = net.join("Ann");
    assert_eq!(travel(&mut net, ann, -Vec3::Y * 5.0, 3), 0);
    assert!(net.drawn::<Body>(ann).position.y < 0.0);
    net.run(1.0);
    assert!(net.notices(ann).iter().any(|notice| matches!(notice, Notice::PutBack { .. })));
    assert_eq!(
        [net.drawn::<Body>(ann).position, net.actual::<Body>(ann).1.position],
        [Vec3::ZERO; 2]
    );
}

#[test]
fn a_teleport_by_the_server_wins_over_moves_on_their_way() {
    let mut net = harness::<Park>();
    let ann = net.join("Ann");
    travel(&mut net, ann, Vec3::X, 60);
    let (id, _) = net.actual::<Body>(ann);
    net.edit(|_: &mut Park, room| {
        room.get_mut::<Body>(id).unwrap().position = Vec3::Z * 500.0;
        room.teleport(id);
    });
    assert_eq!(travel(&mut net, ann, Vec3::X, 60), 1);
    let position = net.actual::<Body>(ann).1.position;
    assert!(position.z == 500.0 && position.x > 0.5);
}

#[test]
fn nobody_can_move_anothers_body() {
    let mut net = harness::<Park>();
    let [ann, bob] = [(); 2].map(|()| net.connect(Join::new("park"), None));
    [ann, bob].into_iter().for_each(|peer| net.hide(peer, f32::INFINITY));
    net.run(1.0);
    let (id, _) = net.actual::<Body>(ann);
    assert_eq!(code(net.client(bob).move_entity(id, Body::default())), Some(Code::NotOwner));
    // A first input, with one move: a step along x, and no rotation.
    let forged = [0, 0, 0, 0, 1, id.get() as u8, 0, 9, 2, 0, 0, 0, 0, 0, 0x80, 0x80, 0x01];
    let [after_his, after_hers] = [bob, ann].map(|sender| {
        net.inject(sender, &forged);
        net.run(1.0);
        net.actual::<Body>(ann).1.position.x
    });
    assert_eq!((after_his, after_hers), (0.0, 0.25));
}

#[test]
fn it_is_deterministic() {
    super::assert_deterministic::<Park>();
}
