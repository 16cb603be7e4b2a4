//! The scheduler: every decision that a consumer makes, as a state machine with no I/O, tasks or clock of its own.
//!
//! Events go in: [`listen`](Scheduler::listen), [`report`](Scheduler::report), [`dismiss`](Scheduler::dismiss),
//! [`close`](Scheduler::close), and [`complete`](Scheduler::complete) with the reply to a step. They only change state.
//! [`plan`](Scheduler::plan) then gives the steps to start, the notices for JavaScript, and the time at which to plan
//! again, which is the earliest in the [`timers`]. JavaScript decides which entry starts in which slot, for speed.
//!
//! This file only routes events. Each part below owns its state.
//!
//! | Part           | Knows                                                                      |
//! | -------------- | -------------------------------------------------------------------------- |
//! | [`stream`]     | everything about one stream, in parts of its own                           |
//! | [`fetcher`]    | the reads and watches, each of which may cover several streams             |
//! | [`agenda`]     | which streams a plan must visit, and in what order                         |
//! | [`window`]     | the deliveries [`in_flight`], the [`pace`], and so how many more fit       |
//! | [`quarantine`] | whether a poison entry is to run alone                                     |
//! | [`shutdown`]   | how far `close` has got                                                    |
//! | [`watchdog`]   | whether the event loop is still running                                    |
//! | [`health`]     | which steps are failing                                                    |
//!
//! The last five concern every stream, so they travel together in the [`Context`].
//!
//! # The life of a delivery
//!
//! ```text
//! read or claim ─▶ in flight ─report─▶ its stream's outbox ─acknowledge or settle─▶ forgotten
//!                      │ a renewal finds that the lease is lost
//!                      └─▶ void: it keeps its slot until it is reported, and its outcome is dropped
//! ```
//!
//! # The order of steps
//!
//! Each kind of step on each stream has its own [`backoff`] state, so steps run side by side and one that fails stops
//! no other. Only these orders are kept:
//!
//! - Expired leases are not reclaimed while our own renewal is under way or failing, since they could be our own.
//! - Nothing new is read while an entry that was recovered, handed back or stalled is due.
//! - Nothing is recovered until no read or claim is in flight, and all that we hold has been renewed.

mod agenda;
mod backoff;
mod connections;
mod context;
mod fetcher;
mod health;
mod in_flight;
mod pace;
mod prefetches;
mod quarantine;
mod shutdown;
mod stream;
#[cfg(test)]
mod tests;
mod timers;
mod watchdog;
mod window;

use std::sync::Arc;
use std::time::Duration;

use self::agenda::Agenda;
use self::context::Context;
use self::fetcher::Fetcher;
use self::health::Backoff;
use self::quarantine::Admission;
use self::shutdown::{Remaining, Transition};
use self::stream::Stream;
pub use self::stream::{MAX_RENEWAL, NewStream};
use self::timers::Timer;
use super::notice::{Notice, Report, Ticket};
use super::settings::Settings;
use super::step::{Action, Reply, Step};
use crate::error::Result;
use crate::stream::EntryId;
use crate::stream::port::Lease;

pub struct Scheduler {
    cx: Context,
    /// By `StreamId`.
    streams: Vec<Stream>,
    agenda: Agenda,
    fetcher: Fetcher,
}

pub struct Plan {
    pub actions: Vec<Action>,
    /// When to plan again, if no event comes first.
    pub wake_at: Duration,
    /// Since the last plan, an outcome was stored, or a poll or a claim has ended.
    pub has_progressed: bool,
    pub has_ended: bool,
}

impl Scheduler {
    pub fn new(settings: Arc<Settings>, instance: String, backoff: Backoff) -> Self {
        Self {
            cx: Context::new(settings, instance, backoff),
            streams: Vec::new(),
            agenda: Agenda::default(),
            fetcher: Fetcher::default(),
        }
    }

    /// Adds a stream whose group has been joined. Its `StreamId` is the number of those before it.
    pub fn listen(&mut self, stream: NewStream, now: Duration) {
        self.cx.now = now;
        let id = self.streams.len();
        self.fetcher.note_slot(stream.slot);
        self.streams.push(Stream::new(id, stream, &self.cx));
        self.cx.stream_count += 1;
        self.agenda.wake(id);
    }

    /// From now on, no read or watch names streams of two slots.
    pub fn separate_slots(&mut self) {
        self.fetcher.separate_slots();
    }

    /// Takes what JavaScript says of its deliveries.
    pub fn report(&mut self, Report { started, done, answered, failed, unstarted }: Report, now: Duration) {
        let (cx, streams) = (&mut self.cx, &mut self.streams);
        cx.now = now;
        cx.watchdog.note_life(now);
        cx.window.note_finished(done.len() + answered.len() + failed.len(), now);
        if !cx.window.in_flight.is_empty() {
            cx.note_activity();
        }

        let unfinished = failed.iter().map(|failure| failure.ticket).chain(unstarted.iter().copied());
        let prefetches: Vec<_> =
            unfinished.filter_map(|ticket| cx.window.in_flight.break_prefetch(ticket, now)).collect();
        if !prefetches.is_empty() {
            cx.tell(Notice::PrefetchesBroken { prefetches });
        }
        for ticket in done {
            if let Some(delivery) = cx.window.in_flight.take(ticket) {
                streams[delivery.stream].on_success(&delivery, now);
            }
        }
        for (ticket, answer) in answered {
            if let Some(delivery) = cx.window.in_flight.take(ticket) {
                streams[delivery.stream].on_answer(&delivery, answer, now);
            }
        }
        for failure in failed {
            match cx.window.in_flight.take(failure.ticket) {
                Some(delivery) => streams[delivery.stream].on_failure(delivery, failure, cx),
                None => cx.tell(Notice::Settled { verdicts: vec![(failure.ticket, None)] }),
            }
        }
        for ticket in unstarted {
            if let Some(delivery) = cx.window.in_flight.take(ticket) {
                streams[delivery.stream].hand_back(&delivery, now);
            }
        }
        for ticket in started {
            if let Some(delivery) = cx.window.in_flight.get(ticket) {
                streams[delivery.stream].on_start(ticket, now);
            }
        }
        if let Some(next) = cx.quarantine.end_if_finished(&cx.window.in_flight) {
            streams[next].on_poison(cx);
            self.agenda.wake(next);
        }
    }

    /// Acknowledges an entry on the user's word. False if the consumer does not listen to that stream.
    pub fn dismiss(&mut self, stream: &str, entry: EntryId, now: Duration) -> bool {
        self.cx.now = now;
        let Some(id) = self.streams.iter().position(|known| known.name() == stream) else { return false };
        self.streams[id].dismiss(entry, &mut self.cx);
        self.agenda.wake(id);
        true
    }

    /// JavaScript has answered a ping.
    pub fn pong(&mut self, now: Duration) {
        self.cx.watchdog.note_life(now);
    }

    /// A second call can only shorten the wait.
    pub fn close(&mut self, limit: Duration, now: Duration) {
        self.cx.shutdown.begin(now.saturating_add(limit), &mut self.cx.timers);
    }

    /// Takes the result of a step that a plan has started.
    pub fn complete(&mut self, step: Step, started_at: Duration, reply: Result<Reply>, now: Duration) {
        self.cx.now = now;
        match step {
            Step::Group(id, step) => {
                self.agenda.wake(id);
                self.streams[id].complete(step, started_at, reply, &mut self.cx);
            }
            Step::Read { streams: ids, count, route, .. } => {
                ids.iter().for_each(|id| self.agenda.wake(*id));
                self.fetcher.on_read((&ids, count, route), reply, &mut self.streams, &mut self.cx);
            }
            Step::Watch { streams: watched, route } => {
                let ids: Vec<_> = watched.into_iter().map(|(id, _)| id).collect();
                // The next blocking watch must also cover the streams that turned cold during this one.
                match route.is_shared() {
                    true => ids.iter().for_each(|id| self.agenda.wake(*id)),
                    false => self.agenda.wake_all(self.streams.len()),
                }
                self.fetcher.on_watch((&ids, route), reply, &mut self.streams, &mut self.cx);
            }
        }
    }

    pub fn plan(&mut self, now: Duration) -> Plan {
        self.cx.now = now;
        self.plan_shutdown();
        self.plan_renewal_round();

        let order = self.agenda.visit(now);
        for &id in &order {
            self.streams[id].plan_upkeep(&mut self.cx);
            let admission = self.admission(id);
            if self.streams[id].plan_claim(admission, &mut self.cx) {
                self.agenda.note_served(id);
            }
        }
        if !self.is_quarantining() && !order.iter().any(|id| self.streams[*id].has_priority(&self.cx)) {
            let served = self.fetcher.plan_reads(&order, &mut self.streams, &mut self.cx);
            served.into_iter().for_each(|id| self.agenda.note_served(id));
        }
        self.fetcher.plan_watches(&order, &mut self.streams, &mut self.cx);

        let mut wake_at = self.cx.timers.next_after(now);
        for &id in &order {
            let stream = &mut self.streams[id];
            // After the reads, so that it knows what is on its way.
            stream.plan_batch(&mut self.cx);
            match stream.can_sleep(now) {
                true => self.agenda.sleep(id, stream.next_timer(now)),
                false => wake_at = wake_at.min(stream.next_timer(now)),
            }
        }
        let (actions, has_progressed) = self.cx.take_output();
        let wake_at = wake_at.min(self.agenda.next_waking());
        Plan { actions, wake_at, has_progressed, has_ended: self.cx.shutdown.has_ended() }
    }

    fn plan_shutdown(&mut self) {
        let cx = &mut self.cx;
        while cx.shutdown.has_begun() {
            let remaining = Remaining {
                has_deliveries: !cx.window.in_flight.is_empty(),
                has_outcomes: self.streams.iter().any(Stream::must_finish),
                has_streams: !self.streams.iter().all(Stream::has_left),
            };
            match cx.shutdown.advance(remaining, cx.window.pace.round_trip(), &mut cx.timers, cx.now) {
                Some(Transition::Abort) => cx.tell(Notice::Abort),
                Some(Transition::Leave) => self.agenda.wake_all(self.streams.len()),
                None => return,
            }
        }
    }

    /// One pass over the deliveries serves every stream.
    fn plan_renewal_round(&mut self) {
        let (now, period) = (self.cx.now, self.cx.settings.renewal_period());
        if self.cx.shutdown.is_leaving() || self.cx.timers.is_running(Timer::Renewal, now) {
            return;
        }
        self.cx.timers.set(Timer::Renewal, now + period);
        if self.cx.window.in_flight.load() > 0 && self.cx.watchdog.take_ping(now) {
            self.cx.tell(Notice::Ping);
        }
        for id in self.cx.window.in_flight.streams_held_since(now.saturating_sub(self.cx.recall_after())) {
            self.streams[id].note_stale();
        }
        for (id, leases) in self.leases(now.saturating_sub(period / 2)).into_iter().enumerate() {
            if self.streams[id].offer_renewals(leases, &mut self.cx) {
                self.agenda.wake(id);
            }
        }
    }

    /// For each stream, the leases that were taken by `time`, and those of the outcomes reported by then.
    fn leases(&mut self, time: Duration) -> Vec<Vec<Lease>> {
        let mut leases: Vec<Vec<_>> =
            self.streams.iter().map(|stream| stream.outcome_leases(time).collect()).collect();
        self.cx.leases(time, None).for_each(|(id, lease)| leases[id].push(lease));
        leases
    }

    fn is_quarantining(&self) -> bool {
        let Context { quarantine, timers, now, .. } = &self.cx;
        match quarantine.awaited_stream() {
            Some(id) => self.streams[id].may_take(&self.cx),
            None => quarantine.is_running_alone(timers, *now),
        }
    }

    fn admission(&self, id: usize) -> Admission {
        let Context { quarantine, timers, window, now, .. } = &self.cx;
        if quarantine.awaited_stream() != Some(id) {
            return if self.is_quarantining() { Admission::Nothing } else { Admission::Anything };
        }
        let is_clear = window.is_empty() && !self.streams.iter().any(Stream::has_outcomes);
        let has_waited = !timers.is_running(Timer::Quarantine, *now) && window.has_free_slot();
        if is_clear || has_waited { Admission::PoisonEntry } else { Admission::Nothing }
    }
}

/// What `listen`, `drain` and `advanceTime` ask and tell.
impl Scheduler {
    pub fn has_streams(&self) -> bool {
        !self.streams.is_empty()
    }

    pub fn is_closing(&self) -> bool {
        self.cx.shutdown.has_begun()
    }

    /// While any call of `drain` waits, no batch waits to be full.
    pub fn note_drain(&mut self, is_waiting: bool) {
        self.cx.drains = if is_waiting { self.cx.drains + 1 } else { self.cx.drains - 1 };
    }

    pub fn has_free_slot(&self) -> bool {
        self.cx.window.has_free_slot()
    }

    /// Whether something is running, or has an outcome that is not yet stored.
    pub fn has_work(&self) -> bool {
        self.cx.window.in_flight.load() > 0 || self.streams.iter().any(Stream::has_outcomes)
    }

    /// If the consumer holds nothing, a value that stays the same until it next takes an entry.
    pub fn idle_mark(&self) -> Option<Ticket> {
        let in_flight = &self.cx.window.in_flight;
        (in_flight.is_empty() && !self.has_work()).then(|| in_flight.next_ticket())
    }

    /// Whether the scheduler has yet to catch up with the clock, or runs something that was claimed after `since`.
    pub fn has_due_work(&self, since: Duration) -> bool {
        let in_flight = &self.cx.window.in_flight;
        (!self.is_closing() && self.streams.iter().any(Stream::is_behind))
            || in_flight.has_claimed_since(since)
            || self.streams.iter().any(|stream| stream.runs_batch_since(since, in_flight))
    }

    /// Until the first batch's wait is over, in whole milliseconds.
    pub fn next_batch_due(&self, now: Duration) -> Option<Duration> {
        let first = self.streams.iter().filter_map(Stream::batch_due_at).min()?;
        Some(Duration::from_millis(first.saturating_sub(now).as_micros().div_ceil(1000) as u64))
    }

    /// The back end's clock has jumped, so anything may be due. Gives each stream's leases, to be renewed at once.
    pub fn clock_jumped(&mut self, by: Duration) -> Vec<Vec<Lease>> {
        self.streams.iter_mut().for_each(|stream| stream.clock_jumped(by));
        self.agenda.wake_all(self.streams.len());
        self.leases(Duration::MAX)
    }
}
