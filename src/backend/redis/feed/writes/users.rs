//! Users: creating and changing them, and deleting them in one step that a sweep follows.

use futures_util::future::{join_all, try_join_all};
use serde_json::json;

use super::reservations::{HANDLE, Name};
use super::{Writes, unfinished};
use crate::backend::redis::feed::calls::Call;
use crate::backend::redis::feed::reply::{MAX_ATTEMPTS, Status, contended, data_text};
use crate::backend::redis::feed::shards::Shard;
use crate::backend::redis::lua::feed_writes as lua;
use crate::error::Result;
use crate::feed::viewer::Actor;
use crate::feed::{Handle, Millis, NewUser, User, UserEdit, refusal};

impl Writes {
    /// `by` is the store or an import.
    pub async fn create_user(
        &self,
        by: &Actor,
        user: &NewUser,
        is_private: bool,
        now: Option<Millis>,
    ) -> Result<Millis> {
        let NewUser { id, handle, data } = user;
        let handle = handle.resolve(|key| self.reads.find_handle(key)).await?;
        let name = Name { kind: HANDLE, text: handle.key(), owner: id, parent: None };
        let data = data.as_deref().map(|data| data.get());
        let call = Call::write(by, &lua::CREATE_USER, &[]).plain_if(!is_private);
        for _ in 0..MAX_ATTEMPTS {
            let options = json!({
                "id": id, "key": handle.key(), "handle": handle.text(), "data": data, "now": now, "isPrivate": is_private
            });
            let mut reply = self.commit_named(&name, call, options).await?;
            match reply.status {
                Status::Exists => return Err(refusal::user_exists(id)),
                Status::Taken => return Err(refusal::handle_taken(handle.text())),
                // The id is free only when nothing of its last user is left to inherit.
                Status::Deleting => self.finish_deletion(id).await?,
                _ => return reply.number(),
            }
        }
        Err(contended())
    }

    /// A rename reserves the new handle as `create_user` does. Its commit makes that reservation stand and the old
    /// one fall, so whatever is left of either after a crash blocks nobody.
    pub async fn update_user(&self, id: &str, edit: &UserEdit) -> Result<User> {
        let handle = match &edit.handle {
            Some(handle) => Some(handle.resolve(|key| self.reads.find_handle(key)).await?),
            None => None,
        };
        let (key, typed) = (handle.map(Handle::key), handle.map(Handle::text));
        let name = Name { kind: HANDLE, text: key.unwrap_or_default(), owner: id, parent: None };
        let (store, data) = (Actor::store(""), edit.data.as_ref().map(|data| data_text(data.as_deref())));
        let call = Call::write(&store, &lua::UPDATE_USER, &[]).plain_if(true);
        for _ in 0..MAX_ATTEMPTS {
            let options = json!({ "id": id, "key": key, "handle": typed, "data": data });
            let mut reply = self.commit_named(&name, call, options).await?;
            if reply.status != Status::Taken {
                let (user, old_key, old_reservation) = (reply.user()?, reply.text()?, reply.text()?);
                if !old_reservation.is_empty() {
                    self.release_unless_it_stands(HANDLE, &old_key, &old_reservation).await;
                }
                return Ok(user);
            }
            // The holder may have been this very user, through a racing rename.
            if self.reads.find_handle(name.text).await?.is_some_and(|holder| holder.id != id) {
                return Err(refusal::handle_taken(typed.unwrap_or_default()));
            }
        }
        Err(contended())
    }

    pub async fn delete_user(&self, id: &str) -> Result<bool> {
        let home = self.shards.of(id);
        let mut reply = self.maintain(home, &lua::DELETE_USER, &json!({ "id": id })).await?;
        if reply.status == Status::Again {
            self.calls.run_in_all(&lua::ANNOUNCE_LEAVING, id).await?;
            reply = self.maintain(home, &lua::DELETE_USER, &json!({ "id": id, "isAnnounced": true })).await?;
        }
        let (is_unfinished, has_viewers) = (reply.flag()?, reply.flag()?);
        let clear = async {
            if is_unfinished {
                self.sweep(id).await?;
                self.clean_up_fully(if has_viewers { self.shards.all() } else { std::slice::from_ref(home) })
                    .await?;
            }
            self.calls.events.forget(id).await
        };
        let state = "The user is deleted, but some of their data may still be stored. Call deleteUser again to remove it.";
        clear.await.map_err(|cause| unfinished(state, cause))?;
        Ok(reply.status == Status::Ok)
    }

    /// Finishes the deletions that a crash cut short. The store is right without it, so a failure can wait.
    pub async fn resume_deletions(&self) {
        let unswept = self.reads.unswept().await.unwrap_or_default();
        join_all(unswept.iter().map(|id| self.finish_deletion(id))).await;
    }

    async fn finish_deletion(&self, id: &str) -> Result<()> {
        self.sweep(id).await?;
        self.clean_up_fully(self.shards.all()).await
    }

    /// Removes all that a deleted user left, but for cleanup tasks. Any number of callers may do so at once.
    pub(super) async fn sweep(&self, id: &str) -> Result<()> {
        let home = self.shards.of(id);
        let mut deleted = home.run(&lua::START_SWEEP, id).await?;
        if deleted.status == Status::Missing {
            return Ok(());
        }
        let (handle, generation, token) = (deleted.text()?, deleted.text()?, deleted.text()?);
        self.release(HANDLE, &[(&handle, &format!("{id} {token}"))]).await?;
        let others = self.shards.all().iter().filter(|shard| *shard != home);
        try_join_all(others.map(|shard| self.sweep_in(shard, id, &generation)).collect::<Vec<_>>()).await?;
        self.sweep_in(home, id, &generation).await
    }

    async fn sweep_in(&self, shard: &Shard, id: &str, generation: &str) -> Result<()> {
        let options = json!({ "id": id, "generation": generation, "isHome": shard == self.shards.of(id) });
        while self.maintain(shard, &lua::SWEEP_USER, &options).await?.status == Status::Again {}
        Ok(())
    }
}
