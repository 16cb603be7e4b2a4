//! What a viewer gets.

use foldhash::HashMap;
use serde::Serialize;
use serde_json::value::RawValue;

use crate::feed::model::{Audience, FollowCounts, Millis, Post, User};

/// For whom a step is taken.
#[derive(Default)]
pub struct Actor {
    /// Empty for a visitor, and for a trusted step that is taken in nobody's name.
    pub id: String,
    pub role: Role,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Viewer,
    /// The application itself. It sees everything, needs nobody's consent, and notifies nobody.
    Store,
    /// As the store, and it makes no events.
    Import,
}

impl Actor {
    pub fn store(id: &str) -> Self {
        Self { id: id.to_owned(), role: Role::Store }
    }

    pub fn import(id: &str) -> Self {
        Self { id: id.to_owned(), role: Role::Import }
    }

    pub fn is_visitor(&self) -> bool {
        self.id.is_empty()
    }
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct PostView {
    #[serde(flatten)]
    pub post: Post,
    pub author: User,
    /// That of the thread's first post.
    pub audience: Audience,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[cfg_attr(test, ts(as = "Option<bool>", optional))]
    pub is_hidden: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub expires_at: Option<Millis>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(test, ts(as = "Option<Vec<User>>", optional))]
    pub reposted_by: Vec<User>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub reposted_at: Option<Millis>,
    pub counts: Counts,
    pub viewer: OwnReactions,
}

/// By the post's id.
pub type Views = HashMap<String, PostView>;

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Counts {
    /// A JSON object of each kind's count.
    #[cfg_attr(test, ts(type = "Record<string, number>"))]
    pub reactions: Box<RawValue>,
    pub replies: u64,
    pub reposts: u64,
    /// The replies at any depth.
    pub thread: u64,
}

#[derive(Clone, Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct OwnReactions {
    pub reactions: Vec<String>,
    pub reposted: bool,
    /// Whether the viewer mutes the author.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[cfg_attr(test, ts(as = "Option<bool>", optional))]
    pub muted: bool,
}

/// A post that is to be ranked, before it is loaded.
pub struct Lead {
    /// The post's id and a tab, and then whatever else the back end needs to load it. It has no line break.
    pub trail: String,
    /// The post's `createdAt`, or the present if that is earlier.
    pub time: Millis,
    pub counts: Counts,
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct UserView {
    #[serde(flatten)]
    pub user: User,
    pub is_private: bool,
    pub counts: FollowCounts,
    pub viewer: Relationship,
}

/// A member of a space, or a space of a member's.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct WithRole<T> {
    #[serde(flatten)]
    pub subject: T,
    pub role: &'static str,
}

/// How a viewer stands towards a user.
#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Relationship {
    pub following: bool,
    pub followed_by: bool,
    pub requested: bool,
    pub muted: bool,
    pub blocked: bool,
}
