//! The entry that each change appends to a store's events stream, and the port through which it is read back.
//! `docs/internals/storage-feeds.md` has the format.

use std::time::Duration;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::model::Post;
use super::spelling::topic_key;
use crate::duration;
use crate::error::{Code, Error, Result};
use crate::options::Options;
use crate::stream::{Entry, EntryId, Fields};

const VERSION: &str = "1";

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

/// A new post as it is now, and those of the subscribers who may have it.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Delivery {
    pub post: Post,
    pub followers: Vec<String>,
}

/// An event that may give a subscriber something. It is about a first post, or else about an inbox.
#[derive(Clone, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct News {
    /// The event's `type`.
    pub kind: String,
    /// Empty for an inbox.
    pub post_id: String,
    pub author_id: String,
    /// The digits of a new post's time, which tell it from any other that had the same id.
    pub created_at: String,
    pub topic_keys: Vec<String>,
    /// Who has just reposted it or undone that, or else the post's first reposters.
    pub reposters: Vec<String>,
    pub has_more_reposters: bool,
}

/// What a subscriber wants to hear of. One of `subscribe` has only followees' ids, as they are. A viewer's interests
/// each start with a control character, which no id holds.
pub mod interest {
    /// What any viewer may have in their home.
    pub const ANY_HOME: &str = "\0";

    /// A user's posts and reposts.
    pub fn user(id: &str) -> String {
        format!("\x01{id}")
    }

    pub fn topic(key: &str) -> String {
        format!("\x02{key}")
    }

    pub fn inbox(user: &str) -> String {
        format!("\x03{user}")
    }
}

/// The events that concern subscribers.
pub enum Change {
    UserDeleted { user: String },
    Follow { follower: String, followee: String, is_on: bool },
    TopicFollow { user: String, key: String, is_on: bool },
    News { news: Box<News>, interests: Vec<String> },
}

/// An entry that one store appended.
pub struct Event<'a>(&'a Fields);

impl<'a> Event<'a> {
    /// `None` for any other entry: others may write to the stream too.
    pub fn of(fields: &'a Fields, store: &str) -> Option<Self> {
        Some(Self(fields))
            .filter(|event| event.field("version") == Some(VERSION) && event.field("store") == Some(store))
    }

    /// The user whose topics it refers to, and the references.
    pub fn topic_refs(&self) -> Option<(&'a str, Vec<String>)> {
        let refs = self.list("topicRefs")?;
        Some((self.field("authorId").or(self.field("userId"))?, refs))
    }

    /// An entry that was stored before there were references holds the names themselves.
    pub fn stored_topics(&self) -> Vec<String> {
        self.list("topics").unwrap_or_else(|| self.field("topic").map(str::to_owned).into_iter().collect())
    }

    fn field(&self, wanted: &str) -> Option<&'a str> {
        let (_, value) = self.0.iter().find(|(name, _)| name == wanted.as_bytes())?;
        str::from_utf8(value).ok()
    }

    fn list(&self, name: &str) -> Option<Vec<String>> {
        serde_json::from_str(self.field(name)?).ok()
    }
}

impl Change {
    /// `None` for an event of another kind. `topics` are the names that it refers to.
    pub fn of(event: &Event, topics: &[String]) -> Option<Self> {
        let field = |name: &str| event.field(name);
        let text = |name: &str| field(name).map(str::to_owned);
        let kind = field("type")?;
        let mut news = Box::new(News { kind: kind.to_owned(), ..News::default() });
        let mut interests = Vec::new();
        match kind {
            "user.deleted" => return Some(Self::UserDeleted { user: text("userId")? }),
            "followed" | "unfollowed" => {
                let (follower, followee) = (text("followerId")?, text("followeeId")?);
                return Some(Self::Follow { follower, followee, is_on: kind == "followed" });
            }
            "topic.followed" | "topic.unfollowed" => {
                let (user, key) = (text("userId")?, topic_key(topics.first()?));
                return Some(Self::TopicFollow { user, key, is_on: kind == "topic.followed" });
            }
            "notification.added" | "notification.removed" | "notifications.read" => {
                return Some(Self::News { news, interests: vec![interest::inbox(field("userId")?)] });
            }
            "reposted" | "unreposted" => news.reposters = vec![text("userId")?],
            "post.published" | "post.updated" | "post.deleted" if field("replyTo").is_none() => {
                interests.push(interest::user(field("authorId")?));
                news.topic_keys = topics.iter().map(|name| topic_key(name)).collect();
                news.reposters = event.list("repostedBy").unwrap_or_default();
                news.has_more_reposters =
                    field("reposts").is_some_and(|count| count != news.reposters.len().to_string());
            }
            _ => return None,
        }
        (news.post_id, news.author_id) = (text("postId")?, text("authorId")?);
        if kind == "post.published" {
            news.created_at = text("createdAt")?;
            interests.push(news.author_id.clone());
        }
        interests.extend(news.topic_keys.iter().map(|key| interest::topic(key)));
        interests.extend(news.reposters.iter().map(|user| interest::user(user)));
        interests.extend(news.has_more_reposters.then(|| interest::ANY_HOME.to_owned()));
        Some(Self::News { news, interests })
    }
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

    /// Reads the post and who of `users` follows its author, in one step. `None` if the post is gone.
    async fn deliver(&self, news: &News, users: &[String]) -> Result<Option<Delivery>>;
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
