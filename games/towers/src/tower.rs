//! Towers, and how they shoot.

use tickwire::{Entity, EntityId, Net, Room, Vec2};

use crate::{Defence, Enemy, Shout};

/// A tower with nothing in its range looks again once in this many ticks.
const LOOKOUT_TICKS: u64 = 8;

/// A kind of tower.
#[derive(Clone, Debug, Net)]
pub struct Design {
    /// For the page.
    pub name: String,
    /// In gold.
    pub cost: u32,
    /// How far it shoots.
    pub range: f32,
    /// Of one shot.
    pub damage: u32,
    /// The ticks between shots.
    pub reload: u16,
}

/// A tower that has been built.
#[derive(Clone, Debug, Default, Entity)]
pub struct Tower {
    /// The middle of its plot.
    pub position: Vec2,
    /// Its place among the designs.
    pub design: u8,
    /// The ticks until it can shoot again.
    pub reload: u16,
    /// Where it last shot.
    pub aim: Vec2,
}

impl Design {
    pub(crate) fn reaches(&self, tower: Vec2, enemy: &Enemy) -> bool {
        tower.distance_squared(enemy.position) <= self.range * self.range
    }
}

impl Defence {
    /// Each tower that is ready shoots the enemy in its range that has come furthest.
    pub(crate) fn shoot(&mut self, room: &mut Room<Self>) {
        let (mut ready, is_lookout) = (Vec::new(), room.tick().0.is_multiple_of(LOOKOUT_TICKS));
        for (id, tower) in room.iter_mut::<Tower>() {
            if tower.reload == 1 || tower.reload == 0 && is_lookout {
                ready.push((id, tower.position, tower.design));
            }
            tower.reload = tower.reload.saturating_sub(1);
        }
        for (id, position, design) in ready {
            let design = &self.designs[usize::from(design)];
            let in_range =
                room.iter::<Enemy>().filter(|(_, enemy)| design.reaches(position, enemy));
            let first = in_range.reduce(|a, b| if b.1.progress() > a.1.progress() { b } else { a });
            let Some((target, aim)) = first.map(|(id, enemy)| (id, enemy.position)) else {
                continue;
            };
            if let Some(tower) = room.get_mut::<Tower>(id) {
                (tower.reload, tower.aim) = (design.reload.max(1), aim);
            }
            self.hurt(room, target, design.damage);
        }
    }

    pub(crate) fn hurt(&mut self, room: &mut Room<Self>, id: EntityId, damage: u32) {
        let Some(enemy) = room.get_mut::<Enemy>(id) else { return };
        enemy.health = enemy.health.saturating_sub(damage);
        if enemy.health == 0 {
            let (at, bounty) = (enemy.position, self.waves[usize::from(enemy.wave)].bounty);
            (self.gold, self.score) = (self.gold + bounty, self.score + bounty);
            room.despawn(id);
            room.broadcast(Shout::Slain { at, bounty });
        }
    }
}
