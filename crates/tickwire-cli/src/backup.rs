//! `tickwire backup` and `tickwire restore`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Error, Result, ensure};
use tickwire_backend::transport::{self, Copied};
use tickwire_server::Server;

use crate::backend::{Place, Storage};

#[derive(clap::Args)]
pub struct Options {
    /// The backup
    file: PathBuf,
    #[command(flatten)]
    storage: Storage,
}

pub fn back_up(server: Server, Options { file, storage }: Options) -> Result<()> {
    let Place { folder, url, has_backend } = storage.place(server);
    // A server on PostgreSQL keeps its rooms in its folder, and those alone would pass for a backup.
    ensure!(
        !has_backend || url.is_some() || folder.join(transport::SQLITE_FILE).exists(),
        transport::no_database(&folder)
    );
    report("Backed up", transport::back_up(&folder, url.as_deref(), &file).map_err(Error::msg)?)
}

pub fn restore(server: Server, Options { file, storage }: Options) -> Result<()> {
    let Place { folder, url, .. } = storage.place(server);
    report("Restored", transport::restore(&file, &folder, url.as_deref()).map_err(Error::msg)?)
}

fn report(done: &str, Copied { accounts, rooms, rows }: Copied) -> Result<()> {
    Ok(writeln!(
        std::io::stdout(),
        "{done}. Accounts: {accounts}. Rooms: {rooms}. Rows in all: {rows}."
    )?)
}
