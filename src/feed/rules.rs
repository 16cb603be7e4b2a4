//! What a store takes as a new id, handle, body, `data` or time. A value that is `null` was left out.

use std::time::Duration;

use serde_json::Value;
use serde_json::value::RawValue;
use unicode_segmentation::UnicodeSegmentation;

use super::model::Millis;
use super::names::{Handle, Id};
use super::port::refusal;
use super::spelling::trim;
use crate::duration;
use crate::epoch;
use crate::error::{Code, Error, Result};
use crate::options::Options;

const MAX_DATA_BYTES: usize = 64 * 1024;
/// One character can carry any number of accents, so a body has a limit in bytes too. The longest emoji has 35.
const MAX_BYTES_PER_CHARACTER: usize = 40;
const MAX_BODY_BYTES: usize = 256 * 1024;
pub const SHORTEST_TTL: Duration = Duration::from_millis(1);

#[derive(Clone, Copy)]
pub struct Rules {
    is_strict: bool,
    max_body_length: usize,
}

impl Rules {
    pub fn read(options: &mut Options) -> Result<Self> {
        Ok(Self {
            is_strict: options.boolean("strict")?.unwrap_or(true),
            max_body_length: options.integer("maxBodyLength", 1..=65_536)?.unwrap_or(280) as usize,
        })
    }

    pub fn id(&self, text: &str) -> Result<Id> {
        if self.is_strict { Id::parse_strictly(text) } else { Id::parse(text) }
    }

    pub fn handle(&self, given: &Value) -> Result<Handle> {
        let text =
            text_of(given).ok_or_else(|| Error::new(Code::InvalidHandle, "A handle must be a string."))?;
        if self.is_strict { Handle::parse_strictly(text) } else { Handle::parse_new(text) }
    }

    /// `has_data` says whether the post has something else to show.
    pub fn body(&self, given: &Value, has_data: bool) -> Result<String> {
        let max_length = self.max_body_length;
        let max_bytes = MAX_BODY_BYTES.min(max_length * MAX_BYTES_PER_CHARACTER);
        let message = match text_of(given).map(trim) {
            None => "A post's body must be a string.".to_owned(),
            Some("") if self.is_strict => {
                "A post's body must be a string with some text in it. A store that is \
                                           opened with strict: false also takes a post that has only data."
                    .to_owned()
            }
            Some("") if !has_data => return Err(refusal::empty_post()),
            Some(body) if body.len() > max_length && is_longer(body, max_length, max_bytes) => {
                format!("The body's length is over {max_length}. Shorten it, or raise maxBodyLength.")
            }
            Some(body) if body.len() > max_bytes => {
                format!("The body is {} bytes, and the limit is {max_bytes}. Shorten it.", body.len())
            }
            Some(body) => return Ok(body.to_owned()),
        };
        Err(Error::new(Code::InvalidBody, message))
    }
}

/// Counts characters as a reader does, and looks at no more than `max_bytes`.
fn is_longer(body: &str, max_length: usize, max_bytes: usize) -> bool {
    body[..body.floor_char_boundary(max_bytes)].graphemes(true).nth(max_length).is_some()
}

fn text_of(given: &Value) -> Option<&str> {
    given.as_str().or(given.is_null().then_some(""))
}

/// `json` is the `data` of an `owner`: a user or a post.
pub fn data(owner: &str, json: Option<String>) -> Result<Option<Box<RawValue>>> {
    let Some(json) = json else { return Ok(None) };
    if json.len() > MAX_DATA_BYTES {
        let message = format!(
            "The {owner}'s data is {} bytes as JSON, and the limit is {MAX_DATA_BYTES}. Store it elsewhere, and \
             put a reference in the {owner}.",
            json.len()
        );
        return Err(Error::new(Code::TooLarge, message));
    }
    RawValue::from_string(json).map(Some).map_err(Error::internal)
}

/// A post can hold `null` as its data, which gives it nothing to show.
pub fn is_something(json: &str) -> bool {
    json != "null"
}

pub fn given_time(now: &Value) -> Result<Option<Millis>> {
    if now.is_null() {
        return Ok(None);
    }
    epoch::parse("now", now).map(Some)
}

/// The one argument of a `method` that switches something on or off.
pub fn switch(method: &'static str, name: &'static str, given: Value) -> Result<bool> {
    let missing = || Error::invalid_option(format!("{method} takes true or false."));
    Options::new(method, serde_json::json!({ name: given }))?.boolean(name)?.ok_or_else(missing)
}

pub fn ttl(given: &Value) -> Result<Option<Duration>> {
    if given.is_null() {
        return Ok(None);
    }
    let too_short =
        || Error::invalid_option("ttl must be at least 1 ms. Leave it out for a post that stays.");
    Some(duration::parse("ttl", given)?).filter(|ttl| *ttl >= SHORTEST_TTL).map(Some).ok_or_else(too_short)
}
