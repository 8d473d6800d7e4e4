//! The room: waves, gold and the player's orders.

use tickwire::{Entity, EntityId, Game, Net, PlayerId, Reason, Room, Setup, Vec2};

use crate::road::{CORNERS, PLOT, is_on_road};
use crate::{Design, Enemy, Tower};

const ZAP_COST: u32 = 5;
/// A zap does the damage of this many shots.
const ZAP_SHOTS: u32 = 3;
const BREAK_SECONDS: f32 = 6.0;

/// The room-wide state. The server fills in the first four fields, and puts it into the run's ticket.
#[derive(Clone, Debug, Default, Entity)]
pub struct Defence {
    /// What can be built.
    pub designs: Vec<Design>,
    /// What will come.
    pub waves: Vec<Wave>,
    /// To build with.
    pub gold: u32,
    /// Each enemy that gets through takes one.
    pub lives: u32,
    /// The bounties so far.
    pub score: u32,
    /// The wave that is coming or next, from 0, and how many of it have come.
    pub wave: u8,
    /// See `wave`.
    pub sent: u16,
    /// The road's corners, for the page.
    pub road: Vec<Vec2>,
}

/// Enemies of one kind, one after another.
#[derive(Clone, Debug, Net)]
pub struct Wave {
    /// For the page.
    pub name: String,
    /// How many.
    pub count: u16,
    /// The seconds between two.
    pub gap: f32,
    /// Of each.
    pub health: u32,
    /// Give or take a fifth, by the run's seed.
    pub speed: f32,
    /// The gold and the score for each.
    pub bounty: u32,
}

/// What the player can do. These, with their ticks, are all that a run's log holds.
#[derive(Clone, Debug, Net)]
#[allow(missing_docs, reason = "the variants describe their fields")]
pub enum Order {
    /// Builds a tower of this design on this plot.
    Build {
        design: u8,
        #[net(range = 0..24)]
        column: u8,
        #[net(range = 0..15)]
        row: u8,
    },
    /// Pays for an extra, stronger shot at an enemy within a tower's range.
    #[net(rate = 4)]
    Zap { tower: EntityId, enemy: EntityId },
}

/// What the room tells the page, for its effects.
#[derive(Clone, Debug, PartialEq, Net)]
#[allow(missing_docs, reason = "the variants describe their fields")]
pub enum Shout {
    /// An enemy fell here.
    Slain { at: Vec2, bounty: u32 },
    /// One was zapped here.
    Zapped { at: Vec2 },
}

impl Game for Defence {
    const NAME: &str = "towers";
    type Input = ();
    type Command = Order;
    type Event = Shout;
    /// The next enemy is due.
    type Timer = ();

    fn setup(setup: &mut Setup<Self>) {
        setup.version(1).max_players(1).entity::<Tower>().entity::<Enemy>();
    }

    fn opened(&mut self, room: &mut Room<Self>) {
        self.road = CORNERS.into();
        room.after(BREAK_SECONDS / 2.0, ());
    }

    /// Whatever this refuses is left out of an honest log, and has a forged one refused.
    fn command(&mut self, room: &mut Room<Self>, _: PlayerId, order: Order) -> Result<(), Reason> {
        match order {
            Order::Build { design, column, row } => {
                let position = (Vec2::new(column.into(), row.into()) + 0.5) * PLOT;
                let cost =
                    self.designs.get(usize::from(design)).ok_or("there is no such tower")?.cost;
                if is_on_road(position)
                    || room.iter::<Tower>().any(|(_, tower)| tower.position == position)
                {
                    return Err("that plot is not free".into());
                }
                self.pay("the tower", cost)?;
                room.spawn(Tower { position, design, ..Tower::default() });
            }
            Order::Zap { tower, enemy } => {
                let (tower, target) = room
                    .get::<Tower>(tower)
                    .zip(room.get::<Enemy>(enemy))
                    .ok_or("a tower zaps an enemy")?;
                let design = &self.designs[usize::from(tower.design)];
                if !design.reaches(tower.position, target) {
                    return Err("the enemy is out of the tower's range".into());
                }
                let (at, damage) = (target.position, ZAP_SHOTS * design.damage);
                self.pay("a zap", ZAP_COST)?;
                room.broadcast(Shout::Zapped { at });
                self.hurt(room, enemy, damage);
            }
        }
        Ok(())
    }

    fn timer(&mut self, room: &mut Room<Self>, (): ()) {
        let Some(wave) = self.waves.get(usize::from(self.wave)) else { return };
        let speed = wave.speed * room.rng().between(0.8..1.2);
        room.spawn(Enemy {
            position: CORNERS[0],
            wave: self.wave,
            health: wave.health,
            speed,
            corner: 1,
        });
        self.sent += 1;
        if self.sent < wave.count {
            room.after(wave.gap, ());
        } else {
            (self.wave, self.sent) = (self.wave + 1, 0);
            room.after(BREAK_SECONDS, ());
        }
    }

    fn tick(&mut self, room: &mut Room<Self>) {
        let (dt, mut through) = (room.dt(), Vec::new());
        for (id, enemy) in room.iter_mut::<Enemy>() {
            if enemy.walk(dt) {
                through.push(id);
            }
        }
        self.lives = self.lives.saturating_sub(through.len() as u32);
        through.into_iter().for_each(|id| _ = room.despawn(id));
        self.shoot(room);
        let have_all_come = usize::from(self.wave) >= self.waves.len();
        if self.lives == 0 || have_all_come && room.iter::<Enemy>().next().is_none() {
            room.close();
        }
    }
}

impl Defence {
    fn pay(&mut self, what: &str, cost: u32) -> Result<(), Reason> {
        let poor = || format!("{what} costs {cost} gold, and the player has {}", self.gold);
        self.gold = self.gold.checked_sub(cost).ok_or_else(poor)?;
        Ok(())
    }
}
