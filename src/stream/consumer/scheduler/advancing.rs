//! What `advanceTime` and `drain` ask of the scheduler, and tell it.

use std::time::Duration;

use super::Scheduler;
use super::backoff::Kind;
use super::stream::Stream;
use crate::stream::consumer::notice::Ticket;
use crate::stream::port::Lease;

impl Scheduler {
    /// Whether something is running, or has finished and is not yet settled.
    pub fn has_work(&self) -> bool {
        self.in_flight.load() > 0 || self.streams.iter().any(|stream| stream.outbox.len() > 0)
    }

    /// If the consumer holds nothing, a mark that stays the same until it next takes an entry.
    pub fn idle_mark(&self) -> Option<Ticket> {
        (self.in_flight.is_empty() && !self.has_work()).then(|| self.in_flight.next_ticket())
    }

    /// Whether the scheduler has yet to catch up with the clock, or runs something that was claimed after `since`.
    pub fn has_due_work(&self, since: Duration) -> bool {
        let is_behind = |stream: &Stream| {
            let is_polling = stream.poll_at.is_zero() || !stream.backoffs[Kind::Poll].is_idle();
            stream.outbox.len() > 0
                || !stream.starts.is_empty()
                || [Kind::Claim, Kind::NoteStarts].into_iter().any(|kind| !stream.backoffs[kind].is_idle())
                || (stream.is_open() && is_polling && stream.backoffs[Kind::Poll].failures == 0)
        };
        (!self.is_closing() && self.streams.iter().any(is_behind))
            || self.in_flight.has_claimed_since(since)
            || self.runs_batch_since(since)
    }

    /// The back end's clock has jumped, so anything may be due. Gives each stream's leases, to be renewed at once.
    pub fn clock_jumped(&mut self, by: Duration) -> Vec<Vec<Lease>> {
        self.shorten_waits(by);
        self.streams.iter_mut().for_each(|stream| stream.poll_at = Duration::ZERO);
        self.wake_all();
        self.leases(Duration::MAX, |_| true)
    }
}
