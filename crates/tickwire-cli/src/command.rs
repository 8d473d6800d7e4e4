//! Reads the command line.

use std::process::ExitCode;

use clap::Parser;
use tickwire_server::Server;

use crate::{bench, bots, build, serve};

/// A multiplayer game server
#[derive(Parser)]
#[command(name = "tickwire", version)]
enum Command {
    /// Run the server
    Serve(serve::Options),
    /// Build the client module that predicts your game in the browser
    Build(build::Options),
    /// Load a server with clients that play any game by themselves
    Bots(bots::Options),
    /// Measure the server on a standard workload
    Bench(bench::Options),
}

/// Does what the command line asks, with `server`'s games and settings for `serve`. Flags override
/// those settings. Return the result from `main`.
pub fn run(server: Server) -> ExitCode {
    let result = match Command::parse() {
        Command::Serve(options) => serve::run(server, options),
        Command::Build(options) => build::run(&options),
        Command::Bots(options) => bots::run(&options),
        Command::Bench(options) => bench::run(&options),
    };
    result.map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
