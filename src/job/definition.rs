//! What `defineJob` was given, judged.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::duration::millis;
use crate::error::{Error, Result};
use crate::options::Options;
use crate::stream::adding::read_key;
use crate::stream::policy::Policy;

const PRIORITIES: [(&str, u8); 4] = [("critical", 1), ("high", 2), ("normal", 3), ("low", 4)];
const NORMAL: u8 = 3;
const PEER_OPTIONS: [(&str, &str); 4] = [
    ("attempts", "Use retries, which does not count the first attempt."),
    ("backoff", "Use retryTime."),
    ("removeOnComplete", "Use keep."),
    ("removeOnFail", "Use keep."),
];

/// What adding a job needs of its definition.
#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Kind {
    pub name: String,
    pub queue: String,
    /// Its priority, from 1 for the highest.
    pub level: u8,
    /// In milliseconds. `None` leaves it to the scripts, which keeps records small.
    pub keep_completed: Option<u64>,
    pub keep_failed: Option<u64>,
}

pub struct Definition {
    pub kind: Kind,
    pub policy: Policy,
    pub timeout: Option<Duration>,
}

impl Definition {
    pub fn read(given: Value) -> Result<Self> {
        refuse_peer_options(&given, &PEER_OPTIONS)?;
        let mut options = Options::new("a job's definition", given)?;
        options.ignore(&["input", "output"]);
        let (name, queue) = (options.take("name"), options.take("queue"));
        let level = read_level(&mut options)?.unwrap_or(NORMAL);
        let policy = Policy::read(&mut options, 0)?;
        let timeout = options.duration_from("timeout", Duration::from_millis(1))?;
        let mut keep = Options::new("keep", options.take("keep").unwrap_or_default())?;
        let (keep_completed, keep_failed) = (keep.duration("completed")?, keep.duration("failed")?);
        keep.finish()?;
        options.finish()?;
        let kind = Kind {
            name: read_key("A job's name", name.unwrap_or_default())?,
            queue: read_queue(queue.unwrap_or_else(|| "default".into()))?,
            level,
            keep_completed: keep_completed.map(millis),
            keep_failed: keep_failed.map(millis),
        };
        Ok(Self { kind, policy, timeout })
    }
}

pub fn read_queue(given: Value) -> Result<String> {
    read_key("A queue's name", given)
}

pub fn read_level(options: &mut Options) -> Result<Option<u8>> {
    options.choice("priority", &PRIORITIES)
}

/// Refuses the options of another library, each with what does its work here.
pub fn refuse_peer_options(given: &Value, remedies: &[(&str, &str)]) -> Result<()> {
    match remedies.iter().find(|(name, _)| given.get(name).is_some_and(|value| !value.is_null())) {
        Some((name, remedy)) => Err(Error::invalid_option(format!("{name} is BullMQ's option. {remedy}"))),
        None => Ok(()),
    }
}
