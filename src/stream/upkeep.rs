//! Looking after a stream from outside its consumers: dead letters, statistics and trimming.
//!
//! A port does one short step at a time. The loops are here, so no call holds the back end for long.

use std::time::Duration;

use async_trait::async_trait;
use serde::Serialize;

use super::operating::OperatorPort;
use super::{Entry, EntryId};
use crate::error::Result;

/// The most dead letters that one step replays or purges.
const LETTERS_PER_STEP: usize = 256;
/// Of any list that a user pages through.
pub const DEFAULT_PAGE: u64 = 100;
pub const MAX_PAGE: u64 = 1000;
pub const MAX_OFFSET: u64 = 1 << 40;
/// A step that lists dead letters ends once it has this much.
pub const LISTED_BYTES: usize = 8 << 20;

#[async_trait]
pub trait UpkeepPort: Send + Sync {
    /// A missing stream is an empty one. Groups come in the order of their names' bytes.
    async fn stats(&self, stream: &str) -> Result<StreamStats>;

    /// Removes some of the oldest entries that every group has finished. With no group, that is none.
    async fn trim_step(&self, stream: &str, keep: Keep) -> Result<Trimmed>;

    fn letters(&self, stream: &str, group: &str) -> Box<dyn LetterPort>;

    fn operator(&self, stream: &str, group: &str) -> Box<dyn OperatorPort>;
}

/// One group's dead letters, in the order of their ids.
#[async_trait]
pub trait LetterPort: Send + Sync {
    async fn count(&self) -> Result<u64>;

    /// Up to `limit` letters. It may stop early, after the one that takes it past [`LISTED_BYTES`].
    async fn list(&self, after: EntryId, limit: usize) -> Result<Vec<DeadLetter>>;

    async fn ids(&self, after: EntryId, limit: usize) -> Result<Vec<EntryId>>;

    /// Some of the letters that are past the limits. It searches for old ones among the ids above `after`.
    async fn excess(&self, limits: LetterLimits, after: EntryId) -> Result<Excess>;

    /// Gives how many of `ids` were dead letters.
    async fn remove(&self, ids: &[EntryId], fate: Fate) -> Result<u64>;
}

/// Which finished entries a trim leaves.
#[derive(Clone, Copy)]
pub enum Keep {
    Nothing,
    /// This many in any case. A stream with no group is trimmed too.
    Newest(u64),
    /// As `Younger`, but a stream with no group is trimmed too.
    Recent(Duration),
    Younger(Duration),
}

#[derive(Clone, Copy)]
pub struct LetterLimits {
    pub max_age: Option<Duration>,
    pub max_count: Option<u64>,
}

pub struct Excess {
    pub ids: Vec<EntryId>,
    /// Where to go on once those are removed, if there may be more.
    pub rest_after: Option<EntryId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    /// Due at once for this group, with its stored body and no history.
    Replay,
    Purge,
}

pub struct DeadLetter {
    pub entry: Entry,
    pub error: String,
    pub attempts: u32,
    pub failed_at: u64,
    /// The error's name, stack and cause, as JSON.
    pub details: Option<String>,
}

#[derive(Default)]
pub struct Trimmed {
    pub count: u64,
    pub has_more: bool,
}

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct StreamStats {
    pub length: u64,
    pub timers: u64,
    /// Timers and schedules that are due, and the milliseconds for which the first has been.
    pub overdue_timers: u64,
    pub overdue_age: Option<u64>,
    /// In milliseconds, of the first entry of a stream that has no group.
    pub oldest_age: Option<u64>,
    pub groups: Vec<GroupStats>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct GroupStats {
    pub name: String,
    /// Entries that the group has not read.
    pub lag: u64,
    /// False where they are too many to count, and `lag` is a lower bound.
    pub is_lag_exact: bool,
    /// Entries that consumers hold: the pending list, and the leased.
    pub pending: u64,
    /// Entries that wait for another delivery.
    pub retrying: u64,
    pub dead: u64,
    pub consumers: u64,
    /// Entries that were read, and wait for their key, their value's rate limit or a free consumer.
    pub held: u64,
    pub is_paused: bool,
    /// In milliseconds, of the oldest entry that is not finished.
    pub oldest_age: Option<u64>,
}

/// Removes the entries before the first that any group still needs, and gives their number.
pub async fn trim_acknowledged(port: &dyn UpkeepPort, stream: &str, keep: Keep) -> Result<u64> {
    let mut total = 0;
    loop {
        let trimmed = port.trim_step(stream, keep).await?;
        total += trimmed.count;
        if !trimmed.has_more {
            return Ok(total);
        }
    }
}

/// Replays or purges the given dead letters, or else all of them, and gives their number.
pub async fn remove_letters(letters: &dyn LetterPort, ids: Option<&[EntryId]>, fate: Fate) -> Result<u64> {
    let mut total = 0;
    if let Some(ids) = ids {
        for batch in ids.chunks(LETTERS_PER_STEP) {
            total += letters.remove(batch, fate).await?;
        }
        return Ok(total);
    }
    // The cursor only moves on, so a letter that is replayed and dies again meanwhile is not met twice.
    let mut after = EntryId::ZERO;
    loop {
        let batch = letters.ids(after, LETTERS_PER_STEP).await?;
        total += letters.remove(&batch, fate).await?;
        match batch.last() {
            Some(&last) if batch.len() == LETTERS_PER_STEP => after = last,
            _ => return Ok(total),
        }
    }
}
