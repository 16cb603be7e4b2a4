//! How many more entries the consumer may take.
//!
//! Its window is an entry for each slot, and what its [`Pace`] says to read ahead. A step in flight that is expected
//! to bring entries has their room reserved. A blocking read has not, or it would keep the room from others while
//! nothing came. So each blocking read can take the consumer past its window, by one window at most.

use std::sync::Arc;
use std::time::Duration;

use super::in_flight::{InFlight, Load, SLOT};
use super::pace::{MAX_BYTES_AHEAD, Pace};
use crate::stream::consumer::settings::Settings;

pub struct Window {
    pub in_flight: InFlight,
    pub pace: Pace,
    pub reserved: Reserved,
    settings: Arc<Settings>,
}

/// The load that the steps in flight are expected to bring.
#[derive(Clone, Copy, Default)]
pub struct Reserved {
    pub for_reads: Load,
    pub for_claims: Load,
}

/// How one stream's entries fill the window.
#[derive(Clone, Copy)]
pub struct Shape {
    /// The part of a slot that one entry takes.
    pub weight: Load,
    /// How many entries wait in its partial batch.
    pub in_batch: usize,
    /// How many more that batch can take, if the stream has batches and none of them is with JavaScript.
    pub first_batch_lacks: usize,
}

/// The window as one stream sees it now.
pub struct Room<'a> {
    pub window: &'a Window,
    /// How many entries to read ahead.
    pub ahead: usize,
    shape: Shape,
}

impl Window {
    pub fn new(settings: Arc<Settings>) -> Self {
        Self {
            in_flight: InFlight::default(),
            pace: Pace::new(settings.read_ahead),
            reserved: Reserved::default(),
            settings,
        }
    }

    /// To be called before the finished deliveries are taken out.
    pub fn note_finished(&mut self, count: usize, now: Duration) {
        self.note_busy(now);
        self.pace.note_finished(count, self.settings.concurrency, now);
    }

    pub fn has_free_slot(&self) -> bool {
        self.in_flight.load() < self.capacity()
    }

    /// Whether some of the entries in flight cannot have started.
    pub fn has_queue(&self) -> bool {
        self.in_flight.load() > self.capacity()
    }

    /// Whether nothing is in flight, or expected.
    pub fn is_empty(&self) -> bool {
        self.in_flight.is_empty() && self.reserved.for_reads + self.reserved.for_claims == 0
    }

    pub fn entries_ahead(&self, now: Duration) -> usize {
        // With no stall allowed, a crash would make dead letters of entries that never started.
        if self.settings.policy.max_stalls == 0 {
            0
        } else {
            self.pace.entries_ahead(self.settings.concurrency, now)
        }
    }

    pub fn room(&self, shape: Shape, now: Duration) -> Room<'_> {
        Room { window: self, ahead: self.entries_ahead(now), shape }
    }

    fn capacity(&self) -> Load {
        self.settings.concurrency as Load * SLOT
    }

    /// To be called before the load changes.
    pub fn note_busy(&mut self, now: Duration) {
        self.pace.note_busy(self.in_flight.load().min(self.capacity()) as f64 / SLOT as f64, now);
    }
}

impl Room<'_> {
    /// How many entries would start at once, beside `taken`.
    pub fn in_slots(&self, taken: Load) -> usize {
        self.within(0, taken)
    }

    /// How many entries fit in the whole window, beside `taken`.
    pub fn in_window(&self, taken: Load) -> usize {
        self.within(self.ahead, taken)
    }

    /// How many entries are likely to fit in the bytes that may be read ahead.
    pub fn in_bytes(&self) -> usize {
        self.window.pace.entries_in(MAX_BYTES_AHEAD.saturating_sub(self.window.in_flight.bytes()))
    }

    /// How many entries fill one batch, if a single entry of another stream would fit with so many read ahead.
    /// Without this, the other streams would keep for ever the little room that they leave to each other.
    pub fn for_a_batch(&self, ahead: usize, taken: Load) -> usize {
        let fits_an_entry = taken + SLOT <= self.window.capacity() + ahead as Load * SLOT;
        if fits_an_entry { self.shape.first_batch_lacks } else { 0 }
    }

    fn within(&self, ahead: usize, taken: Load) -> usize {
        let Shape { weight, in_batch, .. } = self.shape;
        let taken = taken + in_batch as Load * weight;
        ((self.window.capacity() + ahead as Load * weight).saturating_sub(taken) / weight) as usize
    }
}
