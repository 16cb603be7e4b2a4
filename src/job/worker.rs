//! A worker's options, and what its port tells the handlers' side beside the scheduler's notices.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::definition::refuse_peer_options;
use crate::error::{Error, Result};
use crate::options::Options;
use crate::stream::consumer::Settings;
use crate::stream::rules::Rate;

const DEFAULT_CONCURRENCY: usize = 10;
const MAX_HANDLERS: u64 = 1_000_000;
/// A job that is read ahead has taken its turn, so a worker holds no more than it finishes in this time.
const READ_AHEAD: Duration = Duration::from_millis(5);
/// These mean what they mean to a consumer.
const CONSUMER_OPTIONS: [&str; 4] = ["concurrency", "claimAfter", "maxStalls", "waitForServer"];

/// They hold for each queue, over all its workers. Their JSON is what the scripts are given.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Limits {
    queue_concurrency: Option<u64>,
    tenant_concurrency: Option<u64>,
    rate_limit: Option<Rate>,
    tenant_rate_limit: Option<Rate>,
}

#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Handler {
    has_on_failure: bool,
}

/// By the name of a queue, and then of a job.
pub type Handlers = BTreeMap<String, BTreeMap<String, Handler>>;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum JobNotice {
    /// These runs have been cancelled, and the worker still holds them.
    Cancelled { runs: Vec<String> },
    /// For each verdict that asked to be announced: its run, and whether it stands.
    Settled { runs: Vec<(String, bool)> },
    /// These have failed by stalling too often. Each is a run, its record and its error.
    Stalled { queue: String, jobs: Vec<(String, String, String)> },
}

/// What a worker's port needs to know of it.
pub struct Worker {
    pub limits: Limits,
    /// Set when it starts.
    pub handlers: Mutex<Handlers>,
    pub notify: Arc<dyn Fn(JobNotice) + Send + Sync>,
}

pub fn read_options(given: Value) -> Result<(Settings, Limits)> {
    refuse_peer_options(&given, &[("limiter", "Use rateLimit."), ("lockDuration", "Use claimAfter.")])?;
    let mut options = Options::new("the worker", given)?;
    let mut shared = Map::from_iter([("concurrency".to_owned(), DEFAULT_CONCURRENCY.into())]);
    for name in CONSUMER_OPTIONS {
        shared.extend(options.take(name).map(|value| (name.to_owned(), value)));
    }
    let limits = Limits {
        queue_concurrency: options.integer("queueConcurrency", 1..=MAX_HANDLERS)?,
        tenant_concurrency: options.integer("tenantConcurrency", 1..=MAX_HANDLERS)?,
        rate_limit: read_rate(&mut options, "rateLimit")?,
        tenant_rate_limit: read_rate(&mut options, "tenantRateLimit")?,
    };
    options.finish()?;
    let mut settings = Settings::read(shared.into(), Some("workers".to_owned()), None)?;
    settings.read_ahead = READ_AHEAD;
    Ok((settings, limits))
}

fn read_rate(options: &mut Options, name: &'static str) -> Result<Option<Rate>> {
    let Some(given) = options.take(name) else { return Ok(None) };
    if given.get("by").is_some_and(|by| !by.is_null()) {
        return Err(Error::invalid_option(format!("{name} takes no by. Use tenants, and tenantRateLimit.")));
    }
    let in_its_name = |error: Error| Error { message: error.message.replace("rateLimit", name), ..error };
    Rate::read(given).map(Some).map_err(in_its_name)
}
