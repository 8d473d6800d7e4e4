//! Entities that their owner moves, within a speed limit.

use serde::{Deserialize, Serialize};

use super::Simulation;
use crate::data::{Payload, Precision, Stamp, Value};
use crate::limits::MOVE_ALLOWANCE;
use crate::rules::{Step, Turn};
use crate::schema::Type;
use crate::{EntityId, PlayerId};

/// New values for an entity's owner-moved fields.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Move<'a> {
    pub entity: EntityId,
    /// The entity's count of teleports as its owner knew it. Moves that were on their way when the
    /// server put the entity elsewhere carry an old count, and are ignored.
    pub teleports: u8,
    #[serde(with = "serde_bytes")]
    pub fields: &'a [u8],
}

impl Move<'_> {
    /// About the length on the wire of a move with these fields.
    pub fn weight_of(fields: &[u8]) -> usize {
        fields.len() + 4
    }
}

impl Simulation {
    pub(super) fn move_entity(&mut self, player: PlayerId, moved: Move) {
        let entities = &mut self.stage.entities;
        let Some((kind, index)) = entities.place(moved.entity) else { return };
        let (schema, layout) = (self.blueprint.schema(), &self.blueprint.layouts()[kind]);
        let table = &mut entities.tables[kind];
        let expected = Stamp { owner: Some(player), teleports: moved.teleports };
        if table.tags[index].stamp != expected || !schema.kinds[kind].is_owner_moved() {
            return;
        }
        let fields = Payload::new(&layout.moved, moved.fields, Precision::Wire);
        let mut allowed = layout.moved.verify(moved.fields).is_ok();

        table.write_row(index, &mut self.spare_row);
        let now = self.stage.facts.tick;
        for (slot, before) in self.spare_row.as_ref().fields(layout) {
            let Some(max_speed) = slot.field.max_speed else { continue };
            let after = fields.value();
            let travelled = distance(&before.value(slot), after.get(&slot.field.name));
            // The bucket drains with the room's ticks, so more moves buy no more distance.
            let (stride, step) = (max_speed * schema.dt(), grid_step(&slot.field.ty));
            let per_tick = rounded_stride(stride, step, slot.words.len() as f32);
            let burst = per_tick * (1 + schema.ticks_in(MOVE_ALLOWANCE)) as f32 + 2.0 * step;
            allowed &= table.tags[index].travel.admit(travelled, now, per_tick, burst);
        }

        let mut turn = Turn::new(Some(player), now, None);
        let mut step = Step::new(schema, entities, &mut turn, moved.entity);
        if allowed && self.rules.allows_move(&mut step, fields) {
            if let Some((kind, index)) = entities.place(moved.entity) {
                entities.tables[kind].rows.apply_move(index, fields);
            }
        } else {
            entities.teleport(moved.entity);
        }
    }
}

fn distance(from: &Value, to: Option<&Value>) -> f32 {
    match (from, to) {
        (Value::Float(from), Some(Value::Float(to))) => (to - from).abs(),
        (Value::Vec2(from), Some(Value::Vec2(to))) => from.distance(*to),
        (Value::Vec3(from), Some(Value::Vec3(to))) => from.distance(*to),
        _ => unreachable!("the schema allows max_speed only on floats and vectors"),
    }
}

fn grid_step(ty: &Type) -> f32 {
    match ty {
        Type::Float(scale) | Type::Vec2(scale) | Type::Vec3(scale) => {
            scale.map_or(0.0, |scale| scale.step as f32)
        }
        _ => 0.0,
    }
}

/// The most that an honest stride averages once rounding has made its path zigzag. Each axis adds a
/// variance of a quarter step squared at most, and no staircase is longer than the sum of its axes.
fn rounded_stride(stride: f32, step: f32, axes: f32) -> f32 {
    (stride * stride + axes * step * step / 4.0).sqrt().min(stride * axes.sqrt())
}
