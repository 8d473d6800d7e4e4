//! Finds the entities near a point, at a cost that follows how many there are.

use glam::{IVec3, Vec3};

use crate::data::Track;

/// Cells repeat along each axis, so one entity far from the rest makes no cell larger.
#[derive(Default)]
pub(super) struct Grid {
    cells_per_unit: Vec3,
    /// One less than the number of cells along each axis, which is a power of two.
    mask: IVec3,
    /// Where each cell begins in `sorted`, and then where the last one ends.
    starts: Vec<u32>,
    sorted: Vec<(Vec3, Track)>,
    cells: Vec<u32>,
}

impl Grid {
    /// Sorts `points` into cells that suit searches of this reach.
    pub fn fill(&mut self, points: &[(Vec3, Track)], reach: Vec3) {
        self.cells_per_unit = 2.0 / reach;
        // The size of the grid bears only on speed, so a sample will do for it.
        let sample = points.iter().step_by(points.len() / 256 + 1);
        let (min, max) = sample.fold((Vec3::MAX, Vec3::MIN), |(min, max), (point, _)| {
            (min.min(*point), max.max(*point))
        });
        let span = ((max - min) * self.cells_per_unit).clamp(Vec3::ZERO, Vec3::splat(1023.0));
        let mut size = span.to_array().map(|cells| (cells.ceil() as usize).next_power_of_two());
        while size.iter().product::<usize>() > points.len().max(1) {
            *size.iter_mut().max().expect("there are three axes") /= 2;
        }
        self.mask = IVec3::from_array(size.map(|cells| cells as i32 - 1));

        let mut cells = std::mem::take(&mut self.cells);
        cells.clear();
        cells.extend(points.iter().map(|(point, _)| self.index(self.cell(*point)) as u32));
        self.starts.clear();
        self.starts.resize(size.iter().product::<usize>() + 1, 0);
        cells.iter().for_each(|&cell| self.starts[cell as usize] += 1);
        let mut end = 0;
        for count in &mut self.starts {
            end += *count;
            *count = end;
        }
        self.sorted.resize(points.len(), (Vec3::ZERO, 0));
        for (&cell, &point) in cells.iter().zip(points).rev() {
            let start = &mut self.starts[cell as usize];
            *start -= 1;
            self.sorted[*start as usize] = point;
        }
        self.cells = cells;
    }

    /// Rounds to the nearest by one addition, as [`nearest`](crate::schema::nearest) does, where a cast
    /// would take a dozen instructions.
    #[inline]
    fn cell(&self, point: Vec3) -> IVec3 {
        const EDGE: Vec3 = Vec3::splat((1 << 21) as f32);
        let shifted = (point * self.cells_per_unit).max(-EDGE).min(EDGE) + 12_582_912.0;
        IVec3::from_array(shifted.to_array().map(|part| part.to_bits() as i32))
    }

    #[inline]
    fn index(&self, cell: IVec3) -> usize {
        let (cell, size) = (cell & self.mask, self.mask + 1);
        ((cell.z * size.y + cell.y) * size.x + cell.x) as usize
    }

    /// Visits runs of points that hold, once each, all those within `reach` of `centre` on every axis.
    #[inline]
    pub fn search(&self, centre: Vec3, reach: Vec3, mut visit: impl FnMut(&[(Vec3, Track)])) {
        // The slack covers rounding in the caller's own test of distance.
        let reach = reach * 1.001;
        // An infinite reach has no cells along its axis, and would make NaN of them.
        let reach = reach.min(Vec3::splat(1e30));
        let first = self.cell(centre - reach);
        let more = (self.cell(centre + reach) - first).min(self.mask);
        let first = first & self.mask;
        let mut run = |row: usize, from: i32, to: i32| {
            let [from, to] = [from, to].map(|x| self.starts[row + x as usize] as usize);
            visit(&self.sorted[from..to]);
        };
        for z in first.z..=first.z + more.z {
            for y in first.y..=first.y + more.y {
                let (row, end) = (self.index(IVec3::new(0, y, z)), first.x + more.x + 1);
                run(row, first.x, end.min(self.mask.x + 1));
                if end > self.mask.x + 1 {
                    run(row, 0, end & self.mask.x);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::testing::arbitrary::seeded;

    fn any_point() -> impl Strategy<Value = Vec3> {
        let part = || prop_oneof![20 => -100.0..100.0f32, 1 => -1e30..1e30f32, 1 => Just(0.0f32)];
        [part(), part(), part()].prop_map(Vec3::from_array)
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn a_search_finds_everything_in_reach_once(
            points in vec(any_point(), 0..300), centre in any_point(), reach in 1.0..120.0f32,
        ) {
            let (mut grid, mut found, reach) = (Grid::default(), Vec::new(), Vec3::splat(reach));
            let points: Vec<_> = points.into_iter().zip(0..).collect();
            grid.fill(&points, reach);
            grid.search(centre, reach, |run| found.extend_from_slice(run));
            found.sort_by_key(|(_, track)| *track);
            let is_near = |(point, _): &&(Vec3, Track)| (*point - centre).abs().cmple(reach).all();
            prop_assert!(found.iter().filter(is_near).eq(points.iter().filter(is_near)));
        }
    }
}
