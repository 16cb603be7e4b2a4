//! Numbers in JSON that a JavaScript number cannot hold, such as the 64-bit ids that other languages write.

use std::ops::Range;

const MAX_SAFE_INTEGER: f64 = ((1u64 << 53) - 1) as f64;
/// No number with fewer digits is at risk.
const MIN_DIGITS: usize = 16;
/// This many are enough for any double, so a number with more was never one.
const DOUBLE_DIGITS: usize = 17;

/// Where the long numbers are.
pub fn find(json: &str) -> Vec<Range<usize>> {
    let (bytes, mut found) = (json.as_bytes(), Vec::new());
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        let start = at;
        at += 1;
        if byte == b'"' {
            while let Some(&inner) = bytes.get(at).filter(|inner| **inner != b'"') {
                at += if inner == b'\\' { 2 } else { 1 };
            }
            at += 1;
        } else if byte == b'-' || byte.is_ascii_digit() {
            while matches!(bytes.get(at), Some(b'0'..=b'9' | b'.' | b'e' | b'E' | b'+' | b'-')) {
                at += 1;
            }
            if at - start >= MIN_DIGITS && is_long(&json[start..at]) {
                found.push(start..at);
            }
        }
    }
    found
}

fn is_long(number: &str) -> bool {
    let mantissa = number.split(['e', 'E']).next().unwrap_or(number);
    let significant = mantissa.trim_matches(['-', '0', '.']).bytes().filter(u8::is_ascii_digit).count();
    let is_past_safe = || number.parse().is_ok_and(|value: f64| value.abs() > MAX_SAFE_INTEGER);
    significant > DOUBLE_DIGITS || (mantissa == number && is_past_safe())
}

/// Whether `JSON.stringify` writes some double in just this way.
pub fn is_double(number: &str) -> bool {
    number.parse().is_ok_and(|value: f64| value.to_string() == number)
}

/// The same JSON, with the numbers at these places made strings.
pub fn quote(json: &str, places: &[Range<usize>]) -> String {
    let (mut quoted, mut copied) = (String::with_capacity(json.len() + 2 * places.len()), 0);
    for place in places {
        quoted.extend([&json[copied..place.start], "\"", &json[place.clone()], "\""]);
        copied = place.end;
    }
    quoted + &json[copied..]
}
