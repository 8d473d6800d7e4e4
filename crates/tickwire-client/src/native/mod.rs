//! The client over sockets of its own.

mod address;
mod connection;
mod endpoint;
mod services;
mod socket;
mod websocket;
mod webtransport;

pub use connection::Connection;
pub use endpoint::{Endpoint, Listing};
pub use services::{Push, Services};

/// Why a link could not open.
type Failure = Box<dyn std::error::Error + Send + Sync>;
