//! Which part of a list to read.

use serde_json::Value;

use super::model::{Millis, number_of, time_of};
use super::names::Id;
use super::spelling::trim;
use crate::error::{Error, Result};
use crate::options::Options;

pub(super) const DEFAULT_LIMIT: usize = 20;
const MAX_LIMIT: usize = 1000;

/// A place in the order of posts: by time, then by the id's bytes.
#[derive(Clone)]
pub struct Cursor {
    pub created_at: Millis,
    /// Empty for the place before all posts of that time.
    pub id: String,
}

/// The posts strictly between two cursors: the oldest `limit` if there is an `after`, or else the newest.
pub struct Page {
    pub limit: usize,
    pub before: Option<Cursor>,
    pub after: Option<Cursor>,
}

impl Page {
    pub(super) fn read(options: &mut Options) -> Result<Self> {
        Ok(Self {
            limit: post_limit(
                options,
                DEFAULT_LIMIT,
                "For more, pass the last post as the next page's before.",
            )?,
            before: cursor(options, "before")?,
            after: cursor(options, "after")?,
        })
    }
}

/// The first `limit` ids above `after`, which is empty for the start of the list.
pub struct IdPage {
    pub limit: usize,
    pub after: String,
}

impl IdPage {
    pub(super) fn read(options: &mut Options) -> Result<Self> {
        let after = trim(&options.text("after")?.unwrap_or_default()).to_owned();
        Ok(Self { limit: limit(options, DEFAULT_LIMIT).unwrap_or(usize::MAX), after })
    }
}

/// `remedy` ends the refusal of a limit that is too high.
pub(super) fn post_limit(options: &mut Options, default: usize, remedy: &str) -> Result<usize> {
    Some(limit(options, default).unwrap_or(default))
        .filter(|limit| *limit <= MAX_LIMIT)
        .ok_or_else(|| Error::invalid_option(format!("limit can be at most {MAX_LIMIT}. {remedy}")))
}

fn limit(options: &mut Options, default: usize) -> Option<usize> {
    let given = number_of(&options.take("limit")?);
    Some(given.filter(|limit| *limit >= 1.0).map_or(default, |limit| limit as usize))
}

fn cursor(options: &mut Options, name: &'static str) -> Result<Option<Cursor>> {
    let read = |value: &Value| {
        // A `Date`, which excludes all posts of its own millisecond.
        if let Some(time) = time_of(&value["date"]) {
            return Some(Cursor { created_at: time + Millis::from(name == "after"), id: String::new() });
        }
        let id = Id::parse(value["id"].as_str()?).ok()?;
        Some(Cursor { created_at: time_of(&value["createdAt"])?, id: id.into() })
    };
    let malformed = || {
        Error::invalid_option(format!(
            "{name} must be a valid Date, a post, or its {{ createdAt, id }}: whole milliseconds and an id."
        ))
    };
    options.take(name).map(|value| read(&value).ok_or_else(malformed)).transpose()
}
