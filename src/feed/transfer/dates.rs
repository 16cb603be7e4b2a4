//! The dates of imported rows.

use std::ops::Range;

use serde_json::Value;

use crate::error::{Error, Result};
use crate::feed::model::{Millis, number_of, time_of};
use crate::shown::{expected, shown};
use crate::{epoch, iso_date};

const WANTED: &str = "whole milliseconds, or ISO 8601 with a zone, such as 2030-01-31T12:00:00Z";
/// Such as 20190301, 201903011200 and 20190301120000.
const COMPACT_DATES: [Range<f64>; 3] = [19e6..21e6, 19e10..21e10, 19e12..21e12];
/// From 1973 to where `epoch` takes over. A history can be that old, as a time to run at cannot.
const EARLY_SECONDS: Range<f64> = 1e8..1e9;

/// A stored time can be any number, so `allows_any` lets an export that has a doubtful one import.
pub fn read(name: &str, given: &Value, allows_any: bool) -> Result<Millis> {
    if let Some(cause) = number_of(given).filter(|_| !allows_any).and_then(doubt_about) {
        return Err(Error::invalid_option(format!(
            "{name} cannot be {}: {cause}. Give {WANTED}. If these are milliseconds, set allowAnyDate.",
            shown(given)
        )));
    }
    let time = time_of(given).or_else(|| iso_date::parse(given.as_str()?.trim()));
    time.ok_or_else(|| Error::invalid_option(format!("{name} {}.", expected(WANTED, given))))
}

fn doubt_about(number: f64) -> Option<&'static str> {
    if COMPACT_DATES.iter().any(|range| range.contains(&number)) {
        Some("it looks like a date without its dashes")
    } else if EARLY_SECONDS.contains(&number) {
        Some("it looks like Unix seconds, so multiply it by 1000")
    } else {
        epoch::from_number(number).err().filter(|_| number.is_finite())
    }
}
