//! The end of a batch: its journal is written in a few statements, or thrown away.

use std::collections::{BTreeMap, BTreeSet};

use super::{Change, Fault, Receipts, Store, params};
use crate::builtin::wallet::Entry;
use crate::{AccountId, Refusal};

impl Store {
    /// The accounts that this batch has changed.
    pub fn changed(&self) -> BTreeSet<AccountId> {
        self.journal.iter().map(|(uid, _)| *uid).collect()
    }

    /// Writes the batch. A failure shows in the `fault` of [`Sql`], and needs a `roll_back`.
    pub fn commit(&mut self) -> Result<(), Refusal> {
        let changed = self.changed();
        // Rows are locked in the order of their accounts, so that two processes seldom deadlock.
        let versions = changed.iter().map(|&uid| params![uid, self.records[&uid].version]);
        let raised = self.sql.execute_all(
            "UPDATE accounts SET version = version + 1 FROM (VALUES {rows}) AS seen
             WHERE uid = seen.column1 AND version = seen.column2",
            versions.collect(),
        )?;
        if raised != changed.len() as u64 {
            self.sql.fault = Some(Fault::Conflict);
            return self.sql.check();
        }
        self.write_journal()?;
        let records = &self.records;
        self.receipts.write(&mut self.sql, |uid| !records[&uid].profile.is_deleted)?;
        self.sql.commit()?;
        changed.into_iter().for_each(|uid| self.record_mut(uid).version += 1);
        self.end();
        Ok(())
    }

    fn write_journal(&mut self) -> Result<(), Refusal> {
        let (mut ledger, mut balances, mut facts) = (Vec::new(), BTreeMap::new(), BTreeSet::new());
        for (uid, change) in &self.journal {
            match change {
                _ if self.records[uid].profile.is_deleted => {}
                Change::Holding(Entry { entry, at, item, change, balance, cause }) => {
                    ledger.push(params![*uid, *entry, *at, item, *change, *balance, cause]);
                    balances.insert((*uid, item), *balance);
                }
                Change::Fact(name, _) => _ = facts.insert((*uid, name)),
                _ => {}
            }
        }
        self.sql.execute_all("INSERT INTO ledger VALUES {rows}", ledger)?;
        self.sql.execute_all(
            "INSERT INTO holdings VALUES {rows} ON CONFLICT (uid, item) DO UPDATE SET amount = excluded.amount",
            balances.into_iter().map(|((uid, item), balance)| params![uid, item, balance]).collect(),
        )?;
        let mut rows = Vec::new();
        for (uid, name) in facts {
            match self.records[&uid].facts.get(name) {
                Some(value) => rows.push(params![uid, name, &**value]),
                None => {
                    _ = self.sql.execute(
                        "DELETE FROM facts WHERE uid = $1 AND name = $2",
                        params![uid, name],
                    )?
                }
            }
        }
        let upsert = "INSERT INTO facts VALUES {rows} ON CONFLICT (uid, name) DO UPDATE SET value = excluded.value";
        self.sql.execute_all(upsert, rows).map(drop)
    }

    pub fn roll_back(&mut self) {
        self.sql.roll_back();
        for uid in self.changed() {
            self.records.remove(&uid);
        }
        self.end();
    }

    fn end(&mut self) {
        self.journal.clear();
        self.read.clear();
        self.receipts = Receipts::default();
    }
}
