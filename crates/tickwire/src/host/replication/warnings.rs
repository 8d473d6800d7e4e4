//! Slips in a game's rules that its author should hear of, each once.

use std::collections::BTreeSet;

use crate::{Blueprint, PlayerId};

#[derive(Default)]
pub(crate) struct Warnings {
    /// The kinds and words that have been named. `None` stands for events.
    given: BTreeSet<Option<(usize, usize)>>,
    has_called_late: bool,
    pub waiting: Vec<String>,
}

impl Warnings {
    #[cold]
    pub fn of_field(&mut self, blueprint: &Blueprint, kind: usize, word: usize) {
        let slots = &blueprint.layouts()[kind].slots;
        let Some(slot) = slots.iter().find(|slot| slot.words.contains(&word)) else { return };
        if self.given.insert(Some((kind, slot.words.start))) {
            self.clamped(&format!("{}.{}", blueprint.schema().kinds[kind].name, slot.field.name));
        }
    }

    pub fn of_event(&mut self) {
        if self.given.insert(None) {
            self.clamped("a field of an event");
        }
    }

    pub fn of_late_call(&mut self, service: &str) {
        if !std::mem::replace(&mut self.has_called_late, true) {
            self.waiting.push(format!(
                "{service} was called for a player who had left; call it from `left`"
            ));
        }
    }

    pub fn of_desync(&mut self, peer: PlayerId, report: &str) {
        self.waiting.push(format!("peer {peer} reports a desync: {report:?}"));
    }

    fn clamped(&mut self, place: &str) {
        self.waiting
            .push(format!("{place} left its declared range or length; clients see it clamped"));
    }
}
