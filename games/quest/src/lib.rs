//! The quest: a game that is mostly played alone, and whose server decides what the player is owed.
//!
//! - `purse.rs` signs in, and shows and adds gold.
//! - `scene.rs` offers awards for stamina, and pays each once.
//! - `race.rs` is a race that the server runs.
//! - `tables.rs` is exported from `../tables/quest.xlsx`, with `--server`.
//! - `../web` is the page.

mod purse;
mod race;
mod scene;
#[rustfmt::skip]
mod tables;

use std::time::Duration;

use tickwire_backend::{Access, Backend, Board, Seasons};

use crate::tables::RulesRow;

/// The quest's handlers and tables, with the built-in services that it uses.
pub fn backend() -> Backend {
    Backend::new()
        .embed_tables(&[("quest.xlsx", include_bytes!("../tables/quest.xlsx"))])
        .checked_table("awards", scene::check_awards)
        .checked_table("rules", |rules: &[RulesRow]| match rules {
            [rules] => scene::check_rules(rules).and(race::check_rules(rules)),
            _ => Err("it needs exactly one row".into()),
        })
        .handler(100, "sign_in", Access::ANYONE, purse::sign_in)
        .handler(300, "status", Access::PLAYER, purse::status)
        .handler(303, "add_gold", Access::INTERNAL, purse::add_gold)
        .handler(600, "scene.enter", Access::PLAYER, scene::enter)
        .handler(601, "scene.claim", Access::PLAYER, scene::claim)
        .handler(700, "race.start", Access::PLAYER, race::start)
        .handler(701, "race.pause", Access::PLAYER, race::pause)
        .handler(702, "race.quit", Access::PLAYER, race::quit)
        .stamina(30, Duration::from_secs(60))
        .shop("shop")
        .trade(|item| ["gold", "boots"].contains(&item))
        .board(Board::new(race::BOARD).lowest_first().seasons(Seasons::Weekly))
        .saves()
}

/// The page's files, by name.
pub const PAGE: &[(&str, &[u8])] = &[
    ("quest/index.html", include_bytes!("../web/quest/index.html")),
    ("quest/main.js", include_bytes!("../web/quest/main.js")),
    ("quest/style.css", include_bytes!("../web/quest/style.css")),
];
