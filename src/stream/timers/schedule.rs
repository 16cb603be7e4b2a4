//! A schedule's definition, and which of its ticks become entries.

use std::iter::successors;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::TimerPort;
use super::cron::{Cron, check_steps};
use crate::duration::millis;
use crate::error::{Code, Error, Result};
use crate::options::Options;
use crate::stream::adding::check_field_count;
use crate::stream::message::Message;

pub const MAX_SCHEDULES: u64 = 10_000;
/// One script adds `TICKS_AT_ONCE` of it.
const MAX_MESSAGE: usize = 256 << 10;
const SHORTEST_INTERVAL: Duration = Duration::from_millis(10);
const MAX_MISSED: usize = 1_000;
const TICKS_AT_ONCE: usize = 50;

/// As it is stored, in JSON.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct Definition {
    #[serde(skip_serializing_if = "Option::is_none")]
    cron: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    time_zone: Option<String>,
    /// In milliseconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    every: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    missed: Option<Missed>,
}

/// What becomes of the ticks that passed while nothing ran. With neither, they make one entry.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Missed {
    Skip,
    All,
}

pub enum Timing {
    Cron(Box<Cron>),
    Every(u64),
}

impl Definition {
    pub fn read(given: Value) -> Result<Self> {
        if ["pattern", "tz"].iter().any(|name| given.get(name).is_some()) {
            return Err(Error::invalid_option("pattern and tz are BullMQ's options. Use cron and timeZone."));
        }
        let mut options = Options::new("a schedule", given)?;
        options.ignore(&["message"]);
        let cron = options.name("cron")?.map(|cron| cron.split_whitespace().collect::<Vec<_>>().join(" "));
        let time_zone = options.name("timeZone")?.map(|zone| zone.trim().to_owned());
        let every = options.duration_from("every", SHORTEST_INTERVAL)?.map(millis);
        let policies = [("once", None), ("skip", Some(Missed::Skip)), ("all", Some(Missed::All))];
        let missed = options.choice("missed", &policies)?.flatten();
        options.finish()?;
        if every.is_some() && time_zone.is_some() {
            return Err(Error::invalid_option("timeZone is for cron. every counts real time, in any zone."));
        }
        let time_zone = time_zone.or_else(|| cron.is_some().then(|| "UTC".to_owned()));
        let definition = Self { cron, time_zone, every, missed };
        definition.timing()?;
        definition.cron.as_deref().map(check_steps).transpose()?;
        Ok(definition)
    }

    pub fn parse(stored: &str) -> Result<Self> {
        let later =
            |_| Error::unsupported("A schedule was set by a later release of feedwire. Upgrade this one.");
        serde_json::from_str(stored).map_err(later)
    }

    pub fn timing(&self) -> Result<Timing> {
        match (&self.cron, self.every) {
            (Some(cron), None) => {
                Ok(Timing::Cron(Box::new(Cron::new(cron, self.time_zone.as_deref().unwrap_or("UTC"))?)))
            }
            (None, Some(every @ 1..)) => Ok(Timing::Every(every)),
            _ => Err(Error::invalid_option("A schedule needs cron or every, and not both.")),
        }
    }

    /// Only the server knows the time, so a pattern starts now, and the first mover finds its first tick.
    pub fn first_wait(&self) -> Duration {
        Duration::from_millis(self.every.unwrap_or(1))
    }

    pub async fn set(&self, port: &dyn TimerPort, name: &str, mut message: Message<'_>) -> Result<()> {
        check_field_count(&message)?;
        if message.size() > MAX_MESSAGE {
            return Err(Error::new(
                Code::TooLarge,
                "A schedule's message may be 256 KiB. Store the rest elsewhere.",
            ));
        }
        message.enclose(None, true);
        let stored = serde_json::to_string(self).map_err(Error::internal)?;
        if port.set_schedule(name, &stored, &message, self.first_wait(), MAX_SCHEDULES).await? {
            return Ok(());
        }
        Err(Error::new(Code::TooLarge, format!("A stream may have {MAX_SCHEDULES} schedules. Remove some.")))
    }

    /// Of the ticks from `from` up to `now`: some that are to be added, and where the schedule then stands.
    /// Those before `attended_from` were missed.
    pub fn ticks(&self, from: u64, attended_from: u64, now: u64) -> Result<(Vec<u64>, u64)> {
        let timing = self.timing()?;
        let wanted = match self.missed {
            None => 1,
            Some(Missed::Skip) => 0,
            Some(Missed::All) => MAX_MISSED,
        };
        let missed = timing.last_before(from, attended_from, wanted);
        let mut all = missed.into_iter().chain(timing.ticks(from, attended_from)).peekable();
        let due = std::iter::from_fn(|| all.next_if(|tick| *tick <= now)).take(TICKS_AT_ONCE).collect();
        Ok((due, all.next().ok_or_else(|| Error::unsupported("A schedule has run past the year 5000."))?))
    }
}

impl Timing {
    /// The ticks at or after `start`, of a schedule that stands at `from`.
    pub fn ticks(&self, from: u64, start: u64) -> impl Iterator<Item = u64> {
        let first_from = move |time: u64| match self {
            Self::Cron(cron) => cron.first_from(time),
            Self::Every(interval) => Some(from + (time - from).next_multiple_of(*interval)),
        };
        successors(first_from(start.max(from)), move |tick| first_from(tick + 1))
    }

    /// The last `count` ticks before `end`. There may be millions, so it looks back twice as far each time.
    fn last_before(&self, from: u64, end: u64, count: usize) -> Vec<u64> {
        let mut span = 1_000;
        loop {
            let start = end.saturating_sub(span);
            let mut ticks: Vec<u64> = self.ticks(from, start).take_while(|tick| *tick < end).collect();
            if ticks.len() >= count || start <= from {
                return ticks.split_off(ticks.len().saturating_sub(count));
            }
            span *= 2;
        }
    }
}
