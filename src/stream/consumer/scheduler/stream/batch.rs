//! Collects the entries of a stream whose handler takes batches.
//!
//! An entry in a partial batch is in flight, so its lease is renewed. But it weighs nothing, and JavaScript has not
//! heard of it, so a batch that waits for an hour keeps no slot from another stream. When the batch is released, its
//! entries get new tickets and together weigh one slot.
//!
//! A full batch is released at once. So is an entry that must run alone, after those that came before it. A batch that
//! is not full is released when its wait is over, unless more entries are on their way, or it could not start anyway.
//! It does not wait while a limit of the group holds entries back, since those wait for its own permits and slot.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use super::outbox::Outbox;
use super::steps::Steps;
use crate::stream::consumer::notice::{Notice, Redelivery, Ticket};
use crate::stream::consumer::scheduler::context::Context;
use crate::stream::consumer::scheduler::in_flight::{InFlight, Load, SLOT};
use crate::stream::consumer::scheduler::timers::StreamTimer;
use crate::stream::consumer::settings::Batching;
use crate::stream::consumer::step::{Action, StreamId};
use crate::stream::message::EntryPacker;

/// A batch that holds this much is full, whatever its count.
const FULL_BYTES: usize = 32 << 20;

pub struct PartialBatch {
    stream: StreamId,
    name: Arc<str>,
    batching: Batching,
    entries: Vec<(Ticket, Option<Redelivery>)>,
    bytes: usize,
    released_at: Duration,
    /// A limit of the group holds further entries back.
    is_limited: bool,
}

impl PartialBatch {
    pub fn new(stream: StreamId, name: Arc<str>, batching: Batching) -> Self {
        Self {
            stream,
            name,
            batching,
            entries: Vec::new(),
            bytes: 0,
            released_at: Duration::ZERO,
            is_limited: false,
        }
    }

    pub fn size(&self) -> usize {
        self.batching.size
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn lacks(&self) -> usize {
        self.size() - self.len()
    }

    /// When the last batch was released.
    pub fn released_at(&self) -> Duration {
        self.released_at
    }

    /// Whether JavaScript holds a batch of this stream.
    pub fn has_one_out(&self, in_flight: &InFlight) -> bool {
        in_flight.count_from(self.stream) > self.len()
    }

    /// Whether it has found no slot for so long that other consumers should have it.
    pub fn is_overdue(&self, steps: &Steps, cx: &Context) -> bool {
        !cx.window.has_free_slot()
            && steps.timers.is_due(StreamTimer::Batch, cx.now.saturating_sub(cx.recall_after()))
    }

    pub fn note_limit(&mut self, is_limited: bool) {
        self.is_limited = is_limited;
    }

    /// Takes deliveries that have just been put in flight. Gives the first ticket of the last batch that this releases.
    pub fn fill(
        &mut self,
        tickets: Range<Ticket>,
        again: Vec<Option<Redelivery>>,
        steps: &mut Steps,
        cx: &mut Context,
    ) -> Option<Ticket> {
        let (mut again, mut released) = (again.into_iter(), None);
        for ticket in tickets {
            let (redelivery, Some(delivery)) = (again.next().flatten(), cx.window.in_flight.get(ticket))
            else {
                continue;
            };
            let size = delivery.entry.size();
            let is_alone = delivery.history.as_ref().is_some_and(|past| cx.settings.policy.isolates(past));
            if is_alone {
                self.release(steps, cx);
            }
            steps.timers.set_by(StreamTimer::Batch, cx.now + self.batching.wait);
            self.entries.push((ticket, redelivery));
            self.bytes += size;
            if is_alone || self.lacks() == 0 || self.bytes >= FULL_BYTES {
                released = self.release(steps, cx);
            }
        }
        released
    }

    pub fn plan(&mut self, steps: &mut Steps, cx: &mut Context) {
        let is_due = cx.drains > 0 || self.is_limited || steps.timers.is_due(StreamTimer::Batch, cx.now);
        // Other streams may never leave a slot free, so with no batch of its own it queues among their entries.
        if is_due && (cx.window.has_free_slot() || !self.has_one_out(&cx.window.in_flight)) {
            self.release(steps, cx);
        }
    }

    pub fn hand_back(&mut self, outbox: &mut Outbox, steps: &mut Steps, cx: &mut Context) {
        for (ticket, _) in self.take(steps) {
            cx.window
                .in_flight
                .take(ticket)
                .into_iter()
                .for_each(|delivery| outbox.hand_back(&delivery, cx.now));
        }
    }

    fn release(&mut self, steps: &mut Steps, cx: &mut Context) -> Option<Ticket> {
        let in_flight = &mut cx.window.in_flight;
        let (mut batch, again): (Vec<_>, Vec<_>) = (self.take(steps).into_iter())
            .filter_map(|(ticket, redelivery)| Some((in_flight.take(ticket)?, redelivery)))
            .unzip();
        let count = batch.len() as Load;
        let remainder = SLOT.checked_rem(count)?;
        batch.iter_mut().for_each(|delivery| delivery.weight = SLOT / count);
        batch[0].weight += remainder;

        let packed = EntryPacker::pack(batch.iter().map(|delivery| &delivery.entry));
        cx.note_arrival();
        let first_ticket = cx.window.in_flight.add(batch.into_iter());
        self.released_at = cx.now;
        cx.act(Action::Tell(
            Notice::Batch { stream: self.name.to_string(), first_ticket, again },
            Some(packed),
        ));
        Some(first_ticket)
    }

    fn take(&mut self, steps: &mut Steps) -> Vec<(Ticket, Option<Redelivery>)> {
        steps.timers.stop(StreamTimer::Batch);
        self.bytes = 0;
        std::mem::take(&mut self.entries)
    }
}
