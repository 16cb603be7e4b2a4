//! Users: creating and finding them, and deleting them in one step that a sweep follows.

use futures_util::future::{join_all, try_join_all};

use super::reservations::{HANDLE, Name, POST_ID, owner_of};
use super::scripts::{self, Reply, Status, contended, flag, json, optional};
use super::shards::Shard;
use super::{MAX_ATTEMPTS, RedisFeed};
use crate::error::{Code, Error, Result};
use crate::feed::{Handle, Millis, NewUser, User, refusal};

impl RedisFeed {
    pub(super) async fn add_user(&self, user: &NewUser, now: Option<Millis>) -> Result<Millis> {
        self.commit_user(user, false, now).await
    }

    pub(super) async fn add_private_user(&self, user: &NewUser, now: Option<Millis>) -> Result<Millis> {
        self.open_to_viewers().await?;
        self.commit_user(user, true, now).await
    }

    async fn commit_user(&self, user: &NewUser, is_private: bool, now: Option<Millis>) -> Result<Millis> {
        let NewUser { id, handle, data } = user;
        let handle = handle.resolve(|key| self.find_handle(key)).await?;
        let name = Name { kind: HANDLE, text: handle.key(), owner: id, ttl: None };
        let args = [id, handle.key(), handle.text(), json(data.as_deref()), &optional(now), flag(is_private)];
        for _ in 0..MAX_ATTEMPTS {
            let mut reply = self.commit_named(&name, &scripts::CREATE_USER, &args).await?;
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

    pub(super) async fn find_user(&self, id: &str) -> Result<Option<User>> {
        user_in(self.shards.of(id).run(&scripts::GET_USER, (id, "")).await?)
    }

    pub(super) async fn find_by_handle(&self, handle: &Handle) -> Result<Option<User>> {
        self.find_handle(handle.resolve(|key| self.find_handle(key)).await?.key()).await
    }

    pub(super) async fn find_handle(&self, key: &str) -> Result<Option<User>> {
        let mut reply = self.shards.of(key).run(&scripts::GET_USER, ("", key)).await?;
        if reply.status != Status::Elsewhere {
            return user_in(reply);
        }
        let reservation = reply.text()?;
        let id = owner_of(&reservation);
        user_in(self.shards.of(id).run(&scripts::GET_USER, (id, key)).await?)
    }

    /// The token that tells this user from others who had the same id.
    pub(super) async fn life_of(&self, id: &str) -> Result<Option<String>> {
        let reply = self.shards.of(id).run(&scripts::GET_USER, (id, "")).await?;
        Ok(reply.texts()?.pop())
    }

    pub(super) async fn remove_user(&self, id: &str) -> Result<bool> {
        let delete = |is_doubted| {
            self.change(
                self.shards.of(id),
                &scripts::DELETE_USER,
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
            self.events.forget(id).await?;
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

    /// The users of each shard who are deleted but not yet swept.
    pub(super) async fn unswept(&self) -> Result<Vec<String>> {
        let lists = self.shards.all().iter().map(|shard| async {
            let list =
                shard.if_it_has(&["unswept"], shard.run(&scripts::LIST_DELETED, &[] as &[&str])).await?;
            list.map_or(Ok(Vec::new()), Reply::texts)
        });
        Ok(try_join_all(lists).await?.concat())
    }

    /// Finishes the sweeps that a crash cut short. The store is right without it, so a failure can wait.
    pub(super) async fn resume_sweeps(&self) {
        let unswept = self.unswept().await.unwrap_or_default();
        join_all(unswept.iter().map(|id| self.sweep(id))).await;
    }

    /// Removes all that a deleted user left. Any number of callers may do so at once.
    pub(super) async fn sweep(&self, id: &str) -> Result<()> {
        let home = self.shards.of(id);
        let mut deleted = home.run(&scripts::GET_DELETED, id).await?;
        if deleted.status == Status::Missing {
            return Ok(());
        }
        let (handle, life, token) = (deleted.text()?, deleted.text()?, deleted.text()?);
        self.release(HANDLE, &[(&handle, &format!("{id} {token}"))]).await?;
        let others = self.shards.all().iter().filter(|shard| *shard != home);
        try_join_all(others.map(|shard| self.sweep_guest(shard, id, &life)).collect::<Vec<_>>()).await?;

        let mut released = Vec::new();
        loop {
            let batch = self.change(home, &scripts::SWEEP_HOME, (id, &life, &released)).await?;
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

    async fn sweep_guest(&self, shard: &Shard, id: &str, life: &str) -> Result<()> {
        while self.change(shard, &scripts::SWEEP_GUEST, (id, life)).await?.status == Status::Again {}
        Ok(())
    }
}

fn user_in(mut reply: Reply) -> Result<Option<User>> {
    (reply.status == Status::Ok).then(|| reply.user()).transpose()
}
