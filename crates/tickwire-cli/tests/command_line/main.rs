//! The `tickwire` binary, as a person runs it.

mod bench;
mod bots;
mod serve;
mod support;
mod tls;
