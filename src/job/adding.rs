//! Adding jobs: at once, on a schedule, or as the children of another.

use std::time::Duration;

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::batches;
use super::definition::{Kind, read_level, refuse_peer_options};
use super::port::{NewRun, NewSchedule, QueuePort, script_json};
use crate::duration::millis;
use crate::error::{Code, Error, Result};
use crate::options::Options;
use crate::stream::adding::{Due, read_due, read_headers, read_key};
use crate::stream::timers::schedule::{Definition as Timing, MAX_SCHEDULES};

const MAX_BATCH: usize = 256;
/// One script may add it for many ticks.
const MAX_SCHEDULED_INPUT: usize = 256 << 10;
/// The start of the year 3000. Records keep 14 digits of a time, and there must be room to add to it.
const LATEST_DUE: u64 = 32_503_680_000_000;

const PEER_OPTIONS: [(&str, &str); 7] = [
    ("jobId", "Use id."),
    ("deduplication", "Use id, with dedupeFor or ifExists."),
    ("repeat", "Use schedule."),
    ("attempts", "Give the definition retries."),
    ("backoff", "Give the definition retryTime."),
    ("removeOnComplete", "Give the definition keep."),
    ("removeOnFail", "Give the definition keep."),
];

/// Its JSON is what the scripts are given. Times are in milliseconds.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct NewJob {
    name: String,
    level: u8,
    keep_completed: Option<u64>,
    keep_failed: Option<u64>,
    id: Option<String>,
    /// `None` is 'skip'.
    if_exists: Option<&'static str>,
    dedupe_for: Option<u64>,
    tenant: Option<String>,
    delay: Option<u64>,
    at: Option<u64>,
    expires_in: Option<u64>,
    /// As JSON.
    headers: Option<String>,
    parent: Option<Parent>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Parent {
    pub queue: String,
    pub run: String,
}

impl NewJob {
    fn of(kind: &Kind) -> Self {
        let Kind { level, keep_completed, keep_failed, .. } = *kind;
        Self { name: kind.name.clone(), level, keep_completed, keep_failed, ..Self::default() }
    }

    /// Gives the JSON for a job of this kind with the options of `add`.
    pub fn read(kind: &Kind, given: Value, parent: Option<Parent>) -> Result<String> {
        refuse_peer_options(&given, &PEER_OPTIONS)?;
        let mut options = Options::new("a job", given)?;
        let due = read_due(&mut options)?;
        let choices = [("skip", None), ("replace", Some("replace")), ("again", Some("again"))];
        let if_exists = options.choice("ifExists", &choices)?;
        let job = Self {
            id: read_text(&mut options, "id")?,
            if_exists: if_exists.flatten(),
            dedupe_for: options.duration_from("dedupeFor", Duration::from_millis(1))?.map(millis),
            tenant: read_text(&mut options, "tenant")?,
            level: read_level(&mut options)?.unwrap_or(kind.level),
            delay: due.and_then(|due| if let Due::After(delay) = due { Some(ceiling(delay)) } else { None }),
            at: due
                .and_then(|due| if let Due::At(time) = due { Some(check_due("at", time)) } else { None })
                .transpose()?,
            expires_in: options.duration_from("expiresIn", Duration::from_millis(1))?.map(millis),
            headers: options.take("headers").map(read_headers).transpose()?.flatten(),
            parent,
            ..Self::of(kind)
        };
        options.finish()?;
        let needs_id = if_exists.map(|_| "ifExists").or(job.dedupe_for.map(|_| "dedupeFor"));
        if let Some(name) = needs_id.filter(|_| job.id.is_none()) {
            return Err(Error::invalid_option(format!("{name} needs an id, by which a repeat is known.")));
        }
        Ok(script_json(&job))
    }
}

/// In whole milliseconds, and never early.
pub fn ceiling(wait: Duration) -> u64 {
    wait.as_nanos().div_ceil(1_000_000) as u64
}

pub fn check_due(name: &str, time: u64) -> Result<u64> {
    if time < LATEST_DUE {
        Ok(time)
    } else {
        Err(Error::invalid_option(format!("{name} must be before the year 3000.")))
    }
}

fn read_text(options: &mut Options, name: &'static str) -> Result<Option<String>> {
    options.take(name).map(|text| read_key(name, text)).transpose()
}

/// Gives each job's reply from the port, or its error. The batches reach the server in order.
pub async fn add(queue: &dyn QueuePort, runs: &[NewRun<'_>]) -> Vec<Result<String>> {
    let sending = batches(runs, MAX_BATCH, |run| run.input.len()).map(|batch| async move {
        match queue.add(batch).await {
            Ok(replies) => replies.into_iter().map(check_added).collect(),
            Err(error) => vec![Err(error); batch.len()],
        }
    });
    join_all(sending).await.concat()
}

fn check_added(reply: String) -> Result<String> {
    if reply.is_empty() {
        return Err(Error::new(
            Code::TooLarge,
            "A queue may hold 1,000 kinds of job. Put what varies in the input.",
        ));
    }
    Ok(reply)
}

/// A schedule's name in its queue. Each kind of job has names of its own.
pub fn schedule_key(kind: &str, name: Value) -> Result<String> {
    Ok(serde_json::json!([kind, read_key("A schedule's name", name)?]).to_string())
}

pub async fn schedule(
    queue: &dyn QueuePort,
    kind: &Kind,
    name: Value,
    mut given: Value,
    input: &[u8],
) -> Result<()> {
    let name = schedule_key(&kind.name, name)?;
    let tenant = given.as_object_mut().and_then(|options| options.remove("tenant"));
    if given.get("message").is_some() {
        return Err(Error::invalid_option("A job's schedule has an input, and no message."));
    }
    let job = NewJob::read(kind, serde_json::json!({ "tenant": tenant }), None)?;
    let timing = Timing::read(given)?;
    if input.len() > MAX_SCHEDULED_INPUT {
        return Err(Error::new(
            Code::TooLarge,
            "A schedule's input may be 256 KiB. Store the rest elsewhere.",
        ));
    }
    let first_wait = millis(timing.first_wait());
    let schedule = NewSchedule { name, timing: script_json(&timing), job, first_wait, max: MAX_SCHEDULES };
    if queue.set_schedule(&schedule, input).await? {
        return Ok(());
    }
    Err(Error::new(Code::TooLarge, format!("A queue may have {MAX_SCHEDULES} schedules. Remove some.")))
}
