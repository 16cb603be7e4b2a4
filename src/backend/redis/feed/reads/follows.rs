//! Edges. Both halves of one live in the followee's shard, beside the posts that it leads to.

use futures_util::future::try_join_all;

use super::Reads;
use crate::backend::redis::feed::reply::{Reply, Status, flag};
use crate::backend::redis::feed::shards::Shard;
use crate::backend::redis::lua::feed_reads as lua;
use crate::error::Result;
use crate::feed::{FollowCounts, IdPage, Side, refusal};

/// The most ids that one script reads.
const BATCH: usize = 1000;

impl Reads {
    pub async fn has_edge(&self, follower: &str, followee: &str) -> Result<bool> {
        let (shard, is_home) = self.locate_edge(follower, followee).await?;
        Ok(shard.run(&lua::IS_FOLLOWING, (follower, followee, flag(is_home))).await?.status == Status::Ok)
    }

    /// The edge's shard, and whether the follower lives there. One who does not is checked here.
    async fn locate_edge(&self, follower: &str, followee: &str) -> Result<(&Shard, bool)> {
        let shard = self.shards.of(followee);
        let is_home = shard == self.shards.of(follower);
        if !is_home && self.calls.generation_of(follower).await?.is_none() {
            return Err(refusal::user_not_found(follower));
        }
        Ok((shard, is_home))
    }

    pub async fn list_edges(&self, user: &str, side: Side, page: &IdPage) -> Result<Vec<String>> {
        let (shards, hidden) = match side {
            Side::Following => (self.shards.all(), Vec::new()),
            Side::Followers => {
                (std::slice::from_ref(self.shards.of(user)), self.hidden_remote_users(user).await?)
            }
        };
        let lists = shards.iter().map(|shard| {
            self.shards.if_it_concerns(shard, user, self.list_edges_in(shard, user, side, page, &hidden))
        });
        let mut ids: Vec<_> = try_join_all(lists).await?.into_iter().flatten().flatten().collect();
        ids.sort();
        ids.truncate(page.limit);
        Ok(ids)
    }

    async fn list_edges_in(
        &self,
        shard: &Shard,
        user: &str,
        side: Side,
        page: &IdPage,
        hidden: &[String],
    ) -> Result<Vec<String>> {
        let is_home = flag(shard == self.shards.of(user));
        let (mut ids, mut after) = (Vec::new(), page.after.clone());
        loop {
            let args = (user, is_home, side.name(), &after, page.limit.min(BATCH));
            let mut batch = shard.run(&lua::LIST_EDGES, args).await?;
            after = batch.text()?;
            ids.extend(batch.texts()?.into_iter().filter(|id| !hidden.contains(id)));
            if after.is_empty() || ids.len() >= page.limit {
                return Ok(ids);
            }
        }
    }

    pub async fn count_edges(&self, user: &str) -> Result<FollowCounts> {
        let hidden = self.hidden_remote_users(user).await?;
        let replies = self.shards.all().iter().map(|shard| {
            let is_home = shard == self.shards.of(user);
            let args = (user, flag(is_home), if is_home { &hidden[..] } else { &[] });
            self.shards.if_it_concerns(shard, user, shard.run(&lua::COUNT_EDGES, args))
        });
        let mut counts = FollowCounts::default();
        for mut reply in try_join_all(replies).await?.into_iter().flatten() {
            counts.following += reply.number::<u64>()?;
            counts.followers += reply.number::<u64>()?;
        }
        Ok(counts)
    }

    /// The users of each shard who are deleted but not yet swept.
    pub async fn unswept(&self) -> Result<Vec<String>> {
        let lists = self.shards.all().iter().map(|shard| async {
            let list = shard.if_it_has(&["unswept"], shard.run(&lua::LIST_DELETED, &[] as &[&str])).await?;
            list.map_or(Ok(Vec::new()), Reply::texts)
        });
        Ok(try_join_all(lists).await?.concat())
    }

    /// Deleted users who may still be among this user's followers, and of whom the user's shard knows nothing.
    async fn hidden_remote_users(&self, user: &str) -> Result<Vec<String>> {
        if self.shards.is_single() {
            return Ok(Vec::new());
        }
        let mut hidden = self.unswept().await?;
        hidden.retain(|id| self.shards.of(id) != self.shards.of(user));
        Ok(hidden)
    }
}
