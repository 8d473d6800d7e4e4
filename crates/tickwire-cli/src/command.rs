//! Reads the command line.

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use tickwire_server::Server;

use crate::{
    backend, backup, bots, build, director, doctor, generate, new, replay, rooms, script, serve,
    settings, tables,
};

/// A multiplayer game server
#[derive(Parser)]
#[command(name = "tickwire", version)]
enum Command {
    /// Write a small complete game to start from
    New(new::Options),
    /// Run the server
    Serve(Box<serve::Options>),
    /// Build the client with your rules, for the browser, Godot, Unity or RPG Maker
    Build(build::Options),
    /// Run the tests of a game in JavaScript [default: the one in this folder]
    Test(script::Script),
    /// Write a game's kinds and messages as typed GDScript, C# or TypeScript
    Generate(generate::Options),
    /// Check designers' workbooks, and export them
    #[command(subcommand)]
    Tables(tables::Command),
    /// Tune the AI director without playing
    #[command(subcommand)]
    Director(director::Command),
    /// Call any handler of the backend, as its operator; the server may be running
    Call(backend::Options),
    /// List the rooms that a server has saved, or set aside
    Rooms(rooms::Options),
    /// Copy accounts and saved rooms into one new file; the server may be running
    Backup(backup::Options),
    /// Fill a new data folder or database from a backup
    Restore(backup::Options),
    /// Describe or verify a replay
    #[command(subcommand)]
    Replay(replay::Command),
    /// Say whether UDP passes to a server, how this NAT maps, and which path to expect
    Doctor(doctor::Options),
    /// Load a server with clients that play any game by themselves
    Bots(bots::Options),
    /// Measure the server on a standard workload
    #[cfg(feature = "samples")]
    Bench(crate::bench::Options),
}

/// Does what the command line asks, with `server`'s games and settings for `serve`, `call`, `replay` and `bots`. Flags
/// override those settings. Return the result from `main`.
pub fn run(server: Server) -> ExitCode {
    let words = settings::complete(Command::command(), std::env::args_os().collect());
    let result = words.and_then(|words| match Command::parse_from(words) {
        Command::New(options) => new::run(&options),
        Command::Test(game) => script::test(&game),
        Command::Serve(options) => serve::run(server, *options),
        Command::Build(options) => build::run(&options),
        Command::Generate(options) => generate::run(&server, &options),
        Command::Tables(command) => tables::run(&command),
        Command::Director(command) => director::run(&command),
        Command::Call(options) => backend::run(server, options),
        Command::Rooms(options) => rooms::run(server, options),
        Command::Backup(options) => backup::back_up(server, options),
        Command::Restore(options) => backup::restore(server, options),
        Command::Replay(command) => replay::run(server, &command),
        Command::Doctor(options) => doctor::run(&options),
        Command::Bots(options) => bots::run(&server, &options),
        #[cfg(feature = "samples")]
        Command::Bench(options) => crate::bench::run(&options),
    });
    result.map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
