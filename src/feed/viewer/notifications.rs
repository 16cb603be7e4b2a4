//! A viewer's inbox and its badge. The other families' writes fill it.

use async_trait::async_trait;
use serde::Serialize;
use serde_json::Value;

use super::Viewer;
use super::cursor::{Paging, is_blank};
use super::lists::{Item, List, Slice};
use super::model::Actor;
use crate::error::Result;
use crate::options::Options;

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Badge {
    pub unread: usize,
    /// Lies past every group that is there now, and before any later. Its form is the back end's own.
    pub up_to: String,
}

#[async_trait]
pub trait InboxPort: super::LivePort + Send + Sync {
    async fn badge(&self, me: &Actor) -> Result<Badge>;
    /// Without `up_to`, marks all. Refuses one that is no [`Badge`]'s with `invalid_cursor`.
    async fn mark_read(&self, me: &Actor, up_to: Option<&str>) -> Result<()>;
}

impl Viewer {
    pub async fn notifications(&self, page: Value) -> Result<(Slice, Badge)> {
        let mut options = Options::new("a page", page)?;
        let paging = Paging::read(&mut options, "notifications".into())?;
        options.finish()?;
        let is_first = paging.start.is_none();
        // The badge comes first, so that its `up_to` covers nothing that the page has missed.
        let mut badge = self.badge().await?;
        let slice = self.slice(&List::Notifications, paging).await?;
        // A write can land between the two, which would show where one page holds the whole list.
        if is_first && slice.next.is_none() {
            let is_unread = |item: &&Item| matches!(item, Item::Notification(group) if group.is_unread);
            badge.unread = slice.items.iter().filter(is_unread).count();
        }
        Ok((slice, badge))
    }

    pub async fn unread_count(&self) -> Result<usize> {
        Ok(self.badge().await?.unread)
    }

    pub async fn mark_read(&self, up_to: &Value) -> Result<usize> {
        let up_to = (!is_blank(up_to)).then(|| up_to.as_str().unwrap_or_default().trim());
        self.ports.inbox.mark_read(self.writer()?, up_to).await?;
        self.unread_count().await
    }

    async fn badge(&self) -> Result<Badge> {
        if self.actor.is_visitor() { Ok(Badge::default()) } else { self.ports.inbox.badge(&self.actor).await }
    }
}
