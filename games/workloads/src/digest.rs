//! Checks that a client holds what it should. This rounds and measures by itself, so the check does not
//! lean on the engine's own rounding or interest.

use std::hash::{DefaultHasher, Hash, Hasher};

use tickwire::client::Client;
use tickwire::{Angle, EntityId, Game, PlayerId, Room, Vec2};

use crate::Player;
use crate::mover::{HEADING_STEP, Mover};

type Fields = (EntityId, Vec2, Angle, u16, u8);

/// A hash of every field of every entity that a client holds.
pub fn digest(client: &Client) -> u64 {
    let movers = client.iter::<Mover>().map(|(id, m)| (id, m.position, m.heading, m.hp, m.anim));
    let players = client.iter::<Player>().map(|(id, p)| (id, p.position, p.heading, p.hp, p.anim));
    sum(movers.chain(players))
}

/// The same of what is within a square of side `view` around a player, or of everything.
pub fn expected<G: Game>(room: &Room<G>, player: PlayerId, view: Option<f32>) -> u64 {
    let movers = room.iter::<Mover>().map(|(id, m)| (id, m.position, m.heading, m.hp, m.anim));
    let players = room.iter::<Player>().map(|(id, p)| (id, p.position, p.heading, p.hp, p.anim));
    let centre = room.get_owned::<Player>(player).map_or(Vec2::ZERO, |player| player.position);
    let reach = view.map_or(f32::INFINITY, |side| side / 2.0);
    let is_seen = |(_, position, ..): &Fields| {
        (*position - centre).abs().max_element() <= reach + 1.0
            && (rounded(*position) - rounded(centre)).abs().max_element() <= reach
    };
    sum(movers.chain(players).filter(is_seen))
}

fn rounded(position: Vec2) -> Vec2 {
    position.map(|part| (part * 16.0).round_ties_even() / 16.0)
}

fn sum(entities: impl Iterator<Item = Fields>) -> u64 {
    let hash = |(id, position, heading, hp, anim): Fields| {
        let mut hasher = DefaultHasher::new();
        let position = rounded(position).to_array().map(|part| (part * 16.0) as i32);
        let heading = (heading.radians() / HEADING_STEP).round() as i32 & 255;
        (id, position, heading, hp, anim).hash(&mut hasher);
        hasher.finish()
    };
    entities.map(hash).fold(0, u64::wrapping_add)
}
