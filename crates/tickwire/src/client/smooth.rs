//! The smooth fields of a row as a flat run of floats, called its parts.

use std::f32::consts::TAU;
use std::ops::Range;

use glam::Vec4;

use crate::Angle;
use crate::data::{Precision, RowRef, Source, WordSource};
use crate::schema::{Layout, Smooth, Type};

pub(super) fn read(row: RowRef, layout: &Layout, parts: &mut Vec<f32>) {
    parts.clear();
    for slot in layout.slots.iter().filter(|slot| slot.smooth.is_some()) {
        let mut source =
            WordSource::new(row.words[slot.words.clone()].iter().copied(), Precision::Wire);
        match &slot.field.ty {
            Type::Float(scale) | Type::Vec2(scale) | Type::Vec3(scale) => {
                parts.extend(slot.words.clone().map(|_| source.float(scale.as_ref())));
            }
            Type::Angle(steps) => parts.push(source.angle(*steps).radians()),
            _ => parts.extend(source.rotation().to_array()),
        }
    }
}

fn spans(layout: &Layout) -> impl Iterator<Item = (Smooth, Range<usize>)> {
    let mut end = 0;
    layout.slots.iter().filter_map(move |slot| {
        let smooth = slot.smooth?;
        end += slot.words.len();
        Some((smooth, end - slot.words.len()..end))
    })
}

/// Rewrites each angle and rotation in the form nearest to `reference`, so that a straight line
/// between the two turns the short way.
pub(super) fn align(parts: &mut [f32], reference: &[f32], layout: &Layout) {
    for (smooth, span) in spans(layout) {
        let (parts, reference) = (&mut parts[span.clone()], &reference[span]);
        match smooth {
            Smooth::Angle => {
                let turn = Angle::from_radians(reference[0]).turn_to(Angle::from_radians(parts[0]));
                parts[0] = reference[0] + turn;
            }
            Smooth::Rotation if Vec4::from_slice(parts).dot(Vec4::from_slice(reference)) < 0.0 => {
                parts.iter_mut().for_each(|part| *part = -*part);
            }
            _ => {}
        }
    }
}

/// Brings angles within one turn, and rotations to unit length.
pub(super) fn normalise(parts: &mut [f32], layout: &Layout) {
    for (smooth, span) in spans(layout) {
        let parts = &mut parts[span];
        match smooth {
            Smooth::Linear => {}
            Smooth::Angle => parts[0] = parts[0].rem_euclid(TAU),
            Smooth::Rotation => Vec4::from_slice(parts).normalize_or(Vec4::W).write_to_slice(parts),
        }
    }
}

/// Moves `parts` this share of the way to `target`.
pub(super) fn approach(parts: &mut [f32], target: &[f32], share: f32) {
    for (part, target) in parts.iter_mut().zip(target) {
        *part = if share >= 1.0 { *target } else { *part + (target - *part) * share };
    }
}
