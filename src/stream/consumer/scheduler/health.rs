//! A consumer is healthy while the last step of each kind on each stream has worked.

use std::collections::BTreeSet;
use std::time::Duration;

use super::backoff::Kind;
use crate::stream::consumer::step::StreamId;

/// The pause after so many failures in a row.
pub type Backoff = Box<dyn Fn(u32) -> Duration + Send>;

#[derive(Default)]
pub struct Health {
    failing: BTreeSet<(StreamId, Kind)>,
    was_failing: bool,
}

impl Health {
    pub fn note(&mut self, stream: StreamId, kind: Kind, is_failing: bool) {
        match is_failing {
            true => self.failing.insert((stream, kind)),
            false => self.failing.remove(&(stream, kind)),
        };
    }

    pub fn is_good(&self) -> bool {
        self.failing.is_empty()
    }

    /// Whether it is healthy, if that has changed since the last call.
    pub fn take_change(&mut self) -> Option<bool> {
        let is_good = self.is_good();
        (std::mem::replace(&mut self.was_failing, !is_good) == is_good).then_some(is_good)
    }
}
