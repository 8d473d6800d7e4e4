//! Where every entity is on this frame, and which of them one client may see.

use glam::Vec3;

use super::grid::Grid;
use super::roster::Roster;
use crate::codec::Marks;
use crate::data::{LANES, Lanes, Sheet, Track, lanes_of};
use crate::schema::{Interest, Locator, Shape};
use crate::{PlayerId, Simulation};

#[derive(Default)]
pub(super) struct Survey {
    /// For each track.
    spots: Vec<Spot>,
    /// The entities that are seen from any distance.
    boundless: Vec<Track>,
    /// The rest.
    points: Vec<(Vec3, Track)>,
    grid: Grid,
    has_filters: bool,
}

#[derive(Clone, Copy, Default)]
struct Spot {
    point: Vec3,
    is_boundless: bool,
    /// Whether the game has a say in who sees it.
    is_filtered: bool,
}

impl Survey {
    pub fn update(&mut self, roster: &Roster, sim: &Simulation) {
        let (sheet, blueprint) = (&roster.sheet, &sim.stage.blueprint);
        let interest = blueprint.schema().settings.interest;
        self.spots.resize(sheet.ids.len(), Spot::default());
        self.has_filters = blueprint.schema().kinds.iter().any(|kind| kind.filtered);
        self.boundless.clear();
        self.points.clear();
        let blocks = sheet.blocks.iter().zip(self.spots.as_chunks_mut::<LANES>().0);
        for ((block, spots), first) in blocks.zip((0..).step_by(LANES)) {
            let locator = blueprint.layouts()[block.kind].locator;
            let is_boundless = locator.is_none() || interest.is_none();
            let is_filtered = blueprint.schema().kinds[block.kind].filtered;
            let [x, y, z] = locator.map_or([[0.0; LANES]; 3], |l| axes(l, sheet.words_of(block)));
            for (lane, spot) in spots.iter_mut().enumerate() {
                let point = Vec3::new(x[lane], y[lane], z[lane]);
                *spot = Spot { point, is_boundless, is_filtered };
            }
            let tracks =
                lanes_of(block.living).map(|lane| (spots[lane].point, first + lane as Track));
            if is_boundless {
                self.boundless.extend(tracks.map(|(_, track)| track));
            } else {
                self.points.extend(tracks);
            }
        }
        for track in sim.stage.facts.landmarks.iter().filter_map(|&id| roster.track(id)) {
            if !std::mem::replace(&mut self.spots[track as usize].is_boundless, true) {
                self.boundless.push(track);
            }
        }
        if let Some(interest) = interest {
            self.grid.fill(&self.points, interest.shape.reach());
        }
    }

    /// The point that a seat sees from, if it has one now. A spectator shares the host's.
    pub fn viewpoint(
        &self,
        player: Option<PlayerId>,
        roster: &Roster,
        sim: &Simulation,
    ) -> Option<Vec3> {
        let (facts, layouts) = (&sim.stage.facts, sim.stage.blueprint.layouts());
        let player = facts.player(player.or_else(|| facts.host())?)?;
        let choices = player.viewpoint.into_iter().chain(sim.stage.entities.owned_by(player.id));
        let mut tracks = choices.filter_map(|id| roster.track(id));
        let track = tracks.find(|&track| layouts[roster.sheet.kind(track)].locator.is_some())?;
        Some(self.spots[track as usize].point)
    }
}

fn axes(locator: Locator, words: &[Lanes]) -> [[f32; LANES]; 3] {
    let axis = |axis: usize| words[locator.word + axis].map(|word| locator.value(word));
    [axis(0), axis(1), if locator.axes == 3 { axis(2) } else { [0.0; LANES] }]
}

/// One client's sight on one frame.
pub(super) struct Eye<'a> {
    survey: &'a Survey,
    roster: &'a Roster,
    sim: &'a Simulation,
    /// `None` for a spectator.
    player: Option<PlayerId>,
    viewpoint: Option<Vec3>,
    /// The viewpoint, or else NaN, from which nothing is within any distance.
    centre: Vec3,
    /// What an entity must be within to enter the view, and to stay in it.
    inner: Shape,
    outer: Shape,
}

impl<'a> Eye<'a> {
    pub fn new(
        (survey, roster, sim): (&'a Survey, &'a Roster, &'a Simulation),
        player: Option<PlayerId>,
        viewpoint: Option<Vec3>,
    ) -> Self {
        let interest = sim.stage.blueprint.schema().settings.interest;
        let centre = interest.and(viewpoint).unwrap_or(Vec3::NAN);
        let interest = interest.unwrap_or(Interest::radius(0.0));
        Self {
            survey,
            roster,
            sim,
            player,
            viewpoint,
            centre,
            inner: interest.shape,
            outer: interest.outer(),
        }
    }

    pub fn sheet(&self) -> &'a Sheet {
        &self.roster.sheet
    }

    /// Whether an entity that is in the view may stay there.
    #[inline]
    pub fn keeps(&self, track: Track) -> bool {
        let spot = self.survey.spots[track as usize];
        let is_near = self.outer.contains(spot.point - self.centre);
        is_near & !spot.is_filtered
            || self.owns(track)
            || (is_near || spot.is_boundless) && self.passes(track)
    }

    fn owns(&self, track: Track) -> bool {
        self.player.is_some() && self.sheet().stamp(track).owner == self.player
    }

    /// The game's own say.
    fn passes(&self, track: Track) -> bool {
        !self.survey.spots[track as usize].is_filtered
            || self.sim.sees(self.player, self.viewpoint, self.sheet().ids[track as usize])
    }

    /// Adds to `known` and to `found` what is seen from any distance and not yet known: first the
    /// room-wide state, then what the player owns.
    pub fn find_boundless(&self, known: &mut Marks, found: &mut Vec<Track>) {
        let (room, others) = self.survey.boundless.split_at(1);
        let owned =
            self.player.into_iter().flat_map(|player| self.sim.stage.entities.owned_by(player));
        let certain = room.iter().copied().chain(owned.filter_map(|id| self.roster.track(id)));
        let certain = certain.map(|track| (track, true));
        certain.chain(others.iter().map(|&track| (track, false))).for_each(
            |(track, is_certain)| {
                if !known.contains(track) && (is_certain || self.passes(track)) {
                    known.insert(track);
                    found.push(track);
                }
            },
        );
    }

    /// Sorts out the entities near the viewpoint in one pass over the grid. Of those in `held`, it adds
    /// to `kept` most that `keeps` would allow. Those that may enter it adds to `found`.
    pub fn sweep(&self, held: &Marks, kept: &mut Marks, found: &mut Vec<Track>) {
        if self.centre.is_nan() {
            return;
        }
        let Self { centre, outer, survey, .. } = *self;
        survey.grid.search(centre, outer.reach(), |run| {
            for run in run.chunks(64) {
                // Whether a point is inside is a matter of chance, so they are gathered without a branch.
                let (mut inside, mut count) = ([0; 64], 0);
                for (index, (point, _)) in (0u8..).zip(run) {
                    inside[count % 64] = index;
                    count += usize::from(outer.contains(*point - centre));
                }
                for &(point, track) in inside[..count].iter().map(|&index| &run[usize::from(index)])
                {
                    if !held.contains(track) {
                        if self.inner.contains(point - centre) && self.passes(track) {
                            found.push(track);
                        }
                    } else if !survey.has_filters {
                        kept.insert(track);
                    }
                }
            }
        });
    }

    /// Visits each entity that may enter the view by being near, is not `known`, and is `wanted` at its
    /// squared distance.
    #[inline]
    pub fn find_near(
        &self,
        known: &Marks,
        wanted: impl Fn(f32, Track) -> bool,
        mut visit: impl FnMut(f32, Track),
    ) {
        if self.centre.is_nan() {
            return;
        }
        self.survey.grid.search(self.centre, self.inner.reach(), |run| {
            for &(point, track) in run {
                let offset = point - self.centre;
                let distance = offset.length_squared();
                // One branch, seldom taken.
                if self.inner.contains(offset) & wanted(distance, track) & !known.contains(track)
                    && self.passes(track)
                {
                    visit(distance, track);
                }
            }
        });
    }

    /// An entity's squared distance.
    #[inline]
    pub fn distance(&self, track: Track) -> f32 {
        (self.survey.spots[track as usize].point - self.centre).length_squared()
    }
}
