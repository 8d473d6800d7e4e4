//! The flags that say where a backend stores, and `tickwire call`.

use std::io::Write;
use std::path::PathBuf;
use std::sync::mpsc;

use anyhow::{Context, Result, anyhow, bail};
use tickwire::AccountId;
use tickwire_backend::transport::Request;
use tickwire_server::Server;

use crate::script::Script;
use crate::settings::Settings;

pub const NO_BACKEND: &str = "this program has no backend; give it one with `Server::backend`";

#[derive(clap::Args)]
pub struct Storage {
    #[command(flatten)]
    settings: Settings,
    /// The folder for what the server stores [default: tickwire-data]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// A PostgreSQL database to store in, such as postgres://user:password@host/name
    #[arg(long, value_name = "URL")]
    pub database: Option<String>,
}

impl Storage {
    /// A node has a use for a database, though it has no backend.
    pub fn apply(&self, server: Server, is_node: bool) -> Result<Server> {
        let server = self.settings.config.iter().fold(server, Server::hide);
        let mut server = self.data.iter().fold(server, Server::data);
        let Some(url) = self.database.as_ref().filter(|_| !is_node) else { return Ok(server) };
        let (backend, _) = server.take_backend().context(NO_BACKEND)?;
        Ok(server.backend(backend.database(url)))
    }

    pub fn place(self, mut server: Server) -> Place {
        let backend = server.take_backend().map(|(backend, _)| backend);
        let url = self.database.as_deref().or(backend.as_ref().and_then(|it| it.database_url()));
        let folder = self.data.unwrap_or(server.data_folder().into());
        Place { folder, url: url.map(|url| url.trim().into()), has_backend: backend.is_some() }
    }
}

/// Where this program's server would store.
pub struct Place {
    pub folder: PathBuf,
    /// For PostgreSQL.
    pub url: Option<String>,
    pub has_backend: bool,
}

#[derive(clap::Args)]
pub struct Tables {
    /// An .xlsx or .csv file of tables, or a folder of them
    #[arg(long, value_name = "PATH")]
    tables: Option<PathBuf>,
}

impl Tables {
    pub fn apply(self, mut server: Server) -> Result<Server> {
        let Some(path) = self.tables else { return Ok(server) };
        let (backend, _) = server.take_backend().context(NO_BACKEND)?;
        Ok(server.backend(backend.tables(path)))
    }
}

#[derive(clap::Args)]
pub struct Options {
    /// The handler's name or number, such as account.ban
    service: String,
    /// Its arguments, as a JSON object
    #[arg(default_value = "{}")]
    args: String,
    /// The account to call it for
    #[arg(long, value_parser = account)]
    uid: Option<AccountId>,
    /// One account's calls with one key act once, ever
    #[arg(long, requires = "uid")]
    key: Option<String>,
    #[command(flatten)]
    storage: Storage,
    #[command(flatten)]
    tables: Tables,
    #[command(flatten)]
    script: Script,
}

fn account(text: &str) -> Result<AccountId, &'static str> {
    text.parse().ok().and_then(AccountId::new).ok_or("an account's id is a whole number from 1")
}

pub fn run(server: Server, options: Options) -> Result<()> {
    let Options { service, args, uid, key, storage, tables, script } = options;
    let (_, server) = script.load(server)?;
    let (backend, data) =
        tables.apply(storage.apply(server, false)?)?.take_backend().context(NO_BACKEND)?;
    if backend.is_new_in(&data) {
        bail!(tickwire_backend::transport::no_database(&data));
    }
    let (backend, (respond, reply)) = (backend.start(&data, false)?, mpsc::channel());
    let request = Request::new(&service, &args, key.as_deref());
    backend.services.submit(uid, request, move |result| drop(respond.send(result)));
    let reply = reply.recv()?.map_err(|refusal| match refusal.code() {
        "not_signed_in" => anyhow!("{refusal}; name one with --uid"),
        code => anyhow!("{refusal} ({code})"),
    })?;
    Ok(writeln!(std::io::stdout(), "{reply}")?)
}
