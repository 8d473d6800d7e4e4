//! A player's avatar and how it moves.

use tickwire::{Control, Entity, Net, Step, Vec2};

use crate::{Bolt, Duel};

pub const WIDTH: f32 = 1200.0;
pub const RADIUS: f32 = 28.0;
/// The height of a standing wizard's centre. Down is positive.
const GROUND: f32 = 620.0 - RADIUS;
const SPEED: f32 = 420.0;
const JUMP: f32 = 1100.0;
const GRAVITY: f32 = 2600.0;
const CAST_TICKS: u8 = 30;
/// A ward holds for the first of its ticks, and the wizard is open for the rest.
const WARD_TICKS: u8 = 45;
const OPEN_TICKS: u8 = 30;

/// What a player sends on every tick.
#[derive(Clone, Debug, Default, Net)]
pub struct Buttons {
    /// Left or right.
    #[net(range = -1..=1)]
    pub run: i8,
    /// From the ground.
    pub jump: bool,
    /// Throws a bolt.
    pub cast: bool,
    /// Turns bolts back for a quarter of a second.
    pub ward: bool,
}

/// A player's avatar.
#[derive(Clone, Debug, Default, Entity)]
pub struct Wizard {
    /// Its centre.
    #[net(range = 0.0..WIDTH, step = 1.0 / 16.0, smooth)]
    pub position: Vec2,
    /// Its speed downwards.
    #[net(step = 1.0)]
    pub fall: f32,
    /// 0 for the left, and 1 for the right.
    pub side: u8,
    /// Which way it faces: -1 or 1.
    pub facing: i8,
    /// The ticks until it can cast or ward again.
    pub busy: u8,
    /// Whether bolts turn back from it.
    pub warding: bool,
    /// The hits that it has made.
    pub score: u8,
}

impl Wizard {
    pub(crate) fn on_side(side: u8) -> Self {
        let (x, facing) = if side == 0 { (250.0, 1) } else { (WIDTH - 250.0, -1) };
        Self { position: Vec2::new(x, GROUND), side, facing, ..Self::default() }
    }
}

impl Control<Duel> for Wizard {
    fn control(&mut self, buttons: &Buttons, step: &mut Step<Duel>) {
        let is_standing = self.position.y >= GROUND;
        self.fall = match (is_standing, buttons.jump) {
            (true, true) => -JUMP,
            (true, false) => 0.0,
            (false, _) => self.fall + GRAVITY * step.dt(),
        };
        let moved =
            self.position + Vec2::new(f32::from(buttons.run) * SPEED, self.fall) * step.dt();
        self.position = moved.clamp(Vec2::splat(RADIUS), Vec2::new(WIDTH - RADIUS, GROUND));

        self.busy = self.busy.saturating_sub(1);
        self.warding &= self.busy > OPEN_TICKS;
        if self.busy > 0 || step.game().pause > 0 {
            return;
        }
        if buttons.ward {
            (self.busy, self.warding) = (WARD_TICKS, true);
        } else if buttons.cast {
            self.busy = CAST_TICKS;
            step.spawn(Bolt { position: self.position, heading: self.facing, side: self.side });
        }
    }
}
