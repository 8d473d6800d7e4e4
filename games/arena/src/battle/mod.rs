//! The arena's other mode: two armies of a thousand, each following its players.

mod crowd;
mod soldier;

use tickwire::{Control, Entity, Game, PlayerId, Room, Setup, Step, Vec2};

pub use self::soldier::Soldier;
use crate::Stick;
use crate::level::SIZE;

/// The soldiers on each side. One who falls is replaced at home.
pub const ARMY: u16 = 1000;
const SPEED: f32 = 110.0;

/// The room-wide state.
#[derive(Clone, Debug, Default, Entity)]
pub struct Battle {
    /// The enemies that each side has felled.
    pub scores: Vec<u32>,
}

/// A player's banner, which their share of an army follows.
#[derive(Clone, Debug, Default, Entity)]
pub struct Captain {
    /// Its foot.
    #[net(range = 0.0..1200.0, step = 1.0 / 16.0, smooth)]
    pub position: Vec2,
    /// 0 for the west, 1 for the east.
    #[net(range = 0..2)]
    pub side: u8,
    /// Whether its soldiers close ranks and run.
    pub charging: bool,
}

impl Control<Battle> for Captain {
    fn control(&mut self, stick: &Stick, step: &mut Step<Battle>) {
        self.position += stick.direction.clamp_length_max(1.0) * SPEED * step.dt();
        self.position = self.position.clamp(Vec2::ZERO, SIZE);
        self.charging = stick.dash;
    }
}

impl Game for Battle {
    const NAME: &str = "battle";
    type Input = Stick;
    type Command = ();
    type Event = ();
    type Timer = ();

    fn setup(setup: &mut Setup<Self>) {
        setup.tick_rate(60).send_rate(30).send_every_tick();
        setup.controlled::<Captain>().entity::<Soldier>();
    }

    fn opened(&mut self, room: &mut Room<Self>) {
        self.scores = vec![0; 2];
        for (side, number) in (0..2).flat_map(|side| (0..ARMY).map(move |number| (side, number))) {
            room.spawn(Soldier::in_formation(side, number, camp(side)));
        }
    }

    fn joined(&mut self, room: &mut Room<Self>, player: PlayerId) {
        let west = room.iter::<Captain>().filter(|(_, captain)| captain.side == 0).count();
        let side = u8::from(2 * west > room.iter::<Captain>().count());
        room.spawn_owned(player, Captain { position: camp(side), side, charging: false });
    }

    fn tick(&mut self, room: &mut Room<Self>) {
        let captains = [0, 1].map(|side| captains_of(side, room));
        for side in soldier::fight(room, &captains) {
            self.scores[usize::from(1 - side)] += 1;
        }
    }
}

fn camp(side: u8) -> Vec2 {
    SIZE * Vec2::new(0.2 + 0.6 * f32::from(side), 0.5)
}

/// A side with no players is led by a banner of its own, which sweeps the middle of the field.
fn captains_of(side: u8, room: &Room<Battle>) -> Vec<Captain> {
    let led = room.iter::<Captain>().map(|(_, captain)| captain.clone());
    let mut captains: Vec<_> = led.filter(|captain| captain.side == side).collect();
    if captains.is_empty() {
        let time = (room.tick().0 % 100_000) as f32 * room.dt() + 9.0 * f32::from(side);
        let sweep = Vec2::new(tickwire::math::cos(0.3 * time), tickwire::math::sin(0.2 * time));
        captains.push(Captain { position: SIZE / 2.0 + sweep * SIZE / 5.0, side, charging: false });
    }
    captains
}
