//! Runs Tickwire games for clients on WebSocket and WebTransport, with a lobby, the game's backend
//! and its static files.
//!
//! ```no_run
//! # use tickwire::*;
//! # fn serve<MyGame: Game>() -> Result<(), tickwire_server::ServeError> {
//! let server = tickwire_server::Server::new().game::<MyGame>().files("public");
//! server.start("127.0.0.1:9000")?.stop_on_signal()?;
//! # Ok(()) }
//! ```
//!
//! `tickwire_cli::run` takes a [`Server`] too, and adds the command line.

mod admission;
mod archive;
mod census;
mod closer;
mod cluster;
mod codes;
mod config;
mod console;
mod directory;
mod door;
mod error;
mod files;
mod hosted;
mod http;
mod keeper;
mod limits;
mod link;
mod meters;
mod modules;
mod origins;
mod quic;
mod revive;
mod running;
mod secrets;
mod services;
mod sockets;
mod stun;
mod throttle;
mod tls;
mod visitor;
mod worker;

pub use admission::Applicant;
pub use cluster::Cluster;
pub use config::Server;
pub use error::ServeError;
#[doc(hidden)]
pub use modules::is_server_only;
pub use running::Running;

/// A panic under a lock is a bug, but what the lock guards is still worth more than nothing.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
