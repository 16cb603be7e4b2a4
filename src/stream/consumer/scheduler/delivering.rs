//! Enters what reads and claims have brought in the ledger, and passes it to the handlers' side.

use std::sync::Arc;

use super::Scheduler;
use super::closing::Stage;
use super::in_flight::{Delivery, SLOT};
use crate::packed::Packer;
use crate::stream::consumer::notice::{BROKEN_PREFETCH, NO_PREFETCH, Notice, Redelivery, Ticket};
use crate::stream::consumer::step::{Action, StreamId};
use crate::stream::port::Taken;

/// Where a batch of entries came from.
pub struct Origin {
    pub stream: StreamId,
    pub token: Arc<str>,
    /// For a claim, its time on the back end's clock.
    pub claimed_at: Option<u64>,
}

impl Scheduler {
    /// Gives the batch's first ticket, unless it had to be handed back.
    pub(super) fn deliver(
        &mut self,
        origin: Origin,
        entries: impl ExactSizeIterator<Item = Taken>,
        packed: Packer,
    ) -> Option<Ticket> {
        let (stream, count) = (origin.stream, entries.len());
        if count == 0 {
            return None;
        }
        if self.stage != Stage::Running || self.streams[stream].pause.is_on {
            for mut taken in entries {
                if let Some(key) = taken.key.take() {
                    self.in_flight.prefetches.break_key((stream, key), self.now);
                }
                self.hand_back(&self.delivery(&origin, taken));
            }
            return None;
        }
        self.note_arrival();
        let (mut batch, mut again, mut prefetches) = (Vec::with_capacity(count), Vec::new(), Vec::new());
        for mut taken in entries {
            let prefetch =
                taken.key.take().map(|key| self.in_flight.prefetches.enter((stream, key), taken.follows));
            if let Some(at) = origin.claimed_at {
                again.push(taken.history.as_ref().map(|history| Redelivery {
                    attempt: history.failures + 1,
                    at,
                    is_given_up: self.settings.policy.gives_up_after(history.stalls),
                }));
                prefetches.push(prefetch.map_or(NO_PREFETCH, |prefetch| prefetch.unwrap_or(BROKEN_PREFETCH)));
            }
            let delivery = self.delivery(&origin, taken);
            // A run has one weight for all its entries.
            batch.push(prefetch.into_iter().fold(delivery, |delivery, prefetch| Delivery {
                prefetch,
                weight: 0,
                ..delivery
            }));
        }
        self.pace.note_largest(batch.iter().map(|delivery| delivery.entry.size()).max().unwrap_or(0));
        let first_ticket = self.in_flight.add(batch.into_iter());
        self.streams[stream].wake(self.now);
        if let Some(batching) = self.streams[stream].batching {
            return self.fill_batch((stream, batching), first_ticket..first_ticket + count as Ticket, again);
        }
        let stream = self.streams[stream].name.to_string();
        self.actions
            .push(Action::Tell(Notice::Entries { stream, first_ticket, again, prefetches }, Some(packed)));
        Some(first_ticket)
    }

    /// To be called before the ledger's load grows.
    pub(super) fn note_arrival(&mut self) {
        if self.in_flight.load() == 0 {
            self.heard_at = self.now;
        }
        self.note_busy();
    }

    fn delivery(&self, origin: &Origin, Taken { entry, mut history, rate, .. }: Taken) -> Delivery {
        if let Some(history) = history.as_mut().filter(|history| history.failures > 0) {
            history.retried_at.extend(origin.claimed_at);
        }
        Delivery {
            stream: origin.stream,
            entry,
            token: origin.token.clone(),
            history,
            weight: if self.streams[origin.stream].batching.is_some() { 0 } else { SLOT },
            prefetch: None,
            rate,
            is_claimed: origin.claimed_at.is_some(),
            needs_script: origin.claimed_at.is_some(),
            is_void: false,
            since: self.now,
        }
    }
}
