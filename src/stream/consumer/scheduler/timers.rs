//! Every time that the scheduler waits for, by name. The next plan is made at the earliest of them.

use std::marker::PhantomData;
use std::time::Duration;

use super::backoff::Kind;

/// The consumer's timers.
#[derive(Clone, Copy)]
pub enum Timer {
    /// The next round of renewals.
    Renewal,
    /// The consumer has had nothing to do for long enough to count as idle.
    Idle,
    /// A quarantine has held other work back for as long as it may.
    Quarantine,
    /// The `timeout` of `close`.
    CloseDeadline,
    /// The time that the present stage of closing is allowed.
    CloseGrace,
}

/// Each stream's timers.
#[derive(Clone, Copy)]
pub enum StreamTimer {
    Poll,
    Sweep,
    /// An entry can be claimed.
    Claim,
    /// A delayed message or a schedule's tick is due.
    MoveTimers,
    /// The next step of a recovery.
    Recover,
    /// The next read or watch, where no blocking connection covers the stream.
    Probe,
    /// The stream has been quiet for long enough to turn cold.
    Cool,
    /// A few acknowledgements have waited long enough for more.
    Acknowledge,
    /// Handlers have run for long enough that their starts should be recorded.
    NoteStarts,
    /// A batch's `wait` is over.
    Batch,
    /// A step that failed may be tried again.
    Backoff(Kind),
}

pub type Timers = TimerTable<Timer, { Timer::CloseGrace as usize + 1 }>;
pub type StreamTimers = TimerTable<StreamTimer, { FIRST_BACKOFF + Kind::COUNT }>;

const FIRST_BACKOFF: usize = 10;

impl From<Timer> for usize {
    fn from(timer: Timer) -> Self {
        timer as Self
    }
}

impl From<StreamTimer> for usize {
    fn from(timer: StreamTimer) -> Self {
        match timer {
            StreamTimer::Poll => 0,
            StreamTimer::Sweep => 1,
            StreamTimer::Claim => 2,
            StreamTimer::MoveTimers => 3,
            StreamTimer::Recover => 4,
            StreamTimer::Probe => 5,
            StreamTimer::Cool => 6,
            StreamTimer::Acknowledge => 7,
            StreamTimer::NoteStarts => 8,
            StreamTimer::Batch => 9,
            StreamTimer::Backoff(kind) => FIRST_BACKOFF + kind as Self,
        }
    }
}

/// A timer is stopped, running or due. It stays due until its owner stops it or sets it again.
pub struct TimerTable<T, const COUNT: usize>([Option<Duration>; COUNT], PhantomData<T>);

impl<T, const COUNT: usize> Default for TimerTable<T, COUNT> {
    fn default() -> Self {
        Self([None; COUNT], PhantomData)
    }
}

impl<T: Into<usize>, const COUNT: usize> TimerTable<T, COUNT> {
    pub fn set(&mut self, timer: T, at: Duration) {
        self.0[timer.into()] = Some(at);
    }

    /// Sets it, unless it is set to an earlier time.
    pub fn set_by(&mut self, timer: T, at: Duration) {
        let time = &mut self.0[timer.into()];
        *time = Some(time.map_or(at, |known| known.min(at)));
    }

    pub fn stop(&mut self, timer: T) {
        self.0[timer.into()] = None;
    }

    pub fn get(&self, timer: T) -> Option<Duration> {
        self.0[timer.into()]
    }

    pub fn is_running(&self, timer: T, now: Duration) -> bool {
        self.get(timer).is_some_and(|at| at > now)
    }

    pub fn is_due(&self, timer: T, now: Duration) -> bool {
        self.get(timer).is_some_and(|at| at <= now)
    }

    /// When the first running timer falls due, or `Duration::MAX`.
    pub fn next_after(&self, now: Duration) -> Duration {
        self.0.iter().flatten().copied().filter(|at| *at > now).min().unwrap_or(Duration::MAX)
    }
}
