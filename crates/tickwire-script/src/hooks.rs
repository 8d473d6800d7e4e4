//! The engine's hooks, as calls into a language.

use serde_json::{Value as Json, json};
use tickwire::dynamic::{Dynamic, Payload, Rules, Value};
use tickwire::engine::shape::{Shape, event, to_value, value};
use tickwire::{Code, PlayerId, Reason, Reply, Room, Sight, Step};

macro_rules! hooks {
    ($($variant:ident $name:literal)*) => {
        #[derive(Clone, Copy, PartialEq)]
        pub enum Hook { $($variant,)* }

        impl Hook {
            /// In the order of their numbers.
            pub const NAMES: &[&str] = &[$($name,)*];
        }
    };
}

hooks! {
    Opened "opened" Started "started" Joined "joined" Dropped "dropped" Returned "returned" Left "left"
    Command "command" Applied "applied" Replied "replied" Timer "timer" Tick "tick" Closed "closed"
    Control "control" AllowsMove "allowsMove" VisibleIf "visibleIf"
    Pack "pack" Admits "admits" Arrived "arrived" Departed "departed" Stayed "stayed" Received "received"
}

impl Hook {
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}

/// One instance of a game's rules in some language. The hooks that run for each input or entity are apart, so that a
/// language can pass their arguments in its fastest way.
pub trait Language: Send + 'static {
    type Shape: Shape;

    /// Gives what the hook returned.
    fn run(&mut self, room: &mut Room<Dynamic>, hook: Hook, args: Vec<Self::Shape>) -> Json;

    fn applied(&mut self, room: &mut Room<Dynamic>, player: PlayerId, input: Payload);

    fn control(&mut self, step: &mut Step<Dynamic>, input: Payload);

    fn allows_move(&mut self, step: &mut Step<Dynamic>, moved: Payload) -> bool;

    fn sees(&self, _: &Sight<Dynamic>) -> bool {
        true
    }
}

/// Ends the room, as a panic in Rust rules does. The place in Rust's source would only mislead, so it is left out
/// wherever a message can be had without it.
pub fn fail(why: String) -> ! {
    if cfg!(panic = "abort") { panic!("{why}") } else { std::panic::resume_unwind(Box::new(why)) }
}

pub struct Scripted<L>(pub L);

fn id<S: Shape>(player: PlayerId) -> S {
    S::json(player.get().into())
}

fn text<S: Shape>(text: &str) -> S {
    S::json(text.into())
}

fn plain<S: Shape>(payload: Payload) -> S {
    value(&payload.value(), payload.ty())
}

fn tagged<S: Shape>(payload: Payload) -> S {
    event(&payload.value(), payload.ty())
}

fn verdict(returned: Json) -> Result<(), Reason> {
    match returned {
        Json::Bool(true) => Ok(()),
        Json::Bool(false) => Err(Code::Refused.into()),
        Json::String(why) => Err(why.into()),
        // A script that stops at an error gives nothing, and may not have come to its checks.
        _ => Err(Reason::new(Code::GameFailed, "the rules neither took nor refused the command")),
    }
}

impl<L: Language> Rules for Scripted<L> {
    fn opened(&mut self, room: &mut Room<Dynamic>) {
        self.0.run(room, Hook::Opened, vec![]);
    }

    fn started(&mut self, room: &mut Room<Dynamic>) {
        self.0.run(room, Hook::Started, vec![]);
    }

    fn joined(&mut self, room: &mut Room<Dynamic>, player: PlayerId) {
        self.0.run(room, Hook::Joined, vec![id(player)]);
    }

    fn dropped(&mut self, room: &mut Room<Dynamic>, player: PlayerId) {
        self.0.run(room, Hook::Dropped, vec![id(player)]);
    }

    fn returned(&mut self, room: &mut Room<Dynamic>, player: PlayerId) {
        self.0.run(room, Hook::Returned, vec![id(player)]);
    }

    fn left(&mut self, room: &mut Room<Dynamic>, player: PlayerId) {
        self.0.run(room, Hook::Left, vec![id(player)]);
    }

    fn command(
        &mut self,
        room: &mut Room<Dynamic>,
        player: PlayerId,
        command: Payload,
    ) -> Result<(), Reason> {
        verdict(self.0.run(room, Hook::Command, vec![id(player), tagged(command)]))
    }

    fn input(&mut self, room: &mut Room<Dynamic>, player: PlayerId, input: Payload) {
        self.0.applied(room, player, input);
    }

    fn replied(&mut self, room: &mut Room<Dynamic>, reply: Reply) {
        let (value, error) =
            reply.read::<Json>().map_or_else(|why| (Json::Null, json!(why)), |it| (it, Json::Null));
        let about = json!({ "service": reply.service(), "key": reply.key(), "value": value, "error": error });
        self.0.run(room, Hook::Replied, vec![id(reply.player()), Shape::json(about)]);
    }

    fn timer(&mut self, room: &mut Room<Dynamic>, timer: Payload) {
        self.0.run(room, Hook::Timer, vec![tagged(timer)]);
    }

    fn tick(&mut self, room: &mut Room<Dynamic>) {
        self.0.run(room, Hook::Tick, vec![]);
    }

    fn closed(&mut self, room: &mut Room<Dynamic>) {
        self.0.run(room, Hook::Closed, vec![]);
    }

    fn control(&mut self, step: &mut Step<Dynamic>, input: Payload) {
        self.0.control(step, input);
    }

    fn allows_move(&mut self, step: &mut Step<Dynamic>, moved: Payload) -> bool {
        self.0.allows_move(step, moved)
    }

    fn sees(&self, sight: &Sight<Dynamic>) -> bool {
        self.0.sees(sight)
    }

    fn pack(&mut self, room: &mut Room<Dynamic>, player: PlayerId) -> Value {
        to_value::<L::Shape>(self.0.run(room, Hook::Pack, vec![id(player)]))
    }

    fn admits(
        &mut self,
        room: &mut Room<Dynamic>,
        from: &str,
        traveller: Payload,
    ) -> Result<(), Reason> {
        verdict(self.0.run(room, Hook::Admits, vec![text(from), plain(traveller)]))
    }

    fn arrived(
        &mut self,
        room: &mut Room<Dynamic>,
        player: PlayerId,
        from: &str,
        traveller: Payload,
    ) {
        self.0.run(room, Hook::Arrived, vec![id(player), text(from), plain(traveller)]);
    }

    fn departed(&mut self, room: &mut Room<Dynamic>, player: PlayerId, to: &str) {
        self.0.run(room, Hook::Departed, vec![id(player), text(to)]);
    }

    fn stayed(&mut self, room: &mut Room<Dynamic>, player: PlayerId, reason: Reason) {
        self.0.run(room, Hook::Stayed, vec![id(player), Shape::json(json!(reason))]);
    }

    fn received(&mut self, room: &mut Room<Dynamic>, from: &str, message: Payload) {
        self.0.run(room, Hook::Received, vec![text(from), tagged(message)]);
    }
}
