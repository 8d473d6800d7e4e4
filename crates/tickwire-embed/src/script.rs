//! Rules in the engine's language: each hook becomes a message to the engine.

use std::marker::PhantomData;
use std::sync::atomic::{AtomicU64, Ordering};

use serde_json::Value as Json;
use tickwire::dynamic::{Dynamic, Payload};
use tickwire::engine::shape::value;
use tickwire::{PlayerId, Room, Step};
use tickwire_script::scope::{self, Scope};
use tickwire_script::{Hook, Language, fail};

use crate::Binding;

static INSTANCES: AtomicU64 = AtomicU64::new(1);

/// One for each room, and for each client's prediction.
pub(crate) struct Script<B: Binding> {
    script: u64,
    instance: u64,
    /// The engine makes its object for this instance at the first hook.
    has_run: bool,
    binding: PhantomData<fn() -> B>,
}

impl<B: Binding> Script<B> {
    pub fn new(script: u64) -> Self {
        let instance = INSTANCES.fetch_add(1, Ordering::Relaxed);
        Self { script, instance, has_run: false, binding: PhantomData }
    }

    fn send(&self, hook: &str, args: impl IntoIterator<Item = B>) -> Result<Json, String> {
        let head = [hook.into(), self.instance.into()].map(B::json);
        B::run_hook(self.script, B::list(head.into_iter().chain(args).collect()))
    }

    fn call(&mut self, scope: &mut dyn Scope, hook: &str, args: Vec<B>) -> Json {
        self.has_run = true;
        let result = scope::enter(scope, || self.send(hook, args));
        result.unwrap_or_else(|why| fail(format!("`{hook}` failed: {why}")))
    }
}

impl<B: Binding> Drop for Script<B> {
    fn drop(&mut self) {
        if self.has_run {
            let _ = self.send("free", []);
        }
    }
}

impl<B: Binding> Language for Script<B> {
    type Shape = B;

    fn run(&mut self, room: &mut Room<Dynamic>, hook: Hook, args: Vec<B>) -> Json {
        self.call(room, hook.name(), args)
    }

    fn applied(&mut self, room: &mut Room<Dynamic>, player: PlayerId, input: Payload) {
        self.call(room, "input", about(player.get().into(), input));
    }

    fn control(&mut self, step: &mut Step<Dynamic>, input: Payload) {
        let args = about(step.entity().get(), input);
        self.call(step, Hook::Control.name(), args);
    }

    fn allows_move(&mut self, step: &mut Step<Dynamic>, moved: Payload) -> bool {
        let args = about(step.entity().get(), moved);
        self.call(step, Hook::AllowsMove.name(), args) == true
    }
}

/// A player's id or an entity's, and the fields that concern it.
fn about<B: Binding>(id: u64, fields: Payload) -> Vec<B> {
    vec![B::json(id.into()), value(&fields.value(), fields.ty())]
}
