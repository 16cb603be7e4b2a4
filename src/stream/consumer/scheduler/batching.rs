//! Gathers the entries of a stream whose handler takes batches.
//!
//! An entry that is being gathered is in the ledger, so its lease is renewed. But it weighs nothing, and the handlers'
//! side has not heard of it, so a batch that waits for an hour keeps no slot from another stream. When the batch is
//! released, its entries get new tickets and together weigh one slot.
//!
//! A full batch is released at once. So is an entry that must run alone, after those that came before it. A batch that
//! is not full is released when its wait is over, unless more entries are on their way, or it could not start anyway.
//! It does not wait while a limit of the group holds entries back: its own permits and slot are what those wait for.

use std::time::Duration;

use super::Scheduler;
use super::closing::Stage;
use super::in_flight::{Load, SLOT};
use super::stream::Stream;
use crate::stream::consumer::notice::{Notice, Redelivery, Ticket};
use crate::stream::consumer::settings::Batching;
use crate::stream::consumer::step::{Action, StreamId};
use crate::stream::message::EntryPacker;

/// A batch that holds this much is full, whatever its count.
const FULL_BYTES: usize = 32 << 20;

impl Scheduler {
    /// Takes deliveries that are new in the ledger. Gives the first ticket of the last batch that this releases.
    pub(super) fn fill_batch(
        &mut self,
        (id, batching): (StreamId, Batching),
        tickets: impl Iterator<Item = Ticket>,
        again: Vec<Option<Redelivery>>,
    ) -> Option<Ticket> {
        let (mut again, mut released) = (again.into_iter(), None);
        for ticket in tickets {
            let (redelivery, Some(delivery)) = (again.next().flatten(), self.in_flight.get(ticket)) else {
                continue;
            };
            let size = delivery.entry.size();
            let is_alone = delivery.history.as_ref().is_some_and(|past| self.settings.policy.isolates(past));
            if is_alone {
                self.release_batch(id);
            }
            let partial = &mut self.streams[id].partial;
            if partial.entries.is_empty() {
                partial.due_at = self.now + batching.wait;
            }
            partial.entries.push((ticket, redelivery));
            partial.bytes += size;
            if is_alone || partial.len() >= batching.size || partial.bytes >= FULL_BYTES {
                released = self.release_batch(id);
            }
        }
        released
    }

    /// Comes before the stream's outcomes are sent.
    pub(super) fn plan_partial(&mut self, id: StreamId) {
        if self.stage != Stage::Running || self.streams[id].pause.is_on {
            self.hand_back_partial(id);
        }
    }

    /// Comes after the reads, to know what is on its way.
    pub(super) fn plan_batch(&mut self, id: StreamId) {
        let stream = &self.streams[id];
        let Some(due_at) = stream.partial.due_at() else { return };
        let is_due = self.drains > 0 || stream.partial.is_limited || stream.alarm.has_reached(due_at);
        let is_filling = stream.promised_claim > 0 || (stream.supply.has_backlog && stream.promised_read > 0);
        // Other streams may never leave a slot free, so with no batch of its own it queues among their entries.
        if is_due && !is_filling && (self.has_free_slot() || !self.has_batch_out(id)) {
            self.release_batch(id);
        }
    }

    /// How many entries the stream may take to fill one batch, where a single entry of another stream would have room.
    /// Without this, those would keep for ever the little room that they leave to each other.
    pub(super) fn room_for_a_batch(&self, id: StreamId, ahead: usize, taken: Load) -> usize {
        let has_room_for_an_entry = taken + SLOT <= self.capacity() + ahead as Load * SLOT;
        match self.streams[id].batching {
            Some(Batching { size, .. }) if has_room_for_an_entry && !self.has_batch_out(id) => {
                size - self.streams[id].partial.len()
            }
            _ => 0,
        }
    }

    /// How many entries a batch that has begun still lacks.
    pub(super) fn room_in_batch(&self, id: StreamId) -> usize {
        let Stream { batching, partial, .. } = &self.streams[id];
        batching.filter(|_| partial.len() > 0).map_or(0, |batching| batching.size - partial.len())
    }

    /// Offers other consumers a batch that has been due since `time`, and has found no slot.
    pub(super) fn recall_partial(&mut self, id: StreamId, time: Duration) {
        if !self.has_free_slot() && self.streams[id].partial.due_at().is_some_and(|at| at <= time) {
            self.hand_back_partial(id);
        }
    }

    /// Until the first batch's wait is over, in whole milliseconds.
    pub fn next_batch_due(&self, now: Duration) -> Option<Duration> {
        let first = self.streams.iter().filter_map(|stream| stream.partial.due_at()).min()?;
        Some(Duration::from_millis(first.saturating_sub(now).as_micros().div_ceil(1000) as u64))
    }

    pub(super) fn runs_batch_since(&self, since: Duration) -> bool {
        (0..self.streams.len()).any(|id| {
            self.streams[id].batching.is_some()
                && self.streams[id].partial.released_at >= since
                && self.has_batch_out(id)
        })
    }

    pub(super) fn shorten_waits(&mut self, by: Duration) {
        for stream in &mut self.streams {
            stream.partial.due_at = stream.partial.due_at.saturating_sub(by);
        }
    }

    /// Whether the handlers' side holds a batch of this stream.
    fn has_batch_out(&self, id: StreamId) -> bool {
        self.in_flight.count_from(id) > self.streams[id].partial.len()
    }

    fn release_batch(&mut self, id: StreamId) -> Option<Ticket> {
        let gathered = self.streams[id].partial.take().into_iter();
        let (mut batch, again): (Vec<_>, Vec<_>) =
            gathered.filter_map(|(ticket, redelivery)| Some((self.take(ticket)?, redelivery))).unzip();
        let count = batch.len() as Load;
        let remainder = SLOT.checked_rem(count)?;
        batch.iter_mut().for_each(|delivery| delivery.weight = SLOT / count);
        batch[0].weight += remainder;

        let packed = EntryPacker::pack(batch.iter().map(|delivery| &delivery.entry));
        self.note_arrival();
        let first_ticket = self.in_flight.add(batch.into_iter());
        self.streams[id].partial.released_at = self.now;
        let stream = self.streams[id].name.to_string();
        self.actions.push(Action::Tell(Notice::Batch { stream, first_ticket, again }, Some(packed)));
        Some(first_ticket)
    }

    fn hand_back_partial(&mut self, id: StreamId) {
        for (ticket, _) in self.streams[id].partial.take() {
            if let Some(delivery) = self.take(ticket) {
                self.hand_back(&delivery);
            }
        }
    }
}
