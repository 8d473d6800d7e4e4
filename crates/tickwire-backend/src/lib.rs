//! Tickwire's game backend: accounts, typed handlers, wallets and saves, on SQLite or PostgreSQL.
//!
//! A handler is a plain function. All that it changes is stored together or not at all, and its reply
//! leaves only after that. `docs/services.md` is the manual.
//!
//! ```
//! use tickwire_backend::{Access, Backend, Call, Harness, Refusal};
//!
//! fn dig(call: &mut Call, (): ()) -> Result<i64, Refusal> {
//!     call.me()?.add("gold", 3)
//! }
//!
//! let mut server = Harness::new(Backend::new().handler(100, "dig", Access::PLAYER, dig));
//! let ann = server.guest();
//! assert_eq!(server.call(ann, "dig", ()).unwrap(), 3);
//! assert_eq!(server.call(ann, 100, ()).unwrap(), 6);
//! ```

mod accounts;
mod activity;
mod allowance;
mod builtin;
mod call;
mod chores;
mod clock;
mod config;
mod engine;
mod handler;
mod harness;
mod limits;
mod openapi;
mod player;
mod runs;
mod services;
mod social;
mod store;
mod tables;
mod wire;

pub use tickwire::{AccountId, Refusal, Rng, RunLog, RunTicket};

pub use crate::accounts::Tokens;
pub use crate::activity::Activity;
pub use crate::builtin::boards::{Board, Seasons};
pub use crate::builtin::daily::Day;
pub use crate::call::Call;
pub use crate::config::{Backend, StartError};
pub use crate::handler::Access;
pub use crate::harness::{Device, Harness};
pub use crate::player::Player;
pub use crate::runs::Runs;
pub use crate::services::Services;
pub use crate::social::MatchMode;
pub use crate::tables::Rows;

/// For Tickwire's other crates, which pin this one's exact version. Not part of the public API.
#[doc(hidden)]
pub mod transport {
    pub use crate::allowance::Network;
    pub use crate::config::Meter;
    pub use crate::engine::{Fence, NodeId, Nodes, Notice, Seat, Tiding};
    pub use crate::limits::MAX_REQUEST_BYTES;
    pub use crate::services::{Connection, Started};
    pub use crate::store::{
        Copied, RoomChange, RoomStore, SQLITE_FILE, StoredRoom, back_up, no_database, open_private,
        prepare_cluster, restore,
    };
    pub use crate::wire::{Envelope, Request};
}

/// For a fault of the game's code or data, which its author should hear of.
fn failed(message: String) -> Refusal {
    tracing::error!("{message}");
    Refusal::new("failed", message)
}

/// Refuses a name that could not be a database's key.
fn check_name(what: &str, name: &str) -> Result<(), Refusal> {
    if name.is_empty() || name.len() > limits::MAX_NAME_BYTES || name.contains(char::is_control) {
        let message = format!("{what} must be one line of 1 to {} bytes", limits::MAX_NAME_BYTES);
        return Err(Refusal::new("bad_argument", message));
    }
    Ok(())
}

/// Bits from the operating system.
fn random() -> u64 {
    getrandom::u64().expect("the operating system gives random numbers")
}

/// Some languages write a number with 14 digits at most.
fn random_id() -> i64 {
    (random() >> 18) as i64
}
