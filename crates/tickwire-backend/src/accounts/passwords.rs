//! Passwords. Argon2 takes tens of milliseconds, so each hash is a chore.

use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use unicode_normalization::UnicodeNormalization;

use crate::allowance::Counter;
use crate::chores::Craft;
use crate::limits::{
    GUESSES_AT_A_NAME, GUESSES_AT_A_NAME_FROM_AN_ADDRESS, PASSWORD_CHARS, PASSWORDS_FROM_AN_ADDRESS,
};
use crate::{Call, Refusal};

#[derive(Clone, PartialEq)]
pub(crate) struct Task {
    password: String,
    /// The hash to check it against, or `None` to make one.
    against: Option<String>,
}

/// A task with its hash, or `None` if the password does not match.
pub(crate) type Hashed = (Task, Result<Option<String>, Refusal>);

impl Task {
    /// Keyboards differ in how they compose accents, and in the width of their letters.
    fn new(password: &str, against: Option<String>) -> Self {
        Self { password: password.nfkc().collect(), against }
    }

    fn run(&self) -> Option<String> {
        let (argon2, password) = (Argon2::default(), self.password.as_bytes());
        match &self.against {
            None => Some(
                argon2.hash_password(password).expect("the default costs are valid").to_string(),
            ),
            Some(hash) => argon2
                .verify_password(password, &PasswordHash::new(hash).ok()?)
                .ok()
                .map(|()| hash.clone()),
        }
    }
}

impl Call<'_> {
    pub(super) fn hash_password(&mut self, password: &str) -> Result<String, Refusal> {
        if !PASSWORD_CHARS.contains(&password.chars().count()) {
            let (least, most) = PASSWORD_CHARS.into_inner();
            return Err(Refusal::new(
                "bad_password",
                format!("a password has {least} to {most} characters"),
            ));
        }
        Ok(self.answer(Task::new(password, None))?.expect("making a hash gives one"))
    }

    /// Checks a guess at the password of `login`, which has `hash` if there is such an account.
    pub(super) fn check_password(
        &mut self,
        login: &str,
        password: &str,
        hash: Option<String>,
    ) -> Result<(), Refusal> {
        let wrong = || Refusal::new("bad_credentials", "the name or the password is wrong");
        let network = self.world.network(self.client()?);
        let counters = [
            (Counter::Guesses(login.into(), Some(network)), GUESSES_AT_A_NAME_FROM_AN_ADDRESS),
            (Counter::Guesses(login.into(), None), GUESSES_AT_A_NAME),
        ];
        // A guess is paid for before it is checked, or many at once would all be checked.
        if self.world.answers.hashes.is_empty() {
            for (counter, rate) in counters.clone() {
                self.world.allowances.take(counter, rate, 1, self.world.now.steady)?;
            }
        }
        let hash =
            hash.filter(|_| password.chars().count() <= *PASSWORD_CHARS.end()).ok_or_else(wrong)?;
        self.answer(Task::new(password, Some(hash)))?.ok_or_else(wrong)?;
        // The check is a call's first task, and a call with a second comes through here again.
        if self.world.answers.hashes.len() == 1 {
            counters
                .iter()
                .for_each(|(counter, rate)| self.world.allowances.give_back(counter, *rate));
        }
        Ok(())
    }

    fn answer(&mut self, task: Task) -> Result<Option<String>, Refusal> {
        let counter = Counter::Passwords(self.world.network(self.client()?));
        self.world.has_seen_secrets = true;
        if let Some((_, answer)) = self.world.answers.hashes.iter().find(|(done, _)| *done == task)
        {
            return answer.clone();
        }
        self.world.allowances.take(counter, PASSWORDS_FROM_AN_ADDRESS, 1, self.world.now.steady)?;
        Err(self.world.defer(Craft::Hashing, move |turn, answers| {
            let hash = turn.map(|()| task.run());
            answers.hashes.push((task, hash));
        }))
    }
}
