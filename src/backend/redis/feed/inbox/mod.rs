//! The badge. An inbox has a part in each shard (`lua/lib/inbox.lua`), so `up_to` is a stamp for each.

mod live;

use std::sync::Arc;

use async_trait::async_trait;
use futures_util::future::try_join_all;

use super::calls::{Call, Calls};
use super::reads::Reads;
use super::reply::Status;
use super::shards::Shards;
use crate::backend::redis::lua::feed_inbox as lua;
use crate::error::{Code, Error, Result};
use crate::feed::viewer::{Actor, Badge, InboxPort};

/// As in `lua/lib/inbox.lua`, which holds each part to it.
const MAX_GROUPS: usize = 1000;

pub struct Inbox {
    shards: Shards,
    calls: Calls,
    reads: Arc<Reads>,
}

impl Inbox {
    pub fn new(calls: &Calls, reads: &Arc<Reads>) -> Self {
        Self { shards: calls.shards.clone(), calls: calls.clone(), reads: reads.clone() }
    }

    /// The badge, and the number of groups.
    async fn count_inbox(&self, me: &Actor) -> Result<(Badge, usize)> {
        let (mut unread, mut groups, mut stamps) = (0, 0, Vec::new());
        for mut reply in self.calls.ask_all(Call::read(me, &lua::BADGE, &["0"])).await? {
            unread += reply.number::<usize>()?;
            groups += reply.number::<usize>()?;
            stamps.push(format!("{:x}", reply.number::<u64>()?));
        }
        Ok((Badge { unread, up_to: stamps.join("-") }, groups))
    }

    /// Holds the parts together to the limit.
    async fn trim_inbox(&self, me: &Actor) -> Result<()> {
        let mut stamps = Vec::new();
        for reply in self.calls.ask_all(Call::read(me, &lua::BADGE, &["1"])).await? {
            // All stamps have as many digits, so they sort as text.
            stamps.extend(reply.texts()?.into_iter().skip(3));
        }
        stamps.sort();
        let Some(oldest) = stamps.iter().nth_back(MAX_GROUPS - 1) else { return Ok(()) };
        for shard in self.shards.all() {
            while shard.run(&lua::TRIM_INBOX, (&me.id, oldest)).await?.status == Status::Again {}
        }
        Ok(())
    }
}

#[async_trait]
impl InboxPort for Inbox {
    async fn badge(&self, me: &Actor) -> Result<Badge> {
        let (badge, groups) = self.count_inbox(me).await?;
        if groups <= MAX_GROUPS {
            return Ok(badge);
        }
        // On a server that takes no writes, the list and the badge both have the older groups for now.
        if let Err(error) = self.trim_inbox(me).await {
            self.calls.clock.log().failure("post_clearing", &error);
        }
        Ok(self.count_inbox(me).await?.0)
    }

    async fn mark_read(&self, me: &Actor, up_to: Option<&str>) -> Result<()> {
        let shards = self.shards.all();
        let stamp = |digits| u64::from_str_radix(digits, 16).ok().map(|stamp| stamp.to_string());
        let stamps = match up_to {
            None => vec!["+inf".to_owned(); shards.len()],
            Some(up_to) => up_to.split('-').map(stamp).collect::<Option<_>>().unwrap_or_default(),
        };
        if stamps.len() != shards.len() {
            return Err(Error::new(
                Code::InvalidCursor,
                "markRead takes the upTo of a page of notifications, or nothing.",
            ));
        }
        let args: Vec<[&str; 1]> = stamps.iter().map(|stamp| [stamp.as_str()]).collect();
        let marks = shards
            .iter()
            .zip(&args)
            .map(|(shard, args)| self.calls.ask(shard, Call::write(me, &lua::MARK_READ, args).in_part()));
        try_join_all(marks.collect::<Vec<_>>()).await.map(drop)
    }
}
