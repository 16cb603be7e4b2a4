//! Numbers kept as text: how Redis reads, adds and prints them.

use super::args::{integer, refusal};
use crate::command::Reply;
use crate::error::Result;

pub fn float(arg: &[u8]) -> Option<f64> {
    str::from_utf8(arg).ok()?.parse().ok().filter(|number: &f64| !number.is_nan())
}

/// Unlike `float`, this refuses digits that are too large to be anything but infinity.
pub fn valid_float(arg: &[u8]) -> Result<f64> {
    let number = float(arg).filter(|number| number.is_finite() || !arg.iter().any(u8::is_ascii_digit));
    number.ok_or_else(|| refusal("value is not a valid float"))
}

pub fn integer_sum(old: i64, step: i64) -> Result<i64> {
    old.checked_add(step).ok_or_else(|| refusal("increment or decrement would overflow"))
}

/// Redis adds with more precision than it prints, so that 0.1 and 0.2 make 0.3. Rounding to the decimals of
/// the two terms has the same effect.
pub fn float_sum(old: &[u8], step: &[u8]) -> Result<Vec<u8>> {
    const MAX_DECIMALS: usize = 17;
    if let (Ok(old), Ok(step)) = (integer(old), integer(step)) {
        return Ok((i128::from(old) + i128::from(step)).to_string().into_bytes());
    }
    let (old, step) = (valid_float(old)?, valid_float(step)?);
    let sum = old + step;
    if !sum.is_finite() {
        return Err(refusal("increment would produce NaN or Infinity"));
    }
    let decimals = |term: f64| term.to_string().split_once('.').map_or(0, |(_, fraction)| fraction.len());
    let decimals = decimals(old).max(decimals(step)).min(MAX_DECIMALS);
    let rounded: f64 = format!("{sum:.decimals$}").parse().unwrap_or(sum);
    // Adding zero turns -0 into 0.
    Ok((rounded + 0.0).to_string().into_bytes())
}

pub fn score_reply(score: f64) -> Reply {
    Reply::Bytes(float_text(score).into_bytes())
}

/// The fewest digits that give the number back, with an exponent where Redis 7.2 and later use one.
pub fn float_text(number: f64) -> String {
    if number.fract() == 0.0 && number.abs() <= (i64::MAX / 2) as f64 {
        return itoa::Buffer::new().format(number as i64).to_owned();
    }
    let scientific = format!("{number:e}");
    let Some((mantissa, exponent)) = scientific.split_once('e') else { return number.to_string() };
    let exponent: i32 = exponent.parse().unwrap_or_default();
    let decimals = mantissa.bytes().filter(u8::is_ascii_digit).count() as i32 - 1 - exponent;
    let is_plain = if decimals <= 0 { decimals >= -7 } else { decimals < 7 || exponent.abs() < 4 };
    if is_plain { number.to_string() } else { format!("{mantissa}e{exponent:+}") }
}
