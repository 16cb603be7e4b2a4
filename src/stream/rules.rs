//! What a consumer asks of its whole group: order by key, a rate limit, and a cap on running handlers. The back end
//! enforces these, so a consumer that has any takes every entry by a claim.

use std::time::Duration;

use serde::Serialize;
use serde_json::Value;

use crate::duration::millis;
use crate::error::{Error, Result, quoted};
use crate::options::Options;

const LONGEST_PATH: usize = 256;
/// Each start in a window is logged, so this bounds the work of a step.
const MAX_STARTS: u64 = 100_000;
const LONGEST_WINDOW: Duration = Duration::from_secs(366 * 24 * 3600);
const MAX_HANDLERS: u64 = 1_000_000;

/// Its JSON is what scripts are given.
#[derive(Clone, Serialize)]
pub struct Rules {
    #[serde(flatten)]
    pub order: Option<Order>,
    #[serde(flatten)]
    pub rate: Option<Rate>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub concurrency: Option<u64>,
}

#[derive(Clone, Serialize)]
pub struct Order {
    #[serde(rename = "order")]
    pub key: String,
    /// A dead letter keeps its key's lock.
    pub holds: bool,
}

#[derive(Clone, Serialize)]
pub struct Rate {
    pub max: u64,
    /// In milliseconds.
    pub per: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
}

impl Rules {
    /// Takes a consumer's options for them.
    pub fn read(options: &mut Options) -> Result<Option<Self>> {
        let rules = Self {
            order: options.take("orderBy").map(Order::read).transpose()?,
            rate: options.take("rateLimit").map(Rate::read).transpose()?,
            concurrency: options.integer("groupConcurrency", 1..=MAX_HANDLERS)?,
        };
        Ok((rules.order.is_some() || rules.limits_starts()).then_some(rules))
    }

    /// Whether each start must be granted by the back end.
    pub fn limits_starts(&self) -> bool {
        self.rate.is_some() || self.concurrency.is_some()
    }
}

impl Order {
    fn read(given: Value) -> Result<Self> {
        if let Value::String(key) = given {
            return Ok(Self { key: checked_path("orderBy", key)?, holds: false });
        }
        let mut options = Options::new("orderBy", given)?;
        let key = path(&mut options, "key")?;
        let holds = options.choice("onDead", &[("continue", false), ("hold", true)])?.unwrap_or(false);
        options.finish()?;
        let key =
            key.ok_or_else(|| Error::invalid_option("orderBy needs a key, as in { key: 'account.id' }."))?;
        Ok(Self { key, holds })
    }
}

impl Rate {
    pub fn read(given: Value) -> Result<Self> {
        let mut options = Options::new("rateLimit", given)?;
        let max = options.integer("max", 1..=MAX_STARTS)?;
        let per = options.duration_from("per", Duration::from_millis(1))?;
        let by = path(&mut options, "by")?;
        if options.take("duration").is_some() {
            return Err(Error::invalid_option(
                "What BullMQ calls duration is per, as in { max: 20, per: '1s' }.",
            ));
        }
        options.finish()?;
        match (max, per) {
            (_, Some(per)) if per > LONGEST_WINDOW => {
                Err(Error::invalid_option("rateLimit's per can be 366 days at most."))
            }
            (Some(max), Some(per)) => Ok(Self { max, per: millis(per), by }),
            _ => Err(Error::invalid_option("rateLimit needs max and per, as in { max: 20, per: '1s' }.")),
        }
    }
}

fn path(options: &mut Options, name: &'static str) -> Result<Option<String>> {
    options.name(name)?.map(|path| checked_path(name, path)).transpose()
}

fn checked_path(name: &str, path: String) -> Result<String> {
    if path.trim().is_empty() {
        return Err(Error::invalid_option(format!("{name} cannot be empty.")));
    }
    if path.len() > LONGEST_PATH || path.split('.').any(str::is_empty) {
        return Err(Error::invalid_option(format!(
            "{name} must be a field, or a path such as 'account.id', of up to {LONGEST_PATH} bytes, not {}.",
            quoted(&path)
        )));
    }
    Ok(path)
}
