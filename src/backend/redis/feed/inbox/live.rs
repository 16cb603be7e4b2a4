//! What an event means for a viewer's home.

use async_trait::async_trait;

use super::Inbox;
use crate::backend::redis::feed::calls::Call;
use crate::backend::redis::feed::reply::{Status, flag};
use crate::backend::redis::lua::feed_inbox as lua;
use crate::error::Result;
use crate::feed::News;
use crate::feed::viewer::{Actor, LiveItem, LivePort};

#[async_trait]
impl LivePort for Inbox {
    async fn home_change(&self, me: &Actor, news: &News) -> Result<Option<LiveItem>> {
        let is_new = news.kind == "post.published";
        // A new post comes by its author or a topic, or not at all.
        let circle = if is_new {
            String::new()
        } else {
            self.reads.circle(me).await?.unwrap_or_default().users.join("\t")
        };
        let (time, topics, reposters) =
            (&news.created_at, news.topic_keys.join("\t"), news.reposters.join("\t"));
        let has_more = flag(news.has_more_reposters);
        let args = [&news.kind, &news.post_id, &news.author_id, time, &topics, &reposters, has_more, &circle];
        let reply = self
            .calls
            .ask(self.shards.of(&news.author_id), Call::read(me, &lua::NEWS, &args).in_part())
            .await?;
        if reply.status == Status::Deleting {
            return Ok(Some(LiveItem::Deleted { post_id: news.post_id.clone() }));
        }
        let item = |post| {
            if news.kind == "post.updated" { LiveItem::Updated { post } } else { LiveItem::Post { post } }
        };
        Ok(self.reads.view_in(reply).await?.map(item))
    }
}
