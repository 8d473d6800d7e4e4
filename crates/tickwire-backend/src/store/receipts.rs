//! The replies to calls that had a key, by which a repeat is answered without acting again.

use std::collections::HashMap;

use super::{Sql, params};
use crate::{AccountId, Refusal};

#[derive(Clone)]
pub(crate) struct Receipt {
    /// A hash of the handler and its arguments.
    pub fingerprint: String,
    pub reply: String,
}

/// What one batch has looked up, and what it has added.
#[derive(Default)]
pub(crate) struct Receipts {
    known: HashMap<String, Option<Receipt>>,
    added: Vec<(String, AccountId, i64)>,
}

impl Receipts {
    /// Looks many up in one query.
    pub fn fetch(&mut self, sql: &mut Sql, mut ids: Vec<String>) -> Result<(), Refusal> {
        ids.retain(|id| !self.known.contains_key(id));
        let query = "SELECT id, fingerprint, reply FROM receipts WHERE id IN ({rows})";
        let found = sql.fetch_all(query, ids.iter().map(Into::into).collect())?;
        self.known.extend(ids.into_iter().map(|id| (id, None)));
        let receipt = |(id, fingerprint, reply)| (id, Some(Receipt { fingerprint, reply }));
        self.known.extend(found.into_iter().map(receipt));
        Ok(())
    }

    pub fn get(&mut self, sql: &mut Sql, id: &str) -> Result<Option<Receipt>, Refusal> {
        self.fetch(sql, vec![id.into()])?;
        Ok(self.known[id].clone())
    }

    pub fn add(&mut self, id: String, uid: AccountId, receipt: Receipt, expires: i64) {
        self.known.insert(id.clone(), Some(receipt));
        self.added.push((id, uid, expires));
    }

    /// If another process has used one of the keys meanwhile, the primary key refuses it.
    pub(super) fn write(
        &self,
        sql: &mut Sql,
        exists: impl Fn(AccountId) -> bool,
    ) -> Result<(), Refusal> {
        let rows =
            self.added.iter().filter(|(_, uid, _)| exists(*uid)).filter_map(|(id, _, expires)| {
                let Receipt { fingerprint, reply } = self.known[id].as_ref()?;
                Some(params![id, fingerprint, reply, *expires])
            });
        sql.execute_all("INSERT INTO receipts VALUES {rows}", rows.collect()).map(drop)
    }
}
