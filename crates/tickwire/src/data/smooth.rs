//! The smooth fields of a row as a flat run of floats, called its parts.

use std::f32::consts::TAU;

use glam::Vec4;

use super::{Item, RowRef};
use crate::Angle;
use crate::schema::{Layout, Part};

#[inline]
pub(crate) fn read(row: RowRef, layout: &Layout, parts: &mut [f32]) {
    for (part, &Part { word, step }) in parts.iter_mut().zip(&layout.parts) {
        *part = match step {
            Some(step) => (f64::from(row.words[word]) * step) as f32,
            None => Some(f32::from_bits(row.words[word] as u32))
                .filter(|f| f.is_finite())
                .unwrap_or(0.0),
        };
    }
}

/// Rewrites each angle and rotation in the form nearest to `reference`, so that a straight line
/// between the two turns the short way.
#[inline]
pub(crate) fn align(parts: &mut [f32], reference: &[f32], layout: &Layout) {
    for &at in &layout.angles {
        let turn = Angle::from_radians(reference[at]).turn_to(Angle::from_radians(parts[at]));
        parts[at] = reference[at] + turn;
    }
    for &at in &layout.rotations {
        let rotation = Vec4::from_slice(&parts[at..]);
        if rotation.dot(Vec4::from_slice(&reference[at..])) < 0.0 {
            (-rotation).write_to_slice(&mut parts[at..]);
        }
    }
}

/// Brings angles within one turn, and rotations to unit length.
#[inline]
pub(crate) fn normalise(parts: &mut [f32], layout: &Layout) {
    for &at in &layout.angles {
        if !(0.0..TAU).contains(&parts[at]) {
            parts[at] = parts[at].rem_euclid(TAU);
        }
    }
    for &at in &layout.rotations {
        Vec4::from_slice(&parts[at..]).normalize_or(Vec4::W).write_to_slice(&mut parts[at..]);
    }
}

/// Moves `parts` this share of the way to a row's. `spare` must be as long as they are.
#[inline]
pub(crate) fn approach(
    parts: &mut [f32],
    to: RowRef,
    share: f32,
    layout: &Layout,
    spare: &mut [f32],
) {
    read(to, layout, spare);
    align(spare, parts, layout);
    for (part, target) in parts.iter_mut().zip(spare) {
        *part = if share >= 1.0 { *target } else { *part + (*target - *part) * share };
    }
}

/// Whether an entity is drawn gliding from one row to the next.
#[inline]
pub(crate) fn glides(kind: usize, from: RowRef, to: &Item) -> bool {
    kind == to.kind && from.stamp().teleports == to.row.stamp().teleports
}
