//! `tickwire tables`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use tickwire_tables::{Audience, Tables};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write each sheet as JSON, with Rust, TypeScript and C# types
    Export {
        /// An .xlsx or .csv file, or a folder of them
        path: PathBuf,
        /// The folder to write to
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
        /// Include the server-only fields and tables
        #[arg(long)]
        server: bool,
    },
    /// Look for mistakes, and write nothing
    Check {
        /// An .xlsx or .csv file, or a folder of them
        path: PathBuf,
    },
}

pub fn run(command: &Command) -> Result<()> {
    let (Command::Export { path, .. } | Command::Check { path }) = command;
    let tables =
        Tables::read(path).map_err(|problems| anyhow!("the tables have mistakes:\n{problems}"))?;
    if let Command::Export { out, server, .. } = command {
        let audience = if *server { Audience::Server } else { Audience::Client };
        tables
            .export(out, audience)
            .with_context(|| format!("cannot write to {}", out.display()))?;
    }
    write!(std::io::stdout(), "{}", tables.summary())?;
    Ok(())
}
