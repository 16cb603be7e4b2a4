//! An import: batches of rows, stored as if one row at a time until the first that fails.
//!
//! A back end stores many rows at once and in any order. So a batch is cut into *runs*, within which order does not
//! matter, and each run is first checked for a row that must not be stored, and ends before it.

use std::mem::{discriminant, take};
use std::sync::Arc;

use foldhash::HashSet;
use serde::Serialize;
use serde_json::Value;
use tokio::sync::Mutex;

use super::checks::Checks;
use super::port::{Fate, TransferPort};
use super::reading::RowReader;
use super::rows::Row;
use super::skips::Skips;
use crate::error::{Error, Result};
use crate::feed::rules::Rules;
use crate::options::Options;

/// The rows so far.
#[derive(Clone, Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Progress {
    added: u64,
    existing: u64,
    skipped: u64,
    /// Those of the last batch.
    skipped_rows: Vec<SkippedRow>,
    /// That of the row after all those that are counted. It ends the import.
    failure: Option<Error>,
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct SkippedRow {
    row: u64,
    name: String,
    reason: String,
}

pub struct Import {
    port: Arc<dyn TransferPort>,
    reader: RowReader,
    /// Batches queue for this in the order of their calls, so one is judged while the one before it is stored.
    state: Mutex<State>,
}

struct State {
    progress: Progress,
    checks: Checks,
    skips: Skips,
}

impl Import {
    pub(in crate::feed) fn new(port: Arc<dyn TransferPort>, rules: Rules, options: Value) -> Result<Self> {
        let mut options = Options::new("import", options)?;
        let skips = Skips::new(options.boolean("skipUnsupported")?.unwrap_or(false));
        let allows_any_date = options.boolean("allowAnyDate")?.unwrap_or(false);
        options.ignore(&["onProgress", "onSkip"]);
        options.finish()?;
        let state = State { progress: Progress::default(), checks: Checks::default(), skips };
        Ok(Self { port, reader: RowReader { rules, allows_any_date }, state: Mutex::new(state) })
    }

    pub async fn add(&self, batch: Vec<Value>) -> Progress {
        let mut rows = Vec::with_capacity(batch.len());
        let judged =
            batch.into_iter().try_for_each(|given| self.reader.read(given).map(|row| rows.push(row)));
        let mut state = self.state.lock().await;
        if state.progress.failure.is_none() {
            state.progress.failure = self.store(rows, &mut state).await.and(judged).err();
        }
        Progress { skipped_rows: take(&mut state.progress.skipped_rows), ..state.progress.clone() }
    }

    async fn store(&self, rows: Vec<Row>, state: &mut State) -> Result<()> {
        let mut rows = rows.into_iter();
        while rows.len() > 0 {
            let length = run_length(rows.as_slice());
            self.store_run(rows.by_ref().take(length).collect(), state).await?;
        }
        Ok(())
    }

    async fn store_run(&self, run: Vec<Row>, state: &mut State) -> Result<()> {
        // In `order`, each row that is left out stands with its reason, and `None` for the next of `kept`.
        let (mut kept, mut order, mut outcome) = (Vec::with_capacity(run.len()), Vec::new(), Ok(()));
        for row in run {
            match state.skips.reason_for(&*self.port, &row).await {
                Ok(Some(reason)) => order.push(Some(Box::new((row, reason)))),
                Ok(None) => {
                    kept.push(row);
                    order.push(None);
                }
                Err(error) => {
                    outcome = Err(error);
                    break;
                }
            }
        }
        if let Some((place, error)) = state.checks.first_obstacle(&*self.port, &kept).await? {
            kept.truncate(place);
            outcome = Err(error);
        }
        let fates = if kept.is_empty() { Vec::new() } else { self.port.import(&kept).await };
        let mut stored = kept.iter().zip(fates);
        for left_out in order {
            if let Some((row, reason)) = left_out.map(|boxed| *boxed) {
                state.count(&row, Fate::Skipped(reason));
                continue;
            }
            let Some((row, fate)) = stored.next() else { break };
            state.count(row, fate?);
        }
        outcome
    }
}

impl State {
    fn count(&mut self, row: &Row, fate: Fate) {
        self.skips.note(row, matches!(fate, Fate::Skipped(_)));
        let progress = &mut self.progress;
        match fate {
            Fate::Added => progress.added += 1,
            Fate::Existing => progress.existing += 1,
            Fate::Skipped(reason) => {
                progress.skipped += 1;
                let number = progress.added + progress.existing + progress.skipped;
                progress.skipped_rows.push(SkippedRow { row: number, name: row.name(), reason });
            }
        }
    }
}

/// How many of the first rows have one type, share no name, and do not need each other.
fn run_length(rows: &[Row]) -> usize {
    let (kind, mut names) = (discriminant(&rows[0]), HashSet::<[&str; 2]>::default());
    rows.iter()
        .take_while(|row| {
            discriminant(*row) == kind
                && !row.needs().is_some_and(|name| names.contains(&name))
                && row.names().all(|name| names.insert(name))
        })
        .count()
}
