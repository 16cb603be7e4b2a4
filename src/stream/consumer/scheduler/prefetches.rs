//! The prefetches in a consumer's hands. A prefetch is a key's next entries, which JavaScript starts one after another,
//! so it takes one slot however long it is. `lua/lib/key-locks.lua` has the back end's side.
//!
//! A prefetch *breaks* when one of its entries does not succeed. JavaScript then hands back those behind it. But the back
//! end goes on adding to it until it has heard. So a broken prefetch is remembered, and what arrives for it is turned
//! away, until the back end has stored the outcome and no earlier claim is in flight.

use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;

use crate::stream::consumer::notice::{FIRST_PREFETCH, PrefetchId};
use crate::stream::consumer::step::StreamId;

/// Ids stay below this, where JavaScript keeps integers unboxed.
const PREFETCH_IDS: PrefetchId = 1 << 30;

type Key = (StreamId, Arc<str>);

#[derive(Default)]
pub struct Prefetches {
    prefetches: HashMap<PrefetchId, Prefetch>,
    latest: HashMap<Key, PrefetchId>,
    broken: Vec<PrefetchId>,
    last_id: PrefetchId,
    /// How many prefetches have entries in hand, and how many entries those are.
    active: usize,
    entries: usize,
}

struct Prefetch {
    key: Key,
    entries: usize,
    broken_at: Option<Duration>,
}

impl Prefetches {
    /// Adds an entry to its key's prefetch, or to a new one. `None` if that prefetch is broken.
    pub fn enter(&mut self, key: Key, follows: bool) -> Option<PrefetchId> {
        let id = match self.latest.get(&key).filter(|_| follows) {
            Some(id) => *id,
            None => self.begin(key),
        };
        let prefetch = self.prefetches.get_mut(&id).filter(|prefetch| prefetch.broken_at.is_none())?;
        self.active += usize::from(prefetch.entries == 0);
        self.entries += 1;
        prefetch.entries += 1;
        Some(id)
    }

    pub fn leave(&mut self, id: PrefetchId) {
        let Some(prefetch) = self.prefetches.get_mut(&id) else { return };
        prefetch.entries -= 1;
        self.entries -= 1;
        self.active -= usize::from(prefetch.entries == 0);
        if prefetch.entries == 0 && prefetch.broken_at.is_none() {
            self.forget(id);
        }
    }

    pub fn break_off(&mut self, id: PrefetchId, now: Duration) {
        if self.prefetches.get_mut(&id).is_some_and(|prefetch| prefetch.broken_at.replace(now).is_none()) {
            self.broken.push(id);
        }
    }

    /// For entries that were handed back as they arrived.
    pub fn break_key(&mut self, key: Key, now: Duration) {
        let id = self.latest.get(&key).copied().unwrap_or_else(|| self.begin(key));
        self.break_off(id, now);
    }

    /// To be called with no claim in flight on the stream, whose outcomes are stored if they came before `time`.
    pub fn forget_broken(&mut self, stream: StreamId, time: Duration) {
        let is_over = |prefetch: &Prefetch| {
            prefetch.key.0 == stream && prefetch.entries == 0 && prefetch.broken_at < Some(time)
        };
        let over: Vec<_> =
            self.broken.extract_if(.., |id| self.prefetches.get(id).is_none_or(is_over)).collect();
        over.into_iter().for_each(|id| self.forget(id));
    }

    pub fn active(&self) -> usize {
        self.active
    }

    /// How many entries wait behind another of their prefetch.
    pub fn followers(&self) -> usize {
        self.entries - self.active
    }

    fn begin(&mut self, key: Key) -> PrefetchId {
        loop {
            self.last_id = ((self.last_id + 1) % PREFETCH_IDS).max(FIRST_PREFETCH);
            if !self.prefetches.contains_key(&self.last_id) {
                break;
            }
        }
        self.latest.insert(key.clone(), self.last_id);
        self.prefetches.insert(self.last_id, Prefetch { key, entries: 0, broken_at: None });
        self.last_id
    }

    fn forget(&mut self, id: PrefetchId) {
        if let Some(prefetch) =
            self.prefetches.remove(&id).filter(|prefetch| self.latest.get(&prefetch.key) == Some(&id))
        {
            self.latest.remove(&prefetch.key);
        }
    }
}
