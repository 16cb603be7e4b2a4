//! Follows and requests, which live in the followee's shard, and relationships, which every shard has
//! (`lua/lib/relationships.lua`).

use super::Writes;
use crate::backend::redis::feed::calls::Call;
use crate::backend::redis::feed::reply::{MAX_ATTEMPTS, Status, contended, flag};
use crate::backend::redis::lua::feed_writes as lua;
use crate::error::{Code, Error, Result};
use crate::feed::refusal;

impl Writes {
    /// False if it was there already.
    pub async fn add_edge(&self, follower: &str, followee: &str) -> Result<bool> {
        let shard = self.shards.of(followee);
        if shard == self.shards.of(follower) {
            let reply =
                self.calls.change(shard, &lua::STORE_FOLLOW, ("whole", "", follower, followee)).await?;
            return Ok(reply.status == Status::Ok);
        }
        // The follower's sweep takes the intent away, so no edge is added behind its back.
        for _ in 0..MAX_ATTEMPTS {
            let token = self.calls.new_token();
            shard.run(&lua::STORE_FOLLOW, ("prepare", &token, follower, followee)).await?;
            let Some(generation) = self.calls.generation_of(follower).await? else {
                shard.run(&lua::STORE_FOLLOW, ("abort", &token, follower, followee)).await?;
                return Err(refusal::user_not_found(follower));
            };
            let reply = self
                .calls
                .change(shard, &lua::STORE_FOLLOW, ("commit", &token, follower, followee, generation))
                .await?;
            if reply.status != Status::Again {
                return Ok(reply.status == Status::Ok);
            }
        }
        Err(contended())
    }

    pub async fn remove_edge(&self, follower: &str, followee: &str) -> Result<()> {
        let (shard, is_home) = self.reads.locate_edge(follower, followee).await?;
        self.calls.change(shard, &lua::UNFOLLOW, (follower, followee, flag(is_home))).await.map(drop)
    }

    /// Says whether anything changed. The copying follows either way, so a repeat finishes what a failure left.
    pub async fn take_relationship(&self, call: Call<'_>) -> Result<bool> {
        let home = self.shards.of(&call.me.id);
        let status = self.calls.ask(home, call).await?.status;
        if !self.shards.is_single() {
            self.copy_relationships(home, call.me.role).await.map_err(|cause| {
                let message = format!(
                    "The change is stored, but may not hold everywhere yet. It will shortly, or when the call is \
                     repeated. The cause: {cause}"
                );
                Error::new(Code::OutcomeUnknown, message).retryable(true)
            })?;
        }
        Ok(status == Status::Ok)
    }
}
