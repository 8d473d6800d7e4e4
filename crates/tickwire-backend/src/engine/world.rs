//! All that handlers act on, and the way to act on it whole or not at all.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::live::{Live, Notice, Outlet, SessionId};
use crate::allowance::Allowances;
use crate::chores::{Answers, Chore, pending};
use crate::clock::Now;
use crate::config::Config;
use crate::limits::MAX_PUSH_BYTES;
use crate::store::{self, Sql, Store};
use crate::tables::Catalogue;
use crate::{Refusal, Rng, failed, wire};

pub(crate) struct World {
    pub config: Arc<Config>,
    pub tables: Arc<Catalogue>,
    pub store: Store,
    pub live: Live,
    pub allowances: Allowances,
    pub now: Now,
    /// No timer is known to be due before this.
    pub next_timer: i64,
    /// For the job at hand.
    pub rng: Option<Rng>,
    pub answers: Answers,
    /// Whether it is a client's call, which alone can be run again later.
    pub can_wait: bool,
    /// What it needs done before it can be run again.
    pub chore: Option<Chore>,
    /// Whether it has dealt with a password, a token or a secret, and so must leave no receipt.
    pub has_seen_secrets: bool,
    pub notices: Vec<(Outlet, Notice)>,
}

#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub store: store::Mark,
    live: usize,
    notices: usize,
}

impl World {
    pub fn new(config: Arc<Config>, tables: Arc<Catalogue>, sql: Sql) -> Self {
        let (live, allowances, now, rng, answers, chore, notices) = Default::default();
        let store = Store::new(sql);
        Self {
            config,
            tables,
            store,
            live,
            allowances,
            now,
            next_timer: i64::MAX,
            rng,
            answers,
            can_wait: false,
            chore,
            has_seen_secrets: false,
            notices,
        }
    }

    pub(super) fn mark(&self) -> Mark {
        Mark { store: self.store.mark(), live: self.live.mark(), notices: self.notices.len() }
    }

    /// Whether anything has been done that would outlast the connection.
    pub(super) fn has_left_a_trace(&self, since: Mark) -> bool {
        self.store.has_changed_since(since.store) || self.notices.len() > since.notices
    }

    pub(super) fn has_acted(&self, since: Mark) -> bool {
        self.has_left_a_trace(since) || self.live.mark() > since.live
    }

    /// Undoes all that `act` did if it refuses or panics, or if it went on past a failure of the database.
    pub fn atomically<T>(
        &mut self,
        act: impl FnOnce(&mut Self) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        let (mark, refused) = (self.mark(), self.store.sql.refused);
        self.store.sql.enter();
        let mut result = catch_unwind(AssertUnwindSafe(|| act(self))).unwrap_or_else(|_| {
            Err(failed("a handler panicked, and what it did was undone".into()))
        });
        if self.store.sql.refused > refused {
            result = self.store.sql.check().and(result);
        }
        if self.chore.is_some() {
            result = Err(pending());
        }
        self.store.sql.leave(result.is_ok());
        if result.is_err() {
            self.store.undo(mark.store);
            self.live.undo(mark.live);
            self.notices.truncate(mark.notices);
        }
        result
    }

    pub fn push(
        &mut self,
        to: impl IntoIterator<Item = SessionId>,
        value: u32,
        args: &str,
    ) -> Result<(), Refusal> {
        if args.len() > MAX_PUSH_BYTES {
            return Err(failed(format!(
                "push {value} is over the limit of {} KiB",
                MAX_PUSH_BYTES >> 10
            )));
        }
        to.into_iter()
            .for_each(|session| self.notify(session, Notice::Push(wire::push(value, args))));
        Ok(())
    }

    pub fn notify(&mut self, session: SessionId, notice: Notice) {
        let outlet = self.live.session(session).and_then(|session| session.outlet.clone());
        self.notices.extend(outlet.map(|outlet| (outlet, notice)));
    }
}
