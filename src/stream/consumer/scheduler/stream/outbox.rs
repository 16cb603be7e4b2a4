//! One stream's outcomes, from their report until the back end has stored them.
//!
//! The success of a plain first delivery is an *acknowledgement*, which needs no script. Any other outcome is a
//! *settlement*: a lease and its verdict.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use super::steps::Steps;
use crate::stream::EntryId;
use crate::stream::consumer::notice::Ticket;
use crate::stream::consumer::scheduler::backoff::Kind;
use crate::stream::consumer::scheduler::context::Context;
use crate::stream::consumer::scheduler::in_flight::Delivery;
use crate::stream::consumer::scheduler::pace::{MAX_BYTES_AHEAD, MAX_BYTES_PER_STEP};
use crate::stream::consumer::scheduler::timers::StreamTimer;
use crate::stream::consumer::step::GroupStep;
use crate::stream::port::{Applied, Lease, Settled, Settlement, Verdict};

/// Our own reclaiming makes a late XACK harmless. Another program's XCLAIM does not, so an entry that was held
/// long enough to tempt one is acknowledged only after a check of its owner.
const MAX_UNCHECKED_HOLD: Duration = Duration::from_millis(100);
/// These keep each step short.
const MAX_ACKNOWLEDGEMENT: usize = 16_384;
const MAX_CHECKED_ACKNOWLEDGEMENT: usize = 4096;
const MAX_SETTLEMENT: usize = 512;
/// One batch of settlements is on its way at a time, and more only if they are full and light.
const MAX_IN_FLIGHT: usize = 16;
/// So many acknowledgements are worth a step at once.
const WORTH_SENDING: usize = 256;
/// A stream gives nothing more while so many outcomes wait, beyond two windows of them, so that a server which
/// refuses them cannot exhaust memory.
const MAX_UNSTORED: usize = 8192;

#[derive(Default)]
pub struct Outbox {
    acknowledgements: Vec<EntryId>,
    /// When the first of them was reported.
    acknowledged_at: Duration,
    /// When the oldest of their entries was delivered.
    held_since: Duration,
    sent_acknowledgements: Option<(Arc<Vec<EntryId>>, Duration)>,
    acknowledgements_sent_at: Duration,
    settlements: VecDeque<(Settlement, Receipt)>,
    sent_settlements: Vec<(Arc<Vec<Settlement>>, Vec<Receipt>)>,
    /// Of all outcomes, those on their way included.
    len: usize,
    bytes: usize,
}

#[derive(Clone, Copy)]
struct Receipt {
    /// Set where JavaScript waits to hear the verdict.
    ticket: Option<Ticket>,
    reported_at: Duration,
}

/// What a batch of settlements has done.
#[derive(Default)]
pub struct Stored {
    /// The wait of the retry that is due first.
    pub first_retry: Option<Duration>,
    /// How many asked for a pause.
    pub pauses: usize,
    /// For `Notice::Settled`.
    pub verdicts: Vec<(Ticket, Option<Vec<u64>>)>,
}

impl Outbox {
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// `window` gives how many entries the stream may have in flight.
    pub fn is_congested(&self, window: impl Fn() -> usize) -> bool {
        self.bytes > MAX_BYTES_AHEAD || (self.len > MAX_UNSTORED && self.len > MAX_UNSTORED + 2 * window())
    }

    pub fn finish(&mut self, delivery: &Delivery, now: Duration) {
        if delivery.needs_script {
            return self.settle(Settlement { lease: delivery.lease(), verdict: Verdict::Done }, None, now);
        }
        if self.acknowledgements.is_empty() {
            (self.acknowledged_at, self.held_since) = (now, delivery.since);
        }
        self.held_since = self.held_since.min(delivery.since);
        self.acknowledgements.push(delivery.entry.id);
        self.len += 1;
    }

    pub fn hand_back(&mut self, delivery: &Delivery, now: Duration) {
        self.settle(Settlement { lease: delivery.lease(), verdict: Verdict::HandBack }, None, now);
    }

    pub fn settle(&mut self, settlement: Settlement, ticket: Option<Ticket>, reported_at: Duration) {
        self.len += 1;
        self.bytes += size_of(&settlement);
        self.settlements.push_back((settlement, Receipt { ticket, reported_at }));
    }

    pub fn plan_acknowledgement(&mut self, is_more_coming: bool, steps: &mut Steps, cx: &mut Context) {
        if self.acknowledgements.is_empty() || !steps.is_ready(Kind::Acknowledge, cx.now) {
            return;
        }
        // A step costs the server as much as dozens of ids do, so a few that come soon after the last batch wait.
        let send_at = self.acknowledgements_sent_at + cx.window.pace.acknowledgement_gap();
        if is_more_coming && self.acknowledgements.len() < WORTH_SENDING && cx.now < send_at {
            return steps.timers.set(StreamTimer::Acknowledge, send_at);
        }
        let may_be_claimed = cx.now.saturating_sub(self.held_since) > MAX_UNCHECKED_HOLD;
        let max = if may_be_claimed { MAX_CHECKED_ACKNOWLEDGEMENT } else { MAX_ACKNOWLEDGEMENT };
        // The server finds neighbours sooner.
        self.acknowledgements.sort_unstable();
        let count = steps[Kind::Acknowledge].share_of(max).min(self.acknowledgements.len());
        let rest = self.acknowledgements.split_off(count);
        let ids = Arc::new(std::mem::replace(&mut self.acknowledgements, rest));
        self.sent_acknowledgements = Some((ids.clone(), self.acknowledged_at));
        self.acknowledgements_sent_at = cx.now;
        steps.start(GroupStep::Acknowledge { ids, may_be_claimed }, cx);
    }

    pub fn on_acknowledged(&mut self, batch: Arc<Vec<EntryId>>, has_worked: bool) {
        let sent = self.sent_acknowledgements.take();
        if has_worked {
            self.len -= batch.len();
        } else {
            self.acknowledgements.extend(batch.iter());
            self.held_since = Duration::ZERO;
            self.acknowledged_at = sent.map_or(self.acknowledged_at, |(_, reported_at)| reported_at);
        }
    }

    pub fn plan_settlements(&mut self, must_keep_order: bool, steps: &mut Steps, cx: &mut Context) {
        while !self.settlements.is_empty() {
            let backoff = &steps[Kind::Settle];
            let may_overlap = !must_keep_order
                && self.settlements.len() >= MAX_SETTLEMENT
                && self.bytes <= MAX_BYTES_PER_STEP
                && !backoff.is_failing()
                && backoff.in_flight() < MAX_IN_FLIGHT;
            if !may_overlap && !steps.is_ready(Kind::Settle, cx.now) {
                return;
            }
            let batch =
                self.take_oldest(backoff.share_of(MAX_SETTLEMENT), backoff.share_of(MAX_BYTES_PER_STEP));
            steps.start(GroupStep::Settle(batch), cx);
        }
    }

    pub fn on_settled(&mut self, batch: Arc<Vec<Settlement>>, settled: &Settled) -> Stored {
        let mut stored = Stored::default();
        for ((mut settlement, receipt), &applied) in self.take_back(batch).into_iter().zip(&settled.applied) {
            let mut retried_at = None;
            match (&mut settlement.verdict, applied) {
                (Verdict::Dead { sends_body, .. }, Applied::NeedsBody) => {
                    *sends_body = true;
                    self.settle(settlement, receipt.ticket, receipt.reported_at);
                    continue;
                }
                (Verdict::Dead { history, .. }, Applied::Yes) => {
                    retried_at = Some(history.retried_at.clone())
                }
                (Verdict::Retry { after, .. }, Applied::Yes) => {
                    stored.first_retry = Some(stored.first_retry.map_or(*after, |first| first.min(*after)));
                }
                _ => {}
            }
            stored.pauses +=
                usize::from(matches!(settlement.verdict, Verdict::Retry { pauses_group: true, .. }));
            stored.verdicts.extend(receipt.ticket.map(|ticket| (ticket, retried_at)));
        }
        stored
    }

    /// A batch that failed keeps its place, but for a dead letter that failed alone. That may be too large ever to
    /// pass, and must not hold up the rest.
    pub fn put_back(&mut self, batch: Arc<Vec<Settlement>>) {
        let parts = self.take_back(batch);
        let is_lone_letter = matches!(&parts[..], [(Settlement { verdict: Verdict::Dead { .. }, .. }, _)]);
        let count = parts.len();
        for (settlement, receipt) in parts {
            self.settle(settlement, receipt.ticket, receipt.reported_at);
        }
        if !is_lone_letter {
            self.settlements.rotate_right(count);
        }
    }

    /// When the oldest settlement that is not yet stored was reported.
    pub fn oldest_settlement(&self) -> Duration {
        let sent = self.sent_settlements.iter().flat_map(|(_, receipts)| receipts);
        let all = sent.chain(self.settlements.iter().map(|(_, receipt)| receipt));
        all.map(|receipt| receipt.reported_at).min().unwrap_or(Duration::MAX)
    }

    /// The leases of the outcomes that were reported by `time`.
    pub fn leases(&self, time: Duration) -> impl Iterator<Item = Lease> {
        let sent = self.sent_acknowledgements.iter().map(|(ids, reported_at)| (&**ids, *reported_at));
        let acknowledged = sent
            .chain([(&self.acknowledgements, self.acknowledged_at)])
            .filter(move |(_, reported_at)| *reported_at <= time)
            .flat_map(|(ids, _)| ids.iter().map(|&id| Lease { id, token: Arc::default() }));
        let sent = self.sent_settlements.iter().flat_map(|(batch, receipts)| batch.iter().zip(receipts));
        let settled = sent
            .chain(self.settlements.iter().map(|(settlement, receipt)| (settlement, receipt)))
            .filter(move |(_, receipt)| receipt.reported_at <= time)
            .map(|(settlement, _)| settlement.lease.clone());
        acknowledged.chain(settled)
    }

    /// Takes the oldest settlements that fit within both limits, and at least one.
    fn take_oldest(&mut self, max: usize, max_bytes: usize) -> Arc<Vec<Settlement>> {
        let mut bytes = 0;
        let fitting = self.settlements.iter().take(max).take_while(|(settlement, _)| {
            bytes += size_of(settlement);
            bytes <= max_bytes
        });
        let count = fitting.count().max(1);
        let (batch, receipts): (Vec<_>, Vec<_>) = self.settlements.drain(..count).unzip();
        let batch = Arc::new(batch);
        self.sent_settlements.push((batch.clone(), receipts));
        batch
    }

    /// Forgets a batch that was sent, and gives its parts.
    fn take_back(&mut self, batch: Arc<Vec<Settlement>>) -> Vec<(Settlement, Receipt)> {
        let place = self.sent_settlements.iter().position(|(sent, _)| Arc::ptr_eq(sent, &batch));
        let receipts = place.map(|place| self.sent_settlements.remove(place).1).unwrap_or_default();
        self.len -= batch.len();
        self.bytes -= batch.iter().map(size_of).sum::<usize>();
        Arc::unwrap_or_clone(batch).into_iter().zip(receipts).collect()
    }
}

/// About how many bytes the back end must receive or copy for it.
fn size_of(settlement: &Settlement) -> usize {
    match &settlement.verdict {
        Verdict::Dead { entry, error, .. } => entry.size() + error.len(),
        Verdict::Retry { history, .. } => 14 * history.retried_at.len(),
        Verdict::Answer(answer) => answer.len(),
        Verdict::Done | Verdict::Dismissed | Verdict::HandBack => 0,
    }
}
