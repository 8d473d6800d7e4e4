//! A shop whose goods and prices are a table.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::wallet::Wallet;
use crate::handler::Handler;
use crate::{Access, Call, Refusal, check_name};

/// How often each offer with a limit has been bought.
const BOUGHT: &str = "$bought";

/// A key of some table.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a whole number or a string")]
enum Key {
    Number(i64),
    Text(String),
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

#[derive(Deserialize)]
pub(crate) struct Offer {
    id: Key,
    price: u64,
    currency: Key,
    item: Option<Key>,
    amount: Option<u32>,
    entitlement: Option<Key>,
    limit: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Purchase {
    /// The offer's key in the shop's table.
    id: Key,
    /// 1, without.
    count: Option<std::num::NonZeroU32>,
    /// The price of one, as the player saw it. If it has changed since, nothing is bought.
    price: Option<u64>,
}

pub(crate) fn check(offers: &[Offer]) -> Result<(), String> {
    offers.iter().try_for_each(|Offer { id, currency, item, entitlement, .. }| {
        if item.is_none() && entitlement.is_none() {
            return Err(format!("the offer {id} has neither an item nor an entitlement"));
        }
        let mut names = [Some(currency), item.as_ref(), entitlement.as_ref()].into_iter().flatten();
        names
            .try_for_each(|name| check_name("a name", &name.to_string()))
            .map_err(|why| format!("in the offer {id}, {why}"))
    })
}

pub(crate) fn handler(table: &str) -> Handler {
    let table = table.to_string();
    Handler::new(30, "shop.buy", Access::PLAYER, move |call, purchase| buy(call, &table, purchase))
}

fn buy(
    call: &mut Call,
    table: &str,
    Purchase { id, count, price }: Purchase,
) -> Result<Wallet, Refusal> {
    let (offers, count) = (call.table::<Offer>(table)?, count.map_or(1, u32::from));
    let missing = || {
        Refusal::new(
            "not_found",
            format!("the shop has no offer {}", crate::wire::shown(&id.to_string())),
        )
    };
    let offer = offers.find(json!(id)).ok_or_else(missing)?;
    if price.is_some_and(|price| price != offer.price) {
        return Err(Refusal::new(
            "price_changed",
            format!("the price is now {} {}", offer.price, offer.currency),
        ));
    }
    let mut me = call.me()?;
    me.cause = format!("{} {id}", me.cause).into();
    if let Some(limit) = offer.limit {
        let mut bought: BTreeMap<String, u32> = me.fact(BOUGHT)?.unwrap_or_default();
        let so_far = bought.entry(id.to_string()).or_default();
        let sold_out =
            || Refusal::new("limit_reached", format!("a player can buy {limit} of {id} at most"));
        *so_far = so_far.checked_add(count).filter(|&total| total <= limit).ok_or_else(sold_out)?;
        me.set_fact(BOUGHT, &bought)?;
    }
    if let Some(entitlement) = offer.entitlement.as_ref().map(Key::to_string) {
        if count > 1 || me.owns(&entitlement)? {
            return Err(Refusal::new(
                "already_owned",
                format!("{entitlement} can be owned only once"),
            ));
        }
        me.entitle(&entitlement)?;
    }
    let times = |each: u64| i64::try_from(each.saturating_mul(count.into())).unwrap_or(i64::MAX);
    me.spend(&offer.currency.to_string(), times(offer.price))?;
    if let Some(item) = &offer.item {
        me.add(&item.to_string(), times(offer.amount.unwrap_or(1).into()))?;
    }
    me.wallet()
}
