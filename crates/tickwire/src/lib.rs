//! Write a multiplayer game's rules once. Tickwire runs them as an authoritative server and as each
//! player's prediction.
//!
//! This crate is what a game depends on. It has no sockets, clock or threads: time is an argument
//! and bytes go in and out, so it builds for the browser, and [`testing`] plays an hour of bad
//! network in seconds.
//!
//! ```
//! use tickwire::{Control, Entity, Game, Net, PlayerId, Room, Setup, Step, Vec2};
//!
//! #[derive(Clone, Default, Entity)]
//! struct Field;
//!
//! #[derive(Clone, Default, Entity)]
//! struct Runner {
//!     #[net(range = 0.0..800.0, smooth)]
//!     position: Vec2,
//! }
//!
//! #[derive(Clone, Net)]
//! struct Stick {
//!     #[net(range = -1.0..1.0)]
//!     direction: Vec2,
//! }
//!
//! impl Control<Field> for Runner {
//!     fn control(&mut self, stick: &Stick, step: &mut Step<Field>) {
//!         self.position += stick.direction.clamp_length_max(1.0) * 200.0 * step.dt();
//!     }
//! }
//!
//! impl Game for Field {
//!     const NAME: &str = "field";
//!     type Input = Stick;
//!     type Command = ();
//!     type Event = ();
//!     type Timer = ();
//!
//!     fn setup(setup: &mut Setup<Self>) {
//!         setup.controlled::<Runner>();
//!     }
//!
//!     fn joined(&mut self, room: &mut Room<Self>, player: PlayerId) {
//!         room.spawn_owned(player, Runner::default());
//!     }
//! }
//!
//! let mut net = tickwire::testing::Harness::new::<Field>();
//! let ann = net.join("Ann");
//! net.client(ann).set_input(Stick { direction: Vec2::X }).unwrap();
//! net.run(1.0);
//! assert!(net.room().iter::<Runner>().any(|(_, runner)| runner.position.x > 150.0));
//! ```

// The derive macros name this crate, and its own tests use them.
extern crate self as tickwire;

mod bucket;
mod channel;
pub mod client;
mod codec;
mod data;
mod host;
mod hosted;
mod ids;
mod limits;
pub mod math;
mod netem;
mod protocol;
mod reason;
mod refusal;
mod replay;
mod rng;
mod rules;
mod run;
mod schema;
mod seal;
mod sim;
pub mod testing;
mod world;

pub use glam::{Quat, Vec2, Vec3};
pub use tickwire_derive::{Entity, Net};

pub use crate::data::{Entity, Json, Net};
pub use crate::ids::{AccountId, EntityId, PlayerId, Tick, TimerId};
pub use crate::math::Angle;
pub use crate::reason::{Code, Reason};
pub use crate::refusal::Refusal;
pub use crate::replay::{Replay, ReplayError};
pub use crate::rng::Rng;
pub use crate::rules::{Blueprint, Control, Game, Reply, Room, Setup, Sight, Step, Zone};
pub use crate::run::{RunLog, RunTicket};
pub use crate::schema::{Interest, Netcode, SchemaError};
pub use crate::sim::{CheckpointError, Desync, Simulation, TickLog};

/// Schemas and values as data, for games that are declared at run time and for clients that have no
/// Rust types for their game. Start at [`Blueprint::dynamic`].
pub mod dynamic {
    pub use crate::data::{Mismatch, Payload, Value};
    pub use crate::rules::{Dynamic, Rules};
    pub use crate::schema::{Field, Kind, Scale, Schema, Type, Variant};
    pub use crate::sim::{OldEntity, OldRoom, OldTimer};
}

/// For the code that the derive macros write. Not part of the public API.
#[doc(hidden)]
pub mod derive {
    pub use crate::data::{Hints, RowReader, RowSink, Sink, Source, blank, describe};
}

/// For Tickwire's other crates, which pin this one's exact version. Not part of the public API.
#[doc(hidden)]
pub mod engine {
    pub use crate::channel::Channel;
    pub use crate::client::node::{Action, Node};
    pub use crate::data::shape;
    pub use crate::host::{
        Arrival, FieldCost, Host, Inspection, Label, Link, Lodging, Mail, Revival, SavedMail,
        SavedRoom, SavedZone, Tenancy,
    };
    pub use crate::hosted::{HostedRoom, LOCAL_PATH, LinkId, Newcomer, Port, Relay, Vacancies};
    pub use crate::limits::{
        DATAGRAM_BACKLOG_BYTES, DEFAULT_LONGEST_RUN, MAX_CLIENT_PACKET_BYTES, MAX_HELLO_BYTES,
        MAX_KNOWN_NODES, MAX_REPLAY_BYTES, MAX_SERVER_PACKET_BYTES,
    };
    pub use crate::protocol::{
        Hello, Intent, JoinParts, clean_name, elsewhere, goodbye, other_nodes,
    };
    pub use crate::reason::panic_text;
    pub use crate::refusal::read_reply;
    pub use crate::rules::{Fields, Migration, Record, Registry, RegistryMut, ServiceCall};
    pub use crate::run::Issue;
    pub use crate::testing::random::random_value;
}
