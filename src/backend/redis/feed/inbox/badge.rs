//! The badge: the sum of what the parts of an inbox say, once those that are stale have been recounted
//! (`lua/lib/badge.lua`).

use futures_util::future::try_join_all;
use serde_json::json;

use super::page::{MAX_GROUPS, Part};
use super::{Inbox, lua};
use crate::backend::redis::feed::calls::Call;
use crate::backend::redis::feed::reply::Status;
use crate::backend::redis::feed::shards::Shard;
use crate::backend::redis::reply;
use crate::error::Result;
use crate::feed::viewer::{Actor, Badge};

/// How far the clocks of two shards may differ, in microseconds.
const CLOCK_MARGIN: i64 = 2_000_000;

impl Inbox {
    /// `parts` has been surveyed just now.
    pub(super) async fn badge(&self, me: &Actor, parts: &[Part]) -> Result<Badge> {
        let up_to = parts.iter().map(|part| format!("{:x}", part.newest)).collect::<Vec<_>>().join("-");
        let unread = match self.repair(me, parts).await {
            Ok(false) => self.sum(me, parts).await?,
            Ok(true) => self.sum(me, &self.survey(me, None, 0).await?).await?,
            Err(error) if reply::refuses_writes(&error) => {
                let all = self.fill_page(me, self.survey(me, None, MAX_GROUPS).await?, MAX_GROUPS).await?;
                all.iter().filter(|(_, group)| group.is_unread).count()
            }
            Err(error) => return Err(error),
        };
        Ok(Badge { unread, up_to })
    }

    async fn sum(&self, me: &Actor, parts: &[Part]) -> Result<usize> {
        let links: Vec<&str> = parts.iter().flat_map(|part| &part.linked_posts).map(|link| &**link).collect();
        let seen = self.linked_posts(me, &links).await?;
        let hidden = links.iter().filter(|link| !seen.contains_key(**link)).count();
        Ok(parts.iter().map(|part| part.unread).sum::<usize>() - hidden)
    }

    /// Says whether anything needed it.
    async fn repair(&self, me: &Actor, parts: &[Part]) -> Result<bool> {
        let is_overfull = parts.iter().map(|part| part.size).sum::<usize>() > MAX_GROUPS;
        if is_overfull {
            self.trim(me).await?;
        }
        // Only a private user's own shard hears that `me` has followed or left them, but any may hold their replies.
        let mut recounts = Vec::new();
        for part in parts.iter().filter(|part| part.judged_at.is_some()) {
            let others = parts.iter().filter(|other| other.shard != part.shard);
            let changed_at = others.filter_map(|other| other.changed_at).max();
            let is_forced = changed_at.map(|stamp| stamp + CLOCK_MARGIN) > part.judged_at;
            if part.is_stale || is_forced {
                recounts.push(self.recount(me, &self.shards.all()[part.shard], is_forced));
            }
        }
        Ok(!try_join_all(recounts).await?.is_empty() || is_overfull)
    }

    async fn recount(&self, me: &Actor, shard: &Shard, is_forced: bool) -> Result<()> {
        let mut options = json!({ "isForced": is_forced });
        loop {
            let call = Call::read(me, &lua::RECOUNT, &[]).with(&options).in_part();
            let mut reply = self.calls.ask(shard, call).await?;
            if reply.status != Status::Again {
                return Ok(());
            }
            options = json!({ "began": reply.text()?, "after": reply.text()? });
        }
    }

    /// Each part holds itself to the limit, and this holds them to it together.
    async fn trim(&self, me: &Actor) -> Result<()> {
        let parts = self.survey(me, None, MAX_GROUPS).await?;
        let mut stamps: Vec<i64> = parts.iter().flat_map(|part| &part.heads).map(|head| head.stamp).collect();
        stamps.sort_unstable();
        let Some(oldest) = stamps.iter().nth_back(MAX_GROUPS - 1) else { return Ok(()) };
        for part in parts.iter().filter(|part| part.size > 0) {
            let shard = &self.shards.all()[part.shard];
            while shard.run(&lua::TRIM, (&me.id, oldest)).await?.status == Status::Again {}
        }
        Ok(())
    }
}
