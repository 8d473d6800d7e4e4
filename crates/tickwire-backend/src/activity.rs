//! Something that the server runs for one player, tick by tick.

use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

use crate::engine::{SessionId, World};
use crate::limits::{MAX_CATCH_UP, MAX_TICK_RATE};
use crate::{AccountId, Call, Refusal};

/// A player's tick, with its state. While an account has one, it is [playing](crate::Access::PLAYING).
///
/// It lives in memory, and ends with the connection that began it. A tick is a call like any other, and
/// is cheap as long as it reads no player.
#[allow(unused_variables, reason = "the names document the hooks")]
pub trait Activity: Clone + Send + 'static {
    /// Ticks a second, up to 240.
    const RATE: u32;

    /// One step. A refusal undoes that step, and ends the activity.
    fn tick(&mut self, call: &mut Call) -> Result<(), Refusal>;

    /// It has ended, though no handler said so: its connection closed or signed out, its tick refused,
    /// or another device began to play.
    fn interrupted(&self, call: &mut Call) -> Result<(), Refusal> {
        Ok(())
    }
}

trait Erased: Any + Send {
    fn copy(&self) -> Box<dyn Erased>;
    fn tick(&mut self, call: &mut Call) -> Result<(), Refusal>;
    fn interrupted(&self, call: &mut Call) -> Result<(), Refusal>;
}

impl<A: Activity> Erased for A {
    fn copy(&self) -> Box<dyn Erased> {
        Box::new(self.clone())
    }

    fn tick(&mut self, call: &mut Call) -> Result<(), Refusal> {
        Activity::tick(self, call)
    }

    fn interrupted(&self, call: &mut Call) -> Result<(), Refusal> {
        Activity::interrupted(self, call)
    }
}

pub(crate) struct Running {
    /// `None` during its own tick.
    state: Option<Box<dyn Erased>>,
    session: SessionId,
    cause: Arc<str>,
    rate: u32,
    /// Ticks fall on whole periods of the clock, so that those with one rate share a batch.
    next_beat: u64,
}

impl Clone for Running {
    fn clone(&self) -> Self {
        Self {
            state: self.state.as_ref().map(|state| state.copy()),
            cause: self.cause.clone(),
            ..*self
        }
    }
}

impl Running {
    pub fn due(&self) -> Duration {
        Duration::from_nanos(
            (u128::from(self.next_beat) * 1_000_000_000).div_ceil(self.rate.into()) as u64,
        )
    }
}

fn beat_at(time: Duration, rate: u32) -> u64 {
    (time.as_nanos() * u128::from(rate) / 1_000_000_000) as u64
}

impl Call<'_> {
    /// Starts the caller's activity, in place of any that they had. The call must come from a WebSocket.
    pub fn play<A: Activity>(&mut self, activity: A) -> Result<(), Refusal> {
        const { assert!(A::RATE >= 1 && A::RATE <= MAX_TICK_RATE, "RATE is from 1 to 240") };
        let uid = self.uid()?;
        let is_own = |&session: &_| {
            self.world.live.is_connected(session) && self.world.live.account(session) == Some(uid)
        };
        let Some(session) = self.session.filter(is_own) else {
            return Err(Refusal::new(
                "needs_connection",
                format!("{} needs a WebSocket to push to", self.cause),
            ));
        };
        let (rate, cause) = (A::RATE, self.cause.clone());
        let next_beat = beat_at(self.world.now.steady, rate) + 1;
        let running = Running { state: Some(Box::new(activity)), session, cause, rate, next_beat };
        if self.world.live.activity(uid).is_some_and(|earlier| earlier.session != session) {
            self.world.interrupt(uid);
        }
        self.world.live.set_activity(uid, Some(running));
        Ok(())
    }

    /// The caller's activity, if it is an `A`. Within its own tick it is `self`, and not here.
    pub fn playing<A: Activity>(&mut self) -> Option<&mut A> {
        let state: &mut dyn Any =
            &mut **self.world.live.activity_mut(self.account?)?.state.as_mut()?;
        state.downcast_mut()
    }

    /// Ends the caller's activity, and returns whether they had one.
    pub fn stop_playing(&mut self) -> bool {
        self.account.is_some_and(|uid| self.world.live.set_activity(uid, None))
    }
}

impl World {
    /// Runs one tick of an activity, if that is due.
    pub fn tick(&mut self, uid: AccountId) {
        let now = self.now.steady;
        if self.live.activity(uid).is_none_or(|running| running.due() > now) {
            return;
        }
        let running = self.live.activity_mut(uid).expect("it was just there");
        running.next_beat =
            running.next_beat.max(beat_at(now.saturating_sub(MAX_CATCH_UP), running.rate)) + 1;
        let (session, cause) = (running.session, running.cause.clone());
        let ticked = self.atomically(|world| {
            let lent = world.live.activity_mut(uid).and_then(|running| running.state.take());
            let mut state = lent.expect("ticks do not nest");
            state.tick(&mut Call::new(world, Some(session), Some(uid), cause))?;
            // Unless the tick has ended it, or begun another.
            if let Some(running) = world.live.activity_mut(uid) {
                running.state.get_or_insert(state);
            }
            Ok(())
        });
        // While the database is away, a step that needs it waits.
        if let (Err(refusal), None) = (ticked, &self.store.sql.fault) {
            tracing::warn!(%uid, "a tick refused, which ends its activity: {refusal}");
            self.interrupt(uid);
        }
    }

    /// Ends the activity that a session began, if any.
    pub fn interrupt_session(&mut self, id: SessionId) {
        let is_its =
            |&uid: &_| self.live.activity(uid).is_some_and(|running| running.session == id);
        if let Some(uid) = self.live.account(id).filter(is_its) {
            self.interrupt(uid);
        }
    }

    fn interrupt(&mut self, uid: AccountId) {
        let Some(Running { state, session, cause, .. }) = self.live.activity(uid).cloned() else {
            return;
        };
        self.live.set_activity(uid, None);
        let Some(state) = state else { return };
        let ended = self.atomically(|world| {
            state.interrupted(&mut Call::new(world, Some(session), Some(uid), cause))
        });
        // The hook cannot keep it going.
        self.live.set_activity(uid, None);
        ended.unwrap_or_else(
            |refusal| tracing::warn!(%uid, "an interrupted activity refused: {refusal}"),
        );
    }
}
