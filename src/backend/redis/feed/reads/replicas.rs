//! Spreads reads over a Cluster's replicas. Every master has a part in each page, so more masters add little capacity
//! for reading, and more copies of each add their number.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::backend::redis::Link;
use crate::backend::redis::feed::calls::Calls;

/// How many of each master's replicas are used.
const MAX_REPLICAS: usize = 8;

/// A reader for the first replica of each master, one for the second, and so on.
pub struct Replicas<Reader> {
    readers: Vec<Reader>,
    turn: AtomicUsize,
}

impl<Reader> Replicas<Reader> {
    pub fn new(calls: &Calls, reader: impl Fn(&Calls) -> Reader) -> Self {
        let reader_of = |rank| {
            let mut calls = calls.clone();
            calls.shards = calls.shards.through(&calls.shards.all()[0].link().replica_view(rank)?);
            Some(reader(&calls))
        };
        Self { readers: (0..MAX_REPLICAS).filter_map(reader_of).collect(), turn: AtomicUsize::new(0) }
    }

    pub fn none() -> Self {
        Self { readers: Vec::new(), turn: AtomicUsize::new(0) }
    }

    /// `None` when it is the masters' turn.
    pub fn next(&self, link: &Link) -> Option<&Reader> {
        self.readers.first()?;
        let in_use = &self.readers[..link.replica_count().min(self.readers.len())];
        in_use.get(self.turn.fetch_add(1, Ordering::Relaxed) % (in_use.len() + 1))
    }
}
