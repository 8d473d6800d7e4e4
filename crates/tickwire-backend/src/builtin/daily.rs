//! One reward for each day on which a player is signed in.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{DAILY_REWARD, raw};
use crate::engine::{SessionId, World};
use crate::{Call, Refusal};

const LAST_DAY: &str = "$daily";

pub(crate) type Reward = dyn Fn(&mut Call, &Day) -> Result<String, Refusal> + Send + Sync;

/// A day on which a player is signed in, by the game's time zone.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Day {
    /// Such as `2030-01-31`.
    pub date: String,
    /// The days in a row up to this one, from 1.
    pub streak: u32,
    /// All such days, from 1.
    pub total: u32,
}

#[derive(Serialize)]
struct Rewarded<'a> {
    date: &'a str,
    streak: u32,
    total: u32,
    reward: Box<RawValue>,
}

impl World {
    pub fn today(&self) -> Date {
        self.config.settings.time_zone.to_datetime(self.now.timestamp()).date()
    }

    /// Sees to a session's reward, the first time that it is heard from or swept on a day.
    pub fn greet(&mut self, id: SessionId) {
        let config = self.config.clone();
        let (Some(reward), Some(uid)) = (&config.settings.daily, self.live.account(id)) else {
            return;
        };
        let today = self.today();
        if self.store.sql.fault.is_some()
            || self.live.session(id).is_some_and(|s| s.greeted == Some(today))
        {
            return;
        }
        self.live.change_session(id, |session| session.greeted = Some(today));
        let rewarded = self.atomically(|world| {
            grant(&mut Call::new(world, None, Some(uid), "daily".into()), today, reward)
        });
        rewarded
            .unwrap_or_else(|refusal| tracing::warn!(%uid, "the daily reward refused: {refusal}"));
    }
}

fn grant(call: &mut Call, today: Date, reward: &Reward) -> Result<(), Refusal> {
    let (date, yesterday) = (today.to_string(), today.yesterday().map(|day| day.to_string()).ok());
    let (streak, total) = match call.me()?.fact::<Day>(LAST_DAY)? {
        // A date can come round again, where clocks go back at midnight.
        Some(last) if last.date >= date => return Ok(()),
        Some(last) if Some(&last.date) == yesterday.as_ref() => (last.streak + 1, last.total + 1),
        last => (1, last.map_or(1, |last| last.total + 1)),
    };
    let day = Day { date, streak, total };
    let reward = raw(reward(call, &day)?)?;
    let mut me = call.me()?;
    me.set_fact(LAST_DAY, &day)?;
    me.tell(DAILY_REWARD, Rewarded { date: &day.date, streak, total, reward })
}
