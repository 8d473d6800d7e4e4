//! A player's avatar and how it moves.

use tickwire::{Angle, Control, Entity, Net, Step, Vec2};

use crate::{Arena, level};

pub const RADIUS: f32 = 18.0;
const SPEED: f32 = 200.0;
const DASH_SPEED: f32 = 640.0;
const DASH_TICKS: u8 = 6;
const COOLDOWN_TICKS: u8 = 45;
pub const RELOAD_TICKS: u8 = 30;
const RANGE: f32 = 600.0;

/// What a player sends on every tick.
#[derive(Clone, Debug, Default, Net)]
pub struct Stick {
    /// Where to run.
    #[net(range = -1.0..1.0, step = 1.0 / 64.0)]
    pub direction: Vec2,
    /// Whether to dash, as soon as the cooldown allows.
    pub dash: bool,
    /// Whether to shoot, as soon as the hero has reloaded.
    pub fire: bool,
    /// Which way.
    pub aim: Angle,
}

/// A player's or a bot's avatar.
#[derive(Clone, Debug, Default, Entity)]
#[net(rewinds)]
pub struct Hero {
    /// Its centre.
    #[net(range = 0.0..1200.0, step = 1.0 / 16.0, smooth)]
    pub position: Vec2,
    /// Where it last ran, and so where it dashes.
    #[net(steps = 256, smooth)]
    pub facing: Angle,
    /// Its place in the page's palette, which no other hero shares.
    #[net(range = 0..8)]
    pub colour: u8,
    /// The ticks left of a dash.
    #[net(range = 0..=DASH_TICKS)]
    pub dashing: u8,
    /// The ticks until it can dash again.
    #[net(range = 0..=COOLDOWN_TICKS, owner_only)]
    pub cooldown: u8,
    /// The ticks until it can shoot again.
    #[net(range = 0..=RELOAD_TICKS)]
    pub reload: u8,
    /// The direction of its last shot.
    pub aim: Angle,
    /// How far that shot went before a wall stopped it.
    #[net(range = 0.0..RANGE, step = 1.0)]
    pub beam: f32,
    /// The speed that a bump or a shot gave it, which dies away.
    #[net(range = -512.0..512.0, step = 1.0, owner_only)]
    pub shove: Vec2,
}

impl Control<Arena> for Hero {
    fn control(&mut self, stick: &Stick, step: &mut Step<Arena>) {
        self.dashing = self.dashing.saturating_sub(1);
        self.cooldown = self.cooldown.saturating_sub(1);
        if self.dashing == 0 && stick.direction != Vec2::ZERO {
            self.facing = Angle::towards(stick.direction);
        }
        if stick.dash && self.cooldown == 0 {
            (self.dashing, self.cooldown) = (DASH_TICKS, COOLDOWN_TICKS);
        }
        let velocity = match self.dashing {
            0 => stick.direction.clamp_length_max(1.0) * SPEED,
            _ => self.facing.direction() * DASH_SPEED,
        };
        // In thirds, so that even a shoved dash never carries its centre into a wall.
        let third = (velocity + self.shove) * step.dt() / 3.0;
        for _ in 0..3 {
            self.position = level::push_out(&step.game().walls, self.position + third, RADIUS);
        }
        self.shove = (self.shove * 0.8).trunc();
        self.reload = self.reload.saturating_sub(1);
        if stick.fire && self.reload == 0 {
            (self.reload, self.aim) = (RELOAD_TICKS, stick.aim);
            self.beam = level::line_of_sight(
                &step.game().walls,
                self.position,
                stick.aim.direction(),
                RANGE,
            );
        }
    }
}
