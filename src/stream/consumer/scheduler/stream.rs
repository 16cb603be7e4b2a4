//! What the scheduler knows of one stream.

use std::cell::Cell;
use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use super::backoff::{BackoffStates, Kind};
use super::in_flight::{Load, SLOT};
use super::outbox::Outbox;
use super::partial::PartialBatch;
use super::pausing::Pause;
use crate::stream::consumer::settings::Batching;
use crate::stream::port::{Joined, Lease, Position};

/// Lets the back end's clock move on, so that renewals from now on are later than the join.
const TICK: Duration = Duration::from_millis(3);

pub struct NewStream {
    pub name: Arc<str>,
    pub slot: u16,
    pub joined: Joined,
    pub batching: Option<Batching>,
}

pub struct Stream {
    pub name: Arc<str>,
    pub slot: u16,
    /// The part of a handler's slot that one of its entries takes.
    pub weight: Load,
    pub batching: Option<Batching>,
    pub partial: PartialBatch,
    pub phase: Phase,
    pub attention: Attention,
    pub supply: Supply,
    pub due: Due,
    pub pause: Pause,
    /// Where it is watched from, if it is cold or the consumer has rules.
    pub position: Option<Position>,
    /// The starts that the back end has yet to hear of, each with its rate's label.
    pub starts: Vec<(Lease, Arc<str>)>,
    pub backoffs: BackoffStates,
    pub outbox: Outbox,
    /// What this round of renewals has yet to send.
    pub renewals: VecDeque<Lease>,
    /// Some lease of that round has been held long enough for a recall.
    pub holds_stale: bool,
    /// Zero when a poll has been asked for, and has not yet been sent.
    pub poll_at: Duration,
    pub sweep_at: Duration,
    /// When its first timer or tick is due, as far as is known.
    pub timers_at: Option<Duration>,
    /// The load that its read, and its claim, in flight are expected to bring.
    pub promised_read: Load,
    pub promised_claim: Load,
    pub alarm: Alarm,
}

#[derive(Clone, Copy)]
pub enum Phase {
    Rejoining { is_restart: bool },
    Renewing { terms: Terms, at: Duration },
    Recovering { terms: Terms, at: Duration },
    Open,
    Left,
}

/// Which entries an recovery takes.
#[derive(Clone, Copy)]
pub struct Terms {
    /// On the back end's clock.
    pub joined_at: u64,
    /// If there is a namesake, the time from which its silence counts as death.
    pub patient_until: Option<Duration>,
    /// The entries are a dead process's, and one of them may have killed it.
    pub is_restart: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Attention {
    Cold,
    Waking,
    Warm,
}

/// What is known of a stream's unread entries.
pub struct Supply {
    /// The last read got all that it asked for, or a watch has seen an entry since.
    pub has_backlog: bool,
    /// When the stream last gave an entry.
    pub flowed_at: Duration,
    /// When to try again, if no blocking command covers the stream.
    pub probe_at: Duration,
}

/// What is known of the entries that wait for a claim.
#[derive(Default)]
pub struct Due {
    pub at: Option<Duration>,
    pub is_urgent: bool,
    pub has_expired: bool,
    /// The next entry has just stalled, and such entries are not read ahead.
    pub needs_free_slot: bool,
}

impl Due {
    pub fn by(&mut self, at: Duration) {
        self.at = Some(self.at.map_or(at, |known| known.min(at)));
    }
}

impl Phase {
    pub fn after_restart(joined: &Joined, now: Duration) -> Self {
        let patient_until = joined.has_namesake.then_some(now);
        Self::after_join(Terms { joined_at: joined.at, patient_until, is_restart: true }, now)
    }

    pub fn after_join(terms: Terms, now: Duration) -> Self {
        Self::Renewing { terms, at: now + TICK }
    }
}

impl Stream {
    pub fn new(stream: NewStream, phase: Phase, now: Duration) -> Self {
        Self {
            name: stream.name,
            slot: stream.slot,
            weight: stream.batching.map_or(SLOT, |batching| SLOT / batching.size as Load),
            batching: stream.batching,
            partial: PartialBatch::default(),
            phase,
            attention: Attention::Cold,
            supply: Supply { has_backlog: false, flowed_at: now, probe_at: now },
            due: Due::default(),
            pause: Pause::default(),
            position: None,
            starts: Vec::new(),
            backoffs: BackoffStates::default(),
            outbox: Outbox::default(),
            renewals: VecDeque::new(),
            holds_stale: false,
            poll_at: Duration::ZERO,
            sweep_at: now,
            timers_at: None,
            promised_read: 0,
            promised_claim: 0,
            alarm: Alarm::default(),
        }
    }

    pub fn is_open(&self) -> bool {
        matches!(self.phase, Phase::Open)
    }

    /// Whether a step of this kind may start, where one is in flight at a time.
    pub fn is_ready(&self, kind: Kind) -> bool {
        self.backoffs[kind].is_idle() && self.is_rested(kind)
    }

    pub fn is_rested(&self, kind: Kind) -> bool {
        self.alarm.has_reached(self.backoffs[kind].rest_until)
    }

    /// Whether entries may be on their way to us.
    pub fn is_taking(&self) -> bool {
        !self.backoffs[Kind::Read].is_idle() || !self.backoffs[Kind::Claim].is_idle()
    }

    /// Whether no renewal is waiting, in flight or failing.
    pub fn is_renewed(&self) -> bool {
        let backoff = &self.backoffs[Kind::Renew];
        self.renewals.is_empty() && backoff.is_idle() && backoff.failures == 0
    }

    pub fn has_claimable(&self, now: Duration) -> bool {
        self.is_open() && (self.due.has_expired || self.due.at.is_some_and(|at| at <= now))
    }

    /// For when a step other than a poll has given a new position. That passes over any ring since the last watch, and
    /// only a poll learns all that a ring can mean, such as a new timer. A stream that is not cold has one soon anyway.
    pub fn poll_if_cold(&mut self) {
        if self.attention == Attention::Cold {
            self.poll_at = Duration::ZERO;
        }
    }

    /// Asks for a poll, after which the stream is read.
    pub fn wake(&mut self, now: Duration) {
        self.supply.flowed_at = now;
        if self.attention == Attention::Cold {
            (self.attention, self.poll_at) = (Attention::Waking, Duration::ZERO);
        }
    }
}

/// Answers whether a time has come, and remembers the earliest that has not. So whatever a plan waits for, the
/// next plan is made in time.
#[derive(Default)]
pub struct Alarm {
    now: Duration,
    at: Cell<Duration>,
}

impl Alarm {
    pub fn reset(&mut self, now: Duration) {
        *self = Self { now, at: Cell::new(Duration::MAX) };
    }

    pub fn has_reached(&self, at: Duration) -> bool {
        if at > self.now {
            self.at.set(self.at.get().min(at));
        }
        at <= self.now
    }

    pub fn at(&self) -> Duration {
        self.at.get()
    }
}
