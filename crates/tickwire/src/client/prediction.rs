//! The entities that this client runs ahead of the server: those it controls, spawns or moves.

use std::collections::{BTreeMap, VecDeque};

use super::Notice;
use super::outgoing::Inputs;
use crate::data::{ByteSink, Item, Precision, Row, Sink, Snapshot, Stamp};
use crate::rules::{Rules, Turn};
use crate::schema::{Layout, Schema};
use crate::sim::Move;
use crate::world::{Entities, Tag};
use crate::{Blueprint, EntityId, PlayerId, Tick};

pub(super) struct Prediction {
    player: PlayerId,
    replay: Option<Replay>,
    moves: BTreeMap<EntityId, OwnMove>,
    unsent: VecDeque<EntityId>,
    /// The outcome: these rows are shown in place of the server's.
    pub rows: Snapshot,
    /// Whether the newest frame or the settings have changed since `reconcile`.
    pub is_stale: bool,
    /// Whether anything has changed since `collect`.
    pub is_changed: bool,
    row: Row,
}

/// The newest frame as the rules' own types, with the unacknowledged inputs played on top.
struct Replay {
    blueprint: Blueprint,
    rules: Box<dyn Rules>,
    entities: Entities,
    /// False while prediction is off, or this player controls nothing.
    active: bool,
    /// The tick on which the server will apply the last input played.
    tick: Tick,
    spare_ids: Vec<EntityId>,
}

struct OwnMove {
    /// The entity's stamp when it was moved. Any other means that the server has overruled us.
    stamp: Stamp,
    words: Vec<i32>,
}

/// The entity, count of teleports and encoded fields of each move that goes with one input.
pub(super) struct Moves(Vec<(EntityId, u8, Vec<u8>)>);

impl Moves {
    pub fn list(&self) -> Vec<Move<'_>> {
        self.0
            .iter()
            .map(|(entity, teleports, fields)| Move {
                entity: *entity,
                teleports: *teleports,
                fields,
            })
            .collect()
    }
}

impl Prediction {
    pub fn new(player: PlayerId, blueprint: Option<&Blueprint>) -> Self {
        let replay = blueprint.map(|blueprint| Replay {
            rules: blueprint.new_rules(),
            entities: blueprint.new_entities(),
            blueprint: blueprint.clone(),
            active: false,
            tick: Tick(0),
            spare_ids: Vec::new(),
        });
        let (moves, unsent, rows, row) = Default::default();
        Self { player, replay, moves, unsent, rows, is_stale: false, is_changed: false, row }
    }

    /// Begins again, as another player.
    pub fn restart(&mut self, player: PlayerId) {
        let replay = self.replay.take();
        *self = Self::new(player, replay.as_ref().map(|replay| &replay.blueprint));
    }

    pub fn has_rules(&self) -> bool {
        self.replay.is_some()
    }

    fn is_mine(&self, item: &Item) -> bool {
        item.row.stamp().owner == Some(self.player)
    }

    /// Starts again from the server's word.
    pub fn reconcile(
        &mut self,
        newest: &Snapshot,
        inputs: &Inputs,
        enabled: bool,
        notices: &mut Vec<Notice>,
    ) {
        let player = self.player;
        (self.is_stale, self.is_changed) = (false, true);
        self.moves.retain(|&entity, moved| {
            let stamp = newest.get(entity).map(|item| item.row.stamp());
            if stamp.is_some_and(|stamp| stamp != moved.stamp && stamp.owner == Some(player)) {
                notices.push(Notice::PutBack { entity });
            }
            stamp == Some(moved.stamp)
        });
        let Some(replay) = &mut self.replay else { return };
        let kinds = &replay.blueprint.schema().kinds;
        let controls =
            |item: Item| kinds[item.kind].controlled && item.row.stamp().owner == Some(player);
        replay.active = enabled && newest.iter().any(controls);
        if !replay.active {
            return;
        }
        replay.entities.clear();
        // A spawn whose id cannot be foretold gets one that the server will never reach.
        replay.entities.next_id = 1 << 51;
        for Item { id, kind, row, .. } in newest.iter() {
            replay.entities.tables[kind].rows.push_row(row, &replay.blueprint.layouts()[kind]);
            replay.entities.adopt(kind, Tag::new(id, row.stamp()));
        }
        replay.tick = newest.tick;
        inputs.pending.iter().for_each(|sent| self.play(sent.number, &sent.input));
    }

    pub fn play(&mut self, number: u64, input: &[u8]) {
        let Some(replay) = self.replay.as_mut().filter(|replay| replay.active) else { return };
        let Replay { blueprint, rules, entities, tick, spare_ids, .. } = replay;
        *tick = *tick + 1;
        let turn = Turn::new(Some(self.player), *tick, Some(number));
        turn.play(&mut **rules, blueprint.schema(), entities, input, spare_ids);
        self.is_changed = true;
    }

    /// Sets the words of an entity's owner-moved fields.
    pub fn set_move(&mut self, entity: EntityId, stamp: Stamp, words: Vec<i32>) {
        if self.moves.get(&entity).is_none_or(|old| old.words != words) {
            self.moves.insert(entity, OwnMove { stamp, words });
            if !self.unsent.contains(&entity) {
                self.unsent.push_back(entity);
            }
            self.is_changed = true;
        }
    }

    pub fn resend_moves(&mut self) {
        self.unsent = self.moves.keys().copied().collect();
    }

    /// As many unsent moves as fit the budget. Those that have waited longest go first.
    pub fn take_moves(&mut self, mut budget: usize) -> Moves {
        let mut taken = Vec::new();
        while let Some(&entity) = self.unsent.front() {
            if let Some(moved) = self.moves.get(&entity) {
                let mut fields = Vec::new();
                let mut sink = ByteSink::new(&mut fields, Precision::Wire);
                moved.words.iter().for_each(|&word| sink.word(word));
                let Some(left) = budget.checked_sub(Move::weight_of(&fields)) else { break };
                budget = left;
                taken.push((entity, moved.stamp.teleports, fields));
            }
            self.unsent.pop_front();
        }
        Moves(taken)
    }

    /// Gathers `rows`. A spawn of a kind that is not controlled is among them only until the drawn
    /// frame, `shown`, has it.
    pub fn collect(
        &mut self,
        newest: &Snapshot,
        shown: Option<&Snapshot>,
        schema: &Schema,
        layouts: &[Layout],
    ) {
        self.rows.clear();
        if let Some(Replay { entities, active: true, .. }) = &self.replay {
            for id in entities.owned_by(self.player) {
                let Some((kind, index)) = entities.place(id) else { continue };
                let is_moved = schema.kinds[kind].is_owner_moved() && newest.get(id).is_some();
                let is_early =
                    id.is_predicted() && shown.is_none_or(|shown| shown.get(id).is_none());
                if schema.kinds[kind].controlled || is_early && !is_moved {
                    entities.tables[kind].write_row(index, &mut self.row);
                    self.rows.push(Item { id, kind, is_far: false, row: self.row.as_ref() });
                }
            }
        }
        let has_moves = schema.kinds.iter().any(|kind| kind.is_owner_moved());
        for item in newest.iter().take_while(|_| has_moves) {
            if !self.is_mine(&item) || !schema.kinds[item.kind].is_owner_moved() {
                continue;
            }
            self.row.copy_from(item.row);
            let slots = layouts[item.kind].slots.iter().filter(|slot| slot.field.owner_moved);
            let words = self.moves.get(&item.id).into_iter().flat_map(|moved| &moved.words);
            slots
                .flat_map(|slot| slot.words.clone())
                .zip(words)
                .for_each(|(at, word)| self.row.words[at] = *word);
            self.rows.push(Item { row: self.row.as_ref(), ..item });
        }
        self.rows.sort();
    }

    /// Whether an entity of the drawn frame is one that this client has already seen the end of.
    pub fn has_removed(&self, item: &Item, newest: &Snapshot, schema: &Schema) -> bool {
        let kind = &schema.kinds[item.kind];
        self.is_mine(item)
            && match &self.replay {
                Some(replay) if kind.controlled || item.id.is_predicted() => {
                    if replay.active {
                        !replay.entities.contains(item.id)
                    } else {
                        newest.get(item.id).is_none()
                    }
                }
                _ => kind.is_owner_moved() && newest.get(item.id).is_none(),
            }
    }
}
