//! What an event means for a viewer. `feed/live` picks those whom it may concern, and this has the last word, by
//! what their home and inbox show when its turn comes.

use async_trait::async_trait;
use serde::Serialize;

use super::Viewer;
use super::lists::{Item, List};
use super::model::{Actor, PostView};
use crate::error::Result;
use crate::feed::events::News;
use crate::feed::spelling::topic_key;

/// More than anybody may follow.
const ALL_TOPICS: usize = 10_000;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum LiveItem {
    Post { post: PostView },
    Updated { post: PostView },
    Deleted { post_id: String },
    Notification { unread: usize },
}

#[async_trait]
pub trait LivePort {
    /// `news` is about a post. `None` if it changes nothing in the actor's home.
    async fn home_change(&self, me: &Actor, news: &News) -> Result<Option<LiveItem>>;
}

impl Viewer {
    /// Empty for a visitor.
    pub fn id(&self) -> &str {
        &self.actor.id
    }

    pub async fn topic_keys(&self) -> Result<Vec<String>> {
        let entries = self.ports.reads.list(&self.actor, &List::Topics, None, ALL_TOPICS).await?;
        let key = |item| if let Item::Topic(name) = item { Some(topic_key(&name)) } else { None };
        Ok(entries.into_iter().filter_map(|entry| key(entry.item)).collect())
    }

    pub async fn live_item(&self, news: &News) -> Result<Option<LiveItem>> {
        if news.post_id.is_empty() {
            return Ok(Some(LiveItem::Notification { unread: self.unread_count().await? }));
        }
        self.ports.inbox.home_change(&self.actor, news).await
    }
}
