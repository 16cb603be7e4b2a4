//! The entry that each change appends to a store's events stream, and the port through which it is read back.
//! `docs/internals/storage-feeds.md` has the format.

use std::time::Duration;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::duration;
use crate::error::{Code, Error, Result};
use crate::options::Options;
use crate::stream::{Entry, EntryId};

#[derive(Clone)]
pub struct EventSettings {
    pub stream: String,
    /// How many entries to keep, besides those that a group has not finished.
    pub max_len: Option<u64>,
    /// `None` leaves it as the store has it.
    pub max_age: Option<MaxAge>,
}

impl EventSettings {
    pub(super) fn read(options: &mut Options) -> Result<Option<Self>> {
        let stream = options.name("events")?;
        let max_len = options.integer("eventsMaxLen", 1..=u32::MAX.into())?;
        let max_age = options.take("eventsMaxAge").map(|given| MaxAge::read(&given)).transpose()?;
        if stream.is_none() && (max_len.is_some() || max_age.is_some()) {
            return Err(Error::invalid_option(
                "eventsMaxLen and eventsMaxAge need events, the stream's name.",
            ));
        }
        Ok(stream.map(|stream| Self { stream, max_len, max_age }))
    }
}

/// How long the stream keeps an entry that every group has finished.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MaxAge {
    Limited(Duration),
    Unlimited,
}

impl MaxAge {
    pub const DEFAULT: Self = Self::Limited(Duration::from_secs(30 * 86_400));
    /// Anything shorter would overtake subscribers, and is likelier a number of days or seconds.
    const MIN: Duration = Duration::from_secs(60);

    fn read(given: &Value) -> Result<Self> {
        if given == "Infinity" {
            return Ok(Self::Unlimited);
        }
        Some(duration::parse("eventsMaxAge", given)?)
            .filter(|age| *age >= Self::MIN)
            .map(Self::Limited)
            .ok_or_else(|| {
                Error::invalid_option(
                    "eventsMaxAge must be at least a minute, as in '30d', or Infinity to keep all events.",
                )
            })
    }

    pub fn limit(self) -> Option<Duration> {
        match self {
            Self::Limited(age) => Some(age),
            Self::Unlimited => None,
        }
    }
}

/// An event that may give a subscriber something. It is about a first post, an inbox, or a home as a whole.
#[derive(Clone, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct News {
    /// The event's `type`, or else `notification` or `reset`, which have none of the other fields.
    pub kind: String,
    pub post_id: String,
    pub author_id: String,
    /// The digits of a new post's time, which tell it from any other that had the same id.
    pub created_at: String,
    pub topic_keys: Vec<String>,
    /// Empty unless the post is in a space.
    pub space_id: String,
    pub is_for_followers: bool,
    pub is_author_deleted: bool,
    /// Who has just reposted it or undone that, or else the post's first reposters.
    pub reposters: Vec<String>,
    /// It may have come into homes by further reposters, or by topics whose names went with its author.
    pub is_reach_partial: bool,
}

/// The ways by which a user's posts come into homes, other than by following the user.
#[derive(Default)]
pub struct Reach {
    pub topic_keys: Vec<String>,
    pub space_ids: Vec<String>,
    pub reposters: Vec<String>,
}

/// Reads the stream. A back end appends to it by itself, in the same atomic step as each change.
#[async_trait]
pub trait EventPort: Send + Sync {
    /// The stream's name, once this store knows that it has one. Reading fails with `unsupported` if it has none.
    fn stream(&self) -> Option<&str>;

    /// As the store has it now.
    async fn max_age(&self) -> Result<MaxAge>;

    /// Answered in order with the store's writes, so that a later write lies beyond it.
    async fn extent(&self) -> Result<Extent>;

    /// Up to `count` entries after `id`, and the stream's extent at that same moment.
    async fn read(&self, id: EntryId, count: usize) -> Result<(Vec<Entry>, Extent)>;

    /// Returns once there may be an entry after `id`, and within `block`. It has one caller at a time.
    async fn wait(&self, id: EntryId, block: Duration) -> Result<()>;

    /// The names behind some references in an event of this user's. A deleted user has none.
    async fn topics(&self, user: &str, refs: &[String]) -> Result<Vec<String>>;

    /// That of the user's newest posts.
    async fn reach(&self, user: &str) -> Result<Reach>;
}

/// What a stream holds and has held. The default is that of a missing stream.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    pub first: Option<EntryId>,
    /// The highest id ever added.
    pub last: EntryId,
    pub length: u64,
    pub added: u64,
}

/// How far a reader has come.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub id: EntryId,
    /// At least this many entries were ever added up to `id`. A server does not record the last id that it
    /// trimmed, so only this count can show that trimming stopped right here.
    pub passed: u64,
}

impl Extent {
    pub fn end(&self) -> Position {
        Position { id: self.last, passed: self.added }
    }

    /// Fails unless everything that was added after `position` is still there.
    pub fn check(&self, position: Position) -> Result<()> {
        let Position { id, passed } = position;
        let removed = self.added.saturating_sub(self.length);
        let is_inside = id == self.last || self.first.is_some_and(|first| first <= id);
        let is_just_before = removed == passed && (removed > 0 || id == EntryId::ZERO);
        if id <= self.last && (is_inside || is_just_before) {
            return Ok(());
        }
        let message = format!(
            "The events stream no longer has the position {id}, so posts may have been missed. Subscribe \
             without after, and read the feed again."
        );
        Err(Error::new(Code::PositionLost, message))
    }

    /// Where a reader stands once it has read `entries` from `position`.
    pub fn advance(&self, position: Position, entries: &[Entry]) -> Position {
        match entries.last() {
            Some(entry) if entry.id < self.last => {
                Position { id: entry.id, passed: position.passed + entries.len() as u64 }
            }
            _ => self.end(),
        }
    }
}
