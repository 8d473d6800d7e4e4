//! The cluster's tables of nodes and rooms, which the backend's `store/migrations` describe.
//!
//! Each call is one message to the database, so a node that is paused holds no lock. Whatever gives a node a room also locks that
//! node's row, and so comes wholly before or after its retirement.

use std::time::Duration;

use sqlx::postgres::PgConnectOptions;
use sqlx::{AssertSqlSafe, ConnectOptions, query};
use tickwire_backend::transport::{NodeId, RoomChange, StoredRoom};

use super::Cluster;
use super::pool::Pool;
use crate::keeper::{Changes, Rows};
use crate::limits::{ADOPTED_AT_ONCE, REGISTER_CONNECTIONS, REGISTER_TIMEOUT, SAVED_BYTES_AT_ONCE};
use crate::secrets;

const WAITS: &str = "node = 0 AND set_aside = ''";
/// Of a query whose first two parameters are [`Rules`].
const SUITS: &str =
    "EXISTS (SELECT 1 FROM UNNEST($1::TEXT[], $2::BIGINT[]) AS rules (game, version)
                     WHERE rules.game = rooms.game AND rules.version >= rooms.version)";

pub(super) struct Register {
    pool: Pool,
    /// So that no crowd at the door can keep the lease from being renewed.
    for_lease: Pool,
    url: String,
    process: String,
    lease: Duration,
}

pub(super) struct NodeRow {
    pub id: NodeId,
    pub url: String,
    pub beat: i64,
    pub lease: Duration,
}

/// How to find a room.
pub(super) enum Key {
    Id(u64),
    /// With its game.
    Code(String, String),
    Name(String),
}

pub(super) struct Whereabouts {
    /// With its URL, unless the room waits for one.
    pub node: Option<(NodeId, String)>,
    pub is_set_aside: bool,
}

pub(super) struct NewRoom<'a> {
    pub id: u64,
    pub game: &'a str,
    pub version: u32,
    pub code: &'a str,
    pub name: &'a str,
}

/// The games that a node runs, and the version of each.
pub(super) type Rules = (Vec<String>, Vec<i64>);

impl Register {
    pub fn new(options: PgConnectOptions, cluster: &Cluster, process: &str) -> Self {
        let options = options.application_name(process).disable_statement_logging();
        let (url, process, lease) = (cluster.public_url.clone(), process.into(), cluster.lease);
        let for_lease = Pool::new(options.clone(), 1, REGISTER_TIMEOUT.min(lease / 2));
        Self {
            pool: Pool::new(options, REGISTER_CONNECTIONS, REGISTER_TIMEOUT),
            for_lease,
            url,
            process,
            lease,
        }
    }

    /// Random text, that the first node to ask makes for all.
    pub async fn setting(&self, name: &str) -> Result<String, String> {
        let upsert = "INSERT INTO settings VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET name = $1 RETURNING value";
        let mut rows: Vec<(String,)> =
            self.pool.fetch(query(upsert).bind(name).bind(secrets::token())).await?;
        Ok(rows.remove(0).0)
    }

    /// An earlier attempt may have left a row, though its answer was lost.
    pub async fn enrol(&self) -> Result<NodeId, String> {
        let id = (secrets::random() >> 16) as NodeId + 1;
        let insert = query(
            "WITH earlier AS (DELETE FROM nodes WHERE process = $3) INSERT INTO nodes VALUES ($1, $2, $3, 0, $4)",
        );
        let insert =
            insert.bind(id).bind(&self.url).bind(&self.process).bind(self.lease.as_millis() as i64);
        self.for_lease.run(insert).await.map(|_| id)
    }

    /// Renews a lease if it still holds. Gives every node, and whether a room waits that these rules could take.
    pub async fn beat(
        &self,
        node: NodeId,
        (games, versions): Rules,
    ) -> Result<(Vec<NodeRow>, bool), String> {
        let beat = query(AssertSqlSafe(format!(
            "WITH renewed AS (UPDATE nodes SET beat = beat + 1 WHERE id = $3)
             SELECT id, url, beat, lease, EXISTS (SELECT 1 FROM rooms WHERE {WAITS} AND {SUITS}) FROM nodes"
        )));
        let rows: Vec<(_, _, _, i64, bool)> =
            self.for_lease.fetch(beat.bind(games).bind(versions).bind(node)).await?;
        let has_orphans = rows.iter().any(|row| row.4);
        let row = |(id, url, beat, lease, _)| NodeRow {
            id,
            url,
            beat,
            lease: Duration::from_millis(lease as u64),
        };
        Ok((rows.into_iter().map(row).collect(), has_orphans))
    }

    /// Ends a node's lease, unless it has been renewed since this beat. Its saved rooms then wait for another, and the rest end.
    pub async fn retire(&self, node: NodeId, beat: Option<i64>) -> Result<(), String> {
        if let Some(beat) = beat {
            // It may be paused within a transaction. If this role may not end that, the database does so in its own time.
            let end = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity
                       WHERE application_name = (SELECT process FROM nodes WHERE id = $1 AND beat = $2)";
            let _ = self.pool.run(query(end).bind(node).bind(beat)).await;
        }
        let is_due = beat.map_or(String::new(), |beat| format!("AND beat = {beat}"));
        let its = format!("node = {node} AND NOT EXISTS (SELECT 1 FROM nodes WHERE id = {node})");
        let script = format!(
            "SET LOCAL lock_timeout = 2000; DELETE FROM nodes WHERE id = {node} {is_due};
             DELETE FROM rooms WHERE saved = 0 AND {its}; UPDATE rooms SET node = 0 WHERE {its}; DELETE FROM presence WHERE {its}"
        );
        self.pool.run(sqlx::raw_sql(AssertSqlSafe(script))).await.map(drop)
    }

    pub async fn find(&self, key: &Key) -> Result<Option<Whereabouts>, String> {
        let select = |filter| {
            let from = "FROM rooms LEFT JOIN nodes ON nodes.id = node";
            query(AssertSqlSafe(format!("SELECT node, url, set_aside <> '' {from} WHERE {filter}")))
        };
        let select = match key {
            Key::Id(id) => select("rooms.id = $1").bind(*id as i64),
            Key::Code(code, game) => {
                select("code = $1 AND game = $2 AND set_aside = ''").bind(code).bind(game)
            }
            Key::Name(name) => select("name = $1 AND name <> '' AND set_aside = ''").bind(name),
        };
        let found: Option<(NodeId, Option<String>, bool)> = self.pool.fetch(select).await?.pop();
        Ok(found.map(|(id, url, is_set_aside)| Whereabouts {
            node: url.map(|url| (id, url)),
            is_set_aside,
        }))
    }

    /// Returns whether the room is now the node's. It is not if its name or code is taken.
    pub async fn open(&self, node: NodeId, room: NewRoom<'_>) -> Result<bool, String> {
        let insert = query(
            "INSERT INTO rooms SELECT $2, id, $3, $4, $5, $6, 0, 1, 0, '', ''
             FROM (SELECT id FROM nodes WHERE id = $1 FOR KEY SHARE) AS own ON CONFLICT DO NOTHING RETURNING id",
        );
        let insert =
            insert.bind(node).bind(room.id as i64).bind(room.game).bind(i64::from(room.version));
        self.pool.run(insert.bind(room.code).bind(room.name)).await
    }

    /// Adds a room that waits for a node. Returns whether its id, name and code were free.
    pub async fn import(
        &self,
        room: NewRoom<'_>,
        row: &StoredRoom,
        bytes: &[u8],
    ) -> Result<bool, String> {
        let insert = query(
            "INSERT INTO rooms VALUES ($1, 0, $2, $3, $4, $5, $6, $7, $8, '', $9) ON CONFLICT DO NOTHING RETURNING id",
        );
        let insert = insert.bind(room.id as i64).bind(room.game).bind(i64::from(room.version));
        let insert =
            insert.bind(room.code).bind(room.name).bind(row.saved).bind(i64::from(row.epoch));
        self.pool.run(insert.bind(i64::from(row.is_last)).bind(bytes)).await
    }

    pub async fn change_code(&self, id: u64, code: &str) -> Result<(), String> {
        let update = query("UPDATE rooms SET code = $2 WHERE id = $1").bind(id as i64).bind(code);
        self.pool.run(update).await.map(drop)
    }

    /// Each change is only to a row that is still the node's. A room's last save also gives it up.
    pub async fn write(
        &self,
        node: NodeId,
        changes: &Changes,
        version_of: impl Fn(&str) -> u32,
    ) -> Result<(), String> {
        let (mut saves, mut aside) = (<[Vec<i64>; 5]>::default(), (Vec::new(), Vec::new()));
        let (mut contents, mut outdated, mut ended) = (Vec::new(), Vec::new(), Vec::new());
        for (&id, change) in changes {
            match change {
                RoomChange::Put(row, bytes) => {
                    let cells = [
                        id as i64,
                        row.epoch.into(),
                        row.saved,
                        row.is_last.into(),
                        version_of(&row.game).into(),
                    ];
                    saves.iter_mut().zip(cells).for_each(|(column, cell)| column.push(cell));
                    contents.push(&bytes[..]);
                }
                RoomChange::SetAside(why) => aside.extend([(id as i64, why.replace('\0', ""))]),
                RoomChange::Outdated => outdated.push(id as i64),
                RoomChange::Delete => ended.push(id as i64),
            }
        }
        let write = query(
            "WITH ended AS (DELETE FROM rooms WHERE node = $1 AND id = ANY($2)),
             outdated AS (UPDATE rooms SET saved = 0, bytes = '' WHERE node = $1 AND id = ANY($3)),
             aside AS (UPDATE rooms SET node = 0, set_aside = why FROM UNNEST($4::BIGINT[], $5::TEXT[]) AS given (id, why)
                       WHERE node = $1 AND rooms.id = given.id)
             UPDATE rooms SET node = node * (1 - given.is_last), saved = given.saved, is_last = given.is_last,
                 version = given.version, bytes = given.bytes
             FROM UNNEST($6::BIGINT[], $7::BIGINT[], $8::BIGINT[], $9::BIGINT[], $10::BIGINT[], $11::BYTEA[])
                 AS given (id, epoch, saved, is_last, version, bytes)
             WHERE node = $1 AND rooms.id = given.id AND rooms.epoch = given.epoch",
        );
        let write = write.bind(node).bind(ended).bind(outdated).bind(aside.0).bind(aside.1);
        let write = saves.into_iter().fold(write, |write, column| write.bind(column));
        self.pool.run(write.bind(contents)).await.map(drop)
    }

    /// Takes waiting rooms that suit these rules, whose versions come `after` those given for their games, and whose ids leave this
    /// remainder. It puts each in its next epoch.
    pub async fn adopt(
        &self,
        node: NodeId,
        (games, versions): Rules,
        after: Vec<i64>,
        (remainder, divisor): (usize, usize),
    ) -> Result<Rows, String> {
        let take = query(AssertSqlSafe(format!(
            "UPDATE rooms SET node = own.id, epoch = epoch + 1, is_last = 0
             FROM (SELECT id FROM nodes WHERE id = $3 FOR KEY SHARE) AS own,
                  (SELECT id, is_last, SUM(size) OVER (ORDER BY id) - size AS before
                   FROM (SELECT id, is_last, octet_length(bytes) AS size FROM rooms WHERE {WAITS} AND {SUITS} AND id % $5 = $4
                         AND version > ($6::BIGINT[])[array_position($1, game)]
                         LIMIT {ADOPTED_AT_ONCE} FOR UPDATE OF rooms SKIP LOCKED) AS locked) AS was
             WHERE rooms.id = was.id AND node = 0 AND before < {SAVED_BYTES_AT_ONCE}
             RETURNING rooms.id, game, code, saved, epoch, was.is_last, bytes"
        )));
        let take = take
            .bind(games)
            .bind(versions)
            .bind(node)
            .bind(remainder as i64)
            .bind(divisor as i64)
            .bind(after);
        let rows: Vec<(i64, _, _, _, i64, i64, _)> = self.pool.fetch(take).await?;
        let room = |(id, game, code, saved, epoch, is_last, bytes)| {
            let (id, epoch, is_last, set_aside) =
                (id as u64, epoch as u32, is_last == 1, String::new());
            (StoredRoom { port: 0, id, game, code, saved, epoch, is_last, set_aside }, bytes)
        };
        Ok(rows.into_iter().map(room).collect())
    }

    /// The waiting rooms that these rules could not take.
    pub async fn unsuitable(&self, (games, versions): Rules) -> Result<Vec<i64>, String> {
        let select =
            query(AssertSqlSafe(format!("SELECT id FROM rooms WHERE {WAITS} AND NOT {SUITS}")));
        Ok(self
            .pool
            .fetch(select.bind(games).bind(versions))
            .await?
            .into_iter()
            .map(|(id,)| id)
            .collect())
    }

    /// Sets aside those of them that still wait. Gives each one's id, and the reason.
    pub async fn abandon(&self, rooms: &[i64]) -> Result<Vec<(i64, String)>, String> {
        let update = query(AssertSqlSafe(format!(
            "UPDATE rooms SET set_aside = 'no node has version ' || version || ' of `' || game || '`, or a later one'
             WHERE id = ANY($1) AND {WAITS} RETURNING id, set_aside"
        )));
        self.pool.fetch(update.bind(rooms)).await
    }

    pub async fn rooms_of(&self, node: NodeId) -> Result<Vec<i64>, String> {
        let select = query("SELECT id FROM rooms WHERE node = $1").bind(node);
        Ok(self.pool.fetch(select).await?.into_iter().map(|(id,)| id).collect())
    }

    /// Those with a save then wait for a node, and the rest end.
    pub async fn give_up(&self, node: NodeId, rooms: &[i64]) -> Result<(), String> {
        let give = query(
            "WITH ended AS (DELETE FROM rooms WHERE node = $1 AND id = ANY($2) AND saved = 0)
             UPDATE rooms SET node = 0 WHERE node = $1 AND id = ANY($2) AND saved > 0",
        );
        self.pool.run(give.bind(node).bind(rooms)).await.map(drop)
    }
}
