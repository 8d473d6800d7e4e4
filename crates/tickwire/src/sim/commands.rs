//! The checks that a command passes before the rules see it. They are part of the simulation, so a
//! replay enforces them too.

use super::Simulation;
use crate::data::{Payload, Precision, Source, Value};
use crate::rules::Effect;
use crate::schema::{Schema, Type, Variant};
use crate::{Code, PlayerId, Reason};

impl Schema {
    pub(crate) fn check_command(&self, command: &[u8]) -> Result<(), Reason> {
        if !matches!(self.command, Type::Enum(_)) {
            return Err("this game takes no commands".into());
        }
        Ok(self.command.verify(command)?)
    }
}

impl Simulation {
    pub(super) fn command(&mut self, player: PlayerId, request: u64, command: &[u8]) {
        self.stage.answer = None;
        let result = self.run_command(player, command).map(|()| self.stage.answer.take());
        self.stage.effects.push(Effect::Reply { player, request, result });
    }

    fn run_command(&mut self, player: PlayerId, command: &[u8]) -> Result<(), Reason> {
        let schema = self.blueprint.schema();
        schema.check_command(command)?;
        let variants = schema.commands();
        let command = Payload::new(&schema.command, command, Precision::Wire);
        let index = command.source().choice(variants.len());
        let variant = &variants[index];

        let (tick, rate) = (self.tick(), variant.per_second());
        let sender = self.stage.facts.player_mut(player).ok_or(Code::NotConnected)?;
        if !sender.command_rates[index].admit(1.0, tick, rate * schema.dt(), rate.max(1.0)) {
            let message = format!("{} is limited to {rate} a second", variant.name);
            return Err(Reason::new(Code::RateLimited, message));
        }
        self.check_targets(player, variant, &command.value())?;
        self.rules.command(&mut self.stage.room(), player, command)
    }

    /// A field that is one entity must still exist. In a list, the dead are left to the game: an
    /// order to twenty soldiers stands though one has just fallen.
    fn check_targets(
        &self,
        player: PlayerId,
        variant: &Variant,
        command: &Value,
    ) -> Result<(), Code> {
        let entities = &self.stage.entities;
        let mut result = Ok(());
        for field in &variant.fields {
            let Some(value) = command.get(&field.name) else { continue };
            value.each_entity(&mut |id| match entities.contains(id) {
                false if field.ty == Type::Entity => result = Err(Code::Gone),
                true if field.owned && entities.owner(id) != Some(player) => {
                    result = Err(Code::NotOwner);
                }
                _ => {}
            });
        }
        result
    }
}
