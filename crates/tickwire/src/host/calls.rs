//! A room's dealings with the backend.

use super::{Host, Link};
use crate::rules::ServiceCall;
use crate::sim::Entry;
use crate::{AccountId, Refusal};

/// A seat's claim on an account.
pub struct Tenancy {
    /// The account.
    pub account: AccountId,
    /// Kept until the rules have heard that the player left, and the calls that they then made have
    /// been passed on. So whatever the account does next comes after those.
    pub guard: Box<dyn Send>,
}

#[derive(Default)]
pub(super) struct Calls {
    made: Vec<ServiceCall>,
    /// Of the players whose leaving is in the next log, and of those whose leaving was in the last.
    pub leaving: Vec<Tenancy>,
    left: Vec<Tenancy>,
}

impl Calls {
    pub fn after_step(&mut self) {
        self.left.append(&mut self.leaving);
    }
}

impl<L: Link> Host<L> {
    pub(super) fn post_call(&mut self, call: ServiceCall) {
        if call.account.is_some() {
            return self.calls.made.push(call);
        }
        let refusal = if call.was_seated {
            Refusal::new("not_signed_in", "the player joined with no account")
        } else {
            self.replicator.warnings.of_late_call(&call.service);
            Refusal::new("gone", "the player had left the room")
        };
        self.reply(&call, Err(&refusal));
    }

    /// Gives up the calls that the rules have made, in order. Call it after every tick.
    pub fn pass_calls(&mut self, pass: impl FnMut(ServiceCall)) {
        self.calls.made.drain(..).for_each(pass);
        self.calls.left.clear();
    }

    /// Takes a call's JSON or refusal for the next tick.
    pub fn reply(&mut self, call: &ServiceCall, result: Result<&str, &Refusal>) {
        self.log.push(Entry::Reply(call.reply(result)));
    }
}
