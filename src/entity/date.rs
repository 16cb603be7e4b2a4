//! Dates as users give them. A `Date` arrives as its ISO text, and all are stored as epoch milliseconds.

use serde_json::Value;

use crate::shown::expected;
use crate::{epoch, iso_date};

/// As milliseconds this is in 1973, and as seconds in the year 5138.
const AMBIGUOUS_BELOW: f64 = 1e11;
const DAY_MILLIS: i64 = 86_400_000;
/// The reach of JavaScript's `Date`.
const MAX_MILLIS: f64 = 8.64e15;

#[derive(Clone, Copy)]
pub enum Unit {
    Seconds,
    Milliseconds,
}

/// The first and the last millisecond that a date stands for in a search. A day alone is that whole day, in UTC.
pub fn span(value: &Value, unit: Option<Unit>) -> Result<(i64, i64), String> {
    let first = millis(value, unit)?;
    let is_day = value.as_str().is_some_and(|text| !text.contains(':'));
    Ok((first, if is_day { first + DAY_MILLIS - 1 } else { first }))
}

pub fn millis(value: &Value, unit: Option<Unit>) -> Result<i64, String> {
    if let Some(text) = value.as_str() {
        return iso_date::parse(text.trim()).ok_or_else(|| {
            expected(
                "a valid Date or ISO text with a zone, such as 2030-01-31 or 2030-01-31T12:00:00Z",
                value,
            )
        });
    }
    let number = value.as_f64().ok_or_else(|| expected("a Date, ISO text or epoch milliseconds", value))?;
    let millis = match unit {
        Some(Unit::Seconds) if number.abs() >= AMBIGUOUS_BELOW => {
            return Err(format!(
                "is {value}, which is too large for the schema's dateUnit, seconds. Give a Date"
            ));
        }
        Some(Unit::Seconds) => number * 1000.0,
        None if number.abs() < AMBIGUOUS_BELOW => {
            return Err(format!(
                "is ambiguous: {value} may be seconds or milliseconds. Give a Date, or set the schema's dateUnit"
            ));
        }
        None => {
            return epoch::from_number(number.round()).map_err(|cause| format!("cannot be {value}: {cause}"));
        }
        Some(Unit::Milliseconds) => number,
    };
    if millis.abs() > MAX_MILLIS {
        return Err(expected("a time that a Date can hold", value));
    }
    Ok(millis.round() as i64)
}
