//! What concerns all of a consumer's streams, and the output of the plan that is being made.

use std::mem::take;
use std::sync::Arc;
use std::time::Duration;

use super::health::{Backoff, Health};
use super::quarantine::Quarantine;
use super::shutdown::Shutdown;
use super::timers::{Timer, Timers};
use super::watchdog::Watchdog;
use super::window::Window;
use crate::error::Error;
use crate::stream::consumer::notice::Notice;
use crate::stream::consumer::settings::Settings;
use crate::stream::consumer::step::{Action, StreamId};
use crate::stream::port::Lease;

/// With no more streams than this, none turns cold. The consumer as a whole turns idle instead.
const FEW_STREAMS: usize = 16;
const IDLE_AFTER: Duration = Duration::from_secs(2);
/// An entry held for this long, and four round trips, is offered to other consumers if it has not started.
const RECALL_AFTER: Duration = Duration::from_millis(500);

pub struct Context {
    pub settings: Arc<Settings>,
    /// The time of the event or the plan in hand.
    pub now: Duration,
    pub stream_count: usize,
    /// How many calls of `drain` are waiting.
    pub drains: usize,
    pub timers: Timers,
    pub window: Window,
    pub quarantine: Quarantine,
    pub shutdown: Shutdown,
    pub watchdog: Watchdog,
    pub health: Health,
    backoff: Backoff,
    instance: String,
    tokens_issued: u64,
    actions: Vec<Action>,
    has_progressed: bool,
}

impl Context {
    pub fn new(settings: Arc<Settings>, instance: String, backoff: Backoff) -> Self {
        Self {
            window: Window::new(settings.clone()),
            settings,
            now: Duration::ZERO,
            stream_count: 0,
            drains: 0,
            timers: Timers::default(),
            quarantine: Quarantine::default(),
            shutdown: Shutdown::default(),
            watchdog: Watchdog::default(),
            health: Health::default(),
            backoff,
            instance,
            tokens_issued: 0,
            actions: Vec::new(),
            has_progressed: false,
        }
    }

    pub fn act(&mut self, action: Action) {
        self.actions.push(action);
    }

    pub fn tell(&mut self, notice: Notice) {
        self.act(Action::Tell(notice, None));
    }

    pub fn note_progress(&mut self) {
        self.has_progressed = true;
    }

    /// The actions since the last call, and whether there was progress.
    pub fn take_output(&mut self) -> (Vec<Action>, bool) {
        if let Some(is_healthy) = self.health.take_change() {
            self.actions.insert(0, Action::Tell(Notice::Health { is_healthy }, None));
        }
        (take(&mut self.actions), take(&mut self.has_progressed))
    }

    /// Reports a step's failure, which follows so many others, and gives the time at which to try again.
    pub fn note_failure(&mut self, error: &Error, earlier_failures: u32) -> Duration {
        self.note_activity();
        // A missing group is mended at once, and has an event of its own.
        if !error.is_refusal("NOGROUP") && !error.is_refusal("UNBLOCKED") {
            self.tell(Notice::Fault { error: error.clone() });
        }
        self.now + (self.backoff)(earlier_failures + 1)
    }

    pub fn new_token(&mut self) -> Arc<str> {
        self.tokens_issued += 1;
        format!("{}.{}", self.instance, self.tokens_issued).into()
    }

    pub fn has_few_streams(&self) -> bool {
        self.stream_count <= FEW_STREAMS
    }

    /// Something is going on in one of the groups, here or in another process.
    pub fn note_activity(&mut self) {
        self.timers.set(Timer::Idle, self.now + IDLE_AFTER);
    }

    /// While no member holds an entry, all that can happen next is a new entry, a wake-up signal or a time that we know.
    /// An idle consumer therefore blocks on the first two for long, and hardly polls.
    pub fn is_idle(&self) -> bool {
        !self.timers.is_running(Timer::Idle, self.now)
            && self.has_few_streams()
            && self.window.in_flight.is_empty()
            && self.health.is_good()
            && !self.shutdown.has_begun()
    }

    /// Whether the event loop has been blocked for too long. The consumer then lets its leases run out, and takes
    /// nothing that it could only stall again.
    pub fn is_hung(&self) -> bool {
        self.window.in_flight.load() > 0 && self.watchdog.silence(self.now) > self.settings.max_blocked()
    }

    pub fn recall_after(&self) -> Duration {
        RECALL_AFTER + 4 * self.window.pace.round_trip()
    }

    /// To be called before deliveries are put in flight.
    pub fn note_arrival(&mut self) {
        if self.window.in_flight.load() == 0 {
            self.watchdog.note_life(self.now);
        }
        self.note_activity();
        self.window.note_busy(self.now);
    }

    /// The leases to renew among those taken by `time`, of one stream or of all.
    pub fn leases(
        &mut self,
        time: Duration,
        stream: Option<StreamId>,
    ) -> impl Iterator<Item = (StreamId, Lease)> {
        let is_hung = self.is_hung();
        self.window.in_flight.leases_to_renew(move |held| {
            !is_hung && held.since <= time && stream.is_none_or(|stream| stream == held.stream)
        })
    }
}
