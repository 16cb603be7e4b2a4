//! Which streams a plan visits. Cold streams sleep until an event or a timer wakes them, so that a thousand of them
//! cost a busy one nothing.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::stream::consumer::step::StreamId;

#[derive(Default)]
pub struct Agenda {
    awake: BTreeSet<StreamId>,
    asleep: BTreeSet<(Duration, StreamId)>,
    /// The stream that is first offered room. It moves past each that takes some, so streams take turns.
    first: StreamId,
}

impl Agenda {
    pub fn wake(&mut self, stream: StreamId) {
        self.awake.insert(stream);
    }

    pub fn wake_all(&mut self, count: usize) {
        self.awake.extend(0..count);
    }

    pub fn sleep(&mut self, stream: StreamId, until: Duration) {
        self.awake.remove(&stream);
        self.asleep.extend((until < Duration::MAX).then_some((until, stream)));
    }

    pub fn note_served(&mut self, stream: StreamId) {
        self.first = stream + 1;
    }

    /// The streams to visit now, in order.
    pub fn visit(&mut self, now: Duration) -> Vec<StreamId> {
        while let Some(&(_, stream)) = self.asleep.first().filter(|(at, _)| *at <= now) {
            self.asleep.pop_first();
            self.awake.insert(stream);
        }
        self.awake.range(self.first..).chain(self.awake.range(..self.first)).copied().collect()
    }

    pub fn next_waking(&self) -> Duration {
        self.asleep.first().map_or(Duration::MAX, |(at, _)| *at)
    }
}
