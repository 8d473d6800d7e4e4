//! The `tickwire` command line, around your own games.
//!
//! ```no_run
//! # use tickwire::Game;
//! # fn example<MyGame: Game>() -> std::process::ExitCode {
//! tickwire_cli::run(tickwire_cli::Server::new().game::<MyGame>().files("public"))
//! # }
//! ```
//!
//! On wasm32 this crate holds only [`export!`], so one package can be a game's server and its module
//! for the browser.

#[cfg(not(target_arch = "wasm32"))]
mod backend;
#[cfg(not(target_arch = "wasm32"))]
mod backup;
#[cfg(all(not(target_arch = "wasm32"), feature = "samples"))]
mod bench;
#[cfg(not(target_arch = "wasm32"))]
mod bots;
#[cfg(not(target_arch = "wasm32"))]
mod build;
#[cfg(not(target_arch = "wasm32"))]
mod command;
#[cfg(not(target_arch = "wasm32"))]
mod director;
#[cfg(not(target_arch = "wasm32"))]
mod doctor;
#[cfg(not(target_arch = "wasm32"))]
mod generate;
#[cfg(not(target_arch = "wasm32"))]
mod log;
#[cfg(not(target_arch = "wasm32"))]
mod network;
#[cfg(not(target_arch = "wasm32"))]
mod new;
#[cfg(not(target_arch = "wasm32"))]
mod replay;
#[cfg(not(target_arch = "wasm32"))]
mod rooms;
#[cfg(not(target_arch = "wasm32"))]
mod script;
#[cfg(not(target_arch = "wasm32"))]
mod serve;
#[cfg(not(target_arch = "wasm32"))]
mod settings;
#[cfg(not(target_arch = "wasm32"))]
mod tables;

#[cfg(not(target_arch = "wasm32"))]
pub use command::run;
pub use tickwire_client::export;
#[cfg(not(target_arch = "wasm32"))]
pub use tickwire_server::{Applicant, Cluster, Running, ServeError, Server};
