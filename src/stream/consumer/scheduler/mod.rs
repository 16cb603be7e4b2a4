//! The scheduler: every decision that a consumer makes, as a state machine with no I/O, tasks or clock of its own.
//!
//! Events go in: [`listen`](Scheduler::listen), [`report`](Scheduler::report), [`dismiss`](Scheduler::dismiss),
//! [`close`](Scheduler::close), and [`complete`](Scheduler::complete) with the reply to a step. They only change state.
//! [`plan`](Scheduler::plan) then compares the state with the time, and gives the steps to start, the notices for the
//! handlers' side, and when to ask again. Which entry starts in which slot is left to JavaScript, for speed.
//!
//! # The consumer: [`Stage`](closing::Stage)
//!
//! ```text
//! Running ─close─▶ Draining ─its timeout─▶ Aborting ─half a second─▶ Parting ─all have left─▶ Ended
//!                     └──────────── nothing is held ──────┴────────────▶
//! ```
//!
//! Only `Running` takes entries; one that arrives later is handed back. Leases are renewed until `Parting`.
//!
//! # Each stream: [`Phase`] and [`Attention`]
//!
//! ```text
//! listen ─▶ Renewing ─▶ Adopting ─▶ Open ─▶ Left
//!              ▲                      │ a read or a claim failed, or the group is gone
//!              └────── Rejoining ◀────┘
//! ```
//!
//! Only an `Open` stream gives entries. The phases before it recover what is under the consumer's name and not in its
//! hands, which a dead predecessor or a lost reply leaves. [`recovering`] has the details.
//!
//! ```text
//! Cold ─news of an entry─▶ Waking ─a poll─▶ Warm ─two quiet seconds, among many streams─▶ Cold
//! ```
//!
//! A `Warm` stream is read, and looked at every 400 ms for what other processes have done. A `Cold` one is only watched,
//! which takes nothing, and is seldom looked at. The look between the two learns of a pause before anything is read.
//!
//! # Each delivery
//!
//! ```text
//! read or claim ─▶ the ledger ─report─▶ its stream's outbox ─acknowledge or settle─▶ forgotten
//!                      │ a renewal finds the lease lost, or the user dismisses it
//!                      └─▶ void: it keeps its slot until it is reported, and its outcome is dropped
//! ```
//!
//! Where the handler takes batches, a delivery is first gathered with others. [`batching`] has the details.
//!
//! # Rules
//!
//! Order by key, a rate limit and group concurrency hold across the group, so the back end enforces them. A consumer
//! that has any never reads: its streams are watched, and new entries come by claims. What is left to the scheduler is
//! to keep a key's entries in [`prefetches`], and to say when entries have started ([`starting`]). A [pause](pausing) stops
//! the reads and claims of any consumer.
//!
//! # Steps
//!
//! | Step                | When                                                        | Module       |
//! | ------------------- | ----------------------------------------------------------- | ------------ |
//! | read, watch         | there is [`room`]; a stream is cold                         | [`reading`]  |
//! | look, claim, sweep  | on a timer or at the wake-up signal; something is due and has room    | [`claiming`] |
//! | acknowledge, settle | the outbox has outcomes                                     | [`settling`] |
//! | renew               | each second, or four times in `claimAfter` if that is more  | [`renewing`] |
//! | note starts         | entries have started under a rate limit                     | [`starting`] |
//! | move timers         | a poll or the last move said that one is due                | [`timers`]   |
//! | join, adopt         | the stream is not open                                      | [`recovering`] |
//! | leave               | the consumer is parting, and the stream has nothing left    | [`closing`]  |
//!
//! Each kind of step on each stream has an [`BackoffState`](backoff::BackoffState) of its own: what is in flight, the failures in a
//! row, the pause after one, and how far its batches have been halved. So steps run side by side, and one that fails
//! stops no other. The consumer is healthy while no effort is failing. Only these orders are kept:
//!
//! - Expired leases are not reclaimed while our own renewal is under way or failing, lest we seize our own.
//! - Nothing new is read while an entry that was recovered, handed back or stalled is due.
//! - Nothing is recovered until no read or claim is in flight, and all that we hold has been renewed.

mod advancing;
mod backoff;
mod batching;
mod claiming;
mod closing;
mod connections;
mod delivering;
mod in_flight;
mod outbox;
mod pace;
mod partial;
mod pausing;
mod prefetches;
mod quarantine;
mod reading;
mod recovering;
mod renewing;
mod room;
mod settling;
mod starting;
mod stream;
#[cfg(test)]
mod tests;
mod timers;

use std::collections::BTreeSet;
use std::mem::take;
use std::sync::Arc;
use std::time::Duration;

use self::backoff::Kind;
use self::closing::Stage;
use self::connections::BlockingConnections;
use self::in_flight::InFlight;
use self::pace::Pace;
use self::quarantine::Quarantine;
pub use self::renewing::MAX_RENEWAL;
pub use self::stream::NewStream;
use self::stream::{Alarm, Attention, Phase, Stream};
use super::notice::Notice;
use super::settings::Settings;
use super::step::{Action, GroupStep, Reply, Step, StreamId};
use crate::error::{Error, Result};

/// The pause after so many failures in a row.
pub type Backoff = Box<dyn Fn(u32) -> Duration + Send>;

pub struct Scheduler {
    settings: Arc<Settings>,
    instance: String,
    backoff: Backoff,
    /// The time of the event or the plan in hand.
    now: Duration,
    stage: Stage,
    streams: Vec<Stream>,
    /// The streams that a plan visits. The rest are cold, and sleep until an event or their time in `asleep`.
    awake: BTreeSet<StreamId>,
    asleep: BTreeSet<(Duration, StreamId)>,
    /// The stream that is first offered room. It moves past each that takes some.
    first_served: StreamId,
    in_flight: InFlight,
    pace: Pace,
    connections: BlockingConnections,
    quarantine: Quarantine,
    /// The load that reads and claims in flight are expected to bring.
    promised: room::Promised,
    renew_at: Duration,
    /// When the handlers' side last showed a sign of life.
    heard_at: Duration,
    pinged_at: Duration,
    tokens_issued: u64,
    /// How many calls of `drain` are waiting. While any is, no batch waits to be full.
    pub drains: usize,
    failing: BTreeSet<(StreamId, Kind)>,
    was_healthy: bool,
    alarm: Alarm,
    actions: Vec<Action>,
    has_progressed: bool,
}

pub struct Plan {
    pub actions: Vec<Action>,
    /// When to plan again, if no event comes first.
    pub wake_at: Duration,
    /// Since the last plan, something was settled, or a poll or a claim has ended.
    pub has_progressed: bool,
    pub has_ended: bool,
}

impl Scheduler {
    pub fn new(settings: Arc<Settings>, instance: String, backoff: Backoff) -> Self {
        Self {
            settings,
            instance,
            backoff,
            now: Duration::ZERO,
            stage: Stage::Running,
            streams: Vec::new(),
            awake: BTreeSet::new(),
            asleep: BTreeSet::new(),
            first_served: 0,
            in_flight: InFlight::default(),
            pace: Pace::default(),
            connections: BlockingConnections::default(),
            quarantine: Quarantine::None,
            promised: room::Promised::default(),
            renew_at: Duration::ZERO,
            heard_at: Duration::ZERO,
            pinged_at: Duration::ZERO,
            tokens_issued: 0,
            drains: 0,
            failing: BTreeSet::new(),
            was_healthy: true,
            alarm: Alarm::default(),
            actions: Vec::new(),
            has_progressed: false,
        }
    }

    pub fn has_streams(&self) -> bool {
        !self.streams.is_empty()
    }

    /// Adds a stream whose group has been joined. Its `StreamId` is the number of those before it.
    pub fn listen(&mut self, stream: NewStream, now: Duration) {
        self.connections.note_slot(stream.slot);
        self.awake.insert(self.streams.len());
        let phase = Phase::after_restart(&stream.joined, now);
        self.streams.push(Stream::new(stream, phase, now));
    }

    /// From now on, no read or watch names streams of two slots.
    pub fn separate_slots(&mut self) {
        self.connections.is_sharded = true;
    }

    pub fn plan(&mut self, now: Duration) -> Plan {
        self.now = now;
        self.alarm.reset(now);
        while let Some(&(_, stream)) = self.asleep.first().filter(|(at, _)| *at <= now) {
            self.asleep.pop_first();
            self.awake.insert(stream);
        }
        self.plan_stage();
        self.plan_renewal_round();

        let order: Vec<StreamId> = self
            .awake
            .range(self.first_served..)
            .chain(self.awake.range(..self.first_served))
            .copied()
            .collect();
        for &stream in &order {
            self.streams[stream].alarm.reset(now);
            self.plan_partial(stream);
            self.plan_starts(stream);
            self.plan_settling(stream);
            self.plan_recovery(stream);
            self.plan_renewals(stream);
            self.plan_polling(stream);
            self.plan_claim(stream);
            self.plan_timers(stream);
            self.plan_leaving(stream);
        }
        self.plan_reads(&order);
        self.plan_watches(&order);
        order.iter().for_each(|stream| self.plan_batch(*stream));

        let wake_at = self.put_to_sleep(&order);
        if self.was_healthy != self.failing.is_empty() {
            self.was_healthy = !self.was_healthy;
            self.actions.insert(0, Action::Tell(Notice::Health { is_healthy: self.was_healthy }, None));
        }
        let (actions, has_progressed) = (take(&mut self.actions), take(&mut self.has_progressed));
        Plan { actions, wake_at, has_progressed, has_ended: self.stage == Stage::Ended }
    }

    /// Takes the result of a step that a plan has started.
    pub fn complete(&mut self, step: Step, started_at: Duration, reply: Result<Reply>, now: Duration) {
        self.now = now;
        let (stream, step) = match step {
            Step::Read { streams, count, route } => return self.on_read(&streams, count, route, reply),
            Step::Watch { streams, route } => return self.on_watch(&streams, route, reply),
            Step::Group(stream, step) => (stream, step),
        };
        let kind = Kind::of(&step);
        let reply = self.end_step(&[stream], kind, reply);
        if reply.is_ok() && matches!(kind, Kind::Recover | Kind::Poll | Kind::Acknowledge) {
            self.pace.note_round_trip(now.saturating_sub(started_at));
        }
        self.has_progressed |= matches!(kind, Kind::Acknowledge | Kind::Settle);
        match (step, reply) {
            (GroupStep::Join, Ok(Reply::Joined(joined))) => self.on_joined(stream, &joined),
            (GroupStep::Recover(_), Ok(Reply::Recovered(recovered))) => self.on_recovered(stream, &recovered),
            (GroupStep::Poll(_), Ok(Reply::QueueStatus(status))) => {
                self.expect_timers(stream, status.timers_due);
                self.on_polled(stream, &status, started_at);
            }
            (GroupStep::MoveTimers, Ok(Reply::TimersMoved(wait))) => self.expect_timers(stream, wait),
            (GroupStep::Poll(_), Err(error)) => self.on_poll_failed(stream, &error),
            (GroupStep::Claim(claim), Ok(Reply::Claimed(claimed, packed))) => {
                self.on_claimed(stream, claim, (claimed, packed), started_at);
            }
            (GroupStep::Recover(_) | GroupStep::Claim(_), _) => self.on_claim_failed(stream),
            (GroupStep::Renew(leases), Ok(Reply::Renewed(renewed))) => {
                self.on_renewed(stream, &leases, &renewed)
            }
            (GroupStep::Renew(_), _) => self.on_renewal_failed(stream),
            (GroupStep::NoteStarts(_), Ok(Reply::QueueStatus(status))) => {
                self.take_status(stream, &status, started_at)
            }
            (GroupStep::NoteStarts(starts), _) => self.streams[stream].starts.extend(starts),
            (GroupStep::Acknowledge { ids, .. }, reply) => {
                self.streams[stream].outbox.on_acknowledged(ids, reply.is_ok())
            }
            (GroupStep::Settle(batch), Ok(Reply::Settled(settled))) => {
                self.on_settled(stream, batch, &settled)
            }
            (GroupStep::Settle(batch), _) => self.streams[stream].outbox.put_back(batch),
            (GroupStep::Leave, _) => self.streams[stream].phase = Phase::Left,
            (GroupStep::Join | GroupStep::Poll(_) | GroupStep::Sweep(_) | GroupStep::MoveTimers, _) => {}
        }
        if self.settings.rules.is_some() && matches!(kind, Kind::Claim | Kind::NoteStarts) {
            self.streams[stream].poll_if_cold();
        }
    }

    /// Lets the streams that need no room sleep, and gives the time of the next plan.
    fn put_to_sleep(&mut self, order: &[StreamId]) -> Duration {
        let mut wake_at = self.alarm.at();
        for &id in order {
            let stream = &self.streams[id];
            if stream.attention == Attention::Cold && !stream.has_claimable(self.now) {
                self.awake.remove(&id);
                self.asleep.extend((stream.alarm.at() < Duration::MAX).then(|| (stream.alarm.at(), id)));
            } else {
                wake_at = wake_at.min(stream.alarm.at());
            }
        }
        self.asleep.first().map_or(wake_at, |(at, _)| wake_at.min(*at))
    }

    fn wake_all(&mut self) {
        self.awake.extend(0..self.streams.len());
    }

    fn start(&mut self, stream: StreamId, step: GroupStep) {
        self.streams[stream].backoffs[Kind::of(&step)].in_flight += 1;
        self.actions.push(Action::Start(Step::Group(stream, step)));
    }

    /// Records how a step for these streams has ended, and reports a failure.
    fn end_step(&mut self, streams: &[StreamId], kind: Kind, reply: Result<Reply>) -> Result<Reply> {
        // One pause for all, so that they are ready together again.
        let failures = streams.iter().map(|stream| self.streams[*stream].backoffs[kind].failures).max();
        let rest_until = reply.is_err().then(|| self.now + (self.backoff)(failures.unwrap_or(0) + 1));
        let was_empty = matches!(&reply, Ok(Reply::Claimed(claimed, _)) if claimed.entries.is_empty());
        for &stream in streams {
            self.awake.insert(stream);
            self.streams[stream].backoffs[kind].end(rest_until, was_empty);
            match rest_until {
                Some(_) => self.failing.insert((stream, kind)),
                None => self.failing.remove(&(stream, kind)),
            };
        }
        if let Some(error) = reply.as_ref().err().filter(|error| !is_group_gone(error)) {
            self.tell(Notice::Fault { error: error.clone() });
        }
        reply
    }

    /// The step is no longer needed, so its failures say nothing of the consumer's health.
    fn forgive(&mut self, stream: StreamId, kind: Kind) {
        if self.streams[stream].backoffs[kind].failures > 0 {
            self.streams[stream].backoffs[kind].failures = 0;
            self.failing.remove(&(stream, kind));
        }
    }

    fn tell(&mut self, notice: Notice) {
        self.actions.push(Action::Tell(notice, None));
    }

    fn new_token(&mut self) -> Arc<str> {
        self.tokens_issued += 1;
        format!("{}.{}", self.instance, self.tokens_issued).into()
    }
}

/// That is mended at once, and has an event of its own.
fn is_group_gone(error: &Error) -> bool {
    error.is_refusal("NOGROUP") || error.is_refusal("UNBLOCKED")
}
