//! The walls.

use tickwire::{Net, Rng, Vec2};

pub const SIZE: Vec2 = Vec2::new(1200.0, 750.0);

/// A box that nothing passes.
#[derive(Clone, Copy, Debug, Net)]
pub struct Wall {
    /// Its top left corner.
    #[net(step = 1.0)]
    pub min: Vec2,
    /// Its bottom right corner.
    #[net(step = 1.0)]
    pub max: Vec2,
}

/// One quarter of the level, mirrored into the others.
pub fn walls() -> Vec<Wall> {
    let quarter = [
        (150, 150, 330, 180),
        (150, 150, 180, 270),
        (450, 240, 480, 330),
        (570, 90, 600, 180),
        (270, 360, 360, 375),
    ];
    let mirror = |point: Vec2, flip: Vec2| point + (SIZE - 2.0 * point) * flip;
    let mut walls = Vec::new();
    for flip in [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE] {
        for (left, top, right, bottom) in quarter {
            let a = mirror(Vec2::new(left as f32, top as f32), flip);
            let b = mirror(Vec2::new(right as f32, bottom as f32), flip);
            walls.push(Wall { min: a.min(b), max: a.max(b) });
        }
    }
    walls
}

/// The nearest place for a circle that is only slightly inside a wall, so that it slides along.
pub fn push_out(walls: &[Wall], mut centre: Vec2, radius: f32) -> Vec2 {
    for wall in walls {
        let nearest = centre.clamp(wall.min, wall.max);
        if centre.distance(nearest) < radius {
            centre = nearest + (centre - nearest).normalize_or(Vec2::X) * radius;
        }
    }
    centre.clamp(Vec2::splat(radius), SIZE - radius)
}

/// How far a ray goes before it meets a wall or the edge, up to `range`.
pub fn line_of_sight(walls: &[Wall], from: Vec2, direction: Vec2, range: f32) -> f32 {
    // The distances at which the ray enters a box, and leaves it.
    let span = |min: Vec2, max: Vec2| {
        let (a, b) = ((min - from) / direction, (max - from) / direction);
        (a.min(b).max_element(), a.max(b).min_element())
    };
    let hits = walls.iter().map(|wall| span(wall.min, wall.max));
    let hits = hits.filter(|&(enters, leaves)| 0.0 <= enters && enters <= leaves);
    hits.map(|(enters, _)| enters).fold(range.min(span(Vec2::ZERO, SIZE).1), f32::min)
}

pub fn is_clear(walls: &[Wall], centre: Vec2, radius: f32) -> bool {
    push_out(walls, centre, radius) == centre
}

pub fn clear_spot(walls: &[Wall], rng: &mut Rng) -> Vec2 {
    loop {
        let spot = Vec2::new(rng.between(0.0..SIZE.x), rng.between(0.0..SIZE.y));
        if is_clear(walls, spot, 40.0) {
            return spot;
        }
    }
}
