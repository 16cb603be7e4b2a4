//! The stages of `close`.
//!
//! ```text
//! Running ─close─▶ Draining ─its timeout─▶ Aborting ─half a second─▶ Leaving ─all have left─▶ Ended
//!                     └──────────── nothing is held ──────┴────────────▶
//! ```
//!
//! Only `Running` takes entries, and one that arrives later is handed back. Leases are renewed until `Leaving`.

use std::time::Duration;

use super::timers::{Timer, Timers};

/// A handler that ends this soon after its signal is aborted has its entry handed back. Any other entry stalls.
const ABORT_GRACE: Duration = Duration::from_millis(500);
/// How long to wait for the back end, beside a few round trips, when there is no outcome to store. It outlasts a
/// busy consumer's blocking read.
const LEAVING_GRACE: Duration = Duration::from_millis(800);

#[derive(Default)]
pub struct Shutdown(Stage);

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Stage {
    #[default]
    Running,
    /// Running handlers may finish.
    Draining,
    /// Their signals are aborted, and each that ends is handed back.
    Aborting,
    /// Each stream's group is left once its last outcomes are stored.
    Leaving,
    Ended,
}

/// What still keeps the consumer from ending.
pub struct Remaining {
    pub has_deliveries: bool,
    pub has_outcomes: bool,
    pub has_streams: bool,
}

pub enum Transition {
    Abort,
    Leave,
}

impl Shutdown {
    pub fn has_begun(&self) -> bool {
        self.0 != Stage::Running
    }

    pub fn is_leaving(&self) -> bool {
        self.0 == Stage::Leaving
    }

    pub fn has_ended(&self) -> bool {
        self.0 == Stage::Ended
    }

    pub fn begin(&mut self, deadline: Duration, timers: &mut Timers) {
        timers.set_by(Timer::CloseDeadline, deadline);
        if self.0 == Stage::Running {
            self.0 = Stage::Draining;
        }
    }

    /// Moves on by one stage, if it is time.
    pub fn advance(
        &mut self,
        remaining: Remaining,
        round_trip: Duration,
        timers: &mut Timers,
        now: Duration,
    ) -> Option<Transition> {
        let (is_late, is_grace_over) =
            (timers.is_due(Timer::CloseDeadline, now), timers.is_due(Timer::CloseGrace, now));
        match self.0 {
            Stage::Draining | Stage::Aborting if !remaining.has_deliveries || is_grace_over => {
                self.0 = Stage::Leaving;
                timers.set(Timer::CloseGrace, now + LEAVING_GRACE + 4 * round_trip);
                Some(Transition::Leave)
            }
            Stage::Draining if is_late => {
                self.0 = Stage::Aborting;
                timers.set(Timer::CloseGrace, now + ABORT_GRACE);
                Some(Transition::Abort)
            }
            Stage::Leaving
                if !remaining.has_streams || (is_grace_over && (!remaining.has_outcomes || is_late)) =>
            {
                self.0 = Stage::Ended;
                None
            }
            _ => None,
        }
    }
}
