//! `control` reads the level and the replicated world: a door, and a lift that moves by the tick.

use tickwire::{Control, Entity, Game, PlayerId, Room, Setup, Step, Tick, Vec2};

use crate::field::Stick;
use crate::support::{Shortcuts, harness};

#[derive(Clone, Default, Entity)]
struct Tower {
    /// Everything from here rightwards is the lift.
    lift_edge: f32,
}

#[derive(Clone, Default, Entity)]
struct Gate {
    x: f32,
    open: bool,
}

#[derive(Clone, Default, Entity)]
struct Climber {
    #[net(step = 0.125, smooth)]
    position: Vec2,
    steps: u32,
}

fn lift_height(tick: Tick) -> f32 {
    (tick.0 % 100).abs_diff(50) as f32
}

impl Control<Tower> for Climber {
    fn control(&mut self, stick: &Stick, step: &mut Step<Tower>) {
        self.steps += 1;
        let shut = step.iter::<Gate>().filter(|(_, gate)| !gate.open && self.position.x <= gate.x);
        let wanted = self.position.x + stick.direction.x * 120.0 * step.dt();
        self.position.x = shut.map(|(_, gate)| gate.x).fold(wanted, f32::min);
        let is_on_lift = self.position.x >= step.game().lift_edge;
        self.position.y = if is_on_lift { lift_height(step.tick()) } else { 0.0 };
    }
}

impl Game for Tower {
    const NAME: &str = "tower";
    type Input = Stick;
    type Command = ();
    type Event = ();
    type Timer = ();

    fn setup(setup: &mut Setup<Self>) {
        setup.controlled::<Climber>().entity::<Gate>();
    }

    fn opened(&mut self, room: &mut Room<Self>) {
        self.lift_edge = 200.0;
        room.spawn(Gate { x: 100.0, open: false });
        room.after(5.0, ());
    }

    fn joined(&mut self, room: &mut Room<Self>, player: PlayerId) {
        room.spawn_owned(player, Climber::default());
    }

    fn timer(&mut self, room: &mut Room<Self>, (): ()) {
        room.iter_mut::<Gate>().for_each(|(_, gate)| gate.open = true);
    }
}

#[test]
fn prediction_stops_at_a_shut_gate_and_rides_the_lift() {
    let mut net = harness::<Tower>();
    let ann = net.join("Ann");
    net.steer(ann, Vec2::X);
    for _ in 0..4 * 60 {
        net.step();
        assert!(net.drawn::<Climber>(ann).position.x <= 100.0);
    }
    assert_eq!(net.drawn::<Climber>(ann).position.x, 100.0);
    assert_eq!(net.client(ann).stats().corrections, 0);

    // The client cannot know of the opening until it hears of it.
    net.run(3.0);
    assert_eq!(net.client(ann).stats().corrections, 1);

    let mut highest = 0.0f32;
    for _ in 0..10 * 60 {
        net.step();
        highest = highest.max(net.drawn::<Climber>(ann).position.y);
    }
    assert!(highest > 48.0);
    assert_eq!(net.client(ann).stats().corrections, 1);
}

#[test]
fn nobody_can_slow_their_own_time_by_sending_few_inputs() {
    let mut net = harness::<Tower>();
    let ann = net.join("Ann");
    for _ in 0..100 {
        net.hide(ann, 0.45);
        net.run(0.45 + 1.0 / 60.0);
    }
    let (steps, ticks) = (net.actual::<Climber>(ann).1.steps, net.room().tick().0 as u32);
    assert!((ticks * 9 / 10..=ticks).contains(&steps), "{steps} steps in {ticks} ticks");
}

#[test]
fn it_is_deterministic() {
    super::assert_deterministic::<Tower>();
}
