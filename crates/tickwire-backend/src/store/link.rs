//! One connection to either kind of database. The SQL is the same for both.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use sqlx::postgres::{PgConnectOptions, PgRow};
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteRow, SqliteSynchronous};
use sqlx::{AssertSqlSafe, ConnectOptions, Error, FromRow, PgConnection, SqliteConnection};

use crate::AccountId;
use crate::limits::LOCK_TIMEOUT;

/// In a data folder.
pub const SQLITE_FILE: &str = "tickwire.db";

#[derive(Clone)]
pub(crate) enum Database {
    Sqlite(PathBuf),
    Postgres(Box<PgConnectOptions>),
}

pub(super) enum Link {
    Sqlite(SqliteConnection),
    Postgres(PgConnection),
}

/// No column is ever NULL.
#[derive(Clone)]
pub(crate) enum Param {
    Int(i64),
    Text(String),
    Bytes(Vec<u8>),
}

/// A tuple of `i64`, `String` and `Vec<u8>`.
pub(crate) trait Row:
    for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow> + Send + Unpin
{
}

impl<T: for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow> + Send + Unpin> Row for T {}

macro_rules! params {
    ($($param:expr),*) => { vec![$($crate::store::Param::from($param)),*] };
}
pub(crate) use params;

impl Database {
    /// The one at a URL, or else that of a data folder, which it makes. The error goes after "the database".
    pub fn choose(url: Option<&str>, folder: &Path) -> Result<Self, String> {
        match url {
            Some(url) => Self::postgres(url).map_err(|why| format!("given: {why}")),
            None => Self::sqlite(&folder.join(SQLITE_FILE))
                .map_err(|error| format!("in {}: {error}", folder.display())),
        }
    }

    /// Makes the file if there is none, for its owner alone. SQLite gives its other files the same mode.
    pub fn sqlite(file: &Path) -> io::Result<Self> {
        file.parent().map_or(Ok(()), fs::create_dir_all)?;
        // Closing one that is in use would end this process's locks on it.
        if !file.exists() {
            open_private(file)?;
        }
        std::path::absolute(file).map(Self::Sqlite)
    }

    pub fn postgres(url: &str) -> Result<Self, String> {
        if !url.starts_with("postgres://") && !url.starts_with("postgresql://") {
            return Err("a database's URL begins with postgres://; leave it out for SQLite".into());
        }
        let options = url.parse().map_err(|error| format!("its URL cannot be read, and a password's / # ? or @ must be percent-encoded: {error}"))?;
        Ok(Self::Postgres(Box::new(options)))
    }

    /// Without any password.
    pub fn name(&self) -> String {
        match self {
            Self::Sqlite(file) => file.display().to_string(),
            Self::Postgres(options) => {
                let name = options.get_database().unwrap_or(options.get_username());
                format!("{}:{}/{name}", options.get_host(), options.get_port())
            }
        }
    }
}

/// For writing. If it has to make the file, only its owner may read that.
pub fn open_private(file: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.append(true).create(true).open(file)
}

/// Runs the same code for each kind of connection.
macro_rules! either {
    ($link:expr, $connection:ident => $code:expr) => {
        match $link {
            Link::Sqlite($connection) => $code,
            Link::Postgres($connection) => $code,
        }
    };
}

macro_rules! bind {
    ($query:expr, $params:expr) => {
        $params.into_iter().fold($query, |query, param| match param {
            Param::Int(number) => query.bind(number),
            Param::Text(text) => query.bind(text),
            Param::Bytes(bytes) => query.bind(bytes),
        })
    };
}

// The text of every statement is this crate's own. What players and games give is always a parameter.
impl Link {
    pub async fn open(database: &Database, may_create: bool) -> Result<Self, Error> {
        Ok(match database {
            Database::Sqlite(file) => {
                let options = SqliteConnectOptions::new()
                    .filename(file)
                    .create_if_missing(may_create)
                    .journal_mode(SqliteJournalMode::Wal)
                    .synchronous(SqliteSynchronous::Full)
                    // Without it, macOS does not flush the disk's own cache.
                    .pragma("fullfsync", "ON")
                    .pragma("cache_size", "-65536")
                    // Busy players change the same pages again and again, and a checkpoint writes each only once.
                    .pragma("wal_autocheckpoint", "16384")
                    // The log grows for as long as a backup reads, and would keep its size.
                    .pragma("journal_size_limit", "134217728")
                    // Or a deleted account could be read in the file's free pages.
                    .pragma("secure_delete", "ON")
                    .busy_timeout(LOCK_TIMEOUT);
                Self::Sqlite(options.disable_statement_logging().connect().await?)
            }
            Database::Postgres(options) => {
                let connection = options.clone().disable_statement_logging().connect().await?;
                let mut link = Self::Postgres(connection);
                // Every query has its index, but a plan that is made while a table is small would scan it for good.
                link.run(&format!(
                    "SET lock_timeout = {}; SET idle_in_transaction_session_timeout = 30000;
                     SET client_min_messages = warning; SET enable_seqscan = off; SET jit = off;
                     SELECT set_config('synchronous_commit', 'on', false)
                     WHERE current_setting('synchronous_commit') = 'off'",
                    LOCK_TIMEOUT.as_millis()
                ))
                .await?;
                link
            }
        })
    }

    /// Whole rows, as they arrive.
    pub fn stream(&mut self, sql: String) -> BoxStream<'_, Result<Vec<Param>, Error>> {
        either!(self, connection => {
            let cells = |row| {
                let cell = |at: usize| {
                    let number = sqlx::Row::try_get(&row, at).map(Param::Int);
                    let text = number.or_else(|_| sqlx::Row::try_get(&row, at).map(Param::Text));
                    text.or_else(|_| sqlx::Row::try_get(&row, at).map(Param::Bytes))
                };
                (0..sqlx::Row::len(&row)).map(cell).collect()
            };
            sqlx::query(AssertSqlSafe(sql)).fetch(connection).map(move |row| row.and_then(cells)).boxed()
        })
    }

    pub async fn close(self) -> Result<(), Error> {
        either!(self, connection => sqlx::Connection::close(connection).await)
    }

    /// Statements with no parameters.
    pub async fn run(&mut self, sql: &str) -> Result<(), Error> {
        either!(self, connection => sqlx::raw_sql(AssertSqlSafe(sql)).execute(connection).await.map(drop))
    }

    /// Returns the number of rows changed.
    pub async fn execute(&mut self, sql: &str, params: Vec<Param>) -> Result<u64, Error> {
        either!(self, connection => {
            let query = bind!(sqlx::query(AssertSqlSafe(sql)), params);
            Ok(query.execute(connection).await?.rows_affected())
        })
    }

    pub async fn fetch<T: Row>(&mut self, sql: &str, params: Vec<Param>) -> Result<Vec<T>, Error> {
        either!(self, connection => {
            bind!(sqlx::query_as(AssertSqlSafe(sql)), params).fetch_all(connection).await
        })
    }
}

impl Param {
    pub(super) fn bytes(&self) -> usize {
        match self {
            Self::Int(_) => 8,
            Self::Text(text) => text.len(),
            Self::Bytes(bytes) => bytes.len(),
        }
    }
}

impl From<i64> for Param {
    fn from(number: i64) -> Self {
        Self::Int(number)
    }
}

impl From<u32> for Param {
    fn from(number: u32) -> Self {
        Self::Int(number.into())
    }
}

impl From<AccountId> for Param {
    fn from(account: AccountId) -> Self {
        Self::Int(account.get() as i64)
    }
}

impl From<&str> for Param {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<&String> for Param {
    fn from(text: &String) -> Self {
        Self::Text(text.clone())
    }
}

impl From<String> for Param {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}
