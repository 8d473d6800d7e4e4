//! The engine through its public API, on virtual time.

mod abuse;
mod commands;
mod datagrams;
mod declarations;
mod determinism;
mod field;
mod interest;
mod interpolation;
mod lifecycle;
mod lobby;
mod prediction;
mod reconnection;
mod replication;
mod rewind;
mod services;
mod shapes;
mod support;
mod values;
mod zones;
