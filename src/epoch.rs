//! Points in time as users give them, read as epoch milliseconds.

use std::ops::Range;

use serde_json::Value;

use crate::error::{Error, Result};
use crate::iso_date;
use crate::shown::shown;

/// As seconds these are the years 2001 to 5138, and as milliseconds 1970 to 1973. Tests use smaller times.
const UNIX_SECONDS: Range<f64> = 1e9..1e11;
/// The end of the year 9999. Any time since 1978 is past this in microseconds.
const MAX_MILLIS: f64 = 253_402_300_799_999.0;

/// Reads the time given for the option called `name`: epoch milliseconds, also as digits, or ISO text with a zone.
pub fn parse(name: &str, value: &Value) -> Result<i64> {
    let text = value.as_str().map(str::trim);
    let parsed = match (value.as_f64().or_else(|| text?.parse().ok()), text) {
        (Some(number), _) => from_number(number),
        (None, Some(text)) => from_text(text),
        (None, None) => Err("it is not a time"),
    };
    parsed.map_err(|cause| {
        Error::invalid_option(format!(
            "{name} cannot be {}: {cause}. Give a valid Date, epoch milliseconds, or text such as \
             '2030-01-31T12:00:00Z'.",
            shown(value)
        ))
    })
}

/// Refuses a number that is plainly in another unit, with the cause as a clause. A fraction is rounded up.
pub fn from_number(millis: f64) -> Result<i64, &'static str> {
    if !millis.is_finite() || millis < -MAX_MILLIS {
        Err("it is not a time")
    } else if UNIX_SECONDS.contains(&millis) {
        Err("it looks like Unix seconds, so multiply it by 1000")
    } else if millis > MAX_MILLIS {
        Err("it is past the year 9999, and looks like microseconds or nanoseconds")
    } else {
        Ok(millis.ceil() as i64)
    }
}

fn from_text(text: &str) -> Result<i64, &'static str> {
    iso_date::parse_moment(text).ok_or_else(|| {
        let lacks_zone = iso_date::parse(text).or_else(|| iso_date::parse_moment(&format!("{text}Z")));
        if lacks_zone.is_some() { "it has no time zone" } else { "it is not a time" }
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn reads_milliseconds_and_text_with_a_zone() {
        for (given, expected) in [
            (json!(10), 10),
            (json!(1_551_441_600_000.5), 1_551_441_600_001),
            (json!(" 1551441600000 "), 1_551_441_600_000),
            (json!("2019-03-01T12:00:00Z"), 1_551_441_600_000),
            (json!("2019-03-01t13:00+01:00"), 1_551_441_600_000),
            (json!("2019-03-01 12:00:00+00"), 1_551_441_600_000),
            (json!("2019-03-01 07:00:00.123456-05"), 1_551_441_600_123),
        ] {
            assert_eq!(parse("at", &given), Ok(expected), "{given}");
        }
    }

    #[test]
    fn refuses_the_rest_with_the_cause() {
        for (given, cause) in [
            (json!(1_551_441_600), "Unix seconds"),
            (json!("1551441600.25"), "Unix seconds"),
            (json!(1_551_441_600_000_000_u64), "microseconds"),
            (json!("2019-03-01T12:00:00"), "no time zone"),
            (json!("2019-03-01"), "no time zone"),
            (json!("31-01-20"), "not a time"),
            (json!("31-01-20T12:00:00Z"), "not a time"),
            (json!("NaN"), "not a time"),
            (json!(true), "not a time"),
        ] {
            let message = parse("at", &given).unwrap_err().message;
            assert!(message.starts_with("at cannot be") && message.contains(cause), "{message}");
        }
    }
}
