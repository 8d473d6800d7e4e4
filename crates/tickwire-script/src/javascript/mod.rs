//! Rules in JavaScript, on whichever interpreter is at hand. The other half is `clients/web/src/rules`.
//!
//! State stays here. A hook takes entities out as plain objects, and they are all stored again as it returns. So an
//! interpreter holds nothing of a room's, and can be made anew at any time.

mod director;
pub mod host;
pub mod migration;
mod parcel;
mod plan;

use std::cell::RefCell;

use serde::Deserialize;
use serde_json::{Map, Value as Json};
use tickwire::dynamic::{Dynamic, Payload, Value};
use tickwire::engine::shape::value;
use tickwire::engine::{Registry, RegistryMut};
use tickwire::{Blueprint, EntityId, PlayerId, Reason, Room, Sight, Step, Tick};
use tickwire_client::abi::shared::malformed;

pub use self::parcel::Parcel;
use self::parcel::{Packer, Unpacker};
use crate::declaration::Extras;
use crate::scope::{self, Scope};
use crate::{Declaration, Hook, Language, fail, read};

/// Runs one game's modules, for one room or one client's prediction.
pub trait Interpreter: Send + 'static {
    /// An error names the hook, and what it can of the place.
    fn run(&mut self, hook: Hook, tick: Tick, args: &Parcel) -> Result<Parcel, String>;
}

/// What `defineGame` makes of a definition.
#[derive(Deserialize)]
struct Outline {
    declaration: Json,
    extras: Json,
    director: Option<Map<String, Json>>,
    /// Those that the game has.
    hooks: Vec<String>,
}

pub fn blueprint<I: Interpreter>(
    outline: &str,
    interpreter: impl Fn() -> I + Send + Sync + 'static,
) -> Result<Blueprint, Reason> {
    let Outline { declaration, extras, director, hooks } =
        serde_json::from_str(outline).map_err(malformed)?;
    let mut extras: Extras = read(extras)?;
    extras.hidden_state = director.map(director::field).transpose()?;
    let has =
        |(number, name): (usize, &&str)| u32::from(hooks.contains(&name.to_string())) << number;
    let hooks = Hook::NAMES.iter().enumerate().map(has).sum();
    let rules = move || JavaScript { interpreter: interpreter().into(), hooks };
    Declaration::read(declaration)?.blueprint_with(&extras, rules)
}

struct JavaScript<I> {
    /// A filter has only `&self`.
    interpreter: RefCell<I>,
    /// A bit for each that the game has. The others cost no call.
    hooks: u32,
}

impl<I: Interpreter> JavaScript<I> {
    fn has(&self, hook: Hook) -> bool {
        self.hooks >> hook as u32 & 1 == 1
    }

    fn call(&self, scope: &mut dyn Scope, hook: Hook, tick: Tick, args: Packer) -> Parcel {
        let run = || self.interpreter.borrow_mut().run(hook, tick, &args.finish());
        scope::enter(scope, run).unwrap_or_else(|why| fail(why))
    }

    fn on_room(&self, room: &mut Room<Dynamic>, hook: Hook, args: Packer) -> Json {
        let tick = room.tick();
        store(hook, &self.call(room, hook, tick, args), room.registry_mut())
    }

    fn on_step(&self, step: &mut Step<Dynamic>, hook: Hook, args: Packer) -> Json {
        let tick = step.tick();
        store(hook, &self.call(step, hook, tick, args), step.registry_mut())
    }
}

/// Stores the entities that a hook held, and gives what it returned.
fn store(hook: Hook, result: &Parcel, mut registry: RegistryMut) -> Json {
    let stored = Unpacker::new(result).and_then(|result| result.store(&mut registry));
    stored.unwrap_or_else(|why| fail(format!("`{}` left {why}", hook.name())))
}

/// The arguments of a hook that is about one entity, if that is still there.
fn about(tick: Tick, registry: Registry, entity: EntityId) -> Option<Packer> {
    let mut args = Packer::at(tick);
    args.record(registry.schema, &registry.get(entity)?);
    Some(args)
}

impl<I: Interpreter> Language for JavaScript<I> {
    type Shape = Json;

    fn run(&mut self, room: &mut Room<Dynamic>, hook: Hook, rest: Vec<Json>) -> Json {
        if !self.has(hook) {
            return Json::Null;
        }
        self.on_room(room, hook, Packer { rest, ..Packer::at(room.tick()) })
    }

    fn applied(&mut self, room: &mut Room<Dynamic>, player: PlayerId, input: Payload) {
        if self.has(Hook::Applied) {
            let mut args = Packer::at(room.tick());
            args.numbers.push(player.get().into());
            args.input(input);
            self.on_room(room, Hook::Applied, args);
        }
    }

    fn control(&mut self, step: &mut Step<Dynamic>, input: Payload) {
        if let Some(mut args) = about(step.tick(), step.registry(), step.entity()) {
            args.input(input);
            self.on_step(step, Hook::Control, args);
        }
    }

    fn allows_move(&mut self, step: &mut Step<Dynamic>, moved: Payload) -> bool {
        let args = self.has(Hook::AllowsMove).then_some(());
        let args = args.and_then(|()| about(step.tick(), step.registry(), step.entity()));
        args.is_none_or(|mut args| {
            args.rest.push(value(&moved.value(), moved.ty()));
            self.on_step(step, Hook::AllowsMove, args) == true
        })
    }

    fn sees(&self, mut sight: &Sight<Dynamic>) -> bool {
        let tick = sight.tick();
        about(tick, sight.registry(), sight.entity()).is_some_and(|mut args| {
            args.numbers.push(sight.player().map_or(0, PlayerId::get).into());
            let viewpoint = sight.viewpoint().map(|point| point.to_array());
            args.numbers.extend(viewpoint.into_iter().flatten().map(f64::from));
            self.call(&mut sight, Hook::VisibleIf, tick, args).text == "[true]"
        })
    }
}

/// The room-wide state as the rules see it.
pub fn state(registry: Registry) -> Json {
    let declared = registry.schema.kinds()[0].fields();
    let held = registry.get(EntityId::ROOM).into_iter().flat_map(|state| state.fields);
    let shown = declared.iter().zip(held).filter(|(field, _)| field.name() != director::FIELD);
    let shaped = |of: &Value, ty| value::<Json>(of, ty);
    shown.map(|(field, (_, held))| (field.name(), shaped(held, field.ty()))).collect()
}
