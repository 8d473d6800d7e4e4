//! The engine through its public API, on virtual time.

mod abuse;
mod commands;
mod declarations;
mod determinism;
mod field;
mod interpolation;
mod lifecycle;
mod lobby;
mod prediction;
mod reconnection;
mod replication;
mod shapes;
mod support;
mod values;
