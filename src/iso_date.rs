//! Dates as text.

use chrono::{DateTime, FixedOffset, NaiveDate, NaiveTime};

/// Beside RFC 3339: with no seconds, and with PostgreSQL's offset of hours alone.
const OTHER_FORMATS: [&str; 2] = ["%Y-%m-%dT%H:%M%#z", "%Y-%m-%dT%H:%M:%S%.f%#z"];

/// Gives epoch milliseconds.
///
/// A day with no time is its midnight in UTC, as in JavaScript. A time with no zone would depend on the machine.
pub fn parse(text: &str) -> Option<i64> {
    parse_moment(text).or_else(|| {
        let day = with_full_year(text)?.parse::<NaiveDate>().ok()?;
        Some(day.and_time(NaiveTime::MIN).and_utc().timestamp_millis())
    })
}

/// The same for a day, a time and a zone, and nothing less.
pub fn parse_moment(text: &str) -> Option<i64> {
    let moment = with_full_year(text)?.parse::<DateTime<FixedOffset>>().ok().or_else(|| {
        let text = text.to_uppercase().replacen(' ', "T", 1);
        OTHER_FORMATS.iter().find_map(|format| DateTime::parse_from_str(&text, format).ok())
    });
    moment.map(|moment| moment.timestamp_millis())
}

/// chrono would read `31-01-20` as a day in the year 31.
fn with_full_year(text: &str) -> Option<&str> {
    let year = text.trim_start_matches(['+', '-']).bytes().take_while(u8::is_ascii_digit);
    (year.count() >= 4).then_some(text)
}
