//! The work that follows a commit (`lua/lib/tasks.lua`). The writer does it, or else the shard's clearer, and any
//! number may do the same work at once.

use async_trait::async_trait;
use futures_util::future::try_join_all;

use super::Writes;
use super::clearing::Cleanup;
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
    has_tasks: bool,
    has_relationships: bool,
    /// A deleted user whose sweep has not ended, or empty.
    unswept: String,
}

impl Writes {
    /// Runs `tidy.lua` until the shard has no tasks, or `rounds` times.
    async fn tidy(&self, shard: &Shard, rounds: usize) -> Result<Left> {
        let (mut released, mut round) = (Vec::new(), 0);
        loop {
            round += 1;
            let mut reply = self.calls.change(shard, &lua::CLEAN_UP, &released).await?;
            let left = Left {
                has_tasks: reply.status == Status::Again,
                has_relationships: reply.flag()?,
                unswept: reply.text()?,
            };
            if !left.has_tasks || round == rounds {
                return Ok(left);
            }
            released = reply.texts()?;
            let reservations: Vec<_> =
                released.as_chunks().0.iter().map(|[id, held]| (&**id, &**held)).collect();
            self.release(POST_ID, &reservations).await?;
        }
    }

    /// The deletion has committed, so a failure here is not the caller's.
    pub async fn tidy_after_deletion(&self, shard: &Shard) {
        if let Err(error) = self.tidy(shard, ROUNDS_FOR_A_DELETION).await {
            self.calls.clock.log().failure("post_clearing", &error);
        }
    }

    /// Removes what gathered around the posts of a user who has been swept.
    pub async fn tidy_all(&self) -> Result<()> {
        try_join_all(self.shards.all().iter().map(|shard| self.tidy(shard, usize::MAX)).collect::<Vec<_>>())
            .await
            .map(drop)
    }

    /// Comes before the deletion of a user who may have acted in other shards (`lua/lib/call.lua`).
    pub async fn cast_doubt(&self, user: &str) -> Result<()> {
        self.calls.run_in_all(&lua::DOUBT, user).await
    }

    /// Brings every other shard the relationships that `home` has committed so far.
    pub async fn copy_relationships(&self, home: &Shard, role: Role) -> Result<()> {
        let (nobody, source) = (Actor { role, ..Actor::default() }, home.index.to_string());
        let (mut copied, mut goal) = (0, u64::MAX);
        loop {
            let mut batch = home.run(&lua::TAKE_RELATIONSHIPS, copied.to_string().as_str()).await?;
            if batch.status == Status::Missing || copied >= goal {
                return Ok(());
            }
            goal = goal.min(batch.number()?);
            copied = batch.number()?;
            let relationships = batch.text()?;
            let args = [source.as_str(), &relationships];
            let mut behind: Vec<&Shard> = self.shards.all().iter().filter(|shard| *shard != home).collect();
            while !behind.is_empty() {
                let copies = behind.iter().map(|shard| {
                    self.calls.ask(shard, Call::write(&nobody, &lua::COPY_RELATIONSHIPS, &args))
                });
                let mut replies = try_join_all(copies.collect::<Vec<_>>()).await?.into_iter();
                behind.retain(|_| replies.next().is_some_and(|reply| reply.status == Status::Again));
            }
        }
    }
}

#[async_trait]
impl Cleanup for Writes {
    async fn do_some(&self, shard: &Shard) -> Result<bool> {
        let left = self.tidy(shard, ROUNDS_FOR_A_DELETION).await?;
        if left.has_relationships {
            self.copy_relationships(shard, Role::Viewer).await?;
        }
        if !left.unswept.is_empty() {
            self.sweep(&left.unswept).await?;
        }
        Ok(left.has_tasks || left.has_relationships || !left.unswept.is_empty())
    }
}
