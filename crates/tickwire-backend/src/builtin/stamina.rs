//! Stamina, which is worked out from the time and so costs nothing while it refills.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::clock::millis;
use crate::{Player, Refusal, failed};

const STAMINA: &str = "$stamina";

#[derive(Clone, Copy)]
pub(crate) struct Stamina {
    full: u32,
    /// In milliseconds.
    refill: i64,
}

/// What there was at some time, from which the next point is counted.
#[derive(Serialize, Deserialize)]
struct Stored {
    left: u32,
    since: i64,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Stamina")]
pub(crate) struct Meter {
    left: u32,
    full: u32,
    /// When the next point comes, in milliseconds since 1970, unless it is full.
    next: Option<i64>,
}

impl Stamina {
    pub fn new(full: u32, refill: Duration) -> Self {
        Self { full, refill: millis(refill).max(1) }
    }
}

impl Player<'_> {
    /// What they have of the [game's stamina](crate::Backend::stamina).
    pub fn stamina(&self) -> Result<u32, Refusal> {
        Ok(self.refilled()?.1.left)
    }

    /// Takes some, and returns what is left. It refuses with `not_enough` if they have too little.
    pub fn spend_stamina(&mut self, amount: u32) -> Result<u32, Refusal> {
        let (_, Stored { left, since }) = self.refilled()?;
        let short = || {
            Refusal::new("not_enough", format!("that takes {amount} stamina, and there is {left}"))
        };
        let left = left.checked_sub(amount).ok_or_else(short)?;
        self.set_fact(STAMINA, &Stored { left, since }).map(|()| left)
    }

    /// Gives them some, even beyond full, and returns what they then have.
    pub fn add_stamina(&mut self, amount: u32) -> Result<u32, Refusal> {
        let (_, Stored { left, since }) = self.refilled()?;
        let left = left.saturating_add(amount);
        self.set_fact(STAMINA, &Stored { left, since }).map(|()| left)
    }

    pub(super) fn meter(&self) -> Result<Meter, Refusal> {
        let (Stamina { full, refill }, Stored { left, since }) = self.refilled()?;
        Ok(Meter { left, full, next: (left < full).then_some(since + refill) })
    }

    fn refilled(&self) -> Result<(Stamina, Stored), Refusal> {
        let stamina = self.world.config.settings.stamina;
        let stamina = stamina.ok_or_else(|| failed("the backend has no `stamina` set".into()))?;
        let (Stamina { full, refill }, now) = (stamina, self.world.now.wall);
        let Stored { left, since } =
            self.fact(STAMINA)?.unwrap_or(Stored { left: full, since: now });
        let gained = (now - since).max(0) / refill;
        let stored = match u32::try_from(i64::from(left) + gained) {
            Ok(left) if left < full => Stored { left, since: since + gained * refill },
            _ => Stored { left: left.max(full), since: now },
        };
        Ok((stamina, stored))
    }
}
