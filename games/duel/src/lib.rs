//! The duel: two wizards throw bolts, and turn them back with a well-timed ward.
//!
//! Nothing here knows of rollback or lockstep. The server chooses those with `Server::peers`, and the same
//! rules would run on it alone.
//!
//! - `wizard.rs` is how a player moves.
//! - `duel.rs` is the room's hooks: bolts, hits and the score.
//! - `../web` is the page.

mod duel;
mod wizard;

pub use duel::{Bolt, Duel, Flash};
pub use wizard::{Buttons, Wizard};

/// The page's files, by name. It draws on the arena's stage.
pub const PAGE: &[(&str, &[u8])] = &[
    ("duel/index.html", include_bytes!("../web/duel/index.html")),
    ("duel/main.js", include_bytes!("../web/duel/main.js")),
    ("duel/controls.js", include_bytes!("../web/duel/controls.js")),
    ("duel/draw.js", include_bytes!("../web/duel/draw.js")),
];
