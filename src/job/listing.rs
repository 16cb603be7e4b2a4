//! Reading jobs, their counts and their lists.

use std::collections::BTreeMap;

use futures_util::future::try_join_all;
use serde::Serialize;
use serde_json::Value;

use super::port::{Lookup, Page, QueuePort, View};
use crate::error::{Code, Error, Result};
use crate::options::Options;

const STATES: [&str; 9] =
    ["delayed", "waiting", "running", "retrying", "sleeping", "completed", "failed", "cancelled", "expired"];
const FAILED: usize = 6;
const DEFAULT_PAGE: u64 = 100;
const MAX_PAGE: u64 = 1_000;
/// Keeps each script short.
const MAX_BATCH: usize = 200;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct QueueStats {
    is_paused: bool,
    workers: u64,
    kinds: Vec<KindStats>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct KindStats {
    name: String,
    counts: BTreeMap<&'static str, u64>,
    dead_letters: u64,
}

pub async fn read(queue: &dyn QueuePort, lookups: &[Lookup]) -> Result<Vec<View>> {
    let reading = lookups.chunks(MAX_BATCH).map(|batch| async move {
        let mut views = Vec::with_capacity(batch.len());
        while views.len() < batch.len() {
            views.extend(queue.read(&batch[views.len()..]).await?);
        }
        Ok::<_, Error>(views)
    });
    Ok(try_join_all(reading).await?.into_iter().flatten().collect())
}

pub async fn stats(queue: &dyn QueuePort) -> Result<QueueStats> {
    let stats = queue.stats(&STATES).await?;
    let mut by_name = BTreeMap::new();
    for (kind, counts) in stats.kinds {
        let name = kind[1..].to_owned();
        let none = STATES.into_iter().map(|state| (state, 0)).collect();
        let row = by_name.entry(name.clone()).or_insert(KindStats { name, counts: none, dead_letters: 0 });
        if kind.starts_with('c') {
            row.dead_letters = counts[FAILED];
        } else {
            row.counts = STATES.into_iter().zip(counts).collect();
        }
    }
    Ok(QueueStats {
        is_paused: stats.is_paused,
        workers: stats.workers,
        kinds: by_name.into_values().collect(),
    })
}

/// A page of one kind's jobs, and the cursor for the next.
pub async fn list_kind(
    queue: &dyn QueuePort,
    name: &str,
    given: Value,
) -> Result<(Vec<View>, Option<String>)> {
    let mut options = Options::new("a list of jobs", given)?;
    let (state, limit) = (read_state(&mut options), read_limit(&mut options)?);
    let cursor = options.text("cursor")?;
    options.finish()?;
    let state = state?;
    let after = cursor.map(|cursor| position_in(state, &cursor)).transpose()?;
    let (views, last) =
        read_page(queue, Page { kind: format!("j{name}"), state, after, offset: 0, limit }).await?;
    Ok((views, last.map(|position| cursor_of(state, &position))))
}

/// A page of all the queue's jobs in one state, or else of its dead letters, kind after kind.
pub async fn list_queue(queue: &dyn QueuePort, given: Value, is_dead: bool) -> Result<Vec<View>> {
    let mut options = Options::new("a list of jobs", given)?;
    let state = if is_dead { Ok(STATES[FAILED]) } else { read_state(&mut options) };
    let (limit, offset) = (read_limit(&mut options)?, options.integer("offset", 0..=u32::MAX.into())?);
    options.finish()?;
    let (state, mut offset, mut views) = (state?, offset.unwrap_or(0), Vec::new());
    let mut kinds = queue.stats(&[state]).await?.kinds;
    kinds.retain(|(kind, _)| kind.starts_with('c') == is_dead);
    kinds.sort();
    for (kind, counts) in kinds {
        let left = limit - views.len() as u64;
        if offset < counts[0] && left > 0 {
            views.extend(read_page(queue, Page { kind, state, after: None, offset, limit: left }).await?.0);
        }
        offset = offset.saturating_sub(counts[0]);
    }
    Ok(views)
}

async fn read_page(queue: &dyn QueuePort, mut page: Page) -> Result<(Vec<View>, Option<String>)> {
    let (wanted, mut views) = (page.limit as usize, Vec::new());
    loop {
        page.limit = (wanted - views.len()).min(MAX_BATCH) as u64;
        let (found, last) = queue.list(&page).await?;
        views.extend(found);
        if last.is_none() || views.len() == wanted {
            return Ok((views, last));
        }
        (page.after, page.offset) = (last, 0);
    }
}

fn read_state(options: &mut Options) -> Result<&'static str> {
    let state = options.choice("state", &STATES.map(|state| (state, state)))?;
    state.ok_or_else(|| Error::invalid_option("A list of jobs needs a state, as in { state: 'failed' }."))
}

fn read_limit(options: &mut Options) -> Result<u64> {
    Ok(options.integer("limit", 1..=MAX_PAGE)?.unwrap_or(DEFAULT_PAGE))
}

/// In hexadecimal, since a position may hold a tenant's name and a cursor goes in a URL.
fn cursor_of(state: &str, position: &str) -> String {
    position.bytes().fold(format!("{state}-"), |cursor, byte| cursor + &format!("{byte:02x}"))
}

fn position_in(state: &str, cursor: &str) -> Result<String> {
    let read = || {
        let digits = cursor.trim().strip_prefix(state)?.strip_prefix('-')?;
        let byte = |at| u8::from_str_radix(digits.get(at..at + 2)?, 16).ok();
        String::from_utf8((0..digits.len()).step_by(2).map(byte).collect::<Option<_>>()?).ok()
    };
    read().ok_or_else(|| {
        Error::new(Code::InvalidCursor, format!("The cursor is not from a list of {state} jobs."))
    })
}
