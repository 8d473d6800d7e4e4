//! How much of a room one client is sent.

use glam::{Vec2, Vec3};

/// The part of a room that a client sees, around its viewpoint. Give it to
/// [`Setup::interest`](crate::Setup::interest).
///
/// It applies to kinds with a `#[net(position)]` field. A `Vec2` lies in the plane z = 0.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Interest {
    pub(crate) shape: Shape,
    pub(crate) margin: f32,
    pub(crate) bytes_per_second: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Shape {
    /// Half the size of the box around it.
    half: Vec3,
    /// Infinite for a box.
    radius: f32,
}

impl Interest {
    /// A circle or a sphere.
    pub fn radius(radius: f32) -> Self {
        Self::of(Shape { half: Vec3::splat(radius), radius })
    }

    /// A rectangle of this width and height, such as a screen. It has no limit along z.
    pub fn rectangle(size: Vec2) -> Self {
        Self::cuboid(size.extend(f32::INFINITY))
    }

    /// A box of this size. Up to two of its sides may be infinite.
    pub fn cuboid(size: Vec3) -> Self {
        Self::of(Shape { half: size / 2.0, radius: f32::INFINITY })
    }

    fn of(shape: Shape) -> Self {
        Self { shape, margin: shape.half.min_element() / 10.0, bytes_per_second: None }
    }

    /// How far past the edge an entity must go to leave the view, so that nothing flickers there. The
    /// default is a tenth of the distance to the nearest edge.
    pub fn margin(self, margin: f32) -> Self {
        Self { margin, ..self }
    }

    /// Limits the entities' share of each client's traffic. Where the view holds more than this pays
    /// for, the nearest go in every frame, the next in every fourth, and the farthest in none.
    pub fn bytes_per_second(self, budget: u32) -> Self {
        Self { bytes_per_second: Some(budget), ..self }
    }

    pub(crate) fn outer(&self) -> Shape {
        Shape { half: self.shape.half + self.margin, radius: self.shape.radius + self.margin }
    }

    pub(super) fn is_sound(&self) -> bool {
        self.shape.half.cmpgt(Vec3::ZERO).all()
            && self.shape.half.min_element().is_finite()
            && (0.0..f32::INFINITY).contains(&self.margin)
    }
}

impl Shape {
    /// How far it extends from its centre along each axis.
    pub fn reach(&self) -> Vec3 {
        self.half
    }

    #[inline]
    pub fn contains(&self, offset: Vec3) -> bool {
        if self.radius.is_finite() {
            offset.length_squared() <= self.radius * self.radius
        } else {
            (offset.x.abs() <= self.half.x)
                & (offset.y.abs() <= self.half.y)
                & (offset.z.abs() <= self.half.z)
        }
    }
}
