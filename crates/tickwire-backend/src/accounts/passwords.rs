//! Argon2 takes tens of milliseconds, and handlers must not wait. So a handler that needs it is undone, and
//! run again once other threads have the answer.

use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Instant;

use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use unicode_normalization::UnicodeNormalization;

use crate::allowance::Counter;
use crate::limits::{
    GUESSES_AT_A_NAME, GUESSES_AT_A_NAME_FROM_AN_ADDRESS, HASHING_WAIT, PASSWORD_CHARS,
    PASSWORDS_FROM_AN_ADDRESS,
};
use crate::{Call, Refusal};

#[derive(Clone, PartialEq)]
pub(crate) struct Task {
    password: String,
    /// The hash to check it against, or `None` to make one.
    against: Option<String>,
}

/// A task with its hash, or `None` if the password does not match.
type Done = (Task, Result<Option<String>, Refusal>);

/// One call's dealings with passwords.
#[derive(Clone, Default)]
pub(crate) struct Hashing {
    pub done: Vec<Done>,
    pub needed: Option<Task>,
}

impl Hashing {
    /// Refuses if the call must be run again.
    pub fn check(&self) -> Result<(), Refusal> {
        self.needed
            .as_ref()
            .map_or(Ok(()), |_| Err(Refusal::new("pending", "a password is being hashed")))
    }
}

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
        if self.world.hashing.done.is_empty() {
            for (counter, rate) in counters.clone() {
                self.world.allowances.take(counter, rate, 1, self.world.now.steady)?;
            }
        }
        let hash =
            hash.filter(|_| password.chars().count() <= *PASSWORD_CHARS.end()).ok_or_else(wrong)?;
        self.answer(Task::new(password, Some(hash)))?.ok_or_else(wrong)?;
        // The check is a call's first task, and a call with a second comes through here again.
        if self.world.hashing.done.len() == 1 {
            counters
                .iter()
                .for_each(|(counter, rate)| self.world.allowances.give_back(counter, *rate));
        }
        Ok(())
    }

    fn answer(&mut self, task: Task) -> Result<Option<String>, Refusal> {
        let counter = Counter::Passwords(self.world.network(self.client()?));
        self.world.has_seen_secrets = true;
        let hashing = &mut self.world.hashing;
        if let Some((_, answer)) = hashing.done.iter().find(|(done, _)| *done == task) {
            return answer.clone();
        }
        self.world.allowances.take(counter, PASSWORDS_FROM_AN_ADDRESS, 1, self.world.now.steady)?;
        hashing.needed = Some(task);
        hashing.check().map(|()| None)
    }
}

type Work = Box<dyn FnOnce() + Send>;

/// Threads for half the cores, which start with the first password and end with this.
#[derive(Default)]
pub(crate) struct Hashers(Option<Sender<Work>>);

impl Hashers {
    pub fn start(&mut self, task: Task, finish: impl FnOnce(Done) + Send + 'static) {
        let asked = Instant::now();
        let work = move || {
            let busy = || {
                Refusal::new(
                    "rate_limited",
                    "too many players are signing in; try again in a moment",
                )
            };
            let answer = if asked.elapsed() < HASHING_WAIT { Ok(task.run()) } else { Err(busy()) };
            finish((task, answer));
        };
        self.0
            .get_or_insert_with(spawn)
            .send(Box::new(work))
            .expect("the threads outlive their sender");
    }
}

fn spawn() -> Sender<Work> {
    let (sender, queue) = mpsc::channel::<Work>();
    let queue = Arc::new(Mutex::new(queue));
    for _ in 0..thread::available_parallelism().map_or(1, |cores| cores.get().div_ceil(2)) {
        let queue = queue.clone();
        thread::spawn(move || {
            std::iter::from_fn(|| queue.lock().ok()?.recv().ok()).for_each(|work| work())
        });
    }
    sender
}
