//! The work that follows a commit (`lua/lib/cleanup.lua`). The writer does it, or else the shard's clearer, and any
//! number may do the same work at once.

use futures_util::future::try_join_all;
use serde_json::json;

use super::Writes;
use super::reservations::POST_ID;
use crate::backend::redis::feed::calls::Call;
use crate::backend::redis::feed::reply::Status;
use crate::backend::redis::feed::shards::Shard;
use crate::backend::redis::lua::feed_writes as lua;
use crate::error::Result;
use crate::feed::viewer::{Actor, Role};

/// How many scripts the deletion of a post waits for. The clearer sees to the rest of a large thread.
const ROUNDS_FOR_A_DELETION: usize = 4;

/// What a shard has left to do.
struct Left {
    has_more: bool,
    has_uncopied: bool,
    /// A deleted user whose sweep has not ended, or empty.
    unswept: String,
}

impl Writes {
    /// Runs `clean-up.lua` until the shard has no tasks, or `rounds` times.
    async fn clean_up(&self, shard: &Shard, rounds: usize, clears_expired: bool) -> Result<Left> {
        let (mut released, mut round) = (Vec::new(), 0);
        loop {
            round += 1;
            let options = json!({ "clearsExpired": clears_expired, "released": released });
            let mut reply = self.maintain(shard, &lua::CLEAN_UP, &options).await?;
            let left = Left {
                has_more: reply.status == Status::Again,
                has_uncopied: reply.flag()?,
                unswept: reply.text()?,
            };
            if !left.has_more || round == rounds {
                return Ok(left);
            }
            released = reply.texts()?;
            self.release(
                POST_ID,
                &released.iter().filter_map(|entry| entry.split_once('\t')).collect::<Vec<_>>(),
            )
            .await?;
        }
    }

    /// The deletion has committed, so a failure here is not the caller's.
    pub(super) async fn clean_up_after_deletion(&self, shard: &Shard) {
        if let Err(error) = self.clean_up(shard, ROUNDS_FOR_A_DELETION, false).await {
            self.calls.clock.log().failure("post_clearing", &error);
        }
    }

    pub(super) async fn clean_up_fully(&self, shards: &[Shard]) -> Result<()> {
        try_join_all(shards.iter().map(|shard| self.clean_up(shard, usize::MAX, false)).collect::<Vec<_>>())
            .await
            .map(drop)
    }

    /// One turn of a shard's clearer. Says whether there may be more to do.
    pub(super) async fn clear(&self, shard: &Shard) -> Result<bool> {
        let left = self.clean_up(shard, ROUNDS_FOR_A_DELETION, true).await?;
        if left.has_uncopied {
            self.copy_changes(shard, Role::Store).await?;
        }
        if !left.unswept.is_empty() {
            self.sweep(&left.unswept).await?;
        }
        Ok(left.has_more || left.has_uncopied || !left.unswept.is_empty())
    }

    /// Brings every other shard the changes that `home` has committed so far (`lua/lib/copies.lua`).
    pub(super) async fn copy_changes(&self, home: &Shard, role: Role) -> Result<()> {
        let (nobody, source) = (Actor { role, ..Actor::default() }, home.index.to_string());
        let (mut copied, mut goal) = (0, u64::MAX);
        while !self.shards.is_single() {
            let mut batch = home.run(&lua::TAKE_UNCOPIED, copied).await?;
            if batch.status == Status::Missing || copied >= goal {
                break;
            }
            goal = goal.min(batch.number()?);
            copied = batch.number()?;
            let changes = batch.text()?;
            let args = [source.as_str(), &changes];
            let mut behind: Vec<&Shard> = self.shards.all().iter().filter(|shard| *shard != home).collect();
            while !behind.is_empty() {
                let copies =
                    behind.iter().map(|shard| self.calls.ask(shard, Call::write(&nobody, &lua::COPY, &args)));
                let mut replies = try_join_all(copies.collect::<Vec<_>>()).await?.into_iter();
                behind.retain(|_| replies.next().is_some_and(|reply| reply.status == Status::Again));
            }
        }
        Ok(())
    }
}
