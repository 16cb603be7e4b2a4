//! Follows what other processes do to the group.
//!
//! A *poll* takes nothing, so it needs no room. It shows that this member is alive, and learns of a pause, an entry
//! that is due or a lease that has expired. A *sweep* forgets dead members.
//!
//! ```text
//! Cold ─news of an entry─▶ Waking ─a poll─▶ Warm ─two quiet seconds, among many streams─▶ Cold
//! ```
//!
//! A warm stream is read, and polled often unless the consumer is [idle](Context::is_idle). A cold one is only watched,
//! and seldom polled. The poll between the two learns of a pause before anything is read.

use std::time::Duration;

use super::steps::Steps;
use crate::stream::consumer::scheduler::backoff::Kind;
use crate::stream::consumer::scheduler::context::Context;
use crate::stream::consumer::scheduler::timers::StreamTimer;
use crate::stream::consumer::step::GroupStep;
use crate::stream::port::{Poll, Position, QueueStatus};

/// What other processes do to a warm stream is noticed within this.
const WARM_POLL: Duration = Duration::from_millis(400);
/// For an idle consumer, a poll only shows that it is alive and finds what other programs have done.
const IDLE_POLL: Duration = Duration::from_secs(15);
const MIN_IDLE_SWEEP: Duration = Duration::from_secs(10);
/// Polls and probes of cold streams are this far apart, on average, however many there are.
const COLD_POLL_SPACING: Duration = Duration::from_millis(20);
const COLD_PROBE_SPACING: Duration = Duration::from_micros(1250);
const MIN_PROBE_WAIT: Duration = Duration::from_millis(2);
const MAX_PROBE_WAIT: Duration = Duration::from_millis(100);
const COOLS_AFTER: Duration = Duration::from_secs(2);
/// A member with a longer `claimAfter` than ours still shows itself once a second, or says how long it will be away.
const MIN_SILENCE: Duration = Duration::from_secs(3);

pub struct Poller {
    warmth: Warmth,
    /// A poll is wanted at once, and has not yet been sent.
    is_requested: bool,
    /// Where a watch would start.
    position: Option<Position>,
    /// When the stream last gave an entry.
    flowed_at: Duration,
    probe_at: Duration,
    /// An idle consumer's long read or watch names this stream first, and has not been interrupted.
    is_in_long_wait: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Warmth {
    Cold,
    Waking,
    Warm,
}

impl Poller {
    pub fn new(steps: &mut Steps, now: Duration) -> Self {
        steps.timers.set(StreamTimer::Sweep, now);
        Self {
            warmth: Warmth::Cold,
            is_requested: true,
            position: None,
            flowed_at: now,
            probe_at: now,
            is_in_long_wait: false,
        }
    }

    /// With `is_quiet`, the stream has nothing in flight and nothing to read.
    pub fn plan(&mut self, is_quiet: bool, is_always_watched: bool, steps: &mut Steps, cx: &mut Context) {
        self.plan_warmth(is_quiet, steps, cx);
        let (now, claim_after) = (cx.now, cx.settings.claim_after);
        let silence = claim_after.max(MIN_SILENCE);
        let (period, sweep_period) = match self.warmth {
            _ if cx.is_idle() => (IDLE_POLL, silence.max(MIN_IDLE_SWEEP)),
            Warmth::Cold => {
                let period = WARM_POLL.max(COLD_POLL_SPACING * cx.stream_count as u32);
                (period, (silence / 3).max(3 * period))
            }
            _ => (WARM_POLL, silence / 3),
        };
        let is_away = cx.is_idle() || self.is_cold();
        if !is_away && !is_always_watched {
            // Reads leave it behind.
            self.position = None;
        }

        // Each timer comes forward when its period shrinks.
        steps.timers.set_by(StreamTimer::Poll, now + period);
        steps.timers.set_by(StreamTimer::Sweep, now + sweep_period);
        if (self.is_requested || steps.timers.is_due(StreamTimer::Poll, now))
            && steps.is_ready(Kind::Poll, now)
        {
            self.is_requested = false;
            steps.timers.set(StreamTimer::Poll, now + period);
            let absence = if is_away { period } else { Duration::ZERO };
            steps.start(
                GroupStep::Poll(Poll { claim_after, absence, wants_position: is_away || is_always_watched }),
                cx,
            );
        }
        if steps.is_due(Kind::Sweep, StreamTimer::Sweep, now) {
            steps.timers.set(StreamTimer::Sweep, now + sweep_period);
            steps.start(GroupStep::Sweep(silence), cx);
        }
    }

    /// A consumer that is no longer idle ends its long wait by sending the wake-up signal itself. Dropping the
    /// connection would do too, but could lose an entry that was on its way.
    pub fn plan_interruption(&mut self, steps: &mut Steps, cx: &mut Context) {
        if self.is_in_long_wait && !cx.is_idle() {
            self.is_in_long_wait = false;
            steps.start(GroupStep::Signal, cx);
        }
    }

    fn plan_warmth(&mut self, is_quiet: bool, steps: &mut Steps, cx: &Context) {
        match self.warmth {
            Warmth::Cold if cx.has_few_streams() => self.warm_up(cx.now),
            Warmth::Warm if is_quiet && !cx.has_few_streams() => {
                steps.timers.set(StreamTimer::Cool, self.flowed_at + COOLS_AFTER);
                if steps.timers.is_due(StreamTimer::Cool, cx.now) {
                    (self.warmth, self.is_requested, self.position) = (Warmth::Cold, true, None);
                }
            }
            _ => {}
        }
    }

    pub fn on_polled(&mut self, status: &QueueStatus, steps: &mut Steps, cx: &Context) {
        if self.warmth == Warmth::Waking && !self.is_requested {
            self.warmth = Warmth::Warm;
        }
        if status.has_leases {
            // No signal is sent when their holder dies.
            steps.timers.set_by(StreamTimer::Poll, cx.now + WARM_POLL.max(cx.settings.claim_after / 4));
        }
    }

    pub fn request(&mut self) {
        self.is_requested = true;
    }

    /// For when a step other than a poll has given a new position. That passes over any signal since the last watch,
    /// and only a poll finds all that a signal can mean, such as a new timer. A warm stream has one soon anyway.
    pub fn request_if_cold(&mut self) {
        self.is_requested |= self.is_cold();
    }

    pub fn poll_before_reading(&mut self) {
        (self.is_requested, self.position) = (true, None);
        if self.is_warm() {
            self.warmth = Warmth::Waking;
        }
    }

    /// The stream has entries. A cold one is polled, and then read.
    pub fn warm_up(&mut self, now: Duration) {
        self.flowed_at = now;
        if self.is_cold() {
            (self.warmth, self.is_requested) = (Warmth::Waking, true);
        }
    }

    pub fn schedule_probe(&mut self, cx: &Context) {
        let wait = match self.warmth {
            Warmth::Cold => MAX_PROBE_WAIT.max(COLD_PROBE_SPACING * cx.stream_count as u32),
            _ => (cx.now.saturating_sub(self.flowed_at) / 2).clamp(MIN_PROBE_WAIT, MAX_PROBE_WAIT),
        };
        self.probe_at = cx.now + wait + 2 * cx.window.pace.round_trip();
    }

    pub fn note_long_wait(&mut self, is_waiting: bool) {
        self.is_in_long_wait = is_waiting;
    }

    pub fn set_position(&mut self, position: Option<Position>) {
        self.position = position;
    }

    pub fn position(&self) -> Option<Position> {
        self.position
    }

    pub fn probe_at(&self) -> Duration {
        self.probe_at
    }

    pub fn is_requested(&self) -> bool {
        self.is_requested
    }

    pub fn is_cold(&self) -> bool {
        self.warmth == Warmth::Cold
    }

    pub fn is_warm(&self) -> bool {
        self.warmth == Warmth::Warm
    }
}
