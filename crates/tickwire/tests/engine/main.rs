//! The engine through its public API, on virtual time.

mod abuse;
mod commands;
mod datagrams;
mod declarations;
mod desyncs;
mod determinism;
mod field;
mod hosted;
mod interest;
mod interpolation;
mod lifecycle;
mod lobby;
mod melee;
mod peers;
mod prediction;
mod reconnection;
mod replays;
mod replication;
mod rewind;
mod runs;
mod services;
mod shapes;
mod stored;
mod support;
mod values;
mod zones;
