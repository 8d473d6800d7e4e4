//! The road, and those who walk it.

use tickwire::{Entity, Vec2};

/// The side of a plot.
pub const PLOT: f32 = 50.0;
/// Each leg runs along one axis, through the middle of its plots.
pub const CORNERS: [Vec2; 8] = [
    Vec2::new(0.0, 125.0),
    Vec2::new(325.0, 125.0),
    Vec2::new(325.0, 575.0),
    Vec2::new(625.0, 575.0),
    Vec2::new(625.0, 225.0),
    Vec2::new(925.0, 225.0),
    Vec2::new(925.0, 625.0),
    Vec2::new(1200.0, 625.0),
];

/// Something that walks the road.
#[derive(Clone, Debug, Default, Entity)]
pub struct Enemy {
    /// Its centre.
    #[net(step = 1.0 / 8.0, smooth)]
    pub position: Vec2,
    /// The wave that it came with, from 0.
    pub wave: u8,
    /// What is left of it.
    pub health: u32,
    /// In units a second.
    pub speed: f32,
    /// The corner that it is heading for.
    pub corner: u8,
}

impl Enemy {
    /// Returns whether it has reached the end.
    pub(crate) fn walk(&mut self, dt: f32) -> bool {
        let Some(&corner) = CORNERS.get(usize::from(self.corner)) else { return true };
        let stride = Vec2::splat(self.speed * dt);
        self.position = corner.clamp(self.position - stride, self.position + stride);
        self.corner += u8::from(self.position == corner);
        false
    }

    /// Orders enemies, with the one that has come furthest last.
    pub(crate) fn progress(&self) -> (u8, f32) {
        let corner = CORNERS.get(usize::from(self.corner)).unwrap_or(&self.position);
        (self.corner, -self.position.distance_squared(*corner))
    }
}

pub fn is_on_road(point: Vec2) -> bool {
    CORNERS.windows(2).any(|leg| point == point.clamp(leg[0].min(leg[1]), leg[0].max(leg[1])))
}
