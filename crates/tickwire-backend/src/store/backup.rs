//! A backup is one SQLite file, whichever database it was taken of. So restoring it is also the way from one kind to the other.

use std::path::Path;

use futures_util::StreamExt;
use sqlx::ConnectOptions;
use sqlx::sqlite::SqliteConnectOptions;
use tokio::runtime::{Builder, Runtime};

use super::link::Link;
use super::sql::MIGRATIONS;
use super::{Database, Param, RoomStore, SQLITE_FILE, Sql, rooms};
use crate::Refusal;
use crate::limits::MIGRATION_TIMEOUT;

const LEFT_OUT: [&str; 7] =
    ["tickwire_format", "presence", "settings", "nodes", "rooms", "seats", "saved_rooms"];
/// What a backup has besides. Its columns are those of `rooms-1.sql`.
const SAVED_ROOMS: &str =
    "CREATE TABLE saved_rooms (port BIGINT, id BIGINT, game TEXT, code TEXT, saved BIGINT,
    epoch BIGINT, is_last BIGINT, set_aside TEXT, bytes BYTEA)";
const ROOM_COLUMNS: &str = "id, game, code, saved, epoch, is_last, set_aside, bytes";
/// A room may have been restored many times since its backup, and no epoch may come twice.
const EPOCHS_SKIPPED: u32 = 10_000;
const ROWS_AT_ONCE: usize = 256;
const BYTES_AT_ONCE: usize = 8 << 20;

/// What a backup holds.
pub struct Copied {
    /// Deleted ones included.
    pub accounts: u64,
    /// Saved ones.
    pub rooms: u64,
    /// Of all the tables, but for those rooms.
    pub rows: u64,
}

/// One moment of a database, which holds up none of its writers.
struct Snapshot {
    link: Link,
    runtime: Runtime,
}

/// Writes a new file, or nothing. The rooms are read first, so that they are never ahead of the accounts.
pub fn back_up(folder: &Path, url: Option<&str>, file: &Path) -> Result<Copied, String> {
    let in_folder = |name| Some(folder.join(name)).filter(|it| it.exists());
    let open =
        |file: std::path::PathBuf| Snapshot::of_file(SqliteConnectOptions::new().filename(file));
    let mut rooms = in_folder(rooms::FILE).map(open).transpose()?;
    let mut source = match url {
        Some(url) => Some(Snapshot::of_postgres(url)?),
        None => in_folder(SQLITE_FILE).map(open).transpose()?,
    };
    if source.is_none() && rooms.is_none() {
        return Err(no_database(folder));
    } else if file.exists() {
        return Err(format!("{} exists already", file.display()));
    }
    let format = source.as_mut().map_or(Ok(MIGRATIONS.len()), Snapshot::format)?;
    let unwritable = |error: std::io::Error| format!("cannot write {}: {error}", file.display());
    let scratch =
        tempfile::Builder::new().prefix(".backup").tempdir_in(file.parent().unwrap_or(file));
    let scratch = scratch.map_err(unwritable)?;
    let draft = scratch.path().join(SQLITE_FILE);
    let copied = write(Database::sqlite(&draft).map_err(unwritable)?, format, |backup| {
        backup.execute(SAVED_ROOMS, vec![])?;
        let mut copied = Copied { accounts: 0, rooms: 0, rows: 0 };
        if let Some(rooms) = &mut rooms {
            copied.rooms +=
                rooms.copy(&format!("port, {ROOM_COLUMNS} FROM rooms"), backup, "saved_rooms")?;
        }
        if let Some(source) = &mut source {
            let saved = format!("CAST(0 AS BIGINT), {ROOM_COLUMNS} FROM rooms WHERE saved > 0");
            copied.rooms += source.copy(&saved, backup, "saved_rooms")?;
            let tables = backup.fetch(TABLES, vec![])?;
            source.copy_tables(tables, backup, &mut copied)?;
        }
        backup.commit().and_then(|()| backup.seal()).map(|()| copied)
    })?;
    std::fs::rename(&draft, file).map_err(unwritable)?;
    // The new name must reach the disk too.
    #[cfg(unix)]
    std::fs::File::open(scratch.path().join(".."))
        .and_then(|it| it.sync_all())
        .map_err(unwritable)?;
    Ok(copied)
}

const TABLES: &str = "SELECT name FROM sqlite_master WHERE type = 'table'";

/// Fills a database and a data folder that have no accounts and no rooms.
pub fn restore(file: &Path, folder: &Path, url: Option<&str>) -> Result<Copied, String> {
    let unreadable = |why: String| format!("{} is not a whole backup: {why}", file.display());
    let options = SqliteConnectOptions::new().filename(file).read_only(true).immutable(true);
    let mut backup = Snapshot::of_file(options).map_err(unreadable)?;
    let verdict: Vec<(String,)> = backup.fetch("PRAGMA integrity_check(1)").map_err(unreadable)?;
    verdict
        .into_iter()
        .try_for_each(|(it,)| if it == "ok" { Ok(()) } else { Err(unreadable(it)) })?;
    let rooms: Vec<(i64,)> = backup.fetch("SELECT id FROM saved_rooms").map_err(unreadable)?;
    let (tables, format) = (backup.fetch(TABLES)?, backup.format()?);
    let mut store = RoomStore::in_folder(folder);
    if !store.list()?.is_empty() {
        return Err(format!("{} has rooms already; restore into a new folder", folder.display()));
    }
    let database =
        Database::choose(url, folder).map_err(|why| format!("cannot use the database {why}"))?;
    write(database, format, |target| {
        let taken = "SELECT (SELECT COUNT(*) FROM accounts) + (SELECT COUNT(*) FROM rooms) + (SELECT COUNT(*) FROM nodes)";
        if target.count(taken, vec![])? > 0 {
            return Err(failure("it has accounts, rooms or nodes already; restore into a new one"));
        }
        let mut copied = Copied { accounts: 0, rooms: 0, rows: 0 };
        backup.copy_tables(tables, target, &mut copied)?;
        if !rooms.is_empty() {
            let later =
                ROOM_COLUMNS.replace("epoch, is_last", &format!("epoch + {EPOCHS_SKIPPED}, 0"));
            let rows = format!("port, {later} FROM saved_rooms");
            copied.rooms =
                store.transact(|sql| backup.copy(&rows, sql, "rooms")).map_err(failure)?;
        }
        Ok(copied)
    })
}

/// Does all of the work in one transaction, or none of it.
fn write<T>(
    database: Database,
    format: usize,
    work: impl FnOnce(&mut Sql) -> Result<T, Refusal>,
) -> Result<T, String> {
    let named = |why| format!("cannot write the database {}: {why}", database.name());
    let mut sql = Sql::open_with(database.clone(), &MIGRATIONS[..format]).map_err(named)?;
    sql.patience = MIGRATION_TIMEOUT;
    let result = work(&mut sql).and_then(|result| sql.commit().map(|()| result));
    sql.for_operator(result).map_err(named)
}

fn failure(why: impl ToString) -> Refusal {
    Refusal::new("failed", why.to_string())
}

impl Snapshot {
    fn of_file(options: SqliteConnectOptions) -> Result<Self, String> {
        // It begins with its first read.
        Self::begin(
            async { options.connect().await.map(Link::Sqlite) },
            "BEGIN; SELECT 1 FROM tickwire_format",
        )
    }

    fn of_postgres(url: &str) -> Result<Self, String> {
        let begin = "SET idle_in_transaction_session_timeout = 0; BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";
        Self::begin(Link::open(&Database::postgres(url)?, false), begin)
    }

    fn begin(open: impl Future<Output = sqlx::Result<Link>>, begin: &str) -> Result<Self, String> {
        let runtime =
            Builder::new_current_thread().enable_all().build().map_err(|it| it.to_string())?;
        let link = runtime.block_on(async {
            let mut link = open.await?;
            link.run(begin).await.map(|()| link)
        });
        Ok(Self { link: link.map_err(|error| error.to_string())?, runtime })
    }

    fn fetch<T: super::link::Row>(&mut self, query: &str) -> Result<Vec<T>, String> {
        self.runtime.block_on(self.link.fetch(query, vec![])).map_err(|error| error.to_string())
    }

    fn format(&mut self) -> Result<usize, String> {
        match (self.fetch::<(i64,)>("SELECT version FROM tickwire_format")?.len(), MIGRATIONS.len())
        {
            (found, known) if found <= known => Ok(found),
            (found, known) => {
                Err(format!("it has format {found}, and this version of Tickwire knows {known}"))
            }
        }
    }

    fn copy_tables(
        &mut self,
        tables: Vec<(String,)>,
        to: &mut Sql,
        copied: &mut Copied,
    ) -> Result<(), Refusal> {
        for (table,) in tables.into_iter().filter(|(table,)| !LEFT_OUT.contains(&table.as_str())) {
            let quoted = format!("\"{}\"", table.replace('"', "\"\""));
            let rows = self.copy(&format!("* FROM {quoted}"), to, &quoted)?;
            copied.rows += rows;
            copied.accounts += if table == "accounts" { rows } else { 0 };
        }
        Ok(())
    }

    fn copy(&mut self, selection: &str, to: &mut Sql, table: &str) -> Result<u64, Refusal> {
        let insert = format!("INSERT INTO {table} VALUES {{rows}}");
        let mut stream = self.link.stream(format!("SELECT {selection}"));
        let (mut rows, mut bytes, mut count) = (Vec::new(), 0, 0);
        while let Some(row) = self.runtime.block_on(stream.next()).transpose().map_err(failure)? {
            bytes += row.iter().map(Param::bytes).sum::<usize>();
            rows.push(row);
            if rows.len() == ROWS_AT_ONCE || bytes > BYTES_AT_ONCE {
                (count, bytes) = (count + to.execute_all(&insert, std::mem::take(&mut rows))?, 0);
            }
        }
        Ok(count + to.execute_all(&insert, rows)?)
    }
}

/// What to tell an operator who has named the wrong folder.
pub fn no_database(folder: &Path) -> String {
    format!("{} has no database; give the server's --data or --database", folder.display())
}
