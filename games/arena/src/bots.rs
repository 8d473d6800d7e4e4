//! Bots play by making up inputs, so they obey the same speed, walls and cooldown.

use std::f32::consts::TAU;

use tickwire::{Angle, Room, Vec2};

use crate::hero::RADIUS;
use crate::{Arena, Gem, Hero, Stick, level};

/// A little slower than a player, who has a round trip to make up for.
const EFFORT: f32 = 0.8;

impl Arena {
    pub(crate) fn drive_bots(&mut self, room: &mut Room<Self>) {
        let is_bot = |(id, _): &(_, &Hero)| room.owner(*id).is_none();
        let bots: Vec<_> =
            room.iter().filter(is_bot).map(|(id, hero)| (id, hero.clone())).collect();
        for (id, hero) in bots {
            let target = self.nearest_gem_in_sight(room, hero.position);
            let whim = self.whims.entry(hero.colour).or_default();
            if room.rng().chance(0.04) {
                *whim = Angle::from_radians(room.rng().between(0.0..TAU));
            }
            let direction =
                target.map_or(whim.direction(), |gem| (gem - hero.position).normalize_or_zero());
            let is_far = target.is_some_and(|gem| gem.distance(hero.position) > 140.0);
            let dash = is_far && room.rng().chance(0.03);
            let stick = Stick { direction: direction * EFFORT, dash, ..Stick::default() };
            room.drive::<Hero>(self, id, &stick);
        }
    }

    fn nearest_gem_in_sight(&self, room: &Room<Self>, from: Vec2) -> Option<Vec2> {
        let mut gems: Vec<Vec2> = room.iter::<Gem>().map(|(_, gem)| gem.position).collect();
        gems.sort_by(|a, b| a.distance(from).total_cmp(&b.distance(from)));
        gems.into_iter().take(4).find(|&gem| {
            let steps = (gem.distance(from) / RADIUS) as u32;
            let point = |step: u32| from.lerp(gem, step as f32 / steps as f32);
            (1..steps).all(|step| level::is_clear(&self.walls, point(step), RADIUS / 2.0))
        })
    }
}
