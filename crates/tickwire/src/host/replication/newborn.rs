//! Who will see an entity that has yet to be in a frame.

use glam::Vec3;

use crate::data::Row;
use crate::{EntityId, PlayerId, Simulation};

pub(super) struct Newborn<'a> {
    sim: &'a Simulation,
    id: EntityId,
    is_filtered: bool,
    /// `None` if it is seen from any distance.
    point: Option<Vec3>,
}

impl<'a> Newborn<'a> {
    /// `None` if it has gone already.
    pub fn new(id: EntityId, sim: &'a Simulation) -> Option<Self> {
        let (stage, mut row) = (&sim.stage, Row::default());
        let (kind, index) = stage.entities.place(id)?;
        stage.entities.tables[kind].write_row(index, &mut row);
        let locator = stage.blueprint.layouts()[kind]
            .locator
            .filter(|_| !stage.facts.landmarks.contains(&id));
        let point = locator.map(|locator| {
            let part = |axis| {
                if axis < locator.axes {
                    locator.value(row.words[locator.word + axis])
                } else {
                    0.0
                }
            };
            Vec3::from_array(std::array::from_fn(part))
        });
        Some(Self { sim, id, is_filtered: stage.blueprint.schema().kinds[kind].filtered, point })
    }

    pub fn is_seen_by(&self, player: Option<PlayerId>, viewpoint: Option<Vec3>) -> bool {
        let interest = self.sim.stage.blueprint.schema().settings.interest;
        let is_near = interest.zip(self.point).is_none_or(|(interest, point)| {
            viewpoint.is_some_and(|centre| interest.shape.contains(point - centre))
        });
        is_near && (!self.is_filtered || self.sim.sees(player, viewpoint, self.id))
    }
}
