//! How one kind of step is faring on one stream.

use crate::stream::consumer::step::GroupStep;

/// After this many halvings, every batch is of one entry.
const MAX_HALVINGS: u32 = 14;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Read,
    Watch,
    Join,
    Recover,
    Poll,
    Claim,
    Renew,
    NoteStarts,
    Acknowledge,
    Settle,
    Sweep,
    MoveTimers,
    Signal,
    Leave,
}

impl Kind {
    pub const COUNT: usize = Self::Leave as usize + 1;

    pub fn of(step: &GroupStep) -> Self {
        match step {
            GroupStep::Join => Self::Join,
            GroupStep::Recover(_) => Self::Recover,
            GroupStep::Poll(_) => Self::Poll,
            GroupStep::Claim(_) => Self::Claim,
            GroupStep::Renew(_) => Self::Renew,
            GroupStep::NoteStarts(_) => Self::NoteStarts,
            GroupStep::Acknowledge { .. } => Self::Acknowledge,
            GroupStep::Settle(_) => Self::Settle,
            GroupStep::Sweep(_) => Self::Sweep,
            GroupStep::MoveTimers => Self::MoveTimers,
            GroupStep::Signal => Self::Signal,
            GroupStep::Leave => Self::Leave,
        }
    }
}

#[derive(Default)]
pub struct BackoffState {
    in_flight: usize,
    failures: u32,
    halvings: u32,
}

impl BackoffState {
    pub fn begin(&mut self) {
        self.in_flight += 1;
    }

    /// The next batch may be twice as large, unless this one was empty: that says nothing of what size gets through.
    /// Under a rate limit an empty claim follows each lost one, so the next would be as large, and be lost, for ever.
    pub fn succeed(&mut self, was_empty: bool) {
        self.in_flight -= 1;
        self.failures = 0;
        self.halvings = self.halvings.saturating_sub(u32::from(!was_empty));
    }

    /// The next batch will be half as large.
    pub fn fail(&mut self) {
        self.in_flight -= 1;
        self.failures += 1;
        self.halvings = (self.halvings + 1).min(MAX_HALVINGS);
    }

    pub fn forget_failures(&mut self) {
        self.failures = 0;
    }

    /// How much of `max`, in entries or in bytes, a batch may now have.
    pub fn share_of(&self, max: usize) -> usize {
        (max >> self.halvings).max(1)
    }

    pub fn in_flight(&self) -> usize {
        self.in_flight
    }

    pub fn is_idle(&self) -> bool {
        self.in_flight == 0
    }

    /// In a row.
    pub fn failures(&self) -> u32 {
        self.failures
    }

    pub fn is_failing(&self) -> bool {
        self.failures > 0
    }
}
