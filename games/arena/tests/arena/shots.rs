use std::time::Duration;

use tickwire::client::{Interpolation, Notice as News};
use tickwire::testing::Conditions;
use tickwire::{Angle, Vec2};
use tickwire_arena::{Hero, Notice, Stick};

use crate::{place, two_players};

/// Ann shoots at Bob as she sees him run past, over a round trip of 200 ms. Returns whether she hits.
fn shoots(from: Vec2, drawing: Interpolation) -> bool {
    let (mut net, ann, bob) = two_players();
    net.set_conditions(Conditions::round_trip_ms(200));
    net.client(ann).set_interpolation(drawing);
    net.run(8.0);
    place(&mut net, ann, from);
    place(&mut net, bob, Vec2::new(100.0, 40.0));
    net.client(bob).set_input(Stick { direction: Vec2::X, ..Stick::default() }).unwrap();
    net.run(1.0);
    let bobs = |(_, hero): &(_, Hero)| hero.colour == 1;
    while net.client(ann).iter().find(bobs).unwrap().1.position.x < from.x {
        net.step();
    }
    let aim = Angle::towards(net.client(ann).iter().find(bobs).unwrap().1.position - from);
    for fire in [true, false] {
        net.client(ann).set_input(Stick { fire, aim, ..Stick::default() }).unwrap();
    }
    net.step();
    assert!(net.client(ann).mine::<Hero>().unwrap().1.reload > 0, "the beam shows at once");
    net.run(1.0);
    let is_hit = |news| matches!(news, News::Event(e) if matches!(e.to(), Ok(Notice::Shot { colour: 1, .. })));
    net.notices(bob).into_iter().any(is_hit)
}

#[test]
fn a_shot_at_the_drawn_target_hits_unless_it_claims_an_old_view_or_meets_a_wall() {
    let (open_ground, behind_a_wall) = (Vec2::new(400.0, 300.0), Vec2::new(300.0, 300.0));
    assert!(shoots(open_ground, Interpolation::Adaptive));
    assert!(!shoots(open_ground, Interpolation::Fixed(Duration::from_millis(500))));
    assert!(!shoots(behind_a_wall, Interpolation::Adaptive));
}
