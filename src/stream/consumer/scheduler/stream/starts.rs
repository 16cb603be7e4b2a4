//! Under a rate limit, tells the back end that entries have started. Until it knows, their permits stay reserved.
//! A settlement says so too, so only handlers that outlast a moment need a step for it.

use std::sync::Arc;
use std::time::Duration;

use super::steps::Steps;
use crate::stream::consumer::notice::Ticket;
use crate::stream::consumer::scheduler::backoff::Kind;
use crate::stream::consumer::scheduler::context::Context;
use crate::stream::consumer::scheduler::timers::StreamTimer;
use crate::stream::consumer::step::GroupStep;
use crate::stream::port::Lease;

const NOTE_AFTER: Duration = Duration::from_millis(2);
/// Keeps each script short.
const MAX_NOTE: usize = 512;

#[derive(Default)]
pub struct Starts {
    /// They may yet finish before the timer is due.
    recent: Vec<Ticket>,
    /// Each with the label under which the limit counts it.
    unsent: Vec<(Lease, Arc<str>)>,
}

impl Starts {
    pub fn is_empty(&self) -> bool {
        self.recent.is_empty() && self.unsent.is_empty()
    }

    pub fn note(&mut self, ticket: Ticket, steps: &mut Steps, now: Duration) {
        self.recent.push(ticket);
        steps.timers.set_by(StreamTimer::NoteStarts, now + NOTE_AFTER);
    }

    pub fn put_back(&mut self, starts: Vec<(Lease, Arc<str>)>) {
        self.unsent.extend(starts);
    }

    pub fn plan(&mut self, steps: &mut Steps, cx: &mut Context) {
        if steps.timers.is_due(StreamTimer::NoteStarts, cx.now) {
            steps.timers.stop(StreamTimer::NoteStarts);
            let running = self.recent.drain(..).filter_map(|ticket| cx.window.in_flight.get(ticket));
            self.unsent
                .extend(running.filter_map(|delivery| Some((delivery.lease(), delivery.rate.clone()?))));
            cx.note_progress();
        }
        if !self.unsent.is_empty() && steps.is_ready(Kind::NoteStarts, cx.now) {
            let count = steps[Kind::NoteStarts].share_of(MAX_NOTE).min(self.unsent.len());
            steps.start(GroupStep::NoteStarts(self.unsent.drain(..count).collect()), cx);
        }
    }
}
