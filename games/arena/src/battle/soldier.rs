//! How soldiers march, jostle and fall.

use tickwire::{Angle, Entity, Room, Vec2};

use super::crowd::{Crowd, REACH};
use super::{Battle, Captain};
use crate::level::SIZE;

const HEALTH: u8 = 2;
const MARCH: f32 = 70.0;
const CHARGE: f32 = 130.0;
/// The chance that one touching enemy wounds on one tick.
const WOUND: f32 = 0.012;
/// Spaces the places of a formation evenly, as a sunflower does its seeds.
const GOLDEN_ANGLE: f32 = 2.399_963;

/// One of an army.
#[derive(Clone, Debug, Entity)]
pub struct Soldier {
    /// Its centre.
    #[net(range = 0.0..1200.0, step = 1.0 / 4.0, smooth)]
    pub position: Vec2,
    /// 0 for the west, 1 for the east.
    #[net(range = 0..2)]
    pub side: u8,
    /// The wounds that it takes to fell it.
    #[net(range = 0..=HEALTH)]
    pub health: u8,
    /// Its place in the army, which decides its captain and its place around them.
    #[net(server_only)]
    number: u16,
    #[net(server_only)]
    velocity: Vec2,
}

fn place_in_formation(rank: u16) -> Vec2 {
    let rank = f32::from(rank);
    Angle::from_radians(rank * GOLDEN_ANGLE).direction() * (12.0 + 6.0 * rank.sqrt())
}

impl Soldier {
    pub(super) fn in_formation(side: u8, number: u16, centre: Vec2) -> Self {
        let position = centre + place_in_formation(number);
        Self { position, side, health: HEALTH, number, velocity: Vec2::ZERO }
    }

    /// Returns how many enemies it touches.
    fn march(&mut self, captains: &[Captain], crowd: &Crowd, dt: f32) -> u32 {
        let captain = &captains[usize::from(self.number) % captains.len()];
        let (spread, speed) = if captain.charging { (0.7, CHARGE) } else { (1.0, MARCH) };
        let place =
            captain.position + place_in_formation(self.number / captains.len() as u16) * spread;
        let mut wanted = ((place - self.position) * 2.0).clamp_length_max(speed);
        let mut enemies = 0;
        for &(other, side) in crowd.around(self.position) {
            let distance = self.position.distance(other);
            if distance < REACH && distance > 0.0 {
                let push = if side == self.side { 14.0 } else { 70.0 };
                wanted += (self.position - other) / distance * (REACH - distance) * push;
                enemies += u32::from(side != self.side);
            }
        }
        self.velocity = self.velocity.lerp(wanted.clamp_length_max(CHARGE), 0.1);
        self.position = (self.position + self.velocity * dt).clamp(Vec2::ZERO, SIZE);
        enemies
    }
}

/// Moves every soldier, and returns the side of each who fell.
pub(super) fn fight(room: &mut Room<Battle>, captains: &[Vec<Captain>; 2]) -> Vec<u8> {
    let crowd =
        Crowd::of(room.iter::<Soldier>().map(|(_, soldier)| (soldier.position, soldier.side)));
    let (mut rng, dt, mut fallen) = (room.rng().fork(), room.dt(), Vec::new());
    for (id, soldier) in room.iter_mut::<Soldier>() {
        let enemies = soldier.march(&captains[usize::from(soldier.side)], &crowd, dt);
        soldier.health -= u8::from(rng.chance(WOUND * enemies as f32));
        if soldier.health == 0 {
            let home = Vec2::new(SIZE.x * f32::from(soldier.side), rng.between(0.0..SIZE.y));
            (soldier.position, soldier.health) = (home, HEALTH);
            fallen.push((id, soldier.side));
        }
    }
    fallen.iter().for_each(|&(id, _)| room.teleport(id));
    fallen.into_iter().map(|(_, side)| side).collect()
}
