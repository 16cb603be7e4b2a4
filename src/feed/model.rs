//! What a feed store holds.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use super::names::{Handle, Id};

/// Milliseconds since the Unix epoch.
pub type Millis = i64;

/// The range of a JavaScript `Date`. A double, and so a sorted set's score, holds all of it exactly.
const LATEST: f64 = 8.64e15;

/// Reads a time, also from digits in a string, as they come from a query.
pub(super) fn time_of(value: &Value) -> Option<Millis> {
    number_of(value).filter(|time| time.fract() == 0.0 && time.abs() <= LATEST).map(|time| time as Millis)
}

pub(super) fn number_of(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct User {
    pub id: String,
    /// As it was typed, or empty.
    pub handle: String,
    pub created_at: Millis,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(as = "Option<Value>", optional))]
    pub data: Option<Box<RawValue>>,
}

/// A user who is ready to be stored.
#[derive(Serialize)]
pub struct NewUser {
    pub id: Id,
    pub handle: Handle,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<Box<RawValue>>,
}

impl NewUser {
    pub fn stored_at(self, created_at: Millis) -> User {
        User { id: self.id.into(), handle: self.handle.text().to_owned(), created_at, data: self.data }
    }
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Post {
    pub id: String,
    pub author_id: String,
    pub body: String,
    pub created_at: Millis,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub edited_at: Option<Millis>,
    /// Stays text all the way, so it is never rebuilt, and no parser's limit on nesting applies.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(as = "Option<Value>", optional))]
    pub data: Option<Box<RawValue>>,
    #[serde(flatten)]
    pub links: Links,
}

/// What ties a post to others, to topics and to users, and decides who sees it.
#[derive(Clone, Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Links {
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub reply_to: Option<String>,
    /// As they were typed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(test, ts(as = "Option<Vec<String>>", optional))]
    pub topics: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(test, ts(as = "Option<Vec<String>>", optional))]
    pub mentions: Vec<String>,
    /// `None` for a reply, for a stored post that is public, and for a new one that leaves it to its author's privacy.
    #[serde(skip)]
    pub audience: Option<Audience>,
    #[serde(skip)]
    pub hidden_by: Option<Hider>,
}

/// Who may see a first post, and so at most all beneath it.
#[derive(Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Audience {
    Public,
    Followers,
    /// By its id.
    Space(String),
}

/// Who has hidden a post. A viewer cannot undo what the store has hidden.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hider {
    Store,
    Viewer,
}

impl Hider {
    pub fn name(self) -> &'static str {
        match self {
            Self::Store => "store",
            Self::Viewer => "viewer",
        }
    }
}

impl Links {
    pub fn is_empty(&self) -> bool {
        self.reply_to.is_none()
            && self.topics.is_empty()
            && self.mentions.is_empty()
            && self.hidden_by.is_none()
            && self.audience.is_none()
    }
}

/// A post that is ready to be stored.
pub struct NewPost {
    pub id: Id,
    pub author: Id,
    pub body: String,
    pub data: Option<Box<RawValue>>,
    /// At least a millisecond, counted from the moment of storing.
    pub ttl: Option<Duration>,
}

impl NewPost {
    pub fn stored_at(&self, created_at: Millis) -> Post {
        Post {
            id: self.id.to_string(),
            author_id: self.author.to_string(),
            body: self.body.clone(),
            created_at,
            edited_at: None,
            data: self.data.clone(),
            links: Links::default(),
        }
    }
}

/// What replaces `data`, or `None` to remove it.
pub type NewData = Option<Box<RawValue>>;

/// A field that is `None` stays as it is.
pub struct UserEdit {
    /// An empty one takes the user's handle away.
    pub handle: Option<Handle>,
    pub data: Option<NewData>,
}

/// A field that is `None` stays as it is, and a list replaces the post's.
#[derive(Default)]
pub struct PostEdit {
    pub body: Option<String>,
    pub data: Option<NewData>,
    pub topics: Option<Vec<String>>,
    pub mentions: Option<Vec<String>>,
}

impl PostEdit {
    pub fn changes_links(&self) -> bool {
        self.topics.is_some() || self.mentions.is_some()
    }
}

/// One of a user's two lists of edges.
#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Following,
    Followers,
}

impl Side {
    pub fn name(self) -> &'static str {
        match self {
            Self::Following => "following",
            Self::Followers => "followers",
        }
    }
}

#[derive(Clone, Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct FollowCounts {
    pub following: u64,
    pub followers: u64,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Space {
    pub id: String,
    pub is_private: bool,
    pub created_at: Millis,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(as = "Option<serde_json::Value>", optional))]
    pub data: Option<Box<RawValue>>,
}
