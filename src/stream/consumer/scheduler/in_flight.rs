//! The deliveries that a consumer holds and has heard no outcome for.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;

use super::prefetches::Prefetches;
use crate::stream::consumer::notice::{PrefetchId, Ticket};
use crate::stream::consumer::step::StreamId;
use crate::stream::port::{History, Lease};
use crate::stream::{Entry, EntryId};

/// Tickets stay below this, where JavaScript keeps integers unboxed.
const TICKETS: Ticket = 1 << 30;

/// A number of handler slots, in fractions so small that many entries can share one.
pub type Load = u64;
pub const SLOT: Load = 1 << 32;

pub struct Delivery {
    pub stream: StreamId,
    pub entry: Entry,
    pub token: Arc<str>,
    /// `None` for a first delivery.
    pub history: Option<Box<History>>,
    /// 0 in a partial batch, and in a prefetch.
    pub weight: Load,
    pub prefetch: Option<PrefetchId>,
    /// The label under which a rate limit counts its start.
    pub rate: Option<Arc<str>>,
    pub is_claimed: bool,
    /// A bare acknowledgement may not finish it: it was claimed, or a renewal may have given it a record.
    pub needs_script: bool,
    /// Its lease is lost, so its outcome no longer counts.
    pub is_void: bool,
    /// The user has acknowledged it, so its handler need not hear if the lease ends.
    pub is_dismissed: bool,
    pub since: Duration,
}

impl Delivery {
    pub fn lease(&self) -> Lease {
        Lease { id: self.entry.id, token: self.token.clone() }
    }
}

#[derive(Default)]
pub struct InFlight {
    deliveries: HashMap<Ticket, Delivery>,
    pub prefetches: Prefetches,
    next_ticket: Ticket,
    bytes: usize,
    load: Load,
    redelivered_load: Load,
    /// How many deliveries are from each stream.
    counts: Vec<usize>,
}

impl InFlight {
    /// Gives the first of the batch's consecutive tickets.
    pub fn add(&mut self, batch: impl ExactSizeIterator<Item = Delivery>) -> Ticket {
        if self.next_ticket + batch.len() as Ticket >= TICKETS {
            self.next_ticket = 0;
        }
        // After wrapping round, step over any handler that has been running all the while.
        while let Some(taken) =
            (0..batch.len() as Ticket).rfind(|n| self.deliveries.contains_key(&(self.next_ticket + n)))
        {
            self.next_ticket += taken + 1;
        }
        let first = self.next_ticket;
        for delivery in batch {
            self.bytes += delivery.entry.size();
            self.load += delivery.weight;
            self.redelivered_load += delivery.history.as_ref().map_or(0, |_| delivery.weight);
            if self.counts.len() <= delivery.stream {
                self.counts.resize(delivery.stream + 1, 0);
            }
            self.counts[delivery.stream] += 1;
            self.deliveries.insert(self.next_ticket, delivery);
            self.next_ticket += 1;
        }
        first
    }

    /// Takes a delivery out, and gives it if its outcome counts.
    pub fn take(&mut self, ticket: Ticket) -> Option<Delivery> {
        let delivery = self.deliveries.remove(&ticket)?;
        self.bytes -= delivery.entry.size();
        self.load -= delivery.weight;
        self.redelivered_load -= delivery.history.as_ref().map_or(0, |_| delivery.weight);
        self.counts[delivery.stream] -= 1;
        delivery.prefetch.into_iter().for_each(|prefetch| self.prefetches.leave(prefetch));
        (!delivery.is_void).then_some(delivery)
    }

    pub fn get(&self, ticket: Ticket) -> Option<&Delivery> {
        self.deliveries.get(&ticket)
    }

    /// The delivery will not succeed. Gives its prefetch, if it has one.
    pub fn break_prefetch(&mut self, ticket: Ticket, now: Duration) -> Option<PrefetchId> {
        self.deliveries.get(&ticket)?.prefetch.inspect(|prefetch| self.prefetches.break_off(*prefetch, now))
    }

    /// It changes with each delivery.
    pub fn next_ticket(&self) -> Ticket {
        self.next_ticket
    }

    /// The user has acknowledged an entry. If it was claimed it may hold its key's lock or a slot of the group, which
    /// must last as long as its handler. So it is still renewed, and its outcome is still stored.
    pub fn dismiss(&mut self, stream: StreamId, id: EntryId) {
        for (_, delivery) in self.live().filter(|(_, held)| held.stream == stream && held.entry.id == id) {
            (delivery.is_dismissed, delivery.is_void) = (true, !delivery.is_claimed);
        }
    }

    /// Voids the deliveries whose leases are lost, and gives the tickets that JavaScript must hear of.
    pub fn void(&mut self, is_lost: impl Fn(&Delivery) -> bool, now: Duration) -> Vec<Ticket> {
        let mut tickets = Vec::new();
        for (ticket, delivery) in self.live().filter(|(_, held)| is_lost(held)) {
            delivery.is_void = true;
            tickets.extend((!delivery.is_dismissed).then_some(ticket));
        }
        for &ticket in &tickets {
            self.break_prefetch(ticket, now);
        }
        tickets
    }

    pub fn leases_to_renew(
        &mut self,
        is_asked: impl Fn(&Delivery) -> bool,
    ) -> impl Iterator<Item = (StreamId, Lease)> {
        self.live().filter(move |(_, held)| is_asked(held)).map(|(_, delivery)| {
            delivery.needs_script = true;
            (delivery.stream, delivery.lease())
        })
    }

    /// The streams that have a delivery which arrived by `time`.
    pub fn streams_held_since(&self, time: Duration) -> BTreeSet<StreamId> {
        self.deliveries
            .values()
            .filter(|held| !held.is_void && held.since <= time)
            .map(|held| held.stream)
            .collect()
    }

    fn live(&mut self) -> impl Iterator<Item = (Ticket, &mut Delivery)> {
        let all = self.deliveries.iter_mut().map(|(ticket, delivery)| (*ticket, delivery));
        all.filter(|(_, delivery)| !delivery.is_void)
    }

    pub fn has_claimed_since(&self, since: Duration) -> bool {
        self.deliveries.values().any(|held| {
            held.is_claimed && (held.weight > 0 || held.prefetch.is_some()) && held.since >= since
        })
    }

    pub fn count_from(&self, stream: StreamId) -> usize {
        self.counts.get(stream).copied().unwrap_or(0)
    }

    pub fn is_empty(&self) -> bool {
        self.deliveries.is_empty()
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn load(&self) -> Load {
        self.load + self.prefetches.active() as Load * SLOT
    }

    pub fn redelivered_load(&self) -> Load {
        self.redelivered_load
    }
}
