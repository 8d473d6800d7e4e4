//! Walkers and steerers.

use std::f32::consts::{PI, TAU};

use tickwire::{Angle, Entity, Rng, Vec2};

/// Room for ten times the usual map's area.
pub const WIDEST_MAP: f32 = 26_000.0;
pub const HEADING_STEP: f32 = TAU / 256.0;
const WALKING_SPEED: f32 = 120.0;

/// One of the 256 headings.
pub fn random_heading(rng: &mut Rng) -> Angle {
    Angle::from_radians(rng.below(256) as f32 * HEADING_STEP)
}

/// Declares a mover, with a mark for the fields that clients need not draw.
macro_rules! mover {
    ($name:ident $(, $inner:meta)?) => {
        #[derive(Clone, Entity)]
        pub struct $name {
            #[net(range = 0.0..WIDEST_MAP, step = 1.0 / 16.0, smooth, position)]
            pub position: Vec2,
            #[net(steps = 256, smooth)]
            pub heading: Angle,
            #[net(range = 0..=1000)]
            pub hp: u16,
            #[net(range = 0..8)]
            pub anim: u8,
            /// A steerer's heading before it is rounded down.
            $(#[$inner])?
            angle: f32,
            $(#[$inner])?
            direction: Vec2,
            $(#[$inner])?
            turn_rate: f32,
            $(#[$inner])?
            speed: f32,
        }

        impl $name {
            pub fn random(map: f32, rng: &mut Rng) -> Self {
                let heading = random_heading(rng);
                Self {
                    position: Vec2::new(rng.between(0.0..map), rng.between(0.0..map)),
                    heading,
                    hp: rng.below(1001) as u16,
                    anim: rng.below(8) as u8,
                    angle: heading.radians(),
                    direction: heading.direction(),
                    turn_rate: 0.0,
                    speed: WALKING_SPEED,
                }
            }

            pub fn step(&mut self, steering: bool, map: f32, dt: f32, rng: &mut Rng) {
                if steering {
                    if rng.chance(1.0 / 10.0) {
                        self.turn_rate = rng.between(-PI..PI);
                    }
                    self.speed = (self.speed + rng.between(-8.0..8.0)).clamp(60.0, 180.0);
                    self.turn(self.angle + self.turn_rate * dt);
                } else if rng.chance(1.0 / 30.0) {
                    self.turn(random_heading(rng).radians());
                }
                if rng.chance(1.0 / 100.0) {
                    self.hp = rng.below(1001) as u16;
                }
                if rng.chance(1.0 / 60.0) {
                    self.anim = rng.below(8) as u8;
                }
                let free = self.position + self.direction * self.speed * dt;
                self.position = free.clamp(Vec2::ZERO, Vec2::splat(map));
                if free.x != self.position.x {
                    self.turn(PI - self.angle);
                }
                if free.y != self.position.y {
                    self.turn(-self.angle);
                }
            }

            pub fn turn(&mut self, angle: f32) {
                self.angle = if angle < 0.0 { angle + TAU } else { angle % TAU };
                self.direction = Angle::from_radians(self.angle).direction();
                // The margin keeps a walker's angle, which is a whole step, from rounding to the one below.
                let steps = (self.angle / HEADING_STEP + 1e-3) as u32;
                self.heading = Angle::from_radians(steps as f32 * HEADING_STEP);
            }
        }
    };
}

mover!(Mover, net(server_only));
// Peers run the room, so nothing may be kept from them.
mover!(Walker);
