//! `advanceTime`: moves a clock from one due time to the next, and lets what falls due run before going on.
//!
//! The clock's owner does not know what waits on it. Whatever does, such as a consumer, enrols as a
//! [`Participant`], and is asked.
//!
//! The clock jumps, so for an instant every lease looks expired. No other task may see that instant. None can:
//! the whole advance runs on the one thread that runs all tasks, and a step on the memory engine never waits,
//! so the jump and each participant's `keep_up` are one turn of that thread.

use std::sync::{Arc, Weak};
use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::{BoxFuture, select_all};
use parking_lot::Mutex;
use tokio::sync::oneshot;

use crate::clock::Clock;

/// A handler that shows no outcome for this long is taken to be waiting for the test, and is left running.
const STILLNESS: Duration = Duration::from_millis(100);
/// A stream that never runs dry does not hold the clock for longer.
const MAX_CATCH_UP: Duration = Duration::from_secs(2);
/// How long the handlers of timers and ticks are waited for, at each due time.
const MAX_TIMED_WORK: Duration = Duration::from_secs(30);

/// A rate limit's window includes both of its ends, so each wait for one is this much longer than `per`. That is not
/// counted, so that ten minutes hold ten windows of a minute.
const WINDOW_EXCESS: Duration = Duration::from_millis(1);

/// Resolves once the caller's event loop has dealt with all that it was sent before.
pub type Turn = Box<dyn Fn() -> BoxFuture<'static, ()> + Send + Sync>;

#[async_trait]
pub trait Participant: Send + Sync {
    fn is_stopped(&self) -> bool;

    /// `since` is the uptime at which the clock began to move.
    async fn activity(&self, since: Duration) -> Activity;

    /// The clock has jumped. Does what would have been done meanwhile, such as renewing leases, and polls for
    /// what is now due.
    async fn keep_up(&self, skipped: Duration);

    /// Resolves when some work is next finished after this call.
    fn progressed(&self) -> BoxFuture<'_, ()>;
}

#[derive(Default)]
pub struct Activity {
    /// Something is unread or running.
    pub has_work: bool,
    /// Something is running.
    pub is_running: bool,
    /// It grows whenever timers or ticks enter a stream.
    pub additions: u64,
    /// Something is due, or fell due as the clock moved and has not been settled.
    pub has_due_work: bool,
    /// Until the next thing falls due.
    pub next_due: Option<Duration>,
    pub is_rate_limited: bool,
}

impl Activity {
    /// Notes something that falls due after `wait`.
    pub fn expect(&mut self, wait: Option<Duration>) {
        self.has_due_work |= wait == Some(Duration::ZERO);
        self.next_due = self.next_due.into_iter().chain(wait).min();
    }
}

#[derive(Clone, Default)]
pub struct Participants(Arc<Mutex<Vec<Weak<dyn Participant>>>>);

impl Participants {
    pub fn enrol(&self, participant: Weak<dyn Participant>) {
        let mut enrolled = self.0.lock();
        enrolled.retain(|other| other.strong_count() > 0);
        enrolled.push(participant);
    }

    /// `skip` moves the clock forward.
    pub async fn advance(
        &self,
        by: Duration,
        skip: impl Fn(Duration) + Send + 'static,
        turn: Turn,
        clock: &Clock,
    ) {
        if self.running().is_empty() {
            return skip(by);
        }
        let advance = Advance { participants: self.clone(), turn, clock: clock.clone() };
        let (ended, end) = oneshot::channel::<()>();
        clock.spawn(async move {
            advance.step_through(by, skip).await;
            drop(ended);
        });
        end.await.ok();
    }

    fn running(&self) -> Vec<Arc<dyn Participant>> {
        self.0.lock().iter().filter_map(Weak::upgrade).filter(|one| !one.is_stopped()).collect()
    }
}

struct Advance {
    participants: Participants,
    turn: Turn,
    clock: Clock,
}

impl Advance {
    async fn step_through(&self, mut remaining: Duration, skip: impl Fn(Duration)) {
        // An entry that was added just now should fail now, and not after the time in which it was to be retried.
        self.catch_up(false).await;
        // Otherwise what runs later cannot be told from the handlers that were left running.
        let Activity { has_work, mut additions, .. } =
            Self::activity(&self.participants.running(), self.clock.uptime()).await;
        let is_patient = !has_work;

        let since = self.clock.uptime();
        loop {
            let Activity { has_due_work, next_due, is_rate_limited, .. } =
                Self::activity(&self.participants.running(), since).await;
            let excess = if is_rate_limited && next_due > Some(WINDOW_EXCESS) {
                WINDOW_EXCESS
            } else {
                Duration::ZERO
            };
            let (step, counted) = match next_due {
                // Real time passes too, so something may have fallen due since the last wait.
                _ if has_due_work => (Duration::ZERO, Duration::ZERO),
                Some(wait) if wait - excess <= remaining => (wait, wait - excess),
                _ => (remaining, remaining),
            };
            skip(step);
            remaining -= counted;
            for participant in self.participants.running() {
                participant.keep_up(step).await;
            }
            loop {
                while self.wait_if(|activity| activity.has_due_work, since).await != Wait::Needless {}
                let before = std::mem::replace(
                    &mut additions,
                    Self::activity(&self.participants.running(), since).await.additions,
                );
                if additions <= before {
                    break;
                }
                // The new entries may fail, or set timers that are due at once.
                self.catch_up(is_patient).await;
            }
            if remaining.is_zero() {
                return;
            }
        }
    }

    /// Lets entries that are unread or running be handled. With patience, however slow their handlers.
    async fn catch_up(&self, is_patient: bool) {
        let since = self.clock.uptime();
        let work = async {
            loop {
                match self.wait_if(|activity| activity.has_work, since).await {
                    Wait::Progressed => {}
                    Wait::Still
                        if is_patient
                            && Self::activity(&self.participants.running(), since).await.is_running => {}
                    Wait::Still | Wait::Needless => return,
                }
            }
        };
        self.clock.timeout(if is_patient { MAX_TIMED_WORK } else { MAX_CATCH_UP }, work).await;
    }

    async fn wait_if(&self, is_busy: fn(&Activity) -> bool, since: Duration) -> Wait {
        let running = self.participants.running();
        let progress: Vec<_> = running.iter().map(|participant| participant.progressed()).collect();
        if !is_busy(&Self::activity(&running, since).await) {
            return Wait::Needless;
        }
        tokio::select! {
            biased;
            _ = select_all(progress) => Wait::Progressed,
            () = self.stillness() => Wait::Still,
        }
    }

    /// Handlers cannot show an outcome while their event loop is busy or starved, so that time does not count.
    async fn stillness(&self) {
        self.clock.sleep(STILLNESS / 2).await;
        (self.turn)().await;
        self.clock.sleep(STILLNESS / 2).await;
    }

    async fn activity(participants: &[Arc<dyn Participant>], since: Duration) -> Activity {
        let mut all = Activity::default();
        for participant in participants {
            let one = participant.activity(since).await;
            all.has_work |= one.has_work;
            all.has_due_work |= one.has_due_work;
            all.is_running |= one.is_running;
            all.is_rate_limited |= one.is_rate_limited;
            all.additions += one.additions;
            all.expect(one.next_due);
        }
        all
    }
}

#[derive(PartialEq, Eq)]
enum Wait {
    Needless,
    Progressed,
    Still,
}
