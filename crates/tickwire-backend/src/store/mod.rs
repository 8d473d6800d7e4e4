//! Accounts' records in memory, over the database.
//!
//! A change to a record is made in memory and noted in a journal. The journal undoes a call that is
//! refused, and tells the commit what to write, which it does in a few statements for a whole batch. What
//! is too large or too rare to cache is written straight to [`Sql`], after a [`Store::touch`].

mod backup;
mod commit;
mod link;
mod receipts;
mod rooms;
mod sql;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

pub use backup::{Copied, back_up, no_database, restore};
pub(crate) use link::{Database, Param, params};
pub use link::{SQLITE_FILE, open_private};
pub(crate) use receipts::Receipt;
pub use rooms::{RoomChange, RoomStore, StoredRoom};
pub use sql::prepare_cluster;
pub(crate) use sql::{Fault, Sql};

use self::receipts::Receipts;
use crate::accounts::Profile;
use crate::builtin::wallet::Entry;
use crate::clock::Now;
use crate::limits::RECORD_LIFE;
use crate::{AccountId, Refusal, failed};

pub(crate) struct Store {
    pub sql: Sql,
    pub receipts: Receipts,
    /// Whether this batch has met another process's before.
    pub is_contended: bool,
    records: HashMap<AccountId, Record>,
    journal: Vec<(AccountId, Change)>,
    /// The accounts that this batch has read, in order, with repeats.
    read: Vec<AccountId>,
    batch: u64,
    now: Duration,
}

#[derive(Default)]
pub(crate) struct Record {
    pub profile: Profile,
    /// None is 0.
    pub holdings: BTreeMap<String, i64>,
    pub facts: BTreeMap<String, Arc<str>>,
    entries: i64,
    version: i64,
    /// The last batch in which its version was seen to be the database's, and when that was.
    checked: (u64, Duration),
}

/// Each holds what was there before.
enum Change {
    Touch,
    Profile(Box<Profile>),
    Holding(Entry),
    Fact(String, Option<Arc<str>>),
    /// It was made or emptied.
    Whole(Option<Box<Record>>),
}

/// A point to go back to.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    journal: usize,
    read: usize,
}

impl Store {
    pub fn new(sql: Sql) -> Self {
        let (receipts, records, journal, read, batch, now) = Default::default();
        Self { sql, receipts, is_contended: false, records, journal, read, batch, now }
    }

    /// Starts a batch. Another process may have changed any record since the last.
    pub fn begin(&mut self, now: Duration) {
        (self.batch, self.now) = (self.batch + 1, now);
    }

    /// Checks many cached records in one query.
    pub fn refresh(
        &mut self,
        accounts: impl IntoIterator<Item = AccountId>,
    ) -> Result<(), Refusal> {
        let is_due = |uid: &_| self.records.get(uid).is_some_and(|r| r.checked.0 != self.batch);
        let due: BTreeSet<_> = accounts.into_iter().filter(is_due).collect();
        let query = "SELECT uid, version FROM accounts WHERE uid IN ({rows})";
        let versions = self.sql.fetch_all(query, due.iter().map(|&uid| uid.into()).collect())?;
        let versions: HashMap<i64, i64> = versions.into_iter().collect();
        for uid in due {
            let record = self.records.get_mut(&uid).expect("it was cached");
            record.checked = (self.batch, self.now);
            if versions.get(&(uid.get() as i64)) != Some(&record.version) {
                self.records.remove(&uid);
            }
        }
        Ok(())
    }

    /// An account's record, unless it never was or has been deleted.
    pub fn find(&mut self, uid: AccountId) -> Result<Option<&Record>, Refusal> {
        self.sql.check()?;
        self.refresh([uid])?;
        if !self.records.contains_key(&uid) {
            let loaded = self.load(uid)?;
            self.records.extend(loaded.map(|record| (uid, record)));
        }
        let record = self.records.get(&uid).filter(|record| !record.profile.is_deleted);
        self.read.extend(record.map(|_| uid));
        Ok(record)
    }

    /// The profile alone of an account that exists and is not cached.
    pub fn uncached_profile(&mut self, uid: AccountId) -> Result<Option<Profile>, Refusal> {
        if self.records.contains_key(&uid) {
            return Ok(None);
        }
        let found = self.sql.one("SELECT profile FROM accounts WHERE uid = $1", params![uid])?;
        found.map(|(json,): (String,)| read_profile(uid, &json)).transpose()
    }

    /// One that `find` has given in this batch.
    pub fn record(&self, uid: AccountId) -> &Record {
        &self.records[&uid]
    }

    fn record_mut(&mut self, uid: AccountId) -> &mut Record {
        self.records.get_mut(&uid).expect("a record stays for the batch that found it")
    }

    fn load(&mut self, uid: AccountId) -> Result<Option<Record>, Refusal> {
        let rows: Vec<(String, String, i64, String)> = self.sql.fetch(
            "SELECT 'account', '', version, profile FROM accounts WHERE uid = $1
             UNION ALL SELECT 'holding', item, amount, '' FROM holdings WHERE uid = $1 AND amount > 0
             UNION ALL SELECT 'fact', name, 0, value FROM facts WHERE uid = $1
             UNION ALL SELECT 'entries', '', COALESCE(MAX(entry), 0), '' FROM ledger WHERE uid = $1",
            params![uid],
        )?;
        let mut record = Record { checked: (self.batch, self.now), ..Record::default() };
        let mut exists = false;
        for (kind, name, number, text) in rows {
            match &*kind {
                "holding" => _ = record.holdings.insert(name, number),
                "fact" => _ = record.facts.insert(name, text.into()),
                "entries" => record.entries = number,
                _ => {
                    record.profile = read_profile(uid, &text)?;
                    (record.version, exists) = (number, true);
                }
            }
        }
        Ok(exists.then_some(record))
    }

    pub fn create(&mut self, profile: Profile) -> Result<AccountId, Refusal> {
        let last = self.sql.count("SELECT COALESCE(MAX(uid), 0) FROM accounts", params![])?;
        // Processes that each took the next number would get in each other's way again and again.
        let gap = if self.is_contended { crate::random() % 1024 } else { 0 };
        let uid = account_id(last + 1 + gap as i64)?;
        self.sql.execute("INSERT INTO accounts VALUES ($1, 0, '', '{}')", params![uid])?;
        self.records.insert(uid, Record { checked: (self.batch, self.now), ..Record::default() });
        self.journal.push((uid, Change::Whole(None)));
        self.set_profile(uid, profile)?;
        Ok(uid)
    }

    /// Leaves nothing but the account's number.
    pub fn erase(&mut self, uid: AccountId) -> Result<(), Refusal> {
        for table in ["logins", "holdings", "ledger", "facts", "timers", "saves", "scores"] {
            self.sql.execute(&format!("DELETE FROM {table} WHERE uid = $1"), params![uid])?;
        }
        let range = params![format!("{uid}:"), format!("{uid};")];
        self.sql.execute("DELETE FROM receipts WHERE id > $1 AND id < $2", range)?;
        self.sql.execute("DELETE FROM trades WHERE sender = $1 OR receiver = $1", params![uid])?;
        let record = self.record_mut(uid);
        let empty =
            Record { version: record.version, checked: record.checked, ..Record::default() };
        let before = std::mem::replace(record, empty);
        self.journal.push((uid, Change::Whole(Some(before.into()))));
        self.set_profile(uid, Profile { is_deleted: true, ..Profile::default() })
    }

    /// Raises an account's version, so that no other process changes it at the same time.
    pub fn touch(&mut self, uid: AccountId) {
        self.journal.push((uid, Change::Touch));
    }

    pub fn set_profile(&mut self, uid: AccountId, profile: Profile) -> Result<(), Refusal> {
        let json = serde_json::to_string(&profile).expect("a profile is JSON");
        let update = "UPDATE accounts SET name = $1, profile = $2 WHERE uid = $3";
        self.sql.execute(update, params![profile.name.as_deref().unwrap_or(""), json, uid])?;
        let before = std::mem::replace(&mut self.record_mut(uid).profile, profile);
        self.journal.push((uid, Change::Profile(before.into())));
        Ok(())
    }

    /// Sets a balance, with its entry in the ledger.
    pub fn set_holding(
        &mut self,
        uid: AccountId,
        item: &str,
        balance: i64,
        cause: String,
        now: Now,
    ) {
        let record = self.record_mut(uid);
        let change = balance - record.put(item, balance);
        record.entries += 1;
        let entry = Entry {
            entry: record.entries,
            at: now.wall,
            item: item.into(),
            change,
            balance,
            cause,
        };
        self.journal.push((uid, Change::Holding(entry)));
    }

    pub fn set_fact(&mut self, uid: AccountId, name: &str, value: Option<Arc<str>>) {
        let before = self.record_mut(uid).put_fact(name, value);
        self.journal.push((uid, Change::Fact(name.into(), before)));
    }

    /// An account's entries of this batch, which are not in the database yet, newest first.
    pub fn new_entries(&self, uid: AccountId) -> impl Iterator<Item = &Entry> {
        self.journal.iter().rev().filter_map(move |(owner, change)| match change {
            Change::Holding(entry) if *owner == uid => Some(entry),
            _ => None,
        })
    }

    pub fn mark(&self) -> Mark {
        Mark { journal: self.journal.len(), read: self.read.len() }
    }

    pub fn has_changed_since(&self, mark: Mark) -> bool {
        self.journal.len() > mark.journal
    }

    /// The accounts whose secrets or ban may have changed.
    pub fn new_profiles(&self, since: Mark) -> impl Iterator<Item = AccountId> {
        let changes = self.journal[since.journal..].iter();
        changes.filter_map(|(uid, change)| matches!(change, Change::Profile(_)).then_some(*uid))
    }

    /// What was written may depend on anything that was read, so all of that must be unchanged at the commit.
    pub fn hold_what_was_read(&mut self, since: Mark) {
        if self.has_changed_since(since) {
            let read = self.read.drain(since.read..).filter(|uid| self.records.contains_key(uid));
            self.journal.extend(read.map(|uid| (uid, Change::Touch)));
        }
    }

    pub fn undo(&mut self, mark: Mark) {
        for (uid, change) in self.journal.split_off(mark.journal).into_iter().rev() {
            match change {
                Change::Touch => {}
                Change::Profile(before) => self.record_mut(uid).profile = *before,
                Change::Holding(Entry { item, change, balance, .. }) => {
                    let record = self.record_mut(uid);
                    record.put(&item, balance - change);
                    record.entries -= 1;
                }
                Change::Fact(name, before) => _ = self.record_mut(uid).put_fact(&name, before),
                Change::Whole(Some(before)) => *self.record_mut(uid) = *before,
                Change::Whole(None) => _ = self.records.remove(&uid),
            }
        }
    }

    /// Between batches.
    pub fn forget_unused(&mut self, now: Duration) {
        self.records.retain(|_, record| record.checked.1 + RECORD_LIFE > now);
    }
}

impl Record {
    /// Returns the balance before.
    fn put(&mut self, item: &str, balance: i64) -> i64 {
        match balance {
            0 => self.holdings.remove(item),
            _ => self.holdings.insert(item.into(), balance),
        }
        .unwrap_or(0)
    }

    fn put_fact(&mut self, name: &str, value: Option<Arc<str>>) -> Option<Arc<str>> {
        match value {
            Some(value) => self.facts.insert(name.into(), value),
            None => self.facts.remove(name),
        }
    }
}

fn read_profile(uid: AccountId, json: &str) -> Result<Profile, Refusal> {
    serde_json::from_str(json).map_err(|error| failed(format!("account {uid} is damaged: {error}")))
}

/// From a column.
pub(crate) fn account_id(number: i64) -> Result<AccountId, Refusal> {
    AccountId::new(number as u64).ok_or_else(|| failed(format!("{number} is no account's id")))
}
