//! Keeps the consumer's leases alive.
//!
//! A round gathers the leases that are old enough to need it, and sends them in batches of neighbouring ids. Those are
//! the leases of what is running or unstarted, and of outcomes that the back end has been slow to take. Without the
//! latter, an entry that is finished could run again.

use std::time::Duration;

use foldhash::HashSet;

use super::Scheduler;
use super::backoff::Kind;
use super::closing::Stage;
use super::stream::{Phase, Stream};
use crate::stream::consumer::notice::Notice;
use crate::stream::consumer::step::{GroupStep, StreamId};
use crate::stream::port::{Lease, LeaseState, Renewed};

/// Keeps each script short.
pub const MAX_RENEWAL: usize = 1000;
const MAX_IN_FLIGHT: usize = 4;
/// An entry held for this long, and four round trips, is offered to other consumers if it has not started.
const RECALL_AFTER: Duration = Duration::from_millis(500);
/// Handlers that report nothing for this long may be slow, or their event loop may be blocked. A ping tells which.
const PING_AFTER: Duration = Duration::from_secs(10);

impl Scheduler {
    pub(super) fn plan_renewal_round(&mut self) {
        if matches!(self.stage, Stage::Parting { .. }) || !self.alarm.has_reached(self.renew_at) {
            return;
        }
        let period = self.settings.renewal_period();
        self.renew_at = self.now + period;
        self.alarm.has_reached(self.renew_at);
        self.plan_ping();
        let stale_before = self.now.saturating_sub(self.recall_after());
        let rounds = self.leases(self.now.saturating_sub(period / 2), |_| true);
        for (_, delivery) in self.in_flight.live().filter(|(_, delivery)| delivery.since <= stale_before) {
            self.streams[delivery.stream].holds_stale = true;
        }
        for (id, leases) in rounds.into_iter().enumerate() {
            let stream = &mut self.streams[id];
            // A round that is still under way goes on, or its last leases would never be reached.
            if !stream.renewals.is_empty() || !stream.backoffs[Kind::Renew].is_idle() {
                continue;
            }
            if leases.is_empty() && stream.backoffs[Kind::Renew].failures == 0 {
                continue;
            }
            self.awake.insert(id);
            self.begin_round(id, leases);
        }
    }

    fn plan_ping(&mut self) {
        let silence = self.now.saturating_sub(self.heard_at.max(self.pinged_at));
        if self.in_flight.load() > 0 && silence >= PING_AFTER {
            self.pinged_at = self.now;
            self.tell(Notice::Ping);
        }
    }

    /// The handlers' side has answered a ping.
    pub fn pong(&mut self, now: Duration) {
        self.heard_at = now;
    }

    /// A running event loop reports outcomes and answers pings, so a long silence means that it is blocked. The
    /// consumer then lets its leases run out, and takes nothing that it could only stall again.
    pub(super) fn is_wedged(&self) -> bool {
        self.in_flight.load() > 0 && self.now.saturating_sub(self.heard_at) > self.settings.max_blocked()
    }

    pub(super) fn renew_all_of(&mut self, stream: StreamId) {
        let has_any = self.in_flight.count_from(stream) + self.streams[stream].outbox.len() > 0;
        let leases = has_any.then(|| self.leases(self.now, |id| id == stream).swap_remove(stream));
        self.begin_round(stream, leases.unwrap_or_default());
    }

    pub(super) fn plan_renewals(&mut self, id: StreamId) {
        loop {
            let stream = &mut self.streams[id];
            let backoff = &stream.backoffs[Kind::Renew];
            if stream.renewals.is_empty() || backoff.in_flight >= MAX_IN_FLIGHT {
                return;
            }
            let count = backoff.share_of(MAX_RENEWAL).min(stream.renewals.len());
            let batch = stream.renewals.drain(..count).collect();
            self.start(id, GroupStep::Renew(batch));
        }
    }

    pub(super) fn on_renewed(&mut self, id: StreamId, leases: &[Lease], renewed: &Renewed) {
        let lost = leases.iter().zip(&renewed.states).filter(|(_, state)| **state == LeaseState::Lost);
        let lost: HashSet<_> = lost.map(|(lease, _)| (lease.id, &lease.token)).collect();
        if !lost.is_empty() {
            let mut tickets = Vec::new();
            for (ticket, delivery) in self.in_flight.live().filter(|(_, delivery)| delivery.stream == id) {
                delivery.is_void = lost.contains(&(delivery.entry.id, &delivery.token));
                tickets.extend(delivery.is_void.then_some(ticket));
            }
            for &ticket in &tickets {
                self.in_flight.break_prefetch(ticket, self.now);
            }
            if !tickets.is_empty() {
                self.tell(Notice::Revoked { tickets });
            }
        }
        let holds_stale = std::mem::take(&mut self.streams[id].holds_stale);
        if holds_stale && renewed.has_peers {
            self.recall_partial(id, self.now.saturating_sub(self.recall_after()));
            if self.has_queue() {
                self.tell(Notice::Recall { waited: self.recall_after().as_millis() as u32 });
            }
        }
    }

    /// The next round starts afresh.
    pub(super) fn on_renewal_failed(&mut self, id: StreamId) {
        let stream = &mut self.streams[id];
        stream.renewals.clear();
        if let Phase::Recovering { terms, at } = stream.phase {
            stream.phase = Phase::Renewing { terms, at };
        }
    }

    /// For each stream, the leases taken by `time`, and those of the outcomes reported by then.
    pub(super) fn leases(&mut self, time: Duration, is_asked: impl Fn(StreamId) -> bool) -> Vec<Vec<Lease>> {
        let of_outbox = |(id, stream): (_, &Stream)| match is_asked(id) {
            true => stream.outbox.leases(time).collect(),
            false => Vec::new(),
        };
        let mut leases: Vec<Vec<Lease>> = self.streams.iter().enumerate().map(of_outbox).collect();
        if !self.is_wedged() {
            for (_, delivery) in
                self.in_flight.live().filter(|(_, held)| held.since <= time && is_asked(held.stream))
            {
                delivery.needs_script = true;
                leases[delivery.stream].push(delivery.lease());
            }
        }
        leases
    }

    fn begin_round(&mut self, stream: StreamId, mut leases: Vec<Lease>) {
        if leases.is_empty() {
            self.forgive(stream, Kind::Renew);
        }
        leases.sort_unstable_by_key(|lease| lease.id);
        self.streams[stream].renewals = leases.into();
    }

    fn recall_after(&self) -> Duration {
        RECALL_AFTER + 4 * self.pace.round_trip()
    }
}
