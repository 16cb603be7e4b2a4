//! Durations as users write them: a number of milliseconds, or text such as `'1h30m'`.

use std::ops::Range;
use std::time::Duration;

use serde_json::Value;

use crate::error::{Error, Result};
use crate::iso_date;
use crate::shown::shown;

/// Keeps every deadline exact as a double, which is what JavaScript and Lua count in.
const LONGEST: Duration = Duration::from_secs(36_500 * 86_400);
/// As dates these are the years 2001 to 2065, and as durations 31 to 95 years, which text can still give.
pub const EPOCH_MILLIS: Range<f64> = 1e12..3e12;
const IS_A_DATE: &str = "it looks like a date, and not a length of time";

const UNITS: &[&str] = &[
    "ms", "msec", "millis", "s", "sec", "secs", "second", "seconds", "m", "min", "mins", "minute", "minutes",
    "h", "hr", "hrs", "hour", "hours", "d", "day", "days",
];

/// Reads the duration given for the option called `name`.
pub fn parse(name: &str, value: &Value) -> Result<Duration> {
    match read(value) {
        Ok((Sign::Plus, time)) => Ok(time),
        Ok((Sign::Minus, _)) => Err(refusal(name, value, "it is negative")),
        Err(cause) => Err(refusal(name, value, cause)),
    }
}

/// The same for the time that is left until a deadline, which is zero once that has passed.
pub fn parse_remaining(name: &str, value: &Value) -> Result<Duration> {
    match read(value) {
        Ok((Sign::Plus, time)) => Ok(time),
        Ok((Sign::Minus, _)) => Ok(Duration::ZERO),
        Err(cause) => Err(refusal(name, value, cause)),
    }
}

pub fn millis(duration: Duration) -> u64 {
    duration.as_millis().try_into().unwrap_or(u64::MAX)
}

enum Sign {
    Plus,
    Minus,
}

fn read(value: &Value) -> Result<(Sign, Duration), &'static str> {
    let (sign, time) = match (value.as_f64(), value.as_str().map(str::trim)) {
        (Some(ms), _) if EPOCH_MILLIS.contains(&ms.abs()) => return Err(IS_A_DATE),
        (Some(ms), _) => (if ms < 0.0 { Sign::Minus } else { Sign::Plus }, from_millis(ms.abs())),
        (_, Some(text)) if iso_date::parse(text).is_some() => return Err(IS_A_DATE),
        (_, Some(text)) => match text.strip_prefix('-') {
            Some(rest) => (Sign::Minus, from_text(rest)?),
            None => (Sign::Plus, from_text(text)?),
        },
        // `judgeable`, in JavaScript, names an object's class in this way.
        _ if value.get("Date").is_some() => return Err(IS_A_DATE),
        _ => return Err("it is not a duration"),
    };
    if time > LONGEST { Err("it is over 36,500 days") } else { Ok((sign, time)) }
}

fn refusal(name: &str, value: &Value, cause: &str) -> Error {
    Error::invalid_option(format!(
        "{name} cannot be {}: {cause}. Give a number of milliseconds, or text such as '500ms', '15s', '1h30m' or \
         '2d'.",
        shown(value)
    ))
}

fn from_millis(ms: f64) -> Duration {
    Duration::from_millis(ms as u64).saturating_add(Duration::from_nanos((ms.fract() * 1e6) as u64))
}

fn from_text(text: &str) -> Result<Duration, &'static str> {
    for unit in text.split(|c: char| !c.is_alphabetic()).filter(|unit| !unit.is_empty()) {
        if unit == "M" {
            return Err("'M' could mean minutes or months");
        }
        if !UNITS.contains(&unit.to_lowercase().as_str()) {
            return Err("the units are ms, s, m, h and d");
        }
    }
    humantime::parse_duration(&text.trim().to_lowercase()).map_err(|error| match error {
        humantime::DurationError::UnknownUnit { .. } => "a number in it has no unit",
        _ => "it is not a duration",
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn reads_numbers_and_text() {
        for (given, expected) in [
            (json!(0), 0),
            (json!(1001), 1_001),
            (json!("500ms"), 500),
            (json!("1.5s"), 1_500),
            (json!("1h30m"), 5_400_000),
            (json!("2d"), 172_800_000),
            (json!(" 15 S "), 15_000),
            (json!("1H 30Min"), 5_400_000),
        ] {
            assert_eq!(parse("ttl", &given).map(millis), Ok(expected), "{given}");
        }
    }

    #[test]
    fn refuses_the_rest_with_the_cause() {
        for (given, cause) in [
            (json!("1M"), "minutes or months"),
            (json!("1w"), "the units are"),
            (json!("15"), "no unit"),
            (json!(""), "not a duration"),
            (json!("-1s"), "negative"),
            (json!(1_800_000_000_000_u64), "like a date"),
            (json!("2030-01-31T12:00:00Z"), "like a date"),
            (json!(-1), "negative"),
            (json!(1e300), "36,500 days"),
            (json!(true), "not a duration"),
        ] {
            let message = parse("ttl", &given).unwrap_err().message;
            assert!(message.starts_with("ttl cannot be") && message.contains(cause), "{message}");
        }
    }
}
