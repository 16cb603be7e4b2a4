//! Cron patterns in a time zone. The crate `croner` finds the matches, and is told here what the zone's clocks show.

use std::cmp::Ordering;
use std::fmt::Display;

use chrono::{DateTime, NaiveDateTime};
use croner::errors::CronError;
use croner::parser::{CronParser, FixedTimeRule, Year};
use croner::{CivilDateTime, CronDateTime, Resolution, Weekday};

use super::cron_syntax;
use crate::error::{Error, Result, quoted};
use crate::zone::Zone;

const LONGEST_PATTERN: usize = 512;
/// No zone changes its offset twice within this many seconds.
const DAY: i64 = 86_400;

pub struct Cron {
    pattern: croner::Cron,
    zone: Zone,
}

impl Cron {
    pub fn new(pattern: &str, zone: &str) -> Result<Self> {
        let refuse = |cause: &dyn Display| refusal(pattern, cause);
        if pattern.len() > LONGEST_PATTERN {
            return Err(refuse(&format_args!("it is over {LONGEST_PATTERN} bytes")));
        }
        let pattern = cron_syntax::normalize(pattern);
        // A pattern for every hour goes by real time. Any other goes by the wall clock, where an hour that is skipped
        // would otherwise lose its run.
        let is_interval = matches!(pattern.split(' ').rev().nth(3), Some("*" | "*/1"));
        let rule = if is_interval { FixedTimeRule::NoWildcard } else { FixedTimeRule::All };
        let parser =
            CronParser::builder().year(Year::Disallowed).sloppy_ranges(true).fixed_time_rule(rule).build();
        let pattern = parser.parse(&pattern).map_err(|cause| refuse(&cause))?;
        if pattern.find_next_occurrence(&NaiveDateTime::default(), true).is_err() {
            return Err(refuse(&"it never matches"));
        }
        let zone = Zone::named(zone).ok_or_else(|| {
            Error::invalid_option(format!(
                "timeZone cannot be {}. Give a name such as Europe/Berlin.",
                quoted(zone)
            ))
        })?;
        Ok(Self { pattern, zone })
    }

    /// The first match at or after this time, both in epoch milliseconds.
    pub fn first_from(&self, time: u64) -> Option<u64> {
        let before = Moment { seconds: time.div_ceil(1000) as i64 - 1, zone: &self.zone };
        self.pattern.find_next_occurrence(&before, false).ok().map(|found| found.seconds as u64 * 1000)
    }
}

/// Refuses a step that cannot mean what it says. This is for new patterns: one that is stored keeps running.
pub fn check_steps(pattern: &str) -> Result<()> {
    cron_syntax::oversized_step(pattern).map_or(Ok(()), |cause| Err(refusal(pattern, &cause)))
}

fn refusal(pattern: &str, cause: &dyn Display) -> Error {
    let cause = cause.to_string();
    Error::invalid_option(format!("cron cannot be {}: {}.", quoted(pattern), cause.trim_end_matches('.')))
}

#[derive(Clone)]
struct Moment<'a> {
    seconds: i64,
    zone: &'a Zone,
}

impl Moment<'_> {
    fn wall_clock(&self) -> NaiveDateTime {
        DateTime::from_timestamp_secs(self.seconds + self.zone.offset_at(self.seconds))
            .unwrap_or_default()
            .naive_utc()
    }
}

impl CronDateTime for Moment<'_> {
    fn to_civil(&self) -> CivilDateTime {
        self.wall_clock().to_civil()
    }

    fn civil_weekday(&self) -> Weekday {
        self.wall_clock().civil_weekday()
    }

    /// The moments at which the zone's clocks show this time: none if it is skipped, and two if it is repeated.
    fn resolve_civil(&self, civil: CivilDateTime) -> Result<Resolution<Self>, CronError> {
        let Resolution::Single(shown) = NaiveDateTime::default().resolve_civil(civil)? else {
            return Err(CronError::InvalidTime);
        };
        let (shown, zone) = (shown.and_utc().timestamp(), self.zone);
        let [earlier, later] = [shown - DAY, shown + DAY].map(|around| {
            let seconds = shown - zone.offset_at(around);
            (seconds + zone.offset_at(seconds) == shown).then_some(Self { seconds, zone })
        });
        Ok(match (earlier, later) {
            (Some(first), Some(second)) if first.seconds != second.seconds => {
                Resolution::Ambiguous(first, second)
            }
            (earlier, later) => earlier.or(later).map_or(Resolution::Gap, Resolution::Single),
        })
    }

    fn checked_add_seconds(&self, seconds: i64) -> Option<Self> {
        Some(Self { seconds: self.seconds.checked_add(seconds)?, zone: self.zone })
    }

    fn cmp_instant(&self, other: &Self) -> Ordering {
        self.seconds.cmp(&other.seconds)
    }
}
