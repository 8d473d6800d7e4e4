//! The entities as the game sees them: others' from the drawn frame, its own from prediction.

use std::collections::BTreeMap;
use std::time::Duration;

use super::snapshot::{Item, Snapshot};
use super::{EntityView, Notice, smooth};
use crate::data::{Row, Value};
use crate::schema::{Layout, Schema};
use crate::{EntityId, PlayerId};

/// The time in which a visible error falls to 1/e, and the least of it that one drawn frame keeps.
const FADE: Duration = Duration::from_millis(80);
const MIN_KEPT: f32 = 0.7;
const INVISIBLE: f32 = 1e-4;

#[derive(Default)]
pub(super) struct Scene {
    pub entities: BTreeMap<EntityId, Shown>,
    pass: u64,
    parts: Vec<f32>,
}

/// An entity is drawn at `base + error`. The base follows the server or the prediction exactly. When
/// that jumps for a reason the player should not see, the error takes up the jump and fades.
#[derive(Default)]
pub(super) struct Shown {
    pub kind: usize,
    pub row: Row,
    pub drawn: Vec<f32>,
    base: Vec<f32>,
    error: Vec<f32>,
    is_local: bool,
    /// It has passed between prediction and interpolation since it was last drawn.
    handed_over: bool,
    pass: u64,
}

/// What the scene needs to know of the game and its player.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub schema: &'a Schema,
    pub layouts: &'a [Layout],
    pub player: PlayerId,
}

impl Scene {
    pub fn begin_pass(&mut self) {
        self.pass += 1;
    }

    /// Shows an entity in this pass.
    pub fn show(
        &mut self,
        item: Item,
        is_local: bool,
        context: Context,
        notices: &mut Vec<Notice>,
    ) {
        let (entity, layout) = (item.id, &context.layouts[item.kind]);
        let Some(shown) = self.entities.get_mut(&entity).filter(|shown| shown.kind == item.kind)
        else {
            let mut shown =
                Shown { kind: item.kind, is_local, pass: self.pass, ..Shown::default() };
            shown.row.copy_from(item.row);
            shown.snap(layout);
            let spawned = EntityView::new(entity, &shown, context).spawned();
            let replaced = self.entities.insert(entity, shown);
            notices.extend(replaced.map(|old| EntityView::new(entity, &old, context).despawned()));
            return notices.push(spawned);
        };
        shown.pass = self.pass;
        shown.handed_over |= std::mem::replace(&mut shown.is_local, is_local) != is_local;
        let before = shown.row.as_ref();
        if before == item.row {
            return;
        }
        let (old, new) = (before.stamp(), item.row.stamp());
        if old.owner != new.owner {
            notices.push(Notice::OwnerChanged { entity, old: old.owner, new: new.owner });
        }
        let is_mine = [old, new].map(|stamp| stamp.owner == Some(context.player));
        for ((slot, old), (_, new)) in before.fields(layout).zip(item.row.fields(layout)) {
            let [saw, sees] = is_mine.map(|is_mine| is_mine || !slot.field.is_owner_only());
            if saw != sees || slot.smooth.is_none() && old != new {
                notices.push(Notice::Changed {
                    entity,
                    kind: context.schema.kinds[item.kind].name.clone(),
                    field: slot.field.name.clone(),
                    old: if saw { old.value(slot) } else { Value::None },
                    new: if sees { new.value(slot) } else { Value::None },
                });
            }
        }
        shown.row.copy_from(item.row);
        if old.teleports != new.teleports {
            shown.snap(layout);
        }
    }

    /// Removes what this pass did not show.
    pub fn end_pass(&mut self, context: Context, notices: &mut Vec<Notice>) {
        let gone = self.entities.extract_if(.., |_, shown| shown.pass != self.pass);
        notices.extend(gone.map(|(id, shown)| EntityView::new(id, &shown, context).despawned()));
    }

    /// Takes the prediction as it stands after a new frame, before any new input. Where it differs
    /// from what was shown, that was a mistake. Returns whether there was one.
    pub fn correct(&mut self, predicted: &Snapshot, context: Context) -> bool {
        let mut corrected = false;
        for Item { id, kind, row } in predicted.iter() {
            let Some(shown) = self.entities.get_mut(&id) else { continue };
            let same_path = shown.row.as_ref().stamp().teleports == row.stamp().teleports;
            if !shown.is_local
                || shown.kind != kind
                || !context.schema.kinds[kind].controlled
                || !same_path
            {
                continue;
            }
            let (layout, mut expected) = (&context.layouts[kind], Vec::new());
            smooth::read(shown.row.as_ref(), layout, &mut expected);
            smooth::read(row, layout, &mut self.parts);
            if expected == self.parts {
                continue;
            }
            corrected = true;
            smooth::align(&mut expected, &shown.base, layout);
            smooth::align(&mut self.parts, &expected, layout);
            for (index, (actual, expected)) in self.parts.iter().zip(expected).enumerate() {
                shown.base[index] += actual - expected;
                shown.error[index] -= actual - expected;
            }
        }
        corrected
    }

    /// Works out every smooth field for this drawn frame. Predicted entities glide to their latest
    /// step, arriving as the next input falls due.
    pub fn draw(
        &mut self,
        next: Option<(&Snapshot, f32)>,
        elapsed: Duration,
        until_input: Duration,
        context: Context,
    ) {
        let glide =
            if elapsed.is_zero() { 0.0 } else { elapsed.div_duration_f32(elapsed + until_input) };
        let kept = crate::math::exp(-elapsed.div_duration_f32(FADE)).max(MIN_KEPT);
        for (&id, shown) in self.entities.iter_mut().filter(|(_, shown)| !shown.base.is_empty()) {
            let (layout, row) = (&context.layouts[shown.kind], shown.row.as_ref());
            if shown.is_local && context.schema.kinds[shown.kind].controlled && !shown.handed_over {
                smooth::read(row, layout, &mut self.parts);
                smooth::align(&mut self.parts, &shown.base, layout);
                smooth::approach(&mut shown.base, &self.parts, glide);
            } else {
                smooth::read(row, layout, &mut shown.base);
            }
            if !shown.is_local
                && let Some((next, progress)) = next
                && let Some(to) = next.get(id)
                && (to.kind, to.row.stamp().teleports) == (shown.kind, row.stamp().teleports)
            {
                smooth::read(to.row, layout, &mut self.parts);
                smooth::align(&mut self.parts, &shown.base, layout);
                smooth::approach(&mut shown.base, &self.parts, progress);
            }
            // The game moves these itself, and must read back what it set.
            let is_exact = shown.is_local && context.schema.kinds[shown.kind].is_owner_moved();
            shown.settle(if is_exact { 0.0 } else { kept }, layout);
        }
    }
}

impl Shown {
    fn snap(&mut self, layout: &Layout) {
        smooth::read(self.row.as_ref(), layout, &mut self.base);
        self.drawn.clone_from(&self.base);
        self.error.clear();
        self.error.resize(self.base.len(), 0.0);
    }

    fn settle(&mut self, kept: f32, layout: &Layout) {
        let handed_over = std::mem::take(&mut self.handed_over);
        if handed_over {
            smooth::align(&mut self.drawn, &self.base, layout);
        }
        for ((drawn, base), error) in self.drawn.iter_mut().zip(&self.base).zip(&mut self.error) {
            let left = kept * if handed_over { *drawn - base } else { *error };
            *error = if left.abs() > INVISIBLE { left } else { 0.0 };
            *drawn = base + *error;
        }
        smooth::normalise(&mut self.drawn, layout);
    }
}
