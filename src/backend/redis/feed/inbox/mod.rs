//! Notifications, and what events mean for subscribers. An inbox has a part in each shard (`lua/lib/groups.lua`).

mod badge;
mod live;
mod notify;
mod page;

use std::sync::Arc;

use async_trait::async_trait;
use futures_util::future::try_join_all;
use serde_json::{Value, json};

use super::calls::{Call, Calls};
use super::reads::Reads;
use super::shards::Shards;
use crate::backend::redis::lua::feed_inbox as lua;
use crate::error::{Code, Error, Result};
use crate::feed::viewer::{
    Actor, Badge, Delivery, InboxPort, NewNotification, Notification, Preferences, Selection, Verdicts,
};
use crate::feed::{Cursor, Id, News};

pub struct Inbox {
    shards: Shards,
    calls: Calls,
    reads: Arc<Reads>,
}

impl Inbox {
    pub fn new(calls: &Calls, reads: &Arc<Reads>) -> Self {
        Self { shards: calls.shards.clone(), calls: calls.clone(), reads: reads.clone() }
    }

    /// The options of `mark-read.lua` in each shard. A badge's `up_to` has a stamp for each.
    fn selected(&self, which: &Selection) -> Result<Vec<Value>> {
        let count = self.shards.all().len();
        let up_to = match which {
            Selection::All => return Ok(vec![json!({ "upTo": "inf" }); count]),
            Selection::Ids(ids) => return Ok(vec![json!({ "ids": ids }); count]),
            Selection::UpTo(up_to) => up_to,
        };
        let read = |digits| Some(json!({ "upTo": u64::from_str_radix(digits, 16).ok()?.max(1).to_string() }));
        let options: Option<Vec<_>> = up_to.split('-').map(read).collect();
        let message = "markRead takes the upTo of a page of notifications, { ids }, or nothing.";
        options.filter(|each| each.len() == count).ok_or_else(|| Error::new(Code::InvalidCursor, message))
    }
}

#[async_trait]
impl InboxPort for Inbox {
    async fn page(
        &self,
        me: &Actor,
        start: Option<Cursor>,
        count: usize,
    ) -> Result<(Vec<(i64, Notification)>, Badge)> {
        let parts = self.survey(me, start.as_ref(), count).await?;
        let badge = self.badge(me, &parts).await?;
        Ok((self.fill_page(me, parts, count).await?, badge))
    }

    async fn unread(&self, me: &Actor) -> Result<usize> {
        Ok(self.badge(me, &self.survey(me, None, 0).await?).await?.unread)
    }

    async fn mark_read(&self, me: &Actor, which: &Selection) -> Result<()> {
        let (options, call) = (self.selected(which)?, Call::write(me, &lua::MARK_READ, &[]).in_part());
        let shards = self.shards.all().iter().zip(&options);
        let marks: Vec<_> =
            shards.map(|(shard, options)| self.calls.ask(shard, call.with(options))).collect();
        try_join_all(marks).await.map(drop)
    }

    async fn notify(&self, users: &[Id], notification: &NewNotification) -> Result<()> {
        self.add_notification(users, notification).await
    }

    async fn preferences(&self, me: &Actor) -> Result<Preferences> {
        let mut reply =
            self.calls.ask(self.shards.of(&me.id), Call::read(me, &lua::PREFERENCES, &[])).await?;
        Ok(Preferences { topic_keys: reply.list()?, space_ids: reply.list()?, silenced_types: reply.list()? })
    }

    async fn judge(&self, news: &News, viewers: &[String]) -> Result<Verdicts> {
        self.judge_for_homes(news, viewers).await
    }

    async fn deliver(&self, news: &News, users: &[String]) -> Result<Option<Delivery>> {
        self.judge_for_feeds(news, users).await
    }
}
