//! What a viewer gets.

use foldhash::HashMap;
use serde::Serialize;
use serde_json::value::RawValue;

use crate::feed::model::{FollowCounts, Millis, Post, User};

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

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct PostView {
    #[serde(flatten)]
    pub post: Post,
    pub author: User,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub expires_at: Option<Millis>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(test, ts(as = "Option<Vec<User>>", optional))]
    pub reposted_by: Vec<User>,
    pub counts: Counts,
    pub viewer: OwnReactions,
}

/// By the post's id.
pub type Views = HashMap<String, PostView>;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Counts {
    /// A JSON object of each kind's count.
    #[cfg_attr(test, ts(type = "Record<string, number>"))]
    pub reactions: Box<RawValue>,
    pub replies: u64,
    pub reposts: u64,
}

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct OwnReactions {
    pub reactions: Vec<String>,
    pub reposted: bool,
}

/// A post that is in a list, before it is loaded.
pub struct Lead {
    /// The post's id and a tab, and then whatever else the back end needs to load it. It has no line break.
    pub trail: String,
    /// The post's `createdAt`, or the present if that is earlier. This and the counts are only given for a ranking.
    pub time: Millis,
    pub counts: Counts,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct UserView {
    #[serde(flatten)]
    pub user: User,
    pub is_private: bool,
    pub counts: FollowCounts,
    pub viewer: Relationship,
}

/// How a viewer stands towards a user.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Relationship {
    pub following: bool,
    pub followed_by: bool,
    pub requested: bool,
    pub muted: bool,
    pub blocked: bool,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Notification {
    pub id: String,
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub post: Option<Post>,
    pub actors: Vec<User>,
    pub actor_count: u64,
    pub at: Millis,
    pub is_unread: bool,
}
