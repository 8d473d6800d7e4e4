//! Who is playing, and their scores.

use tickwire::{EntityId, Net, PlayerId, Room};

use crate::{Arena, Hero, level};

pub const SEATS: u8 = 8;

/// A line of the scoreboard. It outlasts a dropped player's avatar.
#[derive(Clone, Debug, Net)]
pub struct Contestant {
    /// The colour of their hero.
    pub colour: u8,
    /// Their seat, or `None` for a bot.
    pub player: Option<PlayerId>,
    /// Their points in this round.
    pub score: u16,
    /// The rounds that they have won.
    pub wins: u8,
}

impl Arena {
    /// Adds a player, or with `None` a bot. On a full board a bot makes way.
    pub(crate) fn enter(&mut self, room: &mut Room<Self>, player: Option<PlayerId>) {
        if self.board.len() == usize::from(SEATS) {
            self.remove_bot(room);
        }
        let is_free = |colour: &u8| self.board.iter().all(|taken| taken.colour != *colour);
        let colour = (0..SEATS).find(is_free).expect("there is a colour for every seat");
        self.board.push(Contestant { colour, player, score: 0, wins: 0 });
        let position = level::clear_spot(&self.walls, room.rng());
        let hero = room.spawn(Hero { position, colour, ..Hero::default() });
        room.set_owner(hero, player);
    }

    pub(crate) fn remove_bot(&mut self, room: &mut Room<Self>) {
        let Some(index) = self.board.iter().rposition(|line| line.player.is_none()) else { return };
        let colour = self.board.remove(index).colour;
        self.whims.remove(&colour);
        if let Some(hero) = hero_of(room, colour) {
            room.despawn(hero);
        }
    }

    pub(crate) fn take_point(&mut self, loser: u8, winner: u8) {
        let taken = (*self.score(loser)).min(1);
        *self.score(loser) -= taken;
        *self.score(winner) += taken;
    }

    pub(crate) fn score(&mut self, colour: u8) -> &mut u16 {
        let line = self.board.iter_mut().find(|line| line.colour == colour);
        &mut line.expect("every hero is on the board").score
    }
}

fn hero_of(room: &Room<Arena>, colour: u8) -> Option<EntityId> {
    room.iter::<Hero>().find(|(_, hero)| hero.colour == colour).map(|(id, _)| id)
}
