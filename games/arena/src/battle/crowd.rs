//! Finds a soldier's neighbours.

use tickwire::Vec2;

use crate::level::SIZE;

/// How far apart two soldiers can be and still touch.
pub const REACH: f32 = 10.0;
const COLUMNS: usize = (SIZE.x / REACH) as usize + 3;
const ROWS: usize = (SIZE.y / REACH) as usize + 3;

/// Each soldier's position and side, sorted by cell.
pub struct Crowd {
    starts: Vec<u16>,
    sorted: Vec<(Vec2, u8)>,
}

/// A border of empty cells spares `around` the edge cases.
fn cell(position: Vec2) -> usize {
    (1 + (position.y / REACH) as usize) * COLUMNS + 1 + (position.x / REACH) as usize
}

impl Crowd {
    pub fn of(soldiers: impl Iterator<Item = (Vec2, u8)>) -> Self {
        let mut sorted: Vec<_> = soldiers.collect();
        sorted.sort_by_cached_key(|(position, _)| cell(*position));
        let mut starts = vec![0; COLUMNS * ROWS + 1];
        sorted.iter().for_each(|(position, _)| starts[cell(*position) + 1] += 1);
        (1..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
        Self { starts, sorted }
    }

    /// Everyone within `REACH` of a point, and some who are a little farther.
    pub fn around(&self, position: Vec2) -> impl Iterator<Item = &(Vec2, u8)> {
        let middle = cell(position);
        [middle - COLUMNS, middle, middle + COLUMNS]
            .into_iter()
            .flat_map(|row| &self.sorted[self.starts[row - 1].into()..self.starts[row + 2].into()])
    }
}
