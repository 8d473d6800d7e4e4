//! Frames for a client that sees only part of its room.

use super::budget::{Budget, Rank, Tier};
use super::survey::Eye;
use crate::codec::{Chain, FrameWriter, Marks, View};
use crate::data::Track;
use crate::protocol::{Down, append};
use crate::schema::Layout;

/// Memory that each client uses in turn.
#[derive(Default)]
pub(super) struct Selector {
    marks: Marks,
    near: Marks,
    far: Marks,
    found: Vec<Track>,
    ranked: Vec<Rank>,
    far_writer: FrameWriter,
}

/// What a client with a byte budget holds, besides its near view.
pub(super) struct Rationed {
    pub far: View,
    budget: Budget,
    frames: u32,
}

impl Rationed {
    pub fn new(bytes_per_frame: f32) -> Self {
        Self { far: View::default(), budget: Budget::new(bytes_per_frame), frames: 0 }
    }
}

/// What one frame is made from.
pub(super) struct Scene<'a> {
    pub eye: Eye<'a>,
    pub layouts: &'a [Layout],
    pub near: &'a Chain,
    /// On the frames that the far tier has.
    pub far: Option<&'a Chain>,
    pub entry_budget: usize,
}

impl Selector {
    /// Writes everything in sight. Returns whether entities are still to enter.
    pub fn write(&mut self, view: &mut View, scene: &Scene, writer: &mut FrameWriter) -> bool {
        let (Self { marks: held, near: kept, found, .. }, eye) = (self, &scene.eye);
        held.hold(view, eye.sheet());
        kept.clear(eye.sheet());
        found.clear();
        eye.find_boundless(held, found);
        eye.sweep(held, kept, found);
        view.advance(scene.near, |track| kept.contains(track) || eye.keeps(track), writer);
        let source = (scene.near, eye.sheet(), scene.layouts);
        view.admit(found.iter().copied(), scene.entry_budget, source, writer)
    }

    /// Writes what the budget pays for, adding the far tier's frame to `packet`. An entity that changes
    /// tier stays in the old one until the new one has it.
    pub fn write_rationed(
        &mut self,
        view: &mut View,
        Rationed { far: far_view, budget, frames }: &mut Rationed,
        scene: &Scene,
        writer: &mut FrameWriter,
        packet: &mut Vec<u8>,
    ) -> bool {
        let Self { marks, near, far, found, ranked, far_writer } = self;
        let (eye, sheet) = (&scene.eye, scene.eye.sheet());
        budget.expect(Tier::Near, view.weight(scene.near), view.slots().len());
        if let Some(chain) = scene.far {
            budget.expect(Tier::Far, far_view.weight(chain), far_view.slots().len());
        }
        let plan = budget.plan(eye, [view, far_view], found, marks, ranked);
        let is_within = |tier: Tier, track| {
            eye.keeps(track) && Rank::new(eye.distance(track), track) < plan.leave[tier as usize]
        };

        far.hold(far_view, sheet);
        near.clear(sheet);
        let is_patient = !budget.take_pressure();
        let stays = |track| {
            let stays = marks.contains(track)
                || is_within(Tier::Near, track)
                || is_patient && !far.contains(track) && is_within(Tier::Far, track);
            if stays {
                near.insert(track);
            }
            stays
        };
        view.advance(scene.near, stays, writer);
        budget.pay(writer.len());

        if let Some(chain) = scene.far {
            let is_near = |track| {
                near.contains(track) && (marks.contains(track) || is_within(Tier::Near, track))
            };
            far_view.advance(
                chain,
                |track| is_within(Tier::Far, track) && !is_near(track),
                far_writer,
            );
            budget.pay(far_writer.len());
            far.hold(far_view, sheet);
        }

        // What is seen from any distance enters whatever it costs.
        let (before, source) = (writer.len(), (scene.near, sheet, scene.layouts));
        let essential = found.iter().copied().filter(|&track| !near.contains(track));
        let mut is_partial = view.admit(essential, scene.entry_budget, source, writer);
        budget.pay(writer.len() - before);

        let (nearest, rest) = ranked[..plan.enter[1]].split_at_mut(plan.enter[0]);
        let (before, allowance) = (writer.len(), budget.spare_bytes().min(scene.entry_budget));
        let missing = nearest_first(nearest, |track| !near.contains(track));
        is_partial |= view.admit(missing, allowance, source, writer);
        budget.pay(writer.len() - before);

        if let Some(chain) = scene.far {
            let is_missing = |track| {
                !(far.contains(track) || near.contains(track) && is_within(Tier::Near, track))
            };
            let (before, allowance) =
                (far_writer.len(), budget.spare_bytes().min(scene.entry_budget));
            let source = (chain, sheet, scene.layouts);
            far_view.admit(nearest_first(rest, is_missing), allowance, source, far_writer);
            budget.pay(far_writer.len() - before);
            append(packet, &Down::Far(far_writer.finish()));
        }

        // In a crowd something is always still to enter, and a join must not wait for ever.
        *frames = frames.saturating_add(1);
        is_partial && *frames < JOINING_FRAMES
    }
}

const JOINING_FRAMES: u32 = 30;

fn nearest_first(
    ranked: &mut [Rank],
    is_missing: impl Fn(Track) -> bool,
) -> impl Iterator<Item = Track> {
    let mut missing = 0;
    for index in 0..ranked.len() {
        if is_missing(ranked[index].track()) {
            ranked.swap(missing, index);
            missing += 1;
        }
    }
    ranked[..missing].sort_unstable();
    ranked[..missing].iter().map(|rank| rank.track())
}
