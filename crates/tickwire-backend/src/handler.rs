//! Handlers by number and name, and who may call each.

use std::collections::HashMap;
use std::ops::BitOr;
use std::sync::Arc;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::limits::MAX_NAME_BYTES;
use crate::wire::{read_args, shown, write_reply};
use crate::{Call, Refusal};

/// The states in which a client may call a handler. Join them with `|`.
///
/// Other handlers, timers, rooms and the operator may call any handler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access(u8);

impl Access {
    /// No client at all.
    pub const INTERNAL: Self = Self(0);
    /// Before signing in.
    pub const ANONYMOUS: Self = Self(1);
    /// Signed in, and not playing.
    pub const SIGNED_IN: Self = Self(2);
    /// While the account has an [`Activity`](crate::Activity).
    pub const PLAYING: Self = Self(4);
    /// Signed in or playing.
    pub const PLAYER: Self = Self(6);
    /// In any state.
    pub const ANYONE: Self = Self(7);

    pub(crate) fn allows(self, state: Self) -> bool {
        self.0 & state.0 != 0
    }

    pub(crate) fn in_words(self) -> String {
        let states = [
            (Self::ANONYMOUS, "anonymous"),
            (Self::SIGNED_IN, "signed in"),
            (Self::PLAYING, "playing"),
        ];
        let allowed = states.into_iter().filter(|(state, _)| self.allows(*state));
        allowed.map(|(_, words)| words).collect::<Vec<_>>().join(" or ")
    }
}

impl BitOr for Access {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

type Run = dyn Fn(&mut Call, &str) -> Result<String, Refusal> + Send + Sync;

pub(crate) struct Handler {
    pub number: u32,
    pub name: Arc<str>,
    pub access: Access,
    pub run: Box<Run>,
    /// Of its arguments and its reply.
    pub schemas: [fn(&mut SchemaGenerator) -> Schema; 2],
    /// How many calls it counts for against its caller's rate.
    pub cost: u32,
}

impl Handler {
    pub fn new<A: DeserializeOwned + JsonSchema + 'static, R: Serialize + JsonSchema + 'static>(
        number: u32,
        name: &str,
        access: Access,
        run: impl Fn(&mut Call, A) -> Result<R, Refusal> + Send + Sync + 'static,
    ) -> Self {
        Self {
            number,
            name: name.into(),
            access,
            run: Box::new(move |call, args| write_reply(&run(call, read_args(args)?)?)),
            schemas: [SchemaGenerator::subschema_for::<A>, SchemaGenerator::subschema_for::<R>],
            cost: 1,
        }
    }

    pub fn costing(self, cost: u32) -> Self {
        Self { cost, ..self }
    }

    pub fn admit(&self, state: Access) -> Result<(), Refusal> {
        let Self { name, access, .. } = self;
        let (code, why) = match (*access, state) {
            _ if access.allows(state) => return Ok(()),
            (Access::INTERNAL, _) => ("internal_only", "is for the server alone".into()),
            (_, Access::ANONYMOUS) => ("not_signed_in", "needs a player who has signed in".into()),
            _ => (
                "wrong_state",
                format!("needs the state {}, not {}", access.in_words(), state.in_words()),
            ),
        };
        Err(Refusal::new(code, format!("{name} {why}")))
    }
}

pub(crate) struct Handlers {
    pub all: Vec<Handler>,
    /// By name, and by number in digits.
    index: HashMap<String, usize>,
}

impl Handlers {
    pub fn new(all: Vec<Handler>) -> Result<Self, String> {
        let mut index = HashMap::new();
        for (at, Handler { number, name, .. }) in all.iter().enumerate() {
            let is_word = |word: &str| {
                word.starts_with(|c: char| c.is_ascii_alphabetic())
                    && word
                        .bytes()
                        .all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
            };
            if name.len() > MAX_NAME_BYTES || !name.split('.').all(is_word) {
                return Err(format!(
                    "a handler's name is words with dots between, such as scene.enter, not {name:?}"
                ));
            }
            for key in [number.to_string(), name.to_string()] {
                if let Some(twin) = index.insert(key.clone(), at) {
                    return Err(format!(
                        "the handlers {} and {name} are both `{key}`",
                        all[twin].name
                    ));
                }
            }
        }
        Ok(Self { all, index })
    }

    pub fn find(&self, service: &str) -> Result<&Handler, Refusal> {
        let unknown =
            || Refusal::new("unknown_service", format!("there is no handler {}", shown(service)));
        self.index.get(service).map(|&at| &self.all[at]).ok_or_else(unknown)
    }
}
