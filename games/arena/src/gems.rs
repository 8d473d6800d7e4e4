//! Pickups, and the bumps that shake them loose. Only the server decides these.

use tickwire::{Entity, Room, Vec2};

use crate::hero::RADIUS;
use crate::{Arena, Hero, Notice, level};

const GEMS: usize = 12;
const REACH: f32 = RADIUS + 12.0;
const SHOVE: f32 = 500.0;

/// A pickup.
#[derive(Clone, Debug, Entity)]
pub struct Gem {
    /// Its centre.
    #[net(range = 0.0..1200.0, step = 1.0)]
    pub position: Vec2,
    /// Its worth.
    #[net(range = 1..=3)]
    pub points: u8,
}

impl Arena {
    pub(crate) fn scatter_gems(&self, room: &mut Room<Self>) {
        if room.iter::<Gem>().count() < GEMS && room.rng().chance(0.15) {
            let position = level::clear_spot(&self.walls, room.rng());
            let points = if room.rng().chance(0.15) { 3 } else { 1 };
            room.spawn(Gem { position, points });
        }
    }

    /// Each gem goes to the nearest hero that touches it, so never to two.
    pub(crate) fn collect_gems(&mut self, room: &mut Room<Self>) {
        room.each(|room, id, gem: &mut Gem| {
            let distances = room
                .iter::<Hero>()
                .map(|(_, hero)| (hero.position.distance(gem.position), hero.colour));
            let nearest = distances.min_by(|a, b| a.0.total_cmp(&b.0));
            if let Some((_, colour)) = nearest.filter(|(distance, _)| *distance < REACH) {
                *self.score(colour) += u16::from(gem.points);
                room.broadcast(Notice::Collected { colour, at: gem.position, points: gem.points });
                room.despawn(id);
            }
        });
    }

    /// A dash into another hero shoves them, and takes a point.
    pub(crate) fn bump(&mut self, room: &mut Room<Self>) {
        room.each(|room, _, dasher: &mut Hero| {
            let is_hit = |other: &Hero| {
                other.shove == Vec2::ZERO && other.position.distance(dasher.position) < 2.0 * RADIUS
            };
            let hit =
                room.iter_mut::<Hero>().find(|(_, other)| dasher.dashing > 0 && is_hit(other));
            let Some((_, victim)) = hit else { return };
            victim.shove = dasher.facing.direction() * SHOVE;
            let (colour, at) = (victim.colour, victim.position);
            self.take_point(colour, dasher.colour);
            room.broadcast(Notice::Bumped { colour, at });
        });
    }
}
