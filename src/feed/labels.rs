//! Topics and kinds of reaction. A topic is kept as it was typed, but for a leading `#`, and compared by its key, as
//! a handle is. A new label obeys more rules than one that is only looked up.

use serde_json::Value;

use super::spelling::{TOPIC_SIGNS, flaw, trim, without_sign};
use crate::error::{Code, Error, Result, quoted};

const MAX_TOPIC_BYTES: usize = 128;
const MAX_KIND_BYTES: usize = 64;

pub fn topic(given: &Value) -> Result<&str> {
    Ok(without_sign(label("A topic", given, MAX_TOPIC_BYTES)?, TOPIC_SIGNS))
}

pub fn new_topic(given: &Value) -> Result<&str> {
    new_label("A topic", topic(given)?, &TOPIC_SIGNS)
}

pub fn kind(given: &Value) -> Result<&str> {
    if given.is_null() { Ok("like") } else { label("A reaction's kind", given, MAX_KIND_BYTES) }
}

pub fn new_kind(given: &Value) -> Result<&str> {
    new_label("A reaction's kind", kind(given)?, &[])
}

pub fn notification_type(given: &Value) -> Result<&str> {
    let what = "A notification's type";
    new_label(what, label(what, given, MAX_KIND_BYTES)?, &[])
}

pub fn label<'a>(what: &str, given: &'a Value, max_bytes: usize) -> Result<&'a str> {
    let text = trim(given.as_str().unwrap_or_default());
    let code = match text.len() {
        length if length > max_bytes => Code::TooLarge,
        1.. if !text.contains(char::is_control) => return Ok(text),
        _ => Code::InvalidOption,
    };
    let given = if text.is_empty() { "empty or of another type".into() } else { quoted(text) };
    let rule = format!("{what} must be 1 to {max_bytes} bytes of text without control characters");
    Err(Error::new(code, format!("{rule}, but this one is {given}.")))
}

fn new_label<'a>(what: &str, label: &'a str, signs: &[&str]) -> Result<&'a str> {
    let refuse = |flaw| Error::invalid_option(format!("{what} {flaw}, but this one is {}.", quoted(label)));
    flaw(label, signs).map(refuse).map_or(Ok(label), Err)
}
