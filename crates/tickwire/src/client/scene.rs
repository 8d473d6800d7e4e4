//! The entities as the game sees them: others' from the drawn frame, its own from prediction.

use std::time::Duration;

use super::{EntityView, Notice};
use crate::data::{Item, Row, RowRef, Snapshot, Value, smooth};
use crate::schema::{Kind, Layout, Schema};
use crate::{EntityId, PlayerId};

/// The time in which a visible error falls to 1/e, and the least of it that one drawn frame keeps.
const FADE: Duration = Duration::from_millis(80);
const MIN_KEPT: f32 = 0.7;
const INVISIBLE: f32 = 1e-4;

#[derive(Default)]
pub(super) struct Scene {
    /// In order of id.
    pub entities: Vec<Shown>,
    /// Those that the present pass has added.
    arrivals: Vec<Shown>,
    pass: u64,
    /// Where the next entity of this pass is likely to be.
    cursor: usize,
    spare: Vec<f32>,
}

/// Where an entity's rows come from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Source {
    Near,
    Far,
    /// Prediction, or the game's own moves.
    Local,
    /// A room that the client runs itself.
    Simulated,
}

impl Source {
    /// Whether its rows come from rules that this client runs, one with each tick.
    fn runs_ahead(self, kind: &Kind) -> bool {
        self == Self::Simulated || self == Self::Local && kind.controlled
    }
}

/// An entity is drawn at `base + error`. The base follows the server or the prediction exactly. When
/// that jumps for a reason the player should not see, the error takes up the jump and fades.
pub(super) struct Shown {
    pub id: EntityId,
    pub kind: usize,
    pub row: Row,
    /// The parts as they are drawn, then the base's, then the error's.
    floats: Box<[f32]>,
    source: Source,
    /// Its source has changed to one that is at another time, since it was last drawn.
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

/// The times that one drawn frame depends on.
pub(super) struct Moment<'a> {
    /// The frame that others are heading for, and how far they are on the way.
    pub next: Option<(&'a Snapshot, f32)>,
    /// Since the last drawn frame.
    pub elapsed: Duration,
    /// Until the next row is due, for predicted entities and for far ones.
    pub until_input: Duration,
    pub until_far: Duration,
}

impl Scene {
    pub fn get(&self, id: EntityId) -> Option<&Shown> {
        self.index_of(id).map(|index| &self.entities[index])
    }

    fn index_of(&self, id: EntityId) -> Option<usize> {
        self.entities.binary_search_by_key(&id, |shown| shown.id).ok()
    }

    pub fn begin_pass(&mut self) {
        (self.pass, self.cursor) = (self.pass + 1, 0);
    }

    /// Shows an entity in this pass.
    pub fn show(
        &mut self,
        item: Item,
        source: Source,
        context: Context,
        notices: &mut Vec<Notice>,
    ) {
        let is_next = self.entities.get(self.cursor).is_some_and(|shown| shown.id == item.id);
        let index = if is_next { Some(self.cursor) } else { self.index_of(item.id) };
        let Some(index) = index else {
            let shown = Shown::new(item, source, self.pass, context);
            notices.push(EntityView::new(&shown, context).spawned());
            return self.arrivals.push(shown);
        };
        self.cursor = index + 1;
        let shown = &mut self.entities[index];
        if shown.kind != item.kind {
            notices.push(EntityView::new(shown, context).despawned());
            *shown = Shown::new(item, source, self.pass, context);
            return notices.push(EntityView::new(shown, context).spawned());
        }
        shown.pass = self.pass;
        let former = std::mem::replace(&mut shown.source, source);
        // A far entity glides on from wherever it is.
        shown.handed_over |= former != source && (former, source) != (Source::Near, Source::Far);
        let (before, layout) = (shown.row.as_ref(), &context.layouts[item.kind]);
        let is_same = |&word: &usize| before.words[word] == item.row.words[word];
        if !(layout.plain_words.iter().all(is_same) && before.has_bytes_of(item.row)) {
            tell_changes(before, item, context, notices);
        }
        let jumped = !smooth::glides(shown.kind, before, &item);
        shown.row.copy_from(item.row);
        // Or a host could fill a client's memory by swelling one entity after another.
        shown.row.bytes.shrink_to(2 * item.row.bytes.len() + 256);
        if jumped {
            shown.snap(layout);
        }
    }

    /// Takes in what this pass has added.
    pub fn settle_pass(&mut self) {
        if !self.arrivals.is_empty() {
            self.entities.append(&mut self.arrivals);
            self.entities.sort_by_key(|shown| shown.id);
        }
    }

    /// Removes what this pass did not show, but for the room-wide state.
    pub fn end_pass(&mut self, context: Context, notices: &mut Vec<Notice>) {
        let is_gone = |shown: &mut Shown| shown.pass != self.pass && shown.id != EntityId::ROOM;
        let gone = self.entities.extract_if(.., is_gone);
        notices.extend(gone.map(|shown| EntityView::new(&shown, context).despawned()));
    }

    /// Draws everything where it is, with no gliding there.
    pub fn snap(&mut self, layouts: &[Layout]) {
        self.entities.iter_mut().for_each(|shown| shown.snap(&layouts[shown.kind]));
    }

    /// Takes the prediction as it stands after a new frame, before any new input. Where it differs
    /// from what was shown, that was a mistake. Returns whether there was one.
    pub fn correct(&mut self, predicted: &Snapshot, context: Context) -> bool {
        let mut corrected = false;
        for item in predicted.iter() {
            let Some(index) = self.index_of(item.id) else { continue };
            let (shown, layout) = (&mut self.entities[index], &context.layouts[item.kind]);
            if !shown.source.runs_ahead(&context.schema.kinds[item.kind])
                || !smooth::glides(shown.kind, shown.row.as_ref(), &item)
            {
                continue;
            }
            self.spare.resize(2 * layout.parts.len(), 0.0);
            let (expected, actual) = self.spare.split_at_mut(layout.parts.len());
            smooth::read(shown.row.as_ref(), layout, expected);
            smooth::read(item.row, layout, actual);
            if expected == actual {
                continue;
            }
            corrected = true;
            let [_, base, error] = thirds(&mut shown.floats);
            smooth::align(expected, base, layout);
            smooth::align(actual, expected, layout);
            for (index, (actual, expected)) in actual.iter().zip(&*expected).enumerate() {
                base[index] += actual - expected;
                error[index] -= actual - expected;
            }
        }
        corrected
    }

    /// Works out every smooth field for this drawn frame. Predicted and far entities glide to their
    /// latest row, arriving as the next falls due.
    pub fn draw(
        &mut self,
        Moment { next, elapsed, until_input, until_far }: Moment,
        context: Context,
    ) {
        let share =
            |left| if elapsed.is_zero() { 0.0 } else { elapsed.div_duration_f32(elapsed + left) };
        let (local_share, far_share) = (share(until_input), share(until_far));
        let kept = crate::math::exp(-elapsed.div_duration_f32(FADE)).max(MIN_KEPT);
        let mut next = next.map(|(snapshot, progress)| (snapshot.walk(), progress));
        for shown in self.entities.iter_mut().filter(|shown| !shown.floats.is_empty()) {
            let (kind, layout) = (&context.schema.kinds[shown.kind], &context.layouts[shown.kind]);
            let ([_, base, _], row) = (thirds(&mut shown.floats), shown.row.as_ref());
            self.spare.resize(base.len(), 0.0);
            match shown.source {
                source if source.runs_ahead(kind) && !shown.handed_over => {
                    smooth::approach(base, row, local_share, layout, &mut self.spare);
                }
                Source::Far => smooth::approach(base, row, far_share, layout, &mut self.spare),
                _ => smooth::read(row, layout, base),
            }
            if shown.source == Source::Near
                && let Some((find, progress)) = &mut next
                && let Some(to) = find(shown.id)
                && !to.is_far
                && smooth::glides(shown.kind, row, &to)
            {
                smooth::approach(base, to.row, *progress, layout, &mut self.spare);
            }
            // The game moves these itself, and must read back what it set.
            let is_exact = shown.source == Source::Local && kind.is_owner_moved();
            shown.settle(if is_exact { 0.0 } else { kept }, layout);
        }
    }
}

fn tell_changes(before: RowRef, item: Item, context: Context, notices: &mut Vec<Notice>) {
    let (entity, layout) = (item.id, &context.layouts[item.kind]);
    let [old, new] = [before, item.row].map(|row| row.stamp().owner);
    if old != new {
        notices.push(Notice::OwnerChanged { entity, old, new });
    }
    let is_mine = [old, new].map(|owner| owner == Some(context.player));
    for ((slot, old), (_, new)) in before.fields(layout).zip(item.row.fields(layout)) {
        let [saw, sees] = is_mine.map(|is_mine| is_mine || !slot.field.is_owner_only());
        if saw != sees || !slot.field.smooth && old != new {
            notices.push(Notice::Changed {
                entity,
                kind: context.schema.kinds[item.kind].name.clone(),
                field: slot.field.name.clone(),
                old: if saw { old.value(slot) } else { Value::None },
                new: if sees { new.value(slot) } else { Value::None },
            });
        }
    }
}

#[inline]
fn thirds(floats: &mut [f32]) -> [&mut [f32]; 3] {
    let (first, rest) = floats.split_at_mut(floats.len() / 3);
    let (second, third) = rest.split_at_mut(first.len());
    [first, second, third]
}

impl Shown {
    fn new(Item { id, kind, row, .. }: Item, source: Source, pass: u64, context: Context) -> Self {
        let layout = &context.layouts[kind];
        let floats = vec![0.0; 3 * layout.parts.len()].into();
        let mut shown =
            Self { id, kind, row: Row::default(), floats, source, handed_over: false, pass };
        shown.row.copy_from(row);
        shown.snap(layout);
        shown
    }

    #[inline]
    pub fn drawn(&self) -> &[f32] {
        &self.floats[..self.floats.len() / 3]
    }

    fn snap(&mut self, layout: &Layout) {
        let [drawn, base, error] = thirds(&mut self.floats);
        smooth::read(self.row.as_ref(), layout, base);
        drawn.copy_from_slice(base);
        smooth::normalise(drawn, layout);
        error.fill(0.0);
    }

    #[inline]
    fn settle(&mut self, kept: f32, layout: &Layout) {
        let handed_over = std::mem::take(&mut self.handed_over);
        let [drawn, base, error] = thirds(&mut self.floats);
        if handed_over {
            smooth::align(drawn, base, layout);
        }
        for ((drawn, base), error) in drawn.iter_mut().zip(&*base).zip(error) {
            let left = kept * if handed_over { *drawn - base } else { *error };
            *error = if left.abs() > INVISIBLE { left } else { 0.0 };
            *drawn = base + *error;
        }
        smooth::normalise(drawn, layout);
    }
}
