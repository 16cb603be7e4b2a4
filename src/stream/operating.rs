//! What an operator does to one group: sees where its entries stand and why, and moves them.
//!
//! A port does one short step at a time. The loops are here, so no call holds the back end for long.

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use super::port::Start;
use super::{Entry, EntryId};
use crate::error::Result;

const IDS_PER_STEP: usize = 500;

/// Steps refuse with `group_not_found` if the group is not there, and create nothing.
#[async_trait]
pub trait OperatorPort: Send + Sync {
    /// Entries in the order of their ids. With an offset it lists nothing, and only passes over some.
    async fn list(&self, page: &Page) -> Result<Listed>;

    /// With the label of the entry's key, if another entry may have that key's lock.
    async fn explain(&self, id: EntryId) -> Result<(EntryStatus, Option<String>)>;

    /// Some of the entries that have this key's lock, and the cursor for more. The first cursor and the last are 0.
    async fn find_lock_holders(&self, label: &str, cursor: u64) -> Result<(Vec<EntryId>, u64)>;

    /// Makes these retries due or, with no ids, up to `most`. Gives their number, and that of the others not yet due.
    async fn retry_now(&self, ids: &[EntryId], most: usize) -> Result<(u64, u64)>;

    /// Has the group skip these, if they are retrying or held. Gives their number.
    async fn remove(&self, ids: &[EntryId]) -> Result<u64>;

    async fn set_paused(&self, is_paused: bool) -> Result<()>;

    /// It is refused if that lies in the future.
    async fn seek(&self, to: Position) -> Result<()>;

    /// False if there was nothing of the group. It is refused while a consumer is alive.
    async fn destroy(&self) -> Result<bool>;

    /// False if the earlier marks had expired.
    async fn mark_running(&self, marks: &Marks) -> Result<bool>;
}

#[derive(Clone, Copy)]
pub struct Page {
    pub state: State,
    pub after: EntryId,
    pub offset: u64,
    pub limit: usize,
}

pub struct Listed {
    pub entries: Vec<EntryStatus>,
    /// The id to go on after, unless nothing is left.
    pub rest_after: Option<EntryId>,
    /// How much of the offset is done.
    pub passed: u64,
}

/// Where a group is to read on.
pub enum Position {
    Id(Start),
    /// With the entries that were added from this time on, in epoch milliseconds.
    Time(u64),
}

/// What has changed among one consumer's running handlers.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Marks {
    pub consumer: String,
    /// Each id with the milliseconds for which its handler has run.
    pub running: Vec<(String, u64)>,
    pub ended: Vec<String>,
    /// Every slot has a handler that is marked, so what else the consumer holds has not started.
    pub is_full: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum State {
    Unread,
    Running,
    Retrying,
    Held,
    Dead,
    Done,
    Skipped,
    Unknown,
    Missing,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Paused,
    RateLimit,
    Concurrency,
    Order,
    NoConsumer,
}

pub struct EntryStatus {
    /// It has no fields if its body has gone.
    pub entry: Entry,
    pub facts: Facts,
}

/// Times are epoch milliseconds, as text, which is how Lua keeps all their digits.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Facts {
    state: State,
    reason: Option<Reason>,
    behind: Option<String>,
    attempts: Option<u32>,
    consumer: Option<String>,
    /// Only where the entry's id does not tell it.
    added_at: Option<String>,
    started_at: Option<String>,
    due_at: Option<String>,
    failed_at: Option<String>,
    /// A dead letter's text.
    error: Option<String>,
    /// The last error, as the JSON that its consumer wrote.
    details: Option<String>,
}

/// Passes over the page's offset, and lists what follows. That may stop early, if the entries are large.
pub async fn list(port: &dyn OperatorPort, mut page: Page) -> Result<Listed> {
    loop {
        let listed = port.list(&page).await?;
        match listed.rest_after {
            Some(after) if page.offset > 0 => {
                (page.after, page.offset) = (after, page.offset - listed.passed)
            }
            _ => return Ok(listed),
        }
    }
}

pub async fn explain(port: &dyn OperatorPort, id: EntryId) -> Result<EntryStatus> {
    let (mut status, label) = port.explain(id).await?;
    let Some(label) = label else { return Ok(status) };
    let (mut out, mut cursor) = (Vec::new(), Some(0));
    while let Some(at) = cursor {
        let (found, next) = port.find_lock_holders(&label, at).await?;
        out.extend(found);
        cursor = Some(next).filter(|next| *next != 0);
    }
    if let Some(first) = out.into_iter().min().filter(|first| *first != id) {
        let facts = &mut status.facts;
        if facts.state == State::Running && facts.reason.is_none() {
            // Its consumer holds it behind that one, so this attempt has not begun.
            facts.attempts = facts.attempts.map(|attempts| attempts - 1);
        }
        (facts.reason, facts.behind) = (Some(Reason::Order), Some(first.to_string()));
    }
    Ok(status)
}

/// Makes the given retries due, or else all, and gives their number.
pub async fn retry_now(port: &dyn OperatorPort, ids: Option<&[EntryId]>) -> Result<u64> {
    let mut total = 0;
    if let Some(ids) = ids {
        for batch in ids.chunks(IDS_PER_STEP) {
            total += port.retry_now(batch, 0).await?.0;
        }
        return Ok(total);
    }
    // Those that fail again meanwhile wait anew, so it stops at the number that there was at first.
    let (_, waiting) = port.retry_now(&[], 0).await?;
    while total < waiting {
        let (count, left) = port.retry_now(&[], IDS_PER_STEP.min((waiting - total) as usize)).await?;
        total += count;
        if left == 0 {
            break;
        }
    }
    Ok(total)
}

pub async fn remove(port: &dyn OperatorPort, ids: &[EntryId]) -> Result<u64> {
    let mut total = 0;
    for batch in ids.chunks(IDS_PER_STEP) {
        total += port.remove(batch).await?;
    }
    Ok(total)
}
