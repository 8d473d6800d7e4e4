//! Tower defence: a game for one that sends nothing while it is played, and whose reward cannot be forged.
//!
//! - `defence.rs` is the room's hooks, and `road.rs` and `tower.rs` are what those call on. The player's
//!   browser runs them, and the server runs them again.
//! - `backend.rs` issues tickets from `../tables/towers.xlsx`, and pays for logs.
//! - `tables.rs` is exported from that workbook, with `--server`.
//! - `../web` is the page.

#[cfg(not(target_arch = "wasm32"))]
mod backend;
mod defence;
mod road;
#[cfg(not(target_arch = "wasm32"))]
#[rustfmt::skip]
mod tables;
mod tower;

#[cfg(not(target_arch = "wasm32"))]
pub use backend::add_to;
pub use defence::{Defence, Order, Shout, Wave};
pub use road::Enemy;
pub use tower::{Design, Tower};

/// The page's files, by name. It draws on the arena's stage.
pub const PAGE: &[(&str, &[u8])] = &[
    ("towers/index.html", include_bytes!("../web/towers/index.html")),
    ("towers/main.js", include_bytes!("../web/towers/main.js")),
    ("towers/board.js", include_bytes!("../web/towers/board.js")),
    ("towers/draw.js", include_bytes!("../web/towers/draw.js")),
];
