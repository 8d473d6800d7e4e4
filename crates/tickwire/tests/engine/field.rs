//! The game that most tests play: runners in a wide field, with balls, crates and doors.

use tickwire::{Control, Entity, EntityId, Game, Net, PlayerId, Reason, Room, Setup, Step, Vec2};

pub const SPEED: f32 = 200.0;
/// Balls bounce between 0 and this, on both axes.
pub const COURT: f32 = 100.0;

#[derive(Clone, Debug, Default, Entity)]
pub struct Field {
    #[net(max_items = 10_000)]
    pub notes: Vec<u32>,
    /// Each hook but `tick` and `command`, as it was called.
    #[net(server_only)]
    pub hooks: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Entity)]
pub struct Runner {
    #[net(step = 1.0 / 8.0, smooth)]
    pub position: Vec2,
    #[net(range = 0..=100)]
    pub health: u16,
    #[net(owner_only)]
    pub ammo: u8,
    #[net(server_only)]
    pub threat: f32,
}

#[derive(Clone, Debug, Default, Entity)]
pub struct Ball {
    #[net(range = 0.0..COURT, step = 1.0 / 16.0, smooth)]
    pub position: Vec2,
    #[net(server_only)]
    pub velocity: Vec2,
}

#[derive(Clone, Debug, Default, PartialEq, Entity)]
#[net(outlives_owner)]
pub struct Crate {
    #[net(step = 1.0, smooth)]
    pub position: Vec2,
    pub weight: u32,
}

#[derive(Clone, Debug, Default, Entity)]
pub struct Door {
    #[net(step = 1.0, smooth)]
    pub position: Vec2,
}

#[derive(Clone, Net)]
pub struct Stick {
    #[net(range = -1.0..1.0, step = 1.0 / 64.0)]
    pub direction: Vec2,
}

#[derive(Clone, Debug, Net)]
pub enum Order {
    /// Adds to the notes, and tells everyone.
    Note(#[net(range = 0..=1_000_000)] u32),
    Double(u32),
    Complain,
    Smash(EntityId),
    Fill(#[net(owned)] EntityId),
    #[net(rate = 2)]
    Shout,
}

#[derive(Clone, Debug, PartialEq, Net)]
pub enum News {
    Number(u32),
    About(EntityId),
    Speech(#[net(max_bytes = 60_000)] String),
}

impl Control<Field> for Runner {
    fn control(&mut self, stick: &Stick, step: &mut Step<Field>) {
        self.position += stick.direction.clamp_length_max(1.0) * SPEED * step.dt();
    }
}

impl Game for Field {
    const NAME: &str = "field";
    type Input = Stick;
    type Command = Order;
    type Event = News;
    type Timer = u32;

    fn setup(setup: &mut Setup<Self>) {
        setup.controlled::<Runner>().entity::<Ball>().entity::<Crate>().entity::<Door>();
    }

    fn opened(&mut self, _: &mut Room<Self>) {
        self.hooks.push("opened".into());
    }

    fn joined(&mut self, room: &mut Room<Self>, player: PlayerId) {
        self.hooks.push(format!("joined {player}"));
        room.spawn_owned(player, Runner { health: 100, ammo: 6, threat: 0.5, ..Runner::default() });
    }

    fn dropped(&mut self, _: &mut Room<Self>, player: PlayerId) {
        self.hooks.push(format!("dropped {player}"));
    }

    fn returned(&mut self, _: &mut Room<Self>, player: PlayerId) {
        self.hooks.push(format!("returned {player}"));
    }

    fn left(&mut self, _: &mut Room<Self>, player: PlayerId) {
        self.hooks.push(format!("left {player}"));
    }

    fn command(&mut self, room: &mut Room<Self>, _: PlayerId, order: Order) -> Result<(), Reason> {
        match order {
            Order::Note(number) => {
                self.notes.push(number);
                room.broadcast(News::Number(number));
            }
            Order::Double(number) => room.answer(News::Number(number.wrapping_mul(2))),
            Order::Complain => return Err("the field is wet".into()),
            Order::Smash(target) => {
                room.despawn(target);
            }
            Order::Fill(target) => room.get_mut::<Crate>(target).ok_or("not a crate")?.weight += 1,
            Order::Shout => {}
        }
        Ok(())
    }

    fn timer(&mut self, room: &mut Room<Self>, number: u32) {
        self.hooks.push(format!("timer {number} on {}", room.tick()));
    }

    fn tick(&mut self, room: &mut Room<Self>) {
        let dt = room.dt();
        for (_, ball) in room.iter_mut::<Ball>() {
            let free = ball.position + ball.velocity * dt;
            ball.position = free.clamp(Vec2::ZERO, Vec2::splat(COURT));
            ball.velocity = Vec2::select(free.cmpeq(ball.position), ball.velocity, -ball.velocity);
        }
    }

    fn closed(&mut self, _: &mut Room<Self>) {
        self.hooks.push("closed".into());
    }
}
