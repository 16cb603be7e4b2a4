//! The stages of closing.

use std::time::Duration;

use super::Scheduler;
use super::backoff::Kind;
use super::stream::Phase;
use crate::stream::consumer::notice::Notice;
use crate::stream::consumer::step::{GroupStep, StreamId};

/// How long a handler has to end, once its signal is aborted, for its entry to be handed back and not to stall.
const ABORT_GRACE: Duration = Duration::from_millis(500);
/// How long to wait for the back end, beside a few round trips, when there is nothing to settle. It outlasts a
/// blocking read.
const PARTING_TIME: Duration = Duration::from_millis(800);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Running,
    /// Running handlers may finish.
    Draining {
        deadline: Duration,
    },
    /// Their signals are aborted, and each that ends is handed back.
    Aborting {
        until: Duration,
    },
    /// Streams are left as their last outcomes are stored. It ends at `until`, or `deadline` if outcomes remain.
    Parting {
        until: Duration,
        deadline: Duration,
    },
    Ended,
}

impl Scheduler {
    pub fn is_closing(&self) -> bool {
        self.stage != Stage::Running
    }

    /// A second call can only shorten the wait.
    pub fn close(&mut self, limit: Duration, now: Duration) {
        let asked = now.saturating_add(limit);
        match &mut self.stage {
            Stage::Running => self.stage = Stage::Draining { deadline: asked },
            Stage::Draining { deadline } | Stage::Parting { deadline, .. } => {
                *deadline = asked.min(*deadline)
            }
            Stage::Aborting { .. } | Stage::Ended => {}
        }
    }

    pub(super) fn plan_stage(&mut self) {
        match self.stage {
            Stage::Draining { deadline } if self.in_flight.is_empty() => self.part(deadline),
            Stage::Draining { deadline } if self.alarm.has_reached(deadline) => {
                self.tell(Notice::Abort);
                self.stage = Stage::Aborting { until: self.now + ABORT_GRACE };
            }
            Stage::Aborting { until } if self.in_flight.is_empty() || self.alarm.has_reached(until) => {
                self.part(until)
            }
            Stage::Parting { until, deadline } => {
                let has_left = self.streams.iter().all(|stream| matches!(stream.phase, Phase::Left));
                let is_settled = self.streams.iter().all(|stream| stream.outbox.len() == 0);
                if has_left
                    || (self.alarm.has_reached(until) && (is_settled || self.alarm.has_reached(deadline)))
                {
                    self.stage = Stage::Ended;
                }
                return;
            }
            _ => return,
        }
        self.plan_stage();
    }

    pub(super) fn plan_leaving(&mut self, id: StreamId) {
        let stream = &self.streams[id];
        // Any of these could bring entries to hand back, or record the member again after it had left.
        let unfinished =
            [Kind::Read, Kind::Claim, Kind::Join, Kind::Poll, Kind::Renew, Kind::NoteStarts, Kind::Leave];
        if matches!(self.stage, Stage::Parting { .. })
            && !matches!(stream.phase, Phase::Left)
            && stream.outbox.len() == 0
            && unfinished.into_iter().all(|kind| stream.backoffs[kind].is_idle())
        {
            self.start(id, GroupStep::Leave);
        }
    }

    fn part(&mut self, deadline: Duration) {
        self.stage = Stage::Parting { until: self.now + PARTING_TIME + 4 * self.pace.round_trip(), deadline };
        self.wake_all();
    }
}
