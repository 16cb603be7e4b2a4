//! Under a rate limit, tells the back end when entries really started.

use super::Scheduler;
use super::backoff::Kind;
use crate::stream::consumer::notice::Ticket;
use crate::stream::consumer::step::{GroupStep, StreamId};

/// Keeps each script short.
const MAX_NOTE: usize = 512;

impl Scheduler {
    /// These deliveries have started, or never will.
    pub fn note_started(&mut self, tickets: impl IntoIterator<Item = Ticket>) {
        if self.settings.rules.as_ref().is_none_or(|rules| rules.rate.is_none()) {
            return;
        }
        for ticket in tickets {
            let Some(delivery) = self.in_flight.get_mut(ticket) else { continue };
            let start = delivery.rate.take().map(|rate| (delivery.lease(), rate));
            self.streams[delivery.stream].starts.extend(start);
        }
    }

    pub(super) fn plan_starts(&mut self, id: StreamId) {
        let stream = &mut self.streams[id];
        if !stream.starts.is_empty() && stream.is_ready(Kind::NoteStarts) {
            let count = stream.backoffs[Kind::NoteStarts].share_of(MAX_NOTE).min(stream.starts.len());
            let starts = stream.starts.drain(..count).collect();
            self.start(id, GroupStep::NoteStarts(starts));
        }
    }
}
