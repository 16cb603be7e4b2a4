//! Moves a stream's timers and ticks when they are due. They are the stream's, so this needs no room, and goes on while
//! the group is paused. A poll says when the first is due, and so does each move.

use std::time::Duration;

use super::Scheduler;
use super::backoff::Kind;
use super::closing::Stage;
use crate::stream::consumer::step::{GroupStep, StreamId};

impl Scheduler {
    pub(super) fn plan_timers(&mut self, id: StreamId) {
        let stream = &mut self.streams[id];
        let is_wanted = stream.backoffs[Kind::Timers].failures > 0
            || stream.timers_at.is_some_and(|at| stream.alarm.has_reached(at));
        if is_wanted && self.stage == Stage::Running && stream.is_ready(Kind::Timers) {
            stream.timers_at = None;
            self.start(id, GroupStep::MoveTimers);
        }
    }

    pub(super) fn expect_timers(&mut self, id: StreamId, wait: Option<Duration>) {
        self.has_progressed = true;
        let at = &mut self.streams[id].timers_at;
        *at = at.iter().copied().chain(wait.map(|wait| self.now + wait)).min();
    }
}
