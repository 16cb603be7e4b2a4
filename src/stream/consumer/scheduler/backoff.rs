//! How one kind of step is faring on one stream.

use std::ops::{Index, IndexMut};
use std::time::Duration;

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
    Timers,
    /// It stays last, since it gives the number of kinds.
    Leave,
}

impl Kind {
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
            GroupStep::MoveTimers => Self::Timers,
            GroupStep::Leave => Self::Leave,
        }
    }
}

#[derive(Default)]
pub struct BackoffState {
    pub in_flight: usize,
    /// In a row.
    pub failures: u32,
    pub rest_until: Duration,
    halvings: u32,
}

impl BackoffState {
    /// `rest_until` is set if the step failed. That halves the next batch, and a success doubles it again.
    /// One that `was_empty` does not, since it says nothing of what size gets through. Under a rate limit such claims
    /// follow each lost one, and the next would be as large, and be lost, for ever.
    pub fn end(&mut self, rest_until: Option<Duration>, was_empty: bool) {
        self.in_flight -= 1;
        (self.failures, self.halvings) = match rest_until {
            Some(_) => (self.failures + 1, (self.halvings + 1).min(MAX_HALVINGS)),
            None if was_empty => (0, self.halvings),
            None => (0, self.halvings.saturating_sub(1)),
        };
        self.rest_until = rest_until.unwrap_or_default();
    }

    /// How much of `most`, in entries or in bytes, a batch may now have.
    pub fn share_of(&self, most: usize) -> usize {
        (most >> self.halvings).max(1)
    }

    pub fn is_idle(&self) -> bool {
        self.in_flight == 0
    }
}

#[derive(Default)]
pub struct BackoffStates([BackoffState; Kind::Leave as usize + 1]);

impl Index<Kind> for BackoffStates {
    type Output = BackoffState;

    fn index(&self, kind: Kind) -> &BackoffState {
        &self.0[kind as usize]
    }
}

impl IndexMut<Kind> for BackoffStates {
    fn index_mut(&mut self, kind: Kind) -> &mut BackoffState {
        &mut self.0[kind as usize]
    }
}
