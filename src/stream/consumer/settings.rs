//! A consumer's options, and those of each stream that it listens to.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use crate::error::{Error, Result};
use crate::options::Options;
use crate::stream::check_name;
use crate::stream::policy::Policy;
use crate::stream::port::Start;
use crate::stream::retention::Retention;
use crate::stream::rules::Rules;

/// Commands end this soon whatever BLOCK says, which exposes a connection that has gone silent.
const MAX_BLOCK: Duration = seconds(10);
/// Enough to ride out a pause of the event loop.
pub const READ_AHEAD: Duration = Duration::from_millis(50);
const MAX_COUNT: u64 = 100_000;
const MAX_BATCH: u64 = 10_000;

pub struct Settings {
    pub group: String,
    pub name: Option<String>,
    pub policy: Policy,
    pub largest_read: usize,
    pub block: Duration,
    /// For how long, beside two round trips, the entries that are read ahead should keep the handlers busy.
    pub read_ahead: Duration,
    pub concurrency: usize,
    pub rules: Option<Rules>,
    pub claim_after: Duration,
    pub handler_timeout: Option<Duration>,
    pub retention: Option<Retention>,
    pub waits_for_server: bool,
}

pub struct StreamToListen {
    pub name: Arc<str>,
    pub start: Start,
    pub batching: Option<Batching>,
}

#[derive(Clone, Copy, Debug)]
pub struct Batching {
    pub size: usize,
    pub wait: Duration,
}

impl Settings {
    /// `group` and `name` are the client's, which apply where the options give none.
    pub fn read(options: Value, group: Option<String>, name: Option<String>) -> Result<Self> {
        let mut options = Options::new("the consumer", options)?;
        let given_group = options.name("group")?.or(group);
        let rules = Rules::read(&mut options)?;
        let max_stalls = options.integer("maxStalls", 0..=MAX_COUNT)?.unwrap_or(2) as u32;
        let mut settings = Self {
            group: String::new(),
            name: options.name("name")?.or(name),
            policy: Policy::read(&mut options, max_stalls)?,
            largest_read: options.integer("COUNT", 1..=1 << 31)?.map_or(usize::MAX, |count| count as usize),
            block: match options.duration("BLOCK")? {
                None | Some(Duration::ZERO) => MAX_BLOCK,
                Some(block) => block.clamp(Duration::from_millis(1), MAX_BLOCK),
            },
            read_ahead: READ_AHEAD,
            concurrency: options.integer("concurrency", 1..=MAX_COUNT)?.unwrap_or(1) as usize,
            rules,
            claim_after: options
                .duration_from("claimAfter", Duration::from_millis(10))?
                .unwrap_or(seconds(30)),
            handler_timeout: options.duration_from("handlerTimeout", Duration::from_millis(1))?,
            retention: Retention::read(options.take("retention").unwrap_or_default())?,
            waits_for_server: options.boolean("waitForServer")?.unwrap_or(false),
        };
        // A misspelt `group` is the likelier cause, so that is reported first.
        options.finish()?;
        settings.group = given_group.ok_or_else(|| {
            Error::invalid_option(
                "A consumer needs a group. Give it the option group, or give the client groupName.",
            )
        })?;
        Ok(settings)
    }

    /// At least once a second, since a restarted namesake judges by renewals who is alive.
    pub fn renewal_period(&self) -> Duration {
        (self.claim_after / 4).min(seconds(1))
    }

    /// How long the event loop may be blocked before the consumer counts as hung.
    pub fn max_blocked(&self) -> Duration {
        self.handler_timeout.unwrap_or(seconds(900))
    }
}

impl StreamToListen {
    pub fn read(given: Value) -> Result<Self> {
        let mut options = Options::new("a stream to listen to", given)?;
        let name = options.text("name")?.unwrap_or_default();
        let start = Start::from_user(options.text("id")?.as_deref().unwrap_or("0-0"))?;
        let batching = options.take("batch").map(Batching::read).transpose()?;
        options.finish()?;
        check_name(&name)?;
        Ok(Self { name: name.into(), start, batching })
    }
}

impl Batching {
    fn read(given: Value) -> Result<Self> {
        let mut options = Options::new("batch", given)?;
        let (size, wait) = (options.integer("size", 1..=MAX_BATCH)?, options.duration("wait")?);
        options.finish()?;
        let size = size
            .ok_or_else(|| Error::invalid_option("batch needs a size, as in { size: 500, wait: '1s' }."))?;
        Ok(Self { size: size as usize, wait: wait.unwrap_or_default() })
    }
}

const fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}
