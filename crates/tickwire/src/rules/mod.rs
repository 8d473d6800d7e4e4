//! What a game implements, and what it is handed.
//!
//! The engine runs the object-safe [`Rules`] over a [`Schema`]. The typed [`Game`] is one adapter
//! onto that.

mod blueprint;
mod dynamic;
mod game;
mod room;
mod setup;
mod step;
mod typed;

pub use blueprint::Blueprint;
pub use dynamic::{Dynamic, Rules};
pub use game::{Control, Game};
pub use room::Room;
pub(crate) use room::{Effect, Stage};
pub use setup::Setup;
pub use step::Step;
pub(crate) use step::Turn;
