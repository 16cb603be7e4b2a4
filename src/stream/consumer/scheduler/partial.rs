//! The deliveries of one stream that wait for their batch to be full.

use std::time::Duration;

use crate::stream::consumer::notice::{Redelivery, Ticket};

#[derive(Default)]
pub struct PartialBatch {
    pub entries: Vec<(Ticket, Option<Redelivery>)>,
    pub bytes: usize,
    /// When the first entry's wait is over.
    pub due_at: Duration,
    /// When the last batch was released.
    pub released_at: Duration,
    /// A limit of the group holds further entries back.
    pub is_limited: bool,
}

impl PartialBatch {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn due_at(&self) -> Option<Duration> {
        (!self.entries.is_empty()).then_some(self.due_at)
    }

    pub fn take(&mut self) -> Vec<(Ticket, Option<Redelivery>)> {
        self.bytes = 0;
        std::mem::take(&mut self.entries)
    }
}
