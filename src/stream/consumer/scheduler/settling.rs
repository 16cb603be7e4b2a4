//! Turns the outcomes that handlers report into verdicts, and takes those to the back end.

use std::sync::Arc;
use std::time::Duration;

use super::Scheduler;
use super::backoff::Kind;
use super::in_flight::Delivery;
use super::outbox::Receipt;
use super::pace::MAX_BYTES_PER_STEP;
use crate::stream::EntryId;
use crate::stream::consumer::notice::{FailedAttempt, Later, Notice, Report, Ticket};
use crate::stream::consumer::step::{GroupStep, StreamId};
use crate::stream::port::{Applied, History, Lease, Settled, Settlement, Verdict};

/// Our own take-overs make a late XACK harmless. Another program's XCLAIM does not, so an entry that was held
/// long enough to tempt one is acknowledged only after a poll at its owner.
const UNCHECKED_HOLD: Duration = Duration::from_millis(100);
/// These keep each step short.
const MAX_ACKNOWLEDGEMENT: usize = 16_384;
const MAX_CHECKED_ACKNOWLEDGEMENT: usize = 4096;
const MAX_SETTLEMENT: usize = 512;
/// One batch is on its way at a time, and more only if they are full and light.
const MAX_IN_FLIGHT: usize = 16;
/// So many acknowledgements are worth a step at once.
const WORTH_SENDING: usize = 256;

impl Scheduler {
    pub fn report(&mut self, Report { started, done, failed, unstarted }: Report, now: Duration) {
        (self.now, self.heard_at) = (now, now);
        self.note_busy();
        self.pace.note_finished(done.len() + failed.len(), self.settings.concurrency, now);
        let unfinished = failed.iter().map(|failure| failure.ticket).chain(unstarted.iter().copied());
        self.note_started(started.into_iter().chain(unfinished.clone()));
        let prefetches: Vec<_> =
            unfinished.filter_map(|ticket| self.in_flight.break_prefetch(ticket, now)).collect();
        if !prefetches.is_empty() {
            self.tell(Notice::PrefetchesBroken { prefetches });
        }
        for ticket in done {
            if let Some(delivery) = self.take(ticket) {
                self.finish(&delivery);
            }
        }
        for failure in failed {
            let ticket = failure.ticket;
            match self.take(ticket) {
                Some(delivery) => self.queue(delivery.stream, self.judge(delivery, failure), Some(ticket)),
                None => self.tell(Notice::Settled { ticket, retried_at: None }),
            }
        }
        for ticket in unstarted {
            if let Some(delivery) = self.take(ticket) {
                self.hand_back(&delivery);
            }
        }
        self.close_quarantine();
    }

    /// Acknowledges an entry on the user's word. False if the consumer does not listen to that stream.
    pub fn dismiss(&mut self, stream: &str, id: EntryId, now: Duration) -> bool {
        self.now = now;
        let Some(stream) = self.streams.iter().position(|known| &*known.name == stream) else { return false };
        let held = self
            .in_flight
            .live()
            .filter(|(_, delivery)| delivery.stream == stream && delivery.entry.id == id);
        held.for_each(|(_, delivery)| delivery.is_void = true);
        let lease = Lease { id, token: self.new_token() };
        self.queue(stream, Settlement { lease, verdict: Verdict::Dismissed }, None);
        true
    }

    pub(super) fn plan_settling(&mut self, id: StreamId) {
        self.plan_acknowledgement(id);
        loop {
            let stream = &mut self.streams[id];
            let (backoff, outbox) = (&stream.backoffs[Kind::Settle], &stream.outbox);
            // A key's entries must be finished in their order.
            let may_overlap = self.settings.rules.is_none()
                && outbox.unsent() >= MAX_SETTLEMENT
                && outbox.bytes() <= MAX_BYTES_PER_STEP
                && backoff.failures == 0
                && backoff.in_flight < MAX_IN_FLIGHT;
            if outbox.unsent() == 0 || !(may_overlap || stream.is_ready(Kind::Settle)) {
                return;
            }
            let (most, most_bytes) = (backoff.share_of(MAX_SETTLEMENT), backoff.share_of(MAX_BYTES_PER_STEP));
            let batch = stream.outbox.send_settlements(most, most_bytes);
            self.start(id, GroupStep::Settle(batch));
        }
    }

    fn plan_acknowledgement(&mut self, id: StreamId) {
        let stream = &self.streams[id];
        if stream.outbox.unsent_acknowledgements() == 0
            || !stream.is_ready(Kind::Acknowledge)
            || self.awaits_more(id)
        {
            return;
        }
        let stream = &mut self.streams[id];
        let may_be_claimed = stream.outbox.longest_hold(self.now) > UNCHECKED_HOLD;
        let largest = if may_be_claimed { MAX_CHECKED_ACKNOWLEDGEMENT } else { MAX_ACKNOWLEDGEMENT };
        let ids = stream
            .outbox
            .send_acknowledgements(stream.backoffs[Kind::Acknowledge].share_of(largest), self.now);
        self.start(id, GroupStep::Acknowledge { ids, may_be_claimed });
    }

    /// A step costs the server as much as dozens of ids do. So a few that come soon after the last batch wait for
    /// others, if there are others to come.
    fn awaits_more(&self, id: StreamId) -> bool {
        let stream = &self.streams[id];
        stream.outbox.unsent_acknowledgements() < WORTH_SENDING
            && self.in_flight.count_from(id) > stream.partial.len()
            && !self.is_closing()
            && !stream
                .alarm
                .has_reached(stream.outbox.acknowledgements_sent_at + self.pace.acknowledgement_gap())
    }

    pub(super) fn on_settled(&mut self, id: StreamId, batch: Arc<Vec<Settlement>>, settled: &Settled) {
        if settled.has_freed || self.settings.rules.as_ref().is_some_and(|rules| rules.concurrency.is_some())
        {
            self.streams[id].due.by(self.now);
        }
        let parts = self.streams[id].outbox.take_back(batch);
        for ((mut settlement, receipt), &applied) in parts.into_iter().zip(&settled.applied) {
            let stream = &mut self.streams[id];
            let mut retried_at = None;
            match (&mut settlement.verdict, applied) {
                (Verdict::Dead { sends_body, .. }, Applied::NeedsBody) => {
                    *sends_body = true;
                    stream.outbox.settle(settlement, receipt);
                    continue;
                }
                (Verdict::Dead { history, .. }, Applied::Yes) => {
                    retried_at = Some(history.retried_at.clone())
                }
                (Verdict::Retry { after, .. }, Applied::Yes) => {
                    stream.due.by(self.now.saturating_add(*after))
                }
                _ => {}
            }
            if matches!(settlement.verdict, Verdict::Retry { pauses_group: true, .. }) {
                self.on_pause_settled(id);
            }
            if let Some(ticket) = receipt.ticket {
                self.tell(Notice::Settled { ticket, retried_at });
            }
        }
    }

    pub(super) fn hand_back(&mut self, delivery: &Delivery) {
        self.streams[delivery.stream]
            .starts
            .extend(delivery.rate.clone().map(|rate| (delivery.lease(), rate)));
        self.queue(delivery.stream, Settlement { lease: delivery.lease(), verdict: Verdict::HandBack }, None);
    }

    /// Takes a delivery off the ledger, and gives it if its outcome counts.
    pub(super) fn take(&mut self, ticket: Ticket) -> Option<Delivery> {
        self.in_flight.remove(ticket).filter(|delivery| !delivery.is_void)
    }

    /// A stream that has deliveries is not cold, and so is awake.
    fn finish(&mut self, delivery: &Delivery) {
        if delivery.needs_script {
            self.queue(delivery.stream, Settlement { lease: delivery.lease(), verdict: Verdict::Done }, None);
        } else {
            self.streams[delivery.stream].outbox.acknowledge(delivery.entry.id, delivery.since, self.now);
        }
    }

    fn judge(&self, delivery: Delivery, failure: FailedAttempt) -> Settlement {
        let lease = delivery.lease();
        let mut history = delivery.history.map(|history| *history).unwrap_or_default();
        if let Some(Later { after, pauses_group }) = failure.later {
            // This attempt does not count, and nor does its time.
            history.retried_at.pop();
            let verdict = Verdict::Retry { after: Duration::from_millis(after), history, pauses_group };
            return Settlement { lease, verdict };
        }
        history.failures += 1;
        history.error_details = failure.details;
        let policy = &self.settings.policy;
        let verdict = match policy.retry_after(history.failures, failure.is_fatal) {
            Some(usual) => {
                let wait = failure.retry_after.map_or(usual, Duration::from_millis);
                Verdict::Retry {
                    after: policy.vary(wait, (&lease.token, lease.id)),
                    history,
                    pauses_group: false,
                }
            }
            None if failure.is_shared => Verdict::Retry {
                after: Duration::ZERO,
                history: History { runs_alone: true, ..history },
                pauses_group: false,
            },
            None => Verdict::Dead { entry: delivery.entry, sends_body: false, error: failure.error, history },
        };
        Settlement { lease, verdict }
    }

    fn queue(&mut self, stream: StreamId, settlement: Settlement, ticket: Option<Ticket>) {
        self.awake.insert(stream);
        if matches!(settlement.verdict, Verdict::Retry { pauses_group: true, .. }) {
            self.ask_pause(stream);
        }
        self.streams[stream].outbox.settle(settlement, Receipt { ticket, reported_at: self.now });
    }
}
