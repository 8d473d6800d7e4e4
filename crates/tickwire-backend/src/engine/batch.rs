//! Runs jobs in one transaction, and tells of them only once it has committed.

use super::jobs::{Job, Outcome};
use super::live::{Notice, Outlet};
use super::orders::Caller;
use super::{Engine, Message};
use crate::limits::{MAX_CONFLICTS, REST};
use crate::store::Fault;

type Finished = Vec<(Outcome, Vec<(Outlet, Notice)>)>;

impl Engine {
    pub(super) fn run_batch(&mut self, jobs: Vec<Job>) {
        let mut conflicts = 0;
        let finished = loop {
            let fault = match self.attempt(&jobs) {
                Ok(finished) => break finished,
                Err(fault) => fault,
            };
            if let Fault::InDoubt(_) = fault {
                // An activity may have been paid for the step that it is about to take again.
                let changed = self.world.store.changed();
                self.world.live.undo(0);
                changed.into_iter().for_each(|uid| _ = self.world.live.set_activity(uid, None));
                self.world.live.commit();
            }
            self.world.store.roll_back();
            self.world.live.undo(0);
            conflicts += 1;
            self.world.store.sql.fault = match fault {
                Fault::Conflict if conflicts < MAX_CONFLICTS => None,
                Fault::Conflict => {
                    Some(Fault::Down("other processes keep changing the same accounts".into()))
                }
                fault => Some(fault),
            };
            // With the fault in place, the next attempt refuses each job that needs the database, and runs the rest.
            if let Some(Fault::Down(why) | Fault::InDoubt(why)) = &self.world.store.sql.fault {
                tracing::error!("the database failed, so calls are refused: {why}");
                self.rests_until = self.clock.now().steady + REST;
            }
        };
        self.world.live.commit();
        self.deliver(jobs, finished);
        if let Some(Fault::InDoubt(why)) = &self.world.store.sql.fault {
            self.world.store.sql.fault = Some(Fault::Down(why.clone()));
        }
    }

    fn attempt(&mut self, jobs: &[Job]) -> Result<Finished, Fault> {
        let world = &mut self.world;
        let was_down = world.store.sql.fault.is_some();
        world.now = self.clock.now();
        world.store.begin(world.now.steady);
        let _ = world.prefetch(jobs);
        let (mut finished, mut hashing) = (Vec::with_capacity(jobs.len()), Vec::new());
        for job in jobs {
            let must_wait = job
                .session()
                .is_some_and(|id| self.parked.contains_key(&id) || hashing.contains(&id));
            let outcome = if must_wait { Outcome::Wait } else { world.run(job) };
            hashing.extend(job.session().filter(|_| matches!(outcome, Outcome::Hash(_))));
            finished.push((outcome, std::mem::take(&mut world.notices)));
            if !was_down && world.store.sql.fault.is_some() {
                break;
            }
        }
        if was_down {
            return Ok(finished);
        }
        let _ = world.store.sql.check().and_then(|()| world.store.commit());
        world.store.sql.fault.clone().map_or(Ok(finished), Err)
    }

    fn deliver(&mut self, jobs: Vec<Job>, finished: Finished) {
        let (is_down, mut held) = (self.world.store.sql.fault.is_some(), Vec::new());
        for (job, (outcome, notices)) in jobs.into_iter().zip(finished) {
            match (job.session(), job, outcome) {
                (_, Job::Call(order), _)
                    if is_down && matches!(order.caller, Caller::Room { .. }) =>
                {
                    held.push(order)
                }
                (_, Job::Call(order), Outcome::Reply(reply)) => (order.respond)(reply),
                (Some(session), Job::Call(mut order), Outcome::Hash(task)) => {
                    self.parked.insert(session, Vec::new());
                    let messages = self.messages.clone();
                    self.hashers.start(task, move |result| {
                        order.hashing.done.push(result);
                        // If the backend has stopped, dropping the order tells its caller so.
                        drop(messages.send(Message::Resume(session, order)));
                    });
                }
                (Some(session), job, Outcome::Wait) => {
                    self.parked.entry(session).or_default().push(job)
                }
                (_, job, Outcome::Again) => self.queue.push_back(job),
                _ => {}
            }
            notices.into_iter().for_each(|(outlet, notice)| outlet(notice));
        }
        held.into_iter().rev().for_each(|order| self.held.push_front(order));
    }
}
