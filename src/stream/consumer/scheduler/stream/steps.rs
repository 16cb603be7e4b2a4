//! One stream's timers, and how each kind of its steps is faring.

use std::ops::Index;
use std::time::Duration;

use crate::error::Result;
use crate::stream::consumer::scheduler::backoff::{BackoffState, Kind};
use crate::stream::consumer::scheduler::context::Context;
use crate::stream::consumer::scheduler::timers::{StreamTimer, StreamTimers};
use crate::stream::consumer::step::{Action, GroupStep, Reply, Step, StreamId};

pub struct Steps {
    stream: StreamId,
    backoffs: [BackoffState; Kind::COUNT],
    pub timers: StreamTimers,
}

impl Index<Kind> for Steps {
    type Output = BackoffState;

    fn index(&self, kind: Kind) -> &BackoffState {
        &self.backoffs[kind as usize]
    }
}

impl Steps {
    pub fn new(stream: StreamId) -> Self {
        Self { stream, backoffs: Default::default(), timers: StreamTimers::default() }
    }

    /// Whether none of this kind is in flight, and any pause after a failure is over.
    pub fn is_ready(&self, kind: Kind, now: Duration) -> bool {
        self[kind].is_idle() && !self.timers.is_running(StreamTimer::Backoff(kind), now)
    }

    /// Whether a step is ready, and either its timer is due or it must be tried again.
    pub fn is_due(&self, kind: Kind, timer: StreamTimer, now: Duration) -> bool {
        (self[kind].is_failing() || self.timers.is_due(timer, now)) && self.is_ready(kind, now)
    }

    /// Whether entries may be on their way to us.
    pub fn is_taking(&self) -> bool {
        !self[Kind::Read].is_idle() || !self[Kind::Claim].is_idle()
    }

    pub fn start(&mut self, step: GroupStep, cx: &mut Context) {
        self.begin(Kind::of(&step));
        cx.act(Action::Start(Step::Group(self.stream, step)));
    }

    pub fn begin(&mut self, kind: Kind) {
        self.backoffs[kind as usize].begin();
    }

    pub fn end(&mut self, kind: Kind, reply: &Result<Reply>, cx: &mut Context) {
        match reply {
            Ok(reply) => self.succeed(
                kind,
                matches!(reply, Reply::Claimed(claimed, _) if claimed.entries.is_empty()),
                cx,
            ),
            Err(error) => self.fail(kind, cx.note_failure(error, self[kind].failures()), cx),
        }
    }

    pub fn succeed(&mut self, kind: Kind, was_empty: bool, cx: &mut Context) {
        self.forgive(kind, cx);
        self.backoffs[kind as usize].succeed(was_empty);
        self.timers.stop(StreamTimer::Backoff(kind));
    }

    pub fn fail(&mut self, kind: Kind, retry_at: Duration, cx: &mut Context) {
        self.backoffs[kind as usize].fail();
        self.timers.set(StreamTimer::Backoff(kind), retry_at);
        cx.health.note(self.stream, kind, true);
    }

    /// The step's failures no longer count against the consumer's health.
    pub fn forgive(&mut self, kind: Kind, cx: &mut Context) {
        if self[kind].is_failing() {
            self.backoffs[kind as usize].forget_failures();
            cx.health.note(self.stream, kind, false);
        }
    }
}
