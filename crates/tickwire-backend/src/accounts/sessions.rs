//! Signing a session in, and out again when its secret no longer holds.

use super::profile::{account_of, bad_secret, hash_of};
use crate::allowance::{Counter, Network};
use crate::clock::millis;
use crate::engine::{Notice, SessionId, World};
use crate::limits::BAD_SECRETS_FROM_AN_ADDRESS;
use crate::{AccountId, Call, Refusal};

impl World {
    pub fn sign_in(&mut self, session: SessionId, secret: &str) -> Result<AccountId, Refusal> {
        let hash = hash_of(secret.trim());
        let uid = account_of(secret.trim()).ok_or_else(bad_secret);
        match uid.and_then(|uid| self.use_secret(uid, &hash).map(|()| uid)) {
            Ok(uid) => {
                if self.live.account(session) != Some(uid) {
                    self.sign_out(session);
                }
                self.live.change_session(session, |session| {
                    session.signed_in = Some((uid, hash.into()))
                });
                Ok(uid)
            }
            // A right secret always passes. Else anyone could lock out all who share their address.
            Err(refusal) if refusal == bad_secret() => {
                let counter = Counter::BadSecrets(self.network(session));
                self.allowances
                    .take(counter, BAD_SECRETS_FROM_AN_ADDRESS, 1, self.now.steady)
                    .and(Err(refusal))
            }
            Err(refusal) => Err(refusal),
        }
    }

    pub(crate) fn network(&self, session: SessionId) -> Network {
        self.live.session(session).expect("a session outlasts its calls").network
    }

    pub(super) fn sign_out(&mut self, session: SessionId) {
        self.interrupt_session(session);
        self.live
            .change_session(session, |session| (session.signed_in, session.greeted) = (None, None));
    }

    /// Signs a session out, and tells it why, if its secret no longer holds.
    pub fn check_session(&mut self, id: SessionId) -> Result<(), Refusal> {
        let Some((uid, hash)) = self.live.session(id).and_then(|session| session.signed_in.clone())
        else {
            return Ok(());
        };
        let checked = self.use_secret(uid, &hash);
        if let (Err(refusal), None) = (&checked, &self.store.sql.fault) {
            self.sign_out(id);
            self.notify(id, Notice::SignedOut(refusal.clone()));
        }
        checked
    }

    fn use_secret(&mut self, uid: AccountId, hash: &str) -> Result<(), Refusal> {
        let (life, now) = (self.config.settings.secret_life, self.now);
        // A wrong secret must not be enough to have a whole record loaded.
        self.store
            .uncached_profile(uid)?
            .map(|profile| profile.admit(hash, life, now))
            .transpose()?;
        let profile = &self.store.find(uid)?.ok_or_else(bad_secret)?.profile;
        let index = profile.admit(hash, life, now)?;
        // Noting every use would make a write of every read.
        if profile.secrets[index].used + millis(life) / 30 < now.wall {
            let mut profile = profile.clone();
            profile.secrets[index].used = now.wall;
            self.store.set_profile(uid, profile)?;
        }
        Ok(())
    }
}

impl Call<'_> {
    /// Signs the caller's connection in with a secret, for a game with a sign-in handler of its own.
    pub fn sign_in(&mut self, secret: &str) -> Result<AccountId, Refusal> {
        self.world.has_seen_secrets = true;
        let uid = self.world.sign_in(self.client()?, secret)?;
        Ok(*self.account.insert(uid))
    }

    pub(crate) fn client(&self) -> Result<SessionId, Refusal> {
        self.session.ok_or_else(|| {
            Refusal::new("needs_connection", format!("{} needs a client", self.cause))
        })
    }

    /// The hash of the secret that the caller is signed in with.
    pub(super) fn own_secret(&self) -> Option<String> {
        self.world.live.session(self.session?)?.signed_in.as_ref().map(|(_, hash)| hash.to_string())
    }
}
