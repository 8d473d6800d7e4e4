//! The client over a WebSocket of its own.

mod connection;
mod endpoint;
mod socket;

pub use connection::Connection;
pub use endpoint::{Endpoint, Listing};
