//! What the scheduler knows of one stream. This file connects the parts, each of which owns its state and plans its steps.
//!
//! | Part           | Steps               | Knows                                                          |
//! | -------------- | ------------------- | -------------------------------------------------------------- |
//! | [`membership`] | join, recover       | whether the stream is open, or must first recover entries      |
//! | [`poller`]     | poll, sweep, signal | how closely to follow what other processes do                  |
//! | [`intake`]     |                     | whether new entries are read or claimed, and how many at once  |
//! | [`claims`]     | claim               | what waits to be claimed                                       |
//! | [`batch`]      |                     | the deliveries that wait for their batch to be full            |
//! | [`renewals`]   | renew               | the leases that this round has yet to renew                    |
//! | [`starts`]     | note starts         | the starts that a rate limit has yet to count                  |
//! | [`outbox`]     | acknowledge, settle | the outcomes that the back end has yet to store                |
//! | [`pause`]      |                     | whether the group is paused                                    |
//! | [`steps`]      |                     | the timers, and how each kind of step is faring                |

mod batch;
mod claims;
mod delivery;
mod intake;
mod membership;
mod outbox;
mod pause;
mod poller;
mod renewals;
mod starts;
mod steps;

use std::sync::Arc;
use std::time::Duration;

use self::batch::PartialBatch;
use self::claims::Claims;
use self::delivery::Arrival;
use self::intake::Intake;
use self::membership::Membership;
use self::outbox::Outbox;
use self::pause::Pause;
use self::poller::Poller;
pub use self::renewals::MAX_RENEWAL;
use self::renewals::Renewals;
use self::starts::Starts;
use self::steps::Steps;
use super::backoff::Kind;
use super::context::Context;
use super::in_flight::{Delivery, InFlight, Load, SLOT};
use super::pace::MAX_BYTES_PER_STEP;
use super::quarantine::Admission;
use super::timers::StreamTimer;
use super::window::{Room, Shape};
use crate::error::{Code, Error, Result};
use crate::packed::Packer;
use crate::stream::consumer::notice::{FailedAttempt, Notice, Ticket};
use crate::stream::consumer::settings::Batching;
use crate::stream::consumer::step::{Action, GroupStep, Reply, StreamId};
use crate::stream::port::{
    Claim, Claimed, Joined, Lease, News, Position, QueueStatus, Renewed, Settled, Settlement, Taken, Verdict,
    Want,
};
use crate::stream::{Entry, EntryId};

pub struct NewStream {
    pub name: Arc<str>,
    pub slot: u16,
    pub joined: Joined,
    pub batching: Option<Batching>,
}

pub struct Stream {
    id: StreamId,
    name: Arc<str>,
    slot: u16,
    pub steps: Steps,
    membership: Membership,
    poller: Poller,
    intake: Intake,
    claims: Claims,
    batch: Option<PartialBatch>,
    renewals: Renewals,
    starts: Starts,
    outbox: Outbox,
    pause: Pause,
    /// The load that its read in flight is expected to bring.
    reserved_for_read: Load,
}

impl Stream {
    pub fn new(id: StreamId, NewStream { name, slot, joined, batching }: NewStream, cx: &Context) -> Self {
        let mut steps = Steps::new(id);
        Self {
            id,
            slot,
            membership: Membership::new(&joined, &mut steps, cx.now),
            poller: Poller::new(&mut steps, cx.now),
            intake: Intake::new(&cx.settings, joined.is_ordered),
            claims: Claims::default(),
            batch: batching.map(|batching| PartialBatch::new(id, name.clone(), batching)),
            renewals: Renewals::default(),
            starts: Starts::default(),
            outbox: Outbox::default(),
            pause: Pause::default(),
            reserved_for_read: 0,
            steps,
            name,
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn slot(&self) -> u16 {
        self.slot
    }

    /// The part of a handler's slot that one of its entries takes.
    pub fn weight(&self) -> Load {
        self.batch.as_ref().map_or(SLOT, |batch| SLOT / batch.size() as Load)
    }

    /// Plans every step that takes no entries.
    pub fn plan_upkeep(&mut self, cx: &mut Context) {
        let is_running = !cx.shutdown.has_begun();
        if let Some(batch) = self.batch.as_mut().filter(|_| !is_running || self.pause.is_on()) {
            batch.hand_back(&mut self.outbox, &mut self.steps, cx);
        }
        self.starts.plan(&mut self.steps, cx);
        let is_more_coming = is_running && cx.window.in_flight.count_from(self.id) > self.in_batch();
        self.outbox.plan_acknowledgement(is_more_coming, &mut self.steps, cx);
        self.outbox.plan_settlements(self.intake.settles_in_order(), &mut self.steps, cx);
        self.plan_recovery(cx);
        self.renewals.plan(&mut self.steps, cx);
        self.poller.plan_interruption(&mut self.steps, cx);
        if is_running && self.membership.is_open() {
            let is_quiet = (!self.intake.has_backlog() || self.pause.is_on())
                && !self.steps.is_taking()
                && cx.window.in_flight.count_from(self.id) == 0;
            self.poller.plan(is_quiet, self.intake.is_always_watched(), &mut self.steps, cx);
        }
        // Delayed messages are the stream's and not the group's, so they need no room and ignore a pause.
        if is_running && self.steps.is_due(Kind::MoveTimers, StreamTimer::MoveTimers, cx.now) {
            self.steps.timers.stop(StreamTimer::MoveTimers);
            self.steps.start(GroupStep::MoveTimers, cx);
        }
        if cx.shutdown.is_leaving() && self.outbox.is_empty() {
            self.membership.plan_leaving(&mut self.steps, cx);
        }
    }

    fn plan_recovery(&mut self, cx: &mut Context) {
        if self.membership.take_renewal_request(&self.steps, cx) {
            let mut leases: Vec<_> = self.outbox.leases(cx.now).collect();
            if cx.window.in_flight.count_from(self.id) > 0 {
                leases.extend(cx.leases(cx.now, Some(self.id)).map(|(_, lease)| lease));
            }
            self.renewals.begin_round(leases, &mut self.steps, cx);
        }
        self.membership.plan(self.renewals.is_done(&self.steps), &mut self.steps, cx);
    }

    /// True if it has started a claim.
    pub fn plan_claim(&mut self, admission: Admission, cx: &mut Context) -> bool {
        let reclaims = self.claims.has_expired() && self.renewals.is_done(&self.steps);
        let is_wanted =
            reclaims || admission == Admission::PoisonEntry || self.claims.is_due(&self.steps, cx.now);
        let is_allowed = admission != Admission::Nothing && self.steps.is_ready(Kind::Claim, cx.now);
        if !is_wanted || !is_allowed || !self.may_take(cx) {
            return false;
        }
        let (backoff, settings) = (&self.steps[Kind::Claim], cx.settings.clone());
        let max = backoff.share_of(claims::MAX_CLAIM).min(settings.largest_read);
        let size =
            self.intake.claim_size(&self.room(cx), self.claims.needs_free_slot(), self.batch.is_none());
        let (want, count) = match (admission, size.count.min(max)) {
            (Admission::PoisonEntry, _) => (Want::Poison, 0),
            (_, 0) => return false,
            (_, count) => (
                Want::Due { count, stalled: size.in_slots, bytes: backoff.share_of(MAX_BYTES_PER_STEP) },
                count,
            ),
        };
        cx.window.in_flight.prefetches.forget_broken(self.id, self.outbox.oldest_settlement());
        let claim = Claim {
            token: cx.new_token(),
            reclaim_after: reclaims.then_some(settings.claim_after),
            max_stalls: settings.policy.max_stalls,
            want,
            followers: size.followers.map(|followers| followers.min(max).min(settings.largest_read - 1)),
            keeps_up: cx.window.pace.keeps_up(cx.now),
            first_read: cx.window.pace.largest_read(),
            per_slot: self.batch.as_ref().map_or(1, PartialBatch::size),
            in_slot: self.batch.as_ref().filter(|batch| batch.len() > 0).map_or(0, PartialBatch::lacks),
        };
        let load = count as Load * self.weight();
        self.claims.start(claim, load, &mut self.steps, cx);
        true
    }

    pub fn plan_batch(&mut self, cx: &mut Context) {
        let is_filling =
            self.claims.expects_entries() || (self.intake.has_backlog() && self.reserved_for_read > 0);
        if let Some(batch) = self.batch.as_mut().filter(|_| !is_filling) {
            batch.plan(&mut self.steps, cx);
        }
    }

    /// Takes the result of one of its steps.
    pub fn complete(
        &mut self,
        step: GroupStep,
        started_at: Duration,
        reply: Result<Reply>,
        cx: &mut Context,
    ) {
        let kind = Kind::of(&step);
        self.steps.end(kind, &reply, cx);
        if reply.is_ok() && matches!(kind, Kind::Recover | Kind::Poll | Kind::Acknowledge) {
            cx.window.pace.note_round_trip(cx.now.saturating_sub(started_at));
        }
        if !matches!(kind, Kind::Join | Kind::Renew | Kind::Sweep | Kind::Signal | Kind::Leave) {
            cx.note_progress();
        }
        match (step, reply) {
            (GroupStep::Join, Ok(Reply::Joined(joined))) => {
                let was_awaited = self.membership.on_joined(&joined, &mut self.steps, cx.now);
                if was_awaited && joined.created_group {
                    cx.tell(Notice::GroupRecreated { stream: self.name.to_string() });
                }
            }
            (GroupStep::Recover(_), Ok(Reply::Recovered(recovered))) => {
                // The poll finds what was recovered, which then runs before anything new.
                let is_open = self.membership.on_recovered(&recovered, &mut self.steps, cx.now);
                if is_open {
                    self.poller.poll_before_reading();
                }
            }
            (GroupStep::Recover(_), Err(_)) => self.rejoin(cx),
            (GroupStep::Poll(_), Ok(Reply::QueueStatus(status))) => {
                self.poller.on_polled(&status, &mut self.steps, cx);
                self.take_status(&status, started_at, cx);
            }
            (GroupStep::Poll(_), Err(error)) => {
                self.poller.request();
                if error.code == Code::ServerError {
                    self.rejoin(cx);
                }
            }
            (GroupStep::Claim(claim), Ok(Reply::Claimed(claimed, packed))) => {
                self.on_claimed(claim, (claimed, packed), started_at, cx);
            }
            (GroupStep::Claim(_), Err(error)) => {
                self.claims.release_room(cx);
                self.on_take_failed(&error, cx);
            }
            (GroupStep::Renew(leases), Ok(Reply::Renewed(renewed))) => self.on_renewed(&leases, &renewed, cx),
            (GroupStep::Renew(_), _) => {
                self.renewals.abandon_round();
                self.membership.on_renewal_failed();
            }
            (GroupStep::NoteStarts(_), Ok(Reply::QueueStatus(status))) => {
                self.take_status(&status, started_at, cx)
            }
            (GroupStep::NoteStarts(starts), _) => self.starts.put_back(starts),
            (GroupStep::Acknowledge { ids, .. }, reply) => self.outbox.on_acknowledged(ids, reply.is_ok()),
            (GroupStep::Settle(batch), Ok(Reply::Settled(settled))) => self.on_settled(batch, &settled, cx),
            (GroupStep::Settle(batch), _) => self.outbox.put_back(batch),
            (GroupStep::MoveTimers, Ok(Reply::TimersMoved(wait))) => self.expect_timers(wait, cx.now),
            // It is not tried again, since the wait that it was to end ends by itself.
            (GroupStep::Signal, _) => self.steps.forgive(Kind::Signal, cx),
            (GroupStep::Leave, _) => self.membership.on_left(),
            _ => {}
        }
        if self.intake.is_always_watched() && matches!(kind, Kind::Claim | Kind::NoteStarts) {
            self.poller.request_if_cold();
        }
    }

    fn on_claimed(
        &mut self,
        claim: Claim,
        (claimed, packed): (Claimed, Packer),
        asked_at: Duration,
        cx: &mut Context,
    ) {
        self.claims.on_claimed(&claimed, &self.name, cx);
        self.note_pause(claimed.status.is_paused, asked_at, cx);
        let arrival = self.arrival(claim.token, Some(claimed.at));
        let first_ticket = self.deliver(arrival, claimed.entries.into_iter(), packed, cx);
        if claim.want == Want::Poison {
            cx.quarantine.on_claimed(first_ticket, &mut cx.timers, cx.now);
        }
        self.take_status(&claimed.status, asked_at, cx);
    }

    fn on_renewed(&mut self, leases: &[Lease], renewed: &Renewed, cx: &mut Context) {
        renewals::revoke_lost(self.id, leases, renewed, cx);
        if !self.renewals.take_stale() || !renewed.has_peers {
            return;
        }
        if let Some(batch) = self.batch.as_mut().filter(|batch| batch.is_overdue(&self.steps, cx)) {
            batch.hand_back(&mut self.outbox, &mut self.steps, cx);
        }
        if cx.window.has_queue() {
            cx.tell(Notice::Recall { waited: cx.recall_after().as_millis() as u32 });
        }
    }

    fn on_settled(&mut self, batch: Arc<Vec<Settlement>>, settled: &Settled, cx: &mut Context) {
        let stored = self.outbox.on_settled(batch, settled);
        if settled.has_freed || self.intake.awaits_settlements() {
            self.claims.expect(Duration::ZERO, &mut self.steps, cx.now);
        } else if let Some(wait) = stored.first_retry {
            self.claims.expect(wait, &mut self.steps, cx.now);
        }
        if stored.pauses > 0 {
            self.pause.on_stored(stored.pauses, cx.now);
            self.poller.request();
        }
        if !stored.verdicts.is_empty() {
            cx.tell(Notice::Settled { verdicts: stored.verdicts });
        }
    }

    /// Takes what a step that began at `asked_at` has learnt of the group.
    fn take_status(&mut self, status: &QueueStatus, asked_at: Duration, cx: &mut Context) {
        if status.has_leases || status.holds_back || status.is_paused {
            cx.note_activity();
        }
        if self.intake.follow(&cx.settings, status.is_ordered) {
            // What was read has no key lock, and what was claimed has one that is no longer needed.
            cx.tell(Notice::HandBack { stream: self.name.to_string() });
            self.steps.forgive(Kind::Read, cx);
            self.steps.forgive(Kind::Watch, cx);
            cx.note_activity();
        }
        self.expect_timers(status.timers_due, cx.now);
        self.claims.take_status(status, &mut self.steps, cx.now);
        if status.position.is_some() || self.intake.is_always_watched() {
            self.poller.set_position(status.position);
        }
        if let Some(batch) = &mut self.batch {
            batch.note_limit(status.holds_back);
        }
        self.note_pause(status.is_paused, asked_at, cx);
        if status.has_poison {
            self.on_poison(cx);
        }
    }

    pub fn on_poison(&mut self, cx: &mut Context) {
        self.poller.warm_up(cx.now);
        if self.membership.is_open() {
            cx.quarantine.request(self.id, &mut cx.timers, cx.now);
        }
    }

    /// A read or a claim has failed. Unless the server refused it, it may have taken entries that never arrived.
    pub fn on_take_failed(&mut self, error: &Error, cx: &mut Context) {
        if error.code != Code::ServerError {
            self.membership.note_lost_reply();
        }
        self.rejoin(cx);
    }

    fn rejoin(&mut self, cx: &mut Context) {
        self.membership.rejoin();
        cx.quarantine.withdraw(self.id);
    }

    fn expect_timers(&mut self, wait: Option<Duration>, now: Duration) {
        wait.into_iter().for_each(|wait| self.steps.timers.set_by(StreamTimer::MoveTimers, now + wait));
    }

    fn note_pause(&mut self, is_paused: bool, asked_at: Duration, cx: &mut Context) {
        if self.pause.take_status(is_paused, asked_at) {
            self.on_paused(cx);
        }
    }

    fn on_paused(&mut self, cx: &mut Context) {
        cx.tell(Notice::HandBack { stream: self.name.to_string() });
        self.steps.forgive(Kind::Read, cx);
    }

    fn arrival(&self, token: Arc<str>, claimed_at: Option<u64>) -> Arrival {
        Arrival { stream: self.id, token, claimed_at, weight: if self.batch.is_some() { 0 } else { SLOT } }
    }

    /// Passes entries to JavaScript or to the partial batch. Gives the first ticket that JavaScript gets for them.
    fn deliver(
        &mut self,
        arrival: Arrival,
        entries: impl ExactSizeIterator<Item = Taken>,
        packed: Packer,
        cx: &mut Context,
    ) -> Option<Ticket> {
        let count = entries.len() as Ticket;
        if count == 0 {
            return None;
        }
        let is_usable = arrival.claimed_at.is_some() || self.intake.reading().is_some();
        if cx.shutdown.has_begun() || self.pause.is_on() || !is_usable {
            entries.for_each(|taken| self.outbox.hand_back(&arrival.refuse(taken, cx), cx.now));
            return None;
        }
        let (first_ticket, again, prefetches) = arrival.accept(entries, cx);
        self.poller.warm_up(cx.now);
        if let Some(batch) = &mut self.batch {
            return batch.fill(first_ticket..first_ticket + count, again, &mut self.steps, cx);
        }
        let notice = Notice::Entries { stream: self.name.to_string(), first_ticket, again, prefetches };
        cx.act(Action::Tell(notice, Some(packed)));
        Some(first_ticket)
    }

    /// Whether anything but room stands in the way of taking entries.
    pub fn may_take(&self, cx: &Context) -> bool {
        let window =
            || cx.settings.concurrency * (SLOT / self.weight()) as usize + cx.window.entries_ahead(cx.now);
        !cx.shutdown.has_begun()
            && self.membership.is_open()
            && !self.pause.is_being_stored()
            && !self.outbox.is_congested(window)
            && !cx.is_hung()
    }

    /// Whether earlier entries of this stream await room, so that no stream's new entries may take it.
    pub fn has_priority(&self, cx: &Context) -> bool {
        (self.claims.is_urgent() || (self.claims.has_expired() && self.renewals.is_done(&self.steps)))
            && !self.steps[Kind::Claim].is_failing()
            && self.may_take(cx)
    }

    pub fn can_sleep(&self, now: Duration) -> bool {
        let has_claimable = self.claims.has_expired() || self.steps.timers.is_due(StreamTimer::Claim, now);
        self.poller.is_cold() && !(self.membership.is_open() && has_claimable)
    }

    pub fn next_timer(&self, now: Duration) -> Duration {
        self.steps.timers.next_after(now)
    }

    fn in_batch(&self) -> usize {
        self.batch.as_ref().map_or(0, PartialBatch::len)
    }

    fn room<'a>(&self, cx: &'a Context) -> Room<'a> {
        let first_batch = self.batch.as_ref().filter(|batch| !batch.has_one_out(&cx.window.in_flight));
        let first_batch_lacks = first_batch.map_or(0, PartialBatch::lacks);
        cx.window.room(Shape { weight: self.weight(), in_batch: self.in_batch(), first_batch_lacks }, cx.now)
    }
}

/// What the [`Fetcher`](super::fetcher::Fetcher) asks and tells.
impl Stream {
    pub fn may_read(&self, cx: &Context) -> bool {
        self.intake.reading().is_some()
            && self.poller.is_warm()
            && !self.pause.is_on()
            && self.steps.is_ready(Kind::Read, cx.now)
            && self.may_take(cx)
    }

    /// How many new entries to read now. It is 0 until a worthwhile batch fits.
    pub fn read_size(&self, cx: &Context) -> usize {
        let max =
            self.steps[Kind::Read].share_of(cx.window.pace.largest_read()).min(cx.settings.largest_read);
        self.intake.reading().map_or(0, |reading| reading.read_size(&self.room(cx)).min(max))
    }

    /// Where to watch the stream from, if it should be watched now.
    pub fn watch_position(&self, cx: &Context) -> Option<Position> {
        let position =
            self.poller.position().filter(|_| self.poller.is_cold() || self.intake.is_always_watched())?;
        let is_ready =
            !cx.shutdown.has_begun() && self.membership.is_open() && self.steps.is_ready(Kind::Watch, cx.now);
        is_ready.then(|| Position { entry: position.entry.filter(|_| !self.pause.is_on()), ..position })
    }

    /// Where to watch it from ahead of a read, if the consumer is idle.
    pub fn idle_position(&self, cx: &Context) -> Option<Position> {
        self.poller.position().filter(|_| cx.is_idle())
    }

    pub fn has_backlog(&self) -> bool {
        self.intake.has_backlog()
    }

    pub fn note_backlog(&mut self, has_backlog: bool) {
        self.intake.note_backlog(has_backlog);
    }

    pub fn is_probe_due(&self, now: Duration) -> bool {
        self.poller.probe_at() <= now
    }

    pub fn is_worth_probing(&self, now: Duration) -> bool {
        self.has_backlog() || self.is_probe_due(now)
    }

    pub fn await_probe(&mut self) {
        self.steps.timers.set(StreamTimer::Probe, self.poller.probe_at());
    }

    pub fn schedule_probe(&mut self, cx: &Context) {
        self.poller.schedule_probe(cx);
    }

    pub fn note_long_wait(&mut self, is_waiting: bool) {
        self.poller.note_long_wait(is_waiting);
    }

    /// A read is starting, which is expected to bring so many entries.
    pub fn begin_read(&mut self, expected: usize, cx: &mut Context) {
        self.steps.begin(Kind::Read);
        self.reserved_for_read = expected as Load * self.weight();
        cx.window.reserved.for_reads += self.reserved_for_read;
    }

    pub fn release_read_room(&mut self, cx: &mut Context) {
        cx.window.reserved.for_reads -= std::mem::take(&mut self.reserved_for_read);
    }

    pub fn on_read(&mut self, entries: Vec<Entry>, packed: Packer, token: Arc<str>, cx: &mut Context) {
        self.deliver(self.arrival(token, None), entries.into_iter().map(Taken::from), packed, cx);
    }

    pub fn on_news(&mut self, news: News, cx: &mut Context) {
        self.poller.set_position(None);
        match news {
            News::Signal => self.poller.request(),
            News::Entry if self.intake.is_always_watched() => {
                self.claims.expect(Duration::ZERO, &mut self.steps, cx.now)
            }
            News::Entry => {
                self.intake.note_backlog(true);
                self.poller.warm_up(cx.now);
            }
        }
    }

    /// The news that ended an idle consumer's wait. Its read has taken the new entry, unless another member did.
    pub fn on_news_before_read(&mut self, news: News, cx: &mut Context) {
        match news {
            News::Signal => self.poller.poll_before_reading(),
            News::Entry => cx.note_activity(),
        }
    }

    /// A poll shows whether the stream is at fault, and what was missed. Only if the next watch fails too is the stream
    /// read, which gets past an entry that a watch cannot. Doing so at once would warm every cold stream at each
    /// time-out, and so add to the load that caused it.
    pub fn on_watch_failed(&mut self, cx: &mut Context) {
        self.on_news(if self.steps[Kind::Watch].failures() > 1 { News::Entry } else { News::Signal }, cx);
    }
}

/// Outcomes and leases. A stream that has deliveries is never cold, so none of these has to wake it.
impl Stream {
    pub fn on_start(&mut self, ticket: Ticket, now: Duration) {
        self.starts.note(ticket, &mut self.steps, now);
    }

    pub fn on_success(&mut self, delivery: &Delivery, now: Duration) {
        self.outbox.finish(delivery, now);
    }

    pub fn on_answer(&mut self, delivery: &Delivery, answer: Arc<[u8]>, now: Duration) {
        self.outbox.settle(
            Settlement { lease: delivery.lease(), verdict: Verdict::Answer(answer) },
            None,
            now,
        );
    }

    pub fn on_failure(&mut self, delivery: Delivery, failure: FailedAttempt, cx: &mut Context) {
        let ticket = failure.ticket;
        let settlement = delivery::judge(delivery, failure, &cx.settings.policy);
        if matches!(settlement.verdict, Verdict::Retry { pauses_group: true, .. }) && self.pause.ask() {
            self.on_paused(cx);
        }
        self.outbox.settle(settlement, Some(ticket), cx.now);
    }

    pub fn hand_back(&mut self, delivery: &Delivery, now: Duration) {
        self.outbox.hand_back(delivery, now);
    }

    pub fn dismiss(&mut self, id: EntryId, cx: &mut Context) {
        cx.window.in_flight.dismiss(self.id, id);
        let lease = Lease { id, token: cx.new_token() };
        self.outbox.settle(Settlement { lease, verdict: Verdict::Dismissed }, None, cx.now);
    }

    pub fn has_outcomes(&self) -> bool {
        !self.outbox.is_empty()
    }

    /// The leases of the outcomes that were reported by `time`.
    pub fn outcome_leases(&self, time: Duration) -> impl Iterator<Item = Lease> {
        self.outbox.leases(time)
    }

    /// One of its deliveries has been held for long enough to be recalled.
    pub fn note_stale(&mut self) {
        self.renewals.note_stale();
    }

    /// True if that begins a round of renewals.
    pub fn offer_renewals(&mut self, leases: Vec<Lease>, cx: &mut Context) -> bool {
        self.renewals.offer(leases, &mut self.steps, cx)
    }

    /// Whether `close` should wait for it until its timeout.
    pub fn must_finish(&self) -> bool {
        self.has_outcomes() || self.membership.is_handing_back(&self.steps)
    }

    pub fn has_left(&self) -> bool {
        self.membership.has_left()
    }
}

/// For `advanceTime`.
impl Stream {
    /// Whether it has yet to store what it knows, or to learn what is due.
    pub fn is_behind(&self) -> bool {
        let is_polling = self.poller.is_requested() || !self.steps[Kind::Poll].is_idle();
        self.has_outcomes()
            || !self.starts.is_empty()
            || self.membership.is_opening(&self.steps)
            || (self.claims.has_expired() && !self.steps[Kind::Renew].is_idle())
            || [Kind::Claim, Kind::NoteStarts].into_iter().any(|kind| !self.steps[kind].is_idle())
            || (self.membership.is_open() && is_polling && !self.steps[Kind::Poll].is_failing())
    }

    pub fn runs_batch_since(&self, since: Duration, in_flight: &InFlight) -> bool {
        self.batch.as_ref().is_some_and(|batch| batch.released_at() >= since && batch.has_one_out(in_flight))
    }

    pub fn batch_due_at(&self) -> Option<Duration> {
        self.steps.timers.get(StreamTimer::Batch)
    }

    pub fn clock_jumped(&mut self, by: Duration) {
        if let Some(at) = self.batch_due_at() {
            self.steps.timers.set(StreamTimer::Batch, at.saturating_sub(by));
        }
        self.poller.request();
    }
}
