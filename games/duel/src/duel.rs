//! The room: bolts, hits and the score.

use tickwire::{Entity, Game, Net, PlayerId, Room, Setup, Vec2};

use crate::wizard::{RADIUS, WIDTH};
use crate::{Buttons, Wizard};

const BOLT_SPEED: f32 = 780.0;
const REACH: f32 = RADIUS + 12.0;
const HITS_TO_WIN: u8 = 5;
const TICKS_AFTER_HIT: u8 = 50;
const TICKS_AFTER_WIN: u8 = 180;

/// The room-wide state.
#[derive(Clone, Debug, Default, Entity)]
pub struct Duel {
    /// The ticks until the wizards are put back in their places.
    pub pause: u8,
}

/// A thrown spell.
#[derive(Clone, Debug, Entity)]
pub struct Bolt {
    /// Its centre.
    #[net(step = 1.0 / 16.0, smooth)]
    pub position: Vec2,
    /// -1 or 1.
    pub heading: i8,
    /// The side that it scores for.
    pub side: u8,
}

/// What the room tells everyone, for the page's effects. Each comes once, however often its tick is run.
#[derive(Clone, Debug, PartialEq, Net)]
#[allow(missing_docs, reason = "the variants describe their fields")]
pub enum Flash {
    /// This side hit the other here.
    Hit { side: u8, at: Vec2 },
    /// This side turned a bolt back here.
    Warded { side: u8, at: Vec2 },
    /// This side has won, and the score begins again.
    Won { side: u8 },
}

impl Game for Duel {
    const NAME: &str = "duel";
    type Input = Buttons;
    type Command = ();
    type Event = Flash;
    type Timer = ();

    fn setup(setup: &mut Setup<Self>) {
        setup.version(1).tick_rate(60).max_players(2).controlled::<Wizard>().entity::<Bolt>();
    }

    fn joined(&mut self, room: &mut Room<Self>, player: PlayerId) {
        let is_left_taken = room.iter::<Wizard>().any(|(_, wizard)| wizard.side == 0);
        room.iter_mut::<Wizard>().for_each(|(_, wizard)| wizard.score = 0);
        room.spawn_owned(player, Wizard::on_side(is_left_taken.into()));
    }

    fn tick(&mut self, room: &mut Room<Self>) {
        if self.pause == 1 {
            line_up(room);
        }
        self.pause = self.pause.saturating_sub(1);
        face_each_other(room);
        room.each(|room, id, bolt: &mut Bolt| {
            bolt.position.x += f32::from(bolt.heading) * BOLT_SPEED * room.dt();
            if self.pause > 0 || !(0.0..WIDTH).contains(&bolt.position.x) || self.strike(room, bolt)
            {
                room.despawn(id);
            }
        });
    }
}

impl Duel {
    /// Returns whether the bolt is spent.
    fn strike(&mut self, room: &mut Room<Self>, bolt: &mut Bolt) -> bool {
        let (side, at) = (bolt.side, bolt.position);
        let is_target =
            |wizard: &&Wizard| wizard.side != side && wizard.position.distance(at) < REACH;
        let Some(target) = room.iter().map(|(_, wizard)| wizard).find(is_target) else {
            return false;
        };
        if target.warding {
            (bolt.side, bolt.heading) = (target.side, -bolt.heading);
            room.broadcast(Flash::Warded { side: bolt.side, at });
            return false;
        }
        room.broadcast(Flash::Hit { side, at });
        self.pause = TICKS_AFTER_HIT;
        room.each(|room, _, wizard: &mut Wizard| {
            wizard.score += u8::from(wizard.side == side);
            if wizard.score == HITS_TO_WIN {
                self.pause = TICKS_AFTER_WIN;
                room.broadcast(Flash::Won { side });
            }
        });
        true
    }
}

fn face_each_other(room: &mut Room<Duel>) {
    room.each(|room, _, wizard: &mut Wizard| {
        if let Some((_, other)) = room.iter::<Wizard>().next() {
            wizard.facing = if other.position.x < wizard.position.x { -1 } else { 1 };
        }
    });
}

fn line_up(room: &mut Room<Duel>) {
    let is_over = room.iter::<Wizard>().any(|(_, wizard)| wizard.score == HITS_TO_WIN);
    room.each(|room, id, wizard: &mut Wizard| {
        *wizard = Wizard {
            score: if is_over { 0 } else { wizard.score },
            ..Wizard::on_side(wizard.side)
        };
        room.teleport(id);
    });
}
