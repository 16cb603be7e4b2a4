//! Whether the consumer may take more work, and how much.
//!
//! It holds an entry for each slot, and what its [`Pace`](super::pace::Pace) says to read ahead. A step in flight that
//! is expected to bring entries has their room promised to it. A blocking read has not, or it would keep the room from
//! others while nothing came. So each can take the consumer past its window, by one window at most.

use super::Scheduler;
use super::backoff::Kind;
use super::closing::Stage;
use super::in_flight::{Load, SLOT};
use super::pace::{MAX_BYTES_AHEAD, MAX_BYTES_PER_STEP};
use crate::stream::consumer::step::StreamId;
use crate::stream::port::Want;
use crate::stream::rules::Rules;

/// A stream gives nothing more while so many outcomes wait, beyond two windows of them, so that a server which
/// refuses them cannot exhaust memory.
const MAX_UNSETTLED: usize = 8192;
/// Keeps each script short.
const MAX_CLAIM: usize = 512;

#[derive(Default)]
pub struct Promised {
    pub to_reads: Load,
    pub to_claims: Load,
}

impl Scheduler {
    /// How many new entries to read now. It is 0 until a worthwhile batch fits.
    pub(super) fn read_size(&self, stream: StreamId) -> usize {
        let ahead = self.entries_ahead();
        // With read-ahead, redeliveries run first anyway, and a trickle of them must not keep reads waiting.
        let claims = if ahead == 0 { self.promised.to_claims } else { 0 };
        let taken = self.in_flight.load() + self.promised.to_reads + claims;
        let (free, room) = (self.entries_within(stream, 0, taken), self.entries_within(stream, ahead, taken));
        let free = free.max(self.room_for_a_batch(stream, ahead, taken));
        if free == 0 && room * 2 < ahead {
            return 0;
        }
        let largest = self.streams[stream].backoffs[Kind::Read].share_of(self.pace.largest_read());
        room.min(self.entries_that_fit()).max(free).min(largest).min(self.settings.largest_read)
    }

    /// What to claim from a stream now, if anything. Redeliveries run first, so read-ahead does not bar them.
    pub(super) fn want_due(&self, stream: StreamId) -> Option<Want> {
        let Promised { to_reads, to_claims } = self.promised;
        let taken = self.in_flight.load() + to_claims;
        let mut free = self.entries_within(stream, 0, taken);
        let room = match self.entries_ahead() {
            // Under rules a claim is also the read, and so waits as a read does for a worthwhile batch.
            ahead if self.settings.rules.is_some() => {
                free = free.max(self.room_for_a_batch(stream, 0, taken));
                let room = self.entries_within(stream, ahead, taken).min(self.entries_that_fit()).max(free);
                let worth = room.min(self.follower_room(stream).unwrap_or(0));
                if free == 0 && (worth * 2 < ahead.max(1) || self.streams[stream].due.needs_free_slot) {
                    0
                } else {
                    room
                }
            }
            _ if free == 0 && self.streams[stream].due.needs_free_slot => 0,
            0 => self.entries_within(stream, 0, taken + to_reads),
            _ if self.in_flight.bytes() >= MAX_BYTES_AHEAD => free,
            ahead => {
                let taken = self.in_flight.redelivered_load() + to_claims;
                self.entries_within(stream, ahead, taken).max(self.room_for_a_batch(stream, ahead, taken))
            }
        };
        let backoff = &self.streams[stream].backoffs[Kind::Claim];
        let count = room.min(backoff.share_of(MAX_CLAIM)).min(self.settings.largest_read);
        (count > 0).then(|| Want::Due { count, stalled: free, bytes: backoff.share_of(MAX_BYTES_PER_STEP) })
    }

    /// How many more entries may wait here behind another of their key. `None` if the stream is to have no runs:
    /// under a limit each start is granted by itself, and a batch has one entry of a key.
    pub(super) fn follower_room(&self, stream: StreamId) -> Option<usize> {
        let is_limited = self.settings.rules.as_ref().is_none_or(Rules::limits_starts);
        let room = self
            .entries_ahead()
            .saturating_sub(self.in_flight.prefetches.followers())
            .min(self.entries_that_fit());
        let most = self.streams[stream].backoffs[Kind::Claim]
            .share_of(MAX_CLAIM)
            .min(self.settings.largest_read - 1);
        (!is_limited && self.streams[stream].batching.is_none()).then_some(room.min(most))
    }

    /// Whether anything but room stands in the way of taking entries from this stream.
    pub(super) fn may_take_from(&self, stream: StreamId) -> bool {
        let stream = &self.streams[stream];
        let window = self.settings.concurrency * (SLOT / stream.weight) as usize;
        let is_congested = stream.outbox.bytes() > MAX_BYTES_AHEAD
            || (stream.outbox.len() > MAX_UNSETTLED
                && stream.outbox.len() > MAX_UNSETTLED + 2 * (window + self.entries_ahead()));
        self.stage == Stage::Running
            && stream.is_open()
            && stream.pause.unsettled == 0
            && !is_congested
            && !self.is_wedged()
    }

    pub(super) fn has_free_slot(&self) -> bool {
        self.in_flight.load() < self.capacity()
    }

    /// Whether some entries that it holds cannot have started.
    pub(super) fn has_queue(&self) -> bool {
        self.in_flight.load() > self.capacity()
    }

    /// To be called before the ledger changes.
    pub(super) fn note_busy(&mut self) {
        self.pace.note_busy(self.in_flight.load().min(self.capacity()) as f64 / SLOT as f64, self.now);
    }

    pub(super) fn capacity(&self) -> Load {
        self.settings.concurrency as Load * SLOT
    }

    /// How many of the stream's entries fit beside `taken`, in the slots and `ahead` entries more.
    fn entries_within(&self, stream: StreamId, ahead: usize, taken: Load) -> usize {
        let weight = self.streams[stream].weight;
        let taken = taken + self.streams[stream].partial.len() as Load * weight;
        ((self.capacity() + ahead as Load * weight).saturating_sub(taken) / weight) as usize
    }

    fn entries_that_fit(&self) -> usize {
        self.pace.entries_in(MAX_BYTES_AHEAD.saturating_sub(self.in_flight.bytes()))
    }

    fn entries_ahead(&self) -> usize {
        let settings = &self.settings;
        // With no stall allowed, a crash would make dead letters of entries that never started.
        if settings.policy.max_stalls == 0 || settings.rules.as_ref().is_some_and(Rules::limits_starts) {
            return 0;
        }
        self.pace.entries_ahead(settings.concurrency, self.now)
    }
}
