//! Users: creating and finding them, and deleting them in one step that a sweep follows.

use futures_util::future::{join_all, try_join_all};

use super::Writes;
use super::reservations::{HANDLE, Name, POST_ID};
use crate::backend::redis::feed::reply::{MAX_ATTEMPTS, Status, contended, flag, json, optional};
use crate::backend::redis::feed::shards::Shard;
use crate::backend::redis::lua::feed_writes as lua;
use crate::error::{Code, Error, Result};
use crate::feed::{Millis, NewUser, refusal};

impl Writes {
    pub async fn add_user(&self, user: &NewUser, now: Option<Millis>) -> Result<Millis> {
        self.commit_user(user, false, now).await
    }

    pub async fn add_private_user(&self, user: &NewUser, now: Option<Millis>) -> Result<Millis> {
        self.calls.open_to_viewers().await?;
        self.commit_user(user, true, now).await
    }

    async fn commit_user(&self, user: &NewUser, is_private: bool, now: Option<Millis>) -> Result<Millis> {
        let NewUser { id, handle, data } = user;
        let handle = handle.resolve(|key| self.reads.find_handle(key)).await?;
        let name = Name { kind: HANDLE, text: handle.key(), owner: id, ttl: None };
        let args = [id, handle.key(), handle.text(), json(data.as_deref()), &optional(now), flag(is_private)];
        for _ in 0..MAX_ATTEMPTS {
            let mut reply = self.commit_named(&name, &lua::CREATE_USER, &args).await?;
            match reply.status {
                Status::Exists => return Err(refusal::user_exists(id)),
                Status::Taken => return Err(refusal::handle_taken(handle.text())),
                // The id is free only when nothing of its last user is left to inherit.
                Status::Deleting => self.sweep(id).await?,
                _ => return reply.number(),
            }
        }
        Err(contended())
    }

    pub async fn remove_user(&self, id: &str) -> Result<bool> {
        let delete = |is_doubted| {
            self.calls.change(
                self.shards.of(id),
                &lua::DELETE_USER,
                (id, flag(self.shards.is_single()), flag(is_doubted)),
            )
        };
        let mut reply = delete(false).await?;
        if reply.status == Status::Who {
            self.cast_doubt(id).await?;
            reply = delete(true).await?;
        }
        let (is_unswept, has_viewers) = (reply.flag()?, reply.flag()?);
        let clear = async {
            if is_unswept {
                self.sweep(id).await?;
            }
            self.calls.events.forget(id).await?;
            if has_viewers { self.tidy_all().await } else { Ok(()) }
        };
        clear.await.map_err(|cause| {
            let message = format!(
                "The user is deleted, but some of their data may still be stored. Call deleteUser again \
                     to remove it. The cause: {cause}"
            );
            Error::new(Code::OutcomeUnknown, message).retryable(true)
        })?;
        Ok(reply.status == Status::Ok)
    }

    /// Finishes the sweeps that a crash cut short. The store is right without it, so a failure can wait.
    pub async fn resume_sweeps(&self) {
        let unswept = self.reads.unswept().await.unwrap_or_default();
        join_all(unswept.iter().map(|id| self.sweep(id))).await;
    }

    /// Removes all that a deleted user left. Any number of callers may do so at once.
    pub async fn sweep(&self, id: &str) -> Result<()> {
        let home = self.shards.of(id);
        let mut deleted = home.run(&lua::GET_DELETED, id).await?;
        if deleted.status == Status::Missing {
            return Ok(());
        }
        let (handle, generation, token) = (deleted.text()?, deleted.text()?, deleted.text()?);
        self.release(HANDLE, &[(&handle, &format!("{id} {token}"))]).await?;
        let others = self.shards.all().iter().filter(|shard| *shard != home);
        try_join_all(others.map(|shard| self.sweep_remote(shard, id, &generation)).collect::<Vec<_>>())
            .await?;

        let mut released = Vec::new();
        loop {
            let batch = self.calls.change(home, &lua::SWEEP_HOME, (id, &generation, &released)).await?;
            if batch.status == Status::Ok {
                return Ok(());
            }
            let reserved = batch.texts()?;
            let reservations: Vec<_> =
                reserved.as_chunks().0.iter().map(|[post, reservation]| (&**post, &**reservation)).collect();
            self.release(POST_ID, &reservations).await?;
            released = reservations.iter().map(|(_, reservation)| reservation.to_string()).collect();
        }
    }

    async fn sweep_remote(&self, shard: &Shard, id: &str, generation: &str) -> Result<()> {
        while self.calls.change(shard, &lua::SWEEP_REMOTE, (id, generation)).await?.status == Status::Again {}
        Ok(())
    }
}
