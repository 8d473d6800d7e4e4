//! The game that `tickwire bench` runs. `docs/benchmarks.md` defines it.

mod mover;

use std::hash::{DefaultHasher, Hash, Hasher};

use tickwire::client::Client;
use tickwire::{
    Angle, Control, Entity, EntityId, Game, Net, PlayerId, Reason, Room, Setup, Step, Vec2,
};

pub use crate::mover::random_heading;
use crate::mover::{MAP, Mover};

const PLAYER_SPEED: f32 = 200.0;

/// The room-wide state. One game serves every workload: a room's first client fills it.
#[derive(Clone, Default, Entity)]
pub struct Workload {
    /// Whether everything has stopped, so that clients can be compared with the server.
    pub frozen: bool,
    #[net(server_only)]
    steering: bool,
}

/// What a player sends on every tick.
#[derive(Clone, Net)]
pub struct Course {
    /// Where to walk.
    #[net(steps = 256)]
    pub heading: Angle,
}

/// What the benchmark asks of a room.
#[derive(Clone, Net)]
pub enum Order {
    /// Adds walkers or steerers.
    Populate {
        /// How many.
        #[net(range = 0..=20_000)]
        count: u32,
        /// Whether they are steerers.
        steering: bool,
    },
    /// Stops everything. The answer is a [`Report`].
    Freeze,
}

/// The answer to [`Order::Freeze`].
#[derive(Clone, Net)]
pub enum Report {
    /// What [`digest`] must give for every client.
    Digest(u64),
}

/// A player's avatar.
#[derive(Clone, Entity)]
struct Player {
    #[net(range = 0.0..MAP, step = 1.0 / 16.0, smooth)]
    position: Vec2,
    #[net(steps = 256, smooth)]
    heading: Angle,
    #[net(range = 0..=1000)]
    hp: u16,
    #[net(range = 0..8)]
    anim: u8,
}

impl Control<Workload> for Player {
    fn control(&mut self, course: &Course, step: &mut Step<Workload>) {
        if !step.game().frozen {
            self.heading = course.heading;
            self.position += course.heading.direction() * PLAYER_SPEED * step.dt();
            self.position = self.position.clamp(Vec2::ZERO, Vec2::splat(MAP));
        }
    }
}

impl Game for Workload {
    const NAME: &str = "workload";
    type Input = Course;
    type Command = Order;
    type Event = Report;
    type Timer = ();

    fn setup(setup: &mut Setup<Self>) {
        setup.max_players(32).controlled::<Player>().entity::<Mover>();
    }

    fn joined(&mut self, room: &mut Room<Self>, player: PlayerId) {
        let Mover { position, heading, hp, anim, .. } = Mover::random(room.rng());
        room.spawn_owned(player, Player { position, heading, hp, anim });
    }

    fn command(&mut self, room: &mut Room<Self>, _: PlayerId, order: Order) -> Result<(), Reason> {
        match order {
            Order::Populate { count, steering } => {
                self.steering = steering;
                for _ in 0..count {
                    let mover = Mover::random(room.rng());
                    room.spawn(mover);
                }
            }
            Order::Freeze => {
                self.frozen = true;
                let movers = room
                    .iter::<Mover>()
                    .map(|(id, m)| hash(id, m.position, m.heading, m.hp, m.anim));
                let players = room
                    .iter::<Player>()
                    .map(|(id, p)| hash(id, p.position, p.heading, p.hp, p.anim));
                let digest = movers.chain(players).fold(0, u64::wrapping_add);
                room.answer(Report::Digest(digest));
            }
        }
        Ok(())
    }

    fn tick(&mut self, room: &mut Room<Self>) {
        if !self.frozen {
            let (mut rng, dt) = (room.rng().fork(), room.dt());
            room.iter_mut::<Mover>().for_each(|(_, mover)| mover.step(self.steering, dt, &mut rng));
        }
    }
}

/// A hash of every field of every entity that a client holds.
pub fn digest(client: &Client) -> u64 {
    let movers =
        client.iter::<Mover>().map(|(id, m)| hash(id, m.position, m.heading, m.hp, m.anim));
    let players =
        client.iter::<Player>().map(|(id, p)| hash(id, p.position, p.heading, p.hp, p.anim));
    movers.chain(players).fold(0, u64::wrapping_add)
}

/// This rounds by itself, so the check does not lean on the engine's own rounding.
fn hash(id: EntityId, position: Vec2, heading: Angle, hp: u16, anim: u8) -> u64 {
    let mut hasher = DefaultHasher::new();
    let position = position.to_array().map(|part| (part * 16.0).round_ties_even() as i32);
    let heading = (heading.radians() / mover::HEADING_STEP).round() as i32 & 255;
    (id, position, heading, hp, anim).hash(&mut hasher);
    hasher.finish()
}
