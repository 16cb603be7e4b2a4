//! The row of a group of notifications.

use std::ops::Not;

use serde::Serialize;
use serde_json::value::RawValue;

use crate::error::{Error, Result, quoted};
use crate::feed::model::Millis;
use crate::feed::names::Id;

/// In one row. A group with more takes several.
pub const MAX_ACTORS: usize = 200;
/// JavaScript and Lua hold no greater whole number exactly.
pub const MAX_ORDER: u64 = (1 << 53) - 1;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct NotificationRow {
    pub user_id: Id,
    pub notification_type: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub post_id: Option<Id>,
    /// The day of a group of follows, or what tells one of the application's groups from the others.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    pub at: Millis,
    /// Its place in the inbox, in microseconds since the Unix epoch.
    pub order: u64,
    pub is_unread: bool,
    pub actors: Vec<ActorRow>,
    #[serde(skip_serializing_if = "Not::not")]
    pub shows_without_actors: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<Box<RawValue>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ActorRow {
    pub id: Id,
    pub order: u64,
    /// They have undone what they did, and cause no notification by doing it again.
    #[serde(skip_serializing_if = "Not::not")]
    pub is_withdrawn: bool,
}

impl NotificationRow {
    pub fn is_about_a_post(&self) -> bool {
        matches!(&*self.notification_type, "reaction" | "repost" | "reply" | "mention")
    }

    pub fn is_the_applications(&self) -> bool {
        !self.is_about_a_post()
            && !matches!(&*self.notification_type, "follow" | "follow_request" | "follow_accepted")
    }

    /// What tells the group from the user's others of its type: its `group`, its post or its actor.
    pub fn subject(&self) -> &str {
        let actor = self.actors.first().map(|actor| &*actor.id);
        self.group.as_deref().or(self.post_id.as_deref()).or(actor).unwrap_or_default()
    }

    /// Refuses fields that do not fit the type.
    pub(super) fn check(&self) -> Result<()> {
        let (kind, is_own) = (&*self.notification_type, self.is_the_applications());
        let has_many_actors = is_own || matches!(kind, "reaction" | "repost" | "follow");
        let rule = if self.group.is_some() != (is_own || kind == "follow") {
            if self.group.is_some() { "takes no group" } else { "needs a group" }
        } else if !is_own && self.post_id.is_some() != self.is_about_a_post() {
            if self.post_id.is_some() { "takes no postId" } else { "needs a postId" }
        } else if !is_own && (self.data.is_some() || self.shows_without_actors) {
            "takes neither data nor showsWithoutActors"
        } else if self.actors.is_empty() && !self.shows_without_actors {
            if is_own { "needs actors, or showsWithoutActors" } else { "needs actors" }
        } else if self.actors.len() > 1 && !has_many_actors {
            "has only one actor"
        } else if self.actors.iter().any(|actor| actor.id == self.user_id) {
            "cannot have its own user as an actor"
        } else {
            return Ok(());
        };
        Err(Error::invalid_option(format!("A notification of the type {} {rule}.", quoted(kind))))
    }
}
