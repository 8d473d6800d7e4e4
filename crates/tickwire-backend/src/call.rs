//! What a handler is handed.

use std::fmt::Display;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tickwire::engine::read_reply;

use crate::engine::{SessionId, World};
use crate::handler::Handler;
use crate::limits::{GAME_NUMBERS, MAX_CALL_DEPTH};
use crate::wire::write_args;
use crate::{AccountId, Player, Refusal, Rng, Rows, failed};

/// One call of a handler, which is one transaction over any number of players. If the handler refuses or
/// panics, all that it changed is undone, and nothing that it pushed is sent.
pub struct Call<'a> {
    pub(crate) world: &'a mut World,
    /// Unless it comes from the server itself.
    pub(crate) session: Option<SessionId>,
    pub(crate) account: Option<AccountId>,
    /// The outermost handler's name, for the ledger.
    pub(crate) cause: Arc<str>,
    depth: usize,
    is_direct: bool,
}

impl<'a> Call<'a> {
    pub(crate) fn new(
        world: &'a mut World,
        session: Option<SessionId>,
        account: Option<AccountId>,
        cause: Arc<str>,
    ) -> Self {
        Self { world, session, account, cause, depth: 0, is_direct: false }
    }

    /// The caller's account, unless they are anonymous.
    pub fn account(&self) -> Option<AccountId> {
        self.account
    }

    pub(crate) fn uid(&self) -> Result<AccountId, Refusal> {
        self.account.ok_or_else(|| {
            Refusal::new("not_signed_in", format!("{} needs an account", self.cause))
        })
    }

    /// Whether a client has called this very handler.
    pub(crate) fn is_from_client(&self) -> bool {
        self.session.is_some() && self.is_direct
    }

    /// The caller's wallet and state.
    pub fn me(&mut self) -> Result<Player<'_>, Refusal> {
        self.player(self.uid()?)
    }

    /// Anyone's, online or not.
    pub fn player(&mut self, account: AccountId) -> Result<Player<'_>, Refusal> {
        if self.world.store.find(account)?.is_none() {
            return Err(Refusal::new("no_such_account", format!("there is no account {account}")));
        }
        Ok(Player { world: self.world, uid: account, cause: self.cause.clone() })
    }

    /// The time, in milliseconds since 1970.
    pub fn now(&self) -> i64 {
        self.world.now.wall
    }

    /// A generator that is seeded afresh for each call, so that no draw gives away another call's.
    pub fn rng(&mut self) -> &mut Rng {
        self.world.rng.get_or_insert_with(|| Rng::new(crate::random()))
    }

    /// A table that was declared with [`Backend::table`](crate::Backend::table).
    pub fn table<R: 'static>(&self, name: &str) -> Result<Rows<R>, Refusal> {
        self.world.tables.rows(name)
    }

    /// Runs another handler, by number or name, within this transaction. If it refuses, its own changes
    /// are undone, and this one may go on.
    pub fn call<R: DeserializeOwned>(
        &mut self,
        service: impl Display,
        args: impl Serialize,
    ) -> Result<R, Refusal> {
        let config = self.world.config.clone();
        let handler = config.handlers.find(&service.to_string())?;
        let reply = self.run(handler, &write_args(&args)?, false)?;
        read_reply(&reply).map_err(|why| failed(format!("{}: {why}", handler.name)))
    }

    pub(crate) fn run(
        &mut self,
        handler: &Handler,
        args: &str,
        is_direct: bool,
    ) -> Result<String, Refusal> {
        if self.depth == MAX_CALL_DEPTH {
            return Err(failed(format!(
                "calls nest {MAX_CALL_DEPTH} deep at most, and {} is deeper",
                handler.name
            )));
        }
        let (session, account, cause, depth) =
            (self.session, self.account, self.cause.clone(), self.depth + 1);
        let reply;
        (reply, self.account) = self.world.atomically(|world| {
            let mut inner = Call { world, session, account, cause, depth, is_direct };
            Ok(((handler.run)(&mut inner, args)?, inner.account))
        })?;
        Ok(reply)
    }

    /// Sends a message, with a number from 100 to `i32::MAX`, to the connection that made this call. For a call from a timer,
    /// a room or HTTP, it goes to each of the player's devices.
    pub fn push(&mut self, value: u32, args: impl Serialize) -> Result<(), Refusal> {
        match self.session.filter(|&session| self.world.live.is_connected(session)) {
            Some(session) => self.world.push(session, of_the_game(value)?, args),
            None => self.me()?.push(value, args),
        }
    }
}

/// Clients act on the built-in pushes, so a game must not send those.
pub(crate) fn of_the_game(push: u32) -> Result<u32, Refusal> {
    check_number("a push", push).map(|()| push).map_err(failed)
}

pub(crate) fn check_number(of: &str, number: u32) -> Result<(), String> {
    let (first, last) = GAME_NUMBERS.into_inner();
    let reserved = || format!("{of} has the number {number}, and a game's are {first} to {last}");
    GAME_NUMBERS.contains(&number).then_some(()).ok_or_else(reserved)
}
