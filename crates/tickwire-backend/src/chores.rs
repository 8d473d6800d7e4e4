//! Work that takes too long for a handler, which must not wait. The handler that needs it is undone, and run
//! again once another thread has the answer.

use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Instant;

use crate::accounts::Hashed;
use crate::engine::World;
use crate::limits::CHORE_WAIT;
use crate::runs::Verdict;
use crate::{Refusal, failed};

/// What has been worked out for one call so far.
#[derive(Clone, Default)]
pub(crate) struct Answers {
    pub hashes: Vec<Hashed>,
    pub verdicts: Vec<Verdict>,
}

/// Each has threads of its own, so that a queue of runs keeps nobody from signing in.
#[derive(Clone, Copy)]
pub(crate) enum Craft {
    Hashing,
    Judging,
}

pub(crate) struct Chore {
    craft: Craft,
    work: Box<Work>,
}

/// It is given a refusal if it has waited too long to be worth doing.
type Work = dyn FnOnce(Result<(), Refusal>, &mut Answers) + Send;

impl World {
    /// Has the call run again once `work` is done. It must return the refusal that this gives.
    pub fn defer(
        &mut self,
        craft: Craft,
        work: impl FnOnce(Result<(), Refusal>, &mut Answers) + Send + 'static,
    ) -> Refusal {
        if !self.can_wait {
            return failed("only a client's call can judge a run or hash a password".into());
        }
        self.chore.get_or_insert(Chore { craft, work: Box::new(work) });
        pending()
    }
}

pub(crate) fn pending() -> Refusal {
    Refusal::new("pending", "the call will be run again")
}

type Job = Box<dyn FnOnce() + Send>;

/// For each craft, threads for half the cores. They start with its first chore, and end with this.
#[derive(Default)]
pub(crate) struct Crews([Option<Sender<Job>>; 2]);

impl Crews {
    pub fn start(
        &mut self,
        chore: Chore,
        mut answers: Answers,
        finish: impl FnOnce(Answers) + Send + 'static,
    ) {
        let (Chore { craft, work }, asked) = (chore, Instant::now());
        let job = move || {
            let crowd = match craft {
                Craft::Hashing => "too many players are signing in",
                Craft::Judging => "too many runs are being verified",
            };
            let busy = || Refusal::new("rate_limited", format!("{crowd}; try again in a moment"));
            work(if asked.elapsed() < CHORE_WAIT { Ok(()) } else { Err(busy()) }, &mut answers);
            finish(answers);
        };
        let crew = self.0[craft as usize].get_or_insert_with(spawn);
        crew.send(Box::new(job)).expect("the threads outlive their sender");
    }
}

fn spawn() -> Sender<Job> {
    let (sender, queue) = mpsc::channel::<Job>();
    let queue = Arc::new(Mutex::new(queue));
    for _ in 0..thread::available_parallelism().map_or(1, |cores| cores.get().div_ceil(2)) {
        let queue = queue.clone();
        thread::spawn(move || {
            std::iter::from_fn(|| queue.lock().ok()?.recv().ok()).for_each(|job| job())
        });
    }
    sender
}
