//! What becomes of an entry whose attempt has failed. Pure, so that every back end behaves alike.

use std::hash::{BuildHasher, Hash};
use std::time::Duration;

use foldhash::quality::FixedState;
use serde_json::Value;

use super::port::History;
use crate::duration;
use crate::error::{Error, Result};
use crate::options::Options;

const MAX_RETRIES: u64 = 100_000;
/// A longer list of retry times has a retry for each.
const DEFAULT_RETRIES: u64 = 3;

pub struct Policy {
    pub retries: u32,
    /// The wait before each retry. It is never empty, and its last time repeats.
    pub schedule: Vec<Duration>,
    /// The share by which each wait may be longer or shorter.
    pub jitter: f64,
    pub max_stalls: u32,
}

impl Policy {
    /// Takes `retries`, `retryTime` and `retryJitter`.
    pub fn read(options: &mut Options, max_stalls: u32) -> Result<Self> {
        let schedule = schedule(options.take("retryTime"))?;
        let default_retries = DEFAULT_RETRIES.max(schedule.len() as u64);
        Ok(Self {
            retries: options.integer("retries", 0..=MAX_RETRIES)?.unwrap_or(default_retries) as u32,
            schedule,
            jitter: options.share("retryJitter")?.unwrap_or(0.0),
            max_stalls,
        })
    }

    /// The wait before the next attempt, or `None` for a dead letter. `failures` includes this one.
    pub fn retry_after(&self, failures: u32, is_fatal: bool) -> Option<Duration> {
        if is_fatal || failures > self.retries {
            return None;
        }
        self.schedule.get(failures as usize - 1).or(self.schedule.last()).copied()
    }

    /// Applies the jitter. `seed` must differ from one delivery to the next.
    pub fn vary(&self, wait: Duration, seed: impl Hash) -> Duration {
        let chance = FixedState::default().hash_one(seed) as u32 as f64 / u32::MAX as f64;
        let change = wait.mul_f64(self.jitter);
        wait.saturating_sub(change) + change.mul_f64(2.0 * chance)
    }

    /// Whether an entry must have a batch to itself, since its next failure or stall would be its last.
    pub fn isolates(&self, history: &History) -> bool {
        history.runs_alone || history.stalls >= self.max_stalls.max(1)
    }

    /// Whether an entry has outlived too many of its consumers to be run again.
    pub fn gives_up_after(&self, stalls: u32) -> bool {
        stalls > self.max_stalls
    }
}

fn schedule(given: Option<Value>) -> Result<Vec<Duration>> {
    match given {
        None => Ok([15, 60, 900].map(Duration::from_secs).into()),
        Some(Value::Array(times)) if times.is_empty() => Err(Error::invalid_option(
            "retryTime needs at least one time. To turn retries off, set retries to 0.",
        )),
        Some(Value::Array(times)) => times.iter().map(|time| duration::parse("retryTime", time)).collect(),
        Some(time) => Ok(vec![duration::parse("retryTime", &time)?]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn policy(retries: u32) -> Policy {
        Policy {
            retries,
            schedule: vec![Duration::from_secs(15), Duration::from_secs(60)],
            jitter: 0.0,
            max_stalls: 2,
        }
    }

    #[test]
    fn the_last_time_repeats_until_the_retries_run_out() {
        let waits: Vec<_> =
            (1..=4).map(|n| policy(3).retry_after(n, false).map(|wait| wait.as_secs())).collect();
        assert_eq!(waits, [Some(15), Some(60), Some(60), None]);
    }

    #[test]
    fn a_fatal_failure_and_zero_retries_never_wait() {
        assert_eq!(policy(3).retry_after(1, true), None);
        assert_eq!(policy(0).retry_after(1, false), None);
    }

    #[test]
    fn jitter_spreads_waits_evenly_within_its_share() {
        let (policy, mut tenths) = (Policy { jitter: 0.2, ..policy(3) }, [0; 10]);
        for seed in 0..10_000 {
            tenths[(policy.vary(Duration::from_secs(1), seed).as_millis() as usize - 800) / 40] += 1;
        }
        assert!(tenths.iter().all(|count| (850..1150).contains(count)), "{tenths:?}");
    }

    #[test]
    fn max_stalls_counts_the_take_overs_that_redeliver() {
        assert!(!policy(3).gives_up_after(2));
        assert!(policy(3).gives_up_after(3));
    }
}
