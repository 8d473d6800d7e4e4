//! Currencies and items, which are one thing: named amounts with a ledger. And entitlements.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::page_size;
use crate::handler::Handler;
use crate::limits::{MAX_AMOUNT, MAX_HOLDINGS};
use crate::store::params;
use crate::{Access, Call, Player, Refusal, check_name};

/// For each entitlement that was ever granted, whether it is still owned.
const ENTITLEMENTS: &str = "$entitlements";

pub(crate) type Items = BTreeMap<String, i64>;

#[derive(Clone, Serialize, JsonSchema)]
#[schemars(rename = "LedgerEntry")]
pub(crate) struct Entry {
    /// It counts from 1 for each account.
    pub entry: i64,
    /// Milliseconds since 1970.
    pub at: i64,
    pub item: String,
    pub change: i64,
    /// After the change.
    pub balance: i64,
    /// The handler that was called.
    pub cause: String,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Wallet {
    pub items: Items,
    pub entitlements: Vec<String>,
    /// In a game that has it.
    stamina: Option<super::stamina::Meter>,
}

impl Player<'_> {
    /// How much they have of a currency or an item.
    pub fn amount(&self, item: &str) -> i64 {
        self.record().holdings.get(item).copied().unwrap_or(0)
    }

    /// All that they have, by name.
    pub fn items(&self) -> impl Iterator<Item = (&str, i64)> {
        self.record().holdings.iter().map(|(item, amount)| (item.as_str(), *amount))
    }

    /// Gives them some, and returns the new balance.
    pub fn add(&mut self, item: &str, amount: i64) -> Result<i64, Refusal> {
        let before = self.before_change(item, amount)?;
        if amount > MAX_AMOUNT - before
            || before == 0 && self.record().holdings.len() >= MAX_HOLDINGS
        {
            let message = format!(
                "a wallet holds {MAX_HOLDINGS} kinds of item, and {MAX_AMOUNT} of one, at most"
            );
            return Err(Refusal::new("too_large", message));
        }
        Ok(self.put(item, before + amount))
    }

    /// Takes some, and returns the new balance. It refuses with `not_enough` if they have too little.
    pub fn spend(&mut self, item: &str, amount: i64) -> Result<i64, Refusal> {
        let before = self.before_change(item, amount)?;
        if amount > before {
            return Err(Refusal::new(
                "not_enough",
                format!("that takes {amount} {item}, and there is {before}"),
            ));
        }
        Ok(self.put(item, before - amount))
    }

    /// A negative price from a client must not turn spending into earning.
    fn before_change(&self, item: &str, amount: i64) -> Result<i64, Refusal> {
        check_name("an item's name", item)?;
        if amount < 0 {
            return Err(Refusal::new(
                "bad_argument",
                format!("an amount of {item} cannot be negative"),
            ));
        }
        Ok(self.amount(item))
    }

    fn put(&mut self, item: &str, balance: i64) -> i64 {
        if balance != self.amount(item) {
            self.world.store.set_holding(
                self.uid,
                item,
                balance,
                self.cause.to_string(),
                self.world.now,
            );
        }
        balance
    }

    /// Whether they own an entitlement, such as a DLC.
    pub fn owns(&self, entitlement: &str) -> Result<bool, Refusal> {
        Ok(self.entitlements()?.get(entitlement) == Some(&true))
    }

    /// Has them own an entitlement. It returns true only the first time ever, so give what comes with it then.
    pub fn entitle(&mut self, entitlement: &str) -> Result<bool, Refusal> {
        check_name("an entitlement's name", entitlement)?;
        let mut all = self.entitlements()?;
        let before = all.insert(entitlement.into(), true);
        if before != Some(true) {
            self.set_fact(ENTITLEMENTS, &all)?;
        }
        Ok(before.is_none())
    }

    /// Takes an entitlement back, as for a refund.
    pub fn revoke(&mut self, entitlement: &str) -> Result<(), Refusal> {
        let mut all = self.entitlements()?;
        let Some(is_owned) = all.get_mut(entitlement) else { return Ok(()) };
        *is_owned = false;
        self.set_fact(ENTITLEMENTS, &all)
    }

    fn entitlements(&self) -> Result<BTreeMap<String, bool>, Refusal> {
        Ok(self.fact(ENTITLEMENTS)?.unwrap_or_default())
    }

    pub(crate) fn wallet(&self) -> Result<Wallet, Refusal> {
        let owned = self
            .entitlements()?
            .into_iter()
            .filter_map(|(name, is_owned)| is_owned.then_some(name));
        let stamina = self.world.config.settings.stamina.map(|_| self.meter()).transpose()?;
        Ok(Wallet { items: self.record().holdings.clone(), entitlements: owned.collect(), stamina })
    }

    /// Newest first.
    pub(crate) fn ledger(&mut self, before: i64, limit: i64) -> Result<Vec<Entry>, Refusal> {
        let stored = self.world.store.sql.fetch(
            "SELECT entry, at, item, change, balance, cause FROM ledger
             WHERE uid = $1 AND entry < $2 ORDER BY entry DESC LIMIT $3",
            params![self.uid, before, limit],
        )?;
        let read = |(entry, at, item, change, balance, cause)| Entry {
            entry,
            at,
            item,
            change,
            balance,
            cause,
        };
        let newest =
            self.world.store.new_entries(self.uid).filter(|entry| entry.entry < before).cloned();
        Ok(newest.chain(stored.into_iter().map(read)).take(limit as usize).collect())
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct LedgerQuery {
    /// The last `entry` of the page before.
    before: Option<i64>,
    limit: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
struct Ledger {
    entries: Vec<Entry>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Adjustment {
    items: Items,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Entitlement {
    name: String,
    #[serde(default)]
    items: Items,
}

pub(crate) fn handlers() -> [Handler; 5] {
    [
        Handler::new(20, "wallet.get", Access::PLAYER, |call, ()| call.me()?.wallet()),
        Handler::new(21, "wallet.ledger", Access::PLAYER, ledger).costing(5),
        Handler::new(22, "wallet.change", Access::INTERNAL, change),
        Handler::new(25, "entitlements.grant", Access::INTERNAL, grant),
        Handler::new(26, "entitlements.revoke", Access::INTERNAL, revoke),
    ]
}

fn ledger(call: &mut Call, LedgerQuery { before, limit }: LedgerQuery) -> Result<Ledger, Refusal> {
    Ok(Ledger { entries: call.me()?.ledger(before.unwrap_or(i64::MAX), page_size(limit)?.into())? })
}

fn change(call: &mut Call, Adjustment { items }: Adjustment) -> Result<Wallet, Refusal> {
    let mut me = call.me()?;
    for (item, amount) in items {
        if amount < 0 {
            me.spend(&item, amount.saturating_neg())?
        } else {
            me.add(&item, amount)?
        };
    }
    me.wallet()
}

fn grant(call: &mut Call, Entitlement { name, items }: Entitlement) -> Result<Wallet, Refusal> {
    let is_new = call.me()?.entitle(&name)?;
    change(call, Adjustment { items: if is_new { items } else { Items::new() } })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Revocation {
    name: String,
}

fn revoke(call: &mut Call, Revocation { name }: Revocation) -> Result<Wallet, Refusal> {
    let mut me = call.me()?;
    me.revoke(&name)?;
    me.wallet()
}
